"""JSON Lines, and a JSON file that holds one array. Neither is held whole."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from wordstitch.errors import InputError
from wordstitch.readers.files import LONGEST_RECORD, line_pieces, name_of, too_long, whole_lines

_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"[\s\ufeff]*")
_SHAPES = (
    'JSON Lines has one whole object a line, such as {"text": "..."}; other JSON must be one '
    "array of such objects."
)


def json_rows(
    path: Path, encoding: str = "utf-8", bare: str | None = None
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line, or with its place in the array.

    With `bare`, an array may also hold texts and lists of tokens, which are given that key.
    """
    pieces = line_pieces(path, encoding)
    first = next((piece for piece in pieces if piece[1].strip()), None)
    if first is None:
        return
    if first[1].lstrip().startswith("["):
        yield from _ArrayReader(path, chain([first], pieces), first[0]).rows(bare)
        return
    for number, line in whole_lines(path, chain([first], pieces)):
        if line.isspace():
            continue
        try:
            row = _DECODER.decode(line.lstrip("\ufeff"))
        except (ValueError, RecursionError) as error:
            raise _fault(path, number, _invalid(error)) from None
        if not isinstance(row, dict):
            raise _fault(path, number, "this is not a JSON object")
        yield number, row


class _ArrayReader:
    """Decodes an item at a time from `_text[_at:]`, topped up whenever an item is cut short."""

    def __init__(self, path: Path, pieces: Iterator[tuple[int, str, bool]], line: int) -> None:
        self._path, self._pieces, self._first_line = path, pieces, line
        self._text, self._at = "", 0

    def rows(self, bare: str | None) -> Iterator[tuple[int, dict[str, Any]]]:
        number, mark = 0, self._take()
        if self._peek() == "]":
            mark = self._take()
        while mark != "]":
            number += 1
            item = self._item()
            if bare and isinstance(item, str | list):
                item = {bare: item}
            if not isinstance(item, dict):
                raise _fault(self._path, self._line(), f"item {number} is not a JSON object")
            yield number, item
            if (mark := self._take()) not in (",", "]"):
                raise _fault(self._path, self._line(), f"no comma or ] follows item {number}")
        if self._peek():
            raise _fault(self._path, self._line(), "more follows the end of the array")

    def _item(self) -> object:
        self._peek()
        while True:
            try:
                item, self._at = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                line = self._first_line + error.lineno - 1
                if len(self._text) - self._at > LONGEST_RECORD:
                    raise too_long(self._path, line, "damaged or very long item") from None
                if not self._top_up():
                    raise _fault(self._path, line, _invalid(error)) from None
            except (ValueError, RecursionError) as error:
                raise _fault(self._path, self._line(), _invalid(error)) from None
            else:
                return item

    def _peek(self) -> str:
        """The next character that is not a space; nothing at the end."""
        while True:
            if space := _SPACE.match(self._text, self._at):
                self._at = space.end()
            if self._at < len(self._text) or not self._top_up():
                return self._text[self._at : self._at + 1]

    def _take(self) -> str:
        mark = self._peek()
        self._at += len(mark)
        return mark

    def _top_up(self) -> bool:
        """At least doubles what is held, so that a long item is decoded only a few times."""
        held = [self._text[self._at :]]
        wanted = max(len(held[0]), 1 << 16)
        for _, piece, _ in self._pieces:
            held.append(piece)
            if (wanted := wanted - len(piece)) <= 0:
                break
        self._first_line, self._text, self._at = self._line(), "".join(held), 0
        return len(held) > 1

    def _line(self) -> int:
        return self._first_line + self._text.count("\n", 0, self._at)


def _invalid(error: Exception) -> str:
    return f"this is not valid JSON ({getattr(error, 'msg', 'too deep or too long')})"


def _fault(path: Path, line: int, fault: str) -> InputError:
    return InputError(f"{name_of(path)}, line {line}: {fault}. {_SHAPES}")
