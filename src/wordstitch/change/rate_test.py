"""Whether a word is commoner in some documents than in the others, tested by document.

The p-value is that of dealing whole documents at random, reached without drawing by Skovgaard's
(1987) double saddlepoint, which stays accurate far into the tail.
"""

import math

import numpy as np

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.parallel.kernel import kernel

_MOST_STEPS = 100


def dealing_tails(
    bounds: Ints, units: Ints, rates: Floats, words: Ints, is_inside: Bools
) -> Floats:
    """(n_tests,) the chance that a random set of as many units has so high a sum of rates.

    Args:
        bounds, units, rates: A sparse (n_words, n_units) table in CSR form.
        words: (n_tests,) its rows.
        is_inside: (n_units,) the set that was observed.
    """
    tails, values = np.ones(len(words)), np.empty(len(is_inside))
    _tails(bounds, units, rates, words, is_inside, int(is_inside.sum()), values, tails)
    return tails


@kernel
def _tails(
    bounds: Ints,
    units: Ints,
    rates: Floats,
    words: Ints,
    is_inside: Bools,
    dealt: int,
    room: Floats,
    tails: Floats,
) -> None:
    size = len(is_inside)
    for test in range(len(words)):
        first, values = bounds[words[test]], room[: bounds[words[test] + 1] - bounds[words[test]]]
        lowest, highest = math.inf, 0.0
        for at in range(len(values)):
            values[at] = rates[first + at]
            lowest, highest = min(lowest, values[at]), max(highest, values[at])
        lowest = lowest if len(values) == size else 0.0
        if highest <= lowest:
            continue
        observed, total, step, least, held = 0.0, 0.0, 1.0, 1.0, 0
        for at in range(len(values)):
            values[at] = (values[at] - lowest) / (highest - lowest)
            total += values[at]
            if values[at] > 0:
                step = min(step, values[at])
                if is_inside[units[first + at]]:
                    observed += values[at]
                    # Any deal that holds all these units has as high a sum.
                    least *= (dealt - held) / (size - held)
                    held += 1
        # Half a step back corrects for continuity, and keeps the saddlepoint finite.
        if observed - step / 2 > total * dealt / size:
            tails[test] = max(least, _saddlepoint_tail(values, size, dealt, observed - step / 2))


@kernel
def _saddlepoint_tail(values: Floats, size: int, dealt: int, observed: float) -> float:
    """Of the sum of `dealt` among `size` units, which have these values and otherwise 0."""
    slope, level = 0.0, math.log(dealt / (size - dealt))
    start = here = _cumulants(values, size, dealt, observed, slope, level)
    for _ in range(_MOST_STEPS):
        loss, grad_s, grad_l, hess_ss, hess_sl, hess_ll = here
        determinant = hess_ss * hess_ll - hess_sl * hess_sl
        move_s = (hess_ll * grad_s - hess_sl * grad_l) / determinant
        move_l = (hess_ss * grad_l - hess_sl * grad_s) / determinant
        if not move_s * grad_s + move_l * grad_l > 1e-7:
            break
        for _ in range(_MOST_STEPS):
            here = _cumulants(values, size, dealt, observed, slope - move_s, level - move_l)
            if here[0] < loss:
                break
            move_s, move_l = move_s / 2, move_l / 2
        slope, level = slope - move_s, level - move_l
    deviance = max(start[0] - here[0], 0.0)
    root = math.sqrt(2 * deviance)
    wald = slope * math.sqrt(max(here[3] * here[5] - here[4] * here[4], 0.0) / start[5])
    if root < 0.1 or not wald > 0:
        return math.exp(-deviance)
    return math.erfc((root + math.log(wald / root) / root) / math.sqrt(2)) / 2


@kernel
def _cumulants(
    values: Floats, size: int, dealt: int, observed: float, slope: float, level: float
) -> tuple[float, float, float, float, float, float]:
    """The tilted cumulant function less its target, with its gradient and Hessian."""
    loss, grad_s, grad_l = -slope * observed - level * dealt, -observed, -float(dealt)
    hess_ss = hess_sl = hess_ll = 0.0
    for at in range(len(values) + 1):
        value, copies = (values[at], 1) if at < len(values) else (0.0, size - len(values))
        logit = slope * value + level
        odds = math.exp(-abs(logit))
        chance = (1 if logit > 0 else odds) / (1 + odds)
        spread = copies * odds / ((1 + odds) * (1 + odds))
        loss += copies * (max(logit, 0.0) + math.log1p(odds))
        grad_s += copies * chance * value
        grad_l += copies * chance
        hess_ss += spread * value * value
        hess_sl += spread * value
        hess_ll += spread
    return loss, grad_s, grad_l, hess_ss, hess_sl, hess_ll
