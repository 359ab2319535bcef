"""Counting the words around each word.

Counting needs no hashing and no sorting: the positions of each word are indexed, and its row is
then filled in one dense accumulator.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from scipy.sparse import csr_array

from wordstitch.arrays import Floats, Ints, read_only
from wordstitch.counts.table import Rows, rows_of, stack_rows
from wordstitch.numeric.ragged import bounds_of
from wordstitch.parallel.instructions import prefetch
from wordstitch.parallel.kernel import kernel
from wordstitch.parallel.workers import Workers, balanced_slices, even_slices

SKIP = -2
"""In `contexts`: a type that is taken out of the text, so that windows close over it."""
_EDGE = -3  # In the stream of context ids: the mark between two units.
BLOCK_TOKENS = 1 << 27  # Counted at once. Their index is read at random, so it must fit in RAM.
_PIECE_TOKENS = 1 << 22  # Indexed by one task.
_SHARD_CELLS = 1 << 23  # About the cells that one task visits.


@dataclass(frozen=True)
class Slot:
    """The token at `offset` adds `weight` to column `base + c`, if its context id c < `width`."""

    offset: int
    weight: float
    base: int
    width: int


def bag_slots(window: int, width: int, base: int = 0, decay: float = 0.0) -> list[Slot]:
    """`window` tokens each side in shared columns, weighted by distance to the power -`decay`."""
    offsets = [*range(-window, 0), *range(1, window + 1)]
    return [Slot(offset, abs(offset) ** -decay, base, width) for offset in offsets]


def positional_slots(offsets: Sequence[int], width: int, base: int = 0) -> list[Slot]:
    """A block of `width` columns for each offset, in the order given."""
    return [Slot(offset, 1.0, base + block * width, width) for block, offset in enumerate(offsets)]


def count_contexts(
    tokens: Ints,
    bounds: Ints,
    rows: Ints,
    contexts: Ints,
    slots: Sequence[Slot],
    workers: Workers,
) -> csr_array:
    """The float32 co-occurrence table, (n_rows, n_columns), of words against their contexts.

    Args:
        tokens: (n_tokens,) type ids.
        bounds: (n_units + 1,) of the units that no window crosses.
        rows: (n_types,) each type's row, or -1. Types may share a row.
        contexts: (n_types,) each type's context id, -1 for none, or `SKIP`.
        slots: Where each neighbour is counted.
    """
    shape = int(rows.max()) + 1, max(slot.base + slot.width for slot in slots)
    plan = _Plan.of(slots, shape[1])
    rows, contexts = rows.astype(np.int32), contexts.astype(np.int32)
    tokens = read_only(np.asarray(tokens, np.int32))
    index_piece = partial(_index_piece, tokens, bounds, rows, contexts, shape[0], plan.reach)
    table, workers = csr_array(shape, dtype=np.float32), workers.remote()
    for block in even_slices(len(tokens), BLOCK_TOKENS):
        index = _index_block(index_piece, bounds, block, shape[0], plan.reach, workers)
        visits = index.starts.sum(axis=0, dtype=np.int64) * len(slots)
        # Each block's rows start from the counts so far, so no two tables are ever added.
        most_cells = np.minimum(np.diff(visits) + np.diff(table.indptr), shape[1])
        shards = balanced_slices(visits + table.indptr, _SHARD_CELLS)
        count = partial(_count_shard, index, table, plan, most_cells)
        table = stack_rows(count, shards, shape[1], int(most_cells.sum()), workers, "Counting")
        del index, count
    return table


class _Index(NamedTuple):
    """The pieces of a block, each with its context ids and the places among them of its uses.

    Attributes:
        stream, positions: Those of all pieces, end to end.
        starts: (n_pieces, n_rows + 1) where each row's uses are among a piece's positions.
        firsts: (n_pieces, 2) where a piece begins in `stream`, and in `positions`.
    """

    stream: Ints
    positions: Ints
    starts: Ints
    firsts: Ints


@dataclass(frozen=True)
class _Plan:
    """Slots as arrays, the left ones then the right ones, each side from near to far."""

    offsets: Ints
    weights: Floats
    bases: Ints
    widths: Ints
    columns: int
    reach: int

    @classmethod
    def of(cls, slots: Sequence[Slot], columns: int) -> _Plan:
        # The kernel stops at the first mark between units, so it must visit every distance.
        used = {slot.offset for slot in slots}
        gaps = set(range(min(0, *used), max(0, *used))) - used - {0}
        slots = [*slots, *(Slot(offset, 0.0, 0, 0) for offset in gaps)]
        ordered = sorted(slots, key=lambda slot: (slot.offset > 0, abs(slot.offset)))
        offsets = np.array([slot.offset for slot in ordered])
        weights = np.array([slot.weight for slot in ordered], np.float64)
        bases = np.array([slot.base for slot in ordered], np.uint32)
        widths = np.array([slot.width for slot in ordered], np.uint32)
        return cls(offsets, weights, bases, widths, columns, int(np.abs(offsets).max()))


def _index_block(
    index_piece: Callable[[slice], Sequence[Ints]],
    bounds: Ints,
    block: slice,
    height: int,
    reach: int,
    workers: Workers,
) -> _Index:
    firsts = range(block.start, block.stop, _PIECE_TOKENS)
    pieces = [slice(first, min(first + _PIECE_TOKENS, block.stop)) for first in firsts]
    units = int(np.diff(np.searchsorted(bounds, [block.start, block.stop]))[0])
    room = block.stop - block.start + units + len(pieces) * (4 * reach + 3)
    most = max(room, len(pieces) * (height + 1))
    stream, positions, starts, sizes = workers.join(index_piece, pieces, most)
    offsets = np.column_stack([bounds_of(column)[:-1] for column in sizes.reshape(-1, 2).T])
    return _Index(stream, positions, starts.reshape(len(pieces), -1), offsets)


def _index_piece(
    tokens: Ints, bounds: Ints, rows: Ints, contexts: Ints, height: int, reach: int, piece: slice
) -> tuple[Ints, Ints, Ints, Ints]:
    first, last = np.searchsorted(bounds, [piece.start, piece.stop - 1], side="right")
    edges = np.array(bounds[first - 1 : last + 1], np.int64)
    room = piece.stop - piece.start + len(edges) + 4 * reach + 1
    stream, owners, positions = (np.empty(room, np.int32) for _ in range(3))
    stream[:reach], owners[:reach] = _EDGE, -1
    size = _stream(tokens, edges, piece.start, piece.stop, rows, contexts, reach, stream, owners)
    stream[size : size + reach] = _EDGE
    starts = np.zeros(height + 2, np.int32)
    _positions_by_row(owners[:size], starts, positions)
    sizes = np.array([size + reach, starts[-1]])
    return stream[: sizes[0]], positions[: sizes[1]], starts[:-1], sizes


def _count_shard(
    index: _Index, earlier: csr_array, plan: _Plan, most_cells: Ints, shard: slice
) -> Rows:
    room = int(most_cells[shard].sum()) + 1
    rows = Rows(
        np.empty(shard.stop - shard.start, np.int64),
        np.empty(room, np.int32),
        np.empty(room, np.float32),
    )
    slots = plan.offsets, plan.weights, plan.bases, plan.widths
    # A bit per cell says where to look, so a rare word's row is not scanned whole.
    marks = np.zeros(plan.columns // 64 + 1, np.uint64)
    room_for_row = np.zeros(64 * len(marks)), marks
    left, before = int((plan.offsets < 0).sum()), tuple(rows_of(earlier, shard))
    used = _fill_rows(
        tuple(index), shard.start, slots, left, plan.reach, room_for_row, before, *rows
    )
    return Rows(rows.lengths, rows.columns[:used], rows.values[:used])


@kernel
def _stream(
    tokens: Ints,
    edges: Ints,
    start: int,
    stop: int,
    rows: Ints,
    contexts: Ints,
    reach: int,
    stream: Ints,
    owners: Ints,
) -> int:
    """Write the context ids of a piece and its margins, a mark between units; and their rows."""
    low, high, kept = start, stop, 0
    while low > edges[0] and kept < reach:
        low -= 1
        kept += contexts[tokens[low]] != SKIP
    kept = 0
    while high < edges[-1] and kept < reach:
        kept += contexts[tokens[high]] != SKIP
        high += 1
    size = reach
    for unit in range(len(edges) - 1):
        for at in range(max(edges[unit], low), min(edges[unit + 1], high)):
            stream[size] = contexts[tokens[at]]
            owners[size] = rows[tokens[at]] if start <= at < stop else -1
            size += stream[size] != SKIP
        stream[size], owners[size] = _EDGE, -1
        size += 1
    return size


@kernel
def _positions_by_row(owners: Ints, starts: Ints, positions: Ints) -> None:
    """A counting sort. `starts` has two entries more than there are rows, all zero."""
    for at in range(len(owners)):
        starts[owners[at] + 2] += owners[at] >= 0
    for row in range(2, len(starts)):
        starts[row] += starts[row - 1]
    for at in range(len(owners)):
        if owners[at] >= 0:
            positions[starts[owners[at] + 1]] = at
            starts[owners[at] + 1] += 1


_PREFETCH_AHEAD = 8  # How many uses ahead `prefetch` loads the text.


@kernel
def _fill_rows(
    index: Any,
    first_row: int,
    slots: Any,
    left_slots: int,
    reach: int,
    room_for_row: Any,
    earlier: Any,
    lengths: Ints,
    columns: Ints,
    values: Floats,
) -> int:
    stream, positions, starts, firsts = index
    offsets, weights, bases, widths = slots
    totals, marks = room_for_row
    earlier_lengths, earlier_columns, earlier_values = earlier
    spare = np.uint64(len(totals) - 1)
    sides = np.uint64(0), np.uint64(left_slots), np.uint64(len(offsets))
    used = carried = 0
    for row in range(len(lengths)):
        for cell in range(carried, carried + earlier_lengths[row]):
            totals[np.uint32(earlier_columns[cell])] = earlier_values[cell]
        visits = earlier_lengths[row]
        for piece in range(len(starts)):
            uses = starts[piece, first_row + row + 1] - starts[piece, first_row + row]
            visits += uses * len(offsets)
        is_rare = visits < len(totals)
        for cell in range(carried, carried + earlier_lengths[row] * is_rare):
            _mark(marks, np.uint64(earlier_columns[cell]))
        carried += earlier_lengths[row]
        for piece in range(len(starts)):
            base, first_use = firsts[piece, 0], firsts[piece, 1]
            last = first_use + starts[piece, -1] - 1
            low, high = starts[piece, first_row + row], starts[piece, first_row + row + 1]
            for use in range(first_use + low, first_use + high):
                soon = base + positions[min(use + _PREFETCH_AHEAD, last)]
                prefetch(stream, soon - reach)
                prefetch(stream, soon)
                prefetch(stream, soon + reach)
                at = base + positions[use]
                for side in range(2):
                    for slot in range(sides[side], sides[side + 1]):
                        context = stream[np.uint64(at + offsets[slot])]
                        if context == _EDGE:
                            break
                        # Neighbours that do not count go to a spare cell, which saves a branch.
                        counts = np.uint32(context) < widths[slot]
                        column = np.uint64(bases[slot] + np.uint32(context)) if counts else spare
                        totals[column] += weights[slot]
                        if is_rare:
                            _mark(marks, column)
        totals[spare] = 0
        before = used
        for word in range(len(marks)):
            bits = marks[word] if is_rare else ~np.uint64(0)
            marks[word] = 0
            while bits:
                found = np.uint64(word * 64) + np.uint64(trailing_zeros(bits))
                bits &= bits - np.uint64(1)
                columns[np.uint64(used)], values[np.uint64(used)] = found, totals[found]
                used += totals[found] != 0
                totals[found] = 0
        lengths[row] = used - before
    return used


@kernel
def _mark(marks: Ints, column: np.uint64) -> None:
    marks[column >> np.uint64(6)] |= np.uint64(1) << (column & np.uint64(63))
