"""Ragged arrays: a flat array, and the `bounds` at which its rows start, ending with its length."""

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.sparse import csr_array

from wordstitch.arrays import Array, Bools, Ints


def bounds_of(lengths: ArrayLike) -> Ints:
    """(n_rows + 1,) bounds of rows of these lengths."""
    return np.append(0, np.cumsum(lengths, dtype=np.int64))


def ranges(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """The members of (n_ranges,) half-open ranges, end to end.

    Returns:
        (n_members,) the number of each member's range, and (n_members,) the members.
    """
    lengths = stops - starts
    numbers = np.repeat(np.arange(len(starts)), lengths)
    return numbers, np.arange(len(numbers)) + (stops - np.cumsum(lengths))[numbers]


def gather_offsets(offsets: Ints, starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Return which of the sorted `offsets` lie in the ranges, and their gathered positions."""
    range_ids, indices = ranges(np.searchsorted(offsets, starts), np.searchsorted(offsets, stops))
    new_starts = np.cumsum(stops - starts) - (stops - starts)
    return indices, offsets[indices] + (new_starts - starts)[range_ids]


def run_starts(values: Ints) -> Ints:
    """(n_runs + 1,) bounds of the runs of equal values."""
    is_edge = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_edge[1:-1])
    return np.flatnonzero(is_edge)


def runs(values: Ints) -> tuple[Ints, Ints]:
    """(n_runs,) where each run of equal values starts, and (n_runs,) its length."""
    bounds = run_starts(values)
    return bounds[:-1], bounds[1:] - bounds[:-1]


def window_offsets(window: int, lengths: Ints | None = None) -> Ints:
    """(2 * window,) the offsets -window, ..., -1, 1, ..., window.

    For spans of (n,) `lengths`: (n, 2 * window), from each span's start, and passing over it.
    """
    offsets = np.concatenate([np.arange(-window, 0), np.arange(1, window + 1)])
    return offsets if lengths is None else offsets + (offsets > 0) * (lengths[:, None] - 1)


def places_at_offsets(bounds: Ints, positions: Ints, offsets: ArrayLike) -> tuple[Ints, Bools]:
    """(n_positions, n_offsets) `position + offset`, and whether that lies in the position's row."""
    rows = np.searchsorted(bounds, positions, side="right")[:, None]
    places = positions[:, None].astype(np.int64) + np.asarray(offsets)
    return places, (places >= bounds[rows - 1]) & (places < bounds[rows])


def at_offsets(values: Ints, bounds: Ints, positions: Ints, offsets: ArrayLike) -> Ints:
    """(n_positions, n_offsets) int32 `values[position + offset]`; -1 outside the position's row."""
    places, is_inside = places_at_offsets(bounds, positions, offsets)
    return np.where(is_inside, values.take(places, mode="clip").astype(np.int32), -1)


def shifted(values: Array, bounds: Ints, offset: int, fill: float) -> Array:
    """`at_offsets` for every position and one offset, of (n, ...) values, with `fill` outside."""
    found = np.roll(values, -offset, axis=0)
    for step in range(abs(offset)):
        outside = bounds[1:] - 1 - step if offset > 0 else bounds[:-1] + step
        found[outside[(outside >= 0) & (outside < len(values))]] = fill
    return found


def spread_sample(values: Ints, size: int) -> Ints:
    """At most `size` of (n,) values, evenly spaced; all if it is 0."""
    if not 0 < size < len(values):
        return values
    return values[np.arange(size) * len(values) // size]


def group_by_key(keys: Ints, n_keys: int) -> tuple[Ints, Ints]:
    """(n_keys + 1,) bounds, and the positions of (n,) `keys` by key and then in order; n < 2^31."""
    # Turning rows into columns is a counting sort, several times quicker than argsort.
    rows = np.ones(len(keys), bool), keys, np.arange(len(keys) + 1, dtype=np.int32)
    by_key = csr_array(rows, (len(keys), n_keys)).tocsc()
    return by_key.indptr, by_key.indices


def stable_order(keys: Ints) -> Ints:
    """A stable argsort of (n,) keys from 0 to 2^31, by a plain sort, which has SIMD."""
    packed = keys.astype(np.int64) << 32
    packed |= np.arange(len(keys))
    packed.sort()
    return packed & 0xFFFFFFFF


def crosstab(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Ints:
    """The dense contingency table, of that `shape`, of (n,) rows against (n,) columns."""
    cells = rows.astype(np.int64) * shape[1] + columns
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def count_distinct(keys: Ints) -> tuple[Ints, Ints]:
    """(n_distinct,) keys in order, and their counts. The (n,) `keys` are sorted in place."""
    keys.sort()  # np.unique would sort a copy.
    starts, counts = runs(keys)
    return keys[starts], counts
