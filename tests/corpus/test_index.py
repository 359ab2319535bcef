"""Each way to find a word's positions, against comparing every token."""

import numpy as np
import pytest

from wordstitch.corpus import index
from wordstitch.corpus.index import Index

TYPES = 30  # The last is never used.
TOKENS = (np.random.default_rng(0).zipf(1.4, 5000) % (TYPES - 1)).astype(np.int32)
POSITIONS = [[at for at, token in enumerate(TOKENS.tolist()) if token == t] for t in range(TYPES)]


@pytest.fixture
def words(monkeypatch):
    """An index that works in several shards and batches."""
    for name, value in {"_SHARD_TOKENS": 700, "_BATCH_POSITIONS": 400, "_LOTS": 1009}.items():
        monkeypatch.setattr(index, name, value)
    return Index(TOKENS, np.bincount(TOKENS, minlength=TYPES))


@pytest.mark.parametrize("most_indexed", [10, 10_000])
def test_positions_are_the_same_before_and_after_indexing(words, most_indexed, monkeypatch):
    monkeypatch.setattr(index, "_SCANS_BEFORE_INDEXING", TYPES)
    monkeypatch.setattr(index, "_MOST_INDEXED", most_indexed)
    for _ in range(2):
        assert [words.positions(t).tolist() for t in range(TYPES)] == POSITIONS
    assert ("_whole" in vars(words)) == (most_indexed > len(TOKENS))


@pytest.mark.parametrize("type_ids", [[], [4], [29, 3, 1, 17, 2], list(range(TYPES))])
def test_each_yields_the_types_in_the_order_asked(words, type_ids, workers):
    found = words.each(np.array(type_ids, int), workers.map)
    assert [positions.tolist() for positions in found] == [POSITIONS[t] for t in type_ids]


def test_a_sample_is_about_the_size_asked_whichever_others_are_asked_for(words):
    common, rare = words.sample(np.array([1, 20]), about=200)
    assert len(POSITIONS[1]) > 1000
    assert 140 < len(common) < 260
    assert common.tolist() == sorted(set(common) & set(POSITIONS[1]))
    assert 0.4 < np.mean(common < len(TOKENS) / 2) < 0.6
    assert rare.tolist() == POSITIONS[20]
    assert words.sample(np.array([2, 1]), about=200)[1].tolist() == common.tolist()
