"""A query period by period, or group by group."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from wordstitch.corpus.periods import Periods
from wordstitch.errors import counted
from wordstitch.figures.bars import Bar
from wordstitch.model import histories
from wordstitch.web import charts
from wordstitch.web.layout import Content, File, Link
from wordstitch.web.panels.meaning import sense_colours, sense_filter, sense_table
from wordstitch.web.periods import few_sides, for_chart, period_filters, to_period_lines
from wordstitch.web.visit import Visit
lazy from wordstitch.change.history import History
lazy from wordstitch.figures.history import history_figure
lazy from wordstitch.figures.saving import figure_bytes

_TALLEST_WHISKER = 1.5  # Times the tallest bar. Beyond that it is cut.


def frequency(visit: Visit, scaled_with: Sequence[str] = ()) -> Content:
    """On a scale that would also hold the queries that it is `scaled_with`."""
    visit, query = for_chart(visit), visit.query
    options = visit.comparison | {"where": visit.where}
    rows, *others = (
        visit.explorer.once(visit.model.frequency, one, **options) for one in (query, *scaled_with)
    )
    highest = (
        pl.concat([rows, *others]).select(pl.col("per_million", "high").max().fill_null(0)).row(0)
    )
    top = min(max(highest), _TALLEST_WHISKER * highest[0])
    bars = [
        Bar(
            rate,
            f"{name}: {counted(count, 'use')}, {rate:,.1f} per million",
            visit.lines(query, **period_filters(visit, name)),
            count,
            None if low is None else (low, high),
        )
        for name, count, rate, _, low, high in rows.iter_rows()
    ]
    names, title = rows["period"].to_list(), f"{query[:30]}, per million tokens"
    if visit.texts("by") or names == ["all"]:
        drawn = charts.by_group(names, bars, title, top)
    else:
        drawn = charts.through_time(names, {"": bars}, title, top=top)
    peak = rows.row(rows["per_million"].arg_max() or 0, named=True)
    finding = f"Most frequent in {peak['period'].replace('..', '–')}." * (
        len(rows) > 1 and peak["count"] > 0
    )
    return Content(
        rows,
        finding=finding,
        footnote="Whiskers: 95% intervals, cut at the top.",
        files=_figures(visit) if len(rows) > 1 else {},
        **drawn,
    )


def table(visit: Visit) -> Content:
    visit = few_sides(visit)
    history, _ = _history(visit)
    kind = "group" if visit.texts("by") else "period"
    return Content(
        history.rows,
        ["period", "count", "per_million", "distance", "neighbours", "contexts"],
        _links(visit),
        note=f"Distance is how far its usage lies from that of the first {kind} with enough uses.",
        headings={"period": visit.text("by") or "period"},
        most={"neighbours": 5, "contexts": 5},
        bars="distance",
        files=_figures(visit),
        **_sense_chart(visit, history),
    )


def cards(visit: Visit) -> Content:
    visit = few_sides(visit)
    columns = ["period", "count", "per_million", "contexts", "neighbours", "senses"]
    history, _ = _history(visit)
    chart = _sense_chart(visit, history)
    columns = columns[: -1 if chart else None]
    return Content(history.rows, columns, _links(visit), "cards", files=_figures(visit), **chart)


def _history(visit: Visit) -> tuple[History, Periods]:
    [history], periods = histories(
        visit.model, [visit.query], visit.comparison | {"where": visit.where}
    )
    return history, periods


def _links(visit: Visit) -> dict[str, Link]:
    return {
        "count": to_period_lines(visit, visit.query),
        "contexts": to_period_lines(visit, visit.query, "near"),
        "neighbours": visit.to_word,
    }


def _sense_chart(visit: Visit, history: History) -> dict[str, Any]:
    """The share of each sense, in the colour of its card."""
    if history.sense_shares.any(axis=0).sum() < 2:
        return {}
    names, totals = history.rows["period"].to_list(), history.rows["count"].to_list()
    senses, series = sense_table(visit), {}
    for row in senses.iter_rows(named=True):
        counts = np.rint(history.sense_shares[:, row["sense"] - 1] * totals).astype(int).tolist()
        series[row["name"]] = [
            Bar(
                100 * count / max(total, 1),
                f"{name}, {row['name']}: {count:,} of {counted(total, 'use')}",
                visit.lines(visit.query, sense=sense_filter(row), **period_filters(visit, name)),
                count,
            )
            for name, count, total in zip(names, counts, totals, strict=True)
        ]
    title = f"senses of {visit.query[:30]}, % of uses"
    return charts.through_time(names, series, title, charts.WIDE, colours=sense_colours(senses))


def _figures(visit: Visit) -> dict[str, File]:
    """The figure of `history --plot`: frequency, distance and senses, for print."""
    kinds = {"png": "png", "pdf": "pdf", "figure": "svg"}
    return {
        name: File(kind.upper(), kind, partial(_figure, visit, kind))
        for name, kind in kinds.items()
    }


def _figure(visit: Visit, kind: str) -> bytes:

    history, periods = _history(few_sides(visit))
    return figure_bytes(history_figure([history], periods), kind)[0]
