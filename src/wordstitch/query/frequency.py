"""How often a query matches in each period or group, with an interval from their units."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.corpus.periods import Periods
from wordstitch.corpus.units import unit_codes
from wordstitch.numeric.rates import count_interval
from wordstitch.query.matches import Matches


def frequencies(matches: Matches, periods: Periods) -> pl.DataFrame:
    """`period, count, per_million`."""
    uses = np.bincount(matches.documents, minlength=len(periods.lengths))
    counts = np.array([uses[members].sum() for members in periods.members])
    rates = (counts / periods.sizes * 1e6).round(3)
    return pl.DataFrame({"period": periods.names, "count": counts, "per_million": rates})


def unit_counts(matches: Matches, periods: Periods) -> Iterator[tuple[Ints, Ints]]:
    """For each period, (n_units,) the matches and (n_units,) the tokens of each of its units."""
    uses = np.bincount(matches.documents, minlength=len(periods.lengths))
    codes = unit_codes(periods.corpus, periods.unit)
    for members in periods.members:
        units = np.unique(codes[members], return_inverse=True)[1]
        counts, sizes = (np.bincount(units, own[members]) for own in (uses, periods.lengths))
        yield counts.astype(np.int64), sizes.astype(np.int64)


def frequency_table(matches: Matches, periods: Periods) -> pl.DataFrame:
    """`frequencies`, then the `documents` with a match, and `low` and `high`.

    Those bound `per_million`. A period of one unit has no bounds.
    """
    rows = []
    uses = np.bincount(matches.documents, minlength=len(periods.lengths))
    for members, (counts, sizes) in zip(
        periods.members, unit_counts(matches, periods), strict=True
    ):
        ends: list[float | None] = [None, None]
        if len(sizes) > 1:
            interval = count_interval(counts, sizes)
            ends = [round(min(end / sizes.sum(), 1) * 1e6, 3) for end in interval]
        rows.append((np.count_nonzero(uses[members]), *ends))
    schema = {"documents": pl.Int64, "low": pl.Float64, "high": pl.Float64}
    return frequencies(matches, periods).hstack(pl.DataFrame(rows, schema, orient="row"))
