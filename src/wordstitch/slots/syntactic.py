"""The syntactic space: words are alike if they have the same links (Padó and Lapata 2007)."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Ints
from wordstitch.counts.sorting import count_in_shards
from wordstitch.counts.table import regrouped
from wordstitch.numeric.ragged import bounds_of, ranges
from wordstitch.numeric.similarity import row_lengths, top_k
from wordstitch.parallel.workers import Workers, balanced_slices, even_slices
from wordstitch.slots.text import TrainingText
from wordstitch.spectral.cca import square_root_cca
from wordstitch.vectors.space import Space

_MOST_CONTEXTS = 60_000  # The (relation, word) columns that most words share are kept.
_GUIDING_WORDS = 12_000  # The commonest words, which choose the axes.
_SHARD_CELLS = 1 << 20
_POWERS = 0.35, 0.25  # Of the row sums and the column sums, in `square_root_cca`.


def syntactic_space(
    links: csr_array, text: TrainingText, dim: int, seed: int, workers: Workers
) -> Space:
    """Square-root CCA of words against their commonest (relation, word) contexts.

    `links` is (n_types, n_relations * n_types), from `count_triples`.
    """
    kept = _common_columns(links, text.types[: len(text.vocabulary)], workers)
    table = regrouped(
        links, text.types[: len(text.vocabulary)], partial(_places, kept), len(kept), workers
    )
    vectors = square_root_cca(table, dim, _POWERS, _GUIDING_WORDS, seed, workers)
    vectors /= row_lengths(vectors)[:, None]
    return Space(text.vocabulary, vectors)


def _common_columns(table: csr_array, rows: Ints, workers: Workers) -> Ints:
    """The columns that most of these rows share, in order."""
    starts, stops = table.indptr[rows], table.indptr[rows + 1]
    bounds, indices = bounds_of(stops - starts), table.indices

    def columns_of(shard: slice) -> tuple[Ints, Ints]:
        columns = indices[ranges(starts[shard], stops[shard])[1]]
        return np.zeros_like(columns), columns

    shards = balanced_slices(bounds, _SHARD_CELLS)
    sizes = count_in_shards(columns_of, shards, (1, table.shape[1]), bounds[-1], workers)
    best = np.zeros(0, np.int64)
    for at in even_slices(sizes.nnz, _SHARD_CELLS):
        best = np.append(best, np.arange(at.start, at.stop))
        best = np.sort(best[top_k(sizes.data[best], _MOST_CONTEXTS)])
    return sizes.indices[best]


def _places(kept: Ints, columns: Ints) -> Ints:
    places = kept.searchsorted(columns)
    return np.where(kept.take(places, mode="clip") == columns, places, -1)
