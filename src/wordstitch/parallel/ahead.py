"""On a first run, a second process compiles the kernels that learning will come to need.

`kernels.txt` lists them, each with the types of its arguments; `tests/write_kernels.py` writes it.
The process only fills Numba's cache, so nothing is lost if it fails.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

lazy from numba.core.sigutils import normalize_signature

LISTING = Path(__file__).with_name("kernels.txt")


@dataclass
class _Helper:
    """A process starts at most one."""

    is_wanted: bool = False
    process: subprocess.Popen[bytes] | None = None


_helper = _Helper()


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """The second process starts if a kernel is not in the cache, and ends with the block."""
    _helper.is_wanted = not getattr(sys, "frozen", False)
    try:
        yield
    finally:
        _helper.is_wanted = False
        if _helper.process:
            _helper.process.kill()
            _helper.process.wait()


def note_missing_kernel() -> None:
    if _helper.is_wanted and _helper.process is None:
        command, nowhere = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
        with suppress(OSError, TypeError):  # An embedded Python may have no executable.
            _helper.process = subprocess.Popen(
                command, stdin=nowhere, stdout=nowhere, stderr=nowhere
            )


def compile_listed() -> None:

    for line in LISTING.read_text(encoding="utf-8").splitlines():
        module, name, arguments = line.split(" ", 2)
        getattr(import_module(module), name).compile(normalize_signature(arguments)[0])


if __name__ == "__main__":
    compile_listed()
