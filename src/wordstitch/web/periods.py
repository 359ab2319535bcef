"""Periods and groups: which a chart shows, which a test used, and the links to their lines."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from wordstitch.change.comparison import comparison
from wordstitch.change.options import ChangeOptions, KeywordOptions
from wordstitch.corpus.dates import year_of
from wordstitch.corpus.dividing import resolve_groups
from wordstitch.corpus.periods import Periods
from wordstitch.errors import ModelError, warn
from wordstitch.options import require_choice
from wordstitch.web.explorer import Explorer
from wordstitch.web.layout import Link
from wordstitch.web.visit import Visit, comma_list
lazy from wordstitch.change.keyness import keyword_groups

_WIDTHS = (1, 2, 5, 10, 20, 25, 50, 100, 250, 500)
_MOST_BARS = 40
_MOST_SIDES = 24


def even_periods(info: dict[str, Any]) -> dict[str, Any]:
    """A round number of years a period, so that equal spans look equal."""
    if not info.get("first_date"):
        return {}
    first, last = (year_of(info[end]) for end in ("first_date", "last_date"))
    if first == last:
        return {}
    return {"width": next(width for width in _WIDTHS if last - first < width * _MOST_BARS)}


def is_divided(visit: Visit) -> bool:
    return any(visit.texts(name) for name in ("periods", "width", "by"))


def has_dates(visit: Visit) -> bool:
    return bool(_date_range(visit))


def for_chart(visit: Visit) -> Visit:
    """With a division for a chart's axis, if the visitor has chosen none."""
    if is_divided(visit):
        return visit
    if dates := _date_range(visit):
        return visit.changed(**even_periods(dates))
    field = visit.explorer.main_field
    return (
        visit.changed(by=field)
        if field and len(visit.explorer.values(field, visit.where))
        else visit
    )


def for_test(visit: Visit) -> Visit:
    """Undated text is compared by a field, if the visitor has chosen none."""
    if is_divided(visit) or has_dates(visit):
        return visit
    if not visit.explorer.main_field:
        visit.explorer.corpus  # noqa: B018  (a model without one has its own message)
        raise ModelError(
            "These documents have no dates, and no field that divides them into a few groups. "
            "Pick a field under “Groups by”, or learn again with “Date from” or a “Metadata table”."
        )
    return visit.changed(by=visit.explorer.main_field)


def few_sides(visit: Visit) -> Visit:
    """With no more groups than can be read side by side."""
    field = visit.text("by")
    if field not in visit.explorer.fields or visit.texts("groups") or visit.texts("periods"):
        return visit
    values = visit.explorer.values(field, visit.where)
    if len(values) <= _MOST_SIDES:
        return visit
    warn(f"These are the {_MOST_SIDES} largest of {len(values):,} groups. Pick others in “Groups”.")
    largest = values.filter(pl.col("tokens").rank("ordinal", descending=True) <= _MOST_SIDES)
    return visit.changed(groups=largest["value"].to_list())


def chosen_groups(visit: Visit) -> list[str]:
    typed, field = visit.text("groups"), visit.text("by")
    explorer = visit.explorer
    labels = explorer.values(field)["value"].to_list() if field in explorer.fields else []
    return resolve_groups(typed, labels)


def as_subcorpus(visit: Visit) -> Visit:
    """With the chosen periods and groups as conditions, for what is not divided by them."""
    where = [*visit.where]
    if visit.texts("periods"):
        where.append(f"date={visit.text('periods')}")
    if visit.texts("by") and visit.texts("groups"):
        where.append(f"{visit.text('by')}={comma_list(chosen_groups(visit))}")
    return visit.changed(where=list(dict.fromkeys(where)))


def halves(names: Sequence[str], turn: int) -> list[str]:
    """The periods before one, and those from it on, each joined into a single period."""
    ends = ((h[0].split("..")[0], h[-1].split("..")[-1]) for h in (names[:turn], names[turn:]) if h)
    return ["..".join(dict.fromkeys(pair)) for pair in ends]


def period_filters(visit: Visit, name: str) -> dict[str, str]:
    """The filters of the lines of one period or group of the comparison."""
    if visit.texts("by"):
        return {"by": visit.text("by"), "groups": name} | visit.options("periods")
    return {} if name == "all" else {"periods": name}


def to_period_lines(visit: Visit, query: str, value_is: str = "") -> Link:
    """From a row with a `period` to the query's uses there. The value goes in that filter."""
    return lambda row, value: visit.lines(
        query, **period_filters(visit, row["period"]), **({value_is: value} if value_is else {})
    )


def tested(visit: Visit, test: str) -> Periods:
    """The documents behind a test's counts: for `changes`, without copies and small groups."""
    require_choice("tested", test, ["changes", "keywords"])
    explorer = visit.explorer
    return explorer.once(_tested, explorer, test, where=visit.where, **visit.comparison)


def _tested(explorer: Explorer, test: str, **options: Any) -> Periods:

    if test == "keywords":
        return keyword_groups(explorer.corpus, KeywordOptions(**options))
    return comparison(explorer.corpus, ChangeOptions(**options))


def _date_range(visit: Visit) -> dict[str, Any]:
    explorer = visit.explorer
    if not explorer.is_dated:
        return {}
    if not visit.where:
        return explorer.info
    corpus = explorer.corpus
    years = corpus.fields.citing["year"].filter(explorer.once(corpus.chosen, visit.where))
    return {"first_date": str(years.min()), "last_date": str(years.max())} if years.count() else {}
