"""Whether words are commoner in some units of text than in the others.

Frequencies are bursty, so a test on pooled counts finds far too much (Lijffijt et al. 2016). Here
a word must pass two tests by unit, and its p-value is the larger. One weighs units by their
length, up to the median: G^2 over the design effect. The other weighs them alike, and is exact in
principle: permuting them.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import erfc

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.change.rate_test import dealing_tails
from wordstitch.numeric import rates
from wordstitch.numeric.statistics import FALSE_DISCOVERIES
from wordstitch.parallel.workers import Workers, even_slices

_SHARD_TESTS = 256
_LEAST_P = 1e-300


class Excess(NamedTuple):
    """(n,) columns that are commoner inside, their counts on each side, and two-sided p-values."""

    words: Ints
    counts: Floats
    others: Floats
    p: Floats


@dataclass(frozen=True)
class UnitCounts:
    """(n_units, n_words) counts, in units of (n_units,) `sizes` that are independent."""

    table: csr_array
    sizes: Ints

    def screen(self, is_inside: Bools) -> Excess:
        """The first test, of the units of an (n_units,) mask against the others."""
        counts, sizes = (is_inside / self._weights) @ self._powers[0], self.sizes * self._weights
        words = np.flatnonzero(
            np.rint(counts) * self.sizes.sum() > self._totals * self.sizes[is_inside].sum()
        )
        counts, inside = np.rint(counts[words]), self._sums(is_inside)[:, words]
        outside = (self._all_sums[:, words] - inside).clip(0)
        size, rest = (sizes[side].sum(dtype=float) for side in (is_inside, ~is_inside))
        variances = rates.burst_variances(inside, sizes[is_inside])
        variances += rates.burst_variances(outside, sizes[~is_inside])
        effects = np.maximum(variances / (inside[0] + outside[0]), 1)
        ratios = rates.log_likelihood_ratios(inside[0], size, outside[0], rest)
        ratios *= inside[0] * rest > outside[0] * size
        p = erfc(np.sqrt(ratios / effects / 2))
        return Excess(words, counts, self._totals[words] - counts, p)

    def confirm(self, words: Ints, p: Floats, is_inside: Bools, workers: Workers) -> Floats:
        """(n,) the p-values of both tests, given those of `screen`."""
        # No larger p can be a discovery, so only these need the second test.
        tested, p = np.flatnonzero(p < FALSE_DISCOVERIES), p.copy()
        tails = partial(dealing_tails, *self._rates, is_inside=is_inside)
        shards = [words[tested[at]] for at in even_slices(len(tested), _SHARD_TESTS)]
        p[tested] = np.maximum(p[tested], 2 * np.concatenate([[], *workers.map(tails, shards)]))
        return p.clip(_LEAST_P, 1)

    def _sums(self, is_chosen: Bools) -> Floats:
        """(3, n_words) sums over some units: of weighted count, count^2, and count x size."""
        chosen, (counts, squares) = is_chosen.astype(np.float64), self._powers
        sizes = chosen * self.sizes * self._weights
        return np.array([chosen @ counts, chosen @ squares, sizes @ counts])

    @cached_property
    def _weights(self) -> Floats:
        """(n_units,) factors that cap sizes at the median, so that no prolific author dominates."""
        return np.minimum(np.median(self.sizes) / self.sizes, 1)

    @cached_property
    def _totals(self) -> Floats:
        return np.bincount(self.table.indices, self.table.data, self.table.shape[1])

    @cached_property
    def _powers(self) -> tuple[csr_array, csr_array]:
        table, counts = (
            self.table,
            self.table.data * self._weights.repeat(np.diff(self.table.indptr)),
        )
        first, second = (
            csr_array((v, table.indices, table.indptr), table.shape) for v in (counts, counts**2)
        )
        return first, second

    @cached_property
    def _all_sums(self) -> Floats:
        return self._sums(np.ones(len(self.sizes), bool))

    @cached_property
    def _rates(self) -> tuple[Ints, Ints, Floats]:
        by_word = self.table.tocsc()
        units = by_word.indices.astype(np.int32, copy=False)
        return by_word.indptr.astype(np.int64), units, by_word.data / self.sizes[units]
