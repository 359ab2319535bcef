"""Two small gated recurrences, which read a sentence from each end up to its gap.

    gate, proposal = tanh(vector(word) @ inputs + state @ feedback + biases)
    state += (1 + gate) / 2 * (proposal - state)

This is a GRU without its reset gate (Ravanelli et al. 2018), used as in context2vec (Melamud,
Goldberger and Dagan 2016).
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, NamedTuple, Self

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.store.records import StoredAs
lazy from wordstitch.slots.unrolling import read, unwind

_STEPS = 1, -1
_GATE_BIASES = -1.5, 0.5  # Units start with memories that range from twenty tokens to one.


class Reading(NamedTuple):
    """A forward pass, with the arguments that it was given.

    Attributes:
        states: (2, n_tokens, size) each side's state before it reads the token.
        activations: (2, n_tokens, 2 * size) the gates and proposals that the token then gave.
        at_slots: (2, n_slots, size) the states at the `places`.
    """

    vectors: Floats
    words: Ints
    bounds: Ints
    places: Ints
    states: Floats
    activations: Floats
    at_slots: Floats


@dataclass(frozen=True)
class Recurrence:
    """The first axis is the side: read from the left, or from the right.

    Shapes: `inputs` (2, dim, 2 * size), `feedback` (2, size, 2 * size), `biases` (2, 1, 2 * size),
    `readout` (2, size, width).
    """

    inputs: Annotated[Floats, StoredAs("inputs")]
    feedback: Annotated[Floats, StoredAs("feedback")]
    biases: Annotated[Floats, StoredAs("biases")]
    readout: Annotated[Floats, StoredAs("readout")]

    @classmethod
    def random(cls, dim: int, size: int, width: int, unit: float, rng: np.random.Generator) -> Self:
        """Untrained, for vectors whose typical length is 1 / `unit`."""
        inputs, feedback, readout = (
            rng.standard_normal((2, *shape), np.float32) * np.float32(scale / 2)
            for shape, scale in (
                ((dim, 2 * size), unit),
                ((size, 2 * size), size**-0.5),
                ((size, width), size**-0.5),
            )
        )
        biases = np.zeros((2, 1, 2 * size), np.float32)
        biases[..., :size] = np.linspace(*_GATE_BIASES, size)
        return cls(inputs, feedback, biases, readout)

    def forward(
        self, vectors: Floats, words: Ints, bounds: Ints, places: Ints, compiled: bool = False
    ) -> tuple[Floats, Reading]:
        """The (n_slots, width) readout of the states on both sides of some (n_slots,) `places`.

        `words`, (n_tokens,), are rows of (n_distinct, dim) `vectors`; `bounds` cut the sentences.
        A few sentences are sooner read than the `compiled` steps are loaded.
        """
        size, drives = self.feedback.shape[1], vectors @ self.inputs
        drives += self.biases
        states = np.zeros((2, len(words), size), vectors.dtype)
        activations = np.empty((2, len(words), 2 * size), vectors.dtype)
        if compiled:
            units = np.arange(2 * size, dtype=np.int32)
            for side, step in enumerate(_STEPS):
                weights = drives[side], self.feedback[side], units
                read(words, bounds, step, *weights, states[side], activations[side])
        else:
            for start, stop in pairwise(bounds.tolist()):
                at = slice(start, stop)
                self._read(drives[:, words[at]], states[:, at], activations[:, at])
        at_slots = states.take(places, axis=1)
        terms, right = at_slots @ self.readout
        terms += right
        return terms, Reading(vectors, words, bounds, places, states, activations, at_slots)

    def _read(self, drives: Floats, states: Floats, activations: Floats) -> None:
        """One sentence, from both ends at once."""
        size, state = states.shape[2], np.zeros_like(states[:, :1])
        drives = np.stack([drives[0], drives[1, ::-1]])
        for done in range(states.shape[1]):
            at = slice(done, done + 1)
            states[:, at] = state
            own = np.tanh(state @ self.feedback + drives[:, at], out=activations[:, at])
            state += (0.5 + 0.5 * own[..., :size]) * (own[..., size:] - state)
        states[1], activations[1] = states[1, ::-1], activations[1, ::-1]

    def backward(self, reading: Reading, grad: Floats) -> tuple[Floats, list[Floats]]:
        """From the readout's gradient, those of the (n_distinct, dim) vectors and of the fields."""
        vectors, words, bounds, places, states, activations, at_slots = reading
        grad_states, grad_drives = np.zeros_like(states), np.zeros_like(activations)
        grad_states[:, places] = grad @ self.readout.mT
        by_word = np.zeros((2, len(vectors), activations.shape[2]), states.dtype)
        back, units = self.feedback.mT.copy(), np.arange(activations.shape[2], dtype=np.int32)
        for side, step in enumerate(_STEPS):
            grads = grad_states[side], grad_drives[side], by_word[side]
            unwind(words, bounds, step, back[side], units, states[side], activations[side], *grads)
        left, right = by_word @ self.inputs.mT
        return left + right, [
            vectors.T @ by_word,
            states.mT @ grad_drives,
            by_word.sum(axis=1, keepdims=True),
            at_slots.mT @ grad,
        ]
