"""`--where`: choosing documents by their fields."""

import re
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from wordstitch.arrays import Bools
from wordstitch.corpus.fields import normalize_texts, normalize_values
from wordstitch.errors import OptionError, counted, some, suggestion, warn
from wordstitch.options import Options, split_list
from wordstitch.readers.header import field_name

_CONDITION = re.compile(r"([^=!<>]+?)\s*(!=|==?)(.*)", re.DOTALL)
_SEPARATOR = "[, '’]"
_GROUPED = f"[1-9][0-9]{{0,2}}(?:{_SEPARATOR}[0-9]{{3}})+"  # 12,000 or 12 000.
_NUMBER = rf"\s*(-?(?:{_GROUPED}|[0-9]+)(?:\.[0-9]+)?)?\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}")
_DATE = re.compile(r"\s*(-?\d{1,4})(?:-(\d\d?)(?:-(\d\d?))?)?\s*")
_LONGEST = 100_000  # Characters: a list of ten thousand ids.

Column = Callable[[str], pl.Series]


@dataclass(frozen=True, kw_only=True)
class WhereOptions(Options):
    where: tuple[str, ...] | None = None
    """Only these documents: gender=F, country=USA,CUB, year=1840..1869, author!=Dickens* or
    date=2020-03.. for that month and later. Repeat it, and all must hold."""

    def check(self) -> None:
        conditions(self.where)


class Condition(NamedTuple):
    field: str
    is_negated: bool
    values: str


def conditions(where: Sequence[str] | None) -> list[Condition]:
    parsed = []
    for written in where or ():
        if len(written) > _LONGEST:
            raise OptionError(f"--where is over {_LONGEST:,} characters. Use a --metadata table.")
        # A command line hands over bytes that are not UTF-8 as lone surrogates.
        text = written.encode(errors="replace").decode()
        if not (found := _CONDITION.fullmatch(text.strip())):
            raise OptionError(
                f"--where cannot read {written!r}. Write FIELD=VALUE or FIELD!=VALUE, as in "
                "gender=F, country=USA,CUB, year=1840..1869, or year=1900.. for 1900 and later."
            )
        parsed.append(Condition(field_name(found[1]), found[2] == "!=", found[3].strip()))
    return parsed


def chosen_documents(
    where: Sequence[str], names: Sequence[str], column: Column, is_strict: bool = True
) -> Bools:
    """(n_docs,) whether each meets every condition, given the fields' `names` and a `column`.

    If `is_strict`, it is an error that no document has a value, or that none is chosen.
    """
    masks = []
    for field, is_negated, values in conditions(where):
        if field == "date" and (dated := _by_date(values, column)) is not None:
            mask = dated
        else:
            mask = _by_value(field, values, column(known_field(field, names, "--where")), is_strict)
        masks.append(mask != is_negated)
    is_chosen: Bools = np.logical_and.reduce(masks)
    if is_strict and not is_chosen.any():
        counts = "; ".join(f"{one} has {m.sum():,}" for one, m in zip(where, masks, strict=True))
        raise OptionError(
            f"--where chooses no document: {counts}. Every --where must hold; for either of two "
            "values, write them in one, as in country=USA,CUB."
        )
    return is_chosen


def known_field(field: str, names: Sequence[str], flag: str) -> str:
    if field not in names:
        raise OptionError(
            f"{flag} {field}: the documents have no such field.{_near(field, names)} "
            f"The fields are {some(names, 40)}."
        )
    return field


def unknown_value(flag: str, field: str, typed: str, values: Sequence[str]) -> OptionError:
    hint = _near(typed, values) or f" Its values are {some(values)}."
    return OptionError(f"{flag}: no document has the {field} {typed!r}.{hint}")


_MOST_COMPARED = 20_000  # Values searched for a likely typing error.


def _near(typed: str, known: Sequence[str]) -> str:
    """Those that hold what was typed, as `Dickens, Charles` does; else those spelled like it."""
    holding = [name for name in known if typed and typed.casefold() in name.casefold()]
    if holding:
        return f" Did you mean {' or '.join(map(repr, holding[:3]))}?"
    return suggestion(typed[:100], (name for name in known[:_MOST_COMPARED] if len(name) < 200))


