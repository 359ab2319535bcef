import numpy as np
import pytest

from wordstitch.counts import sorting
from wordstitch.counts import table as tables
from wordstitch.numeric.ragged import crosstab
from wordstitch.spectral.product import multiply, multiply_transposed


@pytest.fixture(params=range(3))
def counted(request, workers, monkeypatch):
    """A table of Zipfian pairs in small shards, one of them empty; and the same counted densely."""
    monkeypatch.setattr(sorting, "_RANGE_KEYS", 300)
    monkeypatch.setattr(tables, "SHARD_CELLS", 40)
    monkeypatch.setattr(tables, "_CELLS_PER_CUT", 1)
    rows, columns = np.random.default_rng(request.param).zipf(1.4, (2, 3000)) % [[28], [47]]
    shards, shape = [slice(0, 1000), slice(0, 0), slice(1000, 1001), slice(1001, None)], (30, 50)
    table = sorting.count_in_shards(
        lambda at: (rows[at], columns[at]), shards, shape, len(rows), workers
    )
    return table, crosstab(rows, columns, shape)


def test_counting_in_shards_equals_counting_at_once(counted):
    table, dense = counted
    assert table.has_canonical_format
    np.testing.assert_array_equal(table.toarray(), dense)


def test_regrouped_columns_are_added_or_left_out(counted, workers):
    (table, dense), rows = counted, np.array([3, 0, 29, 1])
    groups = np.arange(50) % 7 - 1
    found = tables.regrouped(table, rows, groups.take, 6, workers)
    np.testing.assert_array_equal(found.toarray(), dense[rows] @ (groups[:, None] == range(6)))


def test_transposing_shard_by_shard_gives_the_same_product(counted, workers):
    table, dense = counted
    right = np.random.default_rng(0).standard_normal((30, 9), np.float32)
    shards = tables.ColumnShards.of(table, workers)
    found = multiply_transposed(shards, right, workers)
    assert len(shards.shards) > 3
    np.testing.assert_allclose(found, dense.T @ right, atol=1e-3)
    np.testing.assert_array_equal(found, multiply(tables.transpose(table, workers), right, workers))
