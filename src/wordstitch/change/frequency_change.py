"""Change of frequency as a finding of its own: the test of keywords, at each word's best date."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from wordstitch.arrays import Bools, Ints
from wordstitch.change.findings import Finding, frequency_ratios
from wordstitch.change.unit_counts import UnitCounts
from wordstitch.corpus.periods import LEAST_DOCUMENTS, Periods
from wordstitch.counts.pairs import count_pairs
from wordstitch.numeric.ragged import bounds_of, runs
from wordstitch.numeric.statistics import benjamini_hochberg, compute_frequency_weights
from wordstitch.parallel.workers import Workers


class FrequencyChange(NamedTuple):
    """`ratio` is the rate on the later side of `split` over that on the other."""

    p: float
    q: float
    split: int
    ratio: float


def frequency_changes(
    findings: Sequence[Finding], periods: Periods, workers: Workers
) -> list[FrequencyChange | None]:
    """None for a word in too few units. Bonferroni's correction pays for trying every split."""
    spreads = (periods.count_units(one.cells) for one in findings)
    tested = [at for at, units in enumerate(spreads) if units >= LEAST_DOCUMENTS]
    results: list[FrequencyChange | None] = [None] * len(findings)
    if not tested or not periods.is_testable:
        return results
    own = [findings[at] for at in tested]
    columns = (
        np.concatenate([one.cell_counts for one in own]),
        np.concatenate([one.cells for one in own]),
        bounds_of([len(one.cells) for one in own]),
    )
    table = csc_array(columns, (len(periods.cell_homes), len(own))).tocsr()
    counts, homes = UnitCounts(table, periods.cell_lengths), periods.cell_homes
    if periods.has_serial_units:
        counts, homes = _merge_cells(counts, periods)
    splits = np.unique(homes).tolist()[periods.is_ordered :]
    if not splits:
        return results
    # A group is only asked what it uses more. A timeline can also fall.
    trials = [
        (split, rises) for split in splits for rises in (True, False)[: 1 + periods.is_ordered]
    ]

    def inside(trial: int) -> Bools:
        split, rises = trials[trial]
        return periods.side(split)[homes] == rises

    p, best = np.ones(len(own)), np.zeros(len(own), np.int64)
    screened = workers.stream(counts.screen, map(inside, range(len(trials))))
    for trial, excess in enumerate(screened):
        is_better = excess.p < p[excess.words]
        p[excess.words[is_better]], best[excess.words[is_better]] = excess.p[is_better], trial
    for trial in np.unique(best).tolist():
        words = np.flatnonzero(best == trial)
        p[words] = counts.confirm(words, p[words], inside(trial), workers)
    p = np.minimum(p * len(splits), 1)
    won = np.array([split for split, _ in trials])[best]
    q = benjamini_hochberg(p, weights=compute_frequency_weights(table.sum(axis=0)))
    found = p, q, won, frequency_ratios(own, won, periods)
    for at, *change in zip(tested, *(column.tolist() for column in found), strict=True):
        results[at] = FrequencyChange(*change)
    return results


def _merge_cells(counts: UnitCounts, periods: Periods) -> tuple[UnitCounts, Ints]:
    """Return the counts of whole units, and (n_units,) the period of each one's largest cell."""
    unit_ids = np.unique(periods.cell_units, return_inverse=True)[1]
    order = np.lexsort((-periods.cell_lengths, unit_ids))
    homes = periods.cell_homes[order[runs(unit_ids[order])[0]]]
    membership = count_pairs(unit_ids, np.arange(len(unit_ids)), (len(homes), len(unit_ids)))
    sizes = np.bincount(unit_ids, counts.sizes).astype(np.int64)
    return UnitCounts(membership @ counts.table, sizes), homes
