"""A word's senses as a user teaches them, by a few quotations or cue words each.

A use takes the nearest centroid among à la carte vectors (Khodak et al. 2018). The centroids start
at the examples, and self-training draws them toward the corpus's own uses (after Yarowsky 1995).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import softmax

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.errors import InputError, UnknownWordError, warn
from wordstitch.numeric.kmeans import one_hot
from wordstitch.numeric.ragged import bounds_of, spread_sample
from wordstitch.numeric.similarity import dot_products, unit_rows
from wordstitch.parallel.blas import one_blas_thread
from wordstitch.parallel.workers import even_slices
from wordstitch.senses.a_la_carte import ALaCarte
from wordstitch.text.tokens import tokenize
from wordstitch.vectors.tokens.uses import UseFeatures

DOUBTFUL = -1

# Tuned on five words of CoarseWSD-20: the `tuning` half of benchmarks/senses_taught.py.
_WINDOW = 40  # Tokens on each side of a use.
_KINSHIP = 3  # A context word weighs exp(this times its cosine with the taught word).
_TOPIC_WEIGHT = 0.4  # Of the plain SIF vector, beside the à la carte vector's 1.
_TEMPERATURE = 0.07  # Turns cosines into log odds.
_ROUNDS = 3
_CORPUS_WEIGHT, _HALFWAY_USES = 1.25, 5  # Beside the examples' 1; so many uses earn half of it.
_SURE = 0.55  # A use whose likeliest sense has less probability is doubtful.
_SAMPLED_USES = 2000  # Of the corpus, for self-training.
_BATCH = 2048  # Uses encoded at once, which bounds the memory.
# A use is a quoted one if the tokens within this reach agree, and the quotation gives so many.
_QUOTED_REACH, _LEAST_QUOTED = 10, 4


class Example(NamedTuple):
    """A row of a lesson. `text` is a quotation if it holds the word, and else cue words.

    `place` is where the row stands, for messages: `senses.csv, line 2`.
    """

    sense: str
    text: str
    place: str = ""


@dataclass(frozen=True)
class _Encoder:
    """Uses of one word as unit vectors: the topic, and then the à la carte vector."""

    features: UseFeatures
    a_la_carte: ALaCarte

    def uses(self, tokens: Ints, bounds: Ints, positions: Ints) -> Floats:
        """(n_uses, 2 * dim); zero for a use with no known word around it."""
        return self._joined(self.features.vectors(tokens, bounds, positions))

    def cues(self, rows: Ints) -> Floats:
        """(1, 2 * dim) for a use among the words at (n,) rows of the space, in no order."""
        encoder = self.features.encoder
        features = np.zeros((1, len(self.a_la_carte.origin)), np.float32)
        features[0, : self.features.topic_dim] = unit_rows(
            encoder.weights[rows] @ encoder.centred[rows]
        )
        return self._joined(features)

    def _joined(self, features: Floats) -> Floats:
        topics = _TOPIC_WEIGHT * features[:, : self.features.topic_dim]
        joined = np.hstack([topics, unit_rows(self.a_la_carte.vectors(features))])
        return unit_rows(joined * features.any(axis=1, keepdims=True))


@dataclass(frozen=True)
class TaughtSenses:
    """A classifier of one word's uses. No sense is favoured for being common.

    Attributes:
        names: In the lesson's order.
        centroids: (n_senses, 2 * dim) unit vectors.
        quoted: (n_quoted, 2 * reach) the types around the word in each quotation, or -1.
        quoted_senses: (n_quoted,).
    """

    names: list[str]
    encoder: _Encoder
    centroids: Floats
    quoted: Ints
    quoted_senses: Ints

    def probabilities(self, tokens: Ints, bounds: Ints, positions: Ints) -> Floats:
        """(n_uses, n_senses) for the word at (n_uses,) positions. Contexts stay within `bounds`.

        A use that the lesson quotes is certain of the sense that it was given.
        """
        found = np.empty((len(positions), len(self.names)))
        with one_blas_thread():
            for at in even_slices(len(positions), _BATCH):
                uses = self.encoder.uses(tokens, bounds, positions[at])
                found[at] = softmax(uses @ self.centroids.T / _TEMPERATURE, axis=1)
                around = self.encoder.features.around(tokens, bounds, positions[at], _QUOTED_REACH)
                for types, sense in zip(self.quoted, self.quoted_senses, strict=True):
                    is_quoted = ((around == types) | (types < 0)).all(axis=1)
                    found[at][is_quoted] = np.arange(len(self.names)) == sense
        return found

    def assign(self, tokens: Ints, bounds: Ints, positions: Ints, force: bool = False) -> Ints:
        """(n_uses,) places in `names`; `DOUBTFUL` where no sense is clear, unless `force`."""
        found = self.probabilities(tokens, bounds, positions)
        return np.where(force | (found.max(axis=1) >= _SURE), found.argmax(axis=1), DOUBTFUL)


def teach_senses(
    word: str,
    examples: Sequence[Example],
    corpus: Corpus,
    features: UseFeatures,
    a_la_carte: ALaCarte,
) -> TaughtSenses:
    """The classifier for a word as it was typed. `features` are the corpus's `sense_features`."""
    type_id = _taught_type(word, examples, corpus)
    names = list(dict.fromkeys(example.sense.strip() for example in examples))
    senses = np.array([names.index(example.sense.strip()) for example in examples])
    encoder = _Encoder(_favouring_kin(features, type_id), a_la_carte)
    texts = tokenize([example.text for example in examples], corpus.tokenizer).words_by_document()
    _require_consistent(word, examples, texts)
    ids = corpus.vocabulary.ids(pl.Series([*chain(*texts)], dtype=pl.String))
    pieces = np.split(ids, bounds_of([*map(len, texts)])[1:-1])
    seeds, quoted = [], []
    with one_blas_thread():
        for example, text, tokens, sense in zip(examples, texts, pieces, senses, strict=True):
            seeds.append(_seed(example, text, tokens, type_id, encoder))
            positions, bounds = np.flatnonzero(tokens == type_id), bounds_of([len(tokens)])
            around = features.around(tokens, bounds, positions, _QUOTED_REACH)
            quoted += [[sense, *row] for row in around if (row >= 0).sum() >= _LEAST_QUOTED]
        _require_evidence(examples, senses, np.any(seeds, axis=1))
        sample = spread_sample(corpus.index.positions(type_id), _SAMPLED_USES)
        uses = encoder.uses(corpus.tokens, corpus.paragraphs, sample)
        centroids = _self_train(unit_rows(one_hot(senses) @ np.stack(seeds)), uses)
    table = np.array(quoted, np.int64).reshape(-1, 1 + 2 * _QUOTED_REACH)
    # Where a use matches two quotations, the fuller one is applied last and so decides.
    table = table[np.argsort((table >= 0).sum(axis=1), kind="stable")]
    return TaughtSenses(names, encoder, centroids, table[:, 1:], table[:, 0])


