"""The use vectors that change is measured on: short, and evened out on the corpus itself."""

from dataclasses import replace

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.numeric.pca import pca
from wordstitch.numeric.similarity import unit_rows
from wordstitch.vectors.space import Space
from wordstitch.vectors.tokens.uses import SIFEncoder, UseFeatures

# These were tuned on planted changes:
_TOPIC_DIM, _SIDE_DIM = 48, 24  # Of a use's topic, and of each adjacent word.
_SIDE_WEIGHT = 0.5  # The length of an adjacent word's vector, beside the topic's 1.
_WHITENING = 0.25  # An axis is divided by its variance to this power; 0.5 would whiten fully.
# The commonest words and leading dimensions that choose the side axes.
_SIDE_WORDS, _SIDE_AXES = 3000, 100


def use_features(corpus: Corpus, space: Space, typical: Ints) -> tuple[UseFeatures, Floats]:
    """The features, and (n_features,) factors that even out their axes.

    `typical` are positions that stand for the corpus.
    """
    rows, sides = space.vocabulary.ids(corpus.vocabulary.words), _side_vectors(space)
    boundary = len(sides) - 1
    side_rows = np.append(np.where(corpus.vocabulary.is_word, rows, boundary), boundary)
    leading = Space(space.vocabulary, np.ascontiguousarray(space.vectors[:, :_TOPIC_DIM]))
    encoder = SIFEncoder.of_space(leading)
    features = UseFeatures(encoder, np.append(rows, -1), sides, side_rows)
    topics = features.vectors(corpus.tokens, corpus.paragraphs, typical)[:, : features.topic_dim]
    axes, stretch = _evening_axes(np.ascontiguousarray(topics))
    features = replace(features, encoder=replace(encoder, centred=encoder.centred @ axes))
    return features, np.pad(stretch, (0, 2 * sides.shape[1]), constant_values=1)


def _side_vectors(space: Space) -> Floats:
    """Short vectors, on the axes along which running text varies most.

    One row follows the words, for punctuation and boundaries.
    """
    vectors = unit_rows(space.vectors[:, :_SIDE_AXES])
    counts = space.vocabulary.counts[:_SIDE_WORDS]
    shares = (counts / counts.sum()).astype(np.float32)
    vectors -= np.einsum("w,wd->d", shares, vectors[:_SIDE_WORDS])
    axes, stretch = _evening_axes(vectors[:_SIDE_WORDS] * np.sqrt(shares)[:, None])
    axes = (axes * stretch)[:, -_SIDE_DIM:]
    width = axes.shape[1]
    sides = np.vstack([vectors @ axes, np.ones(width)], dtype=np.float32)
    return _SIDE_WEIGHT * unit_rows(sides)


def _evening_axes(vectors: Floats) -> tuple[Floats, Floats]:
    """The axes, weakest first; and factors that even them out but keep the total variance."""
    values, axes = pca(vectors, solver="einsum")
    variances, axes = values[::-1] ** 2, axes[:, ::-1]
    variances += np.maximum(0.1 * variances.mean(), 1e-9)
    stretch = variances**-_WHITENING
    stretch *= np.sqrt(variances.sum() / (variances @ stretch**2))
    return axes.astype(np.float32), stretch.astype(np.float32)
