"""Preparing word vectors, and the context vectors that go with them, for the predictor."""

from collections.abc import Sequence

import numpy as np

from wordstitch.arrays import Floats
from wordstitch.numeric.pca import largest_entry_signs
from wordstitch.parallel.workers import Workers
from wordstitch.spectral.dense import gram, transform


def preprocess(
    words: Floats,
    contexts: Floats,
    steps: Sequence[str],
    workers: Workers,
    most_dim: int | None = None,
) -> tuple[Floats, Floats]:
    """Apply the steps in order to (n_words, dim) and (n_context_words, dim) vectors.

    A rotation keeps only its `most_dim` leading axes.
    """
    for step in steps:
        if step == "rotate":
            words, contexts = rotate(words, contexts, workers, most_dim)
        elif step == "scale":
            words, contexts = scale(words), scale(contexts)
        elif step == "standardise":
            words, contexts = standardise(words), standardise(contexts)
    return np.array(words, np.float32, order="C"), np.array(contexts, np.float32, order="C")


def rotate(
    words: Floats, contexts: Floats, workers: Workers, most_dim: int | None = None
) -> tuple[Floats, Floats]:
    """With (n_words, dim) words = U S V', return U S and contexts V: dot products are kept."""
    axes = np.linalg.eigh(gram(words, workers))[1][:, ::-1][:, :most_dim]
    axes = axes * largest_entry_signs(axes)
    return transform(words, axes, workers, words.dtype), transform(
        contexts, axes, workers, contexts.dtype
    )


def scale(vectors: Floats) -> Floats:
    """Divide (n, dim) vectors by their one largest entry, which keeps angles and proportions."""
    return vectors / (np.abs(vectors).max() or 1)


def standardise(vectors: Floats) -> Floats:
    """Give each dimension of (n, dim) vectors mean 0 and variance 1."""
    spread = vectors.std(axis=0)
    return (vectors - vectors.mean(axis=0)) / np.where(spread > 0, spread, 1)
