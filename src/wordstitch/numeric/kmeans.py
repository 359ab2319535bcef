"""k-means, mostly in its spherical form (Dhillon and Modha 2001)."""

import warnings

import numpy as np
lazy from scipy.sparse import csr_array
lazy from sklearn.cluster import KMeans
lazy from sklearn.exceptions import ConvergenceWarning

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.similarity import unit_rows
from wordstitch.parallel.workers import Share, even_slices, in_turn

_SHARD_ROWS = 1 << 13  # Few enough that a shard's cosines stay in the cache.
_SEEDING_TRIES = 6  # About 2 + log k, as scikit-learn tries.
_ROUNDING = 1e-5  # A cosine distance under this is float32's error.


def group_sums(vectors: Floats, weights: Floats | Ints, groups: Ints, size: int) -> Floats:
    """(size, dim) weighted sums of (n, dim) vectors by their (n,) groups."""
    cells = groups, np.arange(len(groups))
    return csr_array((weights.astype(np.float32), cells), (size, len(groups))) @ vectors


def one_hot(labels: Ints) -> Floats:
    """(n_labels, n) float32: 1 where an item has the label."""
    return (labels == np.arange(labels.max() + 1)[:, None]).astype(np.float32)


def nearest_centres(vectors: Floats, centres: Floats, share: Share = in_turn) -> Ints:
    """(n,) for each of (n, dim) vectors, the nearest of (k, dim) unit centres."""
    shards = even_slices(len(vectors), _SHARD_ROWS)
    return np.concatenate(share(lambda at: (vectors[at] @ centres.T).argmax(axis=1), shards))


def kmeans_plus_plus(vectors: Floats, weights: Floats, k: int, seed: int) -> Floats:
    """At most `k` of (n, dim) unit vectors, by greedy k-means++ (Arthur and Vassilvitskii 2007)."""
    rng = np.random.default_rng(seed)
    chosen: list[int] = []
    distances = np.full(len(vectors), 2.0)
    while len(chosen) < k and distances.max() > _ROUNDING:
        odds = distances * weights
        tried = rng.choice(len(vectors), _SEEDING_TRIES, p=odds / odds.sum())
        outcomes = np.clip(1 - vectors @ vectors[tried].T, 0, distances[:, None])
        best = (weights @ outcomes).argmin()
        distances = outcomes[:, best]
        chosen.append(tried[best])
    return vectors[chosen]


def covering_centres(vectors: Floats, candidates: Floats, k: int) -> Floats:
    """`k` of (m, dim) unit candidates as centres of (n, dim) unit vectors, by facility location.

    Each is the one that most raises the vectors' cosines with their nearest centre. A small, tight
    group gets a centre, and an outlier does not, as it would from k-means++.
    """
    gains, chosen = np.maximum(candidates @ vectors.T, 0), []
    for _ in range(k):
        chosen.append(gains.sum(axis=1).argmax())
        gains -= gains[chosen[-1]].copy()
        np.maximum(gains, 0, out=gains)
    return candidates[chosen]


def by_size(labels: Ints) -> Ints:
    """(n,) the same groups, numbered from the largest without gaps."""
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def spherical_kmeans(
    vectors: Floats,
    centres: Floats,
    steps: int,
    weights: Floats | None = None,
    share: Share = in_turn,
) -> tuple[Ints, Floats]:
    """Lloyd's steps on (n, dim) unit vectors with (n,) weights, from (k, dim) centres.

    Returns:
        The (n,) groups of the last step, and their unit centres.
    """
    for _ in range(steps):
        groups = nearest_centres(vectors, centres, share)
        if weights is None:  # For a few centres the dense product is the quicker.
            centres = unit_rows(one_hot(groups) @ vectors)
        else:
            centres = unit_rows(group_sums(vectors, weights, groups, len(centres)))
    return groups, centres


def kmeans(vectors: Floats, weights: Floats, k: int, steps: int) -> Floats:
    """(k, dim) Euclidean centres from a fixed random start, by scikit-learn."""
    means = KMeans(k, init="random", n_init=1, max_iter=steps, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Equal vectors.
        return means.fit(vectors, sample_weight=weights).cluster_centers_


def cut_dendrogram(order: Ints, size: int) -> Ints:
    """(n,) the groups of an (n, n) `merge_order`, from 0, when at most `size` are left."""
    return np.unique(order[max(len(order) - size, 0)], return_inverse=True)[1]
