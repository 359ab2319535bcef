"""A per-user record of the files that wordstitch wrote and may therefore replace.

Each entry is a file in the user's state directory. Its name is a digest of the output's path, and
its content a digest of the output's bytes, so it reveals neither. A missing entry only makes
wordstitch refuse to replace a file.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

lazy from platformdirs import user_state_path


def register_output(path: Path) -> None:
    """Record the current content of the resolved `path` as written by wordstitch."""
    with suppress(OSError):
        entry = _get_entry_path(path)
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        entry.write_bytes(_hash_file(path))


def is_registered_output(path: Path) -> bool:
    """Whether wordstitch wrote the resolved `path`, and nobody has changed it since."""
    try:
        return _get_entry_path(path).read_bytes() == _hash_file(path)
    except OSError:
        return False


def _get_entry_path(path: Path) -> Path:
    name = hashlib.sha256(os.fsencode(path)).hexdigest()
    return user_state_path("wordstitch") / "outputs" / name


def _hash_file(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
