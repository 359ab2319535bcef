"""Going through a sample of sentences a shard at a time, so that it is never held whole."""

import numpy as np

from wordstitch.arrays import Array, Ints
from wordstitch.corpus.corpus import RunningText
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.numeric.ragged import ranges
from wordstitch.parallel.workers import Workers, balanced_slices

SHARD_TOKENS = 1 << 19


class Shard(Subcorpus):
    """Consecutive sentences of a sample. It keeps nothing that is as long as its tokens."""

    def take(self, column: Array) -> Array:
        first = int(self.starts[0])
        if self.starts[-1] - first == self.bounds[-2]:
            return column[first : first + len(self)]
        return column[ranges(self.starts, self.starts + self.lengths)[1]]


def sample_shards(sample: Subcorpus) -> list[Shard]:
    """The sample's sentences in order, in runs of about `SHARD_TOKENS` tokens."""
    bounds = sample.bounds
    return [
        Shard(sample.starts[at], bounds[at.start : at.stop + 1] - bounds[at.start])
        for at in balanced_slices(bounds, SHARD_TOKENS)
    ]


def count_types(corpus: RunningText, sample: Subcorpus, workers: Workers) -> Ints:
    """(n_types,) the uses of each type in the sample."""
    size = len(corpus.vocabulary)
    counts = workers.stream(
        lambda part: np.bincount(part.take(corpus.tokens), minlength=size), sample_shards(sample)
    )
    return sum(counts, np.zeros(size, np.int64))
