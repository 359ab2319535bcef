"""The uses of many words in one array, so that a rare word does not pay for calls of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.corpus.corpus import Corpus, Unit
from wordstitch.corpus.locating import Locator
from wordstitch.numeric.ragged import bounds_of, ranges
from wordstitch.query.matches import Matches


@dataclass(frozen=True)
class WordUses:
    """Word i has the `matches` from `bounds[i]` up to `bounds[i + 1]`, which may be none."""

    matches: Matches
    bounds: Ints

    @classmethod
    def of(cls, each: Sequence[Matches]) -> Self:
        starts = np.concatenate([one.starts for one in each])
        stops = np.concatenate([one.stops for one in each])
        return cls(Matches(each[0].corpus, starts, stops), bounds_of([len(one) for one in each]))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def sizes(self) -> Ints:
        """(n_words,) the uses of each."""
        return np.diff(self.bounds)

    @cached_property
    def owners(self) -> Ints:
        """(n_uses,) the word of each."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @cached_property
    def documents(self) -> Ints:
        """(n_uses,) the document of each."""
        return _locator(self.matches.corpus, "documents")(self.matches.starts)

    @cached_property
    def runs(self) -> tuple[Ints, Ints]:
        """(n_runs,) where each word's uses in each document start, and how many they are."""
        is_first = np.ones(len(self.documents) + 1, bool)
        np.not_equal(self.documents[1:], self.documents[:-1], out=is_first[1:-1])
        is_first[self.bounds] = True
        edges = np.flatnonzero(is_first)
        return edges[:-1], np.diff(edges)

    def at(self, places: Ints) -> Self:
        """The uses at some places, which come word by word."""
        return self._taken(places, self.owners[places])

    def spread(self, most: int) -> Self:
        """At most that many of each word's, evenly spaced."""
        if self.sizes.max(initial=0) <= most:
            return self
        owners, places = spread_runs(self.bounds[:-1], self.sizes, np.minimum(self.sizes, most))
        return self._taken(places, owners)

    def shares(self, is_counted: Bools) -> Floats:
        """(n_words,) the share of each word's uses that an (n_uses,) mask holds."""
        return np.bincount(self.owners[is_counted], minlength=len(self)) / self.sizes.clip(1)

    def around(self, window: int) -> Ints:
        """As `Matches.around`, by copying whole windows."""
        matches, corpus = self.matches, self.matches.corpus
        tokens, starts, stops = corpus.tokens, matches.starts, matches.stops
        if len(tokens) < window:
            return matches.around(window)
        # As one opaque item, a window is copied without a loop.
        kind, step = f"V{window * tokens.itemsize}", tokens.itemsize
        windows = np.ndarray(len(tokens) - window + 1, kind, tokens, strides=(step,))
        firsts = np.column_stack([starts - window, stops]).clip(0, len(windows) - 1)
        types = windows[firsts].view(tokens.dtype).astype(np.int32, copy=False)
        paragraphs = _locator(corpus, "paragraphs")(starts)
        before = np.minimum(starts - corpus.paragraphs[paragraphs], window)
        after = np.minimum(corpus.paragraphs[paragraphs + 1] - stops, window)
        reaches, columns = np.arange(window + 1)[:, None], np.arange(-window, window)
        is_outside = (columns < -reaches[:, None]) | (columns >= reaches)
        masks = -is_outside.astype(np.int32).reshape(-1, 2 * window)
        types |= masks.take(before * (window + 1) + after, axis=0)
        if len(ends := np.flatnonzero((starts < window) | (stops >= len(windows)))):
            types[ends] = matches[ends].around(window)
        return types

    def _taken(self, places: Ints, owners: Ints) -> Self:
        taken = type(self)(self.matches[places], owners.searchsorted(np.arange(len(self.bounds))))
        vars(taken).update(owners=owners, documents=self.documents[places])
        return taken


def spread_runs(starts: Ints, sizes: Ints, taken: Ints) -> tuple[Ints, Ints]:
    """`taken` evenly spaced places of each run; all three are (n_runs,).

    Returns:
        (n_places,) the run of each, and (n_places,) the places.
    """
    owners, ranks = ranges(np.zeros_like(taken), taken)
    return owners, starts[owners] + ranks * sizes[owners] // taken[owners]


def _locator(corpus: Corpus, unit: Unit) -> Locator:
    return corpus.recent.get("locator", unit, lambda: Locator(getattr(corpus, unit)), 2)
