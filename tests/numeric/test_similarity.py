"""The searches for the k highest scores, against sorting everything."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordstitch.numeric.similarity import dot_products, top_k, top_k_cosine, unit_rows


@given(st.lists(st.integers(-3, 3)), st.integers(0, 8), st.lists(st.integers(0, 8), max_size=3))
def test_top_k_is_the_start_of_a_stable_sort(scores, k, exclude):
    ranked = sorted(range(len(scores)), key=lambda at: -scores[at])
    expected = [at for at in ranked if at not in exclude][: k or None]
    assert top_k(np.array(scores, float), k, exclude).tolist() == expected


@pytest.mark.parametrize("k", [1, 2, 7, 17])
def test_top_k_cosine_finds_the_nearest_that_are_not_excluded(k):
    rng = np.random.default_rng(k)
    candidates = unit_rows(rng.standard_normal((20, 5)))
    queries = candidates + 0.1 * rng.standard_normal((20, 5))
    exclude = np.column_stack([np.arange(20), rng.integers(-1, 3, 20), np.full(20, -1)])
    found = top_k_cosine(queries, candidates, k, exclude)
    for query, banned, best, scores in zip(queries, exclude, *found, strict=True):
        products = {at: query @ one for at, one in enumerate(candidates) if at not in banned}
        expected = sorted(products.items(), key=lambda item: -item[1])[:k]
        assert dict(zip(best, scores, strict=True)) == pytest.approx(dict(expected))


def test_unit_rows_keep_their_direction_and_type_and_zero_stays_zero():
    rows = unit_rows(np.array([[[3, -4], [0, 0]], [[0, 2], [5, 12]]], np.float32))
    assert rows.dtype == np.float32
    np.testing.assert_allclose(rows, [[[0.6, -0.8], [0, 0]], [[0, 1], [5 / 13, 12 / 13]]], 1e-6)


def test_dot_products_equal_the_matrix_product():
    vectors = np.random.default_rng(0).standard_normal((9, 4))
    np.testing.assert_allclose(dot_products(vectors, vectors[2]), vectors @ vectors[2])
