"""What the benchmark scripts share: arguments, corpora, models, timing, and printing a table."""

import argparse
import json
import lzma
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import psutil

import wordstitch
from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import Corpus

WORDSTITCH = (sys.executable, "-m", "wordstitch")
# The corpora, within the --data folder.
WIKI = "corpora/wiki.jsonl.xz"
PARSED_WIKI = "corpora/wiki-parsed.conllu.xz"
DEBATES = "corpora/ungdc.jsonl.xz"


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    about = "the data sets, laid out as in docs/benchmarks/data.md (default: data)"
    parser.add_argument("--data", type=Path, default=Path("data"), help=about)
    return parser


def records(path: Path) -> Iterator[dict[str, Any]]:
    """The objects of a `.jsonl.xz` file."""
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def token_lists(corpus: Corpus, bounds: Ints) -> Iterator[list[str]]:
    """The normalised tokens of each sentence or paragraph, for another tool to learn from."""
    words = corpus.vocabulary.words.to_numpy()
    return (words[corpus.tokens[start:stop]].tolist() for start, stop in pairwise(bounds))


def load_or_learn(ready: Path | None, inputs: Any, **options: Any) -> wordstitch.Model:
    """The model that `--model` named, or else a temporary one of `inputs`."""
    return wordstitch.load(ready) if ready else wordstitch.learn(inputs, **options)


@contextmanager
def work_folder(kept: Path | None) -> Iterator[Path]:
    """The folder that `--work` named, or else a temporary one."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = kept or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        yield folder


def fastest[Result](
    work: Callable[[], Result], rounds: int = 3, clock: Callable[[], float] = time.perf_counter
) -> tuple[float, Result]:
    """The seconds of the quickest round, and what the last one returned."""
    times = []
    for _ in range(rounds):
        start = clock()
        result = work()
        times.append(clock() - start)
    return min(times), result


def peak_gigabytes(usage: Any) -> float:
    """Of a POSIX `rusage`, whose unit is the byte on macOS and the kibibyte elsewhere."""
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def measure(*command: object) -> Cost:
    """Wall time and peak resident memory of a whole process. Needs Linux or macOS."""
    start = time.perf_counter()
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {command}")
    return Cost(time.perf_counter() - start, peak_gigabytes(usage))


def watch(*command: object) -> tuple[float, float, float]:
    """A process's seconds, processor seconds, and peak GB less mapped files.

    That is the memory that `--memory` limits. Only Linux tells mapped files apart.
    """
    start, peak = time.perf_counter(), 0
    with psutil.Popen([str(word) for word in command]) as process:
        while process.poll() is None:
            memory, times = process.memory_info(), process.cpu_times()
            peak = max(peak, memory.rss - getattr(memory, "shared", 0))
            time.sleep(0.02)
    if process.returncode:
        raise SystemExit(f"Failed: {command}")
    return time.perf_counter() - start, times.user + times.system, peak / 1e9


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, with floats to three places."""
    print()
    for row in (header, ["---"] * len(header)):
        print("| " + " | ".join(row) + " |")
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
