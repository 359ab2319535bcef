"""The manifest, which lists a folder's files with their sizes and checksums."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

FORMAT = 1
MANIFEST = "manifest.json"
INCOMING = ".wordstitch-incoming"
"""Holds a folder's next manifest, and those of its files that are not yet in their places."""

Manifest = dict[str, Any]


def read_manifest(folder: Path) -> tuple[bytes, Path | None]:
    """The manifest in force, and the `INCOMING` folder if it is the one there."""
    with suppress(FileNotFoundError):
        return (folder / INCOMING / MANIFEST).read_bytes(), folder / INCOMING
    return (folder / MANIFEST).read_bytes(), None


def write_manifest(path: Path, manifest: Manifest) -> None:
    """Durably, in one step, and with a checksum of its own."""
    text = json.dumps(manifest | {"sha256": checksum(manifest)}, indent=1, ensure_ascii=False)
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        file.write(f"{text}\n".encode())
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def checksum(manifest: Manifest) -> str:
    rest = {key: value for key, value in manifest.items() if key != "sha256"}
    return hashlib.sha256(json.dumps(rest, sort_keys=True).encode()).hexdigest()


def listed_files(manifest: Manifest) -> list[Path]:
    """Each as `part/file`. A name that could lead out of the folder is a `ValueError`."""
    pairs = [(part, name) for part, entry in manifest["parts"].items() for name in entry["files"]]
    if any(n[:1] in "." or PureWindowsPath(n).name != n for pair in pairs for n in pair):
        raise ValueError
    return [Path(*pair) for pair in pairs]


def files_listed_in(folder: Path) -> list[Path]:
    """What the folder's own manifest lists; nothing if it has none that can be read."""
    try:
        return listed_files(json.loads((folder / MANIFEST).read_bytes()))
    except FileNotFoundError, ValueError, KeyError, TypeError, AttributeError:
        return []


def is_stored_folder(path: Path) -> bool:
    """Whether wordstitch wrote this folder. Other tools write a `manifest.json` too."""
    try:
        return "wordstitch" in json.loads(read_manifest(path)[0])
    except OSError, ValueError, TypeError:
        return False
