"""From the paths that a user names to lessons, each checked on its own."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import polars as pl
from polars import selectors

from wordstitch.corpus.corpus import Corpus
from wordstitch.errors import InputError, warn
from wordstitch.lessons.lessons import LessonFile
from wordstitch.lessons.sentences import read_sentences
from wordstitch.lessons.tables import KINDS_OF_LESSON, read_tables
from wordstitch.readers.files import LONGEST_RECORD, reading_errors, whole_bytes
from wordstitch.readers.formats import format_of
from wordstitch.readers.records import TABLE_FORMATS
from wordstitch.readers.report import Report, describe
from wordstitch.readers.sources import is_path
from wordstitch.store.manifest import is_stored_folder

_BINARY_FORMATS = ("xlsx", "parquet")
_SAMPLED_CHARACTERS = 1 << 16


class Lesson(NamedTuple):
    """One file, with its rows of each kind that it teaches. They have no `lesson` column yet."""

    path: Path
    file: LessonFile
    rows: dict[str, pl.DataFrame]


@contextmanager
def lesson_paths(lessons: Sequence[Any]) -> Iterator[list[Path]]:
    """Of paths, DataFrames and lists of them. A DataFrame is saved, and so kept, as CSV."""
    items = [item for one in lessons for item in (one if isinstance(one, list | tuple) else [one])]
    paths = []
    with TemporaryDirectory(prefix="wordstitch-") as scratch:
        for item in items:
            if isinstance(item, str) or is_path(item):
                paths.append(Path(item))
                continue
            if not isinstance(item, pl.DataFrame):
                raise InputError(
                    f"A lesson is a path or a polars DataFrame, not {repr(item)[:60]}. "
                    f"{KINDS_OF_LESSON}"
                )
            # Named by its content, so that no table is taken for a new version of another.
            data = item.select(~selectors.nested()).write_csv().encode()
            paths.append(Path(scratch, f"table-{zlib.crc32(data):08x}.csv"))
            paths[-1].write_bytes(data)
        yield paths


def read_lessons(paths: Sequence[Path], corpus: Corpus) -> list[Lesson]:
    """A folder stands for the files directly in it, in order of name."""
    if not paths:
        raise InputError(f"Name a lesson. {KINDS_OF_LESSON}")
    files = {file.resolve(): file for path in paths for file in _files_of(path.expanduser())}
    return [_read_lesson(path, corpus) for path in files.values()]


def _files_of(path: Path) -> Iterator[Path]:
    if is_stored_folder(path):
        raise InputError(
            f"{path} is a model. Write out its lessons with `wordstitch export {path} --to lessons "
            "-o FOLDER`, and teach that folder."
        )
    if not path.is_dir():
        yield path
        return
    with reading_errors(path):
        files = [one for one in sorted(path.iterdir()) if one.is_file()]
    files = [one for one in files if not one.name.startswith((".", "~$"))]
    if not files:
        raise InputError(f"{path} is a folder with no file. {KINDS_OF_LESSON}")
    yield from files


def _read_lesson(path: Path, corpus: Corpus) -> Lesson:
    if str(path) == "-" or (path.exists() and not path.is_file()):
        raise InputError(f"A lesson is kept as a file, and {path} is none. Save it as one.")
    content = whole_bytes(path, 10 * LONGEST_RECORD, "Divide it.")
    with reading_errors(path):
        data = path.read_bytes()
    if not content.strip():
        raise InputError(f"{path} is empty. {KINDS_OF_LESSON}")
    format, report = format_of(path) or "text", Report()
    if format not in (*TABLE_FORMATS, "conllu", "text"):
        raise InputError(f"{path} is neither CoNLL-U nor a table. {KINDS_OF_LESSON}")
    text = "" if format in _BINARY_FORMATS else _decoded(content, path)
    if format in ("text", "tsv"):
        is_conllu = _looks_like_conllu(text[:_SAMPLED_CHARACTERS])
        format = "conllu" if is_conllu else "tsv"
    if format == "conllu":
        rows = {"sentences": read_sentences(path, report, corpus)}
    else:
        rows = read_tables(path, format, report, corpus)
    for row in report.skipped.rows():
        warn(f"Skipped {describe(row)}.")
    for row in report.noted.rows():
        warn(f"Noted {describe(row)}.")
    name = path.name.encode(errors="replace").decode()
    return Lesson(path, LessonFile(name, data), rows)


def _decoded(content: bytes, path: Path) -> str:
    with suppress(UnicodeError):
        if "\0" not in (text := content.decode()):
            return text
    raise InputError(
        f"{path} is not UTF-8 text. Save it as UTF-8: in a spreadsheet, as CSV UTF-8 or as .xlsx."
    )


def _looks_like_conllu(start: str) -> bool:
    lines = (line for line in start.lstrip("\ufeff").splitlines() if line.strip())
    first = next((line for line in lines if not line.startswith("#")), "")
    return first.startswith("1") and first.count("\t") == 9
