"""Searches in polars-corpus, timed in its own process."""

import math
import timeit
from pathlib import Path

import polars as pl
import polars_corpus


def time_query(corpus: pl.DataFrame, query: str) -> float:
    """Return the least seconds of three searches, or infinity if `corpus` has the wrong dtype."""
    timer = timeit.Timer(lambda: polars_corpus.search_cqp(corpus, query, None))
    try:
        return min(timer.repeat(3, number=1))
    except pl.exceptions.PolarsError:
        return math.inf


def time_queries(tokens: Path, queries: list[str]) -> list[float]:
    """Return each query's seconds on a Parquet file, as strings or categoricals if faster."""
    strings = pl.read_parquet(tokens)
    corpora = strings, strings.cast(pl.Categorical)
    return [min(time_query(corpus, query) for corpus in corpora) for query in queries]
