"""What the permutation test compares: how each document's uses resemble those of a few others."""

from collections.abc import Sequence

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.change.dealing import row_width, zero_rows
from wordstitch.change.usage import Usage
from wordstitch.numeric.ragged import bounds_of
from wordstitch.parallel.instructions import add_strip
from wordstitch.parallel.kernel import vector_kernel

_EXACT_SUM = 2**23  # Weights are scaled to this total, as float32 holds whole numbers to 2^24.
# These were tuned on planted changes:
_LANDMARKS = 95  # The documents that a profile is shared among.
_LANDMARK_FLOOR = 0.3  # Limits how much more an unusual one of them can count.


def profiles(
    usage: Usage, bounds: Ints, stretch: Floats, rngs: Sequence[np.random.Generator]
) -> Floats:
    """Each document's weight shared out among a random few of its word's others, by similarity.

    Similarity to an unusual document counts for more, so a new minority use stands out from the
    variety of the common one. Periods play no part, so a permutation test stays exact.

    Args:
        bounds: (n_words + 1,) of each word's documents.
        stretch: (dim,) factors for the axes of the usage.

    Returns:
        (n_docs, width) a mass for each landmark, then zeros, and the document's weight in the last
        of its word's `profile_widths`. They are whole numbers, which add up exactly: a square
        root would magnify rounding, and so break ties.
    """
    sizes, widths = np.diff(bounds), profile_widths(bounds)
    drawn = [rng.permutation(n)[:_LANDMARKS] for rng, n in zip(rngs, sizes.tolist(), strict=True)]
    rows, dim = zero_rows(len(usage.means), int(widths.max())), len(stretch)
    totals = np.add.reduceat(usage.weights, bounds[:-1]).repeat(sizes)
    rows[np.arange(len(rows)), widths.repeat(sizes) - 1] = np.rint(
        usage.weights * (_EXACT_SUM / totals)
    )
    means, stretch = (np.ascontiguousarray(one, np.float32) for one in (usage.means, stretch))
    room = (
        zero_rows(dim, rows.shape[1]),
        np.arange(dim, dtype=np.int32),
        np.empty(rows.shape[1], np.float32),
    )
    landmarks = np.concatenate(drawn), bounds_of(sizes.clip(max=_LANDMARKS))
    _profile(means, stretch, bounds, widths, landmarks, room, np.empty(len(rows), np.float32), rows)
    return rows


def profile_widths(bounds: Ints) -> Ints:
    return row_width(np.diff(bounds).clip(max=_LANDMARKS))


@vector_kernel
def _profile(
    means: Floats,
    stretch: Floats,
    bounds: Ints,
    widths: Ints,
    landmarks: tuple[Ints, Ints],
    room: tuple[Floats, Ints, Floats],
    scales: Floats,
    rows: Floats,
) -> None:
    """`landmarks` are each word's, end to end, and their bounds."""
    (drawn, edges), (aims, axes, factors) = landmarks, room
    for row in range(len(means)):
        own, square = means[row], np.float32(0)
        for at in range(len(own)):
            square += own[at] * stretch[at] * own[at] * stretch[at]
        scales[row] = 1 / np.sqrt(square) if square else 1
    for word in range(len(widths)):
        start, stop, count = bounds[word], bounds[word + 1], edges[word + 1] - edges[word]
        for column in range(widths[word]):
            row = start + drawn[edges[word] + min(column, count - 1)]
            scale = scales[row] * np.float32(column < count)
            for at in range(len(stretch)):
                aims[at, column] = means[row, at] * stretch[at] * stretch[at] * scale
        for row in range(start, stop):
            column = 0
            if widths[word] >= 64:
                add_strip(axes, means[row], 0, len(axes), aims, rows, row, 0, 64)
                column = 64
            if column < widths[word]:
                add_strip(axes, means[row], 0, len(axes), aims, rows, row, column, 32)
        for column in range(count):
            rows[start + drawn[edges[word] + column], column] = 0
        _share_out(rows[start:stop], widths[word] - 1, scales[start:stop], factors[:count])


@vector_kernel
def _share_out(rows: Floats, weight_column: int, scales: Floats, factors: Floats) -> None:
    """Turn products with the landmarks, which (n_docs,) `scales` make cosines, into masses."""
    count, width = len(rows), len(factors)
    for at in range(width):
        factors[at] = 0
    for row in range(count):
        own, scale = rows[row], scales[row]
        for at in range(width):
            cosine = max(own[at] * scale, np.float32(0))
            own[at] = cosine * cosine * cosine  # The cube keeps a document with its close kin.
            factors[at] += own[at]
    floor = 0.0
    for at in range(width):
        floor += _LANDMARK_FLOOR * factors[at] / width
    for at in range(width):
        factors[at] = 1 / ((factors[at] + floor) / count + 1e-9)
    for row in range(count):
        own, total = rows[row], np.float32(1e-9)
        for at in range(width):
            total += own[at] * factors[at]
        scale = own[weight_column] / total
        for at in range(width):
            own[at] = np.rint(own[at] * factors[at] * scale)
