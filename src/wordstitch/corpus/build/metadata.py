"""Joining tables of further fields to the documents."""

import unicodedata
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import polars as pl

from wordstitch.errors import InputError
from wordstitch.readers.files import uncompressed_name
from wordstitch.readers.formats import InputOptions, format_of, metadata_tables
from wordstitch.readers.header import Table, field_name
from wordstitch.readers.records import TABLE_FORMATS, as_fields, read_rows
from wordstitch.readers.report import UNMATCHED_METADATA, Report

_KEYS = (
    "file", "filename", "file_name", "file name", "fileid", "path", "name",
    "id", "doc_id", "xmlid", "xml:id", "xml_id",
)  # fmt: skip
_REMEDY = "Give the table a column named file, holding each file's name."


class Metadata(NamedTuple):
    """The rows of the tables that have the same columns, and the file of each row."""

    rows: pl.DataFrame
    files: pl.Series


def fields_table(rows: list[dict[str, str]]) -> pl.DataFrame:
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {name: [row.get(name) for row in rows] for name in names}
    try:
        return pl.DataFrame(columns, dict.fromkeys(names, pl.String))
    except UnicodeEncodeError as error:
        raise InputError(
            f"The file name or field {error.object[:80]!a} is not valid Unicode. Mend or rename it."
        ) from error


def read_metadata(options: InputOptions, report: Report) -> list[Metadata]:
    """Tables with the same columns, such as one per sitting, are stacked to be joined at once."""
    alike: dict[frozenset[str], list[Metadata]] = {}
    for path in metadata_tables(options):
        format = next((name for name in TABLE_FORMATS if name == format_of(path)), "csv")
        read = read_rows(Table(path, options.encoding, _keys(options), _REMEDY, report), format)
        rows = fields_table([as_fields(row) for _, row in read])
        if not set(_keys(options)) & set(rows.columns):
            raise InputError(f"{path} names no documents. {_REMEDY}")
        files = pl.repeat(str(path), len(rows), eager=True)
        alike.setdefault(frozenset(rows.columns), []).append(Metadata(rows, files))
    return [
        Metadata(
            pl.concat([one.rows for one in tables], how="diagonal"),
            pl.concat([one.files for one in tables]),
        )
        for tables in alike.values()
    ]


def join_metadata(
    fields: pl.DataFrame, tables: list[Metadata], options: InputOptions, report: Report
) -> pl.DataFrame:
    """Add each table's columns, by whichever of its key columns names the most documents."""
    joins = [(table, *_best_key(fields, table, options)) for table in tables]
    is_matched = pl.select(pl.any_horizontal(rows.is_not_null() for *_, rows in joins)).to_series()
    if not is_matched.any():
        table, key, _ = joins[0]
        raise InputError(
            f"No row of {table.files[0]} matches a document: its column {key!r} has "
            f"{table.rows[key][0]!r}, and the first document is {fields['id'][0]!r}. {_REMEDY}"
        )
    if len(unmatched := fields["id"].filter(~is_matched)):
        report.noted.add("documents without metadata", *unmatched[:3], count=len(unmatched))
    added: dict[str, pl.Series] = {}
    for table, key, rows in joins:
        _check_keys(table, key, rows, report)
        for column in _columns_for(table.rows, key, rows):
            earlier = added.get(column.name, column)
            if len(differing := fields["id"].filter(earlier != column)):
                reason = f"documents whose {column.name} differs between tables; the later is kept"
                report.noted.add(reason, *differing[:3], count=len(differing))
            added[column.name] = column.fill_null(earlier)
    return fields.with_columns(
        column.fill_null(fields[name]) if name in fields else column
        for name, column in added.items()
    )


def _keys(options: InputOptions) -> tuple[str, ...]:
    return (field_name(options.id_field), *_KEYS) if options.id_field else _KEYS


def _best_key(
    fields: pl.DataFrame, table: Metadata, options: InputOptions
) -> tuple[str, pl.Series]:
    keys = [key for key in _keys(options) if key in table.rows]
    matches = {key: _rows_for(fields, table.rows[key]) for key in keys}
    return min(matches.items(), key=lambda match: match[1].null_count())


def _check_keys(table: Metadata, key: str, rows: pl.Series, report: Report) -> None:
    """Refuse two rows for one document, and report the rows that are for none."""
    keys = table.rows[key].str.normalize("NFC")
    if len(repeated := keys.filter(keys.is_duplicated()).drop_nulls()):
        files = table.files.filter(keys == repeated[0]).unique(maintain_order=True)
        verb = "has" if len(files) == 1 else "have"
        raise InputError(f"{' and '.join(files)} {verb} two rows for {repeated[0]!r}. Keep one.")
    unused = keys.filter(~pl.int_range(len(keys), eager=True).is_in(rows.implode()))
    if len(unused):
        names = unused.drop_nulls()[:3]
        report.skipped.add(UNMATCHED_METADATA, *names, count=len(unused))


def _columns_for(table: pl.DataFrame, key: str, rows: pl.Series) -> list[pl.Series]:
    """The table's other columns, with a value for each document."""
    # The id of a whole file would give all its chapters one name.
    is_shared = rows.drop_nulls().is_duplicated().any()
    return [
        column.gather(rows).alias("file_id" if column.name == "id" and is_shared else column.name)
        for column in table
        if column.name != key
    ]


def _rows_for(fields: pl.DataFrame, keys: pl.Series) -> pl.Series:
    """The table's row for each document, by its id, its work's xml:id, or its file's name."""
    # macOS spells the ë of a file's name as two characters, and a spreadsheet as one.
    written = enumerate(keys.str.normalize("NFC"))
    row_of = {key.replace("\\", "/"): row for row, key in written if key is not None}
    row_of = {PurePosixPath(key).name: row for key, row in row_of.items()} | row_of

    def row_of_file(file: str) -> int | None:
        file = unicodedata.normalize("NFC", file)
        plain = uncompressed_name(Path(file))
        stem = (plain.parent / plain.stem).as_posix()
        names = (file, plain.as_posix(), stem, Path(file).name, plain.name, plain.stem)
        return next((row_of[name] for name in names if name in row_of), None)

    ids = fields["id"].str.normalize("NFC")
    rows = ids.replace_strict(row_of, default=None, return_dtype=pl.Int64)
    if "xmlid" in fields:
        works = fields["xmlid"].cast(pl.String).str.normalize("NFC")
        rows = rows.fill_null(works.replace_strict(row_of, default=None, return_dtype=pl.Int64))
    if "file" not in fields:
        return rows
    by_file = {file: row_of_file(file) for file in fields["file"].drop_nulls().unique()}
    return rows.fill_null(fields["file"].replace_strict(by_file, default=None).cast(pl.Int64))
