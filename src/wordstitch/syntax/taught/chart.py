"""Projective trees under second-order scores: the marginals of their parts, and the best tree.

This is Eisner's (1996) algorithm with adjacent siblings (McDonald and Pereira 2006), and with the
outermost dependent and the edge of each head's span, which cost no more. Every part is an ordered
pair of tokens, so a sentence of n tokens has n * n rows of scores, row `a * n + b` for pair (a, b):

| factor | for a != b | for a == b |
| --- | --- | --- |
| `ARC` | a is the head of b | a is the root |
| `FIRST` | b is a's nearest dependent on that side | a has no dependent on its left |
| `LAST` | b is a's farthest dependent on that side | a has none on its right |
| `SIBLING` | b is the next dependent outwards from a, of one head | |
| `EDGE` | a's subtree ends at b | |
"""

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.ragged import bounds_of, ranges
from wordstitch.parallel.kernel import kernel, vector_kernel
from wordstitch.text.passage import NO_HEAD

N_FACTORS = 5
ARC, FIRST, LAST, SIBLING, EDGE = range(N_FACTORS)
_LEFT, _RIGHT = range(2)
_LARGEST_SCORE = 30.0
_WRONG_ARC = 1e-8
_RANGE = 1e120  # A sum over trees beyond this, or its inverse, is rescaled and computed again.
_MOST_RESCALINGS = 100  # Enough for the largest scores in the longest sentence.


def pair_bounds(bounds: Ints) -> Ints:
    """(n_sentences + 1,) the bounds of each sentence's rows of pairs."""
    return bounds_of(np.diff(bounds) ** 2)


def arc_rows(bounds: Ints, heads: Ints, dependents: Ints) -> Ints:
    """(n,) the rows of the pairs of (n,) heads and dependents, which are places of tokens."""
    numbers = np.searchsorted(bounds, dependents, side="right") - 1
    starts, lengths = bounds[numbers], np.diff(bounds)[numbers]
    return pair_bounds(bounds)[numbers] + (heads - starts) * lengths + dependents - starts


def tree_marginals(scores: Floats, bounds: Ints, given: Ints | None = None) -> Floats:
    """(n_pairs, N_FACTORS) the probability of each part, from its float32 score.

    With (n_tokens,) `given` head offsets, some of them `NO_HEAD`, trees keep as many of those as
    they can. A penalty in place of a ban lets crossing arcs, cycles and several roots teach too.
    """
    weights = np.exp(scores.clip(-_LARGEST_SCORE, _LARGEST_SCORE))
    if given is not None:
        known = np.flatnonzero(given != NO_HEAD)
        sentences = np.searchsorted(bounds, known, side="right") - 1
        numbers, heads = ranges(bounds[sentences], bounds[sentences + 1])
        is_wrong = heads != (known + given[known])[numbers]
        weights[arc_rows(bounds, heads, known[numbers])[is_wrong], ARC] *= _WRONG_ARC
    marginals = np.zeros_like(weights)
    _marginals(weights, np.diff(bounds).astype(np.int64), pair_bounds(bounds), marginals)
    return marginals


def best_heads(arcs: Floats, bounds: Ints) -> Ints:
    """(n_tokens,) head offsets of the single-rooted projective trees with most (n_pairs,) `arcs`.

    Given marginals, these trees have the most right heads to be expected (minimum Bayes risk).
    """
    heads = np.zeros(bounds[-1], np.int64)
    _best(np.array(arcs, np.float32), np.array(bounds, np.int64), heads)
    return heads


@vector_kernel
def _marginals(weights: Floats, lengths: Ints, firsts: Ints, marginals: Floats) -> None:
    """A chart has seven tables for `_inside`, and seven for their derivatives."""
    for sentence in range(len(lengths)):
        n, first = lengths[sentence], firsts[sentence]
        own, chart, scale = weights[first : first + n * n], np.zeros((14, n, n)), 1.0
        # Every tree has n - 1 arcs, so a factor on all of them changes no probability.
        for _ in range(_MOST_RESCALINGS):
            total = _inside(own, scale, chart)
            if 1 / _RANGE < total < _RANGE:
                _outside(own, scale, chart, total, marginals[first : first + n * n])
                break
            scale *= _RANGE ** ((1 if total < 1 else -1) / n)


@vector_kernel
def _inside(weights: Floats, scale: float, chart: Floats) -> float:
    """The sum over all trees. Outside the diagonal, the order of two indices tells the side.

    `closed[side, h, e]` is h with all of its dependents as far as e, and `reached[side, e, h]` the
    same again, so that inner loops read consecutive cells. `linked[h, d]` ends in the arc to d,
    `ended[h, d]` is that with d as the last, and `paired[d, s]` lies between two siblings.
    """
    n, closed, reached = chart.shape[1], chart[0:2], chart[2:4]
    linked, ended, paired = chart[4], chart[5], chart[6]
    for h in range(n):
        closed[_LEFT, h, h] = reached[_LEFT, h, h] = weights[h * n + h, FIRST]
        closed[_RIGHT, h, h] = reached[_RIGHT, h, h] = weights[h * n + h, LAST]
    one = np.uint64(1)  # Unsigned indices spare the test for negative ones.
    for width in range(1, n):
        for i in range(n - width):
            j, between = i + width, 0.0
            for k in range(np.uint64(i), np.uint64(j)):
                between += closed[_RIGHT, i, k] * closed[_LEFT, j, k + one]
            for side in range(2):
                h, e, step = (i, j, 1) if side == _RIGHT else (j, i, -1)
                pair = h * n + e
                paired[e, h] = between * weights[pair, SIBLING]
                inner, whole = weights[pair, FIRST] * closed[1 - side, e, h + step], 0.0
                for k in range(np.uint64(i + 1), np.uint64(j)):
                    inner += linked[h, k] * paired[e, k]
                    whole += ended[h, k] * reached[side, e, k]
                linked[h, e] = inner * weights[pair, ARC] * scale
                ended[h, e] = linked[h, e] * weights[pair, LAST]
                whole += ended[h, e] * closed[side, e, e]
                closed[side, h, e] = reached[side, e, h] = whole * weights[pair, EDGE]
    total = 0.0
    for h in range(n):
        total += weights[h * n + h, ARC] * closed[_LEFT, h, 0] * closed[_RIGHT, h, n - 1]
    return total


