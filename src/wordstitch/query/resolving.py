"""A query's conditions on one token, resolved against a corpus.

A test of spelling runs over the vocabulary, not the text, and becomes a set of types.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Protocol

import numpy as np
import polars as pl

from wordstitch.arrays import Bools, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.layers import Layer
from wordstitch.errors import OptionError, some, suggestion
from wordstitch.numeric.ragged import count_distinct
from wordstitch.query.case_matching import filter_by_case
from wordstitch.query.pattern import Condition, Either, Not, SentenceEdge, Test
from wordstitch.query.refusals import MOST_REGEXES, QUESTION_MARK
from wordstitch.query.regexes import has_exclusion
from wordstitch.query.terms import Term, Types
from wordstitch.query.values import match_labels, match_words, normalise_regex


class Attributes(Protocol):
    """What a model knows of its tokens beyond their spelling. Each raises if it knows nothing."""

    def layer(self, name: str) -> Layer:
        """`lemma`, `tag`, `relation` or `class`."""

    def senses(self, positions: Ints) -> Layer:
        """The senses of the tokens at (n,) positions, by place."""


@dataclass
class Resolver:
    """Makes each condition of one search a term, and notes the tests that nothing passes."""

    corpus: Corpus
    attributes: Attributes
    misses: dict[Test, Callable[[], str]] = field(default_factory=dict)
    senses_seen: set[str] = field(default_factory=set)
    has_passed_sense: bool = False
    _terms: dict[Condition, Term | Types] = field(default_factory=dict)
    _regexes: int = 0

    def term(self, condition: Condition) -> Term | Types:
        if condition not in self._terms:
            self._terms[condition] = self._resolve(condition)
        return self._terms[condition]

    def _resolve(self, condition: Condition) -> Term | Types:
        corpus = self.corpus
        if isinstance(condition, Test):
            return self._leaf(condition)
        if isinstance(condition, SentenceEdge):
            return _resolve_sentence_edge(corpus, condition)
        if isinstance(condition, Not):
            term = self.term(condition.condition)
            if isinstance(term, Types):
                return Types(corpus, np.flatnonzero(~term.mask))
            return Term(corpus, lambda at: ~term.test(at), term.is_slow)
        if not condition.conditions:
            return Term(corpus, lambda at: np.ones(len(at), bool))
        terms = [self.term(one) for one in condition.conditions]
        is_either = isinstance(condition, Either)
        if sets := [term.ids for term in terms if isinstance(term, Types)]:
            ids = np.unique(np.concatenate(sets)) if is_either else reduce(np.intersect1d, sets)
            terms = [Types(corpus, ids), *(term for term in terms if isinstance(term, Term))]
        if len(terms) == 1:
            return terms[0]
        terms.sort(key=lambda term: term.is_slow)

        def test(positions: Ints) -> Bools:
            holds = terms[0].test(positions)
            for term in terms[1:]:
                undecided = np.flatnonzero(holds != is_either)
                holds[undecided] = term.test(positions[undecided])
            return holds

        superset = _unite_supersets(terms) if is_either else min(terms, key=lambda term: term.size)
        return Term(corpus, test, terms[-1].is_slow, superset)

    def _leaf(self, test: Test) -> Term | Types:
        if test.attribute == "sense":
            return self._resolve_sense(test)
        is_lowered = not self.corpus.tokenizer.options.keep_case
        if test.case == "exact" and is_lowered and test.attribute in ("word", "lemma"):
            return self._resolve_by_written_case(test)
        if test.attribute == "word":
            return Types(self.corpus, self._words(test))
        layer = self.attributes.layer(test.attribute)
        if test.attribute == "lemma":
            return self._resolve_labels(test, layer, self._match_lemmas(test, layer))
        return self._resolve_labels(test, layer, match_labels(test, layer.names))

    def _resolve_sense(self, test: Test) -> Term:
        match_labels(test, pl.Series([], dtype=pl.String))  # A bad regex shows now.

        def has_sense(positions: Ints) -> Bools:
            senses = self.attributes.senses(positions)
            passes = np.append(match_labels(test, senses.names), False)[senses.ids]
            self.senses_seen.update(senses.names)
            self.has_passed_sense |= bool(passes.any())
            return passes

        return Term(self.corpus, has_sense, is_slow=True)

    def _resolve_labels(self, test: Test, layer: Layer, label_mask: Bools) -> Term | Types:
        """Return the term for the tokens whose label in `layer` is in (n_labels,) `label_mask`."""
        if not label_mask.any():
            self.misses[test] = lambda: _unknown_label(self.corpus, test, layer)
        return _select_labels(self.corpus, layer, label_mask)

    def _resolve_by_written_case(self, test: Test) -> Term | Types:
        """Resolve a word or a lemma by case, on a model that stores both in lower case."""
        corpus, tokenizer = self.corpus, self.corpus.tokenizer
        any_case = replace(test, case="any")
        if test.attribute == "lemma":
            return self._resolve_lemma_by_case(test, self.term(any_case))
        if test.kind == "literal":
            candidate_ids = self._words(any_case)
            if any_case in self.misses:
                self.misses[test] = self.misses.pop(any_case)
        else:
            self._count_regex()
            # Case folding relates neither İ to i nor I to ı, as lower-casing does.
            words = corpus.vocabulary.words
            is_candidate = match_words(any_case, words, tokenizer)
            is_candidate = is_candidate | words.str.contains("ı", literal=True).to_numpy()
            is_candidate |= has_exclusion(test.value) or "İ" in test.value
            candidate_ids = np.flatnonzero(is_candidate)
        if not len(candidate_ids):
            self.misses.setdefault(test, lambda: f"No word of the corpus matches {test.written}.")
        candidates = Types(corpus, candidate_ids)
        return filter_by_case(candidates, lambda words: match_words(test, words, tokenizer))

    def _resolve_lemma_by_case(self, test: Test, candidates: Term | Types) -> Term:
        """A lemma's case is not stored, so it counts as capitalised where its token has a capital.

        A literal also matches the tokens that begin with another letter, as `me` does for `I`.
        """
        corpus, layer = self.corpus, self.attributes.layer("lemma")
        initial = corpus.tokenizer.key(test.value)[:1] if test.kind == "literal" else ""

        def may_have_capital(words: pl.Series) -> Bools:
            return (
                words.str.contains(r"[\p{Lu}\p{Lt}]") | ~words.str.starts_with(initial)
            ).to_numpy()

        capitalised = filter_by_case(candidates, may_have_capital)
        lower_case = _select_labels(corpus, layer, match_words(test, layer.names, corpus.tokenizer))
        return Term(
            corpus,
            lambda positions: lower_case.test(positions) | capitalised.test(positions),
            within=candidates,
        )

    def _words(self, test: Test) -> Ints:
        corpus, vocabulary, tokenizer = self.corpus, self.corpus.vocabulary, self.corpus.tokenizer
        scans_cases = test.case == "any" and tokenizer.options.keep_case
        if test.kind == "literal" and not scans_cases:
            key = tokenizer.key(test.value)
            matching_ids = [] if (type_id := vocabulary.find(key)) is None else [type_id]
            if test.ignore_diacritics:
                matching_ids += vocabulary.find_diacritic_variants(key)
            if not matching_ids:
                self.misses[test] = lambda: corpus.absence(test.value)
            return np.array(matching_ids, np.int64)
        has_flags = test.case == "any" or test.ignore_diacritics
        if not has_flags and re.fullmatch(r"[a-z]+(\|[a-z]+)+", test.value):
            listed = map(vocabulary.find, test.value.split("|"))
            if known := [word for word in listed if word is not None]:
                return np.unique(known)
        # Letters that no quantifier follows begin every match, and narrow the words to try.
        prefix = re.match(r"\w+(?![?*{\s])", normalise_regex(test, tokenizer))
        if prefix and "|" not in test.value and not has_flags:
            ids = vocabulary.starting_with(prefix[0])
            if test.value != f"{prefix[0]}.*":
                ids = ids[match_words(test, vocabulary.words.gather(ids), tokenizer)]
        else:
            self._count_regex()
            ids = np.flatnonzero(match_words(test, vocabulary.words, tokenizer))
        if not len(ids):
            hint = QUESTION_MARK * test.written.endswith("?")
            self.misses[test] = lambda: f"No word of the corpus matches {test.written}.{hint}"
        return ids

    def _count_regex(self) -> None:
        """Count one scan of the whole vocabulary against `MOST_REGEXES`."""
        self._regexes += 1
        if self._regexes > MOST_REGEXES:
            raise OptionError(
                f"A query can have at most {MOST_REGEXES} patterns that have a capital or a flag, "
                "or do not begin with a letter. Join them in one regular expression, with |."
            )

    def _match_lemmas(self, test: Test, lemmas: Layer) -> Bools:
        """Return (n_lemmas,) whether each passes `test`.

        An induced lemma is only one of its forms, which need not be the dictionary's. So a value
        that is no lemma stands for the commonest lemma of that form, as it does in `{word}`.
        """
        corpus = self.corpus
        is_match = np.array(match_words(test, lemmas.names, corpus.tokenizer))
        is_induced = lemmas.tokens is not None
        if is_match.any() or not (test.kind == "forms" or (is_induced and test.kind == "literal")):
            return is_match
        if (form := corpus.vocabulary.find(corpus.tokenizer.key(test.value))) is not None:
            ids = lemmas.at(corpus.index.positions(form))
            distinct, counts = count_distinct(ids[ids >= 0])
            is_match[distinct[np.argsort(-counts, kind="stable")[:1]]] = True
        return is_match


def _unite_supersets(terms: list[Term | Types]) -> Types | None:
    """Return types among whose tokens all `terms` match, if each is limited to some types."""
    supersets = [term if isinstance(term, Types) else term.within for term in terms]
    id_arrays = [superset.ids for superset in supersets if isinstance(superset, Types)]
    if len(id_arrays) < len(terms):
        return None
    return Types(terms[0].corpus, np.unique(np.concatenate(id_arrays)))


def _select_labels(corpus: Corpus, layer: Layer, label_mask: Bools) -> Term | Types:
    if not label_mask.any():
        return Types(corpus, np.empty(0, np.int64))
    padded_mask = np.append(label_mask, False)  # Index -1 is a token with no label.
    if layer.tokens is not None:
        return Types(corpus, np.flatnonzero(padded_mask[layer.ids]))
    return Term(corpus, lambda positions: padded_mask.take(layer.at(positions)))


def _resolve_sentence_edge(corpus: Corpus, edge: SentenceEdge) -> Term:
    def is_at_edge(positions: Ints) -> Bools:
        boundaries = positions if edge.is_start else positions + 1
        return corpus.sentences[corpus.sentences.searchsorted(boundaries)] == boundaries

    return Term(corpus, is_at_edge)


def _unknown_label(corpus: Corpus, test: Test, layer: Layer) -> str:
    if test.kind == "forms":
        if corpus.vocabulary.find(test.value) is None:
            return corpus.absence(test.written)
        return f"{test.written!r} has no lemma."
    names = layer.names.head(100_000).to_list()
    hint = suggestion(test.value.upper(), names) or suggestion(test.value.lower(), names)
    if not hint and test.attribute != "lemma":
        hint = f" The model has: {some(names, 50)}."
    return f"No token has {test.written}.{hint}"
