"""The posterior of every arc under a first-order model, and the trees of least risk.

This is Eisner's (1996) algorithm for many sentences of one length at once, a sentence in each SIMD
lane. For a given length the algorithm is a fixed circuit of steps `out += a * b` on runs of chart
cells. Run forwards it gives the inside sums, backwards their derivatives, which are the outside
pass (Eisner 2016), and in the max-plus semiring the best tree.

The inputs of a sentence of n words are its *parts*: for each side, row w holds the n - w arcs of
length w, by their left end. Row 0 stands for each word having no dependent on that side. Then come
the n words as roots. Arrays of parts have the shape (n_blocks, n_parts, LANES).
"""

from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.ragged import bounds_of, ranges, run_starts
from wordstitch.parallel.instructions import address_of
from wordstitch.parallel.kernel import kernel
from wordstitch.parallel.memory import Memory
from wordstitch.syntax.eisner import LEFT, RIGHT

LANES = 16
_ALIGNED = Memory()
_RANGE = 1e20  # A sum over trees beyond this, or its inverse, is computed again in float64.


class Circuit(NamedTuple):
    """Eisner's algorithm for one length.

    Attributes:
        heads, dependents: (n_parts,) the words of each part; they are the same but in an arc.
        is_link: (n_parts,) whether it is an arc or a root, of which each word has one.
        reverses: (n_parts,) the same arc the other way round; for other parts, themselves.
        steps: (n_steps, 4) `out, a, b, count` in cells. Those with one `out` are consecutive.
        writers: (n_cells, 2) the range of the steps that add to each cell. The cells are the
            parts, n ones, the chart, and lastly the total.
    """

    heads: Ints
    dependents: Ints
    is_link: Ints
    reverses: Ints
    steps: Ints
    writers: Ints


@cache
def circuit(n: int) -> Circuit:
    rows = bounds_of(np.arange(n, 0, -1))
    spans = int(rows[-1])
    roots, ones = 2 * spans, 2 * spans + n
    # Where each row of a table starts. A `closed` span has all its head's dependents on that side,
    # a `linked` one is an arc with the words under it, and an `inner` one is that without the arc.
    arcs = rows + spans * np.arange(2)[:, None]
    tables = ones + n + rows + spans * np.arange(7)[:, None]
    closed, linked, inner, between = tables[:2], tables[2:4], tables[4:6], tables[6]
    closed[:, 0] = arcs[:, 0]
    left, right, steps = closed[LEFT], closed[RIGHT], []
    for w in range(1, n):
        # The terms of `inner` differ by side only where the head has no dependent there so far.
        pairs = {between[w]: [(right[k], left[w - 1 - k] + k + 1) for k in range(1, w - 1)]}
        ends = (right[0], left[w - 1] + 1), (right[w - 1], left[0] + w)
        for side, first in ((LEFT, right[w - 1]), (RIGHT, left[w - 1] + 1)):
            pairs[inner[side, w]] = [(ones, first), ends[side], (ones, between[w])][:w]
            pairs[linked[side, w]] = [(inner[side, w], arcs[side, w])]
        pairs[right[w]] = [(linked[RIGHT, k], right[w - k] + k) for k in range(1, w + 1)]
        pairs[left[w]] = [(left[k], linked[LEFT, w - k] + k) for k in range(w)]
        steps += [(out, a, b, n - w) for out, terms in pairs.items() for a, b in terms]
    whole, total = between[0], between[n]
    steps += [(whole + h, left[h], right[n - 1 - h] + h, 1) for h in range(n)]
    steps += [(total, whole + h, roots + h, 1) for h in range(n)]

    widths, firsts = ranges(np.zeros(n, int), np.arange(n, 0, -1))
    words, is_arc, places = np.arange(n), widths > 0, np.arange(spans)
    program, writers = np.array(steps, np.uint64), np.zeros((total + 1, 2), np.int64)
    for first, stop in pairwise(run_starts(program[:, 0])):
        out, _, _, count = steps[first]
        writers[out : out + count] = first, stop
    return Circuit(
        np.concatenate([firsts + widths, firsts, words]),
        np.concatenate([firsts, firsts + widths, words]),
        np.concatenate([is_arc, is_arc, words >= 0]),
        np.concatenate([places + spans * is_arc, places + spans * ~is_arc, roots + words]),
        program,
        writers,
    )


def posteriors(scores: Floats, n: int) -> tuple[Floats, Floats]:
    """The probability of each part, and the (n_blocks, LANES) log of the sum over all trees.

    A tree's probability is proportional to e ** the sum of its parts' float32 `scores`.
    """
    found, totals = _sum_over_trees(scores, n)
    is_lost = ~((totals > 1 / _RANGE) & (totals < _RANGE))
    if not np.isfinite(found.max(initial=0)):
        is_lost |= ~np.isfinite(found).all(axis=1)
    if len(at := np.flatnonzero(is_lost.any(axis=1))):
        again, their_totals = _sum_over_trees(scores[at].astype(np.float64), n)
        found[at] = np.where(is_lost[at, None], np.nan_to_num(again).clip(0, 1), found[at])
        totals[at] = np.where(is_lost[at], their_totals, totals[at])
    return found, np.log(totals.clip(np.finfo(float).tiny))


