"""Counting more pairs than memory holds, by a sample sort whose shards may run on a cluster."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Array, Ints
from wordstitch.counts.table import table_of
from wordstitch.numeric.ragged import bounds_of, count_distinct, runs
from wordstitch.parallel.workers import Workers

_RANGE_KEYS = 1 << 20  # About the pairs that one task merges.
_SAMPLES_PER_RANGE = 256


def count_in_shards[Shard](
    pairs_of: Callable[[Shard], tuple[Ints, Ints]],
    shards: Sequence[Shard],
    shape: tuple[int, int],
    most_pairs: int,
    workers: Workers,
) -> csr_array:
    """`count_pairs` of the (n,) rows and (n,) columns that each shard gives."""
    height, width = shape
    workers, most = workers.remote(), max(most_pairs, len(shards))
    keys, sizes = workers.join(partial(_sorted_keys, pairs_of, width), shards, most)
    # A single key that is commoner than a range still falls in one.
    samples = np.sort(keys[:: max(_RANGE_KEYS // _SAMPLES_PER_RANGE, 1)])
    cuts = np.unique([0, *samples[_SAMPLES_PER_RANGE::_SAMPLES_PER_RANGE], height * width])
    merge = partial(_merged, keys, bounds_of(sizes), width)
    rows, cells, columns, counts = workers.join(merge, [*pairwise(cuts.tolist())] or [(0, 0)], most)
    return table_of(np.bincount(rows, cells, height).astype(np.int64), columns, counts, width)


def _sorted_keys[Shard](
    pairs_of: Callable[[Shard], tuple[Ints, Ints]], width: int, shard: Shard
) -> tuple[Ints, Ints]:
    rows, columns = pairs_of(shard)
    keys = rows.astype(np.int64)
    keys *= width
    keys += columns
    keys.sort()
    return keys, np.array([len(keys)])


def _merged(keys: Ints, bounds: Ints, width: int, limits: tuple[int, int]) -> list[Array]:
    """The rows between two keys, how many cells each has there, and those cells."""
    shards = (keys[start:stop] for start, stop in pairwise(bounds.tolist()))
    within = [own[slice(*own.searchsorted(limits))] for own in shards]
    cells, counts = count_distinct(np.concatenate(within))
    rows = cells // max(width, 1)
    starts, lengths = runs(rows)
    columns = (cells - rows * width).astype(np.int32 if width < 2**31 else np.int64)
    return [rows[starts], lengths, columns, counts.astype(np.float32)]
