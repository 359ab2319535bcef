"""What the raw corpus says of each word's part of speech: its neighbours, paradigm and vector.

Such profiles let a few labelled words speak for many (Schütze 1995; Stratos and Collins 2015).
Unlike the model's word vectors they keep left from right, and cover even the rarest words.
"""

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from wordstitch.arrays import Floats, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.subcorpus import sample_sentences
from wordstitch.counts.windows import count_contexts, positional_slots
from wordstitch.numeric.hashing import template_keys
from wordstitch.numeric.kmeans import kmeans_plus_plus, nearest_centres, spherical_kmeans
from wordstitch.numeric.pca import pca
from wordstitch.numeric.ragged import spread_sample
from wordstitch.numeric.similarity import unit_rows
from wordstitch.parallel.workers import Workers, even_slices
from wordstitch.syntax.taught.paradigms import signatures
from wordstitch.syntax.taught.records import Profiles
from wordstitch.syntax.taught.words import (
    MARK,
    MEANING,
    NEIGHBOURS,
    NUMBER,
    PARADIGM,
    Words,
    spelled,
)
from wordstitch.vectors.space import Space

_SAMPLE_TOKENS = 10_000_000  # More text hardly changes the profiles.
_MOST_TYPES = 100_000  # Rarer words go by their spelling alone.
_GUIDING_WORDS = 3000  # The words that choose the axes and the clusters.
_ROWS_AT_ONCE = 1 << 13
# These were tuned on the dev files of the treebanks:
_OWN_CONTEXTS = 200  # The commonest words are contexts of their own; others are clustered.
_CLUSTERS = 48
_ROUNDS = 3
_FAR_WEIGHT = 0.6  # Of a context two away; an adjacent one has 1.
_CONTEXT_POWER = 0.25  # A context is divided by its total to this power.
_SPELLING_COUNT = 3.0  # A word's affixes count for as much as this many uses.
_AFFIX_PRIOR = 3.0  # Pseudo-words that shrink a rare affix towards the mean.
_MOST_VOTES = 4  # Uses beyond these give a word no more say in the profile of its affixes.
_GUIDING_COUNT = 50  # The same, in the axes and the clusters.


def learn_profiles(corpus: Corpus, space: Space | None, workers: Workers) -> Profiles:
    """The profiles of the commonest types. They need no lesson, and `space` adds a little."""
    sample = sample_sentences(corpus.sentences, _SAMPLE_TOKENS, seed=0)
    listed = corpus.vocabulary.words.head(_MOST_TYPES)
    size, words, bounds = len(listed), spelled(listed), sample.bounds
    # One more type stands for the words that get no profile.
    tokens = np.minimum(sample.take(corpus.tokens).astype(np.int32), size)

    def count(some: Ints) -> Floats:
        return np.bincount(some, minlength=size + 1)[:size].astype(np.float32)

    counts, firsts, lasts = count(tokens), count(tokens[bounds[:-1]]), count(tokens[bounds[1:] - 1])
    has_capital = sample.take(corpus.capitals) > 0
    has_capital[bounds[:-1]] = False
    inner = counts - firsts
    capitalised = np.where(inner > 0, count(tokens[has_capital]) / inner.clip(1), -1)

    affixes, clusters, own = _Affixes(words, counts), _by_ending(words, counts), np.arange(size)
    common = _neighbours(tokens, bounds, np.where(own < _OWN_CONTEXTS, own, -1), workers)
    edges = _weighted(csr_array(np.column_stack([firsts, lasts])))
    # Better clusters are better contexts, which in turn give better clusters.
    for remaining in reversed(range(_ROUNDS)):
        table = hstack([_neighbours(tokens, bounds, clusters, workers), common, edges], "csr")
        raw = _factorised(table, counts)
        vectors = affixes.smoothed(raw)
        if remaining:
            marks = [capitalised > 0.5, words.shapes == MARK, words.shapes == NUMBER]
            clusters = _clustered(unit_rows(np.column_stack([vectors, *marks])), counts)
    paradigms = _paradigms(listed)
    return Profiles(
        np.hstack([vectors, paradigms, _meanings(listed, space)], dtype=np.float16),
        capitalised.astype(np.float16),
        affixes.means(np.hstack([raw, paradigms])).astype(np.float16),
        affixes.keys,
    )


