"""Seeded minibatch training of the network, stopped early when held-out loss stops falling."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.optimisers import Adam, RowAdagrad, add_rows, typical_entry
from wordstitch.parallel.workers import Share, even_slices, in_turn
from wordstitch.slots.contexts import Slots, SlotSource
from wordstitch.slots.network import Engine, Gradients, Network
from wordstitch.slots.objectives import OBJECTIVES, Loss, ranking

# These were tuned on documents held out from the training part of a parsed Wikipedia sample:
_CONTEXT_RATE, _CONTEXT_INERTIA = 0.3, 0.01  # Of `RowAdagrad`, for the context vectors.
_LEXICON_RATE, _LEXICON_INERTIA = 0.3, 0.1  # And for the lexicon.
_DROPPED_CONTEXTS = 0.1  # Dropout on whole contexts.
_COMMON_SHARE, _LEAST_COMMON = 3e-4, 100  # A word above this share and this count is subsampled.
_MOST_EPOCHS = 4
_LEAST_BATCH = 64
_RIVALS = 256  # Examples that serve as each other's negatives.
_LEAST_STEPS = 300  # Batches shrink so that a small corpus still gets this many steps.
_ROUND_EXAMPLES = 1 << 17  # Between two looks at the held-out loss.
_LEAST_ROUNDS = 8  # Rounds shrink so that there are this many.
_PATIENCE = 3  # Rounds without a better held-out loss, after which training stops.
_WATCHED_EXAMPLES = 8192  # The held-out examples that the loss is measured on.

Examples = Callable[[], tuple[Slots, Ints]]
"""Gives a part of a minibatch: slots, and the words that fill them."""


@dataclass(frozen=True)
class Plan:
    """How a network is trained.

    Attributes:
        examples, batch: The most that are trained on, in all and in one step.
        width: The size of the hidden layer.
        rate: Adam's, for the dense weights. Every rate falls linearly to 0.
    """

    objective: str
    examples: int
    width: int
    seed: int
    tunes_vectors: bool = True
    batch: int = 2048
    rate: float = 0.04


def thinning_of(counts: Floats) -> Floats:
    """(n_words,) the share of each word's uses that is trained on: few of the commonest."""
    common = np.maximum(_COMMON_SHARE * counts.sum(), _LEAST_COMMON)
    return np.minimum(1, np.sqrt(common / counts))


