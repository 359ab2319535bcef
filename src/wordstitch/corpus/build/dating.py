"""Dating documents from their fields, a whole column at a time, with a note of all that is lost."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath

import polars as pl

from wordstitch.corpus.dates import (
    Date,
    DateStyle,
    checked_date,
    column_style,
    date_in_name,
    month_number,
    read_date,
    span_in_name,
)
from wordstitch.corpus.fields import required_field
from wordstitch.readers.formats import InputOptions
from wordstitch.readers.report import Report

_SPREADSHEET_DAYS = (2201, 99_999)
_SWAPPABLE = r"^\d\d?[-/. ]+\d\d?[-/. ]+\d{4}"
_DAY_AND_WORD = r"^\d\d?\D*\p{L}{3}\D*\d{4}"
_SCHEMA = pl.Schema(
    {"year": pl.Int32, "month": pl.Int32, "day": pl.Int32, "is_span": pl.Boolean, "text": pl.String}
)


def date_documents(
    fields: pl.DataFrame, options: InputOptions, language: str | None, report: Report
) -> pl.DataFrame:
    """Put `year`, `month` and `day` after `id`. Undated documents are kept and reported."""
    if options.date_field is None:
        sources = [name for name in ("date", "year") if name in fields]
    else:
        sources = [required_field(fields, options.date_field, "--date-field")]
    dates = pl.DataFrame(schema=_SCHEMA).clear(len(fields))
    for source in sources:
        found = _dates_in(fields, source, options.date_order, language)
        is_open = dates["year"].is_null()
        dates = pl.DataFrame([found[name].zip_with(is_open, dates[name]) for name in _SCHEMA])
    if sources and dates["year"].null_count():
        shown = pl.coalesce(*(fields[source] for source in sources), pl.lit("no date"))
        places = fields.select(pl.format("{}: {}", "id", shown)).to_series()
        undated = places.filter(dates["year"].is_null())
        report.noted.add("undated documents", *undated[:3], count=len(undated))
    _note_doubts(dates.drop_nulls("year"), options.date_order, report)
    # A column of the input keeps its values, under another name, unless they became the date.
    used = Date._fields if sources == ["year"] and not dates["is_span"].any() else ()
    own = {name: f"source_{name}" for name in Date._fields if name in fields and name not in used}
    others = fields.drop("id", *used, strict=False).rename(own)
    return fields.select("id").hstack(dates.select(Date._fields)).hstack(others.get_columns())


def _note_doubts(dates: pl.DataFrame, order: str | None, report: Report) -> None:
    text, year = pl.col("text"), pl.col("year")
    is_cut = pl.col("month").is_null() & ~pl.col("is_span")
    cause = (
        f"they are not in --date-order {order}"
        if order
        else "day and month could be swapped; give --date-order"
    )
    doubts = {
        "spans of years, dated by their first year": pl.col("is_span"),
        f"dates cut to their year, as {cause}": is_cut & text.str.contains(_SWAPPABLE),
        "dates cut to their year, as the month's name is unknown; see --language": (
            is_cut & text.str.contains(_DAY_AND_WORD)
        ),
        "years of one or two digits among later ones, kept as they are": (
            (year.abs() < 100) & (year.median() > 1000)
        ),
    }
    for reason, applies in doubts.items():
        if len(written := dates.filter(applies)["text"]):
            report.noted.add(reason, *written.unique(maintain_order=True)[:3], count=len(written))


def _dates_in(
    fields: pl.DataFrame, source: str, order: str | None, language: str | None
) -> pl.DataFrame:
    written = fields[source].cast(pl.String)
    if source == "file":
        return _each_distinct(written.to_frame(), _file_date)
    style = column_style(written.drop_nulls().unique(), order, language)
    if source == "year" and "month" in fields:
        parts = fields.select(name for name in Date._fields if name in fields)
        return _each_distinct(parts, partial(_split_date, style))
    numbers = written.cast(pl.Float64, strict=False)
    if 2 * numbers.is_between(*_SPREADSHEET_DAYS).sum() > numbers.count():
        # The small ones among spreadsheet day counts would pass for years.
        written = pl.select(pl.when(numbers.is_null()).then(written)).to_series()
    return _each_distinct(written.to_frame(), partial(read_date, style=style))


def _file_date(file: str) -> tuple[Date, bool]:
    """The date in the file's name, else in the name of the nearest folder that has one."""
    for name in reversed(PurePosixPath(file).parts):
        if (date := date_in_name(name)).year:
            return date, date == Date(span_in_name(name))
    return Date(), False


def _split_date(style: DateStyle, year: str, month: str, day: str = "") -> tuple[Date, bool]:
    date, is_span = read_date(year, style)
    if date.year is None or date.month or is_span:
        return date, is_span
    return checked_date(date.year, month_number(month, style.language), month_number(day)), False


def _each_distinct(written: pl.DataFrame, read: Callable[..., tuple[Date, bool]]) -> pl.DataFrame:
    written = written.cast(pl.String).fill_null("").rename(lambda name: f"written {name}")
    distinct = written.unique()
    found = ((read(*row), row[0]) for row in distinct.iter_rows())
    rows = [(*date, is_span, text) for (date, is_span), text in found]
    dates = pl.DataFrame(rows, _SCHEMA, orient="row")
    joined = written.join(distinct.hstack(dates), written.columns, "left", maintain_order="left")
    return joined.select(_SCHEMA.names())
