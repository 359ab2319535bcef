"""A label for each token, whoever gave it: a lemma, a tag, a relation or a class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.corpus.subcorpus import Subcorpus


@dataclass(frozen=True)
class Layer:
    """Token t has the label `names[ids[t]]`, or none where its id is -1.

    With `within`, only the tokens of that subcorpus have ids, and the others no label.
    With the corpus's `tokens`, the ids are those of its types, and a token has its type's label.
    """

    ids: Ints
    names: pl.Series
    within: Subcorpus | None = None
    tokens: Ints | None = None

    @classmethod
    def of_labels(cls, labels: pl.Series | Sequence[str | None]) -> Layer:
        """From each token's label as text."""
        labels = pl.Series(labels, dtype=pl.String)
        ids = labels.rank("dense").fill_null(0).to_numpy().astype(np.int32) - 1
        return cls(ids, labels.drop_nulls().unique().sort())

    def at(self, positions: Ints) -> Ints:
        """(n,) the label id at each position, or -1."""
        if self.tokens is not None:
            return self.ids[self.tokens[positions]]
        if self.within is None:
            return self.ids[positions]
        places = self.within.locate(positions)
        return np.where(places < 0, -1, self.ids[places])

    def of(self, subcorpus: Subcorpus) -> Layer:
        """The labels of a subcorpus, by place."""
        is_whole = self.within is None and self.tokens is None
        ids = subcorpus.take(self.ids) if is_whole else self.at(subcorpus.positions)
        return Layer(ids, self.names)
