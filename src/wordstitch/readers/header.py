"""From the cells of a CSV file or a sheet to rows with named columns."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from wordstitch.errors import InputError, counted
from wordstitch.readers.files import name_of
from wordstitch.readers.report import Report

HEADER_LINES = 30
"""How far down a header is looked for."""


def field_name(written: object) -> str:
    """Field names are matched and stored without regard to case or surrounding space."""
    return str(written).strip().lstrip("\ufeff").lower()


@dataclass(frozen=True)
class Table:
    """A table to read. It must have a `wanted` column, or the error ends with `remedy`.

    `columns` names the columns of a table with no header.
    """

    path: Path
    encoding: str
    wanted: Collection[str]
    remedy: str
    report: Report
    columns: Sequence[str] = ()

    def is_header(self, cells: Iterable[str]) -> bool:
        return any(field_name(cell) in self.wanted for cell in cells)

    def no_header(self, first: str) -> InputError:
        return InputError(
            f"{name_of(self.path)} has no column {' or '.join(map(repr, self.wanted))}. "
            f"Its first line is {first[:200]!r}. {self.remedy}"
        )


def named_rows(
    table: Table, rows: Iterator[tuple[int, list[str]]], prefix: str, advice: str = ""
) -> Iterator[tuple[int, dict[str, str]]]:
    """Name the cells by `table.columns`, or else by the first row.

    `prefix` starts a row's place in the report; `advice` is for a row of the wrong length.
    """
    header = _column_names(table, table.columns or next(rows)[1])
    wanted, skipped = table.wanted, table.report.skipped
    if not table.is_header(header):
        raise InputError(
            f"{name_of(table.path)}: --columns {','.join(header)} has no column "
            f"{' or '.join(map(repr, wanted))}. Name one so, or give --text-field. "
            "For a word a line, give --input-format vertical."
        )
    least = 1 + min(header.index(name) for name in wanted if name in header)
    may_be_header = bool(table.columns)
    for number, row in rows:
        if not any(cell.strip() for cell in row):
            skipped.add("empty rows", f"{prefix}:{number}")
            continue
        if len(row) < least or any(cell.strip() for cell in row[len(header) :]):
            source = "--columns" if table.columns else "the header"
            raise InputError(
                f"{name_of(table.path)}, line {number}: {counted(len(row), 'field')} where "
                f"{source} has {len(header)}. {advice or 'Name every column.'}"
            )
        if may_be_header and any(map(str.__eq__, map(field_name, row), header, strict=False)):
            skipped.add("header rows that --columns replaces", f"{prefix}:{number}")
        elif row[least - 1].strip().lower() in wanted and list(map(field_name, row)) == header:
            skipped.add("repeated header rows", f"{prefix}:{number}")
        else:
            yield number, dict(zip(header, row, strict=False))
        may_be_header = False


def _column_names(table: Table, cells: Sequence[str]) -> list[str]:
    names = [field_name(cell) or f"column{place}" for place, cell in enumerate(cells, 1)]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{name_of(table.path)} has two columns named {name!r}. Rename one.")
    return names
