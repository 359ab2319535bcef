"""What annotated input says of its own text: sentence ids, and words that are written as one."""

import numpy as np
import polars as pl

from wordstitch.arrays import Ints

SHARED = "\0"
"""Stands in the text for each word of a contraction but the first, as a token needs a byte."""
MARKS = pl.Schema(
    {"sent_id": pl.String(), "contraction": pl.String(), "contraction_size": pl.Int64()}
)


def source_marks(annotation: pl.DataFrame, bounds: Ints) -> pl.DataFrame | None:
    """The `MARKS` of each token, if the annotation has any.

    Args:
        bounds: (n_tokens + 1,) the tokens' rows in `annotation`. A contraction that a phrase
            swallows or straddles no longer covers several whole tokens, so it has no mark.
    """
    if not any(name in annotation for name in MARKS):
        return None
    marks = annotation.select(
        pl.col(name) if name in annotation else pl.repeat(None, pl.len(), dtype=kind).alias(name)
        for name, kind in MARKS.items()
    )
    if len(bounds) > len(annotation):
        return marks
    marks = marks[bounds[:-1]]
    stops = bounds[:-1] + marks["contraction_size"].fill_null(0).to_numpy()
    after = np.searchsorted(bounds, stops)
    sizes = after - np.arange(len(marks))
    is_whole = pl.Series((bounds[after] == stops) & (sizes > 1))
    return marks.with_columns(
        pl.when(is_whole).then("contraction"),
        contraction_size=pl.when(is_whole).then(pl.Series(sizes, dtype=pl.Int64)),
    )
