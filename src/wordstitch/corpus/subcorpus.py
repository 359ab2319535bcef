"""A part of a corpus: a period, a group of documents, a sample, the sentences of some matches."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np

from wordstitch.arrays import Array, Ints
from wordstitch.numeric.ragged import bounds_of, runs
from wordstitch.store.part import Part
from wordstitch.store.records import StoredAs, read_record

DEFAULT_SAMPLE = 25_000_000


@dataclass(frozen=True)
class Subcorpus:
    """Token ranges, in order and apart, which can also be read as laid end to end.

    Range i starts at `starts[i]` in the corpus and at `bounds[i]` in the subcorpus. A *position*
    counts the tokens of the corpus, and a *place* those of the subcorpus.

    Attributes:
        starts: (n_ranges,).
        bounds: (n_ranges + 1,), ending with the number of tokens.
    """

    starts: Annotated[Ints, StoredAs("starts")]
    bounds: Annotated[Ints, StoredAs("bounds")]

    @classmethod
    def of_units(cls, units: Ints, chosen: Ints) -> Self:
        """The `chosen` sentences, paragraphs or documents, in order, given the bounds of all."""
        return cls(units[chosen].astype(np.int64), bounds_of(units[chosen + 1] - units[chosen]))

    @classmethod
    def from_part(cls, part: Part, prefix: str) -> Self:
        return read_record(cls, part, prefix, bounds=part.offsets(f"{prefix}bounds"))

    def __len__(self) -> int:
        return int(self.bounds[-1])

    @property
    def lengths(self) -> Ints:
        return np.diff(self.bounds)

    @cached_property
    def positions(self) -> Ints:
        """(n_tokens,) the position of each place."""
        return np.repeat(self.starts - self.bounds[:-1], self.lengths) + np.arange(len(self))

    def spread(self, most: int) -> Ints:
        """At most `most` positions, evenly spaced."""
        size = min(most, len(self))
        places = np.arange(size) * len(self) // max(size, 1)
        numbers = np.searchsorted(self.bounds, places, side="right") - 1
        return places + self.starts[numbers] - self.bounds[numbers]

    def take(self, column: Array) -> Array:
        """This part of an array that has an entry for each token of the corpus."""
        if len(column) == len(self):
            return column
        if 8 * len(self) < len(column):  # Positions take 8 bytes each, a mask of all tokens 1.
            return column[self.positions]
        gaps = np.diff(self.starts - self.bounds[:-1], prepend=0)
        sizes = np.column_stack([gaps, self.lengths]).ravel()
        is_inside = np.tile([False, True], len(gaps)).repeat(sizes)
        return column[: len(is_inside)][is_inside]

    def locate(self, positions: Ints) -> Ints:
        """The place of each position, or -1."""
        if not len(self.starts):
            return np.full(len(positions), -1)
        numbers = np.searchsorted(self.starts, positions, side="right") - 1
        places = positions - self.starts[numbers] + self.bounds[numbers]
        return np.where((numbers >= 0) & (places < self.bounds[numbers + 1]), places, -1)

    def holding(self, positions: Ints) -> Ints:
        """The numbers of the ranges that hold any of some positions, which are in order."""
        places = self.locate(positions)
        numbers = np.searchsorted(self.bounds, places[places >= 0], side="right") - 1
        return numbers[runs(numbers)[0]]

    def select(self, numbers: Ints) -> Self:
        """Some of the ranges."""
        lengths = self.bounds[numbers + 1] - self.bounds[numbers]
        return type(self)(self.starts[numbers], bounds_of(lengths))

    def cut(self, units: Ints) -> Ints:
        """The bounds of the corpus's units as places. No unit runs on into the next range."""
        places = self.locate(units[:-1])
        return np.union1d(places[places >= 0], self.bounds)

    def describe(self, corpus_tokens: int) -> str:
        if len(self) == corpus_tokens:
            return f"all {corpus_tokens:,} tokens"
        return f"a sample of {len(self):,} of {corpus_tokens:,} tokens"


def sample_sentences(sentences: Ints, most_tokens: int, seed: int) -> Subcorpus:
    """Random sentences, given by their bounds, of at most `most_tokens` in all; all if they fit.

    If no whole sentence fits, the sample is the start of one.
    """
    starts, lengths = sentences[:-1], np.diff(sentences)
    if sentences[-1] - sentences[0] > most_tokens:
        order = np.random.default_rng(seed).permutation(len(lengths))
        fitting = order[lengths[order] <= most_tokens]
        chosen = fitting[np.cumsum(lengths[fitting]) <= most_tokens] if len(fitting) else order[:1]
        chosen.sort()
        starts, lengths = starts[chosen], np.minimum(lengths[chosen], most_tokens)
    return Subcorpus(starts.astype(np.int64), bounds_of(lengths))
