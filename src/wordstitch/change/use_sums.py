"""The compiled sums behind `usage`, over the uses of many words."""

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.parallel.instructions import add_strip
from wordstitch.parallel.kernel import vector_kernel


@vector_kernel
def add_means(
    types: Ints,
    counts: Ints,
    nearness: Floats,
    rows: tuple[Ints, Ints],
    weighted: Floats,
    sides: Floats,
    room: tuple[Ints, Floats],
    means: Floats,
) -> None:
    """`types` are (n_uses, 2 * window) around the uses, and `room` is for one of them."""
    (columns, topics), width = room, len(nearness)
    use, topic, dim = 0, topics[0], topics.shape[1]
    for run in range(len(counts)):
        mean, share = means[run], np.float32(1 / counts[run])
        for _ in range(counts[run]):
            for k in range(dim):
                topic[k] = 0
            for at in range(width):
                columns[at] = rows[0][types[use, at]]
            for k in range(0, dim - 15, 16):
                add_strip(columns, nearness, 0, width, weighted, topics, 0, k, 16)
            for k in range(dim - dim % 16, dim):
                add_strip(columns, nearness, 0, width, weighted, topics, 0, k, 1)
            square = np.float32(0)
            for k in range(dim):
                square += topic[k] * topic[k]
            scale = share / np.sqrt(square) if square else share
            for k in range(dim):
                mean[k] += scale * topic[k]
            for side in range(2):
                vector = sides[rows[1][types[use, width // 2 - 1 + side]]]
                own = mean[dim + side * len(vector) :]
                for k in range(len(vector)):
                    own[k] += share * vector[k]
            use += 1


@vector_kernel
def add_by_word(means: Floats, owners: Ints, sums: Floats, squares: Floats) -> None:
    """Adds the leading columns of each row to its owner's `sums`, and notes their `squares`."""
    for row in range(len(means)):
        mean, total, square = means[row], sums[owners[row]], np.float32(0)
        for k in range(len(total)):
            total[k] += mean[k]
            square += mean[k] * mean[k]
        squares[row] = square
