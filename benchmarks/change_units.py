"""Default `changes` and `keywords` where documents are nested in authors.

Authors are assigned to two groups at random, so every discovery is false, unless it was planted.
"""

import shutil
import statistics
import sys
import warnings
from collections.abc import Iterator
from itertools import batched
from pathlib import Path

import numpy as np
import polars as pl
from change_control import PLANTS, plant
from common import arguments, print_table, records, work_folder

import wordstitch
from wordstitch.errors import collect_notes
from wordstitch.numeric.rates import count_interval

RUNS, RUNS_BY_DOCUMENT = 20, 2
AUTHOR_COUNT, CHAPTER_COUNT, FILE_COUNT = 20, 18, 8
PLANTED_AUTHOR_COUNTS, PLANTED_SEEDS = (10, 20, 30, 40), 3
INTERVAL_RUNS = 4000
CHAPTER_WORDS = 3000
NOVELS, TEI_NOVELS = "corpora/novels_slv.jsonl.xz", "corpora/eltec-eng"


def iter_chapters(path: Path) -> Iterator[dict[str, str]]:
    for novel in records(path):
        for words in batched(novel["text"].split(" "), CHAPTER_WORDS, strict=False):
            yield {"author": novel["author"], "text": " ".join(words)}


def select_chapters(table: pl.DataFrame, author_count: int) -> pl.DataFrame:
    """Return the first `CHAPTER_COUNT` chapters of each of the authors who have most."""
    sizes = table.group_by("author").len().sort("len", "author", descending=True)
    rows = table.join(sizes.head(author_count), "author", "semi", maintain_order="left")
    return rows.filter(pl.int_range(pl.len()).over("author") < CHAPTER_COUNT)


def assign_groups(authors: pl.Series, seed: int) -> np.ndarray:
    """Return 0 or 1 for each row, with half of the distinct `authors` in each group."""
    author_ids = authors.rank("dense").to_numpy() - 1
    return np.random.default_rng(seed).permutation(int(author_ids.max()) + 1)[author_ids] % 2


def build_group_columns(authors: pl.Series) -> pl.DataFrame:
    return pl.DataFrame({f"group{seed}": assign_groups(authors, seed) for seed in range(RUNS)})


def learn_csv(rows: pl.DataFrame, directory: Path) -> wordstitch.Model:
    """The author is column `x2`, beside a running number, a binary attribute and a random label."""
    table = rows.select(
        "text",
        x1=pl.int_range(pl.len()).over("author"),
        x2=pl.col("author").rank("dense"),
        x3=assign_groups(rows["author"], RUNS),
        x4=np.random.default_rng(0).integers(12, size=len(rows)),
    )
    table.hstack(build_group_columns(rows["author"])).write_csv(directory / "chapters.csv")
    return wordstitch.learn(directory / "chapters.csv", parts="vectors")


def learn_files(
    rows: pl.DataFrame, names: list[str], directory: Path, **options: str
) -> wordstitch.Model:
    """Write each row's text to a file. A metadata table gives the groups and nothing else."""
    for name, text in zip(names, rows["text"], strict=True):
        (directory / "texts" / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / "texts" / name).write_text(text, encoding="utf-8")
    metadata = directory / "groups.csv"
    build_group_columns(rows["author"]).with_columns(file=pl.Series(names)).write_csv(metadata)
    model = wordstitch.learn(directory / "texts", metadata=metadata, parts="vectors", **options)
    shutil.rmtree(directory / "texts")
    return model


def learn_tei(novels: Path, directory: Path) -> wordstitch.Model:
    model = wordstitch.learn(novels, parts="vectors", dim=2)
    files = model.documents().unique("file", maintain_order=True)
    metadata = directory / "groups.csv"
    groups = build_group_columns(files["author"])
    groups.with_columns(files["file"]).write_csv(metadata)
    return wordstitch.learn(novels, metadata=metadata, parts="vectors")


def iter_layouts(
    table: pl.DataFrame, data: Path, directory: Path
) -> Iterator[tuple[str, wordstitch.Model]]:
    rows = select_chapters(table, AUTHOR_COUNT)
    yield "chapters in a CSV", learn_csv(rows, directory)
    names = [f"d{author}/{n}.txt" for n, author in enumerate(rows["author"].rank("dense"))]
    yield "a directory for each author", learn_files(rows, names, directory)
    books = rows.group_by("author", maintain_order=True).agg(pl.col("text").str.join("\n\n"))
    for count in (FILE_COUNT, AUTHOR_COUNT):
        names = [f"{n}.txt" for n in range(len(books[:count]))]
        model = learn_files(books[:count], names, directory, documents="paragraph")
        yield f"{len(names)} files cut into paragraphs", model
    yield "TEI novels", learn_tei(data / TEI_NOVELS, directory)


