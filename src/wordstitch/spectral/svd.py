"""Truncated SVD by randomized subspace iteration (Halko, Martinsson and Tropp 2011)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Floats
from wordstitch.counts.table import ColumnShards, transpose
from wordstitch.numeric.pca import largest_entry_signs
from wordstitch.parallel.workers import Workers
from wordstitch.spectral.dense import gram, transform
from wordstitch.spectral.product import multiply, multiply_transposed

_EXTRA_COLUMNS = 24  # Oversampling, which sharpens the last directions that are kept.
_ROUNDING_NOISE = 1e-5  # A singular value this far under the largest is float32's error.


@dataclass(frozen=True)
class Operator:
    """A matrix M known by its products: `times(X)` is M X and `transposed_times(Y)` is M' Y."""

    shape: tuple[int, int]
    times: Callable[[Floats], Floats]
    transposed_times: Callable[[Floats], Floats]

    @classmethod
    def of_table(cls, table: csr_array, workers: Workers) -> Self:
        """An (n_rows, n_columns) table. Its transpose is held too, so both products go by row."""
        product = partial(multiply, workers=workers)
        return cls(
            table.shape, partial(product, table), partial(product, transpose(table, workers))
        )

    @classmethod
    def for_one_round(cls, table: csr_array, workers: Workers) -> Self:
        """`of_table` in half the memory: each product transposes the table anew, shard by shard."""
        columns = ColumnShards.of(table, workers)
        return cls(
            table.shape,
            partial(multiply, table, workers=workers),
            partial(multiply_transposed, columns, workers=workers),
        )


@dataclass(frozen=True)
class Factors:
    """M is about `left @ diag(values) @ right.T`. Each right vector's largest entry is positive.

    Attributes:
        left, right: (n_rows, rank) and (n_columns, rank).
        values: (rank,), largest first.
    """

    left: Floats
    values: Floats
    right: Floats


def truncated_svd(
    matrix: Operator, rank: int, seed: int, workers: Workers, rounds: int = 2
) -> Factors:
    """The `rank` leading singular triples, or fewer if the matrix has fewer.

    Each of the `rounds` costs two products and brings the weaker directions closer.
    """
    width = min(rank + _EXTRA_COLUMNS, matrix.shape[0])
    left = np.random.default_rng(seed).standard_normal((matrix.shape[0], width), np.float32)
    workers.report("Factorising", 0, rounds + 1)
    for done in range(rounds):
        right = _orthonormal(matrix.transposed_times(left), workers)
        left = _orthonormal(matrix.times(right), workers)
        workers.report("Factorising", done + 1, rounds + 1)
    scaled_right = matrix.transposed_times(left)
    values, rotation = _spectrum(scaled_right, workers)
    values, rotation = values[:rank], rotation[:, :rank]
    right = transform(scaled_right, rotation / values, workers)
    signs = largest_entry_signs(right)
    right *= signs
    return Factors(transform(left, rotation * signs, workers), values.astype(np.float32), right)


def _orthonormal(tall: Floats, workers: Workers) -> Floats:
    values, rotation = _spectrum(tall, workers)
    return transform(tall, rotation / values, workers)


def _spectrum(tall: Floats, workers: Workers) -> tuple[Floats, Floats]:
    """Singular values, largest first, and right singular vectors, without null directions."""
    squares, vectors = np.linalg.eigh(gram(tall, workers))
    kept = np.flatnonzero(squares > squares.max(initial=0) * _ROUNDING_NOISE**2)[::-1]
    return np.sqrt(squares[kept]), vectors[:, kept]
