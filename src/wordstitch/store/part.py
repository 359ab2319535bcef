"""One part of a folder, opened for reading: `.npy` arrays, Parquet tables, and a few facts."""

import hashlib
import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from wordstitch.arrays import Array
from wordstitch.errors import ModelError
from wordstitch.store.mapping import map_file

RESTORE = "Restore the folder from a copy, or learn it again."
_SMALL_BYTES = 1 << 20  # A file up to this size is copied or checked in about a millisecond.
_PAGE_BYTES = 4096
_SAMPLED_PAGES = 64


@dataclass(frozen=True)
class PartKind:
    """A part's name, the version that this release writes, and how a user gets the part."""

    name: str
    version: int
    remedy: str


class _File(NamedTuple):
    data: memoryview
    path: Path
    status: os.stat_result

    def is_in_place(self) -> bool:
        try:
            now = self.path.stat()
        except OSError:
            return False
        return os.path.samestat(now, self.status) and now.st_mtime_ns == self.status.st_mtime_ns


class Part:
    """Every file is mapped at once, so the part stays whole if its folder is replaced later.

    A file is checked against its checksum when it is first read, if it is small or a sampled page
    of it is all zeros. A file in `incoming` stands for the one of that name in `path`.
    """

    def __init__(self, path: Path, entry: dict[str, Any], incoming: Path | None = None) -> None:
        self.path = path
        self.entry = entry
        self.version: int = entry["version"]
        self.facts: dict[str, Any] = entry["facts"]
        self._unchecked: dict[str, str] = dict(entry.get("sha256", {}))
        self._screened: set[str] = set()
        self._files = {
            name: _open(path / name, size, incoming) for name, size in entry["files"].items()
        }

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self._files or f"{name}.parquet" in self._files

    def files(self) -> Iterator[tuple[str, memoryview]]:
        return ((name, file.data) for name, file in self._files.items())

    def data(self, file_name: str) -> bytes:
        """A file that is kept as it was given. It is checked whatever its size."""
        with self._reading(file_name) as file:
            self.verify_file(file_name)
            return bytes(file.data)

    def array(self, name: str) -> Array:
        """A read-only view of the mapped file."""
        with self._reading(f"{name}.npy") as file:
            length = _HEADER_START + int.from_bytes(file.data[8:_HEADER_START], "little")
            shape, dtype = _array_header(bytes(file.data[:length]))
            return np.frombuffer(file.data, dtype, offset=length).reshape(shape)

    def offsets(self, name: str, total: int | None = None) -> Array:
        """Offsets that rise from 0 to `total`. The last tells cheaply if the file's end is lost."""
        offsets = self.array(name)
        if offsets[-1] != total if total is not None else not offsets[-1]:
            raise self.damaged(f"{name}.npy")
        return offsets

    def table(
        self, name: str, query: Callable[[pl.LazyFrame], pl.LazyFrame] = lambda rows: rows
    ) -> pl.DataFrame:
        """The result of `query` on a table, of which only what the query needs is read."""
        with self._reading(f"{name}.parquet") as file:
            # polars cannot read a mapping without copying all of it, so a large file goes by name.
            if len(file.data) > _SMALL_BYTES and file.is_in_place():
                with suppress(OSError, pl.exceptions.PolarsError):
                    scan = pl.scan_parquet(file.path, glob=False, hive_partitioning=False)
                    rows = query(scan).collect(engine="streaming")
                    if file.is_in_place():
                        return rows
            return query(pl.scan_parquet(bytes(file.data))).collect(engine="in-memory")

    def damaged_files(self) -> list[Path]:
        """Those that differ from their checksums. This reads every file."""
        return [self.path / name for name in self._files if not self._is_intact(name)]

    def verify(self) -> None:
        require_undamaged(self.damaged_files())

    def verify_file(self, file_name: str) -> None:
        """Raise `ModelError` if the file has a checksum and differs from it."""
        if not self._is_intact(file_name):
            raise self.damaged(file_name)

    def damaged(self, name: str) -> ModelError:
        return ModelError(f"{self.path / name} is damaged. {RESTORE}")

    def _is_intact(self, name: str) -> bool:
        expected = self._unchecked.get(name)
        if expected and hashlib.sha256(self._files[name].data).hexdigest() != expected:
            return False
        self._unchecked.pop(name, None)
        return True

    @contextmanager
    def _reading(self, name: str) -> Iterator[_File]:
        try:
            file = self._files[name]
            if name not in self._screened:
                if len(file.data) <= _SMALL_BYTES or _has_zero_page(file.data):
                    self.verify_file(name)
                self._screened.add(name)
            yield file
        except (KeyError, ValueError, pl.exceptions.PolarsError) as error:
            raise self.damaged(name) from error


def require_undamaged(damaged: list[Path]) -> None:
    if damaged:
        verb = "is" if len(damaged) == 1 else "are"
        raise ModelError(f"{', '.join(map(str, damaged))} {verb} damaged. {RESTORE}")


def _has_zero_page(data: memoryview) -> bool:
    """Return whether any of `_SAMPLED_PAGES` evenly spaced pages, the last included, is all zeros.

    A crash or an interrupted copy leaves such pages in a file of the right size.
    """
    last_offset, zero_page = max(len(data) - _PAGE_BYTES, 0), bytes(_PAGE_BYTES)
    offsets = (last_offset * index // (_SAMPLED_PAGES - 1) for index in range(_SAMPLED_PAGES))
    return any(bytes(data[offset : offset + _PAGE_BYTES]) == zero_page for offset in offsets)


def _open(path: Path, size: int, incoming: Path | None) -> _File:
    for place in (incoming / path.name, path) if incoming else (path,):
        with suppress(FileNotFoundError), place.open("rb") as file:
            status = os.fstat(file.fileno())
            if (found := status.st_size) != size:
                fault = "truncated" if found < size else "damaged"
                raise ModelError(f"{path} is {fault}: {found:,} bytes, not {size:,}. {RESTORE}")
            return _File(map_file(file, size), place.absolute(), status)
    raise ModelError(f"{path} is missing. {RESTORE}")


_HEADER_START = 10  # In a .npy file: after the magic string, the version and the header's length.


@lru_cache(256)
def _array_header(start: bytes) -> tuple[tuple[int, ...], np.dtype[Any]]:
    """Parsing one takes longer than much of what is then done with the array."""
    header = io.BytesIO(start)
    np.lib.format.read_magic(header)
    try:
        shape, _, dtype = np.lib.format.read_array_header_1_0(header)
    except (TokenError, SyntaxError, TypeError) as error:  # NumPy parses the header as Python.
        raise ValueError(f"Invalid .npy header: {start!r}") from error
    return shape, dtype
