"""How far two sets of uses differ in each collocate, as far as their texts can show it."""

import numpy as np
lazy from scipy.special import betainc, betaincinv, ndtri, stdtrit

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.ragged import count_distinct
from wordstitch.numeric.statistics import (
    FALSE_DISCOVERIES,
    benjamini_hochberg,
    compute_frequency_weights,
)

_MIN_COUNT = 5  # A collocate with fewer links on both sides together is not tested.


def conservative_log_ratios(cells: list[Ints], units: list[Ints], sizes: Ints, n: int) -> Floats:
    """(n,) the log2 ratio of each cell's two rates, moved towards 0 by its margin (Evert 2022).

    It is 0 unless the difference is significant at the false discovery rate. Counts are first
    divided by their design effect, so that one text's habit counts for little. The bounds are
    Clopper and Pearson's for the first side's share of both counts, at the level that selected
    the cell (Benjamini and Yekutieli 2005).

    Args:
        cells, units: For each of two sides, (n_links,) each link's cell and its independent unit.
        sizes: (2, n_units) the uses of each side in each unit.
    """
    counts = np.array([np.bincount(own, minlength=n) for own in cells])
    exposures, totals = sizes.sum(axis=1).clip(1), counts.sum(axis=0)
    unit_count = np.count_nonzero(sizes.sum(axis=0))
    t_correction = (stdtrit(max(unit_count - 1, 1), 0.975) / ndtri(0.975)) ** 2
    tested = np.flatnonzero(totals >= _MIN_COUNT)
    effective = (counts / _design_effects(cells, units, sizes, counts) / t_correction)[:, tested]
    is_first_higher = counts[0, tested] / exposures[0] > counts[1, tested] / exposures[1]
    higher, lower = np.where(is_first_higher, effective, effective[::-1])
    null_shares = np.where(is_first_higher, *exposures) / exposures.sum()
    p = np.minimum(2 * betainc(higher, lower + 1, null_shares), 1)
    weights = compute_frequency_weights(totals[tested])
    is_significant = benjamini_hochberg(p, weights=weights) < FALSE_DISCOVERIES
    levels = FALSE_DISCOVERIES * np.minimum(weights * is_significant.sum() / max(len(p), 1), 1)
    bounds = betaincinv(higher, lower + 1, levels / 2).clip(1e-12, 1 - 1e-12)
    margins = np.log2(bounds / (1 - bounds) * (1 - null_shares) / null_shares).clip(0)
    differences = np.zeros(n)
    differences[tested[is_significant]] = np.where(is_first_higher, margins, -margins)[
        is_significant
    ]
    return differences


def _design_effects(cells: list[Ints], units: list[Ints], sizes: Ints, counts: Ints) -> Floats:
    """(n,) the cluster-robust variance of the difference of two rates, over its Poisson variance.

    A unit's two residuals are subtracted first, so a habit that both sides share there cancels.
    """
    n, n_units = counts.shape[1], sizes.shape[1]
    weights = np.array([1, -1]) / sizes.sum(axis=1).clip(1)
    keys = [own.astype(np.int64) * n_units + unit for own, unit in zip(cells, units, strict=True)]
    pairs, _ = count_distinct(np.concatenate(keys))
    observed = sum(
        weight * np.bincount(pairs.searchsorted(own), minlength=len(pairs))
        for weight, own in zip(weights, keys, strict=True)
    )
    slopes = counts * (weights * np.abs(weights))[:, None]
    owners, places = np.divmod(pairs, n_units)
    fitted = (slopes[:, owners] * sizes[:, places]).sum(axis=0)
    # The squared fit is summed over all units, and corrected where a unit has a count.
    products = (sizes[:, None] * sizes[None].astype(np.float64)).sum(axis=2)
    variances = np.einsum("ac,ab,bc->c", slopes, products, slopes)
    variances += np.bincount(owners, observed * (observed - 2 * fitted), n)
    return np.maximum(variances / (weights[:, None] ** 2 * counts).sum(axis=0), 1)
