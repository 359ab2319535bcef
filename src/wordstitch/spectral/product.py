"""The threaded product of a sparse table with a dense matrix. Each shard owns its output rows."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Floats, Ints
from wordstitch.counts.table import ColumnShards, Rows, row_shards, rows_of
from wordstitch.parallel.instructions import add_strip
from wordstitch.parallel.kernel import vector_kernel
from wordstitch.parallel.memory import CACHE_LINE
from wordstitch.parallel.workers import Workers, balanced_slices

_TILE_BYTES = 1 << 18  # Of the dense matrix at a time, to stay in a core's cache.
_CELLS_PER_VISIT = 16  # Tiles widen until a row has about this many cells in each.
_LEAST_SHARD_CELLS = 1 << 14
_LEAST_REMOTE_SHARDS = 4  # A smaller product is done sooner than it is sent to a cluster.


def multiply(table: csr_array, dense: Floats, workers: Workers) -> Floats:
    """`table @ dense` in float32: (n_rows, n_columns) times (n_columns, dim)."""
    if len(shards := row_shards(table)) == 1:
        shards = balanced_slices(table.indptr, max(table.nnz // 2 + 1, _LEAST_SHARD_CELLS))
    return _by_shards(lambda number: rows_of(table, shards[number]), shards, dense, workers)


def multiply_transposed(table: ColumnShards, dense: Floats, workers: Workers) -> Floats:
    """`table.T @ dense` in float32: (n_columns, n_rows) times (n_rows, dim)."""
    return _by_shards(table.rows, table.shards, dense, workers)


def _by_shards(
    rows: Callable[[int], Rows], shards: list[slice], dense: Floats, workers: Workers
) -> Floats:
    dim, dense, numbers = dense.shape[1], _aligned(dense, workers), range(len(shards))
    height = shards[-1].stop if shards else 0
    if workers.cluster and len(shards) >= _LEAST_REMOTE_SHARDS:
        return workers.remote().join(lambda n: [_product(rows(n), dense, dim)], numbers, height)[0]
    result = workers.memory.empty((height, dim), np.float32)
    workers.map(lambda number: _into(rows(number), dense, result[shards[number]]), numbers)
    return result


def multiply_rows(table: csr_array, dense: Floats) -> Floats:
    """`multiply` on one thread. `dense` is float32 in C order."""
    return _product(rows_of(table, slice(0, table.shape[0])), dense, dense.shape[1])


def _product(rows: Rows, dense: Floats, dim: int) -> Floats:
    result = np.empty((len(rows.lengths), dim), np.float32)
    _into(rows, dense, result)
    return result


def _into(rows: Rows, dense: Floats, result: Floats) -> None:
    # A tile of the dense matrix stays in the core's cache while every row passes over it.
    # Sparse rows get wider tiles, or their totals would be fetched for a single cell.
    gap = len(dense) * len(rows.lengths) // max(len(rows.columns), 1)
    tile = max(_TILE_BYTES // max(dense.strides[0], 1), _CELLS_PER_VISIT * gap, 1)
    stops = np.cumsum(rows.lengths)
    result[:] = 0
    _multiply(stops - rows.lengths, stops, rows.columns, rows.values, dense, tile, result)


def _aligned(dense: Floats, workers: Workers) -> Floats:
    """With each row on a cache line, unless it is shorter than one. The padding is never read."""
    dim, line = dense.shape[1], CACHE_LINE // 4
    width = dim + -dim % line * (dim > line)
    is_ready = dense.dtype == np.float32 and dense.flags.carray and width == dim
    if is_ready and not dense.ctypes.data % CACHE_LINE:
        return dense
    copy = workers.memory.empty((len(dense), width), np.float32)
    copy[:, :dim] = dense
    return copy


@vector_kernel
def _multiply(
    cursors: Ints,
    stops: Ints,
    columns: Ints,
    values: Floats,
    dense: Floats,
    tile: int,
    result: Floats,
) -> None:
    for limit in range(tile, len(dense) + tile, tile):
        for row in range(len(stops)):
            start = stop = cursors[row]
            while stop < stops[row] and columns[np.uint64(stop)] < limit:
                stop += 1
            cursors[row] = stop
            if stop == start:
                continue
            k = 0
            while k + 64 <= result.shape[1]:
                add_strip(columns, values, start, stop, dense, result, row, k, 64)
                k += 64
            if k + 32 <= result.shape[1]:
                add_strip(columns, values, start, stop, dense, result, row, k, 32)
                k += 32
            while k + 8 <= result.shape[1]:
                add_strip(columns, values, start, stop, dense, result, row, k, 8)
                k += 8
            while k < result.shape[1]:
                add_strip(columns, values, start, stop, dense, result, row, k, 1)
                k += 1
