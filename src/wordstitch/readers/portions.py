"""Dividing the input into portions, which one machine can read while others read theirs.

No batch spans two portions, so the batches are the same wherever they are made.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from wordstitch.readers.files import reading_errors, uncompressed_name
from wordstitch.readers.folders import NamedFile
from wordstitch.readers.sources import InputSource

PORTION_BYTES = 1 << 24  # Small files are put together until they have this many.
# A portion's tokens are held whole, and it keeps only one core busy.
_LARGEST_FILE, _LARGEST_COMPRESSED = 1 << 28, 1 << 26


class Portion(NamedTuple):
    """Sources with their places in the input. `files` are theirs, unless they must be read here."""

    sources: Iterable[tuple[int, InputSource]]
    files: list[NamedFile]


def portions(sources: Iterable[InputSource]) -> Iterator[Portion]:
    """Take each portion's sources before the next portion."""
    number = filled = 0

    def portion_of(placed: tuple[int, InputSource]) -> int | None:
        nonlocal number, filled
        if (size := _size_to_send(placed[1].plain)) is None:
            return None
        if filled >= PORTION_BYTES:
            number, filled = number + 1, 0
        filled += size
        return number

    for key, run in groupby(enumerate(sources), portion_of):
        if key is None:
            yield Portion(run, [])
        else:
            held = list(run)
            yield Portion(held, [source.plain for _, source in held if source.plain])


def _size_to_send(file: NamedFile | None) -> int | None:
    if file is None:
        return None
    with reading_errors(file.path):
        size = file.path.stat().st_size
    is_compressed = uncompressed_name(file.path) != file.path
    return size if size <= (_LARGEST_COMPRESSED if is_compressed else _LARGEST_FILE) else None
