"""The documents' fields. They can outweigh the text, so they are never all held at once."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.errors import InputError
from wordstitch.readers.header import field_name
from wordstitch.store.part import Part
from wordstitch.store.part_writer import PartWriter, write_parquet

CITING = ("id", "year", "month", "day")
FILE_SERIES = "file name without digits"
"""A derived field, which `Dickens_01.txt` and `Dickens_02.txt` share."""
TABLE_BYTES = pl.sum_horizontal(pl.len() * 16, pl.col(pl.String).str.len_bytes().cast(int).sum())
"""An estimate of a field table's size in memory."""
_ROW = "ROW"  # No field has this name, as theirs are in lower case.
_PIECE_BYTES = 1 << 21
_MAX_CATEGORY_BYTES = 1000  # A longer value is a text, which is not worth normalising.


def normalize_values(values: pl.Series) -> pl.Series:
    """Return the keys by which field values compare: NFC, lower case and single plain spaces.

    A blank value has the key null.
    """
    keys = values.cast(pl.String).str.to_lowercase()
    # Most values are plain ASCII, and skip the slow steps.
    indices = keys.str.contains("[^ -~]|  |^ | $|^$").arg_true()
    spaced = keys.gather(indices).str.replace_all(r"\s+", " ").str.strip_chars()
    return keys.scatter(indices, spaced.str.normalize("NFC").replace("", None))


def normalize_texts(texts: Sequence[str]) -> list[str]:
    """Return the `normalize_values` key of each text, with "" for a blank one."""
    return normalize_values(pl.Series(values=texts, dtype=pl.String)).fill_null("").to_list()


def _hash_values(values: pl.Series) -> pl.Series:
    """Return a hash of each `normalize_values` key, or of a long text as it is; null for none."""
    is_text = values.str.len_bytes() > _MAX_CATEGORY_BYTES
    keys = normalize_values(values.set(is_text, None)).zip_with(~is_text, values)
    return keys.hash().set(keys.is_null(), None)


class Fields:
    """A row per document: `id`, `year`, `month`, `day`, and its other fields as text."""

    def __init__(self, part: Part) -> None:
        self._part = part
        self.names: list[str] = part.facts["fields"]
        self._codes: dict[str, Ints] = {}

    @cached_property
    def citing(self) -> pl.DataFrame:
        """`id, year, month, day`."""
        return self._part.table("fields", lambda rows: rows.select(CITING))

    def table(self) -> pl.DataFrame:
        return self._part.table("fields")

    def column(self, name: str) -> pl.Series:
        return self._part.table("fields", lambda rows: rows.select(self._column(name))).to_series()

    def value(self, name: str, document: int) -> object:
        column = self._column(name)
        return self._part.table(
            "fields", lambda rows: rows.select(column).slice(document, 1)
        ).item()

    def codes(self, name: str) -> Ints:
        """A number from 1 for each `normalize_values` key, and 0 for none, without holding keys."""
        if name not in self._codes:
            column = self._column(name).cast(pl.String)
            hashed = column.map_batches(_hash_values, pl.UInt64, is_elementwise=True)
            hashes = self._part.table("fields", lambda rows: rows.select(hashed)).to_series()
            self._codes[name] = hashes.rank("dense").fill_null(0).to_numpy()
        return self._codes[name]

    def gather_keys(self, name: str, documents: Ints) -> pl.Series:
        """Return the `normalize_values` keys at some ascending indices; null for a long text."""
        is_selected = pl.col(_ROW).is_in(pl.Series(documents, dtype=pl.UInt32).implode())
        value = pl.col("value").cast(pl.String)
        category = pl.when(value.str.len_bytes() <= _MAX_CATEGORY_BYTES).then(value)

        def select_values(rows: pl.LazyFrame) -> pl.LazyFrame:
            values = rows.select(value=self._column(name))
            return values.with_row_index(_ROW).filter(is_selected).select(category)

        return normalize_values(self._part.table("fields", select_values).to_series())

    def read_labels(self, name: str) -> pl.Series:
        """Return the column with each value in its commonest spelling, and blank values as null."""
        rows = self.column(name).to_frame("value")
        spellings = rows.group_by("value", maintain_order=True).len()
        commonest = pl.col("value").get(pl.col("len").arg_max()).over("key")
        labels = spellings.with_columns(key=normalize_values(spellings["value"])).select(
            "value", label=pl.when(pl.col("key").is_not_null()).then(commonest)
        )
        return rows.join(labels, "value", "left", maintain_order="left")["label"].alias(name)

    def filled(self) -> list[str]:
        """The names that some document has a value for."""
        counts = self._part.table("fields", lambda rows: rows.count()).row(0)
        return [name for name, count in zip(self.names, counts, strict=True) if count]

    def _column(self, name: str) -> pl.Expr:
        if name == FILE_SERIES:
            return self._column("file").str.replace_all(r"\d+", "")
        return pl.nth(self.names.index(name))  # By name, `*` and `^a$` would be patterns.


