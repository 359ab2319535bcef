"""Sentences as the grammar sees them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordstitch.arrays import Array, Bools, Bytes, Ints
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.parallel.workers import Workers, balanced_slices

SMALL, CAPITAL, OPENING = range(3)
LONGEST_RUN = 60
"""A sentence of more words is linked in pieces, since time grows with the cube of the length."""
SHARD_TOKENS = 1 << 20


@dataclass(frozen=True)
class Sentences:
    """Sentences laid end to end.

    Attributes:
        ids, is_word: (n_tokens,).
        cases: (n_tokens,) SMALL, CAPITAL or OPENING.
        bounds: (n_sentences + 1,).
    """

    ids: Ints
    cases: Bytes
    is_word: Bools
    bounds: Ints

    def __len__(self) -> int:
        return len(self.ids)

    def part(self, sentences: slice) -> Sentences:
        """A view of consecutive sentences, with bounds from 0."""
        bounds, at = self.bounds[sentences.start : sentences.stop + 1], self.span(sentences)
        return Sentences(self.ids[at], self.cases[at], self.is_word[at], bounds - bounds[0])

    def span(self, sentences: slice) -> slice:
        """The tokens of consecutive sentences."""
        return slice(self.bounds[sentences.start], self.bounds[sentences.stop])

    def shards(self) -> list[slice]:
        """Runs of sentences. Learning goes through a text by these, which bounds its memory."""
        return balanced_slices(self.bounds, SHARD_TOKENS)

    def total(self, count: Callable[[Sentences], Ints], workers: Workers) -> Ints:
        """The sum of `count` over the shards."""
        counts = workers.stream(lambda at: count(self.part(at)), self.shards())
        return sum(counts, np.zeros((), np.int64))

    def column(
        self, work: Callable[[Sentences], Array], workers: Workers, stage: str | None = None
    ) -> Array:
        """The results of `work` on the shards, end to end: at most a value for each token."""
        return workers.join(lambda at: [work(self.part(at))], self.shards(), len(self), stage)[0]

    def sampled(self, sample: Subcorpus) -> Sentences:
        """A copy of the sentences in `sample`, whose ranges count these tokens."""
        ids, cases, is_word = map(sample.take, (self.ids, self.cases, self.is_word))
        return Sentences(ids, cases, is_word, sample.bounds)

    @cached_property
    def words(self) -> Ints:
        """The positions of the tokens that are not punctuation."""
        return np.flatnonzero(self.is_word)

    @cached_property
    def word_bounds(self) -> Ints:
        """The offsets of the sentences among `words`."""
        return np.searchsorted(self.words, self.bounds)

    @cached_property
    def clauses(self) -> Ints:
        """For each of `words`, a number that grows at each sentence and run of punctuation."""
        opens = np.append(np.diff(self.words, prepend=-2) > 1, True)
        opens[self.word_bounds] = True
        return np.cumsum(opens[:-1])

    def runs(self) -> Ints:
        """`word_bounds` with overlong sentences cut, at punctuation where some is near."""
        cuts = []
        for sentence in np.flatnonzero(np.diff(self.word_bounds) > LONGEST_RUN):
            start, stop = self.word_bounds[sentence : sentence + 2]
            while stop - start > LONGEST_RUN:
                earliest = start + LONGEST_RUN // 2
                pauses = np.flatnonzero(np.diff(self.clauses[earliest : start + LONGEST_RUN + 1]))
                start = earliest + pauses[-1] + 1 if len(pauses) else start + LONGEST_RUN
                cuts.append(start)
        return np.union1d(self.word_bounds, np.array(cuts, np.int64))


def cases_of(capitals: Bytes, bounds: Ints) -> Bytes:
    """(n_tokens,) SMALL, CAPITAL or OPENING: a capital that opens a sentence says nothing."""
    cases = np.minimum(capitals, CAPITAL)
    cases[bounds[:-1]] = OPENING
    return cases
