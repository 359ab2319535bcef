"""Keeping out of a model the names of what it does not hold.

A model travels. Its reading report counts what was left out; the names are shown once, by the run
that read them.
"""

from collections.abc import Mapping
from typing import Any

import polars as pl

from wordstitch.corpus.build.source_names import identify_documents
from wordstitch.readers.report import UNSTORED_EXAMPLES


def redact_report(rows: list[dict[str, Any]], is_filtered: bool = False) -> list[dict[str, Any]]:
    """Return report `rows` without the examples that name input outside the model.

    If documents or fields were dropped (`is_filtered`), any example may come from those.
    """
    return [
        row | {"examples": []} if is_filtered or row["reason"] in UNSTORED_EXAMPLES else row
        for row in rows
    ]


def redact_facts(facts: Mapping[str, Any]) -> dict[str, Any]:
    """Return the redacted report of a stored corpus, which an older release stored in full."""
    is_filtered = bool(facts.get("where") or facts["options"].get("fields"))
    return {name: redact_report(facts[name], is_filtered) for name in ("skipped", "noted")}


def redact_sources(sources: pl.DataFrame, fields: pl.DataFrame) -> pl.DataFrame:
    """Return `sources` with null for each file name that no row of `fields` shows."""
    visible_names = identify_documents(fields, sources["file"])["file"].drop_nulls().implode()
    return sources.with_columns(pl.when(pl.col("file").is_in(visible_names)).then("file"))
