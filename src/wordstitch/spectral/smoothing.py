"""Exponential smooths of the word vectors on each side of a token."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.parallel.kernel import vector_kernel

_FORGOTTEN = 1e-8  # A token whose weight in a smooth has decayed to this is out of reach.


@dataclass(frozen=True)
class Stretch:
    """Some tokens, at `inner`, with as much of their sentences as their smooths remember."""

    ids: Ints
    sentences: Ints
    inner: slice

    @classmethod
    def of(cls, ids: Ints, sentences: Ints, at: slice, rates: Floats) -> Self:
        """The tokens `at` of (n_tokens,) ids, with the margins that (n_rates,) rates need.

        `sentences` are (n_sentences + 1,) bounds.
        """
        reach = math.ceil(-math.log(_FORGOTTEN) / min(rates))
        first, last = np.searchsorted(sentences, [at.start, at.stop - 1], side="right")
        low = max(int(sentences[first - 1]), at.start - reach)
        high = min(int(sentences[last]), at.stop + reach)
        edges = np.clip(sentences[first - 1 : last + 1], low, high).astype(np.int64) - low
        return cls(np.array(ids[low:high], np.int32), edges, slice(at.start - low, at.stop - low))

    def __len__(self) -> int:
        return self.inner.stop - self.inner.start

    def add_smooth(
        self, vectors: Floats, rate: float, side: int, out: Floats, column: int, by_id: bool = False
    ) -> None:
        """Add `S[t] = (1 - rate) S[t-1] + rate vectors[ids[t-1]]` to `out`, from `column` on.

        Side 0 is the left, and side 1 its mirror image. `out` has a row for each inner token, or
        with `by_id` for each id.

        Args:
            vectors: (n_ids, dim).
            out: (n_inner, width), or (n_ids, width) with `by_id`.
        """
        targets = np.full(len(self.ids), -1, np.int32)
        targets[self.inner] = self.ids[self.inner] if by_id else np.arange(len(self))
        vectors = np.require(vectors, np.float32, ["C", "W"])
        _add_smooth(self.ids, self.sentences, targets, vectors, np.float32(rate), side, out, column)


@vector_kernel
def _add_smooth(
    ids: Ints,
    sentences: Ints,
    targets: Ints,
    vectors: Floats,
    rate: np.float32,
    side: int,
    out: Floats,
    column: int,
) -> None:
    state = np.zeros(vectors.shape[1], np.float32)
    for sentence in range(len(sentences) - 1):
        start, stop = sentences[sentence], sentences[sentence + 1]
        state[:] = 0
        for step in range(stop - start):
            at = stop - 1 - step if side else start + step
            if targets[at] >= 0:
                total = out[targets[at], column:]
                for k in range(len(state)):
                    total[k] += state[k]
            vector = vectors[ids[at]]
            for k in range(len(state)):
                state[k] += rate * (vector[k] - state[k])
