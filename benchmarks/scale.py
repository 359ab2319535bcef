"""Time and memory on Wikipedia and on many copies of it with a growing vocabulary. Linux only."""

import json
import re
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from common import WIKI, WORDSTITCH, arguments, fastest, print_table, records, watch
from distributed import Client, LocalCluster

import wordstitch

COPIES, COPIES_IN_BILLION = 10, 49
CLUSTERS = (8, 32)
QUERIES = ("liberty", "civil war", "immigra*", '[word="the"] []{0,2} [word="war"]')
RARE = 20
WORD = re.compile(r"([^\W\d_]+)")


def write_copies(source: Path, folder: Path, copies: int) -> None:
    """Each copy puts its own suffix on a third of the words seen under `RARE` times."""
    texts = [article["text"] for article in records(source)]
    counts = Counter(word for text in texts for word in WORD.findall(text.lower()))
    marked = set(sorted(word for word, count in counts.items() if count < RARE)[::3])
    # A zero byte, which JSON escapes, holds the place of the suffix.
    template = "".join(
        json.dumps(
            {"text": "".join(p + "\0" if p.lower() in marked else p for p in WORD.split(text))}
        )
        + "\n"
        for text in texts
    )
    folder.mkdir()
    for copy in range(copies):
        suffix = "q" * (1 + copy // 26) + chr(ord("a") + copy % 26)
        (folder / f"{copy:02}.jsonl").write_text(template.replace("\\u0000", suffix))


class Run(NamedTuple):
    """The processor seconds and the peak, less mapped files, are those of `learn` itself."""

    where: str
    sizes: tuple[int, int, int]
    seconds: float
    processor: float
    gigabytes: float


def watch_learning(source: Path, model: Path, memory: str, scheduler: str | None = None) -> Run:
    options = ["--parts=vectors", f"--memory={memory}", "--threads=2", "--quiet", "--force"]
    options += [f"--scheduler={scheduler}"] if scheduler else []
    costs = watch(*WORDSTITCH, "learn", source, "-o", model, *options)
    info = wordstitch.load(model).info()
    sizes = info["tokens"], info["types"], info["vectors"]["words"]
    return Run("2 Dask workers" if scheduler else "2 threads", sizes, *costs)


def on_cluster(copies: Path, model: Path) -> tuple[Run, float]:
    """With the processor seconds of the workers."""
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **settings) as cluster, Client(cluster) as client:
        before = sum(client.run(time.process_time).values())
        run = watch_learning(copies, model, "4G", cluster.scheduler_address)
        return run, sum(client.run(time.process_time).values()) - before


def print_runs(runs: list[Run]) -> None:
    costs = "seconds", "times the first", "processor seconds of `learn`", "its peak GB"
    print_table(
        ["on", "tokens", "types", "vectors", *costs],
        (
            [where, *(f"{size:,}" for size in sizes)]
            + [f"{cost:.1f}" for cost in (seconds, seconds / runs[0].seconds, *rest)]
            for where, sizes, seconds, *rest in runs
        ),
    )


def print_expected(alone: Run, helped: Run, of_workers: float) -> None:
    """By Amdahl's law, as if `learn` and the workers always waited for each other."""
    share = helped.processor / alone.processor
    gains = (alone.seconds / (share * alone.seconds + of_workers / size) for size in CLUSTERS)
    print_table(
        ["share left to `learn`", "the workers' processor seconds"]
        + [f"speed-up to expect on {size}" for size in CLUSTERS],
        [[f"{share:.2f}", f"{of_workers:.1f}", *(f"{gain:.1f}" for gain in gains)]],
    )


def searches(path: Path) -> Iterator[list[object]]:
    model = wordstitch.load(path)
    for query in QUERIES:
        first, again = (fastest(lambda: model.lines(query, top=20), 1)[0] for _ in range(2))  # noqa: B023
        yield [f"`{query}`", f"{len(model._search(query)):,}", f"{first:.2f}", f"{again:.2f}"]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument(
        "--billion", action="store_true", help="that many tokens; needs 25 GB of disk"
    )
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        copies, model = Path(name, "copies"), Path(name, "model")
        write_copies(given.data / WIKI, copies, COPIES_IN_BILLION if given.billion else COPIES)
        memory = "8G" if given.billion else "4G"
        runs = [watch_learning(source, model, memory) for source in (copies / "00.jsonl", copies)]
        if given.billion:
            print_runs(runs)
            size = sum(path.stat().st_size for path in model.rglob("*"))
            print(f"\nThe model takes {size / 1e9:.1f} GB.")
            print_table(["`lines`", "matches", "seconds", "again"], searches(model))
            return
        helped, of_workers = on_cluster(copies, model)
        print_runs([*runs, helped])
        print_expected(runs[1], helped, of_workers)


if __name__ == "__main__":
    main()
