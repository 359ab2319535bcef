"""Uncentred canonical correlation analysis: the SVD of (X'X)^-1/2 X'Y (Y'Y)^-1/2."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Floats
from wordstitch.counts.table import first_rows, marginals
from wordstitch.parallel.workers import Workers
from wordstitch.spectral.dense import transform
from wordstitch.spectral.product import multiply
from wordstitch.spectral.svd import Factors, Operator, truncated_svd
from wordstitch.spectral.weighting import inverse_power, scale_cells

_LEAST_ROUNDS, _MOST_ROUNDS = 3, 60


@dataclass(frozen=True)
class Correlation:
    """`X @ first` and `Y @ second` are the canonical variables, and `values` their strengths.

    Attributes:
        first, second: (n_x, rank) and (n_y, rank).
        values: (rank,), largest first.
    """

    first: Floats
    values: Floats
    second: Floats


@dataclass(frozen=True)
class Solver:
    """CCA to at most `rank` dimensions, for sparse views and dense ones.

    With `root`, sparse counts and their diagonals are replaced by their square roots, and with
    `log` by log(1 + count). At most one is set.
    """

    rank: int
    root: bool
    seed: int
    workers: Workers
    log: bool = False

    def damp(self, counts: Floats) -> None:
        """Take the square roots or logarithms of (n,) counts, in place, if either is wanted."""
        if self.root or self.log:
            (np.log1p if self.log else np.sqrt)(counts, out=counts)

    def sparse(self, table: csr_array, first: Floats | None, second: Floats | None) -> Correlation:
        """CCA from (n_x, n_y) X'Y, which is overwritten, and the diagonals of X'X and Y'Y.

        A side whose diagonal is None is not whitened.
        """
        by_row, by_column = map(self.whitening, (first, second), table.shape, strict=True)
        if self.log:
            self.damp(table.data)
        scale_cells(table, by_row, by_column, self.workers, self.root)
        rounds = affordable_rounds(table.nnz + sum(table.shape) * self.rank // 8, self.rank)
        matrix = Operator.of_table(table, self.workers)
        factors = truncated_svd(matrix, self.rank, self.seed, self.workers, rounds)
        return Correlation(
            factors.left * by_row[:, None], factors.values, factors.right * by_column[:, None]
        )

    def mixed(self, cross: Floats, diagonal: Floats, covariance: Floats | None) -> Correlation:
        """CCA of a sparse view X against a small dense view Y.

        Args:
            cross: (n_x, n_y) X'Y.
            diagonal: (n_x,) of X'X.
            covariance: (n_y, n_y) Y'Y, or None to leave Y unwhitened.
        """
        by_row = self.whitening(diagonal, len(cross))[:, None]
        whitener = np.eye(cross.shape[1]) if covariance is None else inverse_root(covariance)
        factors = self._exact_svd(transform(cross * by_row, whitener, self.workers))
        return Correlation(factors.left * by_row, factors.values, whitener @ factors.right)

    def dense(self, covariance: Floats, whiten: bool = True) -> Correlation:
        """CCA of the first n variables against the last n, from their (2n, 2n) covariance."""
        half = len(covariance) // 2
        first, second = (
            inverse_root(covariance[side, side]) if whiten else np.eye(half)
            for side in (slice(half), slice(half, None))
        )
        factors = self._exact_svd(first.T @ covariance[:half, half:] @ second)
        return Correlation(first @ factors.left, factors.values, second @ factors.right)

    def whitening(self, diagonal: Floats | None, size: int) -> Floats:
        """(size,) factors that whiten a view with this diagonal covariance; ones for None."""
        if diagonal is None:
            return np.ones(size, np.float32)
        if self.log:
            diagonal = np.log1p(diagonal)
        return inverse_power(diagonal, 0.25 if self.root else 0.5).astype(np.float32)

    def _exact_svd(self, narrow: Floats) -> Factors:
        """One round is exact when it starts from as many directions as there are columns."""
        if not narrow.any():
            return Factors(narrow[:, :0], np.zeros(0, np.float32), narrow.T[:, :0])
        times = partial(transform, narrow, workers=self.workers)
        matrix = Operator((len(narrow), narrow.shape[1]), times, partial(np.matmul, narrow.T))
        whole = truncated_svd(matrix, narrow.shape[1], self.seed, self.workers, rounds=1)
        kept = slice(self.rank)
        return Factors(whole.left[:, kept], whole.values[kept], whole.right[:, kept])


def square_root_cca(
    table: csr_array,
    dim: int,
    powers: tuple[float, float],
    guiding_rows: int,
    seed: int,
    workers: Workers,
    eigen_weight: float = 0.5,
) -> Floats:
    """U S^p of sqrt(count) / (row sum^a column sum^b) (after Stratos, Collins and Hsu 2015).

    Args:
        table: (n_words, n_contexts) counts, commonest word first. It is overwritten.
        powers: (a, b). The paper has a quarter for both.
        guiding_rows: The rows that choose the axes: rare words would only add noise.
        eigen_weight: p.

    Returns:
        (n_words, at most dim) float32.
    """
    by_word, by_context = map(inverse_power, marginals(table, workers), powers, strict=True)
    scale_cells(table, by_word, by_context, workers, root=True)
    guide = Operator.for_one_round(first_rows(table, guiding_rows), workers)
    factors = truncated_svd(guide, dim, seed, workers, rounds=1)
    return multiply(table, factors.right / factors.values ** (1 - eigen_weight), workers)


_ROUND_BUDGET = 1e9  # Multiplications to spend on subspace iteration: rounds x cells x columns.


def affordable_rounds(cells: int, rank: int) -> int:
    """Rounds of subspace iteration. CCA's spectrum is flat, so a small table gets many."""
    return int(np.clip(_ROUND_BUDGET / (cells * (rank + 24)), _LEAST_ROUNDS, _MOST_ROUNDS))


_NULL_VARIANCE = 1e-6  # An eigenvalue of a correlation matrix under this counts as zero.


def inverse_root(covariance: Floats) -> Floats:
    """(n, n) whitening matrix for an (n, n) covariance. It drops the null directions."""
    scales = inverse_power(np.diag(covariance), 0.5)
    variances, axes = np.linalg.eigh(covariance * scales * scales[:, None])
    variances[variances < _NULL_VARIANCE] = 0
    return scales[:, None] * (axes * inverse_power(variances, 0.5)) @ axes.T


def covariance_of(
    states: Callable[[slice], Floats], shards: Sequence[slice], workers: Workers, stage: str
) -> Floats:
    """(dim, dim) S'S, where `states` gives (n_rows, dim) of S for each shard."""

    def square(shard: slice) -> Floats:
        rows = states(shard)
        return rows.T @ rows

    return sum(workers.stream(square, shards, stage), np.zeros(()))
