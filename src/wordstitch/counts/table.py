"""The count table: a `scipy.sparse.csr_array` of float32, built and read by blocks of rows."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.ragged import bounds_of, ranges
from wordstitch.parallel.instructions import prefetch
from wordstitch.parallel.kernel import kernel
from wordstitch.parallel.workers import Workers, balanced_slices

SHARD_CELLS = 1 << 20
_CELLS_PER_CUT = 32  # The least that a shard of columns has of each row, on average.
_PREFETCH_AHEAD = 4  # Rows.


class Rows(NamedTuple):
    """Consecutive rows of a table: how many cells each has, and the cells."""

    lengths: Ints
    columns: Ints
    values: Floats


def rows_of(table: csr_array, shard: slice) -> Rows:
    """A view of some rows, in the types that the kernels are compiled for."""
    starts = table.indptr[shard.start : shard.stop + 1].astype(np.int64)
    cells = slice(starts[0], starts[-1])
    columns = np.require(table.indices[cells], np.int32, ["C", "W"])
    return Rows(np.diff(starts), columns, np.require(table.data[cells], np.float32, ["C", "W"]))


def row_shards(table: csr_array) -> list[slice]:
    """Runs of rows with about `SHARD_CELLS` cells each."""
    return balanced_slices(table.indptr, SHARD_CELLS)


def table_of(lengths: Ints, columns: Ints, values: Floats, width: int) -> csr_array:
    """A table over these very arrays, which scipy's constructor might copy.

    Args:
        lengths: (n_rows,) cells in each row.
        columns, values: (n_cells,).
    """
    starts = np.concatenate([[0], np.cumsum(lengths)])
    table = csr_array((len(lengths), width), dtype=np.float32)
    table.indptr = starts.astype(np.int32 if starts[-1] < 2**31 else np.int64)
    table.indices, table.data = columns, values
    return table


def stack_rows(
    work: Callable[[slice], Rows],
    shards: Sequence[slice],
    width: int,
    most_cells: int,
    workers: Workers,
    stage: str | None = None,
) -> csr_array:
    """One table from the rows of each shard; mapped from disk if it outgrows the memory budget."""
    lengths, columns, values = workers.join(work, shards, max(most_cells, shards[-1].stop), stage)
    return table_of(lengths, columns, values, width)


def regrouped(
    table: csr_array, rows: Ints, columns_of: Callable[[Ints], Ints], width: int, workers: Workers
) -> csr_array:
    """Some rows, with each column renumbered or, as -1, left out. Cells that meet are added."""
    starts = bounds_of(np.diff(table.indptr)[rows])

    def regroup(shard: slice) -> Rows:
        owners, cells = ranges(table.indptr[rows[shard]], table.indptr[rows[shard] + 1])
        columns, height = columns_of(table.indices[cells]), shard.stop - shard.start
        kept = np.flatnonzero(columns >= 0)
        lengths = np.bincount(owners[kept], minlength=height)
        part = table_of(lengths, columns[kept].astype(np.int32), table.data[cells[kept]], width)
        part = part.tocsc().tocsr()  # Two counting sorts are quicker than sorting each row.
        part.sum_duplicates()
        return rows_of(part, slice(0, height))

    shards = balanced_slices(starts, SHARD_CELLS) or [slice(0, 0)]
    return stack_rows(regroup, shards, width, int(starts[-1]), workers)


def marginals(table: csr_array, workers: Workers) -> tuple[Floats, Floats]:
    """(n_rows,) row sums and (n_columns,) column sums, in float64."""

    def add_up(shard: slice) -> tuple[Floats, Floats]:
        sums = np.empty(shard.stop - shard.start), np.zeros(table.shape[1])
        _sums(*rows_of(table, shard), *sums)
        return sums

    row_sums, column_sums = [], np.zeros(table.shape[1])
    for by_row, by_column in workers.stream(add_up, row_shards(table)):
        row_sums.append(by_row)
        column_sums += by_column
    return np.concatenate(row_sums), column_sums


def column_sizes(table: csr_array, workers: Workers) -> Ints:
    """(n_columns,) how many cells each column has."""
    sizes = workers.stream(partial(_column_sizes, table), row_shards(table))
    return sum(sizes, np.zeros(table.shape[1], np.int64))


def _column_sizes(table: csr_array, shard: slice) -> Ints:
    sizes = np.zeros(table.shape[1], np.int64)
    _tally(rows_of(table, shard).columns, sizes)
    return sizes


def transpose(table: csr_array, workers: Workers) -> csr_array:
    """(n_columns, n_rows) as CSR; the same on any number of threads, as a cell has one place."""
    shards = balanced_slices(table.indptr, max(table.nnz // workers.threads + 1, SHARD_CELLS))
    counts = np.array(workers.map(partial(_column_sizes, table), shards))
    rows, values = (workers.memory.empty(table.nnz, kind) for kind in (np.int32, np.float32))
    result = table_of(counts.sum(axis=0), rows, values, table.shape[0])
    places = result.indptr[:-1] + np.cumsum(counts, axis=0) - counts
    _, columns, cells = rows_of(table, slice(0, table.shape[0]))
    bounds = table.indptr.astype(np.int64)

    def scatter(number: int) -> None:
        shard = shards[number]
        spans = bounds[shard], bounds[1:][shard]
        _scatter(*spans, columns, cells, shard.start, 0, places[number], rows, values)

    workers.map(scatter, range(len(shards)))
    return result


class ColumnShards(NamedTuple):
    """A table's transpose, of which only a shard of rows is ever made at a time.

    Attributes:
        sizes: (n_columns,) the cells in each column.
        cuts: (n_shards + 1, n_rows) where each shard begins among the cells of each row.
    """

    table: csr_array
    sizes: Ints
    shards: list[slice]
    cuts: Ints

    @classmethod
    def of(cls, table: csr_array, workers: Workers) -> ColumnShards:
        """The columns of each row are put in order, unless they are."""
        table.sort_indices()
        sizes, height = column_sizes(table, workers), table.shape[0]
        shards = balanced_slices(bounds_of(sizes), max(SHARD_CELLS, _CELLS_PER_CUT * height))
        firsts = np.array([*(shard.start for shard in shards), len(sizes)])
        cuts = np.empty((len(firsts), height), np.int64)
        bounds, columns = table.indptr.astype(np.int64), rows_of(table, slice(0, height)).columns
        workers.map(
            lambda at: _cut(bounds, columns, firsts, at.start, at.stop, cuts), row_shards(table)
        )
        return cls(table, sizes, shards, cuts)

    def rows(self, number: int) -> Rows:
        """One shard of the transpose."""
        shard = self.shards[number]
        places = bounds_of(self.sizes[shard])
        rows, values = np.empty(places[-1], np.int32), np.empty(places[-1], np.float32)
        _, columns, cells = rows_of(self.table, slice(0, self.table.shape[0]))
        starts, stops = self.cuts[number : number + 2]
        _scatter(starts, stops, columns, cells, 0, shard.start, places, rows, values)
        return Rows(self.sizes[shard], rows, values)


def first_rows(table: csr_array, height: int) -> csr_array:
    """A view of the top (height, n_columns) of a table, which slicing would copy."""
    return table_of(*rows_of(table, slice(0, height)), table.shape[1])


@kernel
def _tally(columns: Ints, counts: Ints) -> None:
    for cell in range(len(columns)):
        counts[np.uint32(columns[cell])] += 1


@kernel
def _cut(bounds: Ints, columns: Ints, firsts: Ints, start: int, stop: int, cuts: Ints) -> None:
    for row in range(start, stop):
        cell = bounds[row]
        for shard in range(len(firsts)):
            while cell < bounds[row + 1] and columns[np.uint64(cell)] < firsts[shard]:
                cell += 1
            cuts[shard, row] = cell


@kernel
def _scatter(
    starts: Ints,
    stops: Ints,
    columns: Ints,
    values: Floats,
    first_row: int,
    first_column: int,
    places: Ints,
    rows: Ints,
    out: Floats,
) -> None:
    for row in range(len(starts)):
        if row + _PREFETCH_AHEAD < len(starts):
            for ahead in range(0, 64, 16):
                prefetch(columns, starts[row + _PREFETCH_AHEAD] + ahead)
                prefetch(values, starts[row + _PREFETCH_AHEAD] + ahead)
        for cell in range(np.uint64(starts[row]), np.uint64(stops[row])):
            column = np.uint32(columns[cell] - first_column)
            place = np.uint64(places[column])
            rows[place], out[place] = first_row + row, values[cell]
            places[column] += 1


@kernel
def _sums(lengths: Ints, columns: Ints, values: Floats, by_row: Floats, by_column: Floats) -> None:
    start = 0
    for row in range(len(lengths)):
        total = 0.0
        for cell in range(np.uint64(start), np.uint64(start + lengths[row])):
            total += values[cell]
            by_column[np.uint32(columns[cell])] += values[cell]
        by_row[row] = total
        start += lengths[row]
