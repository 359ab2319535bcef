"""Average-linkage clustering of a sparse similarity graph."""

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.ragged import run_starts

_MOST_ROUNDS = 100  # Bounds the time on a star, which takes in one node a round.


def average_linkage(
    firsts: Ints, seconds: Ints, similarities: Floats, weights: Floats, threshold: float
) -> Ints:
    """Join clusters while the weighted mean similarity of their members exceeds `threshold`.

    Each round joins all reciprocal nearest neighbours at once, which gives the clusters of the
    usual one-at-a-time algorithm (Murtagh 1983).

    Args:
        firsts, seconds, similarities: (n_edges,) each edge once. A missing edge has similarity 0.
        weights: (n_nodes,) positive.
        threshold: At least 0.

    Returns:
        (n_nodes,) the lowest node of each node's cluster.
    """
    size = len(weights)
    clusters, masses = np.arange(size), weights.astype(np.float64)
    sums = similarities * masses[firsts] * masses[seconds]
    for _ in range(_MOST_ROUNDS):
        cells = np.minimum(firsts, seconds).astype(np.int64) * size + np.maximum(firsts, seconds)
        order = np.argsort(cells, kind="stable")
        starts = run_starts(cells[order])[:-1]
        firsts, seconds = np.divmod(cells[order[starts]], size)
        sums = np.add.reduceat(sums[order], starts)
        means = sums / (masses[firsts] * masses[seconds])
        strong = np.flatnonzero(means > threshold)
        if not len(strong):
            break
        strong = strong[np.argsort(-means[strong], kind="stable")]
        lower, upper, ranks = firsts[strong], seconds[strong], np.arange(len(strong))
        best = np.full(size, len(strong))
        np.minimum.at(best, lower, ranks)
        np.minimum.at(best, upper, ranks)
        is_mutual = (best[lower] == ranks) & (best[upper] == ranks)
        targets = np.arange(size)
        targets[upper[is_mutual]] = lower[is_mutual]
        masses[lower[is_mutual]] += masses[upper[is_mutual]]
        # A mean never exceeds its largest term, so a cluster with no strong edge is finished.
        is_open = best < len(strong)
        is_kept = is_open[firsts] & is_open[seconds] & (targets[firsts] != targets[seconds])
        firsts, seconds, sums = targets[firsts[is_kept]], targets[seconds[is_kept]], sums[is_kept]
        clusters = targets[clusters]
    return clusters
