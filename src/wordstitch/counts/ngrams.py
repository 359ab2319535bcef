"""Counted n-grams as a source of neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import block_array, csr_array

from wordstitch.arrays import Floats, Ints
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.counts.neighbours import WINDOW_ROWS
from wordstitch.parallel.workers import even_slices


@dataclass(frozen=True)
class Ngrams:
    """Distinct n-grams.

    Attributes:
        ids: (n, n_ngrams) indices into `types`; -1 is padding.
        counts: (n_ngrams,).
    """

    types: pl.Series
    ids: Ints
    counts: Floats

    def vocabulary(self, places: Sequence[int]) -> tuple[Vocabulary, Ints]:
        """The types by their greatest count at one of these places, and each type's id there."""
        counts = np.max([self._counts_at(place) for place in places], axis=0)
        table = pl.DataFrame({"word": self.types, "count": counts}).with_row_index()
        table = table.sort("count", "word", descending=[True, False])
        return Vocabulary.from_table(table), np.argsort(table["index"].to_numpy())

    def _counts_at(self, place: int) -> Ints:
        return np.bincount(self.ids[place] + 1, self.counts, len(self.types) + 1)[1:].astype(int)


@dataclass(frozen=True)
class NgramNeighbours:
    """`Neighbours` from counted n-grams, with the word at the place `centre`.

    Attributes:
        rows, columns: (n_types + 1,) each type's id among `words` and among `contexts`, and lastly
            -1 for padding.
    """

    ngrams: Ngrams
    centre: int
    words: Vocabulary
    contexts: Vocabulary
    offsets: Sequence[int]
    rows: Ints
    columns: Ints

    def totals(self) -> Floats:
        places = {word_place(self.centre, offset) for offset in self.offsets}
        size, counts = len(self.words) + 2, self.ngrams.counts
        found = [np.bincount(self.rows[self.ngrams.ids[at]] + 1, counts, size) for at in places]
        return np.max(found, axis=0)[1:]

    def table(self, offsets: Sequence[int]) -> csr_array:
        def block(offset: int) -> csr_array:
            place = word_place(self.centre, offset)
            rows = self.rows[self.ngrams.ids[place]]
            return self._count(rows, len(self.words) + 1, place + offset)

        return block_array([[block(offset) for offset in offsets]], format="csr")

    def across(self) -> csr_array:
        ids, height = self.ngrams.ids, len(self.contexts) + 1
        right = [self.centre + offset for offset in self.offsets if offset > 0]
        blocks = []
        for left in (self.centre + offset for offset in self.offsets if offset < 0):
            rows = np.where(ids[self.centre] < 0, -1, self.columns[ids[left]])
            blocks.append([self._count(rows, height, place) for place in right])
        return block_array(blocks, format="csr")

    def shards(self, most_tokens: int) -> list[slice]:
        # Sorted n-grams of very unequal counts cannot be sampled fairly.
        return even_slices(len(self.ngrams.counts), WINDOW_ROWS)

    def windows(self, shard: slice) -> tuple[Ints, Floats]:
        ids = self.ngrams.ids[:, shard]
        counts = np.where(ids[self.centre] < 0, 0, self.ngrams.counts[shard])
        return self.columns[ids[self.centre + np.array(self.offsets)]], counts.astype(np.float32)

    def _count(self, rows: Ints, height: int, place: int) -> csr_array:
        columns = self.columns[self.ngrams.ids[place]]
        kept = (rows >= 0) & (columns >= 0)
        cells = self.ngrams.counts[kept], (rows[kept], columns[kept])
        return csr_array(cells, (height, len(self.contexts) + 1)).astype(np.float32)


def word_place(centre: int, offset: int) -> int:
    """Bigrams have no middle, so for left neighbours the word is their second."""
    return max(centre, -offset)
