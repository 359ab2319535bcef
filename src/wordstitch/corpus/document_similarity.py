"""Whether documents that share a field's value have similar word frequencies."""

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.numeric.ragged import ranges, runs
from wordstitch.numeric.similarity import unit_rows

_TOKEN_BUDGET = 1_000_000  # Sampled over all documents.
_FREQUENT_TYPES = 128  # Each has a feature. The other types are hashed into as many features.


def compute_type_rates(corpus: Corpus, documents: Ints) -> Floats:
    """Return (n, n_features) relative frequencies in a sample of each of (n,) `documents`."""
    starts = corpus.documents[documents].astype(np.int64)
    lengths = corpus.documents[documents + 1] - starts
    sample_sizes = np.minimum(lengths, _TOKEN_BUDGET // len(documents))
    rows, ranks = ranges(np.zeros_like(sample_sizes), sample_sizes)
    types = corpus.tokens[starts[rows] + ranks * lengths[rows] // sample_sizes[rows]].astype(int)
    columns = types % _FREQUENT_TYPES + _FREQUENT_TYPES * (types >= _FREQUENT_TYPES)
    width = 2 * _FREQUENT_TYPES
    counts = np.bincount(rows * width + columns, minlength=len(documents) * width)
    return counts.reshape(-1, width) / sample_sizes[:, None]


def compute_profiles(rates: Floats, stratum_ids: Ints) -> Floats:
    """Return unit rows of standardised (n, n_features) `rates`.

    Rows are centred within each of (n,) `stratum_ids`, which removes what its documents share.
    """
    rates = _centre_rows(rates, stratum_ids)
    return unit_rows((rates / rates.std(axis=0).clip(1e-9)).astype(np.float32))


def sum_pair_similarities(profiles: Floats, cluster_ids: Ints) -> float:
    """Return the sum of dot products over the ordered pairs of distinct rows in one cluster."""
    sums, _ = _sum_rows(profiles, cluster_ids)
    return float(np.sum(sums**2, dtype=float) - np.sum(profiles**2, dtype=float))


def compute_clustering_z(
    profiles: Floats, cluster_ids: Ints, unit_ids: Ints, stratum_ids: Ints
) -> float:
    """Return the z-score for the similarity of distinct units within one cluster.

    The null hypothesis is that units are independent. All id arrays have shape (n,). A unit that
    lies in several clusters is split into one cell for each.
    """
    keys = np.unique(cluster_ids, return_inverse=True)[1] << 32 | unit_ids
    _, first_rows = np.unique(keys, return_index=True)
    cluster_ids, stratum_ids = cluster_ids[first_rows], stratum_ids[first_rows]
    cells = unit_rows(_centre_rows(unit_rows(_sum_rows(profiles, keys)[0]), stratum_ids))
    sizes = np.unique(cluster_ids, return_counts=True)[1]
    if not (pair_count := int(np.sum(sizes * (sizes - 1)))):
        return 0.0
    # Centring gives two cells of a stratum of m cells an expected cosine of -1 / (m - 1).
    pairs, pair_sizes = np.unique(cluster_ids << 32 | stratum_ids, return_counts=True)
    stratum_sizes = np.bincount(stratum_ids)[pairs & 0xFFFFFFFF]
    expected = -np.sum(pair_sizes * (pair_sizes - 1) / np.maximum(stratum_sizes - 1, 1))
    squared_cosines = np.sum((cells.T @ cells) ** 2, dtype=float) - np.sum(cells**2, dtype=float)
    variance = 2 * pair_count * squared_cosines / (len(cells) * (len(cells) - 1))
    return float(
        (sum_pair_similarities(cells, cluster_ids) - expected) / max(variance, 1e-9) ** 0.5
    )


def compute_neighbour_contrast(profiles: Floats, cluster_ids: Ints, years: Ints) -> float:
    """Return how much more similar rows are within a cluster than across its end in time.

    Each cluster is cut into an earlier and a later half by (n,) `years`, so both comparisons span
    about the same time and gradual change cancels. The result is the lower median, over
    consecutive `cluster_ids`, of a difference of mean cosines.
    """
    order = np.lexsort((years, cluster_ids))
    starts, sizes = runs(cluster_ids[order])
    run_ids, ranks = ranges(np.zeros_like(starts), sizes)
    if np.count_nonzero(sizes > 1) < 2:
        return 0.0
    half_ids, is_repeated = 2 * run_ids + (2 * ranks >= sizes[run_ids]), sizes[run_ids] > 1
    sums, half_sizes = _sum_rows(profiles[order[is_repeated]], half_ids[is_repeated])
    means = sums / half_sizes[:, None]
    cosines = np.sum(means[1:] * means[:-1], axis=1)
    within, between = cosines[::2], cosines[1::2]
    return float(np.quantile((within[1:] + within[:-1]) / 2 - between, 0.5, method="lower"))


def is_similarity_within_cells(profiles: Floats, value_ids: Ints, cell_ids: Ints) -> bool:
    """Whether rows with one value are under half as similar across its cells as inside them."""
    value_sum, cell_sum = (sum_pair_similarities(profiles, ids) for ids in (value_ids, cell_ids))
    sizes = (np.unique(ids, return_counts=True)[1] for ids in (value_ids, cell_ids))
    value_pairs, cell_pairs = (int(np.sum(size * (size - 1))) for size in sizes)
    return 2 * (value_sum - cell_sum) * cell_pairs < cell_sum * (value_pairs - cell_pairs)


def _sum_rows(rows: Floats, keys: Ints) -> tuple[Floats, Ints]:
    """Return the sum and the number of the rows with each distinct key, in key order."""
    order = np.argsort(keys, kind="stable")
    starts, sizes = runs(keys[order])
    return np.add.reduceat(rows[order], starts), sizes


def _centre_rows(rows: Floats, stratum_ids: Ints) -> Floats:
    sums, sizes = _sum_rows(rows, stratum_ids)
    means = (sums / sizes[:, None]).astype(rows.dtype)
    return rows - means[np.unique(stratum_ids, return_inverse=True)[1]]
