"""The permissions of an output: those of what it replaces, and no wider than its inputs'."""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from wordstitch.store.input_files import iter_input_files, resolve_input

GROUP_AND_OTHERS = stat.S_IRWXG | stat.S_IRWXO
_SCRATCH_PREFIX = "wordstitch-model-"


def is_protected(path: Path) -> bool:
    """Whether it is write-protected. That is its owner's wish even where root could ignore it."""
    if not path.exists() or (sys.platform == "win32" and path.is_dir()):
        return False  # Windows marks a folder read-only to say that it has an icon of its own.
    return not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))


def take_permissions(new: Path, old: Path) -> None:
    """The mode and the group, as far as the file system has them."""
    with suppress(OSError):
        shutil.copymode(old, new)
    take_group(new, old)


def take_group(new: Path, old: Path) -> None:
    """Give `new` the group of `old`, if that exists and the user belongs to its group."""
    with suppress(OSError):
        if sys.platform != "win32":
            os.chown(new, -1, old.stat().st_gid)


def unprotect(path: Path) -> None:
    with suppress(OSError):
        path.chmod(path.stat().st_mode | stat.S_IWUSR)


def create_scratch_directory() -> tempfile.TemporaryDirectory[str]:
    """Create the private temporary parent of a model or labeller that was given no output."""
    return tempfile.TemporaryDirectory(prefix=_SCRATCH_PREFIX, ignore_cleanup_errors=True)


def compute_denied_mode(inputs: Iterable[Path], output: Path) -> int:
    """Return the mode bits that the existing `output` must lack to be as private as `inputs`.

    An input is readable by a class of users if its mode and those of the directories above it
    allow that. Directories that also hold `output` protect both, and so are not examined.
    """
    if sys.platform == "win32":  # Access control lists are inherited from the parent directory.
        return 0
    group_id, examined = output.stat().st_gid, set(output.resolve().parents)
    denied_mode = 0
    for file in (file for path in inputs for file in iter_input_files(resolve_input(path))):
        real_file = file.resolve()
        for path in (real_file, *real_file.parents):
            if path in examined:
                break
            examined.add(path)
            if not path.name.startswith(_SCRATCH_PREFIX):
                with suppress(FileNotFoundError):
                    denied_mode |= _get_denied_mode(path.stat(), group_id)
        if denied_mode == GROUP_AND_OTHERS:
            break
    return denied_mode


def _get_denied_mode(status: os.stat_result, group_id: int) -> int:
    other_bit = stat.S_IXOTH if stat.S_ISDIR(status.st_mode) else stat.S_IROTH
    group_bit = other_bit << 3 if status.st_gid == group_id else other_bit
    denied_mode = 0 if status.st_mode & other_bit else stat.S_IRWXO
    return denied_mode | (0 if status.st_mode & group_bit else stat.S_IRWXG)


def clear_mode_bits(path: Path, denied_mode: int) -> None:
    """Clear `denied_mode` from the mode of `path`, if its file system and its owner allow that."""
    with suppress(OSError):
        if (mode := path.stat().st_mode) & denied_mode:
            path.chmod(mode & ~denied_mode)
