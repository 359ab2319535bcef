"""Writing the files of one part."""

import io
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

import numpy as np
import polars as pl
from numpy.typing import DTypeLike

from wordstitch.arrays import Array
from wordstitch.store.part import Part


def write_npy(file: BinaryIO, values: Array) -> None:
    # Given the file itself, numpy writes through C, and reports a full disk without its cause.
    np.save(SimpleNamespace(write=file.write), values, allow_pickle=False)


def write_parquet(rows: pl.DataFrame, path: Path) -> None:
    # Written by Python, so that a full disk is an OSError like any other.
    buffer = io.BytesIO()
    rows.rechunk().write_parquet(buffer)
    path.write_bytes(buffer.getbuffer())


class GrowingArray:
    """A `.npy` file written a block of rows at a time, for arrays too large to hold."""

    def __init__(self, file: BinaryIO, dtype: DTypeLike, row_shape: tuple[int, ...] = ()) -> None:
        self._file = file
        self._dtype = np.dtype(dtype)
        self._row_shape = row_shape
        self.length = 0
        self._write_header()

    def append(self, rows: Array) -> None:
        self._file.write(np.ascontiguousarray(rows, self._dtype).data)
        self.length += len(rows)

    def finish(self) -> None:
        """Record the final length. numpy pads its header so that the length can grow in place."""
        self._file.seek(0)
        self._write_header()
        self._file.flush()

    def _write_header(self) -> None:
        shape = (self.length, *self._row_shape)
        header = {"descr": self._dtype.str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(self._file, header)


class PartWriter:
    """Writes the files of one part. `finish` makes it a part of its folder."""

    def __init__(self, path: Path, version: int, finished: dict[str, Part]) -> None:
        self.path = path
        self._version = version
        self._finished = finished
        self._growing: dict[BinaryIO, GrowingArray] = {}
        path.mkdir()

    def array(self, name: str, values: Array) -> None:
        with (self.path / f"{name}.npy").open("wb") as file:
            write_npy(file, np.ascontiguousarray(values))

    def file(self, file_name: str, data: bytes) -> None:
        (self.path / file_name).write_bytes(data)

    def table(self, name: str, rows: pl.DataFrame) -> None:
        write_parquet(rows, self.path / f"{name}.parquet")

    def joined_table(self, name: str, pieces: list[Path], group_rows: int) -> None:
        """One table from Parquet files, of which about `group_rows` rows are held at a time."""
        rows = pl.scan_parquet(pieces, glob=False, hive_partitioning=False)
        with (self.path / f"{name}.parquet").open("wb") as file:
            try:
                rows.sink_parquet(file, row_group_size=group_rows, statistics=False)
            except pl.exceptions.PolarsError as error:  # Such as a full disk.
                raise OSError(str(error)) from error

    def growing_array(self, name: str, dtype: DTypeLike) -> GrowingArray:
        file = (self.path / f"{name}.npy").open("wb")
        self._growing[file] = GrowingArray(file, dtype)
        return self._growing[file]

    def rewritable(self, name: str) -> Array:
        """A growing array, grown to its end and mapped for changes in place."""
        self._finish_growing()
        return np.load(self.path / f"{name}.npy", mmap_mode="r+")

    def finish(self, **facts: Any) -> Part:
        self._finish_growing()
        files = {path.name: path.stat().st_size for path in sorted(self.path.iterdir())}
        part = Part(self.path, {"version": self._version, "facts": facts, "files": files})
        self._finished[self.path.name] = part
        return part

    def abandon(self) -> None:
        for file in self._growing:
            with suppress(OSError):  # A full disk must not fail the clean-up too.
                file.close()

    def _finish_growing(self) -> None:
        for file, array in self._growing.items():
            array.finish()
            file.close()
        self._growing.clear()
