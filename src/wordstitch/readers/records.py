"""Tables of documents: JSON, CSV, TSV, Parquet, workbooks, and rows given from Python."""

import ast
import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from wordstitch.errors import InputError
from wordstitch.options import split_list
from wordstitch.readers.delimited import read_delimited
from wordstitch.readers.files import STDIN, name_of, open_binary
from wordstitch.readers.header import Table, field_name
from wordstitch.readers.json_records import json_rows as json_rows
from wordstitch.readers.options import InputFile
from wordstitch.readers.spreadsheet import sheet_rows
from wordstitch.text.passage import Break, Passage

NumberedRows = Iterator[tuple[int | str, Mapping[str, Any]]]
TABLE_FORMATS = ("csv", "tsv", "xlsx", "jsonl", "parquet")
_PARQUET_ROWS = 2000
_ESCAPE = r"""\\[\\'"nrtxuU]"""
_QUOTED = rf"""(?:'(?:[^'\\\n]|{_ESCAPE})*+'|"(?:[^"\\\n]|{_ESCAPE})*+")"""
_LIST_OF_STRINGS = re.compile(rf"\[\s*(?:{_QUOTED}(?:\s*,\s*{_QUOTED})*+)?\s*\]\s*")


def table_reader(format: str) -> Callable[[InputFile], Iterator[Passage]]:
    """The reader of a table that has a document in each row."""

    def read(file: InputFile) -> Iterator[Passage]:
        options, text_field = file.options, field_name(file.options.text_field)
        remedy = (
            "Name the column that holds the text with --text-field, or if there is no header, "
            "name them all, as in --columns id,text."
        )
        columns = split_list(options.columns or "", keep_blank=True)
        table = Table(file.path, options.encoding, [text_field], remedy, file.report, columns)
        has_only_text = format not in ("jsonl", "parquet")
        rows: NumberedRows = (
            json_rows(file.path, options.encoding, bare=text_field)
            if format == "jsonl"
            else read_rows(table, format)
        )
        if options.tier or "tier" in map(field_name, columns):
            rows = _of_tiers(rows, file)
        for number, row in rows:
            place = f"{file.name}:{number}"
            passage = identified(row_passage(row, text_field, place), place)
            if has_only_text and passage.text.startswith("[") and _read_list(passage):
                file.report.noted.add("texts written as Python lists, read as their items", place)
            yield passage

    return read


def read_rows(table: Table, format: str) -> NumberedRows:
    """Each row of a table with its line or row number."""
    if format == "jsonl":
        return json_rows(table.path, table.encoding)
    if format == "parquet":
        return _parquet_rows(table.path)
    if format == "xlsx":
        return sheet_rows(table)
    return read_delimited(table, "\t" if format == "tsv" else ",")


def identified(passage: Passage, otherwise: str) -> Passage:
    """With an `id`. R's text packages call it `doc_id`."""
    fields = passage.fields or {}
    passage.is_numbered = fields.keys().isdisjoint(("id", "doc_id"))
    passage.fields = {"id": fields.get("doc_id", otherwise)} | fields
    return passage


def _of_tiers(rows: NumberedRows, file: InputFile) -> NumberedRows:
    """A transcript exported as a table has its translations and glosses in rows of their own."""
    chosen = set(split_list(file.options.tier or ""))
    tiers: dict[str, None] = {}
    for number, row in rows:
        fields = as_fields(row)
        tier, speaker = fields.get("tier", ""), fields.get("speaker", "")
        tiers[tier] = None
        if not (chosen and (tier or speaker)) or chosen & {tier, tier.partition("@")[0], speaker}:
            yield number, row
        else:
            reason = f"rows of {tier or speaker}, which --tier leaves out"
            file.report.skipped.add(reason, f"{file.name}:{number}")
    if not chosen and len(tiers) > 1:
        raise InputError(
            f"{name_of(file.path)} has several tiers: {', '.join(tiers)}. Choose with --tier."
        )


def _read_list(passage: Passage) -> bool:
    """pandas saves a column of token lists as `['boats', 'leave']`. Says whether this was one."""
    if not _LIST_OF_STRINGS.fullmatch(passage.text):
        return False
    try:
        items: list[str] = ast.literal_eval(passage.text.strip())
    except SyntaxError, ValueError:
        return False
    if 2 * sum(" " in item.strip() for item in items) > len(items):
        passage.text = "\n".join(items)  # Sentences, not tokens.
    else:
        passage.text, passage.tokens = "", items
    return True


def _parquet_rows(path: Path) -> NumberedRows:
    source: Path | bytes = path
    if path == STDIN or not path.is_file():
        with open_binary(path) as file:
            source = file.read()
    try:
        batches = pl.scan_parquet(source, glob=False).collect_batches(chunk_size=_PARQUET_ROWS)
        yield from enumerate((row for rows in batches for row in rows.iter_rows(named=True)), 1)
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"Cannot read {name_of(path)} as Parquet: {error}") from error


def as_fields(row: Mapping[Any, Any]) -> dict[str, str]:
    """A row's values as text. Missing and blank values are left out."""
    written = ((field_name(name), _as_text(value)) for name, value in row.items())
    return {name: value for name, value in written if value}


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if _is_missing(value):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def row_passage(row: Mapping[Any, Any], text_field: str, place: str) -> Passage:
    """The document in one row. Its text is a string, or a list of tokens."""
    others = {field_name(name): value for name, value in row.items()}
    if text_field not in others:
        raise InputError(
            f"{place}: there is no field {text_field!r}, only {', '.join(map(repr, others))}. "
            "Name the one that holds the text with --text-field."
        )
    text = others.pop(text_field)
    passage = Passage(Break.DOCUMENT, fields=as_fields(others), place=place)
    if isinstance(text, str):
        passage.text = text
    elif isinstance(text, list | tuple) and all(isinstance(token, str) for token in text):
        passage.tokens = list(text)
    elif isinstance(text, int | float) or text is None:
        passage.text = _as_text(text)
    else:
        raise InputError(
            f"{place}: the text must be a string or a list of strings, not {repr(text)[:80]}."
        )
    return passage
