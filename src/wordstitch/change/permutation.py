"""The permutation test of a word: its documents are dealt out again among the periods.

The statistic is the largest weighted distance between the sides over all the splits, so the search
for the best date is paid for. Each period keeps its number of the word's documents, so a change of
frequency alone is no evidence. Many words are tested in one call, with their documents end to end.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.change.dealing import permute_each, row_width, zero_rows
from wordstitch.change.profiles import profile_widths
from wordstitch.change.usage import Usage
from wordstitch.numeric.ragged import runs
from wordstitch.parallel.kernel import vector_kernel

_NULL_PERMUTATIONS = 50  # Estimate the statistic's mean under the null hypothesis.
_ENOUGH_EXCEEDING = 10  # The sequential test stops once this many permutations match the word.


class Outcome(NamedTuple):
    """More permutations would not change a `p` that `is_settled`."""

    p: float
    is_settled: bool


@dataclass(frozen=True)
class Design:
    """What the permutation tests hold fixed.

    Attributes:
        bounds: (n_words + 1,) of each word's documents.
        homes: (n_docs,) the period of each.
        is_allowed: (n_words, n_periods) which splits may be tried.
        is_ordered: Whether the periods are a timeline, and not groups.
        strata: (n_docs,) if given, documents change places only with those of their own stratum.
        blocks: (n_docs,) if given, the documents of one block are permuted together, in order.
    """

    bounds: Ints
    homes: Ints
    is_allowed: Bools
    is_ordered: bool
    strata: Ints | None = None
    blocks: Ints | None = None

    @cached_property
    def owners(self) -> Ints:
        """(n_docs,) the word of each."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    @cached_property
    def _periods(self) -> tuple[Ints, Ints, Ints, Bools, Ints]:
        """Bounds by word of the periods that hold it; their numbers, sizes, leave; and `order`.

        Only those periods are visited, so that many groups cost nothing.
        """
        keys = self.owners << 32 | self.homes
        order = keys.argsort(kind="stable")
        starts, sizes = runs(keys[order])
        present = self.homes[order[starts]]
        is_allowed = self.is_allowed[self.owners[starts], present]
        return starts.searchsorted(self.bounds), present, sizes, is_allowed, order

    @cached_property
    def _dealing(self) -> tuple[Ints, Ints, Ints]:
        """`order`, `places` and `firsts` for `_permute`, each counted from its word's start."""
        order, starts = self._periods[-1], self.bounds[self.owners]
        places = firsts = order[:0]
        if self.strata is not None:
            keys = self.owners << 32 | self.strata[order] + 1
            places = np.argsort(keys, kind="stable")
            places, firsts = places - starts, np.searchsorted(keys[places], keys[places]) - starts
        return (order - starts).astype(np.uint32), places, firsts

    @cached_property
    def _block_lists(self) -> tuple[Ints, Ints]:
        """Return the blocks as linked lists, `(heads, successors)`, both (n_docs,) or both empty.

        Rows are counted from their word's start. Each word's `heads` are padded with -1, and the
        last row of a block has the successor -1.
        """
        if self.blocks is None:
            return np.zeros(0, np.int64), np.zeros(0, np.int64)
        keys = self.owners << 32 | self.blocks
        order = np.lexsort((self.homes, keys))
        rows, is_head = order - self.bounds[self.owners], np.diff(keys[order], prepend=-1) != 0
        successors = np.empty_like(order)
        successors[order] = np.roll(np.where(is_head, -1, rows), -1)
        return np.where(is_head, rows, -1)[np.lexsort((~is_head, self.owners))], successors


def best_splits(
    usage: Usage, design: Design, rngs: Sequence[np.random.Generator]
) -> tuple[Ints, Floats]:
    """(n_words,) the split whose means lie furthest apart, and that gap's mean when permuted."""
    dim, most = usage.means.shape[1], _NULL_PERMUTATIONS
    rows = zero_rows(len(usage.means), row_width(dim))
    rows[:, :dim], rows[:, -1] = usage.means, usage.weights
    _centre(rows, design.bounds, np.empty(dim, np.float32))
    widths = np.full(len(rngs), rows.shape[1])
    splits, means, _, _ = _run(rows, widths, False, design, most, most, rngs)
    return splits, means


def permutation_tests(
    profiles: Floats, design: Design, most: int, rngs: Sequence[np.random.Generator]
) -> list[Outcome]:
    """Permute until chance has often matched a word, or `most` times (Besag, Clifford 1991).

    Profiles are compared as shares, by Hellinger's distance: a use that one side wholly lacks is
    far stronger evidence than the same difference in a use that both have.
    """
    widths = profile_widths(design.bounds)
    _, _, done, exceeding = _run(profiles, widths, True, design, most, _ENOUGH_EXCEEDING, rngs)
    return [
        Outcome(hits / tries, True)
        if hits == _ENOUGH_EXCEEDING
        else Outcome((hits + 1) / (tries + 1), False)
        for hits, tries in zip(exceeding.tolist(), done.tolist(), strict=True)
    ]


def _run(
    rows: Floats,
    widths: Ints,
    are_shares: bool,
    design: Design,
    most: int,
    enough: int,
    rngs: Sequence[np.random.Generator],
) -> tuple[Ints, Floats, Ints, Ints]:
    """(n_words,) each of the results of `_permute`."""
    (edges, present, sizes, is_allowed, _), (order, places, firsts) = (
        design._periods,
        design._dealing,
    )
    words = design.bounds, edges, widths, np.array([rng.integers(2**63) for rng in rngs])
    comparison = sizes, is_allowed, design.is_ordered, are_shares
    sums, found = np.empty((2, rows.shape[1]), np.float32), np.empty((4, len(rngs)))
    heads, successors = design._block_lists
    dealing = order.copy(), places, firsts, heads.copy(), successors
    permute_each(rows, sums, words, dealing, comparison, most, enough, found)
    splits, _, done, exceeding = found.astype(np.int64)
    return present[edges[:-1] + splits], found[1], done, exceeding


@vector_kernel
def _centre(rows: Floats, bounds: Ints, centre: Floats) -> None:
    """Turn means into weighted departures from their word's."""
    for word in range(len(bounds) - 1):
        total = np.float32(0)
        for at in range(len(centre)):
            centre[at] = 0
        for row in range(bounds[word], bounds[word + 1]):
            own, weight = rows[row], rows[row, -1]
            total += weight
            for at in range(len(centre)):
                centre[at] += weight * own[at]
        for row in range(bounds[word], bounds[word + 1]):
            own, weight = rows[row], rows[row, -1]
            for at in range(len(centre)):
                own[at] = (own[at] - centre[at] / total) * weight
