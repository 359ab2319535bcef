"""Files that are dropped on the start page. Those of one drop go into a new folder."""

import os
import secrets
from collections.abc import AsyncIterator
from pathlib import Path

from wordstitch.errors import InputError, OptionError
from wordstitch.store.private_files import open_private_file
from wordstitch.web.bench.home import Home, safe_name

FOLDER = "uploads"
MOST_BYTES, MOST_FILES = 2 * 10**9, 20_000


class TooLarge(InputError):
    def __init__(self) -> None:
        super().__init__(
            f"One upload can have {limit()}. Copy larger text into the explorer's folder, and "
            "choose it there."
        )


def limit() -> str:
    return f"{MOST_BYTES / 1e9:g} GB in {MOST_FILES:,} files"


class Uploads:
    """Only the server's event loop calls it, so it needs no lock."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._received: dict[str, list[int]] = {}  # By folder: its bytes, and its files.

    async def receive(self, folder: str, name: str, size: int, chunks: AsyncIterator[bytes]) -> str:
        """Store one file, whole or not at all, and return its drop's folder.

        Args:
            folder: What the drop's first file returned; for that file, nothing.
            name: Its path within the drop.
            size: What the sender says that it has, or 0.
        """
        parts = name.split("/")
        if any(part in ("", ".", "..") for part in parts):
            raise OptionError(f"{name!r} is no path within an upload.")
        if folder and folder not in self._received:
            raise OptionError(f"No upload to {folder!r} is under way. Drop the files again.")
        received = self._received.get(folder, [0, 0])
        if received[0] + size > MOST_BYTES or received[1] >= MOST_FILES:
            raise TooLarge
        try:
            if not folder:
                folder = f"{FOLDER}/{self._home.unused(FOLDER, parts[0].partition('.')[0])}"
                # An existing `uploads` may be the user's own, so it keeps its permissions.
                self._home.inside(FOLDER).mkdir(0o700, exist_ok=True)
                self._home.inside(folder).mkdir(0o700)
                self._received[folder] = received
            received[1] += 1
            await _store(self._home.inside(folder, *map(safe_name, parts)), chunks, received)
        except OSError as error:
            raise InputError(f"Cannot store {name!r}: {error.strerror}.") from error
        return folder


async def _store(target: Path, chunks: AsyncIterator[bytes], received: list[int]) -> None:
    target.parent.mkdir(0o700, parents=True, exist_ok=True, parent_mode=0o700)
    partial = target.with_name(f".{secrets.token_hex(8)}.partial")  # No reader takes it for text.
    try:
        with open_private_file(partial, "xb") as file:
            async for chunk in chunks:
                received[0] += len(chunk)
                if received[0] > MOST_BYTES:
                    raise TooLarge
                file.write(chunk)
        if os.path.lexists(target):
            raise InputError(f"Two files of this upload are named {target.name!r}. Rename one.")
        partial.rename(target)
    finally:
        partial.unlink(missing_ok=True)
