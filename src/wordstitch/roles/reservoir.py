"""A sparse leaky reservoir that steps a whole batch of sequences together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Floats, Ints
from wordstitch.store.records import StoredAs

_LINKS = 10  # The recurrent connections into each unit.


class Channel(NamedTuple):
    """Adjacent input columns, heard by a `share` of the units with a total strength of `scale`."""

    width: int
    scale: float
    share: float = 1.0


class Step(NamedTuple):
    """After one step, sequence `live[i]` is in the state `states[:, nodes[i]]`."""

    live: Ints
    nodes: Ints
    states: Floats


@dataclass(frozen=True)
class Reservoir:
    """The leaky reservoir of an echo state network (Jaeger 2001).

    From zero, `x <- (1 - leak) x + leak tanh(W x + Win u + bias)`.

    Attributes:
        sources, strengths: (n_units, n_links) the units that each hears, and their weights in W.
        input_weights: (n_units, n_inputs) Win.
        bias, leak: (n_units, 1).
    """

    sources: Annotated[Ints, StoredAs("sources")]
    strengths: Annotated[Floats, StoredAs("strengths")]
    input_weights: Annotated[Floats, StoredAs("input_weights")]
    bias: Annotated[Floats, StoredAs("bias")]
    leak: Annotated[Floats, StoredAs("leak")]

    @classmethod
    def random(
        cls,
        units: int,
        channels: Sequence[Channel],
        rng: np.random.Generator,
        *,
        radius: float,
        leaks: Sequence[float],
        bias: float,
    ) -> Self:
        """By the circular law the spectral radius is near `radius`, with no eigenvalue to find."""

        def normal(width: int, scale: float) -> Floats:
            return rng.standard_normal((units, width), np.float32) * np.float32(scale)

        blocks = [
            normal(width, scale / share**0.5) * (rng.random((units, 1)) < share)
            for width, scale, share in channels
        ]
        return cls(
            rng.integers(units, size=(units, _LINKS), dtype=np.int32),
            normal(_LINKS, radius / _LINKS**0.5),
            np.hstack(blocks),
            normal(1, bias),
            np.resize(np.array(leaks, np.float32), (units, 1)),
        )

    @property
    def units(self) -> int:
        return len(self.sources)

    @cached_property
    def recurrent(self) -> csr_array:
        """(n_units, n_units) W."""
        starts = np.arange(self.units + 1, dtype=np.int32) * self.sources.shape[1]
        cells = self.strengths.flatten(), self.sources.flatten(), starts
        return csr_array(cells, shape=(self.units, self.units))

    def steps(self, inputs: Floats, symbols: Ints, bounds: Ints) -> Iterator[Step]:
        """Run the sequences `inputs[symbols[bounds[i] : bounds[i + 1]]]`, a step at a time.

        Sequences that have begun alike are in the same state, which is computed once.

        Args:
            inputs: (n_symbols, n_inputs).
            symbols: (n_tokens,).
            bounds: (n_sequences + 1,).
        """
        live, lengths = np.arange(len(bounds) - 1), np.diff(bounds)
        nodes, states = np.zeros_like(live), np.zeros((self.units, 1), np.float32)
        weights = np.hstack([self.input_weights, self.bias])
        inputs = np.hstack([inputs, np.ones((len(inputs), 1), np.float32)])
        scratch = np.empty((2, self.units * len(live)), np.float32)
        for time in range(lengths.max(initial=0)):
            goes_on = lengths[live] > time
            live = live[goes_on]
            pairs = nodes[goes_on] * len(inputs) + symbols[bounds[live] + time]
            distinct, nodes = np.unique(pairs, return_inverse=True)
            parents, heard = np.divmod(distinct, len(inputs))
            before, drive = scratch[:, : self.units * len(heard)].reshape(2, self.units, -1)
            states.take(parents, axis=1, out=before, mode="clip")
            states = self.recurrent @ before
            states += np.matmul(weights, inputs[heard].T, out=drive)
            np.tanh(states, out=states)
            states -= before
            states *= self.leak
            states += before
            yield Step(live, nodes, states)

    def sweep(self, inputs: Floats, firsts: Ints, lasts: Ints, out: Floats) -> None:
        """Read the rows of `inputs` from each first to its last, up or down, into `out`.

        Args:
            inputs: (n_rows, n_inputs).
            firsts, lasts: (n_sequences,) inclusive.
            out: (n_rows, n_units) takes the state after each row.
        """
        rows, bounds = spans(firsts, lasts)
        for time, (live, nodes, states) in enumerate(self.steps(inputs, rows, bounds)):
            reached = np.empty(states.shape[1], np.int64)
            reached[nodes] = rows[bounds[live] + time]
            out[reached] = states.T


def spans(firsts: Ints, lasts: Ints) -> tuple[Ints, Ints]:
    """The numbers from each of (n,) firsts to its last, inclusive; and their (n + 1,) bounds."""
    lengths = np.abs(lasts - firsts) + 1
    bounds = np.concatenate([[0], np.cumsum(lengths)])
    offsets = np.arange(bounds[-1]) - bounds[:-1].repeat(lengths)
    return firsts.repeat(lengths) + offsets * np.sign(lasts - firsts).repeat(lengths), bounds
