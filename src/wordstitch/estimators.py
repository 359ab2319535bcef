"""A scikit-learn transformer from texts to vectors."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from wordstitch.arrays import Array, Floats
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.errors import InputError
from wordstitch.model import Model, learn, load, word_vectors
from wordstitch.numeric.similarity import unit_rows
from wordstitch.options import require_choice
from wordstitch.parallel.workers import start_workers
from wordstitch.readers.formats import InputOptions
from wordstitch.readers.reading import Reading
from wordstitch.text.options import TokenOptions
from wordstitch.text.tokenizer import Tokenizer, are_words
from wordstitch.text.tokens import Tokens
from wordstitch.vectors.space import Space
from wordstitch.vectors.spelling import Spelling
from wordstitch.vectors.word_vectors import compute_sif_weights

__all__ = ["TextVectorizer"]

# A pickle of release 0a1db14 imports this module first, and then these under their names of then.
sys.modules["wordstitch.corpus.tokenizer"] = sys.modules[Tokenizer.__module__]
sys.modules["wordstitch.corpus.options"] = sys.modules[TokenOptions.__module__]

Texts = Iterable[str] | Iterable[list[str]]


class TextVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns each text, or list of tokens, into the weighted mean of its words' unit vectors.

    Args:
        model: A model or its path. Without one, `fit` learns vectors from its own texts.
        method: As for `wordstitch.learn`, like `dim`; both are ignored if `model` is given.
        weighting: `frequency` weighs a word by 0.001 / (0.001 + its share of the corpus), after
            Arora, Liang and Ma (2017); `uniform` weighs all alike.
        norm: `l2` scales each row to unit length, as a regularised classifier expects; None
            keeps the mean, which is shorter for a longer text.
        options: Further options of `wordstitch.learn`.

    A fitted transformer holds its vectors itself, so it can be pickled and needs no folder.
    """

    def __init__(
        self,
        model: Model | str | os.PathLike[str] | None = None,
        *,
        method: str = "blend",
        dim: int | None = None,
        weighting: Literal["frequency", "uniform"] = "frequency",
        norm: Literal["l2"] | None = "l2",
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.model = model
        self.method = method
        self.dim = dim
        self.weighting = weighting
        self.norm = norm
        self.options = options

    def fit(self, X: Texts, y: object = None) -> Self:
        require_choice("weighting", self.weighting, ("frequency", "uniform"))
        require_choice("norm", self.norm, ("l2", None))
        if self.model is None:
            settings: dict[str, Any] = {"method": self.method, "dim": self.dim, "parts": "vectors"}
            model = learn(iter(_texts(X)), **(settings | dict(self.options or {})))
        else:
            model = self.model if isinstance(self.model, Model) else load(self.model)
        vectors = word_vectors(model)
        space = vectors.space
        self.tokenizer_ = vectors.tokenizer
        self.space_ = Space(space.vocabulary, np.array(space.vectors), np.array(space.oov_vector))
        self.spelling_ = Spelling(self.space_)
        return self

    def fit_transform(self, X: Texts, y: object = None) -> Floats:
        texts = _texts(X)  # A generator can be read only once.
        return self.fit(texts).transform(texts)

    def transform(self, X: Texts) -> Floats:
        """A float32 row per text; zeros for an empty one."""
        check_is_fitted(self)
        texts = _texts(X)
        sums, before = np.zeros((len(texts), self.space_.dim + 1), np.float32), 0
        for shard in _tokenized(texts, self.tokenizer_):
            # A long text goes on in the next shard, before the first text that opens there.
            places = np.arange(len(shard.ids))
            owners = before + np.searchsorted(shard.document_starts, places, side="right") - 1
            before += len(shard.document_starts)
            if len(places):
                uses = csr_array(
                    (np.ones(len(places), np.float32), (owners - owners[0], shard.ids))
                )
                sums[owners[0] : owners[-1] + 1] += uses @ self._weighted(shard)[: uses.shape[1]]
        means = sums[:, :-1] / np.where(sums[:, -1:] > 0, sums[:, -1:], 1)
        return unit_rows(means) if self.norm else means

    def _weighted(self, shard: Tokens) -> Floats:
        """Each type's unit vector and then a one, both times its weight: none for punctuation."""
        vocabulary = self.space_.vocabulary
        rows = vocabulary.ids(shard.types)
        vectors, weights = self.space_.vectors[rows], are_words(shard.types).to_numpy() * 1.0
        if len(unknown := np.flatnonzero(rows < 0)):
            words = shard.types.gather(unknown)
            self.spelling_.warn_of_unknown(words.filter(words.str.contains(r"\pL")).unique().sort())
            vectors[unknown] = self.spelling_.guess(words)
        if self.weighting == "frequency":
            weights *= compute_sif_weights(vocabulary, shard.types)
        return np.column_stack([unit_rows(vectors), np.ones(len(rows))]) * weights[:, None]

    def get_feature_names_out(self, input_features: object = None) -> Array:
        check_is_fitted(self)
        return np.array([f"wordstitch{axis}" for axis in range(self.space_.dim)], object)

    def __getstate__(self) -> dict[str, Any]:
        """Plain data, which names no class that may move. A model's path stands for the model."""
        state = dict(super().__getstate__())
        if isinstance(self.model, Model):
            state["model"] = str(self.model.path)
        if state.pop("spelling_", None):
            space = self.space_
            words = space.vocabulary.words.to_list(), np.array(space.vocabulary.counts)
            state["tokenizer_"] = self.tokenizer_.record()
            state["space_"] = (*words, space.vectors, space.oov)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if isinstance(state.get("space_"), tuple):
            words, counts, *vectors = state["space_"]
            space = Space(Vocabulary(pl.Series("word", words, pl.String), counts), *vectors)
            state = state | {
                "tokenizer_": Tokenizer.from_record(state["tokenizer_"]),
                "space_": space,
            }
        # A pickle without `norm` may feed a classifier that was fitted on unscaled rows.
        super().__setstate__({"norm": None} | state)
        if "space_" in state:
            self.spelling_ = Spelling(self.space_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _tokenized(texts: list[Any], tokenizer: Tokenizer) -> Iterator[Tokens]:
    with start_workers() as workers:
        yield from Reading(iter(texts), InputOptions(), tokenizer).tokens(workers)


def _texts(given: Texts) -> list[Any]:
    if isinstance(given, str | bytes) or hasattr(given, "columns"):
        raise InputError(f"Give a list or one column of texts, not a {type(given).__name__}.")
    return list(given)
