"""Line-end hyphens that their own document gave no evidence about, settled by the whole corpus.

They are kept in a table, so that text added later can settle them again. A row has the `position`
of the first token, the types `left`, `right` and `whole`, `left_bytes` and `right_bytes` as
written, the document's `guess` whether it is one word, and whether it `is_joined` now.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from wordstitch.arrays import Bools, Ints
from wordstitch.corpus.build.outline import Outline
from wordstitch.corpus.build.rewriting import Rewrite, Stretch
from wordstitch.corpus.build.token_store import TokenStore
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.numeric.ragged import bounds_of, gather_offsets
from wordstitch.parallel.workers import even_slices

TABLE = "open_hyphens"
JOINED = "words joined over a line end that their own document does not spell whole"
_PIECE = 1 << 22


def settle_hyphens(
    table: pl.DataFrame, store: TokenStore, vocabulary: Vocabulary, outline: Outline
) -> tuple[pl.DataFrame, Vocabulary, Outline]:
    """Join or part each word as the corpus mostly spells it elsewhere, in the finished store."""
    joins = _verdicts(table, store.tokens(), vocabulary)
    changes = joins != table["is_joined"].to_numpy()
    if not changes.any():
        return table, vocabulary, outline
    changed = table.filter(changes)
    starts, growth = changed["position"].to_numpy(), np.where(joins[changes], -2, 2)

    def edit(stretch: Stretch) -> Stretch:
        first, stop = np.searchsorted(starts, [stretch.first, stretch.first + len(stretch.starts)])
        return _respelt(stretch, changed[first:stop], len(vocabulary) + 4 * int(first))

    def moved(offsets: Ints) -> Ints:
        return offsets + bounds_of(growth)[np.searchsorted(starts, offsets)]

    words = changed.select(pl.concat_list("whole", "left", pl.lit("-"), "right")).to_series()
    rewrite = Rewrite(starts, starts + 2 - growth // 2, edit)
    vocabulary = store.rewrite(rewrite.apply_to, words.explode())
    positions = moved(table["position"].to_numpy())
    return table.with_columns(position=positions, is_joined=joins), vocabulary, outline.moved(moved)


def gather_hyphens(table: pl.DataFrame, starts: Ints, stops: Ints) -> pl.DataFrame:
    """Return the table of a corpus that consists of these ranges of tokens, in this order."""
    rows, positions = gather_offsets(table["position"].to_numpy(), starts, stops)
    return table[rows].with_columns(position=positions)


def _verdicts(table: pl.DataFrame, tokens: Ints, vocabulary: Vocabulary) -> Bools:
    left, right, whole = (vocabulary.ids(table[name]) for name in ("left", "right", "whole"))
    is_joined = table["is_joined"].to_numpy()
    # The words in question are no evidence for each other.
    own = np.bincount(whole[is_joined], minlength=len(vocabulary))
    votes = np.where(whole >= 0, (vocabulary.counts - own)[whole], 0)
    pairs = np.where((left >= 0) & (right >= 0), left.astype(np.int64) << 32 | right, -1)
    distinct, numbers = np.unique(pairs, return_inverse=True)
    hyphenated = -np.bincount(numbers[~is_joined], minlength=len(distinct))
    hyphen = vocabulary.find("-")
    for piece in even_slices(len(tokens) - 2, _PIECE) if hyphen is not None else ():
        at = piece.start + np.flatnonzero(tokens[piece.start + 1 : piece.stop + 1] == hyphen)
        seen = tokens[at].astype(np.int64) << 32 | tokens[at + 2]
        places = np.searchsorted(distinct, seen).clip(max=len(distinct) - 1)
        hyphenated += np.bincount(places[distinct[places] == seen], minlength=len(distinct))
    votes -= hyphenated[numbers]
    return np.where(votes == 0, table["guess"].to_numpy(), votes > 0)


def _respelt(stretch: Stretch, changed: pl.DataFrame, first_id: int) -> Stretch:
    """From `first_id` on, each row has four ids: its whole word, left half, hyphen, right half."""
    at = changed["position"].to_numpy() - stretch.first
    parts = changed["is_joined"].to_numpy()
    copies = np.ones(len(stretch.starts), np.int64)
    copies[at[parts]] = 3
    copies[at[~parts] + 1] = copies[at[~parts] + 2] = 0
    columns = {name: np.repeat(column, copies) for name, column in stretch.columns.items()}
    starts, ends = np.repeat(stretch.starts, copies), np.repeat(stretch.ends, copies)
    new, ids = bounds_of(copies)[at], first_id + 4 * np.arange(len(at))

    columns["tokens"][new] = ids + parts
    ends[new[~parts]] = stretch.ends[at[~parts] + 2]
    left, hyphen, right = (new[parts] + step for step in range(3))
    columns["tokens"][hyphen], columns["tokens"][right] = ids[parts] + 2, ids[parts] + 3
    columns["capitals"][hyphen] = columns["capitals"][right] = 0
    ends[left] = starts[hyphen] = starts[left] + changed["left_bytes"].to_numpy()[parts]
    ends[hyphen] = starts[hyphen] + 1
    starts[right] = ends[right] - changed["right_bytes"].to_numpy()[parts]
    return replace(stretch, columns=columns, starts=starts, ends=ends)
