"""Linear maps from keyed and dense features, and their training in minibatches."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordstitch.arrays import Array, Bools, Floats, Ints
from wordstitch.numeric.hashing import find_keys, key_table
from wordstitch.numeric.optimisers import Adam
from wordstitch.numeric.ragged import bounds_of, ranges
from wordstitch.parallel.kernel import vector_kernel
from wordstitch.syntax.taught.records import Linear

_MOST_EPOCHS = 60  # A tiny lesson is learned long before the fewest steps are over.
_MOST_BATCHES = 64  # In an epoch. Each step visits all weights, so large lessons get large batches.


class Features(NamedTuple):
    """(n_templates, n) keys, and (n, dim) float32 values."""

    keys: Array
    dense: Floats

    @classmethod
    def joined(cls, pieces: Sequence[Features]) -> Features:
        return cls(np.hstack([p.keys for p in pieces]), np.vstack([p.dense for p in pieces]))

    def at(self, places: Ints) -> Features:
        return Features(self.keys[:, places], self.dense[places])


def linear_scores(model: Linear, features: Features) -> Floats:
    """(n, n_outputs) float32."""
    scores = features.dense @ model.dense
    rows = find_keys(key_table(model.keys), model.keys, features.keys)
    _gather(scores, np.array(model.sparse), rows)
    return scores


class LinearTrainer:
    """Adam with dropout of features: call `forward` and then `backward` for each minibatch."""

    def __init__(
        self,
        features: Features,
        n_outputs: int,
        key_dropout: float,
        dense_dropout: float,
        rng: np.random.Generator,
    ) -> None:
        keys, rows = np.unique(features.keys, return_inverse=True)
        self._rows, self._dense = rows.reshape(features.keys.shape).astype(np.int32), features.dense
        self._weights = np.zeros((len(keys) + 1 + self._dense.shape[1], n_outputs), np.float32)
        self.model = Linear(keys, self._weights[: len(keys) + 1], self._weights[len(keys) + 1 :])
        self._adam, self._grad = Adam(self._weights), np.zeros_like(self._weights)
        self._rng, self._key_dropout, self._dense_dropout = rng, key_dropout, dense_dropout

    def forward(self, places: Ints) -> Floats:
        """(n_places, n_outputs) scores of some of the items."""
        rows, dense = self._rows.take(places, axis=1), self._dense[places]
        rows[~survivors(rows.shape, self._key_dropout, self._rng)] = len(self.model.keys)
        dense *= survivors(dense.shape, self._dense_dropout, self._rng)
        dense *= (1 - self._key_dropout) / (1 - self._dense_dropout)
        self._batch, scores = (rows, dense), dense @ self.model.dense
        _gather(scores, self.model.sparse, rows)
        return scores / (1 - self._key_dropout)

    def backward(self, grad: Floats, rate: float, penalty: float) -> None:
        """Step down the gradient of those scores, and of an L2 `penalty` on the weights."""
        (rows, dense), absent = self._batch, len(self.model.keys)
        np.multiply(self._weights, penalty, out=self._grad)
        _scatter(self._grad, rows, grad)
        self._grad[absent + 1 :] += dense.T @ grad
        self._adam.step(self._grad, rate)
        self._weights[absent] = 0


class Schedule(NamedTuple):
    """`batch_size` counts tokens. A small lesson gets more epochs, to reach the `fewest_steps`."""

    batch_size: int
    epochs: int
    fewest_steps: int


class Step(NamedTuple):
    """One minibatch.

    Attributes:
        places, bounds: (n_tokens,) its tokens, and (n_sentences + 1,) its sentences among them.
        share: Its share of an epoch, by which to scale a penalty.
        left: The share of the steps that are left, by which to scale the rate.
    """

    places: Ints
    bounds: Ints
    share: float
    left: float


def minibatches(bounds: Ints, schedule: Schedule, rng: np.random.Generator) -> Iterator[Step]:
    """Random batches of the sentences with these (n_sentences + 1,) bounds; there must be one."""
    n_sentences = len(bounds) - 1
    n_batches = min(-(-int(bounds[-1]) // schedule.batch_size), n_sentences, _MOST_BATCHES)
    n_steps = max(schedule.epochs * n_batches, min(schedule.fewest_steps, _MOST_EPOCHS * n_batches))
    for step in range(n_steps):
        if step % n_batches == 0:
            batches = np.array_split(rng.permutation(n_sentences), n_batches)
        starts, stops = bounds[batches[step % n_batches]], bounds[batches[step % n_batches] + 1]
        places = ranges(starts, stops)[1]
        yield Step(places, bounds_of(stops - starts), 1 / n_batches, 1 - step / n_steps)


def survivors(shape: tuple[int, ...], dropout: float, rng: np.random.Generator) -> Bools:
    """A dropout mask. A random byte for each entry is fine enough, and quicker than a float."""
    size = math.prod(shape)
    draws = rng.bit_generator.random_raw(size // 8 + 1).view(np.uint8)
    return draws[:size].reshape(shape) >= round(dropout * 256)


@vector_kernel
def _gather(scores: Floats, weights: Floats, rows: Ints) -> None:
    for at in range(rows.shape[1]):
        for template in range(len(rows)):
            row = rows[template, at]
            if row < len(weights) - 1:
                for k in range(np.uint64(scores.shape[1])):
                    scores[at, k] += weights[row, k]


@vector_kernel
def _scatter(totals: Floats, rows: Ints, grad: Floats) -> None:
    for at in range(rows.shape[1]):
        for template in range(len(rows)):
            row = rows[template, at]
            for k in range(np.uint64(grad.shape[1])):
                totals[row, k] += grad[at, k]
