"""A word vector per period, from that period's counts alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.corpus.periods import Periods
from wordstitch.counts.windows import SKIP, bag_slots, count_contexts
from wordstitch.numeric.similarity import unit_rows
from wordstitch.parallel.workers import Workers
from wordstitch.spectral.product import multiply
from wordstitch.spectral.svd import Operator, truncated_svd
from wordstitch.spectral.weighting import weigh_ppmi
from wordstitch.vectors.space import Space

_DIM = 100
_WINDOW = 5  # Tokens of context on each side.
_MOST_CONTEXTS = 16_000  # The commonest words serve as contexts.


@dataclass(frozen=True)
class Window:
    """One period's (n_words, dim) unit vectors; zero where (n_words,) `present` is false."""

    vectors: Floats
    present: Bools


def projected_windows(
    periods: Periods, space: Space, words: Ints, least: int, workers: Workers
) -> list[Window]:
    """Each period's PPMI projected on the model's vectors, which all periods share.

    `words` are (n_words,) type ids. One is present in a period that has `least` uses of it.
    """
    factors = np.ascontiguousarray(space.vectors[:_MOST_CONTEXTS, :_DIM])
    return [
        _centred(multiply(table, factors, workers), present)
        for table, present in _associations(periods, space, words, least, workers)
    ]


def factorised_windows(
    periods: Periods, space: Space, words: Ints, least: int, seed: int, workers: Workers
) -> list[Window]:
    """An SVD of each period's PPMI for (n_words,) type ids, each with axes of its own."""
    windows = []
    for table, present in _associations(periods, space, words, least, workers):
        vectors = np.zeros((len(words), min(space.dim, _DIM)), np.float32)
        if present.any():
            operator = Operator.of_table(table[present], workers)
            factors = truncated_svd(operator, vectors.shape[1], seed, workers)
            vectors[present, : len(factors.values)] = factors.left * np.sqrt(factors.values)
        windows.append(_centred(vectors, present))
    return windows


def _associations(
    periods: Periods, space: Space, words: Ints, least: int, workers: Workers
) -> Iterator[tuple[csr_array, Bools]]:
    """Per period, the words' PPMI with their contexts, and which have `least` uses or more."""
    corpus = periods.corpus
    rows = corpus.vocabulary.renumbering(words)
    contexts = space.vocabulary.ids(corpus.vocabulary.words)
    contexts = np.where(contexts < 0, SKIP, contexts)
    slots = bag_slots(_WINDOW, min(len(space.vocabulary), _MOST_CONTEXTS))
    for subcorpus in periods.subcorpora:
        text = corpus.within(subcorpus)
        table = count_contexts(text.tokens, text.paragraphs, rows, contexts, slots, workers)
        if table.nnz:
            weigh_ppmi(table, workers)
            table.eliminate_zeros()
        counts = np.bincount(text.tokens, minlength=len(rows))[words]
        yield table, (counts >= least) & (np.diff(table.indptr) > 0)


def _centred(vectors: Floats, present: Bools) -> Window:
    vectors = unit_rows(vectors)
    mean = vectors[present].sum(axis=0) / max(int(present.sum()), 1)
    return Window(unit_rows((vectors - mean) * present[:, None]), present)
