"""What a page is made of: a form and panels, each panel a table, a chart or both."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import polars as pl

from wordstitch.errors import Note, WordstitchError, collecting_warnings, counted
from wordstitch.tables import formatter
from wordstitch.web.wording import LABELS

Row = dict[str, Any]
Link = Callable[[Row, Any], str | None]
"""From a row and one value in it to the address that the value leads to."""


class Piece(NamedTuple):
    """`number` is the count in `text`, if it is one."""

    text: str
    href: str | None = None
    number: int | None = None

    @classmethod
    def of_count(cls, count: int, href: str | None = None) -> Piece:
        return cls(f"{count:,}", href if count else None, count)


class Whole(NamedTuple):
    """The table that a panel shows a part of: `what` it is, and its rows in batches."""

    what: str
    batches: Callable[[], Iterable[pl.DataFrame]]

    @classmethod
    def of(cls, rows: pl.DataFrame) -> Whole:
        return cls("all " * (len(rows) > 1) + counted(len(rows), "row"), lambda: [rows])


class File(NamedTuple):
    """Something to download, other than a panel's table and chart. Files stand under the panel."""

    label: str
    extension: str
    data: Callable[[], bytes]


class Download(NamedTuple):
    label: str
    href: str | None
    name: str
    is_file: bool = False


@dataclass(frozen=True)
class Content:
    """What a panel holds, laid out by the template `panels/STYLE.html`.

    Attributes:
        rows, columns: The rows that are shown, and which of their columns.
        whole: What downloads as CSV, if that is more than `rows`.
        finding: The first thing to read. `note` says how to read the rest.
        narrow_chart: The `chart` drawn again for a phone.
        most: How many items to show of a column of lists.
        bars: A column whose numbers are also drawn as bars.
        files: Other downloads, by their `format` in the address, after `files_label`.
        is_data: Whether the rows are a result, and so can be downloaded.
        extra: Whatever else the template needs.
    """

    rows: pl.DataFrame = field(default_factory=pl.DataFrame)
    columns: Sequence[str] = ()
    links: Mapping[str, Link] = field(default_factory=dict)
    style: str = "table"
    whole: Whole | None = None
    chart: str | None = None
    narrow_chart: str | None = None
    finding: str = ""
    note: str = ""
    footnote: str = ""
    empty: str = "Nothing found."
    more: Mapping[str, str | None] = field(default_factory=dict)
    sorting: Mapping[str, tuple[str | None, str | None]] = field(default_factory=dict)
    headings: Mapping[str, str] = field(default_factory=dict)
    most: Mapping[str, int] = field(default_factory=dict)
    bars: str | None = None
    files: Mapping[str, File] = field(default_factory=dict)
    files_label: str = "Figure for print:"
    is_data: bool = True
    extra: Mapping[str, Any] = field(default_factory=dict)

    def pieces(self, row: Row, column: str) -> list[Piece]:
        values = row[column] if isinstance(row[column], list) else [row[column]]
        link, shown = (
            self.links.get(column, lambda row, value: None),
            self._formatters.get(column, str),
        )
        return [
            Piece.of_count(value, link(row, value))
            if type(value) is int
            else Piece(shown(value), link(row, value))
            for value in values[: self.most.get(column)]
            if value is not None
        ]

    def heading(self, column: str) -> str:
        """What to call a column, or a group of rows."""
        return self.headings.get(column, column.replace("_", " "))

    def kind(self, column: str) -> str:
        kind = self._schema[column]
        return "number" if kind.is_numeric() else "list" if isinstance(kind, pl.List) else "text"

    def bar(self, row: Row) -> float:
        """The length of a row's bar, in percent."""
        return round(100 * abs(row[self.bars or ""] or 0) / self._longest_bar, 1)

    @cached_property
    def _longest_bar(self) -> float:
        return max((abs(value or 0) for value in self.rows[self.bars or ""]), default=0) or 1

    @cached_property
    def _schema(self) -> pl.Schema:
        return self.rows.schema

    @cached_property
    def _formatters(self) -> dict[str, Callable[[object], str]]:
        shown = {name: formatter(self.rows[name]) for name in self.columns}
        return shown | {"share": lambda share: f"{share:.0%}"}


class Outcome(NamedTuple):
    """A panel's content, or the `message` that says why there is none; and its warnings."""

    content: Content | None
    message: str
    warnings: list[str]


@dataclass(frozen=True)
class Panel:
    """A slow panel is fetched after its page has loaded. A live one is never kept."""

    name: str
    title: str
    build: Callable[[], Content]
    is_wide: bool = False
    is_slow: bool = False
    is_live: bool = False

    def content(self) -> Outcome:
        with collecting_warnings() as warnings:
            try:
                content, message = self.build(), ""
            except WordstitchError as error:
                content, message = None, str(error)
        notes = [text for text in warnings if isinstance(text, Note)]
        if content and notes:
            content = replace(content, note=" ".join([*notes, content.note]).strip())
        return Outcome(content, message, [text for text in warnings if text not in notes])


class Choice(NamedTuple):
    value: str
    label: str
    size: str = ""


@dataclass(frozen=True)
class Field:
    """A `list` is of boxes to tick, and ends with a box to type in if it has an `example`.

    `value` stands in for that in the address. A `minor` field waits under "More options".
    """

    name: str
    kind: Literal["text", "query", "long", "select", "flag", "list"] = "text"
    example: str = ""
    choices: Sequence[Choice] = ()
    value: str | None = None
    ticked: Sequence[str] = ()
    is_minor: bool = False
    title: str = ""

    @property
    def label(self) -> str:
        return self.title or LABELS[self.name]


@dataclass(frozen=True)
class Page:
    """`figures` stand in large type under the title. Each of `filters` links to the page without
    it. If `folds_form`, the form is folded away under that text."""

    title: str
    lead: str = ""
    panels: Sequence[Panel] = ()
    figures: Sequence[tuple[Piece, str]] = ()
    tabs: Sequence[Piece] = ()
    filters: Sequence[Piece] = ()
    suggestions: Sequence[Piece] = ()
    folds_form: str = ""
    problem: str = ""
    status: int = 200