class Trainer:
    """Trains a round at a time, so that its caller can report progress and be interrupted.

    Args:
        source: The slots of all tokens. Word ids under `len(lexicon)` can be predicted.
        trained, held_out: The positions to learn from, and those that say when to stop.
        lexicon, contexts: (n_words, dim) and (n_context_words, dim) vectors to start from.
        families: (n_relations,) each relation's transform.
        counts: (n_words,) the uses of each word, if `trained` is only a sample of them.
    """

    def __init__(
        self,
        source: SlotSource,
        trained: Ints,
        held_out: Ints,
        lexicon: Floats,
        contexts: Floats,
        families: Ints,
        plan: Plan,
        counts: Floats | None = None,
    ) -> None:
        self._source, self._trained, self._plan = source, trained, plan
        self._rng = np.random.default_rng(plan.seed)
        self._loss = OBJECTIVES[plan.objective]
        if counts is None:
            counts = np.bincount(source.words[trained], minlength=len(lexicon)) + 0.5
        self._counts = counts
        self.thinning = thinning_of(self._counts)
        self._network = self._start(lexicon.copy(), contexts.copy(), families)
        self._best = self._network
        self._waiting = trained[:0]
        self._watched = self._examples(self.thinned(held_out)[:_WATCHED_EXAMPLES])

        epoch = int(self.thinning @ self._counts)
        examples = min(plan.examples, max(_MOST_EPOCHS * epoch, _LEAST_STEPS * _LEAST_BATCH))
        self._batch = int(
            np.clip(2 ** int(np.log2(examples / _LEAST_STEPS)), _LEAST_BATCH, plan.batch)
        )
        self.rounds = max(examples // _ROUND_EXAMPLES, _LEAST_ROUNDS)
        self._round_steps = max(examples // (self.rounds * self._batch), 1)
        self.losses: list[float] = []

        network = self._network
        self._dense = [Adam(weights) for weights in network.weights()]
        self._context_rows = RowAdagrad(network.contexts, _CONTEXT_INERTIA)
        self._lexicon_rows = RowAdagrad(network.lexicon, _LEXICON_INERTIA)

    @property
    def is_done(self) -> bool:
        """Whether all rounds have run, or the held-out loss has stopped falling."""
        since_best = len(self.losses) - 1 - int(np.argmin(self.losses)) if self.losses else 0
        return len(self.losses) == self.rounds or since_best >= _PATIENCE

    def run_round(self, share: Share = in_turn) -> None:
        """Train on one round's minibatches, and keep the network if it is the best so far."""
        engine = Engine(add_rows, share)
        batches = self._batches(self._draw(self._round_steps * self._batch))
        done, steps = len(self.losses) * self._round_steps, self.rounds * self._round_steps
        for step, parts in enumerate(batches, done):
            self._step(parts, 1 - step / steps, engine)
        self.losses.append(self._held_out_loss(engine))
        if self.losses[-1] == min(self.losses):
            self._best = self._network if self.is_done else deepcopy(self._network)

    def network(self, counts: Floats | None = None) -> Network:
        """The best so far. Its priors are (n_words,) `counts`, or else those of the training."""
        priors = np.log(self._counts if counts is None else counts).astype(np.float32)
        lexicon, priors = ranking(self._plan.objective, self._best.lexicon, priors)
        return replace(self._best, lexicon=lexicon, priors=priors)

    def _start(self, lexicon: Floats, contexts: Floats, families: Ints) -> Network:
        """Weights and their rates are sized to the vectors, whatever their scale."""
        dim, width, size = lexicon.shape[1], self._plan.width, typical_entry(lexicon)
        goal = 1 / (size * dim**0.5) if "softmax" in self._plan.objective else size
        self._units = [1 / (typical_entry(contexts) * dim**0.5), 0.3, goal / width**0.5]
        shapes = (int(families.max()) + 1, dim, width), (len(families), width), (width, dim)
        transforms, shifts, output = (
            self._rng.standard_normal(shape, np.float32) * np.float32(0.3 * unit)
            for shape, unit in zip(shapes, self._units, strict=True)
        )
        priors = np.log(self._counts * self.thinning).astype(np.float32)
        return Network(contexts, families, transforms, shifts, output, lexicon, priors)

    def thinned(self, positions: Ints) -> Ints:
        """(n,) positions shuffled, each kept with its word's probability in `thinning`."""
        is_kept = self._rng.random(len(positions)) < self.thinning[self._source.words[positions]]
        return self._rng.permutation(positions[is_kept])

    def _draw(self, count: int) -> Ints:
        while len(self._waiting) < count:
            self._waiting = np.append(self._waiting, self.thinned(self._trained))
        drawn, self._waiting = self._waiting[:count], self._waiting[count:]
        return drawn

    def _examples(self, positions: Ints) -> tuple[Slots, Ints]:
        return self._source.slots(positions), self._source.words[positions]

    def _batches(self, positions: Ints) -> Iterator[list[Examples]]:
        """Some contexts are dropped, never a slot's last: a user seldom gives them all."""
        slots, targets = self._examples(positions)
        kept = self._rng.random(len(slots.owners)) >= _DROPPED_CONTEXTS
        slots = slots.keeping(kept | (slots.keeping(kept).sizes() == 0)[slots.owners])
        for batch in even_slices(slots.size, self._batch):
            yield [partial(lambda at: (slots[at], targets[at]), batch)]

    def _step(self, parts: list[Examples], pace: float, engine: Engine) -> None:
        """The parts' gradients are found side by side, and added in order."""
        found = engine.share(partial(self._gradients, engine=engine), parts)
        weights = zip(*(gradients.weights for gradients, _ in found), strict=True)
        for adam, (first, *rest), unit in zip(self._dense, weights, self._units, strict=True):
            adam.step(sum(rest, first), self._plan.rate * pace * unit, engine.share)
        for gradients, losses in found if self._plan.tunes_vectors else ():
            for rows, row_grad in gradients.contexts:
                self._context_rows.step(rows, row_grad, _CONTEXT_RATE * pace)
            for loss in losses:
                if loss.rows is not None and loss.row_grad is not None:
                    self._lexicon_rows.step(loss.rows, loss.row_grad, _LEXICON_RATE * pace)

    def _gradients(self, examples: Examples, engine: Engine) -> tuple[Gradients, list[Loss]]:
        slots, targets = examples()
        trace = self._network.forward(slots, engine=engine)
        losses = self._losses(trace.predictions, targets, engine.share)
        grad = np.concatenate([loss.grad for loss in losses])
        return self._network.backward(trace, grad, engine), losses

    def _losses(self, predictions: Floats, targets: Ints, share: Share) -> list[Loss]:
        lexicon, priors = self._network.lexicon, self._network.priors
        return share(
            lambda at: self._loss(predictions[at], targets[at], lexicon, priors),
            even_slices(len(targets), _RIVALS),
        )

    def _held_out_loss(self, engine: Engine) -> float:
        slots, targets = self._watched
        predictions = self._network.forward(slots, engine=engine).predictions
        losses = self._losses(predictions, targets, engine.share)
        return sum(loss.value for loss in losses) / max(slots.size, 1)
