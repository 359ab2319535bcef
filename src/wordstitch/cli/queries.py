"""A query on the command line: `@FILE`, and the note of what was matched."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from wordstitch.cli.output import tell
from wordstitch.errors import InputError, WordstitchWarning, collect_notes, counted
from wordstitch.model import Model, is_token, selected_uses
from wordstitch.numeric.statistics import select_significant
from wordstitch.query.syntax import Query
from wordstitch.query.word_list import matched_forms
lazy from wordstitch.query.lists import read_queries

_SHOWN_FORMS = 8


def given_query(model: Model, typed: str) -> Query:
    """`@FILE` stands for its lines, unless the corpus has such a token."""
    if not typed.startswith("@") or len(typed) == 1 or is_token(model, typed):
        return typed
    path = Path(typed[1:]).expanduser()
    if not path.exists():
        raise InputError(
            f"There is no file {path} to read queries from. To find text that begins with @, "
            r"put \ before it."
        )

    return read_queries(path)


def note_query(model: Model, query: Query, options: Mapping[str, Any], quiet: bool) -> None:
    """Say which forms a result pools, in the documents that the command's `options` choose."""
    if quiet or (isinstance(query, str) and is_token(model, query)):
        return
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", WordstitchWarning)  # Each was shown with the result.
        names = ("where", "periods", *("by", "groups") * ("groups" in options))
        filters = {name: options[name] for name in names if name in options}
        note_forms(matched_forms(selected_uses(model, query, filters)), query)


def note_forms(forms: pl.DataFrame, query: Query) -> None:
    is_as_typed = "".join(forms["word"][:2]).replace(" ", "") == str(query).lower().replace(" ", "")
    if forms.is_empty() or is_as_typed:
        return
    shown = ", ".join(f"{word} {count:,}" for word, count, _ in forms[:_SHOWN_FORMS].iter_rows())
    more = ", ...; `wordstitch words` lists them" * (len(forms) > _SHOWN_FORMS)
    tell(f"Matched {counted(len(forms), 'form')}: {shown}{more}.")


@contextmanager
def print_notes(quiet: bool) -> Iterator[None]:
    """On leaving the block, print the notes of its library calls, such as the sampling unit."""
    with collect_notes() as notes:
        yield
    if notes and not quiet:
        tell("\n".join(notes))


def announce_significant(
    rows: pl.DataFrame, is_significant: pl.Expr, test_column: str | list[str], noun: str
) -> pl.DataFrame:
    """Return the rows of `select_significant`, and print its sentence as the table's heading."""
    rows, heading = select_significant(rows, is_significant, test_column, noun)
    if heading:
        print(heading)
    return rows


def note_total(shown: int, total: int, quiet: bool, skip: int = 0) -> None:
    if not quiet:
        place = f"{skip + 1:,} to {skip + shown:,}" if skip and shown else f"{shown:,}"
        tell(f"{place} of {total:,}" + "; --top 0 gives all" * (skip + shown < total))
