"""The construction scheme of Hinaut and Dominey (2013): a whole sentence to its meaning.

Closed-class words are heard as themselves. Open-class words are masked and queued, and an output
says that the word in one slot of the queue has one role in one frame. The reservoir also hears how
long the queue is, which spares it from counting.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
lazy from scipy.optimize import linear_sum_assignment

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.errors import InputError
from wordstitch.parallel.workers import even_slices
from wordstitch.roles.batch import Batch, Projection
from wordstitch.roles.reservoir import Reservoir
from wordstitch.roles.sentences import Frame
from wordstitch.store.records import StoredAs

PREDICATE = -1  # In place of a role's number: the slot holds the predicate itself.
SHARD_SENTENCES = 512
# Input columns: any open-class word, the end, the closed words.
_MASK, _END, _FIRST_CLOSED = 0, 1, 2


class Heard(NamedTuple):
    """Sentence i is `inputs[symbols[bounds[i] : bounds[i + 1]]]`."""

    inputs: Floats
    symbols: Ints
    bounds: Ints


@dataclass(frozen=True)
class Coding:
    """From words to the reservoir's input. Punctuation is closed unless it is in `open_marks`."""

    closed: Annotated[list[str], StoredAs("closed")]
    open_marks: Annotated[list[str], StoredAs("open_marks")]
    slots: Annotated[int, StoredAs("slots")]
    projection: Annotated[Projection, StoredAs("projection-")]

    @property
    def widths(self) -> tuple[int, int, int]:
        """The input columns for the word, for the length of the queue, and for the vector."""
        return _FIRST_CLOSED + len(self.closed), self.slots + 1, self.projection.dim

    def is_open(self, batch: Batch) -> Bools:
        """(n_tokens,) whether each is an open-class word, which takes a slot."""
        may_be = batch.is_word[batch.ids] | (batch.numbers(self.open_marks) >= 0)
        return may_be & (batch.numbers(self.closed) < 0)

    def queues(self, batch: Batch) -> list[list[int]]:
        """The open-class tokens of each sentence."""
        pieces = np.split(self.is_open(batch), batch.bounds[1:-1])
        return [piece.nonzero()[0].tolist() for piece in pieces]

    def heard(self, batch: Batch) -> Heard:
        """A sentence ends in one mark, whether or not it was typed with a full stop."""
        is_open, ends = self.is_open(batch), batch.bounds[1:]
        queued = np.cumsum(is_open, dtype=np.int64)
        queued -= np.concatenate([[0], queued[ends[:-1] - 1]]).repeat(batch.lengths)
        closed = batch.numbers(self.closed)
        kinds = np.where(closed < 0, _MASK, closed + _FIRST_CLOSED)
        rows = batch.rows + 1 if self.projection.dim else np.zeros_like(kinds)
        tokens = np.column_stack([rows, kinds, np.minimum(queued, self.slots)])
        has_stop = ~batch.is_word[batch.ids[ends - 1]] & ~is_open[ends - 1]
        marks = tokens[ends - 1] * [0, 0, 1] + [0, _END, 0]
        tokens[ends[has_stop] - 1] = marks[has_stop]
        tokens = np.insert(tokens, ends[~has_stop], marks[~has_stop], axis=0)

        shape = len(batch.vectors) + 1, *self.widths[:2]
        distinct, symbols = np.unique(np.ravel_multi_index(tokens.T, shape), return_inverse=True)
        rows, kinds, queued = np.unravel_index(distinct, shape)
        inputs = np.zeros((len(distinct), sum(self.widths)), np.float32)
        inputs[np.arange(len(distinct)), [kinds, shape[1] + queued]] = 1
        reduced = self.projection.reduced(batch.vectors[rows[rows > 0] - 1])
        inputs[rows > 0, sum(shape[1:]) :] = reduced
        return Heard(inputs, symbols, batch.bounds + np.cumsum([0, *~has_stop]))


def last_states(reservoir: Reservoir, heard: Heard) -> Floats:
    """(n_sentences, n_units + 1) final states, with a column of ones for the intercept."""
    lengths = np.diff(heard.bounds)
    result = np.ones((len(lengths), reservoir.units + 1), np.float32)
    for time, (live, nodes, states) in enumerate(reservoir.steps(*heard), 1):
        is_done = lengths[live] == time
        result[live[is_done], :-1] = states.T[nodes[is_done]]
    return result


