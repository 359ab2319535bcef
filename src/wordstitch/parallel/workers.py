"""Running shards on threads, with results in shard order and progress events."""

import math
import os
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from wordstitch.arrays import Array, Ints
from wordstitch.parallel.blas import create_thread_initializer, one_blas_thread
from wordstitch.parallel.cgroups import read_cpu_quota
from wordstitch.parallel.cluster import Cluster, connect
from wordstitch.parallel.memory import Memory, Spool
from wordstitch.parallel.sharing import StoredArray, borrowed, copy_into, reserve

Share = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]
"""`Workers.share`, or `in_turn`."""

_MOST_SHARING = 4  # Short shards soon queue for the interpreter's lock.
_JOINED_AT_ONCE = 8  # Shards whose results one task on a cluster puts in place.


@dataclass(frozen=True)
class Progress:
    """How far a stage has come, in its own steps. `total` is None where it is not known."""

    stage: str
    done: int
    total: int | None


Listener = Callable[[Progress], None]


@dataclass(frozen=True)
class Workers:
    """A pool of threads. The data fixes the shards, so the pool's size never changes a result."""

    executor: Executor
    threads: int
    listener: Listener | None = None
    memory: Memory = field(default_factory=Memory)
    cluster: Cluster | None = None
    is_remote: bool = False

    def remote(self) -> Workers:
        """These workers, or the cluster's if there is one, for work that only returns a result."""
        if self.cluster is None:
            return self
        return replace(self, threads=self.cluster.threads, is_remote=True)

    @contextmanager
    def resized(self, threads: int) -> Iterator[Workers]:
        """These workers with another number of threads."""
        with _pool(threads) as executor:
            yield replace(self, executor=executor, threads=threads)

    def stream[Shard, Result](
        self, work: Callable[[Shard], Result], shards: Iterable[Shard], stage: str | None = None
    ) -> Iterator[Result]:
        """Yield `work(shard)` in order, with only a few shards in flight."""
        total = len(shards) if isinstance(shards, Sized) else None
        for done, result in enumerate(self._results(work, shards), 1):
            if stage:
                self.report(stage, done, total)
            yield result

    def map[Shard, Result](
        self, work: Callable[[Shard], Result], shards: Iterable[Shard], stage: str | None = None
    ) -> list[Result]:
        return list(self.stream(work, shards, stage))

    def join[Shard](
        self,
        work: Callable[[Shard], Sequence[Array]],
        shards: Sequence[Shard],
        most_rows: int,
        stage: str | None = None,
    ) -> list[Array]:
        """The arrays of `work`, each laid end to end over the shards, in at most `most_rows`.

        One that outgrows its share of the memory is mapped from disk. On a cluster all are, and
        the workers write them, so that they never pass through this process.
        """
        if len(shards) == 1:
            return list(replace(self, is_remote=False).map(work, shards, stage)[0])
        if self.cluster and self.is_remote:
            return self._join_as_files(self.cluster, work, shards, stage)
        spools: list[Spool] = []
        for arrays in self.stream(work, shards, stage):
            spools = spools or [Spool(self.memory, a.dtype, most_rows, a.shape[1:]) for a in arrays]
            for spool, values in zip(spools, arrays, strict=True):
                spool.append(values)
        return [spool.finish() for spool in spools]

    def share[Shard, Result](
        self, work: Callable[[Shard], Result], shards: Sequence[Shard]
    ) -> list[Result]:
        """`map` for short shards: the caller works through them, helped by any idle threads.

        It never waits for a thread to come free, so a shard may call it too.
        """
        results: dict[int, Result] = {}
        waiting = iter(range(len(shards)))

        def drain() -> None:
            for at in waiting:
                results[at] = work(shards[at])

        wanted = min(self.threads, len(shards), _MOST_SHARING) - 1
        # A cancelled task waits in a busy pool's queue, where it must not keep the arrays alive.
        helpers = [self.executor.submit(weakref.proxy(drain)) for _ in range(wanted)]
        drain()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return [results[at] for at in range(len(shards))]

    def report(self, stage: str, done: int, total: int | None) -> None:
        if self.listener:
            self.listener(Progress(stage, done, total))

    def _join_as_files[Shard](
        self,
        cluster: Cluster,
        work: Callable[[Shard], Sequence[Array]],
        shards: Sequence[Shard],
        stage: str | None,
    ) -> list[Array]:
        with cluster.scratch_folder() as folder:
            pieces = self.map(partial(_to_files, work, folder), [*enumerate(shards)], stage)
            wholes = [reserve(column, cluster.folder) for column in zip(*pieces, strict=True)]
            moves = [
                (piece, whole.path, offsets[number])
                for number, own in enumerate(pieces)
                for piece, (whole, offsets) in zip(own, wholes, strict=True)
            ]
            groups = even_slices(len(moves), _JOINED_AT_ONCE * len(wholes))
            self.map(copy_into, [moves[group] for group in groups])
        return [borrowed(whole) for whole, _ in wholes]

    def _results[Shard, Result](
        self, work: Callable[[Shard], Result], shards: Iterable[Shard]
    ) -> Iterator[Result]:
        submitting = nullcontext(lambda shard: self.executor.submit(work, shard))
        cluster = self.cluster if self.is_remote else None
        waiting: deque[Future[Result]] = deque()
        with cluster.submitting(work) if cluster else submitting as submit:
            for shard in shards:
                waiting.append(submit(shard))
                if len(waiting) > 2 * self.threads:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()


def _to_files[Shard](
    work: Callable[[Shard], Sequence[Array]], folder: Path, numbered: tuple[int, Shard]
) -> list[StoredArray]:
    number, shard = numbered
    arrays = enumerate(work(shard))
    return [StoredArray.written(values, folder / f"{number}-{at}") for at, values in arrays]


@contextmanager
def start_workers(
    threads: int | None = None,
    listener: Listener | None = None,
    memory: Memory | None = None,
    scheduler: str | None = None,
) -> Iterator[Workers]:
    """A pool of `threads`, all cores by default, with BLAS held to one thread per shard."""
    threads, memory = threads or usable_cores(), memory or Memory()
    connecting = connect(scheduler, memory.folder or Path.cwd()) if scheduler else nullcontext()
    with one_blas_thread(), _pool(threads) as executor, connecting as cluster:
        yield Workers(executor, threads, listener, memory, cluster)


@contextmanager
def _pool(threads: int) -> Iterator[Executor]:
    executor = ThreadPoolExecutor(threads, "wordstitch", create_thread_initializer())
    try:
        yield executor
    finally:
        executor.shutdown(cancel_futures=True)


def usable_cores() -> int:
    """Return the number of cores that the CPU affinity and any cgroup quota allow."""
    return math.ceil(min(os.process_cpu_count() or 1, read_cpu_quota()))


def in_turn[Shard, Result](
    work: Callable[[Shard], Result], shards: Sequence[Shard]
) -> list[Result]:
    return [work(shard) for shard in shards]


def even_slices(length: int, size: int) -> list[slice]:
    """Consecutive slices of `size` items; the last may be shorter."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def balanced_slices(offsets: Ints, size: int) -> list[slice]:
    """Consecutive slices of the rows of a ragged array, each holding about `size` items."""
    cuts = np.searchsorted(offsets, np.arange(offsets[0], offsets[-1], size))
    edges = np.unique(np.concatenate([[0], cuts, [len(offsets) - 1]]))
    return [slice(start, stop) for start, stop in pairwise(edges.tolist())]
