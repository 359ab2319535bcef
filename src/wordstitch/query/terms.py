"""Conditions on one token that can be tested at any position, and found in the whole corpus."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordstitch.arrays import Bools, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.parallel.workers import even_slices
from wordstitch.query.refusals import (
    MOST_MATCHES,
    too_broad,
)

_SHARD_TOKENS = 1 << 20
_SAMPLED_TOKENS = 2000  # They tell roughly how common a label is.
_SCAN_SHARE = 0.1  # What passing over a token costs, against following a match from it.


@dataclass(frozen=True, eq=False)
class Term:
    """A condition that is tested token by token.

    Attributes:
        test: Whether it holds at each of (n,) positions.
        is_slow: Whether it should be tested last, and never over the whole corpus.
        within: A term that holds wherever this one does.
    """

    corpus: Corpus
    test: Callable[[Ints], Bools]
    is_slow: bool = False
    within: Term | Types | None = None

    @cached_property
    def size(self) -> float:
        """About how many tokens pass, and what it costs to find them."""
        length = len(self.corpus.tokens)
        if self.within or self.is_slow:
            return self.within.size if self.within else 2.0 * length
        sample = np.arange(0, length, length // _SAMPLED_TOKENS + 1)
        return (float(self.test(sample).mean()) + _SCAN_SHARE) * length

    def positions(self) -> Ints:
        if self.within:
            positions = self.within.positions()
            return positions[self.test(positions)]
        found, total = [], 0
        for shard in even_slices(len(self.corpus.tokens), _SHARD_TOKENS):
            found.append(np.flatnonzero(self.test(np.arange(shard.start, shard.stop))))
            found[-1] += shard.start
            total += len(found[-1])
            _require_few(total)
        return np.concatenate(found)


@dataclass(frozen=True, eq=False)
class Types:
    """A condition that holds for all tokens of (n,) distinct `ids`, and no others."""

    corpus: Corpus
    ids: Ints
    is_slow = False

    @cached_property
    def size(self) -> float:
        return float(self.corpus.vocabulary.counts[self.ids].sum())

    @cached_property
    def mask(self) -> Bools:
        mask = np.zeros(len(self.corpus.vocabulary), bool)
        mask[self.ids] = True
        return mask

    def test(self, positions: Ints) -> Bools:
        types = self.corpus.tokens.take(positions)
        return types == self.ids[0] if len(self.ids) == 1 else self.mask.take(types)

    def positions(self) -> Ints:
        _require_few(self.size)
        return self.corpus.index.positions_of(self.ids)


def _require_few(size: float) -> None:
    if size > MOST_MATCHES:
        raise too_broad(f"its rarest term has over {MOST_MATCHES:,} uses")
