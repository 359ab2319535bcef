"""A smoke run of benchmarks/senses_sampling.py."""

import pytest


@pytest.mark.slow
def test_senses_sampling(smoke, model):
    lists = {"PAIRS": "with+ship cow+judge", "AMBIGUOUS": "hay with cow"}
    costs, rare, [stability] = smoke("--model", model, SHARES=[0.4, 0.01], DRAWS=2, **lists)
    assert [row["word"] for row in costs] == ["first", "median", "slowest"]
    assert rare[0]["found"] > rare[1]["found"] == 0
    assert stability["mean adjusted Rand"] > 0.9
