"""Converts between the rows of the sentence editor and a saved or applied CoNLL-U lesson."""

from pathlib import Path

import polars as pl

from wordstitch.lessons.guesses import Guess
from wordstitch.lessons.sentences import SENTENCE
from wordstitch.text.passage import NO_HEAD
from wordstitch.web.bench.drafts import Drafts
from wordstitch.web.layout import Row

_KIND = "sentence"


def join_forms(words: list[Row]) -> str:
    return "".join(word["form"] + " " * bool(word["space_after"]) for word in words).strip()


def load_saved_sentence(drafts: Drafts, words: list[Row]) -> list[Row]:
    """Return `words` with the `tag`, `head` and `relation` of their draft or applied lesson.

    The list is empty if the sentence has neither.
    """
    path = drafts.find_draft(_KIND, join_forms(words))
    labels = _read_draft(path) if path else _find_applied(drafts, words)
    if len(labels) != len(words):
        return []
    return [word | word_labels for word, word_labels in zip(words, labels, strict=True)]


def save_sentence(drafts: Drafts, words: list[Row], predicted: list[Row]) -> None:
    """Save `words`, with the checksums by which `teach` finds the columns that were not edited."""
    text = join_forms(words)
    if path := drafts.find_draft(_KIND, text):
        comments = [line for line in _read_lines(path) if Guess.of_comment(line)]
    else:
        initial_words = load_saved_sentence(drafts, predicted) or predicted
        comments = [Guess.of_lines([*map(_format_word, initial_words)]).comment()]
    lines = [f"# text = {text}", *comments, *map(_format_word, words)]
    drafts.save(_KIND, text, "\n".join(lines) + "\n\n", "conllu")


def _format_word(word: Row) -> str:
    tag, relation = ((word[name] or "_").replace(" ", "_") for name in ("tag", "relation"))
    head = "_" if word["head"] is None else word["head"]
    misc = "_" if word["space_after"] else "SpaceAfter=No"
    cells = word["id"], word["form"], "_", tag, "_", "_", head, relation, "_", misc
    return "\t".join(map(str, cells))


def _read_lines(path: Path) -> list[str]:
    return path.read_text("utf-8").split("\n")


def _read_draft(path: Path) -> list[Row]:
    lines = [line for line in _read_lines(path) if line[:1].isdecimal()]
    rows = [[None if cell == "_" else cell for cell in line.split("\t")] for line in lines]
    return [{"tag": row[3], "head": row[6] and int(row[6]), "relation": row[7]} for row in rows]


def _find_applied(drafts: Drafts, words: list[Row]) -> list[Row]:
    """Tags and heads can come from separate lessons, so each cell takes its latest value."""
    rows = drafts.applied.rows["sentences"].with_columns(SENTENCE)
    forms = "\t".join(word["form"] for word in words)
    rows = rows.filter(pl.col("form").str.join("\t").over("sentence") == forms)
    rows = rows.with_columns(id=pl.int_range(1, pl.len() + 1).over("sentence"))
    offset = pl.col("heads")
    head = pl.when(offset == 0).then(0).when(offset != NO_HEAD).then(pl.col("id") + offset)
    rows = rows.select("id", tag="tags", head=head, relation="relations")
    return rows.group_by("id", maintain_order=True).agg(pl.all().drop_nulls().last()).to_dicts()
