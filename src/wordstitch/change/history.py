"""A query, period by period. Nothing here needs a compiled kernel, so it answers at once."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from wordstitch.arrays import Floats
from wordstitch.change.batch import WordUses
from wordstitch.change.census import Census
from wordstitch.change.comparison import without_copies
from wordstitch.change.evidence import Evidence
from wordstitch.change.period_contrast import PeriodContrast
from wordstitch.change.usage import Effect, Usage, UsageReader, effect_size, scatter
from wordstitch.corpus.dividing import FrequencyOptions, divide_corpus
from wordstitch.corpus.periods import LEAST_DOCUMENTS, Periods
from wordstitch.corpus.unit_selection import assign_sampling_unit
from wordstitch.query.frequency import frequencies
from wordstitch.query.matches import Matches
from wordstitch.senses.inventory import SenseInventory
from wordstitch.vectors.space import Space

_NEIGHBOURS = 6  # Shown for each period.
_LEAST_UNITS = 3  # With fewer, nothing shows how much they differ by chance.
_NO_EFFECT = Effect(0.0, 0.0, 0.0)
_SCHEMA: dict[str, Any] = {
    "documents": pl.Int64,
    **dict.fromkeys(["distance", "low", "high"], pl.Float64),
    **dict.fromkeys(["neighbours", "contexts", "senses", "examples"], pl.List(pl.String)),
}


class History(NamedTuple):
    """The table of `history`; and (n_periods, n_senses) the shares behind its `senses` column.

    A word of one sense has no columns there, and doubtful uses have the last. `sense_names` heads
    those columns.
    """

    name: str
    matches: Matches
    rows: pl.DataFrame
    sense_shares: Floats
    sense_names: list[str]


def query_histories(
    queries: list[tuple[str, Matches]],
    options: FrequencyOptions,
    space: Space,
    inventory: SenseInventory,
) -> tuple[list[History], Periods]:
    """The history of each named query, and the periods with their units."""
    periods = divide_corpus(queries[0][1].corpus, options)
    periods = assign_sampling_unit(periods, options.unit)
    reader = UsageReader.of(space, without_copies(periods))
    return [_history(*query, periods, reader, space, inventory) for query in queries], periods


def _history(
    name: str,
    matches: Matches,
    periods: Periods,
    reader: UsageReader,
    space: Space,
    inventory: SenseInventory,
) -> History:
    """A row per period. `distance` is from the first period that has enough documents.

    The `reader` has the same periods without their copies.
    """
    evidence = Evidence(reader.periods)
    contrast = PeriodContrast(matches, reader.periods, reader.uses.of)
    divided = [matches.within(subcorpus) for subcorpus in periods.subcorpora]
    spreads = [len(np.unique(inside.documents)) for inside in divided]
    shares = _sense_shares(matches, periods, space, inventory)
    count = shares.shape[1]
    names, headings = (
        inventory.labels_of(matches, prefix)[:count] if count else [] for prefix in ("", "sense ")
    )
    census, rows, own = Census.of(space, reader.periods), [], matches.own_types()
    for period, distance in enumerate(_distances(reader, matches)):
        inside = divided[period]
        collocates = evidence.collocates(WordUses.of([inside]))
        nearest = census.neighbours(period, collocates, own, _NEIGHBOURS)
        contexts, examples = contrast.describe_period(period)
        sizes = [round(max(0.0, value), 6) for value in distance] if distance else [None] * 3
        senses = [
            f"{n}: {share:.0%}" for n, share in zip(names, shares[period], strict=True) if share
        ]
        rows.append((spreads[period], *sizes, nearest, contexts, senses, examples))
    table = pl.DataFrame(rows, _SCHEMA, orient="row")
    return History(name, matches, frequencies(matches, periods).hstack(table), shares, headings)


def _distances(reader: UsageReader, matches: Matches) -> list[Effect | None]:
    periods = reader.periods
    distances: list[Effect | None] = [None] * len(periods)
    is_holding = np.bincount(matches.documents, minlength=len(periods.homes)) > 0
    holding = (members[is_holding[members]] for members in periods.members)
    usable = np.flatnonzero(
        [
            len(own) >= LEAST_DOCUMENTS and len(np.unique(periods.units[own])) >= _LEAST_UNITS
            for own in holding
        ]
    )
    if not len(usable):
        return distances
    usage = reader.read(WordUses.of([matches]))[0].leading(reader.uses.topic_dim)
    numbers = np.arange(len(periods))
    distances[usable[0]] = _NO_EFFECT
    # Sliding windows share documents, which are no evidence of a difference.
    in_first = np.isin(usage.cells, periods.cells[periods.members[usable[0]]])
    for period in usable[1:]:
        in_this = np.isin(usage.cells, periods.cells[periods.members[period]])
        later = in_this & ~in_first
        if in_first.any() and later.any():
            both = in_first | later
            pair = Usage(usage.cells[both], usage.means[both], usage.weights[both])
            shift = reader.shift(numbers == usable[0], numbers == period)
            distances[period] = effect_size(pair, in_first[both], later[both], shift, scatter(pair))
    return distances


def _sense_shares(
    matches: Matches, periods: Periods, space: Space, inventory: SenseInventory
) -> Floats:
    word = matches.type_id
    words = matches.corpus.vocabulary.words
    is_taught = bool(inventory.names_of(matches))
    if not (is_taught or word is None or space.vocabulary.find(words[word]) is not None):
        return np.zeros((len(periods), 0))
    if (senses := inventory.senses_of(matches)).max(initial=1) == 1 and not is_taught:
        return np.zeros((len(periods), 0))
    inside = (senses[one.locate(matches.starts) >= 0] for one in periods.subcorpora)
    counts = np.array([np.bincount(own, minlength=senses.max() + 1)[1:] for own in inside])
    return counts / counts.sum(axis=1, keepdims=True).clip(1)
