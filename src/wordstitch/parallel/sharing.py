"""Passing large arrays between machines as files in a folder that all of them see.

An array that is mapped from such a file already is passed by its name. No file is read by one
machine until another has closed it, which is when network file systems bring them into step.
"""

import io
import uuid
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordstitch.arrays import Array
from wordstitch.errors import import_extra
from wordstitch.store.mapping import place_in_file

_SHARED_BYTES = 1 << 16


class StoredArray(NamedTuple):
    """An array in C order, at some bytes into a file."""

    path: Path
    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    @classmethod
    def written(cls, values: Array, path: Path) -> StoredArray:
        path.write_bytes(np.ascontiguousarray(values).data)
        return cls(path, 0, values.shape, values.dtype)

    @property
    def size(self) -> int:
        return int(np.prod(self.shape)) * self.dtype.itemsize

    def mapped(self, mode: Any) -> Array:
        return np.asarray(np.memmap(self.path, self.dtype, mode, self.offset, self.shape))


def pack(value: Any, folder: Path, seen_by_all: Path) -> bytes:
    """A pickle whose large arrays are files: new ones in `folder`, or any under `seen_by_all`."""

    class SharingPickler(import_extra("cloudpickle", "cluster").Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            if not isinstance(value, np.ndarray) or value.nbytes < _SHARED_BYTES:
                return super().reducer_override(value)
            place = place_in_file(value)
            if place and place[0].is_relative_to(seen_by_all):
                if value.flags.writeable:
                    place[0].open("r+b").close()  # Sends what was changed through the mapping.
                stored = StoredArray(*place, value.shape, value.dtype)
            else:
                stored = StoredArray.written(value, folder / uuid.uuid4().hex)
            return stored.mapped, ("c" if value.flags.writeable else "r",)

    packed = io.BytesIO()
    SharingPickler(packed).dump(value)
    return packed.getvalue()


def reserve(pieces: Sequence[StoredArray], folder: Path) -> tuple[StoredArray, list[int]]:
    """A new file for the pieces end to end, and the offset of each."""
    offsets = np.cumsum([0, *(piece.size for piece in pieces)]).tolist()
    shape = sum(piece.shape[0] for piece in pieces), *pieces[0].shape[1:]
    whole = StoredArray(folder / uuid.uuid4().hex, 0, shape, pieces[0].dtype)
    with whole.path.open("wb") as file:
        file.truncate(whole.size)
    return whole, offsets[:-1]


def copy_into(moves: Sequence[tuple[StoredArray, Path, int]]) -> None:
    """Write each piece into a file at an offset."""
    for piece, path, offset in moves:
        with path.open("r+b") as file:
            file.seek(offset)
            file.write(piece.path.read_bytes())


def borrowed(stored: StoredArray) -> Array:
    """The array, mapped for changes. Its file goes when the last view of it does."""
    values = stored.mapped("r+") if stored.size else np.empty(stored.shape, stored.dtype)
    weakref.finalize(values.base if stored.size else values, _remove, stored.path)
    return values


def _remove(path: Path) -> None:
    with suppress(OSError):  # On Windows it may be mapped still, and then goes with its folder.
        path.unlink()
