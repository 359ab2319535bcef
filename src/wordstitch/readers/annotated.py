"""What the readers of ready tokens share: lines as a table, and its rows as passages."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import polars as pl

from wordstitch.errors import InputError
from wordstitch.readers.files import (
    LONGEST_RECORD,
    name_of,
    not_this_encoding,
    open_text,
    too_long,
)
from wordstitch.readers.options import InputFile
from wordstitch.text.passage import LABEL_COLUMNS, NO_HEAD, Break, Passage

CHUNK_CHARACTERS = 1 << 22
ENTITY = re.compile(r"&#?\w{1,8};")
_UNKNOWN = {
    **dict.fromkeys(LABEL_COLUMNS, pl.lit(None, pl.String)),
    "heads": pl.lit(NO_HEAD, pl.Int32),
    "follows_space": pl.lit(True),
}


def line_tables(file: InputFile, cuts: Sequence[str] = ()) -> Iterator[pl.DataFrame]:
    """The file as tables of `line` and `text`, a few megabytes each.

    A table ends before the last line that starts with the first of `cuts` to occur, else any line.
    """
    path, encoding = file.path, file.options.encoding
    number, text = 1, ""
    with open_text(path, encoding) as stream:
        while True:
            text += (more := stream.read(CHUNK_CHARACTERS))
            if "\0" in more:
                raise not_this_encoding(path, encoding)
            if len(more) < CHUNK_CHARACTERS:
                yield numbered(text, number)
                return
            ends = (text.rfind("\n" + cut) for cut in (*cuts, ""))
            if end := next((end for end in ends if end > 0), 0):
                yield (lines := numbered(text[:end], number))
                number, text = number + len(lines), text[end + 1 :]
            elif len(text) > LONGEST_RECORD:
                raise too_long(path, number, "line")


def numbered(text: str, first: int) -> pl.DataFrame:
    """`line` and `text`. Files that were joined hold byte-order marks at the seams."""
    lines = pl.Series("text", [text]).str.split("\n").explode().str.strip_prefix("\ufeff")
    return lines.to_frame().with_row_index("line", first)


def refuse(file: InputFile, rows: pl.DataFrame, fault: pl.Expr, message: str) -> None:
    """Raise at the first row for which `fault` is true, or cannot be worked out."""
    if len(faulty := rows.filter(fault.fill_null(True))):
        raise InputError(f"{name_of(file.path)}, line {faulty['line'][0]}: {message}")


def passages(file: InputFile, words: pl.DataFrame, starts: list[int]) -> Iterator[Passage]:
    """The rows cut at `starts`, which begin with 0. Columns that the format lacks are unknown."""
    words = words.with_columns(**{n: value for n, value in _UNKNOWN.items() if n not in words})
    forms, lines = words["form"].to_list(), words["line"].gather(starts)
    for line, (start, stop) in zip(lines, pairwise([*starts, len(words)]), strict=True):
        run = words.slice(start, stop - start)
        yield Passage(Break.SENTENCE, "", forms[start:stop], run, place=f"{file.name}:{line}")


def places(file: InputFile, lines: pl.Series) -> list[str]:
    """The first few lines, as a report cites them."""
    return [f"{file.name}:{line}" for line in lines[:3]]


def unescaped(text: str) -> str:
    """With its entities resolved. `html.unescape` alone would also take the `&not` of `A&note`."""
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