@vector_kernel
def _outside(weights: Floats, scale: float, chart: Floats, total: float, found: Floats) -> None:
    """The derivatives of `_inside` in reverse order, which give the marginals (Eisner 2016)."""
    n, closed, reached = chart.shape[1], chart[0:2], chart[2:4]
    linked, ended, paired = chart[4], chart[5], chart[6]
    d_closed, d_reached = chart[7:9], chart[9:11]
    d_linked, d_ended, d_paired = chart[11], chart[12], chart[13]
    for h in range(n):
        share = weights[h * n + h, ARC] / total
        d_closed[_LEFT, h, 0] = share * closed[_RIGHT, h, n - 1]
        d_closed[_RIGHT, h, n - 1] = share * closed[_LEFT, h, 0]
        found[h * n + h, ARC] = d_closed[_LEFT, h, 0] * closed[_LEFT, h, 0]
    one = np.uint64(1)
    for width in range(n - 1, 0, -1):
        for i in range(n - width):
            j, d_between = i + width, 0.0
            for side in range(2):
                h, e, step = (i, j, 1) if side == _RIGHT else (j, i, -1)
                pair, d_whole = h * n + e, d_closed[side, h, e] + d_reached[side, e, h]
                found[pair, EDGE] = d_whole * closed[side, h, e]
                d_whole *= weights[pair, EDGE]
                d_closed[side, e, e] += d_whole * ended[h, e]
                d_last = d_ended[h, e] + d_whole * closed[side, e, e]
                found[pair, LAST] = d_last * ended[h, e]
                d_inner = d_linked[h, e] + d_last * weights[pair, LAST]
                found[pair, ARC] = d_inner * linked[h, e]
                d_inner *= weights[pair, ARC] * scale
                for k in range(np.uint64(i + 1), np.uint64(j)):
                    d_ended[h, k] += d_whole * reached[side, e, k]
                    d_reached[side, e, k] += d_whole * ended[h, k]
                    d_linked[h, k] += d_inner * paired[e, k]
                    d_paired[e, k] += d_inner * linked[h, k]
                d_inner *= weights[pair, FIRST]
                d_closed[1 - side, e, h + step] += d_inner
                found[pair, FIRST] = d_inner * closed[1 - side, e, h + step]
                found[pair, SIBLING] = d_paired[e, h] * paired[e, h]
                d_between += d_paired[e, h] * weights[pair, SIBLING]
            for k in range(np.uint64(i), np.uint64(j)):
                d_closed[_RIGHT, i, k] += d_between * closed[_LEFT, j, k + one]
                d_closed[_LEFT, j, k + one] += d_between * closed[_RIGHT, i, k]
    for h in range(n):
        for side in range(2):
            d_leaf = d_closed[side, h, h] + d_reached[side, h, h]
            found[h * n + h, LAST if side == _RIGHT else FIRST] = d_leaf * closed[side, h, h]


@kernel
def _best(arcs: Floats, bounds: Ints, heads: Ints) -> None:
    """`last[h, e]` is h's farthest dependent towards e; its own side ends at `middle[h, d]`."""
    first = 0
    for sentence in range(len(bounds) - 1):
        start, n = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        chart, splits = np.zeros((2, n, n)), np.zeros((2, n, n), np.int16)
        closed, linked, last, middle = chart[0], chart[1], splits[0], splits[1]
        for width in range(1, n):
            for i in range(n - width):
                j, best, where = i + width, -np.inf, i
                for k in range(i, j):
                    if closed[i, k] + closed[j, k + 1] > best:
                        best, where = closed[i, k] + closed[j, k + 1], k
                middle[i, j], middle[j, i] = where, where + 1
                for h, e, lowest in ((i, j, i + 1), (j, i, i)):
                    linked[h, e], whole, where = best + arcs[first + h * n + e], -np.inf, e
                    for k in range(lowest, lowest + width):
                        if linked[h, k] + closed[k, e] > whole:
                            whole, where = linked[h, k] + closed[k, e], k
                    closed[h, e], last[h, e] = whole, where
        best, root = -np.inf, 0
        for h in range(n):
            whole = arcs[first + h * n + h] + closed[h, 0] + closed[h, n - 1]
            if whole > best:
                best, root = whole, h
        stack, depth = np.zeros((2 * n + 2, 2), np.int64), 2
        stack[0, 0], stack[1, 0], stack[1, 1] = root, root, n - 1
        while depth:
            depth -= 1
            h, e = stack[depth, 0], stack[depth, 1]
            if h != e:
                d = np.int64(last[h, e])
                heads[start + d] = h - d
                stack[depth, 1] = middle[h, d]
                stack[depth + 1, 0], stack[depth + 1, 1] = d, middle[d, h]
                stack[depth + 2, 0], stack[depth + 2, 1] = d, e
                depth += 3
        first += n * n
