"""The files on disk behind a command's input paths, and signatures that identify them later."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from wordstitch.store.manifest import MANIFEST, files_listed_in, is_stored_folder

SIGNATURES_KEY = "input_signatures"
"""The manifest key that lists the signatures of the files that were read."""
_MAX_SIGNATURES = 10_000  # Keeps the manifest quick to parse. Names identify the other files.
_SIGNED_BYTES = 1 << 16


def resolve_input(path: Path) -> Path:
    """Return the real path of `path`, of the archive that holds it, or of stdin's file for `-`."""
    path = Path("/dev/stdin") if path == Path("-") else path.expanduser()
    return Path(os.path.realpath(next(filter(os.path.isfile, path.parents), path)))


def iter_input_files(path: Path) -> Iterator[Path]:
    """Yield the regular files that reading the resolved `path` opens, in a fixed order.

    Hidden entries of a directory and the models inside it are not read, so they are omitted.
    """
    if os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises on an overlong name)
        yield path
    elif is_stored_folder(path):
        yield from (path / name for name in [Path(MANIFEST), *files_listed_in(path)])
    else:
        with suppress(OSError):  # The reader reports a directory that cannot be listed.
            for child in sorted(path.iterdir()):
                is_cycle = child.is_symlink() and path.resolve().is_relative_to(child.resolve())
                is_model = child.is_dir() and is_stored_folder(child)
                if not (child.name.startswith(".") or is_cycle or is_model):
                    yield from iter_input_files(child)


def compute_signature(path: Path) -> str:
    """Return a digest of the size and the first bytes of a file, which renaming leaves intact."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        return hashlib.sha256(size.to_bytes(8) + file.read(_SIGNED_BYTES)).hexdigest()[:16]


def collect_signatures(inputs: Iterable[Path]) -> list[str]:
    """Return the signatures of the non-empty files of `inputs`, other than those of models."""
    paths = (path for path in map(resolve_input, inputs) if not is_stored_folder(path))
    signatures = []
    for file in islice((f for path in paths for f in iter_input_files(path)), _MAX_SIGNATURES):
        with suppress(OSError):
            if file.stat().st_size:
                signatures.append(compute_signature(file))
    return signatures
