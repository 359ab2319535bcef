"""The compiled loop of the permutation test, and the rows of documents that it sums."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.parallel.kernel import vector_kernel
from wordstitch.parallel.memory import Memory

_TIE = 1 - 1e-4  # Sums in another order differ by float32's rounding.
_STRIP = 32  # Rows are padded to a multiple of this, and summed so many columns at a time.

# The documents in each period, the allowed splits, `is_ordered`, and whether rows hold shares.
_Comparison = tuple[Ints, Bools, bool, bool]


def row_width(dim: Any) -> Any:
    """Room for `dim` numbers a document, and last its weight, so that one pass sums both."""
    return dim // _STRIP * _STRIP + _STRIP


def zero_rows(height: int, width: int) -> Floats:
    """Zeros. Rows begin on cache lines, as reading them is most of the work."""
    rows = Memory().empty((height, width), np.float32)
    rows.fill(0)
    return rows


@vector_kernel
def permute_each(
    rows: Floats,
    sums: Floats,
    words: tuple[Ints, Ints, Ints, Ints],
    dealing: tuple[Ints, Ints, Ints, Ints, Ints],
    comparison: _Comparison,
    most: int,
    enough: int,
    found: Floats,
) -> None:
    (bounds, edges, widths, seeds), (order, places, firsts, heads, successors) = words, dealing
    sizes, is_allowed, is_ordered, are_shares = comparison
    for word in range(len(seeds)):
        at, periods = slice(bounds[word], bounds[word + 1]), slice(edges[word], edges[word + 1])
        totals, side = sums[0][: widths[word]], sums[1][: widths[word]]
        own = sizes[periods], is_allowed[periods], is_ordered, are_shares
        found[0, word], found[1, word], found[2, word], found[3, word] = _permute(
            rows[at],
            totals,
            side,
            order[at],
            places[at],
            firsts[at],
            heads[at],
            successors[at],
            own,
            most,
            enough,
            seeds[word],
        )


@vector_kernel
def _permute(
    rows: Floats,
    totals: Floats,
    side: Floats,
    order: Ints,
    places: Ints,
    firsts: Ints,
    heads: Ints,
    successors: Ints,
    comparison: _Comparison,
    most: int,
    enough: int,
    seed: int,
) -> tuple[int, float, int, int]:
    """The best split, the mean permuted statistic, the permutations, and how many matched.

    `totals` and `side` are room to work in. If there are strata, `places` lists those of `order`
    by stratum, and `firsts` says where each one's stratum begins. If there are blocks, `heads` and
    `successors` are their linked lists, and `heads` is permuted in place.
    """
    for column in range(len(totals)):
        totals[column] = 0
    _add_rows(rows, order, 0, len(order), totals)
    observed, split = _best_split(rows, totals, order, comparison, side)
    bits, half = np.uint64(seed), np.uint64(32)
    total, done, exceeding = 0.0, 0, 0
    block_count = 0
    while block_count < len(heads) and heads[block_count] >= 0:
        block_count += 1
    while done < most and exceeding < enough:
        for last in range((block_count if block_count else len(order)) - 1, 0, -1):
            # SplitMix64: the generator's state belongs to the word, not to the thread.
            bits += np.uint64(0x9E3779B97F4A7C15)
            mixed = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
            mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB) >> half
            if len(places):
                drawn = np.int64(mixed * np.uint64(last + 1 - firsts[last]) >> half)
                one, other = np.uint64(places[last]), np.uint64(places[firsts[last] + drawn])
            else:
                one, other = np.uint64(last), mixed * np.uint64(last + 1) >> half
            if block_count:
                heads[one], heads[other] = heads[other], heads[one]
            else:
                order[one], order[other] = order[other], order[one]
        index = 0
        for block in range(block_count):
            row = heads[block]
            while row >= 0:
                order[index], row = row, successors[row]
                index += 1
        statistic, _ = _best_split(rows, totals, order, comparison, side)
        exceeding += statistic >= observed * _TIE - 1e-9
        total += statistic
        done += 1
    return split, total / done, done, exceeding


@vector_kernel
def _best_split(
    rows: Floats, totals: Floats, order: Ints, comparison: _Comparison, side: Floats
) -> tuple[float, int]:
    """`order` lists the documents period by period."""
    sizes, is_allowed, is_ordered, are_shares = comparison
    best, split, stop = -1.0, 0, len(order)
    width = len(side)
    last = len(sizes) - 1
    for period in range(last, 0 if is_ordered else -1, -1):
        if period == last or not is_ordered:
            for at in range(width):
                side[at] = 0
        start = stop - sizes[period]
        _add_rows(rows, order, start, stop, side)
        stop = start
        if is_allowed[period]:
            weight, total = side[-1], totals[-1]
            inside, outside = np.float32(1) / weight, np.float32(1) / (total - weight)
            square = np.float32(0)
            if are_shares:
                for at in range(width):
                    gap = np.sqrt(side[at] * inside) - np.sqrt((totals[at] - side[at]) * outside)
                    square += gap * gap
            else:
                for at in range(width):
                    gap = side[at] * inside - (totals[at] - side[at]) * outside
                    square += gap * gap
            statistic = square * weight * (total - weight) / total
            if statistic > best:
                best, split = statistic, period
    return best, split


@vector_kernel
def _add_rows(rows: Floats, order: Ints, start: int, stop: int, sums: Floats) -> None:
    """In as few passes as the registers allow."""
    at = 0
    while at + 3 * _STRIP <= len(sums):
        _add_strips(rows, order, start, stop, sums, at, 3)
        at += 3 * _STRIP
    if at + 2 * _STRIP == len(sums):
        _add_strips(rows, order, start, stop, sums, at, 2)
    elif at < len(sums):
        _add_strips(rows, order, start, stop, sums, at, 1)


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _add_strips(
    _: Any, rows: Any, order: Any, start: Any, stop: Any, sums: Any, at: Any, strips: Any
) -> Any:
    """`sums[at:] += rows[order[start:stop], at:].sum(axis=0)` for so many strips, in registers."""
    pointer = ir.VectorType(ir.FloatType(), _STRIP).as_pointer()

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        rows, order, sums = (
            context.make_array(signature.args[n])(context, builder, given[n]) for n in (0, 1, 4)
        )
        width, first = builder.extract_value(rows.shape, 1), builder.gep(rows.data, [given[5]])

        def strips_from(address: Any) -> list[Any]:
            first = builder.bitcast(address, pointer)
            return [builder.gep(first, [width.type(n)]) for n in range(strips.literal_value)]

        targets = strips_from(builder.gep(sums.data, [given[5]]))
        totals = [cgutils.alloca_once_value(builder, builder.load(t, align=4)) for t in targets]
        with cgutils.for_range(builder, given[3], given[2]) as place:
            row = builder.zext(builder.load(builder.gep(order.data, [place.index])), width.type)
            sources = strips_from(builder.gep(first, [builder.mul(row, width)]))
            for total, source in zip(totals, sources, strict=True):
                builder.store(
                    builder.fadd(builder.load(total), builder.load(source, align=4)), total
                )
        for total, target in zip(totals, targets, strict=True):
            builder.store(builder.load(total), target, align=4)

    return types.none(rows, order, types.int64, types.int64, sums, types.int64, strips), emit
