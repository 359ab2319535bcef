"""Words with their vectors, and the search for neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from wordstitch.arrays import Floats, Ints
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.errors import counted, warn
from wordstitch.numeric.similarity import contenders, dot_products, row_lengths, top_k, unit_rows
from wordstitch.store.part import RESTORE, Part, PartKind
from wordstitch.store.part_writer import PartWriter

VECTORS = PartKind("vectors", 1, "Learn it again with vectors among its --parts.")
RARE_WORDS = 1000  # The last words of a space, which stand for the words that it lacks.
_SIF_SMOOTHING = 0.001  # The paper's a: a word with this share of the text weighs a half.


@dataclass(frozen=True)
class Contexts:
    """The other side of a factorisation: (contexts + 1, positions, dim), the last row for OOV."""

    vocabulary: Vocabulary
    vectors: Floats


@dataclass(frozen=True)
class Smoothing:
    """LR-MVL's way from smooths to states: `projections` is (2 sides, rates, dim, dim)."""

    rates: Floats
    projections: Floats


@dataclass(frozen=True)
class Space:
    """Row i of `vectors`, float32 of shape (words, dim), belongs to word i of `vocabulary`.

    The spectral methods also learn `oov`, one vector for all other words, and the next two fields.
    `form_pairs` is `first, second, chance` of the rows that `blend` pooled as forms of one word,
    and `unpooled` the commonest words' unit vectors from before that, as float16.
    """

    vocabulary: Vocabulary
    vectors: Floats
    oov: Floats | None = None
    contexts: Contexts | None = None
    smoothing: Smoothing | None = None
    form_pairs: pl.DataFrame | None = None
    unpooled: Floats | None = None

    @classmethod
    def from_part(cls, part: Part) -> Self:
        """The space that `write` stored."""
        oov = part.array("oov_vector") if "oov_vector" in part else None
        contexts = smoothing = None
        if "context_words" in part:
            words = Vocabulary.from_table(part.table("context_words"))
            contexts = Contexts(words, _read_vectors(part, "context_vectors"))
        if "state_rates" in part:
            smoothing = Smoothing(part.array("state_rates"), part.array("state_projections"))
        vocabulary = Vocabulary.from_table(part.table("words"))
        form_pairs = part.table("form_pairs") if "form_pairs" in part else None
        unpooled = _read_vectors(part, "unpooled_vectors") if "unpooled_vectors" in part else None
        vectors = _read_vectors(part, "vectors")
        return cls(vocabulary, vectors, oov, contexts, smoothing, form_pairs, unpooled)

    def write(self, writer: PartWriter) -> None:
        """Store the words, the vectors, and whichever other fields the method learned."""
        writer.table("words", self.vocabulary.table())
        writer.array("vectors", self.vectors)
        if self.oov is not None:
            writer.array("oov_vector", self.oov)
        if self.contexts is not None:
            writer.table("context_words", self.contexts.vocabulary.table())
            writer.array("context_vectors", self.contexts.vectors)
        if self.smoothing is not None:
            writer.array("state_rates", self.smoothing.rates)
            writer.array("state_projections", self.smoothing.projections)
        if self.form_pairs is not None:
            writer.table("form_pairs", self.form_pairs)
        if self.unpooled is not None:
            writer.array("unpooled_vectors", self.unpooled)

    @cached_property
    def oov_vector(self) -> Floats:
        """The vector of a word about which nothing is known: learned, or the rare words' mean."""
        return self.vectors[-RARE_WORDS:].mean(axis=0) if self.oov is None else self.oov

    @property
    def dim(self) -> int:
        return self.vectors.shape[1]

    @cached_property
    def unit_vectors(self) -> Floats:
        """(n_words, dim) the vectors at length 1."""
        return unit_rows(self.vectors)

    @cached_property
    def _lengths(self) -> Floats:
        return row_lengths(self.vectors)

    def cosines(self, query: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """The cosine with a (dim,) query of every word, or of some rows."""
        products = dot_products(self.vectors[rows], _direction(query))
        return np.clip(products / self._lengths[rows], -1, 1)

    def nearest(self, query: Floats, top: int, exclude: Sequence[int] = ()) -> pl.DataFrame:
        """`word, score, count` of the `top` words by cosine with a (dim,) query.

        BLAS, whose last digits vary with its threads, only picks the words that could be among
        them. The margin is twice the most that two float32 sums of `dim` terms can differ by.
        """
        if not 0 < top < len(self.vectors) // 2:
            return ranked_words(self.vocabulary, self.cosines(query), top, exclude)
        rough = self.vectors @ _direction(query) / self._lengths
        rough[list(exclude)] = -np.inf
        rows = contenders(rough, top, 2 * (self.dim + 4) * float(np.finfo(np.float32).eps))
        rows = rows[rough[rows] > -np.inf]
        scores = self.cosines(query, rows)
        best = top_k(scores, top)
        return _scored(self.vocabulary, rows[best], scores[best])


def _read_vectors(part: Part, name: str) -> Floats:
    """Return the array `name`, or raise `ModelError` if any of its rows was zeroed.

    Only the first column is read unless it has a zero. The checksum then decides, since a valid
    syntactic or context vector can be zero.
    """
    vectors, file_name = part.array(name), f"{name}.npy"
    if not vectors[..., :1].all():
        part.verify_file(file_name)
        if name == "vectors" and part.path.name == VECTORS.name and "options" in part.facts:
            _check_main_vectors(part, vectors)
    return vectors


def _check_main_vectors(part: Part, vectors: Floats) -> None:
    """Report zero rows in a model's main vectors that no checksum showed to be damage.

    Learning writes none. Release 0a1db14 did, for a word with no context, and stored no checksums.
    """
    zero_count = len(vectors) - int(vectors.any(axis=1).sum())
    if 2 * zero_count > len(vectors):
        raise part.damaged("vectors.npy")
    if zero_count:
        warn(
            f"{part.path / 'vectors.npy'} has {counted(zero_count, 'zero row')}: either those "
            f"words had no context, or the file is damaged. {RESTORE}"
        )


def _direction(query: Floats) -> Floats:
    return unit_rows(query[None])[0].astype(np.float32)


def sif_weights(shares: Floats) -> Floats:
    """(n,) SIF weights, a / (a + p(word)), of words' (n,) shares of the text.

    This is the smooth inverse frequency of Arora, Liang and Ma (2017).
    """
    return _SIF_SMOOTHING / (_SIF_SMOOTHING + shares)


def ranked_words(
    vocabulary: Vocabulary, scores: Floats, top: int, exclude: Sequence[int] = ()
) -> pl.DataFrame:
    """The rows `word, score, count` of the best words by (n_words,) scores."""
    best = top_k(scores, top, exclude)
    return _scored(vocabulary, best, scores[best])


def _scored(vocabulary: Vocabulary, rows: Ints, scores: Floats) -> pl.DataFrame:
    """From lists: polars imports `numpy.ma` to read an array, which a short query would feel."""
    places = pl.Series(rows.tolist(), dtype=pl.Int64)
    rounded = pl.Series("score", scores.astype(np.float64).round(6).tolist(), pl.Float64)
    counts = pl.Series("count", vocabulary.counts[rows].tolist(), pl.Int64)
    return pl.DataFrame([vocabulary.words.gather(places).alias("word"), rounded, counts])
