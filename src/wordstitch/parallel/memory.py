"""Keeping within a memory budget: an array too large for it lives in a mapped scratch file."""

import math
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import DTypeLike

from wordstitch.arrays import Array

CACHE_LINE = 64
_SHARES = 12  # One array may take this fraction of the budget.


@dataclass(frozen=True)
class Memory:
    """`budget` is in bytes. Scratch files go in `folder`, and have no name, so none outlives us."""

    budget: float = math.inf
    folder: Path | None = None

    @property
    def largest_array(self) -> float:
        return self.budget / _SHARES

    def empty(self, shape: int | tuple[int, ...], dtype: DTypeLike) -> Array:
        """Like `np.empty`, and starting on a cache line so that no SIMD load straddles two."""
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        if size <= self.largest_array:
            room = np.empty(size + CACHE_LINE, np.uint8)
            start = -room.ctypes.data % CACHE_LINE
            return room[start : start + size].view(dtype).reshape(shape)
        with self.scratch_file() as file:
            if hasattr(os, "posix_fallocate"):
                # A full disk must fail here, not as a signal when a mapped page is written.
                os.posix_fallocate(file.fileno(), 0, size)
            return np.asarray(np.memmap(file, dtype, "w+", shape=shape))

    def scratch_file(self) -> IO[bytes]:
        return tempfile.TemporaryFile(dir=self.folder)


class Spool:
    """Collects at most `capacity` rows, in memory until they outgrow their share of it."""

    def __init__(
        self, memory: Memory, dtype: DTypeLike, capacity: int, row_shape: tuple[int, ...] = ()
    ) -> None:
        self._memory = memory
        # Pages that are never written cost nothing.
        row_bytes = max(np.dtype(dtype).itemsize * math.prod(row_shape), 1)
        self._held = np.empty(
            (int(min(capacity, memory.largest_array / row_bytes)), *row_shape), dtype
        )
        self._length = 0
        self._file: IO[bytes] | None = None

    def append(self, values: Array) -> None:
        if self._file is None and self._length + len(values) > len(self._held):
            self._file = self._memory.scratch_file()
            self._file.write(self._held[: self._length].data)
            self._held = self._held[:0].copy()
        if self._file is None:
            self._held[self._length : self._length + len(values)] = values
        else:
            self._file.write(np.ascontiguousarray(values, self._held.dtype).data)
        self._length += len(values)

    def finish(self) -> Array:
        if self._file is None:
            return self._held[: self._length]
        with self._file as file:
            file.flush()
            shape = self._length, *self._held.shape[1:]
            return np.asarray(np.memmap(file, self._held.dtype, "r+", shape=shape))
