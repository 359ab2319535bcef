"""The rows that every evaluation returns."""

from collections.abc import Iterable
from typing import NamedTuple

import polars as pl


class Score(NamedTuple):
    """`coverage` is the share of the set's items that the model could be asked."""

    task: str
    set: str
    measure: str
    value: float | None
    baseline: float | None
    coverage: float | None


def score_table(scores: Iterable[Score]) -> pl.DataFrame:
    """`task, set, measure, value, baseline, coverage`, a row for each score."""
    kinds = [pl.String] * 3 + [pl.Float64] * 3
    return pl.DataFrame(list(scores), list(zip(Score._fields, kinds, strict=True)), orient="row")
