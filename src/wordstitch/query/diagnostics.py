"""What a search tells its user: words that the corpus lacks, and their other spellings."""

import numpy as np
import polars as pl

from wordstitch.corpus.corpus import Corpus
from wordstitch.errors import UnknownWordError, counted, some, warn
from wordstitch.numeric.ragged import count_distinct
from wordstitch.query.pattern import Test, iter_conditions, iter_tests
from wordstitch.query.refusals import QUESTION_MARK
from wordstitch.query.resolving import Resolver
from wordstitch.query.syntax import Alternative, split_query_word
from wordstitch.query.terms import Term, Types
from wordstitch.query.values import match_words


def report_misses(alternatives: list[Alternative], resolver: Resolver) -> None:
    """Warn of the tests that no token passes; raise if they rule out a whole plain query."""
    if not (misses := resolver.misses):
        return
    message = next(iter(misses.values()))()
    if len(misses) > 1:
        message += f" Nor was this found: {some([test.written for test in misses][1:], 20)}."
    if all(
        alternative.is_plain and any(map(misses.__contains__, iter_conditions(alternative.pattern)))
        for alternative in alternatives
    ):
        variants = _describe_diacritic_variants(_list_word_tests(alternatives), resolver)
        raise UnknownWordError(f"{message} {variants}".strip())
    warn(message)


def explain_absence(alternatives: list[Alternative], resolver: Resolver) -> None:
    """Warn of the likely causes of an empty result."""
    tests = _list_word_tests(alternatives)
    if any(test.written.endswith("?") and test.kind == "regex" for test in tests):
        warn(f"Nothing matches.{QUESTION_MARK}")
    if resolver.senses_seen and not resolver.has_passed_sense:
        warn(f"No token has that sense. Those tested have: {some(sorted(resolver.senses_seen))}.")
    if not resolver.misses and any(test.case == "exact" for test in tests):
        warn('Nothing matches. A value with a capital matches by case; "War"%c matches any case.')


def report_other_spellings(alternatives: list[Alternative], resolver: Resolver) -> None:
    """Warn of the spellings of the query's words that the corpus has and the query misses."""
    tests = _list_word_tests(alternatives)
    if message := _describe_diacritic_variants(tests, resolver):
        warn(message)
    for test in tests:
        if test.kind == "literal" and not test.value.isalnum():
            _report_split_elision(resolver.corpus, test.value)


def _list_word_tests(alternatives: list[Alternative]) -> list[Test]:
    return [
        test
        for alternative in alternatives
        for condition in iter_conditions(alternative.pattern)
        for test in iter_tests(condition)
        if test.attribute in ("word", "lemma")
    ]


def _describe_diacritic_variants(tests: list[Test], resolver: Resolver) -> str:
    """Return a message on the tokens that `tests` miss only by diacritics, or an empty string.

    A CQL regex is taken to say exactly which spellings it means.
    """
    corpus = resolver.corpus
    tokenizer, vocabulary = corpus.tokenizer, corpus.vocabulary
    tests_by_variant: dict[int, Test] = {}
    for test in tests:
        if test.kind != "regex" and not test.ignore_diacritics:
            variant_ids = vocabulary.find_diacritic_variants(tokenizer.key(test.value))
        elif test.is_wildcard:
            ids, stripped_words = vocabulary.stripped_types
            variant_ids = ids[match_words(test, stripped_words, tokenizer)].tolist()
        else:
            continue
        tests_by_variant.update(dict.fromkeys(variant_ids, test))
    if not tests_by_variant:
        return ""
    counts = _count_unmatched_tokens(sorted(tests_by_variant), tests, resolver)
    if not counts:
        return ""
    names = [f"{vocabulary.words[type_id]} ({count:,})" for type_id, count in counts.items()]
    test = tests_by_variant[next(iter(counts))]
    value = test.value if test.is_wildcard else pl.escape_regex(tokenizer.key(test.value))
    return (
        f"The corpus also has {some(names)}, which this spelling does not match. "
        f'To ignore diacritics and ß, write [{test.attribute}="{value}"%d].'
    )


def _count_unmatched_tokens(
    type_ids: list[int], tests: list[Test], resolver: Resolver
) -> dict[int, int]:
    """Return how many tokens of each type pass none of `tests`, without the zeros."""
    corpus, terms = resolver.corpus, [resolver.term(test) for test in tests]
    matched_ids = {
        type_id for term in terms if isinstance(term, Types) for type_id in term.ids.tolist()
    }
    type_ids = [type_id for type_id in type_ids if type_id not in matched_ids]
    if not (token_terms := [term for term in terms if isinstance(term, Term)]):
        return {type_id: int(corpus.vocabulary.counts[type_id]) for type_id in type_ids}
    positions = corpus.index.positions_of(np.array(type_ids, np.int64))
    for term in token_terms:
        positions = positions[~term.test(positions)]
    ids, counts = count_distinct(corpus.tokens[positions])
    return dict(zip(ids.tolist(), counts.tolist(), strict=True))


def _report_split_elision(corpus: Corpus, word: str) -> None:
    """Warn if `word`, searched for as one token, also occurs split at its elision."""
    if len(segments := split_query_word(corpus, word)) < 2:
        return
    keys = corpus.tokenizer.keys(segments)
    type_ids = corpus.vocabulary.ids(pl.Series(keys)).tolist()
    if -1 in type_ids:
        return
    starts = corpus.index.positions(type_ids[0])
    for offset, type_id in enumerate(type_ids[1:], 1):
        starts = starts[corpus.tokens.take(starts + offset, mode="clip") == type_id]
    if len(starts):
        warn(
            f"{word!r} is matched as one token. The corpus also has it "
            f"{counted(len(starts), 'time')} as the phrase `{' '.join(keys)}`."
        )
