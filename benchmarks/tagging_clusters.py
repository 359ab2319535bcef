"""Brown-style clusters, the classic baseline: exchange clustering on Brown's bigram objective."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

SIZES = (320, 64, 16)
PASSES = 4
_TABLED = 1 << 16


def brown_clusters(tokens: np.ndarray, words: int) -> np.ndarray:
    """A column of classes for each of `SIZES`, nested like prefixes of Brown's paths.

    Ids are in order of frequency, and those from `words` up count as one word.
    """
    ids = np.minimum(tokens, words)
    bigrams = csr_array((np.ones(len(ids) - 1, np.int64), (ids[:-1], ids[1:])))
    levels, classes = [], np.arange(words + 1)
    for size in SIZES:
        merged = _cluster(bigrams, size)
        members = csr_array((np.ones(len(merged), np.int64), (np.arange(len(merged)), merged)))
        bigrams, classes = (members.T @ bigrams @ members).tocsr(), merged[classes]
        levels.append(classes)
    return np.stack(levels, axis=1)


def _cluster(bigrams: csr_array, size: int) -> np.ndarray:
    classes = np.arange(bigrams.shape[0]) % size
    cells, table = bigrams.tocoo(), np.zeros((size, size), np.int64)
    np.add.at(table, (classes[cells.row], classes[cells.col]), cells.data)
    sides = [
        tuple(array.astype(np.int64) for array in (side.indptr, side.indices, side.data))
        for side in (bigrams, bigrams.T.tocsr())
    ]
    known = np.arange(_TABLED) * np.log(np.maximum(np.arange(_TABLED), 1))
    for _ in range(PASSES):
        _exchange(*sides, classes, table, table.T.copy(), known)
    return classes


@njit
def _exchange(after, before, classes, table, mirror, known):
    """Move each word to the class where the likelihood of the class bigrams gains most."""

    def f(n):
        return known[n] if n < _TABLED else n * np.log(n)

    size, totals = len(table), table.sum(axis=1)
    for word in range(len(classes)):
        near, itself = np.zeros((2, size), np.int64), 0
        for side, (starts, others, counts) in enumerate((after, before)):
            for cell in range(starts[word], starts[word + 1]):
                if others[cell] == word:
                    itself = counts[cell]
                else:
                    near[side, classes[others[cell]]] += counts[cell]
        count = near[0].sum() + itself
        for sign in (-1, 1):
            at = classes[word]
            for matrix, row, column in ((table, near[0], near[1]), (mirror, near[1], near[0])):
                matrix[at] += sign * row
                matrix[:, at] += sign * column
                matrix[at, at] += sign * itself
            totals[at] += sign * count
            if sign == 1:
                break
            gains = np.zeros(size)
            for k in range(size):
                own, out, into = table[k, k], near[0, k], near[1, k]
                gains[k] = f(own + out + into + itself) - f(own + out) - f(own + into) + f(own)
                gains[k] -= 2 * (f(totals[k] + count) - f(totals[k]))
            for matrix, added in ((mirror, near[0]), (table, near[1])):
                for other in np.flatnonzero(added):
                    for k in range(size):
                        gains[k] += f(matrix[other, k] + added[other]) - f(matrix[other, k])
            classes[word] = gains.argmax()
