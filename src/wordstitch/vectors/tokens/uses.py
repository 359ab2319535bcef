"""A vector for each use of a word: the weighted sum of the vectors of the words around it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.ragged import at_offsets, window_offsets
from wordstitch.numeric.similarity import unit_rows
from wordstitch.query.matches import Matches
from wordstitch.vectors.space import Space, sif_weights

WINDOW = 10  # Tokens on each side of a use.


@dataclass(frozen=True)
class SIFEncoder:
    """Weighs a context word by its SIF weight over the root of its distance.

    Attributes:
        weights: (n_words,) the SIF weight of each word of a space.
        centred: (n_words, dim) its unit vectors, less their weighted mean in running text, so that
            the average use is near zero.
    """

    weights: Floats
    centred: Floats

    @classmethod
    def of_space(cls, space: Space) -> Self:
        """The encoder of a space's words, weighted by their counts in it."""
        shares = space.vocabulary.counts / space.vocabulary.counts.sum()
        weights = sif_weights(shares)
        masses = (weights * shares / np.sum(weights * shares)).astype(np.float32)
        mean = np.einsum("w,wd->d", masses, space.unit_vectors)
        return cls(weights.astype(np.float32), space.unit_vectors - mean)

    def table(self, contexts: Ints) -> csr_array:
        """(n_uses, n_words) sparse weights of the words around each use.

        `contexts` is (n_uses, 2 * window): the space's row, or -1, at each of `window_offsets`. A
        word that stands twice in one window has two cells.
        """
        nearness = np.abs(window_offsets(contexts.shape[1] // 2)).astype(np.float32) ** -0.5
        is_known = contexts >= 0
        values = (self.weights[contexts] * nearness)[is_known]
        starts = np.concatenate([[0], np.cumsum(is_known.sum(axis=1))]).astype(np.int32)
        shape = len(contexts), len(self.weights)
        return csr_array((values, contexts[is_known].astype(np.int32), starts), shape=shape)


@dataclass(frozen=True)
class UseFeatures:
    """A use as three vectors in a row: its topic, of unit length; the word before; the word after.

    Attributes:
        rows: (n_types + 1,) each type's row in the encoder's space, or -1.
        sides: (n, side_dim) vectors for adjacent words.
        side_rows: (n_types + 1,) each type's row in `sides`, or -1 for zeros. Like `rows`, it ends
            with an entry for a place beyond the unit.
        skips_own: Whether other uses of the same word are passed over, as no evidence about it.
    """

    encoder: SIFEncoder
    rows: Ints
    sides: Floats
    side_rows: Ints
    window: int = WINDOW
    skips_own: bool = False

    @property
    def topic_dim(self) -> int:
        """The length of the topic, with which a use vector begins."""
        return self.encoder.centred.shape[1]

    def around(
        self, tokens: Ints, bounds: Ints, positions: Ints, window: int, lengths: Ints | None = None
    ) -> Ints:
        """(n_positions, 2 * window) the types about each position within its unit, or -1.

        With (n_positions,) `lengths`, the types about the spans that start there.
        """
        ids = at_offsets(tokens, bounds, positions, window_offsets(window, lengths))
        if self.skips_own:
            for ends in (positions, positions if lengths is None else positions + lengths - 1):
                ids[ids == tokens[ends, None]] = -1
        return ids

    def of(self, matches: Matches) -> Floats:
        """The `vectors` of some matches, within their paragraphs."""
        corpus = matches.corpus
        return self.vectors(corpus.tokens, corpus.paragraphs, matches.starts, matches.lengths)

    def vectors(
        self, tokens: Ints, bounds: Ints, positions: Ints, lengths: Ints | None = None
    ) -> Floats:
        """(n_positions, topic_dim + 2 * side_dim) float32. Windows stay within `bounds`."""
        ids = self.around(tokens, bounds, positions, self.window, lengths)
        topics = unit_rows(self.encoder.table(self.rows[ids]) @ self.encoder.centred)
        side_rows = self.side_rows[ids[:, self.window - 1 : self.window + 1]]
        adjacent = self.sides[side_rows]
        adjacent[side_rows == -1] = 0
        return np.hstack([topics, adjacent.reshape(len(ids), 2 * self.sides.shape[1])])
