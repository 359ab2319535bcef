"""ZIP archives, read in place. A member's path runs through its archive: `a.zip/left/b.txt`."""

import io
import os
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import IO
from weakref import WeakValueDictionary

from wordstitch.errors import InputError

MOST_NESTED = 3
MOST_RATIO = 200
"""Unpacked bytes to each packed one. Text has 3 to 30, and an archive made to do harm 1,000."""
SMALL_BYTES = 1 << 28
"""What may be unpacked whatever the ratio, and the largest inner archive, held in memory."""
# zipfile raises all of these on damaged headers.
_DAMAGE = (zipfile.BadZipFile, ValueError, EOFError, NotImplementedError, OverflowError)
_IS_ENCRYPTED, _HAS_UTF8_NAME = 0x41, 0x800


class Archive:
    """An open archive, which closes when the last reference to it goes."""

    def __init__(self, path: Path, outer: Archive | None) -> None:
        self.path, self._outer = path, outer
        self.depth: int = outer.depth + 1 if outer else 1
        if self.depth > MOST_NESTED:
            raise InputError(
                f"{path} is an archive {self.depth} deep, past the limit of {MOST_NESTED}. "
                "Unpack the outer ones."
            )
        try:
            self._zip = zipfile.ZipFile(outer._in_memory(path) if outer else path)
        except InputError:
            raise
        except (OSError, *_DAMAGE) as error:
            raise _damaged(path, error) from error
        self.members: dict[Path, zipfile.ZipInfo] = {}
        for info in self._zip.infolist():
            if (name := _member_name(info)) and not info.filename.endswith(("/", "\\")):
                member = Path(f"{path}/{name}")
                if self.members.setdefault(member, info) is not info:
                    raise InputError(f"{path} holds two files named {name}. Remove one.")
        self._root: Archive | None = (outer._root or outer) if outer else None
        self._unpacked = {path: unpacked_size(self._zip)}
        # Inner archives share the allowance of the file on disk, or each level would multiply it.
        root = self._root or self
        root._unpacked |= self._unpacked
        check_unpacked_size(root.path, sum(root._unpacked.values()), root.path.stat().st_size)

    def open(self, member: Path) -> IO[bytes]:
        if member not in self.members:
            raise FileNotFoundError(member)
        info = self.members[member]
        if info.flag_bits & _IS_ENCRYPTED:
            raise InputError(f"{member} is encrypted. Unpack the archive with its password first.")
        # zipfile unpacks the other methods a whole block at once, whatever size that comes to.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{member} is not packed with Deflate. Unpack the archive first.")
        try:
            return self._zip.open(info)
        except _DAMAGE as error:
            raise _damaged(member, error) from error

    def _in_memory(self, member: Path) -> IO[bytes]:
        """An archive is read from its end, and a packed member cannot seek."""
        with self.open(member) as file:
            if (size := self.members[member].file_size) > SMALL_BYTES:
                raise InputError(
                    f"{member} is an archive within an archive, and past the limit of "
                    f"{SMALL_BYTES >> 20} MB for those. Unpack the outer one."
                )
            return io.BytesIO(file.read(size + 1))


# Opening reads the whole list of members, so those who read them in turn share one Archive.
_OPEN: WeakValueDictionary[tuple[Path, int, int], Archive] = WeakValueDictionary()


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not os.path.isdir(path)  # noqa: PTH112


def open_archive(path: Path) -> Archive:
    outer = archive_holding(path)
    status = next(one for one in (path, *path.parents) if one.exists()).stat()
    key = (path, status.st_size, status.st_mtime_ns)
    if (archive := _OPEN.get(key)) is None:
        archive = _OPEN[key] = Archive(path, outer)
    return archive


def archive_holding(path: Path) -> Archive | None:
    """The innermost archive on a member's path; None for any other path."""
    if ".zip" not in str(path).lower():
        return None
    for parent in filter(is_archive, path.parents):
        outer = archive_holding(parent)
        if parent in outer.members if outer else parent.is_file():
            return open_archive(parent)
    return None


def unpacked_size(archive: zipfile.ZipFile) -> int:
    """As declared. zipfile gives no more of a member than that."""
    return sum(info.file_size for info in archive.infolist())


def check_unpacked_size(path: Path | str, unpacked: int, packed: int) -> None:
    if unpacked > max(SMALL_BYTES, MOST_RATIO * packed):
        raise InputError(
            f"{path} would unpack to {unpacked:,} bytes, past the limit of {MOST_RATIO} times its "
            "own size. If you trust it, unpack it yourself, or save its text in another format."
        )


def _member_name(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & _HAS_UTF8_NAME:
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 names without saying so.
            name = name.encode("cp437").decode()
    parts = name.replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", ".."))


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(
        f"Cannot read {path}: the ZIP archive is truncated or damaged ({error}). Get it again."
    )