def count_discoveries(model: wordstitch.Model, **options: str) -> tuple[int, int]:
    """Return how many words `changes` finds, in use or in frequency, and how many `keywords`."""
    changes, keywords = model.changes(top=0, **options), model.keywords(top=0, **options)
    significant = changes.filter(pl.min_horizontal("q", "frequency_q") < 0.05)
    print(options, len(significant), keywords["significant"].sum(), file=sys.stderr, flush=True)
    return len(significant), int(keywords["significant"].sum())


def measure_null(name: str, model: wordstitch.Model) -> list[object]:
    with collect_notes() as notes:
        runs = [count_discoveries(model, by=f"group{seed}") for seed in range(RUNS)]
    units = [note.split(".")[0].split()[-1] for note in notes if note.startswith("Sampling unit")]
    unguarded = [
        count_discoveries(model, by=f"group{seed}", unit="id") for seed in range(RUNS_BY_DOCUMENT)
    ]
    clean = [f"{counts.count(0)} of {RUNS}" for counts in zip(*runs, strict=True)]
    medians = (f"{statistics.median(counts):,.0f}" for counts in zip(*unguarded, strict=True))
    return [name, ", ".join(units), *clean, " and ".join(medians)]


def measure_power(table: pl.DataFrame, author_count: int) -> list[object]:
    """The second group's authors get a late year, so the plants of `plant` fall in their text."""
    rows = select_chapters(table, author_count)
    source = wordstitch.learn(rows.select("text", "author"), parts="vectors")
    authors, totals = source.documents()["author"], np.zeros(4, int)
    for seed in range(PLANTED_SEEDS):
        years = 1950 + 60 * assign_groups(authors, seed)
        documents, changed, rarer = plant(source._corpus, source._vectors, seed, years)
        model = wordstitch.learn(
            documents.with_columns(x=authors), pretokenized=True, parts="vectors"
        )
        discovered = set(model.changes(top=0).filter(verdict="changed")["word"])
        listed_changes = model.changes(words=list(changed)).filter(verdict="changed")
        keywords = set(model.keywords(periods="1950,2010", top=0).filter("significant")["word"])
        counts = (
            discovered & changed.keys(),
            discovered - changed.keys(),
            listed_changes,
            keywords & set(rarer),
        )
        totals += [*map(len, counts)]
    shares = [f"{total / PLANTS / PLANTED_SEEDS:.0%}" for total in totals]
    return [authors.n_unique(), shares[0], totals[1], *shares[2:]]


def measure_coverage(shape: float, rate: float) -> str:
    """Return how often `count_interval` covers a gamma-distributed rate in 5 to 15 units."""
    rng, covered = np.random.default_rng(1), 0
    for unit_count in rng.integers(5, 16, INTERVAL_RUNS):
        sizes = rng.integers(500, 5000, unit_count)
        counts = rng.poisson(sizes * rate * rng.gamma(shape, 1 / shape, unit_count))
        low, high = count_interval(counts, sizes)
        covered += low <= rate * sizes.sum() <= high
    return f"{covered / INTERVAL_RUNS:.1%}"


def main() -> None:
    parser, parts = arguments(__doc__), ["null", "power", "intervals"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    warnings.simplefilter("ignore", wordstitch.WordstitchWarning)
    table = pl.DataFrame(iter_chapters(options.data / NOVELS))
    if "null" in options.parts:
        header = ["input", "unit", "`changes`", "`keywords`", "words found with `--unit id`"]
        with work_folder(None) as directory:
            layouts = iter_layouts(table, options.data, directory)
            print_table(header, (measure_null(*layout) for layout in layouts))
    if "power" in options.parts:
        header = ["authors", "found", "false", "found with `--words`", "keywords found"]
        print_table(header, (measure_power(table, count) for count in PLANTED_AUTHOR_COUNTS))
    if "intervals" in options.parts:
        rates = 0.0005, 0.002, 0.02
        rows = ([f"{k:g}", *(measure_coverage(k, rate) for rate in rates)] for k in (0.3, 1, 1000))
        print_table(["gamma shape", *(f"{rate * 1e6:,.0f} per million" for rate in rates)], rows)


if __name__ == "__main__":
    main()
