"""Comparing and combining the fields of stored and incoming documents, a chunk at a time."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from wordstitch.corpus.dates import Date
from wordstitch.corpus.fields import TABLE_BYTES, FieldSpool, names_of
from wordstitch.parallel.workers import even_slices
from wordstitch.store.part import Part
from wordstitch.store.part_writer import PartWriter

NAME_FIELDS = ("id", "file", "folder")
"""The fields that locate a document in the input, and so do not tell whether it was edited."""
_CHUNK_BYTES = 1 << 25


class FieldMerger:
    """The full field table of a store: `stored_count` stored rows, and then the incoming ones.

    An incoming document inherits from its stored version the columns that the input lacks. With
    `keeps_stored`, it inherits every value that the stored version has.

    Attributes:
        incoming_columns: Those in which the input can change a document.
        shared_columns: Those of them in which stored documents have values too.
    """

    def __init__(
        self, part: Part, stored_count: int, spool: FieldSpool, keeps_stored: bool
    ) -> None:
        self._part, self._spool, self._keeps_stored = part, spool, keeps_stored
        stored = self._list_filled_columns(0, stored_count)
        self._supplied = self._list_filled_columns(stored_count, None)
        compared = [] if keeps_stored else self._supplied
        self.incoming_columns = [name for name in compared if name not in NAME_FIELDS]
        self.shared_columns = [name for name in self.incoming_columns if name in stored]

    @classmethod
    @contextmanager
    def open(
        cls,
        fields: pl.DataFrame,
        stored_count: int,
        spool: FieldSpool,
        keeps_stored: bool,
        parent: Path,
    ) -> Iterator[FieldMerger]:
        """Write out the spooled `fields` under `parent`, for the duration of the block."""
        with TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as directory:
            writer = PartWriter(Path(directory, "fields"), 1, {})
            spool.write(writer, "fields", fields)
            merger = cls(writer.finish(fields=names_of(fields)), stored_count, spool, keeps_stored)
            try:
                yield merger
            finally:
                del merger._part  # Windows deletes no mapped file.

    def hash_rows(self, columns: Sequence[str]) -> list[int]:
        """Return a hash of each row's values in `columns`."""
        selected = (pl.nth(self._part.facts["fields"].index(name)) for name in columns)
        digest = pl.struct(pl.repeat(0, pl.len()).alias("ROW"), *selected).hash()
        return self._part.table("fields", lambda rows: rows.select(digest)).to_series().to_list()

    def merge_rows(
        self, rows: Sequence[int], pairs: Mapping[int, int], inherited: Mapping[int, Sequence[str]]
    ) -> pl.DataFrame:
        """Return the table of `rows`, spooled.

        Args:
            rows: Indices in the table, in their new order.
            pairs: The stored version of each incoming row that has one.
            inherited: By row, further columns to take from the stored version.
        """
        byte_count = self._part.table("fields", lambda table: table.select(TABLE_BYTES)).item()
        chunks = []
        for chunk in even_slices(len(rows), len(rows) * _CHUNK_BYTES // byte_count + 1):
            indices = rows[chunk]
            new, old = map(self._take_rows, (indices, [pairs.get(i, i) for i in indices]))
            columns = []
            for name in new.columns:
                if self._keeps_stored and name != "id":
                    column = old[name].fill_null(new[name])
                else:
                    column = new[name] if name in self._supplied else old[name]
                is_inherited = pl.Series([name in inherited.get(i, ()) for i in indices])
                columns.append(old[name].zip_with(is_inherited, column))
            chunks.append(self._spool.lightened(pl.DataFrame(columns)))
        return pl.concat(chunks)

    def _take_rows(self, indices: Sequence[int]) -> pl.DataFrame:
        selected = pl.Series(indices, dtype=pl.UInt32)
        is_selected = pl.int_range(pl.len(), dtype=pl.UInt32).is_in(selected.implode())
        table = self._part.table("fields", lambda rows: rows.filter(is_selected))
        return table[selected.rank("dense") - 1]

    def _list_filled_columns(self, start: int, length: int | None) -> list[str]:
        """Return the columns with a value in these rows. A date's three columns go together."""
        counts = self._part.table("fields", lambda rows: rows.slice(start, length).count())
        return [
            name for name in counts.columns if counts["year" if name in Date._fields else name][0]
        ]
