"""Dividing a corpus's documents into periods, or into the groups of a field."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from wordstitch.arrays import Bools, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.fields import normalize_texts
from wordstitch.corpus.periods import Periods
from wordstitch.corpus.unit_selection import assign_sampling_unit
from wordstitch.corpus.where import WhereOptions, known_field, unknown_value
from wordstitch.errors import InputError, OptionError, counted, some, warn
from wordstitch.options import require_range, split_list
from wordstitch.readers.header import field_name

_MOST_PERIODS = 8
_UNDATED = -(10**6)  # In months, and before any period that can be written.
_PERIOD_DOCUMENTS, _PERIOD_TOKENS = 10, 100_000
_DATE = r"(-?\d{1,4})(?:-(0?[1-9]|1[0-2]))?"
_SPAN = re.compile(rf"{_DATE}(?:\s*\.\.\s*{_DATE})?")


@dataclass(frozen=True, kw_only=True)
class PeriodOptions(WhereOptions):
    LISTS = ("periods", "groups")

    periods: str | None = None
    """Inclusive periods, such as 1946..1969,1990..2022 or 2020-03..2020-06. By default, up to
    eight with equal amounts of text. With --by, the dates to keep."""
    width: int | None = None
    """Cut the dates into periods of this many years."""
    step: int | None = None
    """Years from the start of one period to the next; under --width, the windows slide."""
    by: str | None = None
    """Compare the groups of this field, such as party or file, in place of periods."""
    groups: str | None = None
    """The values of --by to compare, such as USA,CUB; all by default."""

    def check(self) -> None:
        super().check()
        require_range("width", self.width, 1, 10_000)
        require_range("step", self.step, 1, 10_000)
        if self.step and not self.width:
            raise OptionError("--step needs --width, the length of each period in years.")
        if self.width and (self.periods is not None or self.by is not None):
            other = "--periods" if self.by is None else "--by"
            raise OptionError(f"--width cuts periods of its own. Give either it or {other}.")
        if self.groups is not None and self.by is None:
            raise OptionError("--groups needs --by, the field whose values they are.")


@dataclass(frozen=True, kw_only=True)
class FrequencyOptions(PeriodOptions):
    unit: str | None = None
    """The field whose values are independent, such as author. By default it is chosen from the
    data; `id` takes the documents."""


class Span(NamedTuple):
    """Inclusive, in months since the year 0."""

    first: int
    last: int

    def __str__(self) -> str:
        if self.first % 12 == 0 and self.last % 12 == 11:
            ends = [str(month // 12) for month in self]
        else:
            ends = [f"{month // 12}-{month % 12 + 1:02d}" for month in self]
        return "..".join(dict.fromkeys(ends))


def divide_corpus(corpus: Corpus, options: PeriodOptions) -> Periods:
    """The periods or groups that the options ask for. Documents that fit none are reported."""
    is_kept = corpus.chosen(options.where)
    if options.by is None:
        return _by_date(corpus, options, is_kept)
    if options.periods is not None:
        is_kept = _by_date(corpus, options, is_kept).homes >= 0
    return _by_field(corpus, field_name(options.by), options.groups, is_kept)


def frequency_periods(corpus: Corpus, options: FrequencyOptions) -> Periods:
    """With their units. Undated documents are one period, unless a division is asked for."""
    is_kept = corpus.chosen(options.where)
    has_dates = corpus.fields.citing["year"].filter(is_kept).count()
    if has_dates or options.changed().keys() - {"where", "unit"}:
        periods = divide_corpus(corpus, options)
    else:
        periods = Periods(corpus, ["all"], [np.flatnonzero(is_kept)])
    return assign_sampling_unit(periods, options.unit)


def _by_field(corpus: Corpus, field: str, chosen: str | None, is_kept: Bools) -> Periods:
    if field not in corpus.fields.names:
        known_field(field, corpus.fields.filled(), "--by")
    labels = corpus.fields.read_labels(field)
    values = labels.to_frame("value").with_row_index("document").filter(is_kept)
    groups = values.drop_nulls().group_by("value").agg("document").sort("value")
    members = {str(value): np.array(documents) for value, documents in groups.iter_rows()}
    if not members:
        raise InputError(f"--by {field}: no document has a value for it. {_fields(corpus)}")
    if chosen is None:
        if missing := values["value"].null_count():
            warn(f"Left out: {counted(missing, 'document')} with no {field}.")
        return Periods(corpus, list(members), list(members.values()), field)
    names = resolve_groups(chosen, list(members)) or [chosen]
    for name in names:
        if name not in members:
            raise unknown_value("--groups", field, name, list(members))
    return Periods(corpus, names, [members[name] for name in names], field)


def resolve_groups(groups: str, labels: list[str]) -> list[str]:
    """Return the distinct `labels` that `--groups` names. An unknown value is returned as typed."""
    label_by_key = dict(zip(normalize_texts(labels), labels, strict=True))
    # A command line hands over bytes that are not UTF-8 as lone surrogates.
    groups = groups.encode(errors="replace").decode()
    typed = [groups] if normalize_texts([groups])[0] in label_by_key else split_list(groups)
    return list(dict.fromkeys(map(label_by_key.get, normalize_texts(typed), typed, strict=True)))


def _by_date(corpus: Corpus, options: PeriodOptions, is_kept: Bools) -> Periods:
    # A document with no month may be from any month of its year.
    months = pl.col("year") * 12 - 1
    dates = corpus.fields.citing.select(
        first=months + pl.col("month").fill_null(1), last=months + pl.col("month").fill_null(12)
    )
    firsts, lasts = np.where(is_kept, dates.fill_null(_UNDATED).to_numpy().T, _UNDATED)
    is_dated = firsts != _UNDATED
    if not is_dated.any():
        raise InputError(
            "No document has a date. Learn with --date-field NAME (`file` reads it from the file "
            f"name) or --metadata, or compare groups with --by FIELD. {_fields(corpus)}"
        )
    whole = Span(int(firsts[is_dated].min()), int(lasts.max()))
    if options.periods is not None:
        spans = sorted({_parse_span(item) for item in split_list(options.periods) or [""]})
    elif options.width:
        spans = _windows(whole, options.width, options.step or options.width)
    else:
        spans = _balanced(firsts[is_dated], lasts[is_dated], np.diff(corpus.documents)[is_dated])
    members = {
        span: np.flatnonzero((firsts >= span.first) & (lasts <= span.last)) for span in spans
    }
    is_vague = np.zeros(len(firsts), bool)
    for span in spans:
        is_vague |= (firsts <= span.last) & (lasts >= span.first)
    empty = some([str(span) for span in spans if not len(members[span])])
    if empty and options.periods is not None:
        has_months = re.search(r"\d-\d", empty)
        raise OptionError(
            f"No document is dated within {empty}. The dates run {whole}; give other --periods"
            + (", in whole years for documents with no month." if has_months else ".")
        )
    if empty:
        warn(f"Left out, as no document is dated within them: {empty}.")
    spans = [span for span in spans if len(members[span])]
    periods = Periods(corpus, [str(span) for span in spans], [members[span] for span in spans])
    if undated := int((is_kept & ~is_dated).sum()):
        warn(f"Left out: {counted(undated, 'document')} with no date.")
    if vague := int((is_vague & (periods.homes < 0)).sum()):
        warn(f"Left out: {counted(vague, 'document')} with a year but no month.")
    return periods


def _parse_span(written: str) -> Span:
    found = _SPAN.fullmatch(written)
    if not found:
        raise OptionError(
            f"--periods cannot read {written!r}. Write inclusive years or months with two dots, "
            "such as 1946..1969,1990..2022 or 2020-03..2020-06."
        )
    year, month = found.group(3, 4) if found[3] else found.group(1, 2)
    span = Span(int(found[1]) * 12 + int(found[2] or 1) - 1, int(year) * 12 + int(month or 12) - 1)
    if span.first > span.last:
        raise OptionError(
            f"--periods: {written} ends before it starts. Put the earlier date first."
        )
    return span


def _windows(whole: Span, width: int, step: int) -> list[Span]:
    """From the first year, until a window reaches the last."""
    first, last = whole.first // 12, whole.last // 12
    starts = range(first, min(max(last - width + step, first), last) + 1, step)
    return [Span(year * 12, min(year + width - 1, last) * 12 + 11) for year in starts]


def _balanced(firsts: Ints, lasts: Ints, lengths: Ints) -> list[Span]:
    """Periods of about equal text: of whole years, or of months if there are too few years."""
    token_count = int(lengths.sum())
    wanted = min(len(lengths) // _PERIOD_DOCUMENTS, token_count // _PERIOD_TOKENS, _MOST_PERIODS)
    wanted = max(wanted, 2)
    has_months = (firsts == lasts).all()
    unit = 1 if has_months and len(np.unique(firsts // 12)) < min(wanted, 4) else 12
    dates, places = np.unique(firsts // unit, return_inverse=True)
    if len(dates) == 1:
        return [Span(int(firsts.min()), int(lasts.max()))]
    shares = np.cumsum(np.bincount(places, lengths))[:-1] / lengths.sum()
    cuts = np.abs(shares - np.arange(1, wanted)[:, None] / wanted).argmin(axis=1) + 1
    return [
        Span(int(dates[start]) * unit, int(dates[stop - 1] + 1) * unit - 1)
        for start, stop in pairwise([0, *np.unique(cuts), len(dates)])
    ]


def _fields(corpus: Corpus) -> str:
    return f"The fields are {', '.join(corpus.fields.filled())}."
