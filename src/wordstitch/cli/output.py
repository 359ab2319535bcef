"""Printing rows. Corpus text stays text: no markup, no control codes, no spreadsheet formulas."""

import json
import os
import re
import shutil
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TextIO

import polars as pl
from rich.cells import cell_len
lazy from rich.console import Console
lazy from rich.table import Table
lazy from rich.text import Text

from wordstitch.cli.parameters import FILE_FORMATS, Format
from wordstitch.errors import OptionError
from wordstitch.store.output import write_file
from wordstitch.tables import delimited, formatter, latex, markdown
lazy from wordstitch.workbook import workbook

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_GAP = "  "
_MOST_WRAPPED_ROWS = 500


def tell(message: str) -> None:
    """Write a line for the person, on standard error."""
    try:
        print("\n".join(map(_visible, message.splitlines())), file=sys.stderr, flush=True)
    except OSError:  # That nobody listens is no reason to give up the work.
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Drop all that is still to be written to a failed stream, which Python would flush at exit."""
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def write(text: str) -> None:
    """Write results. A terminal gets control codes as the escapes that JSON has for them."""
    if sys.stdout.isatty():
        text = _CONTROLS.sub(lambda c: c[0] if c[0] in "\t\n" else f"\\u{ord(c[0]):04x}", text)
    sys.stdout.write(text)


def print_json(value: Any, indent: int | None = None) -> None:
    write(json.dumps(value, indent=indent, ensure_ascii=False) + "\n")


def print_rows(
    rows: pl.DataFrame,
    format: Format,
    output: Path | None = None,
    right_aligned: Collection[str] = (),
) -> None:
    """To standard output; or to a file, in the format of its extension."""
    if output is not None:
        _save(rows, format, output.expanduser())
    elif format == "table":
        _print_table(rows, right_aligned)
    else:
        write(_WRITERS[format](rows))


_WRITERS: dict[str, Callable[[pl.DataFrame], str]] = {
    "json": lambda rows: rows.write_json() + "\n",
    "jsonl": lambda rows: rows.write_ndjson(),
    "csv": delimited,
    "tsv": lambda rows: delimited(rows, "\t"),
    "latex": latex,
    "markdown": markdown,
}


def _save(rows: pl.DataFrame, format: Format, path: Path) -> None:
    kind = FILE_FORMATS[path.suffix.lower()]
    if format not in ("table", kind):
        raise OptionError(f"--format {format} does not fit {path}. Give only one of the two.")
    data = workbook(rows) if kind == "xlsx" else _WRITERS[kind](rows).encode()
    with write_file(path) as file:
        file.write(data)


def _visible(text: str) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def _cell(value: Any, shown: Callable[[object], str]) -> str:
    if isinstance(value, list):
        parts = [_cell(item, shown) for item in value]
        return (" | " if any(", " in part for part in parts) else ", ").join(parts)
    return _visible(" ".join(shown(value).split()))


def _print_table(rows: pl.DataFrame, right_aligned: Collection[str]) -> None:
    formatters = [formatter(column) for column in rows]
    lines = [
        [*map(_cell, row, formatters, strict=True)] for row in [rows.columns, *rows.iter_rows()]
    ]
    to_right = [kind.is_numeric() or name in right_aligned for name, kind in rows.schema.items()]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    overflows = sum(widths) + len(_GAP) * len(widths) > shutil.get_terminal_size().columns
    if overflows and sys.stdout.isatty() and len(lines) <= _MOST_WRAPPED_ROWS:
        _print_wrapped(lines, to_right)
        return
    for line in lines:
        pads = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = zip(line, pads, to_right, strict=True)
        print(_GAP.join(pad + cell if right else cell + pad for cell, pad, right in cells).rstrip())


def _print_wrapped(lines: list[list[str]], to_right: list[bool]) -> None:

    table = Table(box=None, pad_edge=False)
    for name, right in zip(lines[0], to_right, strict=True):
        table.add_column(Text(name), justify="right" if right else "left", overflow="fold")
    for line in lines[1:]:
        table.add_row(*map(Text, line))
    Console().print(table)
