"""Dates as people write them. A part that is not certain is left out, never guessed."""

import datetime
import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

from wordstitch.corpus.months import named_months, with_english_months

_FIRST_YEAR = -9999
_LAST_YEAR = 2200  # Larger numbers are spreadsheet day counts or ids.

_TIME = re.compile(
    r"[t ,]*(?<![\d:])\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]m|gmt|utc)?\s*(z|[+-][\d:]+)?"
)
_PLAIN_YEAR = re.compile(r"(-?\d{1,4})([.,]0{1,2})?|([12])[,. '’](\d{3})([.,]0+)?")
_COMPACT = re.compile(r"(?<!\d)(\d{4})(\d\d)(\d\d)(?:t?\d{6}z?)?(?!\d)")
_CIRCA = r"(?:(?:c|ca|circa|about|the)\.? ?)?"
_TO = r" ?(?:[-–—/]|\.\.|to|and|or) ?"
_SPAN = re.compile(rf"(?<![\d/.-])(\d{{4}})(?:{_TO}(\d{{4}})(?![\d/-])|(?<=0)['’]?s\b)")
_SHORT_SPAN = re.compile(rf"\[?{_CIRCA}(\d{{3,4}})({_TO})(\d{{1,3}})\]?")
_ERA = re.compile(r"(?<![^\W\d])(?:(b\.? ?c\.?(?: ?e\.?)?|v\. ?chr\.?)|a\.? ?d\.?|c\.?e\.?)(?!\w)")
_YEAR_OF_ERA = re.compile(
    rf"{_CIRCA}(?:(\d\d?)\w{{0,2}} (?=\D))?([a-z]{{3,}}\.? )?(\d{{1,4}})({_TO}\d{{1,4}}|s)?"
)
_SIGNED = re.compile(r"(-\d{1,4})(?:-(\d\d)(?:-(\d\d))?|( ?(?:\.\.|to|/) ?-?\d{1,4}))?")
_DAY_AND_MONTH = re.compile(r"(?<!\d)(\d\d?)[-_/. ]+(\d\d?)[-_/. ]+\d{4}(?!\d)")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_AFTER_YEAR = re.compile(r"[-_/. 年년]+(\d{1,2})(?:[-_/. 月월]+(\d{1,2}))?(?!\d)")
_BEFORE_YEAR = re.compile(r"(?<!\d)(?:(\d{1,2})[-_/. ]+)?(\d{1,2})[-_/. ]+$")
_AFTER_YEAR_IN_NAME = re.compile(r"[-_.](\d\d)[-_.](\d\d)(?!\d)")


class Date(NamedTuple):
    year: int | None = None
    month: int | None = None
    day: int | None = None


class DateStyle(NamedTuple):
    """What one date cannot tell about itself."""

    order: str | None = None
    """`dmy` or `mdy`."""
    split_years: bool | None = None
    """Whether 2008-09 is two years or a month. Unless known, it is two years only with a slash."""
    language: str | None = None


_UNKNOWN_STYLE = DateStyle()


def column_style(column: Iterable[str], order: str | None, language: str | None) -> DateStyle:
    """The style that a column's distinct values prove. A given `order` stands."""
    orders, doubtful, has_spans, has_months = set(), set(), False, False
    for text in column:
        if found := _DAY_AND_MONTH.search(text):
            first, second = int(found[1]), int(found[2])
            if 0 < min(first, second) <= 12 < max(first, second) <= 31:
                orders.add("dmy" if first > 12 else "mdy")
        elif short := _SHORT_SPAN.fullmatch(text.strip()):
            is_month = 1 <= int(short[3]) <= 12
            if is_month and _is_next_year(short[1], short[3]):
                doubtful.add(short[1])
            else:
                has_months |= is_month
                has_spans |= not is_month and _is_next_year(short[1], short[3])
    proven = orders.pop() if len(orders) == 1 else None
    if has_spans or has_months:
        return DateStyle(order or proven, has_spans, language)
    return DateStyle(order or proven, len(doubtful) > 1 or None, language)


def parse_date(written: str, style: DateStyle = _UNKNOWN_STYLE) -> Date:
    """The certain parts of a date. `03/04/1861` gives only the year; `4/3/61` gives nothing."""
    return read_date(written, style)[0]


@functools.lru_cache(maxsize=65536)
def read_date(written: str, style: DateStyle = _UNKNOWN_STYLE) -> tuple[Date, bool]:
    """The date, and whether it is the first year of a span such as `1861-65` or `1850s`."""
    text = with_english_months(written.lower(), style.language).replace("−", "-")
    text = " ".join(_TIME.sub(" ", text).split()).strip(" '\"")
    if signed := _SIGNED.fullmatch(text):
        parts = [int(part) for part in signed.group(1, 2, 3) if part]
        return checked_date(*parts), bool(signed[4])
    if eras := list(_ERA.finditer(text)):
        date, is_span = _in_era(" ".join(_ERA.sub(" ", text).split()), -1 if eras[0][1] else 1)
        if date.year is not None or eras[0][1]:
            return date, is_span
    if (year := _first_year(text, style)) is not None:
        date = checked_date(year)
        return date, date.year is not None
    return _one_date(text, style.order), False


