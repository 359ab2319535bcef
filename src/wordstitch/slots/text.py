"""The text that a predictor learns from: its words renumbered, and a share of it held out."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.corpus.corpus import RunningText
from wordstitch.corpus.streaming import count_types, sample_shards
from wordstitch.corpus.subcorpus import Subcorpus, sample_sentences
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.numeric.similarity import unit_rows
from wordstitch.parallel.workers import Workers
from wordstitch.vectors.space import Space

MOST_WORDS = 100_000  # The commonest words, which can be predicted.
_MOST_MARKS = 50  # The commonest punctuation, which gets context vectors of its own.


@dataclass(frozen=True)
class TrainingText:
    """Word i is corpus type `types[i]`, of `all_types`.

    The words of `vocabulary`, which can be predicted, come first and then punctuation. The ids
    after `types` are rare words, which are counted one by one but share a context vector.

    Attributes:
        counts: (all_types,) the uses of each id.
        words, is_held_out: (n_tokens,).
        sentences: (n_sentences + 1,) bounds.
    """

    vocabulary: Vocabulary
    types: Ints
    counts: Ints
    words: Ints
    sentences: Ints
    is_held_out: Bools

    @classmethod
    def of(
        cls, corpus: RunningText, sample: Subcorpus, space: Space, seed: int, workers: Workers
    ) -> Self:
        """A sample of the corpus, in which the space's commonest words can be predicted."""
        vocabulary = space.vocabulary.subset(np.arange(min(len(space.vocabulary), MOST_WORDS)))
        types = corpus.vocabulary.ids(vocabulary.words)
        marks = np.setdiff1d(np.flatnonzero(~corpus.vocabulary.is_word)[:_MOST_MARKS], types)
        types = np.append(types, marks)
        ids, shards = word_ids(corpus.vocabulary, types), sample_shards(sample)
        (words,) = workers.join(lambda part: [ids[part.take(corpus.tokens)]], shards, len(sample))
        counts = np.empty(len(ids), np.int64)
        counts[ids] = count_types(corpus, sample, workers)
        is_held_out = workers.memory.empty(len(sample), bool)
        is_held_out[:] = False
        is_held_out[_held_out(corpus, sample, seed)] = True
        return cls(vocabulary, types, counts, words, sample.bounds, is_held_out)

    @property
    def all_types(self) -> int:
        return len(self.counts)

    def starting_vectors(self, vectors: Floats, seed: int) -> tuple[Floats, Floats]:
        """(n_words, dim) unit vectors, and (len(types) + 1, dim) contexts: those, then random."""
        lexicon = unit_rows(vectors[: len(self.vocabulary)])
        shape = len(self.types) + 1 - len(lexicon), lexicon.shape[1]
        others = unit_rows(np.random.default_rng(seed).standard_normal(shape, np.float32))
        contexts = np.vstack([lexicon, others])
        return contexts[: len(lexicon)], contexts


def word_ids(corpus_vocabulary: Vocabulary, types: Ints) -> Ints:
    """(n_types,) word ids: those of `types` first, in that order, and then all others."""
    ids = corpus_vocabulary.renumbering(types)
    ids[ids < 0] = np.arange(len(types), len(ids))
    return ids


# Tokens kept back to stop training and to fit the mix.
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.05, 100_000


def _held_out(corpus: RunningText, sample: Subcorpus, seed: int) -> Ints:
    """The places of whole documents if some fit, as a document repeats itself; else sentences."""
    wanted = min(int(_HELD_OUT_SHARE * len(sample)), _MOST_HELD_OUT)
    documents = np.unique(sample.bounds[np.searchsorted(sample.starts, corpus.documents)])
    for bounds in (documents, sample.bounds):
        chosen = sample_sentences(bounds, wanted, seed)
        if len(chosen.starts) >= 3:
            return chosen.positions
    return np.zeros(0, np.int64)
