"""Lessons that are tables: `word, tag`, `word, lemma` and `word, sense, text`."""

from pathlib import Path

import polars as pl

from wordstitch.corpus.corpus import Corpus
from wordstitch.errors import InputError, counted, warn
from wordstitch.lessons.lessons import SCHEMAS, TABLES
from wordstitch.readers.header import Table, field_name
from wordstitch.readers.records import as_fields, read_rows
from wordstitch.readers.report import Report
from wordstitch.senses.inventory import DOUBTFUL_NAME

KINDS_OF_LESSON = (
    "A lesson is CoNLL-U, or a table whose header names the columns `word, tag`, `word, lemma` or "
    "`word, sense, text`."
)
KEYS = {"tags": ["word"], "lemmas": ["word"], "senses": ["word", "text"]}
"""What a row is about."""
_REMEDIES = {
    "tags": "Both are taught, but a word with one usual tag is a better example.",
    "lemmas": "Keep one: a form has one lemma here, so choose the commoner.",
    "senses": "Keep one.",
}
_CITED_WORDS = 10
CLASS_COLUMN = "induced_class"
"""Marks a `word, tag` table whose words a model proposed, as members of one of its classes."""
_FORMS_HEADER = ["word", "count", "lemma"]  # How the output of `forms` begins.


def read_tables(path: Path, format: str, report: Report, corpus: Corpus) -> dict[str, pl.DataFrame]:
    """The rows of each kind that a file has columns for. It may have those of several."""
    found: dict[str, list[list[str | bool]]] = {kind: [] for kind in TABLES}
    for line, row in read_rows(Table(path, "utf-8", ["word"], KINDS_OF_LESSON, report), format):
        cells = {name: " ".join(cell.split()) for name, cell in as_fields(row).items()}
        kinds = [kind for kind, columns in TABLES.items() if columns[1] in cells]
        if not kinds:
            reason = "rows with no tag, lemma or sense"
            report.skipped.add(reason, f"{path.name}:{line}")
        for kind in kinds:
            if lacking := [name for name in TABLES[kind] if name not in cells]:
                raise InputError(_lacking(path, line, kind, lacking[0], [*map(field_name, row)]))
            is_predicted = {
                "tags": CLASS_COLUMN in cells,
                "lemmas": [*map(field_name, row)][: len(_FORMS_HEADER)] == _FORMS_HEADER,
            }.get(kind, False)
            found[kind].append([str(line), *(cells[name] for name in TABLES[kind]), is_predicted])
    if not any(found.values()):
        raise InputError(f"{path} gives no tag, lemma or sense. {KINDS_OF_LESSON}")
    return {kind: _checked(path, kind, rows, corpus) for kind, rows in found.items() if rows}


def contradiction(kind: str, word: str, first: tuple[str, str], second: tuple[str, str]) -> str:
    """Each of the two is a place and what it says of the word."""
    about = f"this text of {word!r}" if kind == "senses" else repr(word)
    return (
        f"{second[0]}: {about} has the {TABLES[kind][1]} {second[1]!r}, but {first[1]!r} in "
        f"{first[0]}."
    )


def check_agreement(kind: str, rows: pl.DataFrame) -> None:
    """`rows` have a `place` beside the columns of their kind. A word can truly have two tags."""
    value = TABLES[kind][1]
    firsts = pl.col("place", value).first().over(KEYS[kind]).name.prefix("first_")
    faulty = rows.with_columns(firsts).filter(pl.col(value) != pl.col(f"first_{value}"))
    for row in faulty.head(_CITED_WORDS).iter_rows(named=True):
        first, second = (row["first_place"], row[f"first_{value}"]), (row["place"], row[value])
        message = f"{contradiction(kind, row['word'], first, second)} {_REMEDIES[kind]}"
        if kind != "tags":
            raise InputError(message)
        warn(message)


def cite_words(words: pl.Series, lines: pl.Series) -> str:
    """The first few, each with its line."""
    pairs = zip(words[:_CITED_WORDS], lines, strict=False)
    more = " and others" * (len(words) > _CITED_WORDS)
    return ", ".join(f"{word!r} (line {line})" for word, line in pairs) + more


def _lacking(path: Path, line: int | str, kind: str, column: str, header: list[str]) -> str:
    if column == "text":
        remedy = "Give a quotation with the word, or a few cue words."
    else:
        remedy = "Fill it in, or delete the row."
    remedy = remedy if column in header else f"{remedy} {KINDS_OF_LESSON}"
    return f"{path}, line {line}: this row has a {TABLES[kind][1]} but no {column}. {remedy}"


def _checked(path: Path, kind: str, cells: list[list[str | bool]], corpus: Corpus) -> pl.DataFrame:
    schema = {name: dtype for name, dtype in SCHEMAS[kind].items() if name != "lesson"}
    try:
        rows = pl.DataFrame(cells, schema, orient="row")
    except UnicodeEncodeError as error:
        raise InputError(f"{path} holds half of a character. Remove or mend it.") from error
    rows = rows.with_columns(
        pl.Series(name, corpus.tokenizer.keys(rows[name].to_list()))
        for name in ("word", "lemma")
        if name in rows
    )
    rows = rows.unique(TABLES[kind], keep="first", maintain_order=True)
    unknown = rows.filter(corpus.vocabulary.ids(rows["word"]) < 0)
    if len(unknown):
        line, word = unknown.select("line", "word").row(0)
        hint = corpus.vocabulary.suggestion(word)
        # Only uses in the corpus can be given senses, but `add` may bring the other words in.
        if kind == "senses" or len(unknown) == len(rows):
            raise InputError(
                f"{path}, line {line}: {word!r} is not in the corpus.{hint} Correct it, or delete "
                "the row."
            )
        warn(
            f"{path}: the corpus lacks {counted(len(unknown), 'word')}, kept for text to come: "
            f"{cite_words(unknown['word'], unknown['line'])}.{hint * (len(unknown) == 1)}"
        )
    is_reserved = pl.col("sense").str.to_lowercase() == DOUBTFUL_NAME
    if kind == "senses" and len(reserved := rows.filter(is_reserved)):
        raise InputError(
            f"{path}, line {reserved['line'][0]}: {DOUBTFUL_NAME!r} marks the uses that fit no "
            "sense. Choose another name."
        )
    return rows
