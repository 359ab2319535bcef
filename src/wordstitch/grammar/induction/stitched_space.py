"""The stitched space: words are alike if they have the same connectors.

A connector is a side and the word at the other end. Where that is too rare to be evidence, the
word is rewritten to its class, and the connector pooled with others. These classes are far finer
than parts of speech: they are found by factorising the common connectors first.
"""

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.counts.sorting import count_in_shards
from wordstitch.counts.table import marginals, regrouped
from wordstitch.grammar.sentences import Sentences
from wordstitch.numeric.kmeans import nearest_centres, spherical_kmeans
from wordstitch.numeric.ragged import spread_sample
from wordstitch.numeric.similarity import row_lengths
from wordstitch.parallel.workers import Workers
from wordstitch.spectral.cca import square_root_cca
from wordstitch.spectral.product import multiply

_GUIDING_WORDS = 12_000  # The commonest words, which choose the axes.
_CENTRED_WORDS = 30_000  # The commonest words, whose mean is taken off every vector.
_CLUSTERED_WORDS, _KMEANS_STEPS = 20_000, 3
_LEAST_LINKS = 5  # With fewer, a word has no fine class, and falls back to its subclass.
# These were tuned on MEN:
_POWERS = 0.35, 0.35  # Of the row sums and the column sums, in `square_root_cca`.
_FIRST_DIM, _WORDS_PER_CLASS = 96, 20
_ENOUGH = 0.05  # A connector stays a word if its count is this much of the root of the total.


def word_connectors(text: Sentences, heads: Ints, n_types: int, workers: Workers) -> csr_array:
    """(n_types, 2 * n_types) counts of links to each word on the left, and then on the right."""

    def pairs(shard: slice) -> tuple[Ints, Ints]:
        part, offsets = text.part(shard), heads[text.span(shard)]
        at = np.flatnonzero((offsets != 0) & part.is_word)
        offsets = offsets[at]
        left, right = part.ids[at + offsets.clip(max=0)], part.ids[at + offsets.clip(0)]
        return np.append(right, left), np.append(left, n_types + right)

    return count_in_shards(pairs, text.shards(), (n_types, 2 * n_types), 2 * len(text), workers)


def stitched_vectors(
    connectors: csr_array, subclasses: Ints, rows: Ints, dim: int, seed: int, workers: Workers
) -> Floats:
    """(n_rows, at most dim) unit vectors of the types `rows`, which all have links.

    Args:
        connectors: From `word_connectors`, with the commonest type first.
        subclasses: (n_types,).
    """
    totals = marginals(connectors, workers)[1]
    enough = _ENOUGH * np.sqrt(totals.sum())
    classes = _fine_classes(connectors, totals >= enough / 3, subclasses, seed, workers)
    is_word, size = totals >= enough, int(classes.max()) + 1
    columns = np.append(classes, size + classes)
    columns[is_word] = 2 * size + np.arange(is_word.sum())
    table = regrouped(connectors, rows, columns.take, int(columns.max()) + 1, workers)
    return factorised(table, dim, seed, workers)


def factorised(table: csr_array, dim: int, seed: int, workers: Workers) -> Floats:
    """(n_words, at most dim) centred unit vectors of counts, which are overwritten."""
    vectors = square_root_cca(table, dim, _POWERS, _GUIDING_WORDS, seed, workers)
    vectors /= row_lengths(vectors)[:, None]
    vectors -= vectors[:_CENTRED_WORDS].mean(axis=0)
    vectors /= row_lengths(vectors)[:, None]
    return vectors


def _fine_classes(
    connectors: csr_array, is_common: Bools, subclasses: Ints, seed: int, workers: Workers
) -> Ints:
    """(n_types,) by k-means on the common connectors; or a subclass, numbered before those."""
    columns, width = np.where(is_common, np.cumsum(is_common) - 1, -1), int(is_common.sum())
    links = multiply(connectors, is_common[:, None].astype(np.float32), workers)[:, 0]
    known = np.flatnonzero(links >= _LEAST_LINKS)
    classes = subclasses.astype(np.int64)
    if len(known) < 2 * _WORDS_PER_CLASS:
        return classes
    table = regrouped(connectors, known, columns.take, width, workers)
    vectors = factorised(table, _FIRST_DIM, seed, workers)
    common = vectors[:_CLUSTERED_WORDS]
    centres = common[spread_sample(np.arange(len(common)), len(common) // _WORDS_PER_CLASS)]
    share = workers.map
    _, centres = spherical_kmeans(common, centres, _KMEANS_STEPS, np.ones(len(common)), share)
    classes[known] = classes.max() + 1 + nearest_centres(vectors, centres, share)
    return classes
