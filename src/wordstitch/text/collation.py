"""Alphabetical order by language: the Unicode Collation Algorithm with CLDR's tailorings."""

from functools import cache

import numpy as np
import polars as pl
lazy import duckdb

from wordstitch.arrays import Ints

_RANK_QUERY = """
SELECT dense_rank() OVER (ORDER BY icu_sort_key(word, $language), word) - 1 AS rank
FROM unnest($words::VARCHAR[]) WITH ORDINALITY AS words(word, row_index)
ORDER BY row_index
"""


def compute_collation_ranks(words: pl.Series, language: str | None) -> Ints:
    """Return (n_words,) dense ranks from 0 in the alphabetical order of `language`.

    None, or a language with no tailoring, gives the root order, in which accents and case only
    break ties.
    """
    parameters = {"words": words.to_list(), "language": language or "und"}
    with _connect_database().cursor() as cursor:
        return np.asarray(cursor.execute(_RANK_QUERY, parameters).fetchnumpy()["rank"])


@cache
def _connect_database() -> duckdb.DuckDBPyConnection:
    """Return an in-memory database. DuckDB's wheels include `icu`, so nothing is downloaded."""
    return duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
