"""Turning counts into associations, in place, since a table can fill much of the memory."""

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Floats, Ints
from wordstitch.counts.table import marginals, row_shards, rows_of
from wordstitch.parallel.kernel import kernel
from wordstitch.parallel.workers import Workers


def inverse_power(totals: Floats, power: float) -> Floats:
    """(n,) `totals ** -power`, and 0 where a total is 0."""
    return np.power(totals, -power, out=np.zeros(len(totals)), where=totals > 0)


def scale_cells(
    table: csr_array, by_row: Floats, by_column: Floats, workers: Workers, root: bool = False
) -> None:
    """Multiply each cell, or its square root, by (n_rows,) and (n_columns,) factors."""
    by_row, by_column = by_row.astype(np.float32), by_column.astype(np.float32)

    def scale(shard: slice) -> None:
        rows = rows_of(table, shard)
        if root:
            np.sqrt(rows.values, out=rows.values)
        _scale(*rows, by_row[shard], by_column)

    workers.map(scale, row_shards(table))


def weigh_ppmi(table: csr_array, workers: Workers, smoothing: float = 0.75) -> None:
    """Turn (n_words, n_contexts) counts into PPMI (Levy, Goldberg and Dagan 2015).

    That is max(0, log p(w,c) / (p(w) p(c))), with p(c) from counts to the power `smoothing`.
    """
    by_row, by_column = marginals(table, workers)
    shares = by_column**smoothing / (by_column**smoothing).sum()
    scale_cells(table, inverse_power(by_row, 1), inverse_power(shares, 1), workers)

    def positive_log(shard: slice) -> None:
        values = rows_of(table, shard).values
        np.log(np.maximum(values, 1, out=values), out=values)

    workers.map(positive_log, row_shards(table))


@kernel
def _scale(lengths: Ints, columns: Ints, values: Floats, by_row: Floats, by_column: Floats) -> None:
    start = 0
    for row in range(len(lengths)):
        factor = by_row[row]
        for cell in range(np.uint64(start), np.uint64(start + lengths[row])):
            values[cell] *= factor * by_column[np.uint32(columns[cell])]
        start += lengths[row]