def _sum_over_trees(scores: Floats, n: int) -> tuple[Floats, Floats]:
    plan, totals = circuit(n), np.empty((len(scores), LANES))
    chart, grad = _ALIGNED.empty((2, len(plan.writers) * LANES), scores.dtype)
    with np.errstate(over="ignore"):
        found = np.exp(scores)
    _inside_outside(plan.steps, n, chart, grad, found.reshape(len(scores), -1), totals)
    return found, totals


def best_heads(gains: Floats, n: int, reversed_share: float = 0.0) -> Ints:
    """(n_blocks, n, LANES) each word's head, or itself, in the trees whose links gain most.

    Gains lie between 0 and 1. If they are posteriors, these trees have the most right links to
    expect. An arc also earns `reversed_share` of the gain of the same arc the other way round.
    """
    plan, heads = circuit(n), np.empty((len(gains), n, LANES), np.int32)
    # In 16-bit whole numbers, ties are exact and all the lanes fit in one register.
    scale = np.float32((2**15 - 1) / (n * (1 + reversed_share)))
    shares = scale, np.float32(scale * reversed_share)
    room = _ALIGNED.empty(len(plan.writers) * LANES, np.int16), np.empty(8 * n + 8, np.int64)
    flat = gains.reshape(len(gains), -1)
    _viterbi(plan.steps, plan.writers, flat, *shares, *plan[:4], *room, heads)
    return heads


@kernel
def _inside_outside(
    steps: Ints, n: int, chart: Floats, grad: Floats, weights: Floats, totals: Floats
) -> None:
    """The `weights` of the parts become their posteriors."""
    parts = weights.shape[1]
    for block in range(len(weights)):
        for at in range(len(chart)):
            chart[at], grad[at] = 0, 0
        for at in range(parts):
            chart[at] = weights[block, at]
        for at in range(parts, parts + n * LANES):
            chart[at] = 1
        for step in range(len(steps)):
            out, a, b, count = steps[step, 0], steps[step, 1], steps[step, 2], steps[step, 3]
            _step(chart, out, chart, a, chart, b, count)
        for lane in range(LANES):
            totals[block, lane] = chart[lane - LANES]
            grad[lane - LANES] = 1 / chart[lane - LANES]
        for step in range(len(steps) - 1, -1, -1):
            out, a, b, count = steps[step, 0], steps[step, 1], steps[step, 2], steps[step, 3]
            _step(grad, a, grad, out, chart, b, count)
            _step(grad, b, grad, out, chart, a, count)
        for at in range(parts):
            weights[block, at] = grad[at] * chart[at]


@kernel
def _viterbi(
    steps: Ints,
    writers: Ints,
    gains: Floats,
    scale: np.float32,
    reversed_scale: np.float32,
    part_heads: Ints,
    dependents: Ints,
    is_link: Ints,
    reverses: Ints,
    chart: Ints,
    stack: Ints,
    heads: Ints,
) -> None:
    lanes, parts = np.uint64(LANES), len(reverses)
    for block in range(len(gains)):
        given = gains[block]
        for at in range(len(chart)):
            chart[at] = 0
        for part in range(parts):
            own, other = np.uint64(part) * lanes, np.uint64(reverses[part]) * lanes
            first = scale * np.float32(is_link[part])
            second = reversed_scale * np.float32(own != other)
            for k in range(lanes):
                chart[own + k] = np.int32(first * given[own + k] + second * given[other + k])
        for step in range(len(steps)):
            out, a, b, count = steps[step, 0], steps[step, 1], steps[step, 2], steps[step, 3]
            _step(chart, out, chart, a, chart, b, count)
        for lane in range(LANES):
            stack[0], depth = len(writers) - 1, 1
            while depth:
                depth -= 1
                cell = stack[depth]
                if cell < parts and is_link[cell]:
                    heads[block, dependents[cell], lane] = part_heads[cell]
                for step in range(writers[cell, 0], writers[cell, 1]):
                    shift = cell - np.int64(steps[step, 0])
                    left, right = np.int64(steps[step, 1]) + shift, np.int64(steps[step, 2]) + shift
                    total = np.int16(chart[left * LANES + lane] + chart[right * LANES + lane])
                    if total == chart[cell * LANES + lane]:
                        stack[depth], stack[depth + 1] = left, right
                        depth += 2
                        break


@intrinsic  # type: ignore[untyped-decorator]
def _step(_: Any, target: Any, out: Any, left: Any, a: Any, right: Any, b: Any, count: Any) -> Any:
    """`target[out:] += left[a:] * right[b:]` on `count` cells; for integers, in max-plus.

    Left to itself, the compiler would spend longer preparing so short a loop than running it.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cell = ir.VectorType(context.get_data_type(target.dtype), LANES).as_pointer()
        firsts = [
            builder.bitcast(address_of(context, builder, kind, array, place.type(0)), cell)
            for kind, array, place in zip(
                signature.args[::2], arguments[:6:2], arguments[1::2], strict=False
            )
        ]
        with cgutils.for_range(builder, arguments[6]) as loop:
            places = [
                builder.gep(first, [builder.add(place, loop.index)])
                for first, place in zip(firsts, arguments[1::2], strict=True)
            ]
            old, one, other = (builder.load(place, align=2) for place in places)
            if isinstance(target.dtype, types.Integer):
                new = builder.add(one, other)
                new = builder.select(builder.icmp_signed(">", new, old), new, old)
            else:
                new = builder.fadd(old, builder.fmul(one, other))
            builder.store(new, places[0], align=2)

    index = types.uint64
    return types.none(target, index, left, index, right, index, index), emit
