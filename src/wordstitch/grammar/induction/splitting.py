"""Common words with two uses, such as English *to* and *that*.

Such a word has a subclass to itself, which no other class improves on. Two things give it away. Its
left neighbour tells what its right neighbour will be, which one use would not explain; or many of
its uses have neighbours that the words most like it never have. Each half then goes on as a type.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.grammar.hmm import HMM
from wordstitch.grammar.sentences import Sentences
from wordstitch.numeric.ragged import crosstab, shifted
from wordstitch.numeric.similarity import unit_rows
from wordstitch.parallel.workers import Workers

_STEPS = 40  # Of EM.
_PRIOR = 0.1  # Pseudo-counts of each neighbour.
# These were tuned on the dev files of the treebanks:
_TRIED_TYPES = 100  # The commonest types, if they have at least this many uses:
_LEAST_USES = 100
_LEAST_BITS = 0.08  # What a split must save on each use, beyond the cost of its parameters.
_LEAST_SHARE = 0.15  # Of the smaller half.
_PEERS, _FOREIGN_ODDS = 3, 0.2  # A use is foreign if so many nearest words are that much less apt.
_FOREIGN_SHARE = 0.3  # Of its uses, for a word to be split by that.
_UNIQUE_GAP = 0.07  # A half is like no word if its witness is so much further than the other's.
_WITNESSES = 500  # The commonest types, among which each half finds the one most like it.
_LEAST_COSINE, _MOST_ALIKE = 0.8, 0.86  # Of a half with its witness, and of the two witnesses.


@dataclass(frozen=True)
class Halves:
    """Some types, whose lesser halves become types 0, 1, ...; every other type moves up.

    Attributes:
        types: (n_split,).
        is_lesser: (n_split, n_labels, n_labels) by the labels of the two neighbours.
        is_hybrid: (n_split,) whether one half is foreign to the word's peers.
        labels: (n_labelled,) of the commonest types. Then come the labels of all others, and of a
            sentence's edge.
    """

    types: Ints
    is_lesser: Bools
    is_hybrid: Bools
    labels: Ints

    @classmethod
    def of(cls, text: Sentences, labels: Ints, profiles: Floats, is_word: Bools) -> Self:
        """The words whose uses in `text` divide, from the commonest types' labels and profiles."""
        size, height = int(labels.max()) + 3, min(len(labels), _WITNESSES)
        at = np.flatnonzero(text.ids < height)
        before, after = _neighbours(text, labels, at)
        tables = crosstab(text.ids[at], before * size + after, (height, size**2)).astype(float)
        tables, uses = tables.reshape(-1, size, size), tables.sum(axis=1)
        tried = np.flatnonzero(((uses >= _LEAST_USES) & is_word[:height])[:_TRIED_TYPES])
        cosines = profiles[tried] @ profiles[:height].T - 2 * (uses < _LEAST_USES / 5)
        cosines[np.arange(len(tried)), tried] = -3
        peers = tables[np.argsort(-cosines, axis=1, kind="stable")[:, :_PEERS]]
        tables, uses = tables[tried], uses[tried]

        def fraction(cells: Bools) -> Floats:
            return (tables * cells).sum(axis=(1, 2)) / uses

        posteriors, bits = two_use_mixtures(tables)
        parameters = sum(np.count_nonzero(tables.sum(axis=side), axis=1) for side in (1, 2))
        is_foreign = _foreign_cells(tables, peers)
        is_hybrid = fraction(is_foreign) >= _FOREIGN_SHARE
        is_lesser = np.where(is_hybrid[:, None, None], is_foreign, posteriors > 0.5)
        is_lesser ^= (fraction(is_lesser) > 0.5)[:, None, None]
        is_split = is_hybrid | (bits > _LEAST_BITS * uses + parameters)
        is_split &= fraction(is_lesser) >= _LEAST_SHARE
        return cls(tried[is_split], is_lesser[is_split], is_hybrid[is_split], labels)

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros(0, int), np.zeros((0, 3, 3), bool), np.zeros(0, bool), np.zeros(1, int))

    def witnessed(self, profiles: Floats, counts: Ints) -> Self:
        """Only the words whose halves are like two unlike words, or one of them like no word.

        Both halves of *and* are most like *or*, so it has one use, in two settings. `profiles` and
        `counts` are of the new types.
        """
        n, types = len(self.types), self.types
        weighted = profiles[: n + _WITNESSES] * np.sqrt(counts[: n + _WITNESSES, None])
        wholes = weighted[n:].copy()
        wholes[types] += weighted[:n]
        wholes = unit_rows(wholes)
        cosines = np.array([profiles[:n], profiles[n + types]]) @ wholes.T
        cosines[:, np.arange(n), types] = -1
        first, second = cosines.argmax(axis=2)
        worse, better = np.sort(cosines.max(axis=2), axis=0)
        are_unlike = (wholes[first] * wholes[second]).sum(axis=1) < _MOST_ALIKE
        is_unique = self.is_hybrid & (better - worse > _UNIQUE_GAP)
        kept = (are_unlike & (worse > _LEAST_COSINE)) | (is_unique & (better > _MOST_ALIKE))
        return type(self)(types[kept], self.is_lesser[kept], self.is_hybrid[kept], self.labels)

    def originals(self, n_types: int) -> Ints:
        """(n_split + n_types,) the type that each new one was."""
        return np.append(self.types, np.arange(n_types))

    def split(self, text: Sentences, workers: Workers) -> Sentences:
        return replace(text, ids=text.column(self._ids, workers)) if len(self.types) else text

    def _ids(self, text: Sentences) -> Ints:
        numbers = np.full(_TRIED_TYPES + 1, -1, np.int8)
        numbers[self.types] = np.arange(len(self.types))
        at = np.flatnonzero((numbers >= 0).take(text.ids, mode="clip"))
        own, ids = numbers[text.ids[at]], text.ids + np.int32(len(self.types))
        is_lesser = self.is_lesser[own, *_neighbours(text, self.labels, at)]
        ids[at[is_lesser]] = own[is_lesser]
        return ids

    def joined(self, hmm: HMM, counts: Ints) -> HMM:
        """From the HMM and the counts of the new types: a word has the class of each half."""
        n, types = len(self.types), self.types
        members, shares = hmm.members[n:].copy(), hmm.shares[n:].copy()
        lesser, differs = hmm.members[:n, 0], hmm.members[:n, 0] != members[types, 0]
        share = differs * counts[:n] / (counts[:n] + counts[n + types])
        members[types, 1:], shares[types] = -1, 0
        members[types, 1] = np.where(differs, lesser, -1)
        shares[types, 0], shares[types, 1] = 1 - share, share
        return hmm._replace(members=members, shares=shares)


