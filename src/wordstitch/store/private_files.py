"""Files and directories that only their owner can read, whatever the umask."""

import os
from pathlib import Path
from typing import BinaryIO, cast


def create_private_directory(path: Path) -> None:
    """Create `path` and its parents. An existing directory is made private too."""
    path.mkdir(0o700, parents=True, exist_ok=True)
    try:
        path.chmod(0o700)
    except PermissionError:
        if path.stat().st_uid != os.getuid():  # Otherwise the file system has no permissions.
            raise


def open_private_file(path: Path, mode: str) -> BinaryIO:
    """Open `path` in a binary `mode`. A new file gets the permissions 0600."""
    return cast(BinaryIO, open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600)))
