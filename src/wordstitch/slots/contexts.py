"""Slots and their contexts, and those that a token's links give it."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from wordstitch.arrays import Bools, Ints
from wordstitch.numeric.ragged import bounds_of, ranges
from wordstitch.parallel.workers import even_slices
from wordstitch.syntax.dependencies import PREPOSITION
from wordstitch.syntax.links import Links

SIDES = (-1, 1)  # Offsets from a gap; each one's place here is its relation.
EDGE, BLANK = -1, -2  # Among word ids: the start or end of a sentence, and a gap.
_SHARD_TOKENS = 1 << 19


@dataclass(frozen=True)
class Slots:
    """Context i says that slot `owners[i]` has `words[i]` in `relations[i]`. Owners ascend."""

    size: int
    owners: Ints
    relations: Ints
    words: Ints

    @classmethod
    def single(cls, relations: Ints, words: Ints) -> Self:
        """One slot, from the (n_contexts,) relations and words of its contexts."""
        return cls(1, np.zeros(len(words), np.int64), relations, words)

    def sizes(self) -> Ints:
        """(n_slots,) how many contexts each slot has."""
        return np.bincount(self.owners, minlength=self.size)

    def keeping(self, contexts: Bools | slice) -> Slots:
        """The same slots, with the contexts that an (n_contexts,) mask or a slice chooses."""
        return Slots(
            self.size, self.owners[contexts], self.relations[contexts], self.words[contexts]
        )

    def __getitem__(self, run: slice) -> Slots:
        inner = self.keeping(slice(*np.searchsorted(self.owners, [run.start, run.stop])))
        return Slots(run.stop - run.start, inner.owners - run.start, inner.relations, inner.words)


class SlotSource(Protocol):
    """Gives the slots that tokens stand in."""

    @property
    def words(self) -> Ints:
        """(n_tokens,) word ids."""

    def slots(self, positions: Ints) -> Slots:
        """The slots of the tokens at (n_slots,) positions."""


@dataclass(frozen=True)
class LinkSlots:
    """The words that each token is linked to: token t has entries `starts[t]` to `starts[t + 1]`.

    Attributes:
        words: (n_tokens,).
        relations, partners: (n_entries,) places in `names`, and the words at the other end.
    """

    words: Ints
    names: list[str]
    starts: Ints
    relations: Ints
    partners: Ints

    @classmethod
    def of(cls, words: Ints, links: Links) -> Self:
        starts = bounds_of(np.bincount(links.owners, minlength=len(words)))
        return cls(words, links.names, starts, links.relations, words[links.partners])

    def slots(self, positions: Ints) -> Slots:
        """The contexts of the tokens at (n_slots,) positions."""
        owners, at = ranges(self.starts[positions], self.starts[positions + 1])
        return self.contexts_among(
            Slots(len(positions), owners, self.relations[at], self.partners[at])
        )

    def shards(self) -> list[slice]:
        """Runs of tokens, by which all the links are gone through."""
        return even_slices(len(self.words), _SHARD_TOKENS)

    def links(self, tokens: slice) -> Slots:
        """All the links of a run of tokens."""
        bounds = self.starts[tokens.start : tokens.stop + 1]
        owners, at = np.arange(len(bounds) - 1).repeat(np.diff(bounds)), slice(*bounds[[0, -1]])
        return Slots(len(bounds) - 1, owners, self.relations[at], self.partners[at])

    def contexts_among(self, links: Slots) -> Slots:
        """A noun's own preposition is no context of it: the relation to its governor names that."""
        if PREPOSITION not in self.names:
            return links
        return links.keeping(links.relations != self.names.index(PREPOSITION))
