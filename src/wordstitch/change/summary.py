"""What a table of changes comes to, and what it could have shown."""

import math
from statistics import NormalDist

import numpy as np
import polars as pl

from wordstitch.corpus.periods import Periods
from wordstitch.errors import counted
from wordstitch.numeric.statistics import FALSE_DISCOVERIES

_FEW_UNITS, _FEW_CHANGED = 100, 20
_LEAST_WORDS = 50  # Stable ones, whose scores show what chance gives.
_MAD_TO_SD = 1.4826

VERDICTS = ("changed", "slight", "stable", "new", "gone", "too-few")
IS_SIGNIFICANT = pl.min_horizontal("q", "frequency_q").fill_null(1) < FALSE_DISCOVERIES
"""Whether a row of `changes` is significant, in use or in frequency."""


def summarise_changes(rows: pl.DataFrame, periods: Periods) -> str:
    """Of the rows of every word. Where few units limit the test, it also says how far."""
    if not periods.is_testable:
        return f"{periods.explain_untested()} Rows run by effect size."
    tested, changed = rows["p"].count(), int((rows["verdict"] == "changed").sum())
    frequency_q, units = rows["frequency_q"], periods.count_units()
    summary = (
        f"Across {periods.described(units)}, {changed:,} of {counted(tested, 'tested word')} "
        f"changed in use, and {(frequency_q < FALSE_DISCOVERIES).sum():,} of "
        f"{frequency_q.count():,} in frequency."
    )
    if slight := int((rows["verdict"] == "slight").sum()):
        summary += f" In {slight:,} more, the change of use is significant but slight."
    if units < _FEW_UNITS and changed < _FEW_CHANGED and tested >= _LEAST_WORDS:
        level = max(changed, 1) * FALSE_DISCOVERIES / tested
        summary += f" With so few units, {_reach(rows, periods, level)}."
    return summary


def _reach(rows: pl.DataFrame, periods: Periods, level: float) -> str:
    """The score that stands as far out among the stable words' as a discovery's p must."""
    counts = np.bincount(periods.cell_homes).tolist()
    deals = math.lgamma(sum(counts) + 1) - sum(math.lgamma(count + 1) for count in counts)
    if -deals > math.log(level):
        return f"no change can be found: they have only {math.exp(deals):,.0f} permutations"
    stable = rows.filter(verdict="stable").drop_nulls("low").sort("count")
    if len(stable) < _LEAST_WORDS:
        return "only a very large change can be found"
    scores, needed = stable["score"].to_numpy(), []
    for band in (scores[-len(scores) // 10 :], scores[len(scores) // 4 : -len(scores) // 4]):
        spread = _MAD_TO_SD * np.median(np.abs(band - np.median(band)))
        needed.append(min(np.median(band) - NormalDist().inv_cdf(level) * spread, 1))
    return (
        f"a change can be found from a score of about {needed[0]:.2f} in the commonest words, and "
        f"{needed[1]:.2f} in a typical one"
    )
