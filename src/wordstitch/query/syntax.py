"""From what a user typed to patterns: words, phrases, wildcards, alternatives and forms."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import polars as pl

from wordstitch.corpus.corpus import Corpus
from wordstitch.errors import OptionError, some
from wordstitch.query.cql_detection import is_cql
from wordstitch.query.pattern import Choice, Every, Pattern, Sequence, Test, has_variable_gap
from wordstitch.query.refusals import LONGEST_QUERY, MOST_ALTERNATIVES, Malformed
from wordstitch.text.clitics import can_split_elisions, split_clitics
from wordstitch.text.normalisation import normalise
lazy from wordstitch.query.cql import parse_cql
lazy from wordstitch.text.tokens import tokenize

Query = str | Iterable[str]
"""One query, or a list that stands for any of them."""

_ESCAPED = r"""\\([*?|{}\[\]"'<@\\])"""
# While a query is cut up, these characters stand for its operators, so that escaped ones are text.
_OPERATORS = dict(zip("*?|{}", "\0\1\2\3\4", strict=True))
_ANY, _ONE, _OR, _OPEN, _CLOSE = _OPERATORS.values()
_AS_TYPED = str.maketrans({mark: typed for typed, mark in _OPERATORS.items()})
_AS_LETTERS = str.maketrans(_ANY + _ONE, "xx")
_AS_VOWELS = str.maketrans(_ANY + _ONE, "aa")
_FORMS = re.compile(f"{_OPEN}([^\0-\4]*){_CLOSE}")
_LONGEST_WORD = 40
_EXAMPLE = (
    r"Write a query like `civil war`, `immigra*`, `tariff|duty` or `{marry}`; put \ before "
    "one of * ? | { } to find the sign itself."
)


@dataclass(frozen=True)
class Alternative:
    """One way for a query to match. A misspelling in a plain one is an error; CQL finds nothing."""

    pattern: Pattern
    is_plain: bool = True
    is_greedy: bool = True
    """Whether each start takes its longest match, and not its shortest."""


def parse_query(corpus: Corpus, query: Query) -> list[Alternative]:
    alternatives = [one for text in query_texts(query) for one in _alternatives(corpus, text)]
    if len(alternatives) > MOST_ALTERNATIVES:
        raise OptionError(f"A query can have at most {MOST_ALTERNATIVES:,} alternatives.")
    return alternatives


def query_texts(query: Query) -> list[str]:
    """The entries of a list, or the one query, checked against the limits."""
    is_list = isinstance(query, Iterable) and not isinstance(query, str | bytes)
    texts = list(query) if is_list else [query]
    if len(texts) > MOST_ALTERNATIVES:
        raise OptionError(f"A query can have at most {MOST_ALTERNATIVES:,} alternatives.")
    checked = []
    for text in texts or [None]:
        if not isinstance(text, str) or not text.strip():
            raise OptionError(f"Give a word as a string that is not blank, not {text!r}.")
        if len(text) > LONGEST_QUERY:
            raise OptionError(
                f"The query has {len(text):,} characters, and the limit is {LONGEST_QUERY:,}. "
                "Give many words as a list, or on the command line as @FILE."
            )
        # A command line hands over bytes that are not UTF-8 as lone surrogates.
        checked.append(text.encode(errors="replace").decode().strip())
    return checked


def query_name(texts: list[str]) -> str:
    """Short enough for a message or the title of a figure."""
    return texts[0] if len(texts) == 1 else some(texts, 4)


def _alternatives(corpus: Corpus, text: str) -> list[Alternative]:
    if _is_token(corpus, text):
        return [Alternative(_word(corpus, text))]
    text = re.sub("[\0-\4]", "\ufffd", text)
    if is_cql(text, lambda tag: _is_token(corpus, tag)):
        pattern = parse_cql(text, lambda words: _phrase(corpus, words))
        if has_variable_gap(pattern):  # The shortest match is that of all its branches.
            return [Alternative(pattern, is_plain=False, is_greedy=False)]
        branches = pattern.items if isinstance(pattern, Choice) else [pattern]
        return [Alternative(branch, is_plain=False) for branch in branches]
    _check_operators(text)
    marked = re.sub(f"{_ESCAPED}|[*?|{{}}]", lambda f: f[1] or _OPERATORS[f[0]], text)
    texts = marked.split(_OR)
    patterns = [_phrase(corpus, branch) for branch in texts]
    patterns += filter(None, (_within_phrases(corpus, branch) for branch in texts))
    return [Alternative(pattern) for pattern in patterns]


def _within_phrases(corpus: Corpus, branch: str) -> Pattern | None:
    """A wildcard over several tokens, as one token, if it fits one of the model's `--phrases`."""
    names = corpus.tokenizer.phrases.values()
    if not names or branch.strip().translate(_AS_LETTERS).isalnum():
        return None
    test = _token(corpus, branch.strip())
    if not isinstance(test, Test) or test.kind != "regex" or " " in branch.strip():
        return None
    return test if pl.Series(list(names)).str.contains(f"^{test.value}$").any() else None


def _check_operators(text: str) -> None:
    masked = re.sub(_ESCAPED, "__", text)
    if empty := re.search(r"^\||\|(?=\s*(\||$))", masked):
        raise Malformed(text, empty.start(), "| needs words on both sides", _EXAMPLE)
    if group := re.search(r"\([^()|]*\|", masked):
        remedy = 'Write each in full, as `civil war|cold war`, or in CQL: ("civil" | "cold") "war".'
        raise Malformed(text, group.start(), "| separates whole alternatives", remedy)
    masked = re.sub(r"\{\s*[^\s*?|{}][^*?|{}]*\}", lambda found: "_" * len(found[0]), masked)
    if brace := re.search("[{}]", masked):
        raise Malformed(text, brace.start(), "braces go in pairs, around one word", _EXAMPLE)


def _phrase(corpus: Corpus, marked: str) -> Pattern:
    """The tokens of one alternative, in which `_OPERATORS` are marked."""
    items: list[Pattern] = []
    for number, stretch in enumerate(_FORMS.split(marked)):
        if number % 2:
            word = stretch.strip()
            items.append(Test("lemma", "forms", word, word))
        else:
            pieces = [token for piece in stretch.split() for token in _cut(corpus, piece)]
            items += (_token(corpus, piece) for piece in _joined(corpus, pieces))
    return items[0] if len(items) == 1 else Sequence(tuple(items))


def _cut(corpus: Corpus, piece: str) -> list[str]:
    """Text with no space, cut as the corpus was. A wildcard counts as a letter."""
    letters = piece.translate(_AS_LETTERS)
    is_plain = letters.isascii() and letters.isalpha()  # The tokenizer takes a second to load.
    if is_plain or (letters == piece and _is_token(corpus, piece)):
        return [piece]
    if letters != piece and letters.isalnum():
        return [piece]
    if letters == piece and (halves := _as_divided(corpus, piece)):
        return halves

    tokenizer = replace(corpus.tokenizer, phrases={})
    if can_split_elisions(tokenizer):  # A query has no paragraph to decide by; the vocabulary does.
        tokenizer = replace(tokenizer, options=replace(tokenizer.options, apostrophes="keep"))
    tokens, text = tokenize([letters], tokenizer), piece.encode()
    lead = len(tokens.text) - len(text)
    spans = zip(tokens.starts - lead, tokens.ends - lead, strict=True)
    forms = [text[start:end].decode() for start, end in spans] or [piece]
    segments = []
    for form in forms:
        is_token = form == form.translate(_AS_LETTERS) and _is_token(corpus, form)
        segments += [form] if is_token else split_query_word(corpus, form)
    return segments


def split_query_word(corpus: Corpus, word: str) -> list[str]:
    """Split a word or a wildcard at its elisions, if the corpus has a clitic of it as a token."""
    if not can_split_elisions(corpus.tokenizer):
        return [word]
    segments = split_clitics(word.translate(_AS_VOWELS))
    clitics = (segment for segment in segments if not segment.isalnum())
    if not any(_is_token(corpus, clitic) for clitic in clitics):
        return [word]
    return [word[start:stop] for start, stop in pairwise(accumulate(map(len, segments), initial=0))]


def _as_divided(corpus: Corpus, piece: str) -> list[str] | None:
    """Text that came as tokens may divide what the tokenizer leaves whole: do n't, l' école."""
    key = corpus.tokenizer.key(piece)
    came_cut = corpus.layers or corpus.tokenizer.options.pretokenized
    if not came_cut or "'" not in key or len(key) > _LONGEST_WORD:
        return None
    halves = ([key[:at], key[at:]] for at in range(1, len(key)))
    known = (pair for pair in halves if all(_is_token(corpus, half) for half in pair))
    counts, find = corpus.vocabulary.counts, corpus.type_id
    return max(known, key=lambda pair: min(counts[find(half)] for half in pair), default=None)


def _joined(corpus: Corpus, pieces: list[str]) -> list[str]:
    """With the model's `--phrases` as one token each: leftmost, then longest."""
    phrases = corpus.tokenizer.phrases
    if not phrases or len(pieces) < 2:
        return pieces
    keys, longest = corpus.tokenizer.keys(pieces), max(map(len, phrases))
    joined, at = [], 0
    while at < len(keys):
        runs = (tuple(keys[at : at + length]) for length in range(longest, 1, -1))
        run = next((run for run in runs if run in phrases), None)
        joined.append(phrases[run] if run else pieces[at])
        at += len(run) if run else 1
    return joined


def _token(corpus: Corpus, piece: str) -> Pattern:
    written = piece.translate(_AS_TYPED)
    if not piece.strip(_ANY):
        return Every()
    if piece in (_ONE, written):  # Alone, it is a question mark.
        return _word(corpus, written)
    rules = corpus.tokenizer
    parts = re.findall(f"{_ANY}+|{_ONE}|[^{_ANY}{_ONE}]+", piece)
    spelled = [part for part in parts if not (part.isascii() and part.islower() and part.isalpha())]
    spelled = [part for part in spelled if part[0] not in _ANY + _ONE]
    standard = dict.fromkeys(spelled, "")
    if spelled:
        keeping = replace(rules.options, numbers="keep")
        standard |= zip(spelled, normalise(pl.Series(spelled), keeping, rules.version), strict=True)
    regex = "".join(
        {_ANY: ".*", _ONE: "."}.get(part[0]) or pl.escape_regex(standard.get(part, part))
        for part in parts
    )
    return Test("word", "regex", regex, written, is_wildcard=True)


def _word(corpus: Corpus, written: str) -> Test:
    return Test("word", "literal", written, written)


def _is_token(corpus: Corpus, text: str) -> bool:
    return corpus.vocabulary.find(corpus.tokenizer.key(text)) is not None
