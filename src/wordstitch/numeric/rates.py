"""Rates of events that come in bursts, as words do in documents (Church and Gale 1995).

A count is treated as Poisson once it is divided by its design effect, which the documents measure.
"""

import numpy as np
lazy from scipy.special import betainc, gammaincinv, gammaln, ndtri, softmax, stdtrit

from wordstitch.arrays import Floats, Ints

_UNIT_SHAPES = np.geomspace(0.1, 1000, 25)  # Gamma shapes of a unit's rate, from bursty to even.
_MAX_MODELLED_UNITS = 1000  # More units measure the variance well enough without a model.


def burst_variances(sums: Floats, sizes: Ints | Floats) -> Floats:
    """(n,) the cluster-robust variance of each of n total counts over units of (n_units,) sizes.

    That is the sum over units of (count - rate x size)^2, with the correction for few units.

    Args:
        sums: (3, n) over the units: of count, of count^2, and of count x size.
    """
    totals, squares, products = sums
    size, squared = float(sizes.sum()), float((sizes.astype(np.float64) ** 2).sum())
    rates, concentration = totals / size, squared / size**2
    residuals = np.maximum(squares - 2 * rates * products + rates**2 * squared, 0)
    return residuals / (1 - concentration) if len(sizes) > 1 else np.zeros(len(totals))


def count_interval(counts: Ints, sizes: Ints) -> tuple[float, float]:
    """A 95% gamma interval for the total of (n_units,) counts, in units of those sizes.

    It is Garwood's (1936) Poisson interval after the design effect. The variance is itself
    uncertain where units are few, so Student's t widens the interval, and the upper end allows for
    bursts that the sample missed.
    """
    values, count = counts.astype(np.float64), int(counts.sum())
    sums = np.array([values, values**2, values * sizes]).sum(axis=1, keepdims=True)
    variance = burst_variances(sums, sizes)[0]
    units = float(sizes.sum()) ** 2 / float((sizes.astype(np.float64) ** 2).sum())
    widening = (stdtrit(max(units - 1, 1), 0.975) / ndtri(0.975)) ** 2
    effect = max(widening * variance / max(count, 1), 1)
    low = gammaincinv(count / effect, 0.025) if count else 0
    high = float(gammaincinv(count / effect + 1, 0.975) * effect)
    if len(sizes) <= _MAX_MODELLED_UNITS:
        high = _extend_upper_bound(high, counts, sizes, units)
    return float(low * effect), high


def _extend_upper_bound(high: float, counts: Ints, sizes: Ints, effective_units: float) -> float:
    """Return the 97.5% bound of a negative binomial total, or `high` if that is larger.

    The tail probability is averaged over `_UNIT_SHAPES`, weighted by the Dirichlet-multinomial
    likelihood of the (n_units,) `counts` given their total. Even counts rule out small shapes.
    """
    shapes, count, is_used = _UNIT_SHAPES * effective_units, counts.sum(), counts > 0
    alphas = shapes[:, None] * sizes[is_used] / sizes.sum()
    likelihoods = (gammaln(alphas + counts[is_used]) - gammaln(alphas)).sum(axis=1)
    weights = softmax(likelihoods + gammaln(shapes) - gammaln(shapes + count))
    means = high * np.geomspace(1, 1e4, 100)
    tails = betainc(shapes, count + 1, shapes / (shapes + means[:, None])) @ weights
    return float(np.interp(-0.025, -tails, means))


def log_likelihood_ratios(counts: Floats, sizes: Floats, others: Floats, rest: Floats) -> Floats:
    """(n,) Dunning's (1993) G^2 for two Poisson rates, counts / sizes and others / rest."""
    rates = (counts + others) / (sizes + rest)
    terms = (
        seen * np.log(np.where(seen > 0, seen, 1) / np.maximum(rates * exposure, 1e-300))
        for seen, exposure in ((counts, sizes), (others, rest))
    )
    return np.maximum(2 * sum(terms, np.zeros(len(counts))), 0)


def log_ratios(counts: Floats, sizes: Floats, others: Floats, rest: Floats) -> Floats:
    """(n,) Hardie's (2014) log2 of the ratio of two rates, with a half in place of a count of 0."""
    return np.log2(np.maximum(counts, 0.5) / sizes / (np.maximum(others, 0.5) / rest))
