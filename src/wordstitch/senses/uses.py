"""Where a word's uses are, in the corpus or in a new text, and what a grammar says of them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.grammar.grammar import Grammar
from wordstitch.numeric.ragged import at_offsets, spread_sample, window_offsets
from wordstitch.vectors.tokens.uses import UseFeatures


@dataclass(frozen=True)
class ParsedText:
    """Tokens, with the grammar's classes and heads as far as they are known.

    Attributes:
        tokens: (n_tokens,) the corpus's type ids, or -1.
        bounds: (n_units + 1,) of the units that contexts stay within.
        classes, heads: (n_parsed,) each token's class, and the offset to its head.
        parsed: The tokens that those describe; all if it is None.
    """

    tokens: Ints
    bounds: Ints
    classes: Ints | None = None
    heads: Ints | None = None
    parsed: Subcorpus | None = None

    @classmethod
    def of_corpus(cls, corpus: Corpus, grammar: Grammar | None) -> Self:
        if grammar is None:
            return cls(corpus.tokens, corpus.paragraphs)
        return cls(corpus.tokens, corpus.paragraphs, grammar.classes, grammar.heads, grammar.sample)

    def at(self, starts: Ints, lengths: Ints | None = None) -> Uses:
        """The spans at (n_uses,) positions: single tokens, unless `lengths` are given."""
        return Uses(self, starts, np.ones(len(starts), np.int64) if lengths is None else lengths)


@dataclass(frozen=True)
class Uses:
    """Spans of a text, by their (n_uses,) `starts` and `lengths`."""

    text: ParsedText
    starts: Ints
    lengths: Ints

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, at: Ints | Bools | slice) -> Self:
        return replace(self, starts=self.starts[at], lengths=self.lengths[at])

    def spread(self, most: int) -> Self:
        """At most that many, evenly spaced."""
        return self[spread_sample(np.arange(len(self)), most)]

    def ends(self) -> Ints:
        """(n_uses, 2) the first type and the last."""
        return self.text.tokens[np.column_stack([self.starts, self.starts + self.lengths - 1])]

    def around(self, window: int) -> Ints:
        """(n_uses, 2 * window) the types on both sides; -1 beyond the unit, and for its own."""
        text = self.text
        types = at_offsets(text.tokens, text.bounds, self.starts, self._offsets(window))
        for own in self.ends().T:
            types[types == own[:, None]] = -1
        return types

    def vectors(self, features: UseFeatures) -> Floats:
        """(n_uses, n_features) as the à la carte map takes them."""
        return features.vectors(self.text.tokens, self.text.bounds, self.starts, self.lengths)

    def classes(self) -> Ints:
        """(n_uses,) the class of each single token, or -1."""
        if self.text.classes is None:
            return np.full(len(self), -1)
        places = self._places()
        return np.where((places >= 0) & (self.lengths == 1), self.text.classes[places], -1)

    def links(self, reach: int) -> Bools:
        """(n_uses, 2 * reach) whether each token around a use is its head or its dependent."""
        if (heads := self.text.heads) is None:
            return np.zeros((len(self), 2 * reach), bool)
        firsts = self._places()[:, None].astype(np.int64)
        lasts, near = firsts + self.lengths[:, None] - 1, firsts + self._offsets(reach)

        def head_of(places: Ints) -> Ints:
            return places + heads.take(places, mode="clip")

        theirs = head_of(near)
        is_linked = (firsts <= theirs) & (theirs <= lasts)
        is_linked |= (near == head_of(firsts)) | (near == head_of(lasts))
        return is_linked & (firsts >= 0) & (near >= 0) & (near < len(heads))

    def _offsets(self, window: int) -> Ints:
        return window_offsets(window, self.lengths if (self.lengths > 1).any() else None)

    def _places(self) -> Ints:
        parsed = self.text.parsed
        return self.starts if parsed is None else parsed.locate(self.starts)