def _in_era(text: str, sign: int) -> tuple[Date, bool]:
    """`430 BC` is -430, as historians write it in tables: no year is taken off for the year 0."""
    if not (found := _YEAR_OF_ERA.fullmatch(text)):
        return Date(), False
    month = next(iter(named_months(found[2] or "")), None)
    day = int(found[1]) if found[1] else None
    return checked_date(sign * int(found[3]), month, day), bool(found[4])


def _first_year(text: str, style: DateStyle) -> int | None:
    """Of a span of years; None for anything else."""
    if short := _SHORT_SPAN.fullmatch(text):
        year, mark, end = short.groups()
        if mark.strip() in ("-", "/") and len(end) <= 2 and 1 <= int(end) <= 12:
            is_split = mark == "/" if style.split_years is None else style.split_years
            return int(year) if is_split and _is_next_year(year, end) else None
        return int(year)
    years = _YEAR.findall(text)
    if span := _SPAN.search(text):
        is_span = years == [year for year in span.groups() if year] and years == sorted(years)
        return int(span[1]) if is_span else None
    # Two whole dates, as in `1861-03-04/1865-04-15`.
    is_range = len(years) == 2 and int(years[0]) < int(years[1]) <= _LAST_YEAR
    return int(years[0]) if is_range and re.search(r"[–—]|\d/\d{4}-| (-|to) |\.\.", text) else None


def _is_next_year(year: str, end: str) -> bool:
    return (int(year) + 1) % 10 ** len(end) == int(end)


def _one_date(text: str, order: str | None) -> Date:
    if plain := _PLAIN_YEAR.fullmatch(text):
        return checked_date(int(plain[1] or plain[3] + plain[4]))
    if early := re.fullmatch(rf"{_CIRCA}(\d{{3}})", text):
        return checked_date(int(early[1]))
    if compact := _COMPACT.fullmatch(text.removesuffix(".0")):
        date = checked_date(*map(int, compact.groups()))
        return date if date.day else Date()
    years = list(_YEAR.finditer(text))
    if len({year[0] for year in years}) != 1 or re.match(r"-\d", text):
        return Date()
    year, before, after = int(years[0][0]), text[: years[0].start()], text[years[0].end() :]
    if len(years) > 1:
        return checked_date(year)
    if months := named_months(text):
        days = re.findall(r"\d+", f"{before} {after}")
        day = int(days[0]) if len(days) == 1 and len(days[0]) <= 2 else None
        return checked_date(year, *([months[0], day] if len(months) == 1 else []))
    if not re.search(r"\d", before) and (numbers := _AFTER_YEAR.match(after)):
        return checked_date(year, int(numbers[1]), int(numbers[2]) if numbers[2] else None)
    if numbers := _BEFORE_YEAR.search(before):
        first = int(numbers[1]) if numbers[1] else None
        return _in_order(year, first, int(numbers[2]), order)
    return checked_date(year)


def date_in_name(name: str) -> Date:
    """The date in a file name such as `1861-Lincoln.txt` or `speech_1861-03-04.txt`."""
    for compact in _COMPACT.finditer(name):
        if (date := checked_date(*map(int, compact.groups()))).day:
            return date
    years = [year for year in _YEAR.finditer(name) if 1000 <= int(year[0]) <= _LAST_YEAR]
    if len({year[0] for year in years}) != 1:
        span = span_in_name(name)
        return Date() if span is None else Date(span)
    rest = _AFTER_YEAR_IN_NAME.match(name, years[0].end())
    return checked_date(int(years[0][0]), *map(int, rest.groups() if rest else ()))


def span_in_name(name: str) -> int | None:
    """The first year of `letters_1861-1865.txt` or `1850s`."""
    year = _first_year(name.lower().replace("_", " "), _UNKNOWN_STYLE)
    return year if year is not None and 1000 <= year <= _LAST_YEAR else None


def checked_date(year: int, month: int | None = None, day: int | None = None) -> Date:
    """As much of a date as the calendar allows."""
    if not _FIRST_YEAR <= year <= _LAST_YEAR:
        return Date()
    if month is None or not 1 <= month <= 12:
        return Date(year)
    try:  # The calendar repeats every 400 years, and datetime has no year below 1.
        return Date(year, month, datetime.date(2000 + year % 400, month, day or 0).day)
    except ValueError, OverflowError:
        return Date(year, month)


def month_number(written: str, language: str | None = None) -> int | None:
    """A month or day column's value: `3`, `3.0` or `March`."""
    text = written.strip().lower().removesuffix(".0")
    if text.isdecimal() and len(text) <= 2:
        return int(text)
    return next(iter(named_months(with_english_months(text, language))), None)


def format_date(year: int | None, month: int | None, day: int | None) -> str | None:
    if year is None:
        return None
    return "-".join([str(year), *(f"{part:02d}" for part in (month, day) if part is not None)])


def year_of(formatted: str) -> int:
    """The year in what `format_date` wrote, which may start with a minus."""
    return int(formatted[0] + formatted[1:].partition("-")[0])


def _in_order(year: int, first: int | None, second: int, order: str | None) -> Date:
    if first is None:
        return checked_date(year, second)
    if order == "dmy" or (order is None and (first > 12 or first == second)):
        return checked_date(year, second, first)
    return checked_date(year, first, second) if order or second > 12 else checked_date(year)
