"""Disjuncts, the connectors that a linkage gives each word, and cross-connectors.

A disjunct is known by a 64-bit key, the sum of a hash for each connector. Putting a wild card in
one connector's place is then a subtraction and an addition.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Bools, Ints

_WILD_CARD = -2  # A label that no word or class has.
_GERM = 0  # The place of the word itself, which no connector has.


def hashed(labels: Ints | int, places: Ints | int) -> Ints:
    """(n,) well-mixed 64-bit keys for (n,) labels in places (the finaliser of SplitMix64)."""
    keys = np.atleast_1d((np.asarray(places, np.int64) << 32) + labels + 3).view(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys ^= keys >> np.uint64(shift)
        keys *= np.uint64(factor)
    return keys ^ (keys >> np.uint64(31))


@dataclass(frozen=True)
class Connectors:
    """Token t links to the tokens `others[starts[t] : starts[t + 1]]`, from left to right."""

    starts: Ints
    others: Ints

    @classmethod
    def of(cls, heads: Ints, is_word: Bools, to_heads: bool = True) -> Self:
        """The links between words, from (n_tokens,) offsets to heads and flags.

        Without `to_heads`, only from heads to their dependents.
        """
        others = np.flatnonzero((heads != 0) & is_word).astype(np.int32)
        owners = others + heads[others]
        if to_heads:
            owners, others = np.concatenate([owners, others]), np.concatenate([others, owners])
        table = csr_array((np.ones(len(owners), bool), (owners, others)), (len(heads),) * 2)
        table.sort_indices()
        return cls(table.indptr, table.indices)

    @cached_property
    def owners(self) -> Ints:
        """(n_connectors,) the token that has each of `others`."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    @cached_property
    def places(self) -> Ints:
        """-1 for the nearest connector on the left, -2 for the next; 1, 2, ... on the right."""
        is_right = self.others > self.owners
        lefts = np.bincount(self.owners[~is_right], minlength=len(self.starts) - 1)
        first_right = (self.starts[:-1] + lefts).astype(np.int32)
        return np.arange(len(self.others), dtype=np.int32) - first_right[self.owners] + is_right

    def disjuncts(self, labels: Ints) -> Ints:
        """(n_tokens,) the key of each disjunct, with connectors written as (n_tokens,) labels."""
        sums = np.zeros(len(self.others) + 1, np.uint64)
        np.cumsum(hashed(labels[self.others], self.places), out=sums[1:])
        return np.diff(sums[self.starts])

    def crosses(self, germs: Ints, labels: Ints) -> Ints:
        """(n_connectors,) keys of cross-connectors, from (n_tokens,) germs and labels.

        For each of `others`, that is the germ and disjunct in which it is the wild card.
        """
        sections = self.disjuncts(labels) + hashed(germs, _GERM)
        wild = hashed(_WILD_CARD, self.places) - hashed(labels[self.others], self.places)
        return sections[self.owners] + wild

    def linked_to(self, token: int) -> list[int]:
        """The tokens that one token links to, from left to right."""
        return self.others[self.starts[token] : self.starts[token + 1]].tolist()


def packed(numbers: Ints, keys: Ints, limit: int) -> Ints:
    """(n,) numbers under `limit` in the low bits of (n,) keys, so that one sort groups them.

    With 44 bits of the keys left, about one pair among five million is taken as equal.
    """
    return keys << limit.bit_length() | numbers.astype(np.uint64)
