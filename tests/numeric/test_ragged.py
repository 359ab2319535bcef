"""Ragged arrays against lists of lists."""

from collections import Counter
from itertools import chain, groupby, pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wordstitch.numeric import ragged

KEYS = 6
keys = st.lists(st.integers(0, KEYS - 1), max_size=12)
rows_of_keys = st.lists(keys, max_size=6).filter(any)


def ints(values):
    return np.array(list(values), np.int32)


def flattened(rows):
    return ints(chain(*rows)), ragged.bounds_of([len(row) for row in rows])


def plain_shift(rows, offset, fill):
    return [
        row[at + offset] if 0 <= at + offset < len(row) else fill
        for row in rows
        for at in range(len(row))
    ]


@given(st.lists(keys))
def test_bounds_cut_the_flat_array_into_its_rows(rows):
    values, bounds = flattened(rows)
    assert [values[start:stop].tolist() for start, stop in pairwise(bounds)] == rows


def test_bounds_do_not_overflow_the_type_of_the_lengths():
    assert ragged.bounds_of(ints([2**30] * 4))[-1] == 2**32


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 4))))
def test_ranges_lists_the_members_of_each(spans):
    starts, stops = ints(a for a, _ in spans), ints(a + n for a, n in spans)
    expected = [(number, at) for number, (a, n) in enumerate(spans) for at in range(a, a + n)]
    assert list(zip(*ragged.ranges(starts, stops), strict=True)) == expected


@given(keys)
def test_runs_are_the_groups_of_equal_neighbours(values):
    starts, lengths = ragged.runs(ints(values))
    found = [values[start : start + n] for start, n in zip(starts, lengths, strict=True)]
    assert found == [list(run) for _, run in groupby(values)]


@given(rows_of_keys, st.integers(1, 4))
def test_values_at_offsets_stay_in_their_row(rows, window):
    values, bounds = flattened(rows)
    offsets = [offset for offset in range(-window, window + 1) if offset]
    backwards = np.arange(len(values))[::-1]
    found = ragged.at_offsets(values, bounds, backwards, ragged.window_offsets(window))
    assert found[::-1].T.tolist() == [plain_shift(rows, offset, -1) for offset in offsets]


@given(rows_of_keys, st.integers(-5, 5))
def test_shifted_fills_what_would_cross_a_bound(rows, offset):
    values, bounds = flattened(rows)
    expected = plain_shift(rows, offset, 9)
    assert ragged.shifted(values, bounds, offset, 9).tolist() == expected
    wide = ragged.shifted(np.column_stack([values, values]), bounds, offset, 9)
    assert wide.T.tolist() == [expected, expected]


@given(st.integers(1, 40), st.integers(0, 50))
def test_a_spread_sample_is_even_and_spans_the_values(length, size):
    sample = ragged.spread_sample(np.arange(length), size)
    gaps = np.diff(sample, append=length)
    assert len(sample) == min(size or length, length)
    assert sample[0] == 0
    assert 1 <= gaps.min() >= gaps.max() - 1


@given(keys)
def test_grouping_by_key_keeps_the_order_of_positions(values):
    bounds, positions = ragged.group_by_key(ints(values), KEYS)
    expected = [[at for at, value in enumerate(values) if value == key] for key in range(KEYS)]
    assert [positions[start:stop].tolist() for start, stop in pairwise(bounds)] == expected


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 49))))
def test_crosstab_counts_pairs_of_narrow_integers(pairs):
    rows, columns = np.array(pairs, np.int8).reshape(-1, 2).T
    expected = [[pairs.count((row, column)) for column in range(50)] for row in range(4)]
    assert ragged.crosstab(rows, columns, (4, 50)).tolist() == expected


@given(keys)
def test_distinct_keys_are_counted(values):
    found = zip(*ragged.count_distinct(ints(values)), strict=True)
    assert list(found) == sorted(Counter(values).items())
