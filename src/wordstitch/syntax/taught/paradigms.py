"""The other endings that a word's stem takes in the corpus: its signature (Goldsmith 2001).

A word seen once has few neighbours to judge it by, but its stem may inflect like a verb's.
"""

from collections.abc import Callable

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.similarity import unit_rows

# These were tuned on the dev files of the treebanks:
_SHORTEST_STEM, _LONGEST_ENDING = 2, 7
_ENDING_LETTERS = 3  # An ending is known by its first letters, since more endings may follow.
_N_ENDINGS = 400
_ENDING_POWER = 0.25  # An ending is divided by its count to this power.


def signatures(words: pl.Series) -> Callable[[Ints], Floats]:
    """A function from (n,) places in `words` to their (n, n_endings) unit rows.

    A row says how much each ending follows the word's stems in other words. Every cut of a word
    counts: a longer stem for more, and one that many words share for less. The whole table is
    dense and large, so it is never formed.
    """
    word, size = pl.col("word"), pl.col("size")
    listed = words.to_frame("word").with_row_index("row")
    cuts = pl.concat(
        listed.with_columns(size=word.str.len_chars().cast(pl.Int64) - dropped)
        for dropped in range(_LONGEST_ENDING + 1)
    )
    cuts = cuts.filter(size >= _SHORTEST_STEM).select(
        "row",
        "size",
        stem=word.str.head(size).rank("dense") - 1,
        ending=word.str.slice(size, _ENDING_LETTERS).rank("dense") - 1,
    )
    rows, sizes, stems, endings = (column.to_numpy().astype(np.int32) for column in cuts)
    sharing, uses = np.bincount(stems, minlength=1), np.bincount(endings, minlength=1)
    common = np.argsort(-uses, kind="stable")[:_N_ENDINGS]
    weights = (sizes**2.0 / np.sqrt(sharing[stems]) * (sharing[stems] > 1)).astype(np.float32)
    follows = csr_array((np.ones(len(rows), bool), (stems, endings)), (len(sharing), len(uses)))
    follows = follows[:, common].astype(np.float32)
    has_stem = csr_array((weights, (rows, stems)), (len(words), len(sharing)))
    own = csr_array((weights, (rows, endings)), (len(words), len(uses)))[:, common]
    scales = (uses[common] + 1).astype(np.float32) ** -_ENDING_POWER

    def of(places: Ints) -> Floats:
        others = (has_stem[places] @ follows - own[places]).toarray()
        return unit_rows(np.sqrt(others.clip(0)) * scales)

    return of
