"""The first documents of some files, read by the code that `learn` uses, but only in memory."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from wordstitch.corpus.build.documents import MANY_FILES, choose_unit, divide, document_describer
from wordstitch.corpus.build.packing import pack_shard
from wordstitch.corpus.dates import format_date
from wordstitch.corpus.units import DATE_FIELDS
from wordstitch.errors import InputError, WordstitchError
from wordstitch.readers.batching import batches
from wordstitch.readers.files import open_binary
from wordstitch.readers.formats import InputOptions, format_of
from wordstitch.readers.header import Table, field_name
from wordstitch.readers.misreading import Sample
from wordstitch.readers.records import read_rows
from wordstitch.readers.report import Report, describe
from wordstitch.readers.sources import find_sources
from wordstitch.text.passage import Break, Passage
from wordstitch.text.tokenizer import Tokenizer

_FILES = MANY_FILES + 2  # Enough to decide what a document is as `learn` would.
_DOCUMENTS, _CHARACTERS = 60, 60_000  # Read from each file.
_SHOWN, _TOKENS, _FIELDS = 12, 24, 8
_LONGEST_VALUE = 32


class Preview(NamedTuple):
    """`rows` are `document, date, fields, first tokens`."""

    rows: pl.DataFrame
    fields: list[str]
    unit: str
    notes: list[str]


def preview(paths: Sequence[Path], options: InputOptions, tokenizer: Tokenizer) -> Preview:
    report, words, outlines = Report(), [], []
    for batch in batches(_passages(paths, options, tokenizer, report), tokenizer, report):
        packed, outline, *_ = pack_shard(batch, tokenizer, not options.no_clean)
        ids, types = packed.named["tokens"]
        words += types.gather(ids).to_list()
        outlines.append(outline)
    notes = [f"Skipped {describe(row)}." for row in report.skipped.rows()]
    if not words:
        raise InputError(" ".join(["No text was found in these files.", *notes]))
    outline = outlines[0].followed_by(*outlines[1:])
    has_text = np.diff(outline.documents) > 0
    # What is left over of a metadata table says nothing here, where most files are not read.
    described = document_describer(options, tokenizer.options.language, report)
    outline = replace(
        outline,
        documents=np.unique(outline.documents),
        fields=described(outline.fields.filter(has_text)),
        divisible=outline.divisible[has_text],
    )
    notes += [
        f"Noted {describe(row)}." for row in report.noted.rows() if "metadata" not in row["reason"]
    ]
    unit = choose_unit(outline, options)
    outline = divide(outline, unit)
    fields = outline.fields
    names = [name for name in fields.columns if fields[name].count()]
    shown = [name for name in names if name not in ("id", "file", *DATE_FIELDS)][:_FIELDS]
    described_as = [
        [f"{name}: {_cut(str(row[name]))}" for name in shown if row[name]]
        for row in fields.iter_rows(named=True)
    ]
    spans = pairwise(outline.documents.tolist())
    rows = pl.DataFrame(
        {
            "document": fields["id"],
            "date": [format_date(*row) for row in fields["year", "month", "day"].iter_rows()],
            "fields": pl.Series(described_as, dtype=pl.List(pl.String)),
            "first tokens": [words[start : min(start + _TOKENS, stop)] for start, stop in spans],
        }
    )
    # One document of each file, before a second of any.
    turns = fields.select(pl.int_range(pl.len()).over("file")).to_series()
    return Preview(rows[np.sort(np.argsort(turns, kind="stable")[:_SHOWN])], names, unit, notes)


def _passages(
    paths: Sequence[Path], options: InputOptions, tokenizer: Tokenizer, report: Report
) -> Iterator[Passage]:
    for source in islice(find_sources(iter(paths), options, report), _FILES):
        documents = size = 0
        sample = Sample()
        for passage in source.read(report):
            documents += passage.opens is Break.DOCUMENT
            if documents > _DOCUMENTS or size > _CHARACTERS * (1 + 9 * (documents < _SHOWN)):
                break
            if not sample.is_full:
                sample.add(passage)
            if passage.opens is Break.DOCUMENT:
                passage.fields = {"file": source.name or ""} | (passage.fields or {})
            passage.text = passage.text[: _CHARACTERS if passage.tokens is None else None]
            size += len(passage.text) + 6 * len(passage.tokens or ())
            yield passage
        if note := sample.note(tokenizer.options):
            report.noted.add(note, source.name or "")


def table_columns(path: Path, encoding: str) -> list[str]:
    """Those of a table, the one with the longest values first. Or none, if it is unreadable."""
    with suppress(WordstitchError, csv.Error, LookupError, OSError):
        rows = list(islice(_rows(path, encoding), _SHOWN))
        names = [name for name in rows[0] if name]
        names.sort(key=lambda name: -sum(_text_length(row.get(name)) for row in rows))
        return [*map(field_name, names)]
    return []


def _text_length(value: object) -> int:
    items = value if isinstance(value, list) else [value]
    return sum(len(item) for item in items if isinstance(item, str))


def _cut(value: str) -> str:
    return value if len(value) <= _LONGEST_VALUE else value[:_LONGEST_VALUE] + "…"


def _rows(path: Path, encoding: str) -> Iterator[Mapping[str, Any]]:
    format = format_of(path)
    if format in ("jsonl", "parquet"):
        yield from (row for _, row in read_rows(Table(path, encoding, [], "", Report()), format))
    elif format in ("csv", "tsv"):
        with open_binary(path) as file:
            start = file.read(100_000).decode(encoding, "replace")
        header = start.partition("\n")[0]
        yield from csv.DictReader(io.StringIO(start), delimiter=max(",;\t", key=header.count))
