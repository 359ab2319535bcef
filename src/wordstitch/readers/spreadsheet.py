"""Excel and OpenDocument workbooks, through fastexcel. Each sheet is read as a CSV would be."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import polars as pl

from wordstitch.errors import InputError, import_extra
from wordstitch.readers.archives import check_unpacked_size, unpacked_size
from wordstitch.readers.files import name_of, open_binary
from wordstitch.readers.header import HEADER_LINES, Table, named_rows
from wordstitch.readers.report import HIDDEN_SHEETS, OTHER_SHEETS

MOST_CELLS = 50_000_000
"""In the rectangle from A1 to a sheet's last cell, all of which is held in memory."""
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,7})(\d{1,12})"[^<>]*(?<!/)>')
_MIDNIGHT = r"^(\d{4}-\d\d-\d\d) 00:00:00$"  # How fastexcel writes a date cell.


def sheet_rows(table: Table) -> Iterator[tuple[int | str, dict[str, str]]]:
    """The rows of every sheet that has a wanted column. With several sheets, a row's number is
    `SHEET:NUMBER`, and it has the field `sheet`."""
    sheets, skipped = _sheets(table), table.report.skipped
    first_rows, is_found = [], False
    for name, cells in sheets.items():
        prefix = table.path.name + f":{name}" * (len(sheets) > 1)
        rows = ((number, list(row)) for number, row in enumerate(cells.iter_rows(), 1))
        head = list(islice((row for row in rows if "".join(row[1]).strip()), HEADER_LINES))
        headers = (at for at, (_, row) in enumerate(head) if table.is_header(row))
        above = 0 if table.columns else next(headers, None)
        if above is None:
            first_rows += [",".join(row) for _, row in head[:1]]
            skipped.add(OTHER_SHEETS, f"{table.path.name}:{name}")
            continue
        is_found = True
        for number, _ in head[:above]:
            skipped.add("lines above a table's header", f"{prefix}:{number}")
        for number, row in named_rows(table, chain(head[above:], rows), prefix):
            yield (f"{name}:{number}", {"sheet": name} | row) if len(sheets) > 1 else (number, row)
    if first_rows and not is_found:
        raise table.no_header(first_rows[0])


def _sheets(table: Table) -> dict[str, pl.DataFrame]:
    """The visible sheets that hold anything, with every cell as text."""
    fastexcel = import_extra("fastexcel", "formats")
    with open_binary(table.path) as file:
        content = file.read()
    sheets = {}
    try:
        _check_size(table.path, content)
        workbook = fastexcel.read_excel(content)
        for name in workbook.sheet_names:
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.width and sheet.visible != "visible":
                table.report.skipped.add(HIDDEN_SHEETS, f"{table.path.name}:{name}")
            elif sheet.width:
                cells = pl.all().cast(pl.String).fill_null("").str.replace(_MIDNIGHT, "$1")
                sheets[name] = sheet.to_polars().select(cells)
    except InputError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # A panic in Rust is no Exception.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"Cannot read {name_of(table.path)} as a workbook: it is damaged, has a password or "
            f"is of another format ({cause}). Save it again as .xlsx or CSV, without a password."
        ) from error
    return sheets


def _check_size(path: Path, content: bytes) -> None:
    """One stray, distant cell would make fastexcel end the process for lack of memory."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as workbook:
        check_unpacked_size(name_of(path), unpacked_size(workbook), len(content))
        for name in workbook.namelist():
            if "worksheets/" not in name:
                continue
            height, letters = 0, {b"A"}
            with workbook.open(name) as sheet:
                tail = b""
                while piece := sheet.read(1 << 22):
                    cells = _FILLED_CELL.findall(tail + piece)
                    letters |= {column for column, _ in cells}
                    height = max([height, *(int(row) for _, row in cells)])
                    tail = piece[-200:]
            last = max(letters, key=lambda column: (len(column), column))
            width = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(last)))
            if width * height > MOST_CELLS:
                raise InputError(
                    f"{name_of(path)} has a sheet that reaches {last.decode()}{height}, past the "
                    f"limit of {MOST_CELLS:,} cells. Delete stray cells, or save it as CSV."
                )
