"""CSV and TSV, as spreadsheets and people save them."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from wordstitch.errors import InputError
from wordstitch.readers.files import LONGEST_RECORD, name_of, numbered_lines, too_long
from wordstitch.readers.header import HEADER_LINES, Table, named_rows
from wordstitch.readers.header import field_name as field_name

_DELIMITERS = ",;\t|"


def read_delimited(table: Table, usual: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row with the number of its first line.

    The header is the first line that names a wanted column, under the `usual` delimiter or
    another common one.
    """
    path = table.path
    csv.field_size_limit(2**31 - 1)
    lines = (line for _, line in numbered_lines(path, table.encoding))
    head: list[str] = []
    for line in lines:
        head.append(line)
        if not line.isspace():
            break
    else:
        return
    head += islice(lines, HEADER_LINES - 1)
    if table.columns:
        above, delimiter = 0, _fitting_delimiter(head, usual, len(table.columns))
    else:
        above, delimiter = _find_header(table, head, usual)
    for number, line in enumerate(head[:above], 1):
        if line.strip(f" \n{delimiter}"):
            table.report.skipped.add("lines above a table's header", f"{path.name}:{number}")
    width = len(table.columns or _cells(head[above], delimiter))
    rows = _rows(table, chain(head[above:], lines), delimiter, above, width)
    advice = f"Put quotes around a text that holds {delimiter!r} or a line break."
    if table.columns:
        advice = f"Name every column, in order. {advice}"
    yield from named_rows(table, rows, path.name, advice)


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True))


def _find_header(table: Table, head: list[str], usual: str) -> tuple[int, str]:
    for above, line in enumerate(head):
        for delimiter in (usual, *_DELIMITERS):
            if table.is_header(_cells(line, delimiter)):
                return above, delimiter
    raise table.no_header(next(line for line in head if not line.isspace()).strip())


def _fitting_delimiter(head: list[str], usual: str, width: int) -> str:
    """With no header to go by: the usual one if the lines have it, else the one that fits most."""
    lines = [line for line in head if not line.isspace()]
    if width == 1:
        return usual

    def fitting(delimiter: str) -> tuple[int, int]:
        rows = [row for line in lines if len(row := _cells(line, delimiter)) == width]
        # In `u1;One, two` both fit, but only the semicolon leaves a cell as short as an id.
        return len(rows), -sum(min(map(len, row)) for row in rows)

    # Prose is full of commas, so they cannot outvote tabs.
    if usual == "\t" and any(usual in line for line in lines):
        return usual
    return max((usual, "\t", *_DELIMITERS), key=fitting)


def _rows(
    table: Table, lines: Iterator[str], delimiter: str, above: int, width: int
) -> Iterator[tuple[int, list[str]]]:
    # polars cannot stream a compressed table, and lets an unclosed quote swallow rows.
    path, number = table.path, above
    ahead: deque[str] = deque()

    def following() -> str:
        return ahead.popleft() if ahead else next(lines, "")

    def is_whole_row(line: str) -> bool:
        return line.count("\t") == width - 1

    def precedes_row() -> bool:
        while (not ahead or ahead[-1].isspace()) and (line := next(lines, "")):
            ahead.append(line)
        return not ahead or ahead[-1].isspace() or is_whole_row(ahead[-1])

    for line in iter(following, ""):
        number += 1
        if '"' not in line:
            yield number, line.rstrip("\n").split(delimiter)
            continue
        # Most TSV is written without quoting, so a quotation may open in one row and close in
        # another. The lines of a quoted field would not each have a row's tabs.
        is_tabbed = delimiter == "\t" and width > 1
        if is_tabbed and is_whole_row(line) and _is_left_open(line) and precedes_row():
            reason = "rows with an unclosed quotation mark, which was read as text"
            table.report.noted.add(reason, f"{path.name}:{number}")
            yield number, line.rstrip("\n").split(delimiter)
            continue
        reader = csv.reader(
            _record(path, number, chain([line], iter(following, ""))),
            delimiter=delimiter,
            strict=True,
            skipinitialspace=True,
        )
        try:
            row = next(reader)
        except csv.Error as error:
            if delimiter != "\t" or reader.line_num > 1 or "end of data" in str(error):
                raise InputError(
                    f"{name_of(path)}, line {number}: a quote in this row is unclosed or stray. "
                    'Close it, and write a quote inside a quoted field as "".'
                ) from error
            row = line.rstrip("\n").split(delimiter)  # Such as `"Stop," he said`.
        yield number, row
        number += reader.line_num - 1


def _is_left_open(line: str) -> bool:
    """Whether a line of TSV ends within a quoted field."""
    try:
        next(csv.reader([line], delimiter="\t", strict=True, skipinitialspace=True))
    except csv.Error as error:
        return "end of data" in str(error)
    return False


def _record(path: Path, number: int, lines: Iterator[str]) -> Iterator[str]:
    """The lines of one row, which an unclosed quote would run on to the end of the file."""
    size = 0
    for line in lines:
        size += len(line)
        if size > LONGEST_RECORD:
            raise too_long(path, number, "row")
        yield line
