"""Cosine similarity, and the search for the k highest scores."""

from collections.abc import Sequence

import numpy as np

from wordstitch.arrays import Floats, Ints


def row_lengths(vectors: Floats) -> Floats:
    """(...,) Euclidean lengths of (..., dim) vectors; 1 for a zero row, to divide by."""
    lengths = np.sqrt(np.einsum("...d,...d->...", vectors, vectors))
    return np.where(lengths > 0, lengths, 1)


def unit_rows(vectors: Floats) -> Floats:
    """(..., dim) vectors scaled to length 1. A zero row stays zero."""
    return vectors / row_lengths(vectors)[..., None]


def dot_products(vectors: Floats, query: Floats) -> Floats:
    """(n,) products of (n, dim) vectors with one query, without BLAS, whose last digits vary."""
    return np.einsum("wd,d->w", vectors, query)


def top_k(scores: Floats, k: int, exclude: Sequence[int] = ()) -> Ints:
    """The places of the `k` highest of (n,) scores, best first; all if 0. Earlier ones win ties."""
    candidates = contenders(scores, k and k + len(exclude))
    best = candidates[np.argsort(-scores[candidates], kind="stable")]
    return (best[~np.isin(best, exclude)] if len(exclude) else best)[: k or None]


def contenders(scores: Floats, k: int, margin: float = 0) -> Ints:
    """The places, in order, of the (n,) scores within `margin` of the `k` highest; all if 0."""
    if not 0 < k < len(scores):
        return np.arange(len(scores))
    return np.flatnonzero(scores >= np.partition(scores, -k)[-k] - margin)


def top_k_cosine(queries: Floats, candidates: Floats, k: int, exclude: Ints) -> tuple[Ints, Floats]:
    """The `k` candidates nearest to each of a batch of queries, in no order.

    Args:
        queries: (n_queries, dim).
        candidates: (n_candidates, dim) unit vectors, at least `k`.
        exclude: (n_queries, n_excluded) candidates that score minus infinity; -1 is none.

    Returns:
        (n_queries, k) candidates, and their dot products with the query.
    """
    scores = queries @ candidates.T
    rows, columns = np.nonzero(exclude >= 0)
    scores[rows, exclude[rows, columns]] = -np.inf
    best = scores.argmax(axis=1)[:, None] if k == 1 else np.argpartition(scores, -k)[:, -k:]
    return best, np.take_along_axis(scores, best, axis=1)
