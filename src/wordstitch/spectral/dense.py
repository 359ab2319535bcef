"""Products of tall dense matrices, on fixed shards so that sums have one order."""

import numpy as np
from numpy.typing import DTypeLike

from wordstitch.arrays import Floats
from wordstitch.parallel.workers import Workers, even_slices

SHARD_ROWS = 4096


def gram(tall: Floats, workers: Workers) -> Floats:
    """(dim, dim) `tall.T @ tall` in float64, for an (n, dim) matrix."""

    def square(shard: slice) -> Floats:
        rows = tall[shard].astype(np.float64)
        return rows.T @ rows

    return sum(workers.stream(square, even_slices(len(tall), SHARD_ROWS)), np.zeros(()))


def transform(
    tall: Floats, small: Floats, workers: Workers, dtype: DTypeLike = np.float32
) -> Floats:
    """`tall @ small` as `dtype`: (n, dim) times (dim, k)."""
    small = small.astype(dtype)
    result = workers.memory.empty((len(tall), small.shape[1]), dtype)
    shards = even_slices(len(tall), SHARD_ROWS)
    workers.map(lambda shard: np.matmul(tall[shard], small, out=result[shard]), shards)
    return result
