"""Two random halves of a corpus."""

import numpy as np

from wordstitch.corpus.corpus import RunningText
from wordstitch.corpus.subcorpus import DEFAULT_SAMPLE, Subcorpus

_LEAST_BALANCE = 0.5  # A side with less than this share of a true half is no half.


def split_corpus(corpus: RunningText, seed: int) -> list[RunningText]:
    """By documents, or by sentences if those are too few. A half keeps the whole's vocabulary."""
    half = min(len(corpus.tokens), 2 * DEFAULT_SAMPLE) / 2
    for bounds in (corpus.documents, corpus.sentences):
        order = np.random.default_rng(seed).permutation(len(bounds) - 1)
        lengths = np.diff(bounds)
        sides = (np.cumsum(lengths[order]) - lengths[order] / 2) // half
        halves = [Subcorpus.of_units(bounds, np.sort(order[sides == side])) for side in (0, 1)]
        if min(map(len, halves)) >= _LEAST_BALANCE * half:
            return [corpus.within(one) for one in halves]
    return []