def two_use_mixtures(tables: Floats) -> tuple[Floats, Floats]:
    """Fit each of (n, n_labels, n_labels) tables by two parts with independent rows and columns.

    EM starts from the first axis of correspondence analysis.

    Returns:
        The posterior of the first part in each cell, and the (n,) bits saved over a single part.
    """

    def expected(counts: Floats) -> Floats:
        rows, columns = (counts.sum(axis=side, keepdims=True) + _PRIOR for side in (2, 1))
        return rows * columns / rows.sum(axis=1, keepdims=True)

    single = expected(tables)
    left, _, right = np.linalg.svd((tables - single) / np.sqrt(single))
    rows, columns = (single.sum(axis=side) / single.sum(axis=(1, 2))[:, None] for side in (2, 1))
    rows, columns = left[:, :, 0] / np.sqrt(rows), right[:, 0] / np.sqrt(columns)
    posteriors = 1 / (1 + np.exp(-rows.clip(-2, 2)[:, :, None] - columns.clip(-2, 2)[:, None]))
    for _ in range(_STEPS):
        first, second = expected(tables * posteriors), expected(tables * (1 - posteriors))
        posteriors = first / (first + second)
    return posteriors, (tables * np.log2((first + second) / single)).sum(axis=(1, 2))


def _foreign_cells(tables: Floats, peers: Floats) -> Bools:
    """Where (n, n_labels, n_labels) words stand and their (n, _PEERS, ...) peers do not."""
    is_rare = []
    for side in (-1, -2):
        own, theirs = tables.sum(axis=side)[:, None] + 1e-9, peers.sum(axis=side)
        own /= own.sum(axis=2, keepdims=True)
        theirs = (theirs + 5 * own) / (theirs.sum(axis=2, keepdims=True) + 5)
        is_rare.append((theirs / own).mean(axis=1) < _FOREIGN_ODDS)
    return is_rare[0][:, :, None] | is_rare[1][:, None]


def _neighbours(text: Sentences, labels: Ints, at: Ints) -> tuple[Ints, Ints]:
    other = int(labels.max()) + 1
    own = np.append(labels, other).astype(np.int16).take(text.ids, mode="clip")
    return shifted(own, text.bounds, -1, other + 1)[at], shifted(own, text.bounds, 1, other + 1)[at]
