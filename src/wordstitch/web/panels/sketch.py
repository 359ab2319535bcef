"""Word sketches: of one query, of two, or of one in two periods or groups."""

from typing import Any, NamedTuple

import polars as pl

from wordstitch.errors import OptionError
from wordstitch.numeric.statistics import select_significant
from wordstitch.slots.sketch import under_headings
from wordstitch.web.layout import Content, Link, Whole
from wordstitch.web.periods import period_filters
from wordstitch.web.visit import Visit

_HEADINGS, _EACH = 8, 6
_CONTRASTED = 15  # On each side.


def of_query(visit: Visit) -> Content:
    query, where = visit.query, visit.where
    rows = _first_headings(visit.model.sketch(query, where=where, per_relation=_EACH))
    return Content(
        rows,
        ["label", "word", "count", "score"],
        {"word": visit.to_word, "count": _to_links(visit, query, {})},
        "groups",
        Whole("every relation and word", lambda: [visit.model.sketch(query, where=where, top=0)]),
        note="The words it is linked to, by relation. The score is logDice.",
        headings=_relation_names(rows),
    )


def of_two(visit: Visit) -> Content:
    queries = [visit.query, visit.text("other")]
    return _contrast(visit, [_Side(query, query, {}) for query in queries], queries, contrast=True)


def of_sides(visit: Visit) -> Content:
    division = visit.options("periods", "width", "step", "by", "groups")
    names = visit.model.periods(where=visit.where, **division)["period"].to_list()
    if len(names) != 2:
        kind = "Groups" if visit.texts("by") else "Periods"
        raise OptionError(f"Pick just two in “{kind}” to see which partners set them apart.")
    sides = [_Side(name, visit.query, period_filters(visit, name)) for name in names]
    options = visit.options("periods", "by", "groups") if visit.texts("by") else {"periods": names}
    return _contrast(visit, sides, [visit.query], **options)


class _Side(NamedTuple):
    name: str
    query: str
    filters: dict[str, str]


def _contrast(visit: Visit, sides: list[_Side], queries: list[str], **options: Any) -> Content:
    """Each side's own partners, the surest first."""
    options |= visit.options("unit")

    def sketch(top: int) -> pl.DataFrame:
        return visit.model.sketch(*queries, where=visit.where, top=top, **options)

    rows, difference = sketch(2 * _CONTRASTED), pl.col("difference").fill_null(0)
    rows, finding = select_significant(rows, difference != 0, "difference", "difference")
    uses = [len(visit.explorer.uses(one.query, where=visit.where, **one.filters)) for one in sides]
    leans_first = pl.col("count") * float(uses[1]) > pl.col("other_count") * float(uses[0])
    is_first = pl.when(difference == 0).then(leans_first).otherwise(difference > 0)
    first, second = (f"More {'with' if len(queries) == 2 else 'in'} {one.name}" for one in sides)
    rows = rows.sort(~is_first, -difference.abs(), -pl.col("count") - pl.col("other_count"))
    rows = rows.with_columns(
        side=pl.when(is_first).then(pl.lit(first)).otherwise(pl.lit(second)),
        label=pl.col("label").str.replace("^((before|after) it):.*", "${1}"),
        size=difference.abs().replace(0, None),
    )
    counts = (_to_links(visit, one.query, one.filters) for one in sides)
    return Content(
        rows,
        ["side", "word", "label", "count", "other_count", "size"],
        {"word": visit.to_word} | dict(zip(["count", "other_count"], counts, strict=True)),
        "groups",
        Whole("every relation and word", lambda: [sketch(0)]),
        finding=finding,
        note="Linked words, with the least log ratio that their counts make sure of.",
        headings={"count": sides[0].name, "other_count": sides[1].name, "label": "relation"}
        | {"size": "log ratio"},
        bars="size",
    )


def _to_links(visit: Visit, query: str, filters: dict[str, str]) -> Link:
    return lambda row, _: visit.lines(
        query, relation=row["relation"], collocate=row["word"], **filters
    )


def _first_headings(rows: pl.DataFrame) -> pl.DataFrame:
    """A sketch's first few labels, with the best rows of the relations under each."""
    rows = under_headings(rows)
    kept = pl.col("label").unique(maintain_order=True).head(_HEADINGS).implode()
    return rows.filter(pl.col("label").is_in(kept), pl.int_range(pl.len()).over("label") < _EACH)


def _relation_names(rows: pl.DataFrame) -> dict[str, str]:
    """A named relation such as `nsubj` stands beside its label. A learned one is a mere code."""
    named = rows.filter(~pl.col("relation").str.contains("^(left|right)"))
    return {label: f"{label} ({name})" for label, name in named["label", "relation"].iter_rows()}
