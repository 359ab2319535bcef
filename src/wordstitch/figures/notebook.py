"""How a model and a parse show themselves in a notebook."""

from collections.abc import Callable, Mapping
from typing import Any

import polars as pl

from wordstitch.figures.arcs import arc_diagram
from wordstitch.figures.svg import element, escape

_SHOWN_SENTENCES, _LONGEST_DRAWN = 5, 100
_DRAWN = {"sentence", "id", "form", "head", "class", "sense"}


def facts_table(title: str, rows: list[tuple[str, str]]) -> str:
    left = "text-align:left"
    lines = (
        element("tr", element("th", escape(name)) + element("td", escape(value), style=left))
        for name, value in rows
    )
    return element("table", element("caption", escape(title), style=left) + "".join(lines))


def parse_diagram(
    sentence: pl.DataFrame,
    groups: Mapping[str, int] | None = None,
    link: Callable[[str], str | None] = lambda _: None,
) -> str:
    """One sentence of `Model.parse`. `groups` gives classes that belong together one colour."""
    words, classes = sentence["form"].to_list(), sentence["class"].to_list()
    groups = groups or {name: number for number, name in enumerate(dict.fromkeys(classes))}
    tags = [
        [
            *filter(None, [row.get("tag") or row["class"], row.get("relation")]),
            row.get("sense_name") or f"sense {row['sense']}",
        ]
        for row in sentence.iter_rows(named=True)
    ]
    colours = [groups.get(name, -1) for name in classes]
    return arc_diagram(words, sentence["head"].to_list(), tags, colours, [*map(link, words)])


class ParseFrame(pl.DataFrame):
    """The rows of a parse, whose first whole sentences are drawn above the table."""

    def _repr_html_(self, **options: Any) -> str:
        table = super()._repr_html_(**options)
        if not set(self.columns) >= _DRAWN:
            return table
        first = self.head(_SHOWN_SENTENCES * _LONGEST_DRAWN)
        diagrams = (
            element("div", parse_diagram(rows), style="overflow-x:auto;background:#fff")
            for rows in first.partition_by("sentence")[:_SHOWN_SENTENCES]
            if _is_drawable(rows)
        )
        return "".join(diagrams) + table


def _is_drawable(rows: pl.DataFrame) -> bool:
    is_whole = rows["id"].to_list() == list(range(1, len(rows) + 1))
    return is_whole and len(rows) <= _LONGEST_DRAWN and (rows["head"] <= len(rows)).all()
