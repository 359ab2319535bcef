"""`changes` where nothing changed but documents are not independent: some are reprints."""

import random
import statistics
import sys
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from common import DEBATES, arguments, print_table, records

import wordstitch

RUNS, RUNS_A_CORPUS, RUNS_UNGUARDED = 20, 5, 2
REPRINTED, EDITED = 0.1, 0.02
Record = dict[str, Any]


def with_reprints(speeches: list[Record], rng: random.Random) -> Iterator[Record]:
    """A reprint loses some of its words, and has others garbled."""

    def edited(word: str) -> str:
        return word if rng.random() > EDITED else rng.choice(["", word[::-1]])

    for number, speech in enumerate(speeches):
        yield speech | {"source": number}
        for _ in range(rng.randint(2, 20) if rng.random() < REPRINTED else 0):
            text = " ".join(map(edited, speech["text"].split(" ")))
            yield speech | {"source": number, "text": text}


def dealt(model: wordstitch.Model, field: str, seed: int) -> wordstitch.Model:
    """The model with its years dealt out at random, one to each value of a field."""
    model = wordstitch.load(model.path)
    fields = model._corpus.fields
    _, firsts, owners = np.unique(fields.codes(field), return_index=True, return_inverse=True)
    years = np.random.default_rng(seed).permutation(fields.citing["year"].to_numpy()[firsts])
    fields.citing = fields.citing.with_columns(year=pl.Series(years[owners]))
    return model


def discoveries(model: wordstitch.Model) -> tuple[int, int]:
    """By document: the `source` field would be selected as the unit, and hide the reprints."""
    rows = model.changes(top=0, unit="id")
    found = int((rows["q"] < 0.05).sum()), int((rows["frequency_q"] < 0.05).sum())
    print(found, file=sys.stderr, flush=True)
    return found


def row(case: str, runs: list[tuple[int, int]]) -> list[object]:
    cells: list[object] = [case]
    for found in zip(*runs, strict=True):
        cells += [f"{found.count(0)} of {len(found)}", f"{statistics.median(found):,.0f}"]
    return cells


def reprints(speeches: list[Record], run_count: int) -> Iterator[list[object]]:
    guarded, unguarded = [], []
    for seed in range(run_count):
        if seed % RUNS_A_CORPUS == 0:
            model = wordstitch.learn(with_reprints(speeches, random.Random(seed)), parts="vectors")
        guarded.append(discoveries(dealt(model, "source", seed)))
        if seed < RUNS_UNGUARDED:
            blind = dealt(model, "source", seed)
            blind._corpus.first_copies = np.arange(model.info()["documents"])
            unguarded.append(discoveries(blind))
    yield row("reprints", guarded)
    yield row("reprints, if copies were not left out", unguarded)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--runs", type=int, default=RUNS)
    given = parser.parse_args()
    warnings.simplefilter("ignore", wordstitch.WordstitchWarning)
    header = ["case", "runs with no q < .05", "median words", "with no frequency_q < .05", "median"]
    print_table(header, reprints([*records(given.data / DEBATES)], given.runs))


if __name__ == "__main__":
    main()
