"""A smoke run of the table of gaps in slots.py."""

import pytest


@pytest.mark.slow
def test_slots(smoke, model, work):
    ((content, function),) = smoke("--work", work, "--tables", "gaps")
    assert content["MRR"] > 0.2
    assert content["a function word first"] < 0.5 < function["a function word first"]
