"""Choosing among the matches of a query, by whatever any part of a model knows about them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wordstitch.corpus.dividing import PeriodOptions, divide_corpus
from wordstitch.corpus.periods import Periods
from wordstitch.corpus.unit_selection import assign_sampling_unit
from wordstitch.corpus.where import WhereOptions
from wordstitch.errors import OptionError, some
from wordstitch.options import require_range
from wordstitch.query.matches import Matches
from wordstitch.query.search import near
from wordstitch.query.syntax import Query
lazy from wordstitch.senses.inventory import SenseInventory
lazy from wordstitch.slots.sketch import Side, linked
lazy from wordstitch.slots.slot_model import SlotModel

NEAR = 10


@dataclass(frozen=True, kw_only=True)
class UseOptions(WhereOptions):
    LISTS = ("periods", "groups")

    near: tuple[str, ...] | None = None
    """Only uses within ten tokens of this word or query; if repeated, of any of them."""
    periods: str | None = None
    """Only uses from these inclusive periods, such as 1946..1969."""
    by: str | None = None
    """The field that --groups are values of."""
    groups: str | None = None
    """Only uses from documents with one of these values, such as USA,CUB."""
    sense: int | str | None = None
    """Only uses in this sense, as `senses` names or numbers them."""
    relation: str | None = None
    """Only uses in this relation, as `sketch` names it."""
    collocate: tuple[str, ...] | None = None
    """Only uses linked to this word or query; if repeated, to any of them."""

    def check(self) -> None:
        super().check()
        if isinstance(self.sense, int):
            require_range("sense", self.sense, 0)  # A taught sense may be named 0.
        if (self.by is None) != (self.groups is None):
            raise OptionError("--by and --groups go together, as in --by party --groups Whig.")


def select_uses(
    matches: Matches,
    options: UseOptions,
    search: Callable[[Query], Matches],
    senses: Callable[[], SenseInventory],
    slots: Callable[[], SlotModel],
) -> Matches:
    """The matches that pass every filter. A model's part is opened only if a filter needs it."""
    corpus = matches.corpus
    if options.sense is not None:
        matches = senses().in_sense(matches, options.sense)
    matches = matches.within(corpus.subcorpus(options.where))
    if options.periods is not None or options.by is not None:
        chosen = PeriodOptions(periods=options.periods, by=options.by, groups=options.groups)
        matches = matches.within(divide_corpus(corpus, chosen).whole)
    if options.near is not None:
        matches = near(matches, search(options.near), NEAR)
    if options.relation is not None or options.collocate is not None:
        partners = None if options.collocate is None else search(options.collocate)
        matches = linked(slots(), matches, options.relation, partners)
    return matches


@dataclass(frozen=True, kw_only=True)
class SketchOptions(WhereOptions):
    LISTS = ("periods", "groups")

    contrast: bool = False
    """Rank the collocates of two queries by the evidence that they differ."""
    by: str | None = None
    """Contrast one query in two groups of this field."""
    groups: str | None = None
    """The two values of --by, such as F,M."""
    periods: str | None = None
    """Contrast one query in two periods, such as 1840..1869,1890..1920. With --by, the dates to
    keep."""
    unit: str | None = None
    """In a contrast, the field whose values are independent, such as author. By default it is
    chosen from the data; `id` takes the documents."""

    def check(self) -> None:
        super().check()
        if self.unit is not None and not (self.contrast or self.is_divided):
            raise OptionError("--unit applies to a contrast. Add --contrast, --by or --periods.")

    @property
    def is_divided(self) -> bool:
        return not (self.by is None and self.groups is None and self.periods is None)


def sketch_sides(
    queries: list[tuple[str, Matches]], options: SketchOptions
) -> tuple[list[Side], Periods | None]:
    """One or two named queries in the chosen documents, or one query in two subcorpora.

    For a contrast, the second result holds those documents and their sampling unit.
    """
    (name, matches), *others = queries
    corpus = matches.corpus
    if not options.is_divided:
        if options.contrast and not others:
            raise OptionError(
                "--contrast needs a second query, as in `she he --contrast`, or two subcorpora, "
                "as in --by gender --groups F,M."
            )
        within = corpus.subcorpus(options.where)
        sides = [Side(repr(name), matches, within) for name, matches in queries]
        if not options.contrast:
            return sides, None
        documents = Periods(corpus, ["all"], [np.flatnonzero(corpus.chosen(options.where))])
        return sides, assign_sampling_unit(documents, options.unit)
    if others:
        raise OptionError(
            "Give two queries, or one with --by or --periods, not both. To compare two queries in "
            "a subcorpus, use --where."
        )
    periods = divide_corpus(corpus, PeriodOptions.picked_from(options.values()))
    if len(periods) != 2:
        raise OptionError(
            f"A sketch contrasts two groups or periods, and there are {len(periods):,}: "
            f"{some(periods.names)}. Name two with --groups or --periods, or one with --where."
        )
    places = zip(periods.names, periods.subcorpora, strict=True)
    sides = [Side(f"{name!r} in {place}", matches, within) for place, within in places]
    return sides, assign_sampling_unit(periods, options.unit)
