"""Word clusters at several sizes, for use as discrete features."""

from collections.abc import Sequence

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.kmeans import kmeans
from wordstitch.numeric.pca import pca
from wordstitch.numeric.similarity import unit_rows
from wordstitch.parallel.blas import one_blas_thread

_GUIDING_WORDS = 20_000  # The commonest words, which choose the centres and the axes.
_ITERATIONS = 8


class Clusters:
    """Spherical k-means and principal axes of the commonest words, which come first."""

    def __init__(self, vectors: Floats, counts: Ints, sizes: Sequence[int], axes: int) -> None:

        guide = unit_rows(vectors[:_GUIDING_WORDS])
        weights = np.sqrt(counts[:_GUIDING_WORDS])
        self._mean = guide.mean(axis=0)
        guide = unit_rows(guide - self._mean)
        import sklearn.cluster  # noqa: F401  (only an OpenMP that is loaded can be limited)

        with one_blas_thread():
            sizes = [min(size, max(len(guide) // 2, 1)) for size in sizes]
            self._centres = [unit_rows(kmeans(guide, weights, k, _ITERATIONS)) for k in sizes]
            self._axes = pca(guide, axes, weights=weights).axes.T.astype(np.float32)
        self._axes *= np.where(self._axes.sum(axis=1) < 0, -1, 1)[:, None]

    def describe(self, vectors: Floats) -> tuple[Ints, Floats]:
        """Of (n, dim) vectors: (n, n_sizes) clusters, and (n, n_axes) places on the axes."""
        units = unit_rows(unit_rows(vectors) - self._mean)
        # einsum does without BLAS, whose last digits vary with threads and with the batch.
        nearest = [np.einsum("wd,cd->wc", units, c).argmax(axis=1) for c in self._centres]
        return np.stack(nearest, axis=1), np.einsum("wd,ad->wa", units, self._axes)
