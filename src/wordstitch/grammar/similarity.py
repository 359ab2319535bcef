"""How alike words are in a space of counts, which is a list of orthogonal subspaces."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.ragged import bounds_of, count_distinct, run_starts


@dataclass(frozen=True)
class Subspace:
    """A table of counts, cut down to what comparing its words needs.

    `shared` has a row for each context of two or more words; most contexts have only one.
    `squares` and `totals` are each word's dot products with itself and with the sum of all.
    """

    shared: csr_array
    squares: Floats
    totals: Floats

    @classmethod
    def of(cls, uses: Ints, height: int) -> Self:
        """From the (n_uses,) `packed` uses of `height` words, which are sorted in place."""
        cells, counts = count_distinct(uses)
        bits, firsts, counts = height.bit_length(), bounds_of(counts), counts.astype(np.float64)
        words = (cells & ((1 << bits) - 1)).astype(np.int32)
        starts = run_starts(cells >> bits)
        sizes = np.diff(starts)
        sums = np.repeat(np.diff(firsts[starts]), sizes)
        is_shared = np.repeat(sizes > 1, sizes)
        starts = np.append(0, np.cumsum(sizes[sizes > 1])).astype(np.int32)
        shared = counts[is_shared].astype(np.int32), words[is_shared], starts
        return cls(
            csr_array(shared, (len(starts) - 1, height)),
            np.bincount(words, counts * counts, height).astype(float),
            np.bincount(words, counts * sums, height).astype(float),
        )

    def products(self, word: int) -> Floats:
        """(n_types,) the dot product of one word with each."""
        shared = self.shared
        cells = np.flatnonzero(shared.indices == word).astype(shared.indptr.dtype)
        contexts = shared.indptr.searchsorted(cells, side="right") - 1
        products = shared.data[cells].astype(np.float64) @ shared[contexts]
        products[word] = self.squares[word]
        return products


def similarities(subspaces: list[Subspace], metric: str, word: int) -> Floats:
    """(n_types,) each word's similarity to one word.

    `metric` is the `cosine` of the total vectors, the `mean-cosine` over the subspaces, or the
    symmetric `mi`: log2 f(w,u) f(*,*) / (f(w,*) f(u,*)), with f the dot product summed over the
    subspaces.
    """
    if metric == "mean-cosine":
        return np.mean([similarities([part], "cosine", word) for part in subspaces], axis=0)
    products = np.sum([part.products(word) for part in subspaces], axis=0)
    if metric == "cosine":
        lengths = np.sqrt(np.sum([part.squares for part in subspaces], axis=0)).clip(1)
        return products / lengths / lengths[word]
    totals = np.sum([part.totals for part in subspaces], axis=0)
    ratios = products * totals.sum() / totals.clip(1) / totals[word].clip(1)
    return np.log2(ratios, out=np.full(ratios.shape, -np.inf), where=ratios > 0)
