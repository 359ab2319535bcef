"""What a server was given: one model, or a folder of models and texts."""

import gc
import json
import os
import secrets
import threading
from pathlib import Path

from wordstitch.errors import ModelError, OptionError
from wordstitch.model import Model, load
from wordstitch.parallel.workers import usable_cores
from wordstitch.store.manifest import is_stored_folder
from wordstitch.store.replacing import manifest_at
from wordstitch.web.bench.home import Home
from wordstitch.web.bench.jobs import Job, Jobs
from wordstitch.web.bench.uploads import Uploads
from wordstitch.web.explorer import Explorer
from wordstitch.web.turns import Turns
lazy from wordstitch.roles import Labeller

_OPEN_MODELS = 4
_MOST_AT_ONCE = 4  # More panels than this only queue for the interpreter's lock.


class Workspace:
    """A folder can always be written in; a lone model only if `teach`."""

    def __init__(
        self, place: Model | Path, labeller: Labeller | None = None, teach: bool = False
    ) -> None:
        if isinstance(place, Path) and not _is_plain_folder(place):
            place = load(place)
        root = (place if isinstance(place, Path) else place.path).resolve()
        self.is_folder = isinstance(place, Path)
        self.can_write = self.is_folder or teach
        self.csrf_token = secrets.token_urlsafe(24)
        self.home = Home(root)
        self.jobs = Jobs(self.home, root if self.is_folder else root.parent)
        self.uploads = Uploads(self.home)
        self.turns = Turns(min(max(usable_cores(), 2), _MOST_AT_ONCE))
        self._labeller, self._lock = labeller, threading.Lock()
        self._open: dict[Path, tuple[bytes | None, Explorer]] = {}
        if isinstance(place, Model):
            self._open[root] = manifest_at(root), Explorer(place, labeller)
            self._scratch = vars(place).get("_scratch")  # A temporary model lasts as long as this.

    def models(self) -> list[Path]:
        """The latest first."""
        found = [path for path in self.home.root.iterdir() if _is_model(path)]
        return sorted(found, key=lambda path: (-path.stat().st_mtime, path.name))

    def explorer(self, name: str = "") -> Explorer:
        """A model that has changed on disk is opened again."""
        path = self.home.root
        if self.is_folder:
            is_name = name and Path(name).name == name and "\0" not in name
            if not is_name or not _is_model(path := path / name):
                raise OptionError(f"There is no model {name!r} in this folder.")
        if os.name == "nt" and self.can_write and (job := self.jobs.running()):
            self.release(job)
            if job.record["model"] == path.name:
                raise ModelError(f"“{job.title}” is running. The model opens when that ends.")
        version = manifest_at(path)
        with self._lock:
            known, explorer = self._open.pop(path, (None, None))
            if explorer is None or version not in (known, None):
                known, explorer = version, Explorer(load(path), self._labeller)
            self._open[path] = known, explorer
            for stale in list(self._open)[:-_OPEN_MODELS]:
                del self._open[stale]
        return explorer

    def release(self, job: Job) -> None:
        """Windows lets no job replace a file that is mapped here."""
        if os.name == "nt":
            with self._lock:
                self._open.pop(self.jobs.directory / job.record["model"], None)
            gc.collect()


def _is_plain_folder(path: Path) -> bool:
    """Not a stored one, nor one whose manifest is damaged or lost."""
    is_stored = is_stored_folder(path) or (path / "vectors" / "vectors.npy").exists()
    return path.is_dir() and not is_stored


def _is_model(path: Path) -> bool:
    if path.name.startswith(".") or not is_stored_folder(path):
        return False
    return json.loads(manifest_at(path) or b"{}").get("kind") == "model"
