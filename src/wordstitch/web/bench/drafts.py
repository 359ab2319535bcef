"""Lessons that are saved but not yet applied: each a file that `teach` reads, in the model."""

import re
import time
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from wordstitch.errors import InputError, ModelError, WordstitchError, counted
from wordstitch.lessons.lessons import LESSONS, Lessons
from wordstitch.lessons.reading import read_lessons
from wordstitch.store.folder import open_folder
from wordstitch.store.output import write_file
from wordstitch.store.private_files import create_private_directory
from wordstitch.web.bench.home import OWN, Home
from wordstitch.web.explorer import Explorer


@dataclass(frozen=True)
class Drafts:
    """A file is named by its kind and its subject, of which there is one draft at a time."""

    home: Home
    explorer: Explorer

    @property
    def model(self) -> Path:
        return self.home.inside(self.explorer.model.path.resolve())

    @property
    def folder(self) -> Path:
        return self.home.inside(self.model, OWN, "lessons")

    def waiting(self) -> list[Path]:
        """Oldest first. A lesson has been applied once the model lists it."""
        applied = {one["name"] for one in self.explorer.info.get("lessons", {}).get("files", ())}
        return [path for path in self._files() if path.name not in applied]

    @cached_property
    def applied(self) -> Lessons:
        """The lessons that the model has been taught."""
        if not self.explorer.has(LESSONS.name):
            return Lessons()
        return Lessons.from_part(open_folder(self.model).part(LESSONS))

    def find_draft(self, kind: str, subject: str) -> Path | None:
        stem = _stem(kind, subject)
        return next((path for path in reversed(self.waiting()) if path.name.startswith(stem)), None)

    def table(self, kind: str, subject: str) -> pl.DataFrame | None:
        path = self.find_draft(kind, subject)
        return _table(path.read_bytes()) if path else None

    def read_applied_table(self, kind: str, subject: str) -> pl.DataFrame | None:
        """Return the last draft of `subject` that was applied."""
        stem, files = _stem(kind, subject), reversed(self.applied.files)
        return next((_table(file.data) for file in files if file.name.startswith(stem)), None)

    def save_table(self, kind: str, subject: str, rows: pl.DataFrame) -> None:
        self.save(kind, subject, rows.write_csv(), "csv")

    def save(self, kind: str, subject: str, text: str, extension: str) -> None:
        """Raises, and keeps the earlier draft, if `teach` could not read it."""
        stem, waiting = _stem(kind, subject), self.waiting()
        path = self.home.inside(self.folder, f"{stem}{time.time_ns():x}.{extension}")
        try:
            create_private_directory(self.home.inside(self.model, OWN))
            create_private_directory(self.folder)
        except OSError as error:
            raise ModelError(f"Cannot write in {self.folder}: {error.strerror}.") from error
        with write_file(path) as file:
            file.write(text.encode(errors="replace"))
        try:
            read_lessons([path], self.explorer.corpus)
        except WordstitchError as error:
            path.unlink()
            raise InputError(_without_place(str(error), path, text)) from error
        for old in self._files():
            if old != path and (old.name.startswith(stem) or old not in waiting):
                old.unlink(missing_ok=True)

    def remove(self, name: str) -> None:
        for path in self.waiting():
            if path.name == name:
                path.unlink(missing_ok=True)

    def _files(self) -> list[Path]:
        files = (one for one in self.folder.glob("*-*-*.*") if not one.name.startswith("."))
        return sorted(files, key=lambda path: path.stem.rpartition("-")[2])


def describe(path: Path) -> str:
    if path.suffix == ".conllu":
        return "The sentence: " + path.read_text("utf-8").partition("\n")[0].removeprefix(
            "# text = "
        )
    rows = _table(path.read_bytes())
    if "sense" in rows:
        counts = rows.group_by("sense", maintain_order=True).len().rows()
        senses = ", ".join(f"{name} ({counted(count, 'line')})" for name, count in counts)
        return f"Senses of {rows['word'][0]}: {senses}"
    if "tag" in rows:
        return f"The name {rows['tag'][0]} for: {', '.join(rows['word'])}"
    return f"{rows['word'][0]} is a form of {rows['lemma'][0]}"


def _without_place(message: str, path: Path, text: str) -> str:
    """The user never saw the file, so a line of CoNLL-U is told by its word."""

    def word(found: re.Match[str]) -> str:
        cells = text.split("\n")[int(found[1]) - 1].split("\t")
        return f"Word {cells[0]}, {cells[1]!r}: " if len(cells) > 1 else ""

    return re.sub(rf"{re.escape(str(path))}, line (\d+): ", word, message).replace(
        str(path), "This lesson"
    )


def _table(data: bytes) -> pl.DataFrame:
    return pl.read_csv(data, infer_schema=False)


def _stem(kind: str, subject: str) -> str:
    readable = "_".join(re.findall(r"\w+", subject))[:24]
    return f"{kind}-{readable}-{zlib.crc32(subject.encode(errors='replace')):08x}-"
