"""The words typical of some uses: counting collocates, and association measures (Evert 2008).

Pointwise mutual information (PMI) alone favours words seen once, so each ranking here weighs it by
some function of the count.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.ragged import count_distinct, runs
from wordstitch.numeric.similarity import top_k
from wordstitch.query.matches import Matches

WINDOW = 5  # Tokens on each side that count as collocates.
_LEAST_RATIO = 2  # A shared context must be this much commoner near the word than elsewhere.


@dataclass(frozen=True)
class Collocates:
    """(n,) distinct word ids in order, and (n,) how often each was seen."""

    words: Ints
    counts: Ints

    @classmethod
    def count(cls, windows: Ints, units: Ints | None = None) -> Self:
        """From (n_uses, width) word ids, or -1.

        With (n_uses,) `units`, such as each use's document, a word counts once in each, so that
        one text's refrain does not make a list.
        """
        if units is None:
            return cls(*count_distinct(windows[windows >= 0]))
        pairs, _ = count_distinct((windows.astype(np.int64) << 32 | units[:, None])[windows >= 0])
        starts, counts = runs(pairs >> 32)
        return cls(pairs[starts] >> 32, counts)

    @classmethod
    def around(cls, matches: Matches, units: Ints | None = None) -> Self:
        """The words within `WINDOW` tokens, in the paragraph, but for the matched word itself.

        With (n_docs,) `units`, a word counts once in each.
        """
        corpus = matches.corpus
        windows = matches.around(WINDOW)
        is_own = windows == corpus.tokens[matches.starts, None]
        windows[is_own | ~corpus.vocabulary.is_word[windows]] = -1
        return cls.count(windows, None if units is None else units[matches.documents])

    @property
    def shares(self) -> Floats:
        """(n,) each word's share of all that were seen."""
        return self.counts / np.maximum(self.counts.sum(), 1)

    def counts_of(self, words: Ints) -> Ints:
        """(n_words,) the counts of any (n_words,) ids; 0 for a word that was not seen."""
        if not len(self.words):
            return np.zeros(len(words), np.int64)
        places = np.searchsorted(self.words, words).clip(max=len(self.words) - 1)
        return self.counts[places] * (self.words[places] == words)

    def shares_of(self, words: Ints) -> Floats:
        """(n_words,) their shares, likewise."""
        return self.counts_of(words) / np.maximum(self.counts.sum(), 1)


def weighted_pmi(weights: Floats | Ints, observed: Floats | Ints, expected: Floats) -> Floats:
    """weight x max(0, log observed / expected), all (n,). With counts as weights: local MI."""
    return weights * np.log(observed / expected).clip(0)


def log_dice(together: Ints, first: Ints | int, second: Ints) -> Floats:
    """logDice, 14 + log2(2 f(x, y) / (f(x) + f(y))), from (n,) counts (Rychlý 2008).

    The size of the corpus does not affect it.
    """
    return 14 + np.log2(2 * together / (first + second))


def strongest(scores: Floats, k: int) -> Ints:
    """The places of up to `k` positive ones among (n,) scores, best first."""
    best = top_k(scores, k)
    return best[scores[best] > 0]


_SHARED_CONTEXTS = 6  # Shown for each neighbour.


def shared_contexts(word: Matches, neighbours: Iterable[Matches]) -> list[list[str]]:
    """For each neighbour, the words most tied to both it and `word`, strongest first."""
    spellings, lists = word.corpus.vocabulary.words, []
    own, (words, ties) = np.zeros(len(spellings)), _ties(word)
    own[words] = ties
    for words, ties in map(_ties, neighbours):
        best = words[strongest(np.minimum(own[words], ties), _SHARED_CONTEXTS)]
        lists.append([spellings[one] for one in best.tolist()])
    return lists


_SAMPLED_USES = 25_000  # Bounds the work for a very common word.


def _ties(matches: Matches) -> tuple[Ints, Floats]:
    """(n,) contexts; and (n,) PMI times a root of the share, discounted so that one-offs fade."""
    corpus = matches.corpus
    seen = Collocates.around(matches.spread(_SAMPLED_USES))
    expected = _LEAST_RATIO * corpus.vocabulary.counts[seen.words] / corpus.facts["words"]
    weights = np.cbrt(seen.shares) * (1 - 0.9 / seen.counts)
    return seen.words, weighted_pmi(weights, seen.shares, expected)