class FieldSpool:
    """Keeps on disk the fields that reading only carries along, until the table is written.

    Such a column stays in its table as nulls, which take no room, beside its row's number here.
    """

    def __init__(self, folder: Path, needed: Collection[str]) -> None:
        self._scratch = TemporaryDirectory(dir=folder, ignore_cleanup_errors=True)
        self._needed = {*needed, *CITING}
        self._starts = [0]
        self._widths: list[int] = []

    def lightened(self, fields: pl.DataFrame) -> pl.DataFrame:
        carried = pl.DataFrame([column for column in fields if column.name not in self._needed])
        if carried.width:
            write_parquet(carried, self._path(len(self._widths)))
        self._widths.append(int(carried.estimated_size()) // max(len(fields), 1))
        self._starts.append(self._starts[-1] + len(fields))
        nulls = (pl.lit(None).alias(name) for name in carried.columns)
        return fields.with_columns(*nulls, pl.Series(_ROW, range(*self._starts[-2:]), pl.Int64))

    def taken_over(self, part: Part, table: str) -> pl.DataFrame:
        """A stored table, lightened a piece at a time."""
        size, length = part.table(table, lambda rows: rows.select(TABLE_BYTES, ROWS=pl.len())).row(
            0
        )
        step = max(length * 8 * _PIECE_BYTES // size, 1)
        pieces = (
            part.table(table, lambda rows, at=at: rows.slice(at, step))  # type: ignore[misc]
            for at in range(0, length, step)
        )
        return pl.concat(map(self.lightened, pieces))

    def write(self, writer: PartWriter, name: str, fields: pl.DataFrame) -> None:
        """The table whole again. Its own values, such as those of metadata, come first."""
        paths = []
        for number, piece in enumerate(self._pieces(fields)):
            paths.append(Path(self._scratch.name, f"{name}-{number}"))
            write_parquet(piece, paths[-1])
        writer.joined_table(name, paths, _PIECE_BYTES // (max(self._widths) + 16) + 1)

    def close(self) -> None:
        self._scratch.cleanup()

    def _pieces(self, fields: pl.DataFrame) -> Iterator[pl.DataFrame]:
        edges = np.searchsorted(fields[_ROW].to_numpy(), self._starts).tolist()
        for number, width in enumerate(self._widths):
            path = self._path(number)
            carried = pl.read_parquet(path.read_bytes()) if path.exists() else pl.DataFrame()
            step = _PIECE_BYTES // (width + 1) + 1
            for start in range(edges[number], edges[number + 1], step):
                piece = fields[start : min(start + step, edges[number + 1])]
                rows = piece[_ROW] - self._starts[number]
                columns = (
                    column.cast(pl.String) if column.dtype == pl.Null else column
                    for column in piece
                )
                whole = [
                    column.fill_null(carried[column.name].gather(rows))
                    if column.name in carried
                    else column
                    for column in columns
                ]
                yield pl.DataFrame(whole).drop(_ROW)

    def _path(self, number: int) -> Path:
        return Path(self._scratch.name, str(number))


def required_field(fields: pl.DataFrame, typed: str, flag: str) -> str:
    if field_name(typed) not in fields:
        raise InputError(
            f"{flag} {typed}: no document has this field. They have: {', '.join(names_of(fields))}."
        )
    return field_name(typed)


def names_of(fields: pl.DataFrame) -> list[str]:
    return [name for name in fields.columns if name != _ROW]
