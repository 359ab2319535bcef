"""Mapping a file without keeping its descriptor open.

A model has some 75 files, and macOS allows a process 256 descriptors.
"""

import mmap
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from wordstitch.arrays import Array


class _Mapping(mmap.mmap):
    filename: str


def map_file(file: BinaryIO, size: int) -> memoryview:
    """The file's bytes, read-only. They are unmapped when the last view of them goes."""
    data = _Mapping(file.fileno(), size, access=mmap.ACCESS_READ, trackfd=False)
    data.filename = file.name
    return memoryview(data)


def place_in_file(values: Array) -> tuple[Path, int] | None:
    """The file and the offset at which an array lies whole, if it is a view of a mapped file."""
    owner: Any = values
    mapping = None  # The last that has a name: a `map_file` or a `np.memmap`, not a view of one.
    while owner is not None:
        mapping = owner if getattr(owner, "filename", None) else mapping
        owner = owner.obj if isinstance(owner, memoryview) else getattr(owner, "base", None)
    if mapping is None or getattr(mapping, "mode", "r") == "c" or not values.flags.c_contiguous:
        return None
    start = np.frombuffer(mapping, np.uint8).ctypes.data - getattr(mapping, "offset", 0)
    return Path(str(mapping.filename)), values.ctypes.data - start
