"""Laying new lessons over earlier ones. The later word counts, and each replacement is reported."""

from collections.abc import Sequence

import polars as pl

from wordstitch.errors import counted, some, warn
from wordstitch.lessons.guesses import PICKED_ID
from wordstitch.lessons.label_case import unify_label_case
from wordstitch.lessons.lessons import PREDICTED, SCHEMAS, TABLES, Lessons
from wordstitch.lessons.reading import Lesson
from wordstitch.lessons.sentences import GIVEN, SENTENCE, TEXT, clear_columns
from wordstitch.lessons.tables import KEYS, check_agreement, contradiction


def merge_lessons(earlier: Lessons, given: Sequence[Lesson]) -> Lessons:
    """Tables that are given together have no order, so they are checked as one."""
    *given_rows, earlier_rows = unify_label_case([*(one.rows for one in given), earlier.rows])
    given = [one._replace(rows=rows) for one, rows in zip(given, given_rows, strict=True)]
    for kind in TABLES:
        tables = [
            one.rows[kind].with_columns(place=f"{one.path}, line " + pl.col("line"))
            for one in given
            if kind in one.rows
        ]
        if tables:
            check_agreement(kind, pl.concat(tables))
    files = list(dict.fromkeys([*earlier.files, *(one.file for one in given)]))
    names, numbers = [file.name for file in files], [files.index(one.file) for one in given]
    is_given = pl.col("lesson").is_in(numbers)
    rows = {kind: old.filter(~is_given) for kind, old in earlier_rows.items()}
    for number, lesson in dict(zip(numbers, given, strict=True)).items():
        for kind, own in lesson.rows.items():
            new = own.with_columns(lesson=pl.lit(number, pl.Int64)).select(*SCHEMAS[kind])
            if kind == "sentences":
                new = _clear_superseded_predictions(rows[kind], new)
                kept = [_sentences_left(rows[kind], new, lesson, names)]
            else:
                new = new.unique(TABLES[kind], keep="first", maintain_order=True)
                old = _rows_left(kind, rows[kind].filter(~is_given), new, lesson, names)
                kept = [old, rows[kind].filter(is_given)]
            rows[kind] = pl.concat([*kept, new]).sort("lesson", maintain_order=True)
    return Lessons(files, rows)


def _rows_left(
    kind: str, old: pl.DataFrame, new: pl.DataFrame, lesson: Lesson, names: list[str]
) -> pl.DataFrame:
    """A table of the same name and mostly the same words replaces all of an earlier one.

    That is how a row is taken back. Otherwise a row replaces only one about the same thing.
    """
    for version in (at for at, name in enumerate(names) if name == lesson.file.name):
        words = old.filter(lesson=version)["word"].unique(maintain_order=True)
        gone = words.filter(~words.is_in(new["word"].implode())).to_list()
        if len(words) and 2 * len(gone) <= len(words):
            taken = f", and takes back those of: {some(gone)}" * bool(gone)
            warn(f"{lesson.path} replaces the {kind} of the {names[version]} taught before{taken}.")
            old = old.filter(pl.col("lesson") != version)
    value = TABLES[kind][1]
    both = new.join(old, KEYS[kind], suffix="_old", maintain_order="left")
    if len(changed := both.filter(pl.col(value) != pl.col(f"{value}_old"))):
        row = changed.row(0, named=True)
        before = f"{names[row['lesson_old']]}, line {row['line_old']}", row[f"{value}_old"]
        now = f"{lesson.path}, line {row['line']}", row[value]
        warn(
            f"{contradiction(kind, row['word'], before, now)} The new lesson counts, in "
            f"{counted(len(changed), 'such row')}."
        )
    return old.join(new, KEYS[kind], "anti", maintain_order="left")


def _clear_superseded_predictions(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Blank the unedited predictions in `new` that would replace the user's own in `old`."""
    reviewed = clear_columns(old, {name: pl.col(flag) for name, flag in PREDICTED.items()})
    pairs = _match_sentences(reviewed, new)
    is_unedited_copy = pl.all_horizontal(PREDICTED.values()) & SENTENCE.is_in(
        pairs["sentence_new"].implode()
    )
    masks = {
        name: is_unedited_copy
        | (pl.col(flag) & SENTENCE.is_in(pairs.filter(name)["sentence_new"].implode()))
        for name, flag in PREDICTED.items()
    }
    return clear_columns(new, masks)


def _match_sentences(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Join the `_outline` rows that have the same text or id. Those of `new` end in `_new`."""
    before, now = _outline(old), _outline(new)
    pairs = [before.join(now, key, suffix="_new") for key in ("text", "picked")]
    return pl.concat(pairs, how="diagonal")


def _sentences_left(
    old: pl.DataFrame, new: pl.DataFrame, lesson: Lesson, names: list[str]
) -> pl.DataFrame:
    """A sentence replaces one with its text, however that was cut, or its id from `annotate`.

    Only the columns that it annotates are replaced, so tags and heads can come in separate files.
    """
    is_rival = pl.any_horizontal(pl.col(name) & pl.col(f"{name}_new") for name in GIVEN)
    replaced = _match_sentences(old, new).filter(is_rival)
    if replaced.is_empty():
        return old
    first = replaced.sort("sentence", "line_new").select("lesson", "line", "line_new")
    number, line, new_line = first.row(0)
    warn(
        f"{lesson.path} replaces {counted(replaced['sentence'].n_unique(), 'sentence')} taught "
        f"before, such as that of {names[number]}, line {line}, by its line {new_line}."
    )
    masks = {
        name: SENTENCE.is_in(replaced.filter(f"{name}_new")["sentence"].implode()) for name in GIVEN
    }
    return clear_columns(old, masks)


def _outline(words: pl.DataFrame) -> pl.DataFrame:
    """A row for each sentence: what it is known by, and which columns it annotates."""
    return words.group_by(SENTENCE).agg(
        pl.first("lesson", "line"),
        text=TEXT,
        picked=pl.col("sent_id").first().str.extract(f"^({PICKED_ID.pattern})$"),
        **{name: is_given.any() for name, is_given in GIVEN.items()},
    )
