"""The solvers of PCA against each other, and against a known answer."""

import numpy as np
import pytest

from wordstitch.numeric.pca import largest_entry_signs, pca

SOLVERS = ["eigh", "partial", "einsum", "svd"]
VALUES = np.array([9, 7, 4, 2, 1, 0.5])


def rows_and_axes(values):
    rng = np.random.default_rng(0)
    left, axes = (np.linalg.qr(rng.standard_normal((n, len(values))))[0] for n in (40, len(values)))
    return left * values @ axes.T, axes


def signed(axes):
    return axes * largest_entry_signs(axes)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("k", [None, 1, 4, 9])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-10), (np.float32, 1e-3)])
def test_each_solver_finds_the_planted_axes(solver, k, dtype, tolerance):
    rows, axes = rows_and_axes(VALUES)
    found = pca(rows.astype(dtype), k, solver=solver)
    np.testing.assert_allclose(found.values, VALUES[:k], atol=tolerance)
    np.testing.assert_allclose(signed(found.axes), signed(axes[:, :k]), atol=tolerance)


@pytest.mark.parametrize("solver", SOLVERS)
def test_weights_act_as_repeated_rows_do_under_the_svd(solver):
    rows, weights = rows_and_axes(VALUES)[0], np.arange(40) % 4
    found = pca(rows, 3, weights=weights.astype(float), solver=solver)
    expected = pca(rows.repeat(weights, axis=0), 3, solver="svd")
    np.testing.assert_allclose(found.values, expected.values)
    np.testing.assert_allclose(signed(found.axes), signed(expected.axes), atol=1e-10)


@pytest.mark.parametrize("solver", SOLVERS)
def test_null_directions_have_the_value_zero(solver):
    values = np.array([3.0, 1, 0, 0, 0, 0])
    found = pca(rows_and_axes(values)[0], 6, solver=solver)
    np.testing.assert_allclose(found.values, values, atol=1e-6)


def test_the_svd_keeps_a_value_whose_square_is_lost_in_rounding():
    values = np.array([1, 1e-10])
    np.testing.assert_allclose(pca(rows_and_axes(values)[0], solver="svd").values, values, 1e-4)


def test_signs_make_the_largest_entry_positive():
    assert largest_entry_signs(np.array([[1.0, -3, 0], [-2, 4, 0]])).tolist() == [-1, 1, 1]
