"""Putting a finished folder in the place of an older one, beside whatever else is kept there.

One rename moves the new folder into the old one as `INCOMING`, and from then on readers take it for
the folder. Its files then move to their places, the manifest last. So the folder is whole wherever
a writer stops, and no file is touched that a manifest does not list.
"""

import gc
import json
import os
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

from wordstitch.errors import ModelError, warn
from wordstitch.store.manifest import (
    INCOMING,
    MANIFEST,
    files_listed_in,
    is_stored_folder,
    read_manifest,
)
from wordstitch.store.permissions import (
    clear_mode_bits,
    compute_denied_mode,
    is_protected,
    take_permissions,
    unprotect,
)

# On Windows a virus scanner or an indexer holds each new file for a moment.
_PAUSES = (0.05, 0.2, 0.5) if sys.platform == "win32" else ()


def sibling(target: Path, role: str) -> Path:
    """The hidden path beside a folder that its writer uses for one purpose."""
    return target.with_name(f".{target.name}.{role}")


def check_replaceable(target: Path, shown: Path, kind: str, force: bool) -> None:
    if not target.exists() or (target.is_dir() and not any(target.iterdir())):
        return
    if not is_stored_folder(target):
        raise ModelError(
            f"{shown} exists and is not a whole wordstitch folder, so even --force will not "
            "replace it. Choose another name, or delete it yourself."
        )
    if (found := json.loads(read_manifest(target)[0]).get("kind")) != kind:
        raise ModelError(f"{shown} is a {found}, which no {kind} may replace. Choose another name.")
    if not force:
        raise ModelError(f"{shown} exists. Add --force to replace it, or choose another name.")
    files = files_listed_in(target)
    for name in (Path(), Path(MANIFEST), *_folders(files), *files):
        if is_protected(target / name):
            raise ModelError(
                f"{shown / name} is read-only. Make it writable, or write a new model with "
                "`wordstitch learn OLD_MODEL NEW_INPUT -o NEW_MODEL`, or with `teach -o`."
            )
    check_room(target, files)


def check_room(target: Path, files: list[Path]) -> None:
    """Refuse to write these files over the user's own, or through a link into another folder."""
    own = set(files_listed_in(target))
    taken = [name for name in files if name not in own and os.path.lexists(target / name)]
    taken += [n for n in _folders(files) if (target / n).is_symlink() or (target / n).is_file()]
    if taken:
        raise ModelError(
            f"wordstitch did not write {target / taken[0]}, and needs that name. Move it away."
        )


def manifest_at(target: Path) -> bytes | None:
    """What tells one stored folder from another, or None if there is none."""
    try:
        return read_manifest(target)[0]
    except OSError:
        return None


def put_in_place(new: Path, target: Path, replaced: bytes | None, inputs: list[Path]) -> None:
    """Move the directory `new` to `target`, no more readable than `inputs`.

    `replaced` is the `manifest_at` the target when the work began.
    """
    if manifest_at(target) not in (replaced, None):
        raise ModelError(f"Something else was put at {target} during this run, and is kept.")
    gc.collect()  # Windows moves no mapped file, and a reference cycle may still hold one.
    _flush_folders(new, *(path for path in new.iterdir() if path.is_dir()))
    files = files_listed_in(new)
    _set_permissions(new, target, files, inputs)
    if not target.exists():
        _move(new, target)
        _flush_folders(target.parent)
        return
    check_room(target, files)
    _move(new, target / INCOMING)
    try:
        settle(target)
    except OSError as error:
        warn(
            f"{target} is saved, but {error.filename} could not be moved: {error.strerror}. It may "
            f"be open in another program. Keep the hidden folder {INCOMING} with the rest."
        )


def _set_permissions(new: Path, target: Path, files: list[Path], inputs: list[Path]) -> None:
    """Give `new` the modes of what it replaces, or the default ones, less what `inputs` deny."""
    denied_mode = compute_denied_mode(inputs, new)
    for name in [*files, Path(MANIFEST)]:
        take_permissions(new / name, target / (name if (target / name).exists() else MANIFEST))
        clear_mode_bits(new / name, denied_mode)
    directories = [new / name for name in _folders(files)]
    # `new` is private while it is built, but its subdirectories have the default mode.
    if template := target if target.exists() else next(iter(directories), None):
        take_permissions(new, template)
    for directory in [new, *directories, target, *(target / name for name in _folders(files))]:
        clear_mode_bits(directory, denied_mode)


def settle(target: Path) -> None:
    """Move the incoming files, if any, to their places. It can be stopped and run again."""
    incoming = target / INCOMING
    if is_stored_folder(incoming):
        gc.collect()
        _flush_folders(target)
        files = files_listed_in(incoming)
        _remove_files(target, set(files_listed_in(target)) - set(files))
        for name in files:
            if (incoming / name).exists():
                (target / name.parent).mkdir(exist_ok=True)
                _move(incoming / name, target / name)
        _flush_folders(*(target / name for name in _folders(files)))
        _move(incoming / MANIFEST, target / MANIFEST)
    if is_stored_folder(target):
        shutil.rmtree(incoming, ignore_errors=True)


def set_aside(target: Path) -> Path | None:
    """Where a missing folder is, if a writer of release 0a1db14 stopped between its two renames.

    That release also left behind each write-protected folder that it had replaced.
    """
    if target.exists():
        return None
    old = sibling(target.resolve(), "old")
    return (
        old if old.exists() and not is_protected(old / MANIFEST) and not is_protected(old) else None
    )


def clear_set_aside(target: Path) -> None:
    """Put such a folder back; or remove a replaced one, all but the user's own files."""
    old = sibling(target, "old")
    if set_aside(target):
        old.rename(target)
    elif is_stored_folder(old):
        files = {*files_listed_in(old), Path(MANIFEST)}
        for name in [*_folders(list(files)), *files]:
            unprotect(old / name)
        _remove_files(old, files)


def _folders(files: list[Path]) -> list[Path]:
    return sorted({name.parent for name in files}, reverse=True)


def _remove_files(folder: Path, files: set[Path]) -> None:
    for name in files:
        (folder / name).unlink(missing_ok=True)
    for name in _folders(list(files)):
        with suppress(OSError):  # It holds other files.
            (folder / name).rmdir()


def _move(source: Path, target: Path) -> None:
    for pause in _PAUSES:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def _flush_folders(*folders: Path) -> None:
    """Make renames outlast a power cut, on the systems that can be asked to."""
    for folder in folders:
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