def _favouring_kin(features: UseFeatures, type_id: int) -> UseFeatures:
    """A word's vector mixes its senses, so the words near it are those that tell them apart."""
    weights, row = features.encoder.weights, features.rows[type_id]
    if row >= 0:
        weights = weights * np.exp(_KINSHIP * dot_products(features.sides, features.sides[row]))
    return replace(features, encoder=replace(features.encoder, weights=weights), window=_WINDOW)


def _seed(
    example: Example, text: list[str], tokens: Ints, type_id: int, encoder: _Encoder
) -> Floats:
    """(2 * dim,) the unit vector of an example, or zeros. Its words are `text` and `tokens`."""
    positions, rows = np.flatnonzero(tokens == type_id), encoder.features.rows[tokens]
    if len(positions):
        vectors = encoder.uses(tokens, bounds_of([len(tokens)]), positions)
    else:
        vectors = encoder.cues(rows[rows >= 0])
    unknown = [word for word, row in zip(text, rows, strict=True) if row < 0 and word.isalpha()]
    if vectors.any() and unknown and not len(positions):
        warn(f"{_where(example)}the cue word {unknown[0]!r} has no vector, and is passed over.")
    return unit_rows(vectors.sum(axis=0))


def _self_train(seeds: Floats, uses: Floats) -> Floats:
    """Soft EM from (n_senses, dim) unit seeds over (n_uses, dim) uses, anchored to the seeds.

    The senses' shares, and a background at the mean use, keep a common or an untaught sense from
    swamping the centroid of a rare one.
    """
    uses = uses[uses.any(axis=1)]
    background = uses @ unit_rows(uses.sum(axis=0)) / _TEMPERATURE
    centroids, log_shares = seeds, np.zeros(len(seeds))
    for _ in range(_ROUNDS if len(uses) else 0):
        scores = np.column_stack([uses @ centroids.T / _TEMPERATURE + log_shares, background])
        memberships = softmax(scores, axis=1)[:, :-1]
        sizes = memberships.sum(axis=0)
        log_shares = np.log((sizes + 1) / (sizes + 1).sum())
        pull = _CORPUS_WEIGHT * sizes / (sizes + _HALFWAY_USES)
        centroids = unit_rows(seeds + pull[:, None] * unit_rows(memberships.T @ uses))
    return centroids.astype(np.float32)


def _taught_type(word: str, examples: Sequence[Example], corpus: Corpus) -> int:
    where = _where(examples[0]) if examples else ""
    try:
        type_id = corpus.type_id(word)
    except UnknownWordError as error:
        raise InputError(f"{where}{error}") from error
    if not corpus.vocabulary.is_word[type_id]:
        raise InputError(f"{where}{word!r} has no senses: it is punctuation. Remove its rows.")
    for example in examples:
        if not example.sense.strip() or not example.text.strip():
            raise InputError(
                f"{_where(example)}a row for {word!r} is incomplete. Give the name of a sense, and "
                "a quotation or a few cue words."
            )
    if len({example.sense.strip() for example in examples}) < 2:
        raise InputError(
            f"{where}{word!r} needs two senses or more to tell apart. Add an example of another, "
            "which may be named `other`."
        )
    return type_id


def _require_consistent(word: str, examples: Sequence[Example], texts: list[list[str]]) -> None:
    firsts: dict[tuple[str, ...], Example] = {}
    for example, text in zip(examples, texts, strict=True):
        first = firsts.setdefault(tuple(text), example)
        if first.sense.strip() != example.sense.strip():
            raise InputError(
                f"{_where(example)}{example.text[:60]!r} teaches {word!r} as {example.sense!r}, "
                f"but {first.place or 'an earlier row'} has it as {first.sense!r}. Remove one."
            )


def _require_evidence(examples: Sequence[Example], senses: Ints, is_usable: Bools) -> None:
    for at in np.flatnonzero(~is_usable).tolist():
        example = examples[at]
        cause = f"{_where(example)}no word of {example.text[:60]!r} can tell a sense in this model"
        if not is_usable[senses == senses[at]].any():
            raise InputError(
                f"{cause}, which leaves {example.sense!r} with no example. Give a longer "
                "quotation, or cue words that are common in the corpus."
            )
        warn(f"{cause}, so the row is passed over.")


def _where(example: Example) -> str:
    return f"{example.place}: " if example.place else ""
