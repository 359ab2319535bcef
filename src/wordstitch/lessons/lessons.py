"""`Lessons`, and the part of a model that holds them."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import polars as pl

from wordstitch.errors import counted
from wordstitch.store.part import Part, PartKind
from wordstitch.store.part_writer import PartWriter
from wordstitch.text.passage import NO_HEAD

LESSONS = PartKind("lessons", 1, "Give it some with `wordstitch teach`.")
TABLES = {"tags": ("word", "tag"), "lemmas": ("word", "lemma"), "senses": ("word", "sense", "text")}
"""The columns of each kind of table. `word` and `lemma` are normalised."""
_PLACE = {"lesson": pl.Int64(), "line": pl.String()}  # A workbook's line is `SHEET:ROW`.
PREDICTED = {name: f"is_predicted_{name}" for name in ("lemmas", "tags", "relations", "heads")}
"""For each annotation column of `sentences`, the flag of a prediction that was left unedited."""
SCHEMAS: dict[str, dict[str, pl.DataType]] = {
    "sentences": _PLACE
    | dict.fromkeys(["sent_id", "form", "lemmas", "tags", "relations"], pl.String())
    | {"heads": pl.Int32(), "is_first": pl.Boolean(), "follows_space": pl.Boolean()}
    | dict.fromkeys(PREDICTED.values(), pl.Boolean()),
    **{
        kind: _PLACE | dict.fromkeys(columns, pl.String()) | {"is_predicted": pl.Boolean()}
        for kind, columns in TABLES.items()
    },
}
"""A row of `sentences` is a word, with the columns of a `Passage`'s annotation.

A table's rows are `is_predicted` if the table began as a model's output.
"""
_PLAIN_SUFFIXES = re.compile(r"(\.[A-Za-z0-9]{1,8}){0,2}$")


class LessonFile(NamedTuple):
    name: str
    data: bytes


def _no_rows() -> dict[str, pl.DataFrame]:
    return {kind: pl.DataFrame(schema=schema) for kind, schema in SCHEMAS.items()}


@dataclass(frozen=True)
class Lessons:
    """The files in the order of teaching, and for each of `SCHEMAS` the rows in force.

    A row's `lesson` is its file's place in `files`. The rows are stored too, so a model never reads
    its files again, and needs no reader's library to apply them.
    """

    files: list[LessonFile] = field(default_factory=list)
    rows: dict[str, pl.DataFrame] = field(default_factory=_no_rows)

    @classmethod
    def from_part(cls, part: Part) -> Self:
        files = [LessonFile(one["name"], part.data(one["file"])) for one in part.facts["files"]]
        return cls(files, {kind: read_lesson_table(part, kind) for kind in SCHEMAS})

    def write(self, writer: PartWriter) -> None:
        listed: list[dict[str, Any]] = []
        for number, (name, data) in enumerate(self.files):
            stored = f"given-{number + 1}{split_suffixes(name)[1]}"
            writer.file(stored, data)
            listed.append({"name": name, "file": stored, **self.in_force(number)})
        for kind, rows in self.rows.items():
            writer.table(kind, rows)
        summary = "; ".join(f"{one['name']} ({_describe(one)})" for one in listed)
        writer.finish(summary=summary, files=listed)

    def teach_same_syntax(self, other: Lessons) -> bool:
        """Whether both would train the same tagger and parser."""
        return all(map(pl.DataFrame.equals, self._syntax(), other._syntax(), strict=True))

    def _syntax(self) -> list[pl.DataFrame]:
        is_given = pl.col("tags").is_not_null() | (pl.col("heads") != NO_HEAD)
        words = self.rows["sentences"].filter(is_given.any().over(pl.col("is_first").cum_sum()))
        ignored = "lemmas", "sent_id", *_PLACE, *PREDICTED.values()
        return [words.drop(ignored), self.rows["tags"].drop(*_PLACE)]

    def in_force(self, lesson: int) -> dict[str, int]:
        """How many of a file's sentences, and of its rows of each table, still count."""
        own = {kind: rows.filter(lesson=lesson) for kind, rows in self.rows.items()}
        sentences = int(own["sentences"]["is_first"].sum())
        return {kind: len(rows) for kind, rows in own.items()} | {"sentences": sentences}


def read_lesson_table(part: Part, kind: str) -> pl.DataFrame:
    """Return the stored rows of one of `SCHEMAS`. Prediction flags that it lacks are false."""
    rows = part.table(kind)
    flags = PREDICTED.values() if kind == "sentences" else ["is_predicted"]
    return rows.with_columns(pl.lit(False).alias(name) for name in flags if name not in rows)


def places(part: Part, rows: pl.DataFrame) -> list[str]:
    """Where some stored rows were given, as messages cite it."""
    names = [one["name"] for one in part.facts["files"]]
    return [f"{names[lesson]}, line {line}" for lesson, line in rows["lesson", "line"].iter_rows()]


def split_suffixes(name: str) -> tuple[str, str]:
    """`todo` and `.conllu.gz`. The second is safe in a file name on any system."""
    name = Path(name).name
    suffixes = _PLAIN_SUFFIXES.search(name)
    assert suffixes
    return name[: suffixes.start()], suffixes[0]


_UNITS = {
    "sentences": "sentence",
    "tags": "tagged word",
    "lemmas": "lemma",
    "senses": "sense example",
}


def _describe(counts: dict[str, Any]) -> str:
    found = [counted(counts[kind], unit) for kind, unit in _UNITS.items() if counts[kind]]
    return ", ".join(found) or "replaced"
