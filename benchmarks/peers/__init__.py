"""Peers, the tools that tests and benchmarks compare with, run under an older Python.

`import_peer` installs a peer into `.venv-peers/`, imports a module in a subprocess of that
environment, and returns a proxy for it. Arguments and plain results are copied by pickle; any other
result is a further proxy. Each call is a round trip, so code that is timed belongs in a `*_tasks`
module of this package, which runs and times it in the subprocess.
"""

import atexit
import operator
import os
import pickle
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock

REQUIREMENTS = {
    "fasttext": "fasttext-wheel==0.9.2",
    "gensim": "gensim==4.4.0",
    "hyperhyper": "hyperhyper==0.3.0",
    "polars-corpus": "polars-corpus==0.2.0",
    "python-crfsuite": "python-crfsuite==0.9.12",
    "udpipe": "ufal.udpipe==1.4.0.1",
}
PYTHON_VERSIONS = ("3.13", "3.12", "3.11")
INTERPRETER_VARIABLE = "WORDSTITCH_PEER_PYTHON"
MISSING_INTERPRETER = (
    f"Peers need Python {PYTHON_VERSIONS[-1]} to {PYTHON_VERSIONS[0]} with its venv module. "
    f"Install one, and set {INTERPRETER_VARIABLE} to its path if it is not on the PATH."
)
ENVIRONMENT_DIRECTORY = Path(__file__).parents[2] / ".venv-peers"


class PeerError(Exception):
    """A peer cannot be installed, or a call in its subprocess failed."""


@dataclass(frozen=True)
class Proxy:
    """An object in a peer's subprocess. Not thread-safe."""

    _process: subprocess.Popen[bytes]
    _object_id: int

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # Introspection, as by the import system, stays in this process.
            raise AttributeError(name)
        return self._send_request(getattr, name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._send_request(operator.call, *args, **kwargs)

    def __getitem__(self, key: Any) -> Any:
        return self._send_request(operator.getitem, key)

    def _send_request(self, operation: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        request = Path.cwd(), self._object_id, operation, args, kwargs
        try:
            self._process.stdin.write(pickle.dumps(request))
            self._process.stdin.flush()
            status, value = pickle.load(self._process.stdout)
        except (BrokenPipeError, EOFError) as error:
            raise PeerError(f"The peer exited with status {self._process.wait()}.") from error
        if status == "error":
            raise PeerError(value)
        return Proxy(self._process, value) if status == "reference" else value


def import_peer(peer: str, module_name: str) -> Any:
    """Return a proxy for `module_name`, after installing `peer`, a key of `REQUIREMENTS`."""
    return _start_server(peer)(module_name)


@cache
def find_interpreter() -> str | None:
    """Return an interpreter that has one of `PYTHON_VERSIONS` and can create a venv."""
    candidates = [*(f"python{version}" for version in PYTHON_VERSIONS), "/usr/bin/python3"]
    if configured := os.environ.get(INTERPRETER_VARIABLE):
        candidates = [configured]
    probe = "import ensurepip, sysconfig; print(sysconfig.get_python_version())"
    for command in candidates:
        try:
            result = subprocess.run([command, "-I", "-c", probe], capture_output=True, text=True)
        except OSError:
            continue
        if result.stdout.strip() in PYTHON_VERSIONS:
            return command
    return None


def install_peer(peer: str) -> Path:
    """Install the pinned version of `peer` unless it is there, and return the venv's Python."""
    if (interpreter := find_interpreter()) is None:
        raise PeerError(MISSING_INTERPRETER)
    directory, requirement = ENVIRONMENT_DIRECTORY, REQUIREMENTS[peer]
    python = directory / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    directory.mkdir(exist_ok=True)
    steps = {
        "venv": [interpreter, "-I", "-m", "venv", directory],
        peer: [python, "-I", "-m", "pip", "install", "--quiet", requirement],
    }
    with FileLock(directory / "install.lock"):  # Test workers share the environment.
        for name, command in steps.items():
            stamp, content = directory / f"{name}.stamp", str(command[-1])
            if not stamp.exists() or stamp.read_text(encoding="utf-8") != content:
                subprocess.run(command, check=True)
                stamp.write_text(content, encoding="utf-8")
    return python


@cache
def _start_server(peer: str) -> Proxy:
    """Start the subprocess of `peer`, and return a proxy for its `importlib.import_module`."""
    # -E keeps this interpreter's PYTHONPATH out. The script's directory holds the task modules.
    command = [install_peer(peer), "-E", Path(__file__).with_name("server.py")]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(process.communicate)
    return Proxy(process, 0)
