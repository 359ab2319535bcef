"""Word lists: each form with its count, and the number of documents that hold it."""

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.index import DOCUMENT_COUNTS
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.numeric.ragged import count_distinct, ranges
from wordstitch.parallel.workers import balanced_slices
from wordstitch.query.matches import Matches

_SHARD_TOKENS = 1 << 21
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def matched_forms(matches: Matches, top: int = 0) -> pl.DataFrame:
    """`word, count, documents` of each distinct run of tokens, commonest first."""
    corpus = matches.corpus
    uses = pl.DataFrame({"form": _form_hashes(matches), "document": matches.documents})
    forms = (
        uses.with_row_index("use")
        .group_by("form")
        .agg(pl.first("use"), count=pl.len(), documents=pl.col("document").n_unique())
        .sort("count", "use", descending=[True, False])
    )
    if 0 < top < len(forms):  # Only the rows that can be shown are spelled out.
        forms = forms.filter(pl.col("count") >= forms["count"][top - 1])
    examples = matches[forms["use"].to_numpy()]
    owners, positions = ranges(examples.starts, examples.stops)
    words = corpus.vocabulary.words.gather(corpus.tokens[positions])
    spelled = pl.DataFrame({"owner": owners, "word": words}).group_by("owner", maintain_order=True)
    rows = spelled.agg(pl.col("word").str.join(" ")).select("word")
    rows = rows.hstack(forms.select("count", "documents").cast(pl.Int64))
    return rows.sort("count", "word", descending=[True, False])[: top or None]


def _form_hashes(matches: Matches) -> Ints:
    """(n_matches,) 64 bits of each match's tokens."""
    tokens, lengths = matches.corpus.tokens, matches.lengths
    hashes = tokens[matches.starts].astype(np.uint64)
    longer, offset = np.flatnonzero(lengths > 1), 1
    while len(longer):
        mixed = (hashes[longer] + np.uint64(1)) * _MULTIPLIER
        following = tokens[matches.starts[longer] + offset].astype(np.uint64)
        hashes[longer] = (mixed ^ mixed >> np.uint64(29)) + following
        offset += 1
        longer = longer[lengths[longer] > offset]
    return hashes


def word_list(words: Vocabulary, corpus: Corpus | None, within: Subcorpus | None) -> pl.DataFrame:
    """`word, count, documents` of some words, in their own order; or by count in a subcorpus."""
    if corpus is None:
        return words.table().with_columns(documents=pl.lit(None, pl.Int64))
    ids = corpus.vocabulary.ids(words.words)
    if within is None and DOCUMENT_COUNTS in corpus.part:
        spreads = corpus.part.array(DOCUMENT_COUNTS)[ids]
        return words.table().with_columns(documents=pl.Series(spreads, dtype=pl.Int64))
    every = Subcorpus.of_units(corpus.documents, np.arange(len(corpus.documents) - 1))
    counts, spreads = type_counts(corpus, every if within is None else within)
    rows = words.table().with_columns(documents=spreads[ids])
    if within is None:
        return rows
    rows = rows.with_columns(count=counts[ids]).filter(pl.col("count") > 0)
    return rows.sort("count", "word", descending=[True, False])


def type_counts(corpus: Corpus, within: Subcorpus) -> tuple[Ints, Ints]:
    """(n_types,) each type's uses in a subcorpus, and (n_types,) how many of its ranges have it."""
    width = len(corpus.vocabulary)
    counts, spreads = np.zeros((2, width), np.int64)
    for shard in balanced_slices(within.bounds, _SHARD_TOKENS):
        piece = within.select(np.arange(shard.start, shard.stop))
        tokens = corpus.tokens[piece.positions]
        counts += np.bincount(tokens, minlength=width)
        cells = np.repeat(np.arange(len(piece.starts)) * width, piece.lengths) + tokens
        spreads += np.bincount(count_distinct(cells)[0] % width, minlength=width)
    return counts, spreads
