"""Rank correlation, and the correction for many tests."""

import numpy as np
import polars as pl

from wordstitch.arrays import Floats, Ints

FALSE_DISCOVERIES = 0.05  # The false discovery rate: a finding's q is under it.


def benjamini_hochberg(
    p: Floats, tests: int | None = None, weights: Floats | None = None
) -> Floats:
    """(n,) q-values of (n,) p-values (Benjamini and Hochberg 1995), among that many `tests`.

    (n,) `weights` share the error rate out unequally (Genovese, Roeder and Wasserman 2006). They
    must average 1 over all tests, and be independent of the p-values of true null hypotheses.
    No q-value is below its p-value.
    """
    weighted = p if weights is None else p / weights
    order = np.argsort(-weighted, kind="stable")
    rates = np.empty(len(p))
    ranks = np.arange(len(p), 0, -1)
    rates[order] = np.minimum.accumulate(weighted[order] * (tests or len(p)) / ranks)
    return rates.clip(p, 1)


def compute_frequency_weights(counts: Ints | Floats) -> Floats:
    """Return (n,) weights for `benjamini_hochberg`: the square roots of `counts`, with mean 1.

    Rare words are most of the tests and have the least power, so they get less of the error rate.
    """
    roots = np.sqrt(counts, dtype=np.float64)
    return roots * (len(roots) / max(roots.sum(), 1))


def select_significant(
    rows: pl.DataFrame, is_significant: pl.Expr, test_column: str | list[str], noun: str
) -> tuple[pl.DataFrame, str]:
    """Return the significant rows and ""; or all rows, and a sentence saying that none is.

    `test_column` is null in the rows that were not tested, and `noun` names what a row is.
    """
    if len(significant := rows.filter(is_significant)) or rows.is_empty():
        return significant, ""
    if any(rows.select(test_column).count().row(0)):
        return rows, f"No {noun} is significant. Chance can explain all of these rows."
    return rows, "Nothing was tested. These rows are not findings."


def spearman(first: Floats, second: Floats) -> float | None:
    """Spearman's rank correlation of two (n,) arrays; None if n < 2 or one does not vary."""
    table = pl.DataFrame({"first": first, "second": second})
    return table.select(pl.corr("first", "second", method="spearman").fill_nan(None)).item()
