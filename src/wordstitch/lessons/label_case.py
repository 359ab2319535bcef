"""Tags, relations and sense names that differ only in case are one label."""

from collections import Counter
from collections.abc import Iterable, Sequence

import polars as pl

type Tables = dict[str, pl.DataFrame]

# Each group lists the (table, column) pairs that share one set of labels.
_LABEL_GROUPS = (
    (("sentences", "tags"), ("tags", "tag")),
    (("sentences", "relations"),),
    (("senses", "sense"),),
)


def unify_label_case(lessons: Sequence[Tables]) -> list[Tables]:
    """Give each label its most frequent spelling in `lessons`, or on a tie its first."""
    unified = [dict(tables) for tables in lessons]
    for group in _LABEL_GROUPS:
        columns = [
            (tables, kind, name) for tables in unified for kind, name in group if kind in tables
        ]
        counts = Counter(
            key for tables, kind, name in columns for key in _iter_labels(tables[kind], name)
        )
        spellings: dict[tuple[str, str], str] = {}
        for (scope, label), _ in counts.most_common():
            spellings.setdefault((scope, label.lower()), label)
        for tables, kind, name in columns:
            labels = [
                spellings[scope, label.lower()] or None
                for scope, label in _iter_labels(tables[kind], name)
            ]
            tables[kind] = tables[kind].with_columns(pl.Series(name, labels, pl.String))
    return unified


def _iter_labels(rows: pl.DataFrame, column: str) -> Iterable[tuple[str, str]]:
    """Yield each row's scope and label, or "" for none. A sense name's scope is its word."""
    scopes = rows["word"] if column == "sense" else [""] * len(rows)
    return zip(scopes, rows[column].fill_null(""), strict=True)
