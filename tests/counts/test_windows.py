from itertools import pairwise
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordstitch.counts import windows
from wordstitch.counts.table import marginals
from wordstitch.counts.windows import SKIP, bag_slots, count_contexts, positional_slots

TYPES = 7


def naive_counts(tokens, bounds, rows, contexts, slots):
    table = np.zeros((max(rows) + 1, max(slot.base + slot.width for slot in slots)))
    for start, stop in pairwise(bounds):
        unit = [token for token in tokens[start:stop] if contexts[token] != SKIP]
        for at, token in enumerate(unit):
            for slot in slots:
                if rows[token] >= 0 and 0 <= at + slot.offset < len(unit):
                    context = contexts[unit[at + slot.offset]]
                    if 0 <= context < slot.width:
                        table[rows[token], slot.base + context] += slot.weight
    return table


def per_type(least):
    return st.lists(st.integers(least, TYPES - 1), min_size=TYPES, max_size=TYPES)


@pytest.mark.slow
@given(
    paragraphs=st.lists(st.lists(st.integers(0, TYPES - 1), min_size=1, max_size=30), min_size=1),
    rows=per_type(-1).filter(lambda rows: max(rows) >= 0),
    contexts=per_type(SKIP),
    window=st.integers(1, 6),
    offsets=st.lists(st.sampled_from([-3, -2, -1, 1, 2]), unique=True),
    block=st.sampled_from([3, 16, 1000]),
)
def test_counts_equal_a_naive_counter(workers, paragraphs, rows, contexts, window, offsets, block):
    tokens = np.concatenate(paragraphs)
    bounds = np.cumsum([0, *map(len, paragraphs)])
    slots = bag_slots(window, 5, decay=1) + positional_slots(offsets, 70, base=5)
    with patch.multiple(windows, BLOCK_TOKENS=block, _SHARD_CELLS=64):
        table = count_contexts(tokens, bounds, np.array(rows), np.array(contexts), slots, workers)
    expected = naive_counts(tokens, bounds, rows, contexts, slots)
    np.testing.assert_allclose(table.toarray(), expected, rtol=1e-5)
    assert table.has_canonical_format
    for found, axis in zip(marginals(table, workers), (1, 0), strict=True):
        np.testing.assert_allclose(found, expected.sum(axis), rtol=1e-5)


def test_counting_goes_past_what_float32_can_count(workers):
    size = 2**24 + 1001
    zero = np.zeros(1, int)
    slots = positional_slots([1], 1)
    table = count_contexts(
        np.zeros(size, np.int32), np.array([0, size]), zero, zero, slots, workers
    )
    assert table[0, 0] == size - 1
