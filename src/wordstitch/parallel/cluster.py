"""Running shards on a Dask cluster.

Large arrays travel as files, in a folder that the workers share. A worker that dies therefore takes
nothing with it but its running shard.
"""

import pickle
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from wordstitch.errors import OptionError, import_extra
from wordstitch.parallel.sharing import pack
from wordstitch.version import VERSION

_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Cluster:
    client: Any
    threads: int
    folder: Path

    @contextmanager
    def submitting(self, work: Callable[[Any], Any]) -> Iterator[Callable[[Any], Any]]:
        """A function that starts `work` on one shard and returns its future."""
        with self.scratch_folder() as folder:
            packed = pack(work, folder, self.folder)
            try:
                # Packed again, or Dask would search every passage of a shard for its own futures.
                yield lambda shard: self.client.submit(
                    _run, packed, folder.name, pickle.dumps(shard), key=uuid.uuid4().hex
                )
            finally:
                self.on_every_worker(_forget)

    @contextmanager
    def scratch_folder(self) -> Iterator[Path]:
        with TemporaryDirectory(dir=self.folder, ignore_cleanup_errors=True) as folder:
            yield Path(folder)

    def all_see(self, paths: list[Path]) -> bool:
        """Whether every worker finds these very files, as far as their sizes and times tell."""
        look = partial(_sizes_and_times, [path.absolute() for path in paths])
        here = look()
        return here is not None and all(there == here for there in self.on_every_worker(look))

    def on_every_worker(self, work: Callable[[], Any]) -> list[Any]:
        """What each answers, or the error that it gives."""
        return list(self.client.run(work, on_error="return").values())


@contextmanager
def connect(address: str, folder: Path) -> Iterator[Cluster]:
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OptionError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give "
            "the address that it prints."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError as error:
            raise OptionError(
                f"The scheduler at {address} has no workers. Start some: dask worker {address}"
            ) from error
        _check_machines(client, folder)
        yield Cluster(client, sum(client.nthreads().values()), folder)


def _check_machines(client: Any, folder: Path) -> None:
    # Nested, so that it is sent whole: a machine without wordstitch could not import it.
    def describe(path: str) -> tuple[str | None, bool]:
        import importlib
        import os

        try:
            version = importlib.import_module("wordstitch.version").VERSION
        except ImportError:
            version = None
        return version, os.path.isdir(path)  # noqa: PTH112

    machines = {f"worker at {n}": found for n, found in client.run(describe, str(folder)).items()}
    machines["scheduler"] = client.run_on_scheduler(describe, str(folder))[0], True
    for machine, (version, sees) in machines.items():
        if version != VERSION:
            raise OptionError(
                f"Install wordstitch {VERSION} for the {machine}, which has {version or 'none'}."
            )
        if not sees:
            raise OptionError(f"The {machine} must see {folder.parent} under that same path.")


def _sizes_and_times(paths: list[Path]) -> list[tuple[int, int]] | None:
    with suppress(OSError):
        return [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, paths)]
    return None


def _run(work: bytes, job: str, shard: bytes) -> Any:
    return _unpacked(work, job)(pickle.loads(shard))


@lru_cache(1)
def _unpacked(work: bytes, job: str) -> Any:
    """Kept from shard to shard, since a fresh mapping has to find every page again."""
    return pickle.loads(work)


def _forget() -> None:
    _unpacked.cache_clear()
