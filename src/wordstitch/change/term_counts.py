"""The document-term counts behind `keywords`. A term is a type or a hyphenated word."""

from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack, vstack

from wordstitch.arrays import Ints
from wordstitch.change.hyphenation import find_hyphenated_words
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.names import are_names
from wordstitch.counts.documents import count_documents, document_shards
from wordstitch.counts.pairs import count_pairs
from wordstitch.parallel.workers import Workers

MIN_COUNT = 5


class TermCounts(NamedTuple):
    """The terms that occur at least `MIN_COUNT` times in the corpus.

    Attributes:
        words: (n_terms,) each is a query with exactly the matches in `counts`.
        counts: (n_documents, n_terms).
        piece_counts: (n_documents, n_terms) the matches inside a longer hyphenated word.
    """

    words: pl.Series
    counts: csr_array
    piece_counts: csr_array


def count_terms(corpus: Corpus, documents: Ints, no_names: bool, workers: Workers) -> TermCounts:
    """Count in the `documents` at some ascending indices. `no_names` leaves out proper nouns."""
    vocabulary = corpus.vocabulary
    find = partial(find_hyphenated_words, corpus, MIN_COUNT)
    hyphenated = corpus.recent.get("hyphenated words", None, find)
    type_ids, word_ids = vocabulary.frequent(MIN_COUNT), np.arange(len(hyphenated.words))
    if no_names:
        is_name = are_names(corpus)
        type_ids = type_ids[~is_name[type_ids]]
        word_ids = word_ids[~is_name[hyphenated.end_types].any(axis=1)]
    word_terms = word_ids + len(vocabulary)

    def count_occurrences(rows: pl.DataFrame) -> csr_array:
        document_ids = corpus.containing("documents", rows["position"].to_numpy())
        shape = len(corpus.documents) - 1, len(vocabulary) + len(hyphenated.words)
        return count_pairs(document_ids, rows["term"].to_numpy(), shape)[documents]

    word_counts = count_occurrences(hyphenated.occurrences)[:, word_terms]
    piece_counts = count_occurrences(hyphenated.occurrences.filter("is_piece"))
    return TermCounts(
        pl.concat([vocabulary.words.gather(type_ids), hyphenated.words.gather(word_ids)]),
        hstack([_count_types(corpus, type_ids, documents, workers), word_counts], format="csr"),
        piece_counts[:, np.concatenate([type_ids, word_terms])],
    )


def _count_types(corpus: Corpus, ids: Ints, documents: Ints, workers: Workers) -> csr_array:
    """Return (n_documents, n_ids) counts."""
    columns = corpus.vocabulary.renumbering(ids)
    columns[columns < 0] = len(ids)

    def count_shard(shard: slice) -> csr_array:
        rows = documents[slice(*documents.searchsorted([shard.start, shard.stop]))] - shard.start
        return count_documents(corpus, shard, columns, len(ids) + 1)[rows][:, :-1]

    return vstack(workers.map(count_shard, document_shards(corpus), "Counting"), format="csr")
