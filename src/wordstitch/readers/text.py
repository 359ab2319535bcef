"""Plain text."""

from collections.abc import Iterator
from pathlib import Path

from wordstitch.readers.files import (
    line_pieces,
    name_of,
    not_this_encoding,
    open_text,
)
from wordstitch.readers.options import InputFile
from wordstitch.text.passage import Break, Passage

_CHUNK_CHARACTERS = 1 << 20


def read_text(file: InputFile) -> Iterator[Passage]:
    path, name, options = file.path, file.name, file.options
    if options.doc_separator is not None:
        return _separated(path, name, options.encoding, options.doc_separator.strip())
    if options.documents == "line":
        return _lines(path, name, options.encoding)
    return _whole(path, name, options.encoding)


def _whole(path: Path, name: str, encoding: str) -> Iterator[Passage]:
    yield Passage(Break.DOCUMENT, fields={"id": name}, place=name_of(path), divisible=True)
    with open_text(path, encoding) as file:
        while chunk := file.read(_CHUNK_CHARACTERS):
            if "\0" in chunk:
                raise not_this_encoding(path, encoding)
            yield Passage(Break.NONE, chunk)


def _lines(path: Path, name: str, encoding: str) -> Iterator[Passage]:
    opened = 0
    for number, piece, _ in line_pieces(path, encoding):
        if number == opened:
            yield Passage(Break.NONE, piece.rstrip("\n"))
        elif piece.strip():
            opened, place = number, f"{name}:{number}"
            yield Passage(Break.DOCUMENT, piece.rstrip("\n"), fields={"id": place}, place=place)


def _separated(path: Path, name: str, encoding: str, separator: str) -> Iterator[Passage]:
    is_open, is_first = False, True
    for number, piece, is_last in line_pieces(path, encoding):
        if is_first and is_last and piece.strip() == separator:
            is_open = False
        elif is_open:
            yield Passage(Break.NONE, piece)
        elif piece.strip():
            is_open = True
            place = f"{name}:{number}"
            yield Passage(Break.DOCUMENT, piece, fields={"id": place}, place=place)
        is_first = is_last
