"""Words against the neighbours at each position, whether from running text or from n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array, vstack

from wordstitch.arrays import Floats, Ints
from wordstitch.corpus.corpus import RunningText
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.counts.windows import count_contexts, positional_slots
from wordstitch.numeric.ragged import at_offsets
from wordstitch.parallel.workers import Workers, even_slices

WINDOW_ROWS = 4096  # Windows in a shard.


class Neighbours(Protocol):
    """The counts behind CCA. One extra last row, and last column of each position, is `OOV`."""

    @property
    def words(self) -> Vocabulary:
        """The words of the rows."""

    @property
    def contexts(self) -> Vocabulary:
        """The words of each position's columns."""

    @property
    def offsets(self) -> Sequence[int]:
        """The positions of the neighbours, from left to right."""

    def totals(self) -> Floats:
        """(n_words + 1,) the diagonal of W'W: each word's count."""

    def table(self, offsets: Sequence[int]) -> csr_array:
        """(n_words + 1, n_offsets * (n_contexts + 1)) W'C, a block for each of these offsets."""

    def across(self) -> csr_array:
        """L'R: the left positions against the right ones, in blocks of n_contexts + 1."""

    def shards(self, most_tokens: int) -> list[slice]:
        """What to pass to `windows`; an even sample of it if the text is longer."""

    def windows(self, shard: slice) -> tuple[Ints, Floats]:
        """(n_offsets, n_windows) context ids or -1, and (n_windows,) each window's count."""


def sampled_shards(tokens: int, most_tokens: int) -> list[slice]:
    """Evenly spaced shards of a text, with at most about `most_tokens` in all."""
    return even_slices(tokens, WINDOW_ROWS)[:: -(-tokens // most_tokens)]


@dataclass(frozen=True)
class TextNeighbours:
    """`Neighbours` within the sentences of running text.

    Attributes:
        rows, columns: (n_types,) each type's id among `words` and among `contexts`.
    """

    corpus: RunningText
    words: Vocabulary
    contexts: Vocabulary
    offsets: Sequence[int]
    rows: Ints
    columns: Ints
    workers: Workers

    def totals(self) -> Floats:
        counts = self.corpus.vocabulary.counts
        return np.bincount(self.rows, counts, len(self.words) + 1).astype(np.float64)

    def table(self, offsets: Sequence[int]) -> csr_array:
        return self._count(self.rows, len(self.words) + 1, offsets)

    def across(self) -> csr_array:
        left = [offset for offset in self.offsets if offset < 0]
        right = [offset for offset in self.offsets if offset > 0]
        height = len(self.contexts) + 1
        blocks = [self._count(self.columns, height, [r - at for r in right]) for at in left]
        return vstack(blocks, format="csr")

    def shards(self, most_tokens: int) -> list[slice]:
        return sampled_shards(len(self.corpus.tokens), most_tokens)

    def windows(self, shard: slice) -> tuple[Ints, Floats]:
        corpus, centres = self.corpus, np.arange(shard.start, shard.stop)
        ids = at_offsets(corpus.tokens, corpus.sentences, centres, self.offsets).T.copy()
        return np.where(ids < 0, -1, self.columns[ids]), np.ones(len(centres), np.float32)

    def _count(self, rows: Ints, height: int, offsets: Sequence[int]) -> csr_array:
        corpus, slots = self.corpus, positional_slots(offsets, len(self.contexts) + 1)
        table = count_contexts(
            corpus.tokens, corpus.sentences, rows, self.columns, slots, self.workers
        )
        table.resize(height, table.shape[1])
        return table
