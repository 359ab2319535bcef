"""A file of queries, one on each line, as users keep word lists."""

import re
from itertools import islice
from pathlib import Path

from wordstitch.errors import InputError
from wordstitch.readers.files import numbered_lines

_MOST_LINES = 10_000_000
_CQL = re.compile(r'[\s(]*\[|"[^"\[]*"\s*["\[]')
_QUOTED = re.compile(r'"((?:[^"]|"")+)"\s*($|[,;\t])')  # As a spreadsheet saves a cell.
# Not at the start, where it is the query, nor within a number such as 1,000.
_SEPARATOR = re.compile(r"(?<=.)(?:;|(?<!\d),|,(?!\d{3}\b))")


def read_queries(path: Path) -> list[str]:
    """The first column of each line, once each. A line of CQL is taken whole."""
    try:
        stripped = (line.strip() for _, line in numbered_lines(path))
        lines = list(islice(filter(None, stripped), _MOST_LINES + 1))
    except InputError as error:
        if "--encoding" not in str(error):
            raise
        raise InputError(f"{path} is not UTF-8, as a list must be. Save it as UTF-8.") from error
    if len(lines) > _MOST_LINES:
        raise InputError(f"{path} has over {_MOST_LINES:,} lines. Give a shorter list.")
    # In a table most lines have columns. In a plain list, a comma is part of its phrase.
    is_table = 2 * sum(bool(_SEPARATOR.search(line)) for line in lines) >= len(lines)
    listed = [cell for line in lines if (cell := _first_cell(line, is_table))]
    if not listed:
        raise InputError(f"{path} lists no words. Put one word on each line.")
    return list(dict.fromkeys(listed))


def _first_cell(line: str, is_table: bool) -> str:
    is_cql = _CQL.match(line)
    if not is_cql and (quoted := _QUOTED.match(line)):
        return quoted[1].replace('""', '"')
    cell = line.split("\t")[0]
    return (cell if is_cql or not is_table else _SEPARATOR.split(cell)[0]).strip()
