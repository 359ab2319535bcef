"""The network for gaps: that of `network`, on the adjacent tokens, plus the two recurrences."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.ragged import bounds_of, places_at_offsets, ranges
from wordstitch.slots.contexts import BLANK, EDGE, SIDES, Slots
from wordstitch.slots.network import PLAIN, Engine, Gradients, Network, Trace
from wordstitch.slots.recurrence import Reading, Recurrence
from wordstitch.store.records import StoredAs

LONGEST = 40  # Tokens that are read at once. A longer sentence is cut.
MARKS = -min(BLANK, EDGE)  # Their vectors come first, so a word's row is its id plus this.


@dataclass(frozen=True)
class SentenceSlots(Slots):
    """Slots that know their sentences. All words here are rows of the network's `contexts`.

    Attributes:
        tokens: (n_tokens,) the words of the sentences, which `bounds` cut.
        places: (n_slots,) where the slots are among them.
    """

    tokens: Ints
    bounds: Ints
    places: Ints

    @classmethod
    def of(cls, tokens: Ints, bounds: Ints, places: Ints) -> Self:
        around, inside = places_at_offsets(bounds, places, SIDES)
        owners, relations = np.nonzero(inside)
        return cls(len(places), owners, relations, tokens[around[inside]], tokens, bounds, places)


@dataclass(frozen=True)
class Pieces:
    """Sentences or parts of them, cut by `bounds`. `words` has an `EDGE` at each true end."""

    words: Ints
    bounds: Ints

    def slots(self, positions: Ints) -> SentenceSlots:
        """The slots at (n_slots,) distinct positions. A piece is read once for all its slots."""
        pieces = np.searchsorted(self.bounds, positions, side="right") - 1
        pieces, owners = np.unique(pieces, return_inverse=True)
        starts, stops = self.bounds[pieces], self.bounds[pieces + 1]
        bounds = bounds_of(stops - starts)
        places = positions + (bounds[:-1] - starts)[owners]
        return SentenceSlots.of(self.words[ranges(starts, stops)[1]] + MARKS, bounds, places)


@dataclass(frozen=True)
class SentenceTrace(Trace):
    """`reading.vectors` are those of the `distinct` words."""

    distinct: Ints
    reading: Reading


@dataclass(frozen=True)
class SentenceNetwork(Network):
    """Its relations are the `SIDES`, and its slots are `SentenceSlots`."""

    recurrence: Annotated[Recurrence, StoredAs("recurrence_")]

    def weights(self) -> Iterator[Floats]:
        yield from super().weights()
        yield from vars(self.recurrence).values()

    def forward(self, slots: Slots, engine: Engine = PLAIN) -> Trace:
        assert isinstance(slots, SentenceSlots)
        tokens = np.minimum(slots.tokens, len(self.contexts) - 1)
        distinct, words = np.unique(tokens, return_inverse=True)
        vectors = self.contexts[distinct]
        terms, reading = self.recurrence.forward(
            vectors, words, slots.bounds, slots.places, compiled=engine is not PLAIN
        )
        trace = self._forward(slots, terms, engine)
        return SentenceTrace(**vars(trace), distinct=distinct, reading=reading)

    def backward(self, trace: Trace, grad: Floats, engine: Engine = PLAIN) -> Gradients:
        assert isinstance(trace, SentenceTrace)
        found = super().backward(trace, grad, engine)
        vectors, weights = self.recurrence.backward(trace.reading, found.hidden)
        return replace(
            found,
            contexts=[*found.contexts, (trace.distinct, vectors)],
            weights=found.weights + weights,
        )
