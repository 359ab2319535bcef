"""Sentences as the taught models read them, whether from lessons, new text or the corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from wordstitch.arrays import Array, Bools, Bytes, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.numeric.ragged import bounds_of, ranges, shifted
from wordstitch.text.passage import Break
lazy from wordstitch.text.tokens import Tokens

LONGEST = 100  # The tokens that are parsed at once, since the time grows with their cube.


@dataclass(frozen=True)
class Batch:
    """Sentences laid end to end, with a small vocabulary of their own.

    Attributes:
        words, types: (n_words,) each word's spelling, and its id in the corpus or -1.
        ids: (n_tokens,) places in `words`.
        capitals: (n_tokens,) 0 in lower case, 1 if capitalised, 2 in upper case.
        bounds: (n_sentences + 1,). No sentence is empty.
    """

    words: pl.Series
    types: Ints
    ids: Ints
    capitals: Bytes
    bounds: Ints

    @classmethod
    def of_corpus(cls, corpus: Corpus, sentences: Subcorpus) -> Self:
        """Some sentences of the corpus, a range each."""
        tokens = corpus.tokens[sentences.positions].astype(np.int32)
        types, ids = np.unique(tokens, return_inverse=True)
        words, capitals = corpus.vocabulary.words.gather(types), corpus.capitals
        return cls(
            words, types, ids, capitals[sentences.positions], sentences.bounds.astype(np.int64)
        )

    @classmethod
    def of_tokens(cls, shards: Sequence[Tokens], vocabulary: Vocabulary) -> Self:
        """New text, in any number of shards."""
        spelled = pl.concat([pl.Series(dtype=pl.String), *(t.types.gather(t.ids) for t in shards)])
        words, ids = spelled.unique().sort(), spelled.rank("dense").to_numpy().astype(np.int64) - 1
        capitals = np.concatenate([np.zeros(0, np.uint8), *(t.capitals for t in shards)])
        lengths = [np.zeros(0, int), *(np.diff(t.bounds(Break.SENTENCE)) for t in shards)]
        return cls(words, vocabulary.ids(words), ids, capitals, bounds_of(np.concatenate(lengths)))

    @classmethod
    def of_words(cls, words: pl.Series, vocabulary: Vocabulary) -> Self:
        """A sentence for each word, in lower case."""
        places = np.arange(len(words) + 1)
        return cls(
            words, vocabulary.ids(words), places[:-1], np.zeros(len(words), np.uint8), places
        )

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def sentence_of(self) -> Ints:
        """(n_tokens,) the number of each token's sentence."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    def holding(self, is_chosen: Bools) -> Ints:
        """The numbers of the sentences that hold a token of an (n_tokens,) mask."""
        return np.unique(self.sentence_of[is_chosen])

    def select(self, numbers: Ints) -> tuple[Self, Ints]:
        """Some of the sentences, and the places that their tokens have here."""
        starts, stops = self.bounds[numbers], self.bounds[numbers + 1]
        at = ranges(starts, stops)[1]
        bounds = bounds_of(stops - starts)
        return replace(self, ids=self.ids[at], capitals=self.capitals[at], bounds=bounds), at

    def cut(self, is_mark: Bools) -> Self:
        """With every long sentence in pieces, each ending at a mark if there is one late in it.

        Args:
            is_mark: (n_words,).
        """
        cuts = []
        for number in np.flatnonzero(np.diff(self.bounds) > LONGEST):
            start, stop = self.bounds[number : number + 2]
            while stop - start > LONGEST:
                late = is_mark[self.ids[start + LONGEST // 2 : start + LONGEST]]
                cuts.append(start := start + LONGEST - late[::-1].argmax())
        return replace(self, bounds=np.union1d(self.bounds, np.array(cuts, np.int64)))

    def near(self, values: Array, offset: int) -> Array:
        """(n_tokens, ...) values at an offset from each token, or 0 outside its sentence."""
        return shifted(values, self.bounds, offset, 0)
