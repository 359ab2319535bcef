"""The words that the corpus has between the same tokens as a gap, or near the same words.

Bigrams are counted when a model is learned. The rest is found through the corpus's index when it is
asked for (as in Liu et al. 2024), so it takes no time to learn and no room.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import RunningText
from wordstitch.corpus.index import Index
from wordstitch.numeric.ragged import count_distinct, spread_sample
from wordstitch.slots.contexts import EDGE

# The uses of a word that are looked at, for an n-gram and for a window. They bound a query's time.
_MOST_ANCHORS, _MOST_WINDOWS = 1 << 18, 5000


class Ngrams:
    """Searches a text. An n-gram may run over the end of a sentence, unless it names an `EDGE`.

    Args:
        ids: (n_types,) the word id of each type of the text. Those under `n_words` fill gaps.
    """

    def __init__(self, text: RunningText, index: Index, ids: Ints, n_words: int) -> None:
        self._text, self._index = text, index
        self._fillers, self._n_words = np.minimum(ids, n_words), n_words
        self._types = np.empty_like(ids)
        self._types[ids] = np.arange(len(ids))

    def fillers(
        self, around: Mapping[int, int], offsets: Sequence[int]
    ) -> Iterator[tuple[Ints, Ints]]:
        """The words seen between the tokens at the first two offsets, then the first three, ...

        Each comes as (n,) words in order and their (n,) counts, until there are none. `around` has
        the word id or `EDGE` at each offset from the gap where one is known.
        """
        known: list[int] = []
        for offset in offsets:
            if not EDGE <= around.get(offset, len(self._types)) < len(self._types):
                break
            known.append(offset)
        if len(known) < 2:
            return
        anchor, other = sorted(known[:2], key=lambda offset: self._count(around[offset]))
        gaps = self._anchored(around[anchor], anchor)
        for offset in (other, *known[2:]):
            gaps = self._having(gaps, around[offset], offset)
            words = self._fillers.take(self._text.tokens.take(gaps))
            words, counts = count_distinct(words[words < self._n_words])
            if not len(words):
                return
            yield words, counts

    def windows(self, word: int, offsets: Ints) -> Ints:
        """(n_offsets, n_uses) the words around some uses of a word; `n_words` for other tokens."""
        uses = spread_sample(self._index.positions(self._types[word]), _MOST_WINDOWS)
        return self._fillers.take(self._text.tokens.take(uses[:, None] + offsets, mode="clip")).T

    def _count(self, word: int) -> int:
        if word == EDGE:
            return len(self._text.sentences)
        return int(self._text.vocabulary.counts[self._types[word]])

    def _anchored(self, word: int, offset: int) -> Ints:
        """The positions that have a word at an offset; evenly fewer, if they are very many."""
        if word == EDGE:
            uses, offset = self._text.sentences, offset + (offset < 0)
        else:
            uses = self._index.positions(self._types[word])
        gaps = uses[:: len(uses) // _MOST_ANCHORS + 1] - offset
        return gaps[slice(*gaps.searchsorted([0, len(self._text.tokens)]))]

    def _having(self, gaps: Ints, word: int, offset: int) -> Ints:
        """Those of some positions, in order, that have a word at an offset."""
        tokens, sentences = self._text.tokens, self._text.sentences
        if word == EDGE:
            places = gaps + offset + (offset < 0)
            return gaps[sentences.take(sentences.searchsorted(places), mode="clip") == places]
        gaps = gaps[slice(*gaps.searchsorted([-offset, len(tokens) - offset]))]
        return gaps[tokens.take(gaps + offset) == self._types[word]]
