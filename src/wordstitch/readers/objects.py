"""Documents given from Python: texts, dicts, token lists and DataFrames."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from wordstitch.errors import InputError
from wordstitch.readers.records import identified, row_passage
from wordstitch.text.passage import Passage


def items_of(given: Any) -> Iterable[Any]:
    """The items of an iterable; for a polars or pandas DataFrame, its rows as dicts."""
    if isinstance(given, pl.LazyFrame):
        return (row for rows in given.collect_batches() for row in rows.iter_rows(named=True))
    if isinstance(given, pl.DataFrame):
        return given.iter_rows(named=True)
    if hasattr(given, "itertuples"):
        rows = given.astype(object).where(given.notna(), None).itertuples(index=False, name=None)
        return (dict(zip(given.columns, row, strict=True)) for row in rows)
    if isinstance(given, Mapping | bytes | set | frozenset) or not isinstance(given, Iterable):
        raise InputError(
            f"Cannot read a {type(given).__name__}. Give a path, a DataFrame, or an ordered "
            "iterable of paths, texts, dicts or token lists."
        )
    return given


def read_objects(items: Iterable[tuple[int, Any]], text_field: str) -> Iterator[Passage]:
    for number, item in items:
        if isinstance(item, Mapping):
            row = item
        elif isinstance(item, Iterable) and not isinstance(item, str | bytes):
            row = {text_field: list(item)}
        else:
            row = {text_field: item}
        yield identified(row_passage(row, text_field, f"item {number}"), str(number))
