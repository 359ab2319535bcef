"""Words with their counts, ordered by falling count and then by spelling."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from wordstitch.arrays import Bools, Ints
from wordstitch.errors import UnknownWordError, suggestion
from wordstitch.text.diacritics import strip_diacritics
from wordstitch.text.tokenizer import are_words

OOV = "<OOV>"

_SUGGESTED_FROM = 100_000
_SCANS_BEFORE_SORTING = 30  # About what sorting the words costs.
_HASHED_WORDS = 200_000  # The commonest go in a dict, which takes 150 bytes a word.
_LATIN_RANGES = r"\u0080-\u036f\u1ab0-\u1eff"  # Non-ASCII Latin letters, and their marks.
_FEW_WORDS = 64  # These are found sooner one by one than by a join with the whole vocabulary.


@dataclass(frozen=True)
class Vocabulary:
    """A word's id is its position here."""

    words: pl.Series
    counts: Ints

    @classmethod
    def from_table(cls, table: pl.DataFrame) -> Self:
        return cls(table["word"], table["count"].to_numpy())

    def table(self) -> pl.DataFrame:
        return pl.DataFrame({"word": self.words, "count": self.counts})

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def is_word(self) -> Bools:
        """False for punctuation."""
        return are_words(self.words).to_numpy()

    def find(self, word: str) -> int | None:
        if "_hashed" not in vars(self) and not self._is_much_searched():
            return self.words.index_of(word)
        if (found := self._hashed.get(word)) is not None or len(self.counts) <= _HASHED_WORDS:
            return found
        order = self._sorted
        place = bisect_left(order, word, key=self._spelling)
        is_found = place < len(order) and self._spelling(order[place]) == word
        return int(order[place]) if is_found else None

    def starting_with(self, prefix: str) -> Ints:
        """The ids, in order, of the words that begin so."""
        if not self._is_much_searched():
            return np.flatnonzero(self.words.str.starts_with(prefix).to_numpy())
        order = self._sorted
        first, stop = (
            bisect(order, prefix, key=lambda id_: self._spelling(id_)[: len(prefix)])
            for bisect in (bisect_left, bisect_right)
        )
        return np.sort(order[first:stop]).astype(np.int64)

    def find_diacritic_variants(self, word: str) -> list[int]:
        """Return the ids, ascending, of the other types that equal `word` but for diacritics."""
        if word in self._scanned_variants:
            return self._scanned_variants[word]
        stripped = word if word.isascii() else strip_diacritics(pl.Series([word])).item()
        if word.isascii() and len(self._scanned_variants) < _SCANS_BEFORE_SORTING:
            return self._scanned_variants.setdefault(word, self._scan_for_variants(word))
        ids = self._ids_by_stripped_word.get(stripped, [])
        if stripped != word and (base_id := self.find(stripped)) is not None:
            ids = sorted([*ids, base_id])
        return [type_id for type_id in ids if self._spelling(type_id) != word]

    def _scan_for_variants(self, ascii_word: str) -> list[int]:
        """Strip only the types that could match, which is faster than indexing for a few words."""
        ids, words = self._non_ascii_types
        is_candidate = words.str.contains(f"^[{pl.escape_regex(ascii_word)}{_LATIN_RANGES}]+$")
        if not is_candidate.any():
            return []
        is_variant = strip_diacritics(words.filter(is_candidate)) == ascii_word
        return ids.filter(is_candidate).filter(is_variant).to_list()

    @cached_property
    def _scanned_variants(self) -> dict[str, list[int]]:
        return {}

    @cached_property
    def _non_ascii_types(self) -> tuple[pl.Series, pl.Series]:
        ids = (self.words.str.len_bytes() > self.words.str.len_chars()).arg_true()
        return ids, self.words.gather(ids)

    @cached_property
    def stripped_types(self) -> tuple[Ints, pl.Series]:
        """The ids of the types that have diacritics, and their spellings without them."""
        ids, words = self._non_ascii_types
        stripped_words = strip_diacritics(words)
        has_diacritics = stripped_words != words
        return ids.filter(has_diacritics).to_numpy(), stripped_words.filter(has_diacritics)

    @cached_property
    def _ids_by_stripped_word(self) -> dict[str, list[int]]:
        ids, stripped_words = self.stripped_types
        ids_by_word: dict[str, list[int]] = {}
        for type_id, word in zip(ids.tolist(), stripped_words.to_list(), strict=True):
            ids_by_word.setdefault(word, []).append(type_id)
        return ids_by_word

    def _spelling(self, id_: Any) -> str:
        return self.words[int(id_)]

    def _is_much_searched(self) -> bool:
        """Counts a search, and tells whether there were enough to pay for an index."""
        return next(self._searches) >= _SCANS_BEFORE_SORTING

    @cached_property
    def _hashed(self) -> dict[str, int]:
        words = self.words[:_HASHED_WORDS].to_list()
        return dict(zip(reversed(words), range(len(words) - 1, -1, -1), strict=True))

    @cached_property
    def _searches(self) -> Iterator[int]:
        return iter(range(1 << 62))

    @cached_property
    def _sorted(self) -> Ints:
        return self.words.arg_sort().to_numpy()

    def require(self, word: str) -> int:
        found = self.find(word)
        if found is None:
            raise UnknownWordError(f"{word!r} is not in the corpus.{self.suggestion(word)}")
        return found

    def ids(self, words: pl.Series) -> Ints:
        """The id of each word, or -1."""
        if len(words) <= _FEW_WORDS and self._is_much_searched():
            each = (None if word is None else self.find(word) for word in words.cast(pl.String))
            return np.array([-1 if one is None else one for one in each], np.int32)
        known = self.words.to_frame("word").with_row_index("id")
        found = (
            words.cast(pl.String)
            .to_frame("word")
            .join(known, "word", "left", maintain_order="left")
        )
        return found["id"].cast(pl.Int32).fill_null(-1).to_numpy()

    def frequent(self, min_count: int, limit: int | None = None, punctuation: bool = False) -> Ints:
        """The ids of at most `limit` types seen `min_count` times or more."""
        return np.flatnonzero((self.counts >= min_count) & (self.is_word | punctuation))[:limit]

    def subset(self, ids: Ints) -> Vocabulary:
        return Vocabulary(self.words.gather(ids), self.counts[ids])

    def renumbering(self, ids: Ints) -> Ints:
        """For every id, its position among `ids`, or -1."""
        positions = np.full(len(self), -1, np.int32)
        positions[ids] = np.arange(len(ids))
        return positions

    def suggestion(self, typed: str) -> str:
        if variant_ids := self.find_diacritic_variants(typed):
            return f" Did you mean {' or '.join(map(repr, self.words.gather(variant_ids)))}?"
        common = self.words.head(_SUGGESTED_FROM)
        is_alike = common.str.len_chars().is_between(max(len(typed) - 2, 0), len(typed) + 2)
        is_alike &= common.str.starts_with(typed[:1]) | common.str.ends_with(typed[-3:])
        return suggestion(typed, common.filter(is_alike))


def frequent_types(vocabulary: Vocabulary, min_count: int, limit: int | None) -> Ints:
    """The ids that get a row or a column of their own, punctuation among them."""
    is_oov = vocabulary.words.is_in([OOV, OOV.lower()]).to_numpy()
    return np.flatnonzero((vocabulary.counts >= min_count) & ~is_oov)[:limit]


def numbered_with_oov(vocabulary: Vocabulary, ids: Ints) -> Ints:
    """For every type its position among `ids`, or `len(ids)`."""
    numbers = vocabulary.renumbering(ids)
    numbers[numbers < 0] = len(ids)
    return numbers