def _by_value(field: str, listed: str, column: pl.Series, is_strict: bool) -> Bools:
    texts = column.cast(pl.String).fill_null("")
    distinct = texts.unique().sort()
    keys = normalize_values(distinct).fill_null("")
    known = set(keys)
    values = _split_values(listed, known)
    literals, is_chosen, has_range = [], np.zeros(len(keys), bool), False
    for value, key in zip(values, normalize_texts(values), strict=True):
        if key in known:
            literals.append(key)
        elif (ends := _RANGE.fullmatch(key)) and any(ends.groups()):
            is_chosen |= _in_range(field, keys, ends, is_strict)
            has_range = True
        else:
            wildcard = ".*".join(map(pl.escape_regex, key.split("*")))
            is_match = keys.str.contains(f"(?s)^{wildcard}$").to_numpy()
            if is_strict and not is_match.any():
                raise unknown_value("--where", field, value, [*filter(None, distinct)])
            is_chosen |= is_match
    is_chosen |= keys.is_in(literals).to_numpy()
    if has_range:
        is_unreadable = _parse_numbers(keys).is_null() & (keys != "") & pl.Series(~is_chosen)
        if len(unreadable := distinct.filter(is_unreadable)):
            documents = counted(int(texts.is_in(unreadable.implode()).sum()), "document")
            warn(
                f"In no range of --where {field}: {documents} whose value is not a number, such as "
                f"{unreadable[0][:40]!r}."
            )
    return texts.is_in(distinct.filter(is_chosen).implode()).to_numpy()


def _split_values(listed: str, known: Set[str]) -> list[str]:
    """Split at commas, but for those of a `known` key (`Dickens, Charles`) or of `1,000..`."""
    values = split_list(listed) or [listed]
    whole, first = normalize_texts([listed, values[0]])
    is_range = _RANGE.fullmatch(whole) and first not in known
    return [listed] if whole in known or is_range else values


def _parse_numbers(keys: pl.Series) -> pl.Series:
    """Return floats, reading thousands separators; null where a key is not a number."""
    is_grouped = keys.str.contains(f"^-?{_GROUPED}(\\.[0-9]+)?$")
    plain = keys.str.replace_all(_SEPARATOR, "").zip_with(is_grouped, keys)
    return plain.cast(pl.Float64, strict=False).fill_nan(None)


def _in_range(field: str, keys: pl.Series, ends: re.Match[str], is_strict: bool) -> Bools:
    low, high = _parse_numbers(pl.Series([ends[1] or "-inf", ends[2] or "inf"]))
    numbers = _parse_numbers(keys)
    if low > high:
        raise OptionError(f"--where {field}={ends[0]} ends before it starts. Turn it round.")
    is_inside = numbers.is_between(low, high).fill_null(False).to_numpy()
    if is_strict and not is_inside.any():
        known = numbers.drop_nulls().sort()
        run = f"run from {known[0]:g} to {known[-1]:g}" if len(known) else "are not numbers"
        raise OptionError(f"--where: no document has a {field} in {ends[0]}. Its values {run}.")
    return is_inside


def _by_date(listed: str, column: Column) -> Bools | None:
    """The documents dated wholly within any of some dates or ranges; None if these are neither."""
    spans = [(value.split("..", 1) * 2)[:2] for value in split_list(listed)]
    if not spans or not all(_DATE.fullmatch(end) for span in spans for end in span if end):
        return None
    year, month, day = (column(name).cast(pl.Int64) for name in ("year", "month", "day"))
    firsts = year * 10_000 + month.fill_null(1) * 100 + day.fill_null(1)
    lasts = year * 10_000 + month.fill_null(12) * 100 + day.fill_null(31)
    masks = (
        (firsts >= _day(first or "-9999", 1, 1)) & (lasts <= _day(last or "9999", 12, 31))
        for first, last in spans
    )
    return np.logical_or.reduce([mask.fill_null(False).to_numpy() for mask in masks])


def _day(date: str, month: int, day: int) -> int:
    """As the number YYYYMMDD, with `month` and `day` for those that the date leaves out."""
    found = _DATE.fullmatch(date)
    assert found
    return int(found[1]) * 10_000 + int(found[2] or month) * 100 + int(found[3] or day)
