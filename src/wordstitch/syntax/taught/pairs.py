"""The hidden layer that scores each ordered pair of tokens (Kiperwasser and Goldberg 2016).

For a pair (a, b) it is `relu(first[a] + second[b] + distances[b - a] + between)`. `first` and
`second` differ by side, and `between` is the largest `passed[k]` of the tokens between the two, so
each pair costs a few additions. A token's `terms` are those five vectors.
"""

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.parallel.kernel import vector_kernel
from wordstitch.syntax.taught.chart import N_FACTORS, pair_bounds

N_TERMS = 5
_FIRST, _SECOND, _PASSED = 0, 2, 4  # The first two have a term for each side.
_BUCKETS = np.array([0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 7, 7, 7, 7, 7, 8, 8, 8, 8, 8, 8, 8, 8, 9])
N_DISTANCES = 2 * (int(_BUCKETS[-1]) + 1)
_NEGLIGIBLE = 3e-3  # Most pairs have a smaller gradient than this, and are skipped.


def pair_scores(terms: Floats, distances: Floats, outputs: Floats, bounds: Ints) -> Floats:
    """(n_pairs, N_FACTORS) scores, in the order of `chart.py`.

    Args:
        terms: (n_tokens, N_TERMS, width) float32.
        distances: (N_DISTANCES, width).
        outputs: (2, N_FACTORS, width) for two tokens, and for a token with itself.
    """
    scores = np.empty((pair_bounds(bounds)[-1], N_FACTORS), np.float32)
    _forward(terms, np.array(distances), np.array(outputs), np.array(bounds, np.int64), scores)
    return scores


def pair_gradients(
    terms: Floats, distances: Floats, outputs: Floats, bounds: Ints, grad: Floats
) -> tuple[Floats, Floats, Floats]:
    """The gradients of the first three arguments, from the `grad` of their `pair_scores`."""
    found = np.zeros_like(terms), np.zeros_like(distances), np.zeros_like(outputs)
    _backward(terms, distances, outputs, np.array(bounds, np.int64), grad, *found)
    return found


def arc_terms(heads: Ints) -> tuple[Ints, Ints, Ints]:
    """For the arc to each token, given (n_tokens,) offsets, the rows that its hidden layer adds.

    Returns:
        Those of its head and of itself in `terms.reshape(-1, width)`, and that in `distances`.
    """
    places, side = np.arange(len(heads)), heads < 0
    far = 2 * _BUCKETS.take(np.abs(heads), mode="clip") + side
    return (places + heads) * N_TERMS + _FIRST + side, places * N_TERMS + _SECOND + side, far


@vector_kernel
def _forward(
    terms: Floats, distances: Floats, outputs: Floats, bounds: Ints, scores: Floats
) -> None:
    width, zero, row = np.uint64(terms.shape[2]), np.float32(0), 0
    between = np.empty(terms.shape[2], np.float32)
    for sentence in range(len(bounds) - 1):
        start, stop = bounds[sentence], bounds[sentence + 1]
        for a in range(start, stop):
            for side in range(2):
                for k in range(width):
                    between[k] = 0
                for gap in range(side, stop - a if side else a - start + 1):
                    b, own = a + gap if side else a - gap, int(gap == 0)
                    far = 2 * _BUCKETS[min(gap, len(_BUCKETS) - 1)] + side
                    s0 = s1 = s2 = s3 = s4 = zero  # A sum for each factor, to stay in registers.
                    for k in range(width):
                        unit = terms[a, _FIRST + side, k] + terms[b, _SECOND + side, k]
                        unit = max(unit + distances[far, k] + between[k], zero)
                        s0 += unit * outputs[own, 0, k]
                        s1 += unit * outputs[own, 1, k]
                        s2 += unit * outputs[own, 2, k]
                        s3 += unit * outputs[own, 3, k]
                        s4 += unit * outputs[own, 4, k]
                    found = scores[row + b - start]
                    found[0], found[1], found[2], found[3], found[4] = s0, s1, s2, s3, s4
                    if gap:
                        for k in range(width):
                            between[k] = max(between[k], terms[b, _PASSED, k])
            row += stop - start


@vector_kernel
def _backward(
    terms: Floats,
    distances: Floats,
    outputs: Floats,
    bounds: Ints,
    grad: Floats,
    d_terms: Floats,
    d_distances: Floats,
    d_outputs: Floats,
) -> None:
    width, zero, row = np.uint64(terms.shape[2]), np.float32(0), 0
    spare = np.zeros((3, terms.shape[2]), np.float32)
    units, d_units, d_between = spare[0], spare[1], spare[2]
    for sentence in range(len(bounds) - 1):
        start, stop = bounds[sentence], bounds[sentence + 1]
        between = np.zeros((stop - start + 1, terms.shape[2]), np.float32)
        for a in range(start, stop):
            for side in range(2):
                reach, step = (stop - a, 1) if side else (a - start + 1, -1)
                for gap in range(1, reach):
                    for k in range(width):
                        between[gap + 1, k] = max(
                            between[gap, k], terms[a + step * gap, _PASSED, k]
                        )
                for k in range(width):
                    d_between[k] = 0
                for gap in range(reach - 1, side - 1, -1):
                    b, own = a + step * gap, int(gap == 0)
                    # What farther pairs owe to a maximum goes to the token that set it.
                    for k in range(width):
                        owed = d_between[k] if between[gap + 1, k] > between[gap, k] else zero
                        d_terms[b, _PASSED, k] += owed
                        d_between[k] -= owed
                    given = grad[row + b - start]
                    g0, g1, g2, g3, g4 = given[0], given[1], given[2], given[3], given[4]
                    if abs(g0) + abs(g1) + abs(g2) + abs(g3) + abs(g4) < _NEGLIGIBLE:
                        continue
                    far = 2 * _BUCKETS[min(gap, len(_BUCKETS) - 1)] + side
                    for k in range(width):
                        unit = terms[a, _FIRST + side, k] + terms[b, _SECOND + side, k]
                        units[k] = max(unit + distances[far, k] + between[gap, k], zero)
                    for k in range(width):
                        d_unit = g0 * outputs[own, 0, k] + g1 * outputs[own, 1, k]
                        d_unit += g2 * outputs[own, 2, k] + g3 * outputs[own, 3, k]
                        d_unit += g4 * outputs[own, 4, k]
                        d_units[k] = d_unit if units[k] > 0 else zero
                    for factor in range(N_FACTORS):
                        share = given[factor]
                        for k in range(width):
                            d_outputs[own, factor, k] += share * units[k]
                    for k in range(width):
                        d_terms[a, _FIRST + side, k] += d_units[k]
                    for k in range(width):
                        d_terms[b, _SECOND + side, k] += d_units[k]
                    for k in range(width):
                        d_distances[far, k] += d_units[k]
                        d_between[k] += d_units[k]
            row += stop - start
