"""Describing uses by their contexts, and predicting from contexts the word that fills them."""

from dataclasses import dataclass

import numpy as np

from wordstitch.arrays import Floats
from wordstitch.corpus.corpus import Corpus
from wordstitch.parallel.workers import Workers, even_slices
from wordstitch.vectors.space import Space
from wordstitch.vectors.tokens.uses import SIFEncoder, UseFeatures

_WINDOW = 15  # Tokens on each side of a use.
# The commonest words train the map, each by a sample of its uses.
_TEACHING_WORDS, _USES_PER_TEACHER = 5000, 30
_TEACHERS_PER_SHARD = 100
_RIDGE = 0.05  # As a share of the mean diagonal of X'X, so that scale does not matter.


def sense_features(corpus: Corpus, space: Space) -> UseFeatures:
    """Three vectors of the space's own length. A word is no evidence about itself."""
    rows = np.append(space.vocabulary.ids(corpus.vocabulary.words), -1)
    encoder = SIFEncoder.of_space(space)
    return UseFeatures(encoder, rows, space.unit_vectors, rows, _WINDOW, skips_own=True)


@dataclass(frozen=True)
class ALaCarte:
    """The linear map from the mean features of a word's uses to its vector (Khodak et al. 2018).

    Given only some of the uses, it yields the vector that a word with just those uses would have.

    Attributes:
        origin: (n_features,) the mean over words.
        matrix: (n_features, dim).
    """

    origin: Floats
    matrix: Floats

    def vectors(self, features: Floats) -> Floats:
        """(n, dim) à la carte vectors for (n, n_features) uses, or means of uses."""
        return (features - self.origin) @ self.matrix


def fit_a_la_carte(corpus: Corpus, uses: UseFeatures, workers: Workers) -> ALaCarte:
    """Ridge regression over the commonest words."""
    words = np.flatnonzero(uses.rows >= 0)[:_TEACHING_WORDS]
    samples = corpus.index.sample(words, _USES_PER_TEACHER)

    def mean_features(at: slice) -> Floats:
        sizes = [len(sample) for sample in samples[at]]
        features = uses.vectors(corpus.tokens, corpus.paragraphs, np.concatenate(samples[at]))
        pieces = np.split(features, np.cumsum(sizes)[:-1])
        return np.stack([piece.sum(axis=0) / max(len(piece), 1) for piece in pieces])

    means = np.concatenate(workers.map(mean_features, even_slices(len(words), _TEACHERS_PER_SHARD)))
    origin = means.mean(axis=0)
    means -= origin
    gram = (means.T @ means).astype(np.float64)
    gram += (_RIDGE * np.trace(gram) / len(gram) + 1e-9) * np.eye(len(gram))
    targets = uses.sides[uses.rows[words]]
    return ALaCarte(origin, np.linalg.solve(gram, means.T @ targets).astype(np.float32))
