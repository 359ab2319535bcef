"""A use as vectors: of its topic, and of the words linked to it on either side."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.numeric.pca import pca
from wordstitch.numeric.ragged import bounds_of, window_offsets
from wordstitch.numeric.similarity import unit_rows
from wordstitch.senses.uses import ParsedText, Uses
from wordstitch.vectors.space import Space

WINDOW = 40  # Tokens on each side of a use.
_REACH = 10  # Of a link, in tokens.
_DECAY = 0.3  # In the topic, a word counts 1 / distance to this power.
_NEAR_WEIGHTS = 1.0, 0.5  # The words one and two places away count as this much of a link.
# SIF's a: a word with this share of the text weighs a half. Function words say more of a link.
_TOPIC_SMOOTHING, _LINK_SMOOTHING = 0.0005, 0.005
_WHITENING = 0.75  # Axes are divided by (variance + mean variance) to this power.
_WHITENING_WORDS, _COMMON_WORDS = 20_000, 5000  # The commonest, for covariance and for kinship.
_HALFWAY_COUNT = 15  # A word seen this often counts half: its vector mostly recalls those uses.
_MOST_NUMERALS = 0.2  # Of the words around a use. With more it is in a table or a list.
_MOST_LOG_WEIGHT = 20  # Keeps squares within float32.
_ORDINARY_USES = 5000  # Sampled from the corpus, for the links of a word in general.


@dataclass(frozen=True)
class UseEncoder:
    """Sums whitened word vectors, so that no broad contrast, such as of style, drowns the rest.

    Attributes:
        rows: (n_types + 1,) each type's row in the space, or -1.
        vectors: (n_words, dim) of about unit length unless rare, with a mean near zero in text.
        shares: (n_words,) of the text.
        is_numeral: (n_words,) whether it has no letter.
        link_origin, link_scale: The (2 * dim,) mean of the links of words in general, and their
            root mean square distance from it.
    """

    rows: Ints
    vectors: Floats
    shares: Floats
    is_numeral: Bools
    link_origin: Floats
    link_scale: float = 1.0

    @classmethod
    def fit(cls, corpus: Corpus, space: Space, text: ParsedText) -> Self:
        """`text` is the corpus's."""
        rows = np.append(space.vocabulary.ids(corpus.vocabulary.words), -1).astype(np.int32)
        counts = space.vocabulary.counts
        shares = (counts / counts.sum()).astype(np.float32)
        vectors = _whitened(space.unit_vectors, shares * _sif(shares, _TOPIC_SMOOTHING))
        vectors *= (counts / (counts + _HALFWAY_COUNT))[:, None].astype(np.float32)
        is_numeral = ~space.vocabulary.words.str.contains(r"\p{L}").to_numpy()
        raw = cls(rows, vectors, shares, is_numeral, np.zeros(2 * space.dim, np.float32))
        # Tokens are drawn by their SIF weights, as it is content words that have senses.
        rng = np.random.default_rng(0)
        drawn = rng.integers(len(text.tokens), size=4 * _ORDINARY_USES)
        own = rows[text.tokens[drawn]]
        odds = np.where(own >= 0, _sif(shares[own], _TOPIC_SMOOTHING), 0)
        drawn = drawn[np.argsort(-odds / rng.exponential(size=len(odds)))[:_ORDINARY_USES]]
        links = raw.links(text.at(np.sort(drawn)))
        scale = float(np.sqrt(links.var(axis=0).sum())) or 1.0
        return replace(raw, link_origin=links.mean(axis=0), link_scale=scale)

    def contexts(self, uses: Uses) -> Ints:
        """(n_uses, 2 * WINDOW) the space's rows around each use, or -1."""
        return self.rows[uses.around(WINDOW)]

    def in_prose(self, contexts: Ints) -> Ints:
        """The numbers of the uses that have words around them, of which few are numerals."""
        is_known = contexts >= 0
        sizes, numerals = is_known.sum(axis=1), (self.is_numeral[contexts] & is_known).sum(axis=1)
        return np.flatnonzero((sizes > 0) & (numerals <= _MOST_NUMERALS * sizes))

    def kin_axis(self, uses: Uses) -> Floats:
        """(dim,) the vector of the word that is used, scaled to give common words a variance of 1.

        It mixes the word's senses, so the words that lie along it are those that tell them apart.
        """
        own = self.rows[uses.ends()]
        axis = self.vectors[own[own >= 0]].sum(axis=0)
        spread = np.sqrt(np.mean(np.square(self.vectors[:_COMMON_WORDS] @ axis)))
        return axis / (spread or 1)

    def topics(self, contexts: Ints, axes: Floats) -> Floats:
        """(n_axes, n_uses, dim) unit vectors of `contexts`, or zeros.

        A word weighs its SIF weight times the exponential of its product with one of (n_axes, dim)
        `axes`.
        """
        is_seen = np.zeros(len(self.vectors) + 1, bool)
        is_seen[contexts] = True
        seen = np.flatnonzero(is_seen[:-1])
        vectors, places = self.vectors[seen], np.full(len(is_seen), -1, np.int32)
        places[seen] = np.arange(len(seen))
        weights = np.exp(np.minimum(axes @ vectors.T, _MOST_LOG_WEIGHT)) * _sif(
            self.shares[seen], _TOPIC_SMOOTHING
        )
        nearness = np.abs(window_offsets(WINDOW)).astype(np.float32) ** -_DECAY
        table = _table(places[contexts], np.broadcast_to(nearness, contexts.shape), len(seen))
        plain, topics = table.data, []
        for own in weights:
            table.data = plain * own[table.indices]
            topics.append(unit_rows(table @ vectors))
        return np.stack(topics)

    def links(self, uses: Uses) -> Floats:
        """(n_uses, 2 * dim) the words linked on the left, then the right, less what is usual.

        The nearest words count as linked, and are all there is where the text has no parse.
        """
        rows, near = self.rows[uses.around(_REACH)], np.zeros(_REACH, np.float32)
        near[: len(_NEAR_WEIGHTS)] = _NEAR_WEIGHTS
        weights = np.maximum(uses.links(_REACH), np.append(near[::-1], near)) * (rows >= 0)
        rows, weights = rows.reshape(-1, _REACH), weights.reshape(-1, _REACH)  # A row a side.
        weights /= np.linalg.norm(weights, axis=1, keepdims=True).clip(1) * self.link_scale
        weights *= np.sqrt(_sif(self.shares[rows], _LINK_SMOOTHING))
        sides = _table(np.where(weights > 0, rows, -1), weights, len(self.vectors)) @ self.vectors
        return sides.reshape(len(uses), len(self.link_origin)) - self.link_origin / self.link_scale


def _sif(shares: Floats, smoothing: float) -> Floats:
    return smoothing / (smoothing + shares)


def _whitened(vectors: Floats, masses: Floats) -> Floats:
    """(n_words, dim) vectors with more even variance on their axes, under (n_words,) `masses`."""
    masses = masses / masses.sum()
    mean, common = masses @ vectors, slice(_WHITENING_WORDS)
    values, axes = pca(vectors[common] - mean, weights=masses[common])
    variances = np.square(values)
    axes = axes * (variances + variances.mean() + 1e-12) ** -_WHITENING
    whitened: Floats = vectors @ axes
    whitened -= mean @ axes
    whitened = unit_rows(whitened)
    whitened -= masses @ whitened
    return whitened


def _table(columns: Ints, weights: Floats, width: int) -> csr_array:
    """(n, width) with (n, k) `weights` at (n, k) `columns`, but for those that are -1."""
    is_known = columns >= 0
    starts = bounds_of(is_known.sum(axis=1)).astype(np.int32)
    return csr_array((weights[is_known], columns[is_known], starts), shape=(len(columns), width))
