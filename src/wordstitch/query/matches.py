"""`Matches`: the spans that a query found, which every summary starts from."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from wordstitch.arrays import Bools, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.numeric.ragged import (
    at_offsets,
    count_distinct,
    ranges,
    spread_sample,
    window_offsets,
)

_SAMPLED = 1000


@dataclass(frozen=True)
class Matches:
    """Match i runs from token `starts[i]` up to `stops[i]`, within one sentence.

    Attributes:
        starts, stops: (n_matches,). A search returns them in the order of the corpus.
        type_id: If every match is a use of one and the same type, that type.
    """

    corpus: Corpus
    starts: Ints
    stops: Ints
    type_id: int | None = None

    @classmethod
    def of_tokens(cls, corpus: Corpus, positions: Ints, type_id: int | None = None) -> Self:
        """A match of one token at each of (n_matches,) positions."""
        return cls(corpus, positions, positions + 1, type_id)

    @classmethod
    def of_spans(cls, corpus: Corpus, starts: Ints, stops: Ints) -> Self:
        """With its `type_id`, if it has one."""
        if not len(starts) or stops[0] - starts[0] > 1:
            return cls(corpus, starts, stops)
        first = int(corpus.tokens[starts[0]])
        is_one = len(starts) <= corpus.vocabulary.counts[first] and bool(
            (stops - starts == 1).all() and (corpus.tokens[starts] == first).all()
        )
        return cls(corpus, starts, stops, first if is_one else None)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: Bools | Ints | slice) -> Self:
        return replace(self, starts=self.starts[chosen], stops=self.stops[chosen])

    @property
    def documents(self) -> Ints:
        """(n_matches,) the document that each is in."""
        return self.corpus.containing("documents", self.starts)

    @property
    def lengths(self) -> Ints:
        return self.stops - self.starts

    def around(self, window: int) -> Ints:
        """(n_matches, 2 * window) the types before and after each, in its paragraph; else -1."""
        corpus, offsets = self.corpus, window_offsets(window, self.lengths)
        return at_offsets(corpus.tokens, corpus.paragraphs, self.starts, offsets)

    def context(self, window: int) -> tuple[Ints, Ints]:
        """(n_matches,) starts and stops, widened by `window` tokens within their paragraphs."""
        bounds, numbers = self.corpus.paragraphs, self.corpus.containing("paragraphs", self.starts)
        starts = np.maximum(bounds[numbers], self.starts - window)
        return starts, np.minimum(bounds[numbers + 1], self.stops + window)

    def own_types(self) -> Ints:
        """The types that the matches stand for: each that is one, or is in half of them."""
        tokens, sample = self.corpus.tokens, self.spread(_SAMPLED)
        types, counts = count_distinct(tokens[ranges(sample.starts, sample.stops)[1]])
        alone, _ = count_distinct(tokens[self.starts[self.lengths == 1]])
        return np.union1d(types[2 * counts >= len(sample)], alone)

    def spread(self, most: int) -> Self:
        """At most that many, evenly spaced."""
        return self[spread_sample(np.arange(len(self)), most)]

    def within(self, subcorpus: Subcorpus | None) -> Self:
        """The matches that start inside the subcorpus, if there is one."""
        return self if subcorpus is None else self[subcorpus.locate(self.starts) >= 0]