class _Affixes:
    """Lends each word the profiles of the others that end or begin like it."""

    def __init__(self, words: Words, counts: Floats) -> None:
        keys = words.affix_keys()
        distinct, columns, sizes = np.unique(keys.ravel(), return_inverse=True, return_counts=True)
        cells = np.tile(np.arange(len(counts)), len(keys)), columns
        table = csr_array((np.ones(keys.size, np.float32), cells), (len(counts), len(distinct)))
        self.keys, self._table, self._counts = distinct[sizes > 1], table[:, sizes > 1], counts
        self._votes = np.sqrt(counts.clip(0, _MOST_VOTES))[:, None]
        self._trust = 1 / (self._table.T @ self._votes + np.float32(_AFFIX_PRIOR))

    def means(self, vectors: Floats) -> Floats:
        """(n_affixes, dim) the shrunken mean of (n_types, dim) vectors for each affix."""
        return self._table.T @ (vectors * self._votes) * self._trust

    def smoothed(self, vectors: Floats) -> Floats:
        """(n_types, dim) unit vectors, in which a rarer word leans more on the others."""
        own = self._table @ self._trust * self._votes * vectors
        others = unit_rows(self._table @ self.means(vectors) - own)
        share = (_SPELLING_COUNT / (_SPELLING_COUNT + self._counts))[:, None]
        return unit_rows((1 - share) * vectors + share * others)


def _axes(guide: Floats, block: slice, weights: Floats | None = None) -> Floats:
    """(dim, width) principal axes of (n, dim) rows to fill a block; zeros if there are too few."""
    width = block.stop - block.start
    axes = pca(guide, width, weights=weights, solver="partial").axes.astype(np.float32)
    return np.pad(axes, [(0, 0), (0, width - axes.shape[1])])


def _paradigms(words: pl.Series) -> Floats:
    rows_of, places = signatures(words), np.arange(len(words))
    guide = rows_of(spread_sample(places, _GUIDING_WORDS))
    guide = guide[guide.any(axis=1)]
    mean = guide.sum(axis=0) / max(len(guide), 1)
    axes = _axes(guide - mean, PARADIGM)
    pieces = (rows_of(places[at]) for at in even_slices(len(words), _ROWS_AT_ONCE))
    return np.vstack([unit_rows((p - mean) @ axes) * p.any(axis=1, keepdims=True) for p in pieces])


def _meanings(words: pl.Series, space: Space | None) -> Floats:
    found = np.zeros((len(words), MEANING.stop - MEANING.start), np.float32)
    if space is None:
        return found
    rows = space.vocabulary.ids(words)
    if len(known := np.flatnonzero(rows >= 0)):
        vectors = unit_rows(space.vectors[rows[known]])
        vectors -= vectors[:_GUIDING_WORDS].mean(axis=0)
        found[known] = unit_rows(vectors @ _axes(vectors[:_GUIDING_WORDS], MEANING))
    return found


def _by_ending(words: Words, counts: Floats) -> Ints:
    """The first clusters: the commonest endings, and one for all other words."""
    endings = np.unique(template_keys([(words.shapes, words.suffixes[1])])[0], return_inverse=True)
    ranks = np.argsort(np.argsort(-np.bincount(endings[1], counts), kind="stable"))
    return np.minimum(ranks[endings[1]], _CLUSTERS)


def _neighbours(tokens: Ints, bounds: Ints, contexts: Ints, workers: Workers) -> csr_array:
    width, rows = int(contexts.max()) + 1, np.append(np.arange(len(contexts)), -1)
    slots = positional_slots([-2, -1, 1, 2], width)
    table = count_contexts(tokens, bounds, rows, np.append(contexts, -1), slots, workers)
    return _weighted(table, np.repeat([_FAR_WEIGHT, 1, 1, _FAR_WEIGHT], width))


def _weighted(table: csr_array, weights: Floats | float = 1.0) -> csr_array:
    scales = (weights * (table.sum(axis=0) + 1) ** -_CONTEXT_POWER).astype(np.float32)
    cells = np.sqrt(table.data) * scales[table.indices]
    return csr_array((cells, table.indices, table.indptr), table.shape)


def _factorised(table: csr_array, counts: Floats) -> Floats:
    """(n_types, dim) unit rows, centred and on the principal axes of the commonest words."""
    guide = unit_rows(table[:_GUIDING_WORDS].toarray())
    weights = counts[: len(guide)].clip(0.01, _GUIDING_COUNT)
    vectors = unit_rows(table @ _axes(guide, NEIGHBOURS, weights))
    mean = np.average(vectors[: len(guide)], axis=0, weights=np.sqrt(weights))
    return unit_rows(vectors - mean) * (counts > 0)[:, None]


def _clustered(vectors: Floats, counts: Floats) -> Ints:
    guide = vectors[:_GUIDING_WORDS].astype(np.float32)
    weights = counts[: len(guide)].clip(0.01, _GUIDING_COUNT).astype(float)
    centres = kmeans_plus_plus(guide, weights, _CLUSTERS, seed=0)
    return nearest_centres(vectors, spherical_kmeans(guide, centres, 8, weights)[1])
