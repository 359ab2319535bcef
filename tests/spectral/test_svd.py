import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, random_array

from wordstitch.counts.table import first_rows, transpose
from wordstitch.spectral.product import multiply
from wordstitch.spectral.svd import Operator, truncated_svd
from wordstitch.spectral.weighting import scale_cells, weigh_ppmi

sizes = st.integers(1, 60)


def sparse(height, width, seed=0, density=0.4):
    return random_array((height, width), density=density, dtype="f4", rng=seed, format="csr")


@given(sizes, sizes, st.integers(1, 180), st.integers(0, 99))
def test_products_and_transposes_equal_dense_ones(workers, height, width, rank, seed):
    table = sparse(height, width, seed)
    dense = np.random.default_rng(seed).standard_normal((width, rank))
    np.testing.assert_allclose(multiply(table, dense, workers), table.toarray() @ dense, atol=1e-4)
    np.testing.assert_array_equal(transpose(table, workers).toarray(), table.toarray().T)
    np.testing.assert_array_equal(first_rows(table, rank).toarray(), table.toarray()[:rank])


def test_a_product_of_many_tiles(workers):
    table, dense = sparse(50, 4000), np.random.default_rng(0).standard_normal((4000, 105))
    np.testing.assert_allclose(multiply(table, dense, workers), table @ dense, atol=1e-3)


@pytest.mark.parametrize("shape", [(300, 120), (120, 300), (20, 25)])
def test_the_svd_agrees_with_a_dense_one(workers, shape):
    rng = np.random.default_rng(0)
    left, _, right = np.linalg.svd(rng.standard_normal(shape), full_matrices=False)
    values = 0.85 ** np.arange(min(shape))
    table = csr_array((left * values @ right).astype("f4"))
    factors = truncated_svd(Operator.of_table(table, workers), 10, 0, workers)
    signs = np.sign(right[np.arange(10), np.abs(right[:10]).argmax(axis=1)])
    np.testing.assert_allclose(factors.values, values[:10], rtol=1e-4)
    np.testing.assert_allclose(factors.right, right[:10].T * signs, atol=1e-4)
    np.testing.assert_allclose(factors.left, left[:, :10] * signs, atol=1e-4)


@pytest.mark.parametrize("rank", [0, 1, 3])
def test_a_matrix_of_low_rank_gives_fewer_factors(workers, rank):
    dense = np.random.default_rng(1).random((40, rank)) @ np.random.default_rng(2).random(
        (rank, 30)
    )
    factors = truncated_svd(
        Operator.of_table(csr_array(dense, dtype="f4"), workers), 20, 0, workers
    )
    assert len(factors.values) == rank
    np.testing.assert_allclose(factors.left * factors.values @ factors.right.T, dense, atol=1e-4)


def test_weightings_follow_their_formulas(workers):
    table = sparse(30, 20) * 50
    counts, by_row, by_column = table.toarray(), np.arange(30.0), np.arange(20.0)
    scaled = table.copy()
    scale_cells(scaled, by_row, by_column, workers, root=True)
    np.testing.assert_allclose(scaled.toarray(), counts**0.5 * np.outer(by_row, by_column), 1e-5)
    weigh_ppmi(table, workers)
    smoothed = counts.sum(axis=0) ** 0.75
    ratios = counts / counts.sum(axis=1, keepdims=True) / (smoothed / smoothed.sum())
    np.testing.assert_allclose(table.toarray(), np.log(np.maximum(ratios, 1)), atol=1e-5)
