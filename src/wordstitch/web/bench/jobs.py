"""Running `learn`, `add` and `teach` as the command that the page shows.

The command is a process of its own that writes to a log, so it outlives the tab and the server, and
a server that is started again finds it.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import psutil

from wordstitch.errors import ModelError, OptionError
from wordstitch.store.output import write_file
from wordstitch.store.private_files import create_private_directory, open_private_file
from wordstitch.store.replacing import manifest_at
from wordstitch.store.writing import write_folder
from wordstitch.web.bench.home import OWN, Home
from wordstitch.web.credentials import TOKEN_VARIABLE
from wordstitch.web.progress import FINISHED, PROGRESS_MARK, PROGRESS_VARIABLE

_CLOCK_SLACK = 2  # Seconds by which a process's starting time may be read differently.

State = Literal["running", "done", "failed", "cancelled"]


class Status(NamedTuple):
    """`share` is of the `stage`, if known. `printed` is all else that the command wrote."""

    state: State
    stage: str
    share: float | None
    error: str
    warnings: list[str]
    printed: str


class _Cancelled(Exception):
    pass


@dataclass(frozen=True)
class Job:
    """`record` has its `arguments`, its `model`'s name, its process and where to go `back` to."""

    folder: Path
    record: dict[str, Any]

    @property
    def title(self) -> str:
        doing = {"learn": "Learning", "add": "Adding text to", "teach": "Teaching"}
        return f"{doing[self.record['arguments'][0]]} {self.record['model']}"

    def process(self) -> psutil.Process | None:
        """While it runs. Its number may since have been given to another."""
        with suppress(psutil.Error):
            process = psutil.Process(self.record["pid"])
            is_same = abs(process.create_time() - self.record["started"]) < _CLOCK_SLACK
            if is_same and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None

    def status(self) -> Status:
        is_running = self.process() is not None
        lines = (self.folder / "log").read_text("utf-8", "replace").splitlines()
        steps = [
            line.removeprefix(PROGRESS_MARK) for line in lines if line.startswith(PROGRESS_MARK)
        ]
        lines = [line for line in lines if not line.startswith(PROGRESS_MARK)]
        warnings = [
            line.removeprefix("warning: ") for line in lines if line.startswith("warning: ")
        ]
        printed = "\n".join(line for line in lines if not line.startswith("warning: "))
        printed, _, error = f"\n{printed}".partition("\nerror: ")
        found = (re.fullmatch(r"(\d+)/(\d*) (.+)", step) for step in reversed(steps))
        done, total, stage = next((one.groups() for one in found if one), ("", "", "Starting"))
        state: State = "running"
        if not is_running:
            state = "cancelled" if (self.folder / "cancelled").exists() else "failed"
            state = "done" if FINISHED in steps else state
        share = int(done) / int(total) if total.isdecimal() and int(total) else None
        return Status(state, stage, share, error, warnings, printed.strip("\n"))


class Jobs:
    """One runs at a time, as each may take all the memory. Their commands run in `directory`."""

    def __init__(self, home: Home, directory: Path) -> None:
        self._home, self.directory = home, directory
        self._lock = threading.Lock()

    def argument(self, path: Path) -> str:
        """A path as the command takes it."""
        text = path.relative_to(self.directory).as_posix()
        # It would take others for a flag, a home folder or a JSON list of further paths.
        return text if text[0].isalnum() or text[0] in "._" else str(path)

    def latest(self, most: int = 5) -> list[Job]:
        folders = sorted(self._home.inside(OWN, "jobs").glob("*/job.json"), reverse=True)[:most]
        return [self.job(path.parent.name) for path in folders]

    def running(self) -> Job | None:
        return next((job for job in self.latest(1) if job.process()), None)

    def job(self, name: str) -> Job:
        with suppress(OSError, ValueError):
            if re.fullmatch("[0-9]+", name):
                folder = self._home.inside(OWN, "jobs", name)
                return Job(folder, json.loads((folder / "job.json").read_bytes()))
        raise OptionError(f"There is no run {name!r}.")

    def start(self, arguments: Sequence[str], model: Path, back: str) -> Job:
        with self._lock:
            if other := self.running():
                raise OptionError(f"“{other.title}” is still running. Wait for it, or cancel it.")
            folder = self._home.inside(OWN, "jobs", f"{time.time_ns():020}")
            try:
                for private_directory in (self._home.inside(OWN), folder.parent, folder):
                    create_private_directory(private_directory)
                process = _spawn(arguments, self.directory, folder / "log")
            except OSError as error:
                raise ModelError(f"Cannot write in {self._home.root}: {error.strerror}.") from error
            record: dict[str, Any] = {"arguments": [*arguments], "model": model.name, "back": back}
            record |= {"pid": process.pid, "started": psutil.Process(process.pid).create_time()}
            record["before"] = _version(model)
            threading.Thread(target=process.wait, daemon=True).start()
            with write_file(folder / "job.json") as file:
                file.write(json.dumps(record).encode())
            return Job(folder, record)

    def cancel(self, job: Job) -> None:
        """The store replaces a model in one step, so its writer can be stopped at any time."""
        with self._lock:
            if (process := job.process()) is None:
                return
            (job.folder / "cancelled").touch(0o600)
            with suppress(psutil.NoSuchProcess):
                for one in [*process.children(recursive=True), process]:  # Windows has a launcher.
                    one.kill()
            while job.process():
                time.sleep(0.02)
            model = self._home.inside(self.directory / job.record["model"])
            # A writer that gives up clears away what the last one left.
            with suppress(_Cancelled, ModelError), write_folder(model, force=True):
                raise _Cancelled
            if _version(model) != job.record["before"]:  # It was too late.
                with (job.folder / "log").open("a", encoding="utf-8") as log:
                    log.write(f"\n{PROGRESS_MARK}{FINISHED}\n")


def command_line(arguments: Sequence[str]) -> str:
    quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return quote(["wordstitch", *arguments])


def _spawn(arguments: Sequence[str], directory: Path, log: Path) -> subprocess.Popen[bytes]:
    # -P: a file in the user's folder must never be imported as a module.
    command = [sys.executable, "-P", "-m", "wordstitch.web.bench.run_job"]
    variables = {PROGRESS_VARIABLE: "1", "PYTHONIOENCODING": "utf-8"}
    if os.environ.get("PYTHONPATH"):
        paths = os.environ["PYTHONPATH"].split(os.pathsep)
        variables["PYTHONPATH"] = os.pathsep.join(str(Path(path).absolute()) for path in paths)
    environment = {name: value for name, value in os.environ.items() if name != TOKEN_VARIABLE}
    with open_private_file(log, "ab") as file, tempfile.TemporaryFile(dir=log.parent) as stdin:
        stdin.write(json.dumps([*arguments]).encode())
        stdin.seek(0)
        return subprocess.Popen(
            command,
            cwd=directory,
            env=environment | variables,
            stdin=stdin,
            stdout=file,
            stderr=file,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )


def _version(model: Path) -> str:
    return hashlib.sha256(manifest_at(model) or b"").hexdigest()
