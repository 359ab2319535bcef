"""Matches with the text around them: KWIC (key word in context) lines, and quotations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.corpus.where import known_field
from wordstitch.options import Options, require_count, split_list
from wordstitch.query.matches import Matches
from wordstitch.readers.header import field_name
from wordstitch.text.collation import compute_collation_ranks

Order = Literal["corpus", "date", "left", "right", "random"]

_SCHEMA = dict.fromkeys(["document", "date", "left", "word", "right"], pl.String)
_SORTED_TOKENS = 5  # On one side; ties keep the order of the corpus.


@dataclass(frozen=True, kw_only=True)
class PageOptions(Options):
    LISTS = ("show",)

    sort: Order = "corpus"
    """The order of the lines: `left` and `right` go by the words on that side, nearest first, and
    `random` makes the first lines a fair sample."""
    seed: int = 0
    """Fixes the random order."""
    show: str | None = None
    """Fields of the documents to add as columns, such as author,title."""
    span: int = 10
    """Tokens to quote on each side, within the paragraph."""
    skip: int = 0
    """Lines to pass over first."""
    top: int = 20
    """Rows to print; 0 for all."""

    def check(self) -> None:
        for name in ("seed", "span", "skip", "top"):
            require_count(name, getattr(self, name))


def page_of_lines(matches: Matches, page: PageOptions) -> pl.DataFrame:
    shown = sort_matches(matches, page.sort, page.seed)[page.skip :][: page.top or None]
    return concordance(shown, page.span, split_list(page.show or ""))


def concordance(matches: Matches, window: int = 10, fields: Sequence[str] = ()) -> pl.DataFrame:
    """A line per match, with up to `window` tokens of its paragraph on each side.

    `left + word + right` is a verbatim piece of the source. `position` counts the corpus's tokens
    from 0, and the documents' `fields` follow.
    """
    corpus, documents = matches.corpus, matches.documents
    rows = _lines(matches, window).with_columns(position=pl.Series(matches.starts, dtype=pl.Int64))
    for name in dict.fromkeys(map(field_name, fields)):
        if name != "date":
            values = corpus.fields.column(known_field(name, corpus.fields.names, "--show"))
            heading = f"{name}_field" if name in rows else name
            rows = rows.with_columns(values.gather(documents).alias(heading))
    return rows


def quotations(matches: Matches, window: int) -> list[str]:
    """Each line as one string: `date document: text`."""
    return [
        f"{date + ' ' if date else ''}{document}: {''.join(text)}"
        for document, date, *text in _lines(matches, window).iter_rows()
    ]


def sort_matches(matches: Matches, order: Order, seed: int = 0) -> Matches:
    """`left` and `right` go by the nearest token on that side, then by the next, and so on."""
    if order == "corpus" or not len(matches):
        return matches
    if order == "random":
        return matches[np.random.default_rng(seed).permutation(len(matches))]
    if order == "date":
        dates = matches.corpus.fields.citing.select("year", "month", "day").with_row_index()
        by_date = dates.sort("year", "month", "day", "index", nulls_last=[True, *[False] * 3])
        return matches[np.argsort(np.argsort(by_date["index"])[matches.documents], kind="stable")]
    around = matches.around(_SORTED_TOKENS)
    outward = around[:, _SORTED_TOKENS - 1 :: -1] if order == "left" else around[:, _SORTED_TOKENS:]
    return matches[np.lexsort(_alphabetical_ranks(matches, outward).T[::-1])]


def _alphabetical_ranks(matches: Matches, types: Ints) -> Ints:
    """For type ids of any shape, in the order of the model's language; -1 comes first."""
    vocabulary = matches.corpus.vocabulary
    ranks = np.zeros(len(vocabulary) + 1, np.int32)
    ranks[types] = 1
    present, ranks[-1] = np.flatnonzero(ranks[:-1]), 0
    words = vocabulary.words.gather(present)
    ranks[present] = 1 + compute_collation_ranks(words, matches.corpus.tokenizer.options.language)
    return ranks[types]


def _lines(matches: Matches, window: int) -> pl.DataFrame:
    corpus, documents = matches.corpus, matches.documents
    firsts, stops = matches.context(window)
    inner = zip(matches.starts.tolist(), matches.stops.tolist(), strict=True)
    spans = zip(firsts.tolist(), inner, stops.tolist(), strict=True)
    places = zip(corpus.fields.citing["id"].gather(documents), corpus.dates(documents), strict=True)
    rows = [
        (*place, *corpus.quote_around(*span)) for place, span in zip(places, spans, strict=True)
    ]
    return pl.DataFrame(rows, _SCHEMA, orient="row")
