"""The hidden Markov model (HMM) that chooses a class for each use of a word."""

from functools import partial
from typing import Annotated, NamedTuple

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.grammar.sentences import OPENING, Sentences
from wordstitch.numeric.ragged import crosstab, shifted
from wordstitch.parallel.workers import Workers
from wordstitch.store.records import StoredAs
from wordstitch.syntax.viterbi import viterbi

MOST_MEMBERSHIPS = 3  # Classes that one type may belong to.


class HMM(NamedTuple):
    """A hidden Markov model in which a type may belong to only a few classes.

    Attributes:
        members: (n_types, MOST_MEMBERSHIPS) the classes of each type, then -1.
        shares: The part of the type's uses in each of those.
        following: (n_classes + 1, n_classes + 1) p(b after a) / p(b), with the sentence's edge as
            the last class.
        casing: (3, n_classes) p(case | class) / p(case).
    """

    members: Annotated[Ints, StoredAs("members")]
    shares: Annotated[Floats, StoredAs("shares")]
    following: Annotated[Floats, StoredAs("following")]
    casing: Annotated[Floats, StoredAs("casing")]

    def tag(self, text: Sentences) -> Ints:
        """(n_tokens,) classes: the likeliest sequence for each sentence, by Viterbi."""
        odds = (np.array(part, np.float64) for part in (self.following, self.casing))
        members, shares = self.members.take(text.ids, 0), self.shares.take(text.ids, 0)
        return viterbi(np.array(text.bounds), np.array(text.cases), members, shares, *odds)

    def tag_all(self, text: Sentences, workers: Workers) -> Ints:
        """`tag`, with the sentences shared among threads."""
        return text.column(self.tag, workers, "Tagging")


def one_class_each(text: Sentences, classes: Ints, workers: Workers) -> HMM:
    """The HMM that gives every use of a type its one class, from (n_types,) classes."""
    members = np.full((len(classes), MOST_MEMBERSHIPS), -1, np.int16)
    members[:, 0] = classes
    size = int(classes.max()) + 1
    counts = text.total(partial(_sequences, members[:, 0].copy(), size), workers)
    casing = np.ones((3, size))
    casing[:OPENING] = lift(counts[size + 1 :][:OPENING, :size].T).T
    return HMM(members, (members >= 0).astype(np.float32), lift(counts[: size + 1]), casing)


def _sequences(classes: Ints, size: int, text: Sentences) -> Ints:
    """(size + 4, size + 1) counts of each class after each class or the edge, then in each case."""
    tags = classes[text.ids]
    pairs = crosstab(shifted(tags, text.bounds, -1, size), tags, (size + 1, size + 1))
    pairs[:size, size] = np.bincount(tags[text.bounds[1:] - 1], minlength=size)
    return np.vstack([pairs, crosstab(text.cases, tags, (3, size + 1))])


_SMOOTHING = 20.0  # Pseudo-counts that draw each row of `lift` towards its prior.


def lift(counts: Ints, prior: Floats | float = 1.0) -> Floats:
    """p(column | row) / p(column) of (n_rows, n_columns) counts, smoothed towards `prior`."""
    overall = (counts.sum(axis=0) + 1) / (counts.sum() + counts.shape[1])
    return (counts / overall + _SMOOTHING * prior) / (
        counts.sum(axis=1, keepdims=True) + _SMOOTHING
    )
