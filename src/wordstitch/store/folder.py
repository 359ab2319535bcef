"""Opening a stored folder: its manifest and its parts."""

import functools
import inspect
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordstitch.errors import ModelError, WordstitchError
from wordstitch.store.manifest import (
    FORMAT,
    MANIFEST,
    Manifest,
    checksum,
    listed_files,
    read_manifest,
)
from wordstitch.store.part import RESTORE, Part, PartKind, require_undamaged
from wordstitch.store.replacing import set_aside

_OPEN_ATTEMPTS = 5


@dataclass(frozen=True)
class Folder:
    """A model or a labeller, opened for reading. `path` is absolute."""

    path: Path
    manifest: Manifest
    parts: dict[str, Part]

    def part(self, kind: PartKind) -> Part:
        if kind.name not in self.parts:
            raise ModelError(f"This {self.manifest['kind']} has no {kind.name}. {kind.remedy}")
        part = self.parts[kind.name]
        if part.version > kind.version:
            raise _too_new(part.path, part.version, kind.version)
        return part

    @property
    def has_checksums(self) -> bool:
        return any("sha256" in part.entry for part in self.parts.values())

    def verify(self) -> None:
        """Read every file, and raise `ModelError` naming those that differ from their checksums."""
        if self.has_checksums and self.manifest.get("sha256") != checksum(self.manifest):
            require_undamaged([self.path / MANIFEST])
        require_undamaged([path for part in self.parts.values() for path in part.damaged_files()])


def open_folder(path: Path, kind: str = "model") -> Folder:
    """Open a folder whole, even while a writer replaces it."""
    for _ in range(_OPEN_ATTEMPTS):
        place = set_aside(path) or path
        try:
            before = _manifest_of(place, kind)
            try:
                manifest, parts = _open(place, *before, kind)
            except ModelError:
                if _manifest_of(place, kind) == before:
                    raise
            else:
                if _manifest_of(place, kind)[0] == before[0]:
                    return Folder(path.absolute(), manifest, parts)
        except OSError as error:
            raise ModelError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    raise ModelError(f"{path} keeps being replaced. Try again when its writer has finished.")


@contextmanager
def naming_damage(folder: Callable[[], Folder]) -> Iterator[None]:
    """If the block fails and the folder has a damaged file, the error names that file.

    Checking large files before reading them would make every query slow.
    """
    try:
        yield
    except WordstitchError:
        raise
    except Exception:
        folder().verify()
        raise


def names_damage[Reader: type](reader: Reader) -> Reader:
    """`naming_damage` around every public method of a class that has a `_folder`."""

    def guarded(method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def call(self: Any, *arguments: Any, **keywords: Any) -> Any:
            try:  # Entering a context would take longer than a lookup.
                return method(self, *arguments, **keywords)
            except Exception:
                with naming_damage(lambda: self._folder):
                    raise

        return call

    for name, method in list(vars(reader).items()):
        if inspect.isfunction(method) and not name.startswith("_"):
            setattr(reader, name, guarded(method))
    return reader


def _manifest_of(path: Path, kind: str) -> tuple[bytes, Path | None]:
    if not path.exists():
        raise ModelError(f"There is no {kind} at {path}. Check the path.")
    try:
        return read_manifest(path)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise ModelError(
            f"{path} is not a {kind}: its {MANIFEST} is missing. "
            "Give the folder that wordstitch wrote."
        ) from error


def _open(
    path: Path, text: bytes, incoming: Path | None, kind: str
) -> tuple[Manifest, dict[str, Part]]:
    try:
        manifest = json.loads(text)
        if manifest["format"] > FORMAT:
            raise _too_new(path, manifest["format"], FORMAT)
        if manifest["kind"] != kind:
            raise ModelError(f"{path} is a {manifest['kind']}, and a {kind} is needed here.")
        listed_files(manifest)
        return manifest, {
            name: Part(path / name, entry, incoming and incoming / name)
            for name, entry in manifest["parts"].items()
        }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(f"{path / MANIFEST} is truncated or damaged. {RESTORE}") from error


def _too_new(path: Path, found: int, known: int) -> ModelError:
    return ModelError(
        f"{path} has a newer format ({found}) than this release reads ({known}). "
        "Upgrade wordstitch."
    )