@dataclass(frozen=True)
class ConstructionScheme:
    """`outputs` has a row `frame, role, slot` for each column of `weights`.

    `ceiling` is the confidence that held-out sentences support. Scores are scaled by it.
    """

    roles: Annotated[list[str], StoredAs("roles")]
    coding: Annotated[Coding, StoredAs("coding-")]
    reservoir: Annotated[Reservoir, StoredAs("reservoir-")]
    outputs: Annotated[Ints, StoredAs("outputs")]
    weights: Annotated[Floats, StoredAs("weights")]
    ridge: Annotated[float, StoredAs("ridge")]
    ceiling: Annotated[float, StoredAs("ceiling")]

    def require_room(self, batch: Batch, given: bool) -> None:
        """Raise `InputError` for a sentence with more words or predicates than there are slots."""
        most_frames = int(self.outputs[:, 0].max()) + 1
        for sentence, queue in zip(batch.sentences, self.coding.queues(batch), strict=True):
            if len(queue) > self.coding.slots:
                what = f"{len(queue)} open-class words, and this labeller has {self.coding.slots}"
            elif given and len(sentence.frames) > most_frames:
                what = f"{len(sentence.frames)} predicates, and this labeller has {most_frames}"
            else:
                continue
            raise InputError(
                f"{sentence.place}: the sentence has {what} slots for them. Shorten it, or train "
                "with --scheme word, which takes sentences of any length."
            )

    def label(self, batch: Batch, given: bool) -> list[list[Frame]]:
        """The frames of each sentence, read out from the reservoir's final state."""
        labelled = []
        for at in even_slices(len(batch), SHARD_SENTENCES):
            shard = batch.take(np.arange(at.start, at.stop))
            scores = last_states(self.reservoir, self.coding.heard(shard)) @ self.weights
            for sentence, queue, row in zip(
                shard.sentences, self.coding.queues(shard), scores, strict=True
            ):
                predicates = [frame.predicate for frame in sentence.frames] if given else None
                meaning = self._meaning(row)[:, :, : len(queue)]
                paired = _paired(meaning[:, PREDICATE], queue, predicates)
                labelled.append([self._frame(meaning[one], at, queue) for one, at in paired])
        return labelled

    def course(self, batch: Batch, given: bool) -> Iterator[tuple[int, int, str, int, float]]:
        """`step, predicate, role, head, score` as one sentence is heard."""
        (sentence,), (queue,) = batch.sentences, self.coding.queues(batch)
        states = [step.states[:, 0] for step in self.reservoir.steps(*self.coding.heard(batch))]
        scores = np.array(states) @ self.weights[:-1] + self.weights[-1]
        final = self._meaning(scores[-1])[:, PREDICATE, : len(queue)]
        predicates = [frame.predicate for frame in sentence.frames] if given else None
        paired = dict(_paired(final, queue, predicates))
        for column, (frame, role, slot) in enumerate(self.outputs.tolist()):
            if frame in paired and role != PREDICATE and slot < len(queue):
                for step, score in enumerate(scores[:, column].clip(0, 1).tolist()):
                    yield step, paired[frame], self.roles[role], queue[slot], score

    def _meaning(self, scores: Floats) -> Floats:
        """Scores by frame, role and slot. The last role is the predicate."""
        shape = self.outputs[-1, 0] + 1, len(self.roles) + 1, self.coding.slots
        meaning = np.zeros(shape, np.float32)
        meaning[tuple(self.outputs.T)] = scores
        return meaning

    def _frame(self, meaning: Floats, predicate: int, queue: list[int]) -> Frame:
        """A role goes to its best word if its scores add up to a half, and to any word above that.

        The sum catches a role that is surely there, but whose score is spread over several slots.
        """
        frame, scores = Frame(predicate), meaning[:PREDICATE]
        if not scores.size:
            return frame
        chosen = scores > 0.5
        chosen[np.arange(len(scores)), scores.argmax(axis=1)] |= scores.sum(axis=1) > 0.5
        strongest = np.where(chosen, scores, -np.inf).argmax(axis=0)
        for slot in np.flatnonzero(chosen.any(axis=0)):
            score = float(scores[strongest[slot], slot])
            frame.add(self.roles[strongest[slot]], queue[slot], min(score, 1.0) * self.ceiling)
        return frame


def _paired(scores: Floats, queue: list[int], given: list[int] | None) -> list[tuple[int, int]]:
    """Each frame of the meaning that is in use, with its predicate's token."""
    if given is None:
        in_use = np.flatnonzero(scores.sum(axis=1) > 0.5).tolist()
        return [(frame, queue[scores[frame].argmax()]) for frame in in_use]

    by_token = dict(zip(queue, scores.T, strict=False))
    fits = np.zeros((min(len(scores), len(given)), len(given)))
    for column, token in enumerate(given):
        fits[:, column] = by_token[token][: len(fits)] if token in by_token else 0
    frames, columns = linear_sum_assignment(fits, maximize=True)
    return [(frame, given[column]) for frame, column in zip(frames.tolist(), columns, strict=True)]
