"""The words nearest to anything that has a vector: a word, a query's matches, or a sum of them."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from wordstitch.arrays import Floats
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.errors import OptionError, UnknownWordError, counted, warn
from wordstitch.numeric.similarity import unit_rows
from wordstitch.query.matches import Matches
from wordstitch.query.syntax import Query, query_name, query_texts
from wordstitch.query.word_list import word_list
from wordstitch.vectors.space import ranked_words
from wordstitch.vectors.word_vectors import WordVectors
lazy from wordstitch.query.collocation import shared_contexts
lazy from wordstitch.query.search import uses_of
lazy from wordstitch.senses.inventory import SenseInventory

Operand = Query | Floats | Sequence[float]

_FEW_USES = 20  # A vector from fewer contexts is mostly noise.
_SAMPLED_USES = 5000


class Point(NamedTuple):
    """A (dim,) vector, the rows of the words that it stands for, and its query if any."""

    vector: Floats
    own: list[int]
    name: str | None = None


@dataclass(frozen=True)
class Neighbourhood:
    """A model's main space, as the whole corpus uses it or as it is used `within` a subcorpus."""

    vectors: WordVectors
    search: Callable[[Query], Matches]
    senses: Callable[[], SenseInventory]
    within: Subcorpus | None = None

    def point(self, operand: Operand) -> Point:
        """A word has its own vector. Other matches get one from their contexts, à la carte."""
        vectors, space = self.vectors, self.vectors.space
        if isinstance(operand, Iterable) and not isinstance(operand, str | bytes | np.ndarray):
            operand = list(operand)  # type: ignore[assignment]
        if _is_vector(operand):
            return Point(_checked_vector(operand, space.dim), [])
        texts = query_texts(operand)  # type: ignore[arg-type]
        name = query_name(texts)
        if self.within is None and len(texts) == 1 and self._is_word(texts[0]):
            row = vectors.row(texts[0])
            return Point(space.vectors[row], [row], name)
        uses = self.search(texts).within(self.within)
        place = "the corpus" if self.within is None else "the chosen documents"
        if not len(uses):
            raise UnknownWordError(f"{name!r} has no vector: it has no match in {place}.")
        own = self._own_rows(uses)
        is_whole_word = own and uses.type_id is not None
        if is_whole_word and len(uses) == space.vocabulary.counts[own[0]]:
            return Point(space.vectors[own[0]], own, name)
        if len(uses) < _FEW_USES:
            warn(
                f"The vector of {name!r} rests on {counted(len(uses), 'use')} in {place}: too few."
            )
        return Point(self.senses().vector_of(uses.spread(_SAMPLED_USES)), own, name)

    def combined(self, positive: Sequence[Operand], negative: Sequence[Operand]) -> Point:
        """The sum of the unit vectors of the positive, less those of the negative (3CosAdd)."""
        if not positive and not negative:
            raise OptionError("Give a word, a vector, or `positive` and `negative` ones.")
        points = [self.point(operand) for operand in [*positive, *negative]]
        if len(points) == 1 and positive:
            return points[0]
        signs = np.repeat(np.array([1, -1], np.float32), [len(positive), len(negative)])
        total = (signs[:, None] * unit_rows(np.array([one.vector for one in points]))).sum(axis=0)
        return Point(total, [row for point in points for row in point.own])

    def nearest(self, point: Point, top: int) -> pl.DataFrame:
        """`word, score, count`. In a subcorpus: of the words that it uses, counted there."""
        space = self.vectors.space
        if self.within is None:
            return space.nearest(point.vector, top, point.own)
        present = word_list(space.vocabulary, self.vectors.corpus, self.within)
        present = present.filter(pl.col("count") >= self.vectors.options["min_count"])
        rows = space.vocabulary.ids(present["word"])
        excluded = np.flatnonzero(np.isin(rows, point.own)).tolist()
        words = Vocabulary.from_table(present)
        return ranked_words(words, space.cosines(point.vector)[rows], top, excluded)

    def explained(self, rows: pl.DataFrame, query: Operand | None) -> pl.DataFrame:
        """The rows of a query's neighbours, with the `contexts` that each shares with it."""
        if query is None or _is_vector(query):
            raise OptionError("--explain needs one query, as a vector has no contexts of its own.")
        uses = self.search(query).within(self.within)  # type: ignore[arg-type]
        ids = uses.corpus.vocabulary.ids(rows["word"]).tolist()
        others = (uses_of(uses.corpus, word).within(self.within) for word in ids)
        contexts = pl.Series(shared_contexts(uses, others), dtype=pl.List(pl.String))
        return rows.with_columns(contexts=contexts)

    def similarity(self, first: Operand, second: Operand) -> pl.DataFrame:
        """The one row `word, other, score`."""
        points = self.point(first), self.point(second)
        one, other = unit_rows(np.array([point.vector for point in points]))
        row = *(point.name for point in points), round(float(np.clip(one @ other, -1, 1)), 6)
        schema = {"word": pl.String, "other": pl.String, "score": pl.Float64}
        return pl.DataFrame([row], schema, orient="row")

    def is_pattern(self, text: str) -> bool:
        """Whether it is no word but can match. A misspelled word raises."""
        return not self._is_word(query_texts(text)[0]) and self.search(text) is not None

    def _is_word(self, text: str) -> bool:
        return self.vectors.corpus is None or self.vectors.is_token(text)

    def _own_rows(self, uses: Matches) -> list[int]:
        words = uses.corpus.vocabulary.words.gather(uses.own_types())
        rows = self.vectors.space.vocabulary.ids(words)
        return rows[rows >= 0].tolist()


def operands(given: Any) -> list[Operand]:
    """`positive` or `negative` as a list: gensim also takes a lone word or vector."""
    if given is None:
        return []
    is_lone = isinstance(given, str) or not isinstance(given, Iterable)
    return [given] if is_lone or (_is_vector(given) and np.ndim(given) == 1) else list(given)


def _is_vector(operand: Any) -> bool:
    if isinstance(operand, np.ndarray):
        return operand.dtype.kind in "fiu"
    return isinstance(operand, list) and all(isinstance(n, numbers.Real) for n in operand or [""])


def _checked_vector(operand: Any, dim: int) -> Floats:
    vector = np.asarray(operand, np.float32)
    if vector.shape != (dim,):
        raise OptionError(f"A vector of this model has the shape ({dim},), not {vector.shape}.")
    if not np.isfinite(vector).all() or not vector.any():
        raise OptionError("The vector has no direction: it is all zeros, or holds NaN or infinity.")
    return vector
