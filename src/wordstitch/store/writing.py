"""Building a folder beside its target, so that the target changes only if all goes well."""

import gc
import hashlib
import json
import os
import shutil
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from wordstitch.errors import ModelError
from wordstitch.store.folder import Folder
from wordstitch.store.input_files import SIGNATURES_KEY, collect_signatures
from wordstitch.store.manifest import (
    FORMAT,
    MANIFEST,
    listed_files,
    write_manifest,
)
from wordstitch.store.part import Part, PartKind
from wordstitch.store.part_writer import PartWriter
from wordstitch.store.permissions import GROUP_AND_OTHERS, clear_mode_bits, take_permissions
from wordstitch.store.replacing import (
    check_replaceable,
    check_room,
    clear_set_aside,
    manifest_at,
    put_in_place,
    settle,
    sibling,
)
from wordstitch.version import VERSION

_CHECKPOINT = "checkpoint.json"
_FLUSHED_AT_ONCE = 4


class FolderWriter:
    """Collects the parts of a folder that does not exist yet.

    `inputs` are the files, directories and models that it is made from. The result is no more
    readable than they are, and records their signatures.
    """

    def __init__(self, target: Path, kind: str, job: str | None) -> None:
        self.path = sibling(target, "partial")
        self.facts: dict[str, Any] = {}
        self.inputs: list[Path] = []
        self._target = target
        self._kind = kind
        self._job = job
        self._parts: dict[str, Part] = {}
        self._writers: list[PartWriter] = []

    def part(self, kind: PartKind) -> PartWriter:
        self._writers.append(PartWriter(self.path / kind.name, kind.version, self._parts))
        return self._writers[-1]

    def copy(self, name: str, part: Part) -> Part:
        part.verify()  # The copy's new checksums would vouch for any damage.
        writer = PartWriter(self.path / name, part.version, self._parts)
        for file, data in part.files():
            (writer.path / file).write_bytes(data)
        return writer.finish(**part.facts)

    def inherit_inputs(self, earlier: Folder) -> None:
        """Record that the result derives from the model `earlier`, and so from its inputs."""
        self.facts[SIGNATURES_KEY] = earlier.manifest.get(SIGNATURES_KEY, [])
        if earlier.path.resolve() != self._target:  # In place, the modes are inherited instead.
            self.inputs.append(earlier.path)

    def so_far(self) -> Folder:
        """The finished parts, for the stages that build on them."""
        entries = {name: part.entry for name, part in self._parts.items()}
        header = {"wordstitch": VERSION, "kind": self._kind, "format": FORMAT}
        return Folder(self.path, header | self.facts | {"parts": entries}, dict(self._parts))

    def checkpoint(self) -> None:
        """Put the finished parts safely on disk, where a later run of the same job finds them."""
        self._save(_CHECKPOINT, job=self._job)

    def seal(self) -> None:
        signatures = [*self.facts.get(SIGNATURES_KEY, ()), *collect_signatures(self.inputs)]
        self.facts[SIGNATURES_KEY] = sorted(set(signatures))
        self._save(MANIFEST)
        kept = [MANIFEST, *self._parts]
        self._parts.clear()
        self._remove_all_but(kept)

    def start(self) -> None:
        """Begin empty, or with the parts that an interrupted run of the same job finished."""
        self.path.mkdir(exist_ok=True)
        take_permissions(self.path, self._target)
        clear_mode_bits(self.path, GROUP_AND_OTHERS)
        with suppress(OSError, ValueError, ModelError):
            saved = json.loads((self.path / _CHECKPOINT).read_bytes())
            if self._job and saved.pop("job") == self._job:
                parts = {n: Part(self.path / n, entry) for n, entry in saved.pop("parts").items()}
                if not any(part.damaged_files() for part in parts.values()):
                    self._parts |= parts
                    self.facts = saved
                del parts
        self._remove_all_but([*self._parts, _CHECKPOINT] if self._parts else [])

    def abandon(self, error: BaseException) -> None:
        """Remove the work so far, unless it was interrupted and can be resumed."""
        for writer in self._writers:
            writer.abandon()
        self._parts.clear()
        if not isinstance(error, Exception) and self._job and (self.path / _CHECKPOINT).exists():
            return
        shutil.rmtree(self.path, ignore_errors=True)
        if self.path.exists():  # On Windows the error's frames keep its files mapped.
            traceback.clear_frames(error.__traceback__)
            gc.collect()
            shutil.rmtree(self.path, ignore_errors=True)

    def _save(self, name: str, **more: Any) -> None:
        check_room(self._target, listed_files(self.so_far().manifest))
        with ThreadPoolExecutor(_FLUSHED_AT_ONCE) as pool:
            for part in self._parts.values():
                if "sha256" not in part.entry:
                    files = part.entry["files"]
                    digests = pool.map(_flush, (part.path / file for file in files))
                    part.entry["sha256"] = dict(zip(files, digests, strict=True))
        write_manifest(self.path / name, self.so_far().manifest | more)

    def _remove_all_but(self, names: list[str]) -> None:
        for path in self.path.iterdir():
            if path.name in names:
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


@contextmanager
def write_folder(
    target: Path, kind: str = "model", *, force: bool = False, job: str | None = None
) -> Iterator[FolderWriter]:
    """Build a folder in a hidden sibling. The target changes only if the block ends well.

    `job` names the work, so that the same work can resume from an interrupted run's checkpoint.
    By the end of the block, nothing may still refer to an array of either folder: Windows does not
    move a mapped file.
    """
    shown, target = target, target.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with _only_writer(target):
            clear_set_aside(target)
            settle(target)
            check_replaceable(target, shown, kind, force)
            replaced = manifest_at(target)
            writer = FolderWriter(target, kind, job)
            try:
                writer.start()
                yield writer
                writer.seal()
                put_in_place(writer.path, target, replaced, writer.inputs)
            except BaseException as error:
                writer.abandon(error)
                raise
    except OSError as error:
        raise ModelError(f"Cannot write {shown}: {error.strerror or error}.") from error


def copy_folder(
    folder: Folder,
    target: Path,
    *,
    force: bool = False,
    at_last: Callable[[Folder], None] = lambda _: None,
) -> None:
    """`at_last` is shown the copy, just before that takes the target's place."""
    folder.verify()
    with write_folder(target, folder.manifest["kind"], force=force) as writer:
        writer.facts = dict(folder.manifest)
        writer.inherit_inputs(folder)
        for name, part in folder.parts.items():
            writer.copy(name, part)
        at_last(writer.so_far())


def _flush(path: Path) -> str:
    """Put a file on disk, and return its checksum."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _only_writer(target: Path) -> Iterator[None]:
    path = sibling(target, "lock")
    try:
        with FileLock(path, timeout=0):
            try:
                yield
            finally:
                # Unlinked while held: filelock rejects a lock on a file that has no name left.
                with suppress(OSError):
                    path.unlink()
    except Timeout as error:
        raise ModelError(
            f"Another process is writing {target}. Wait for it, or choose another folder."
        ) from error
    with suppress(OSError):
        if os.name == "nt":  # There it can go only once it is released, and not while held again.
            path.unlink()
