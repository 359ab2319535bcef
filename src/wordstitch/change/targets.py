"""What `changes` tests: words by their type ids, and other queries by the ids after those."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.errors import OptionError, UnknownWordError
from wordstitch.parallel.workers import Workers
from wordstitch.query.lists import read_queries
from wordstitch.query.matches import Matches

Words = str | os.PathLike[str] | Iterable[str]
ABSENT = "not in the corpus"


@dataclass(frozen=True)
class Targets:
    """`faults` say why a listed entry has no uses."""

    corpus: Corpus
    pooled: list[Matches] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)

    def enter(self, typed: list[str], search: Callable[[str], Matches]) -> Ints:
        """(n,) the id of each query, or -1. They do not depend on the order of the list."""
        vocabulary = self.corpus.vocabulary
        keys = pl.Series(self.corpus.tokenizer.keys(typed), dtype=pl.String)
        ids = vocabulary.ids(keys).astype(np.int64)
        for at in sorted(np.flatnonzero(ids < 0), key=typed.__getitem__):
            if typed[at].isascii() and typed[at].isalpha():
                continue
            try:
                matches = search(typed[at])
            except UnknownWordError:
                continue
            except OptionError as error:  # One bad line must not cost a long list its run.
                self.faults[typed[at]] = str(error).splitlines()[0]
                continue
            if len(matches):
                ids[at] = len(vocabulary) + len(self.pooled)
                self.pooled.append(matches)
        return ids

    def each(self, ids: Ints, workers: Workers) -> Iterator[Matches]:
        """Yield the uses of each of (n,) ascending ids."""
        corpus, n_types = self.corpus, len(self.corpus.vocabulary)
        words = ids[ids < n_types]
        for word, at in zip(words.tolist(), corpus.index.each(words, workers.map), strict=True):
            yield Matches.of_tokens(corpus, at, word)
        yield from (self.pooled[number - n_types] for number in ids[ids >= n_types])


def listed_queries(words: Words) -> list[str]:
    """Queries as given; from a file, the first column of each line."""
    if isinstance(words, str | os.PathLike):
        return read_queries(Path(words).expanduser())
    listed = list(words) if isinstance(words, Iterable) else []
    if not listed or not all(isinstance(word, str) and word.strip() for word in listed):
        raise OptionError(f"words needs a file or a list of words, not {words!r}.")
    return list(dict.fromkeys(listed))
