"""Laying words out in a plane, so that neighbours lie together."""

import numpy as np
import polars as pl
from sklearn.manifold import TSNE

from wordstitch.numeric.similarity import unit_rows
from wordstitch.options import require_count, require_range
from wordstitch.parallel.blas import one_blas_thread
from wordstitch.vectors.space import Space

MOST_WORDS = 20_000
_PERPLEXITY = 20  # Of t-SNE: about how many neighbours each word keeps close.
_FEWEST_FOR_TSNE = 8  # Fewer words are placed by their first two dimensions.


def word_plane(space: Space, top: int, seed: int) -> pl.DataFrame:
    """`word, count, x, y` of the commonest words in the unit square, by t-SNE."""
    require_count("top", top)
    require_range("top", top, 1, MOST_WORDS)
    vectors = unit_rows(space.vectors[:top])
    points = np.pad(vectors, ((0, 0), (0, 2)))[:, :2]
    if len(vectors) >= _FEWEST_FOR_TSNE and space.dim > 2:
        perplexity = min(_PERPLEXITY, len(vectors) / 4)
        with one_blas_thread():
            points = TSNE(perplexity=perplexity, max_iter=500, random_state=seed).fit_transform(
                vectors
            )
    x, y = ((points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)).T
    return space.vocabulary.table().head(top).with_columns(x=x, y=y)
