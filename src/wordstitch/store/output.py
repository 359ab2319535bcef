"""Writing files for the user, such as exports and figures, atomically and under the policy."""

import filecmp
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from wordstitch.errors import OptionError
from wordstitch.store.manifest import MANIFEST, files_listed_in, is_stored_folder
from wordstitch.store.output_policy import get_output_policy
from wordstitch.store.output_registry import register_output
from wordstitch.store.permissions import (
    compute_denied_mode,
    is_protected,
    take_group,
    take_permissions,
)
from wordstitch.store.private_files import open_private_file
from wordstitch.store.replacing import sibling


@contextmanager
def write_file(target: Path) -> Iterator[BinaryIO]:
    """`write_files` for one file."""
    with write_files([target]) as (file,):
        yield file


@contextmanager
def write_files(targets: Sequence[Path]) -> Iterator[list[BinaryIO]]:
    """Yield a stream for each of `targets`, and replace them all once the block succeeds.

    If the block fails or the output policy refuses any target, none changes. A replaced file keeps
    its mode, less any access that the policy's inputs deny.
    """
    policy, failing_target = get_output_policy(), targets[0]
    try:
        with ExitStack() as cleanup:
            temporary_paths: dict[Path, Path] = {}
            with ExitStack() as open_files:
                files: list[BinaryIO] = []
                for failing_target in targets:
                    if (
                        failing_target.exists() and not failing_target.is_file()
                    ):  # A device or pipe.
                        files.append(open_files.enter_context(failing_target.open("wb")))
                        continue
                    path = cleanup.enter_context(_reserve_temporary_path(failing_target))
                    temporary_paths[failing_target] = path
                    stream = _open_replacement(
                        path, failing_target, policy.inputs if policy else ()
                    )
                    files.append(open_files.enter_context(stream))
                failing_target = targets[0]
                yield files
            for failing_target, path in temporary_paths.items():
                if policy and not _has_same_content(failing_target, path):
                    policy.check_replaceable(failing_target)
            for failing_target, path in temporary_paths.items():
                path.replace(failing_target.resolve())
                if policy and policy.needs_registration(failing_target):
                    register_output(failing_target.resolve())
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OptionError(f"Cannot write {failing_target}: {error.strerror or error}.") from error


@contextmanager
def _reserve_temporary_path(target: Path) -> Iterator[Path]:
    real_target = target.resolve()
    _check_writable(real_target, target)
    path = sibling(real_target, f"{os.getpid()}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield path
    finally:
        with suppress(OSError):
            path.unlink()


@contextmanager
def _open_replacement(path: Path, target: Path, inputs: Sequence[Path]) -> Iterator[BinaryIO]:
    """Create `path` with its final permissions, and sync it to disk after the block."""
    # The mode is read from a probe, since another user could hold open a file restricted later.
    path.touch()
    take_permissions(path, target)
    mode = path.stat().st_mode & ~compute_denied_mode(inputs, path)
    path.unlink()
    with open_private_file(path, "xb") as file:
        take_group(path, target)
        with suppress(OSError):  # The file system has no modes.
            path.chmod(mode)
        yield file
        file.flush()
        os.fsync(file.fileno())


def _has_same_content(target: Path, replacement: Path) -> bool:
    return target.is_file() and filecmp.cmp(target, replacement, shallow=False)


def _check_writable(real_target: Path, target: Path) -> None:
    if is_protected(real_target):
        raise OptionError(f"{target} is read-only. Choose another name.")
    for model in filter(is_stored_folder, real_target.parents[:2]) if real_target.exists() else ():
        if real_target.relative_to(model) in [Path(MANIFEST), *files_listed_in(model)]:
            raise OptionError(f"{target} is a file of the model {model}. Choose another name.")
