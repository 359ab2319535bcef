"""Learning the predictor of links: count, train the network, then mix the two on held-out text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.counts.pairs import TripleCounts, count_triples
from wordstitch.counts.sorting import count_in_shards
from wordstitch.parallel.workers import Workers
from wordstitch.slots.contexts import LinkSlots
from wordstitch.slots.mixing import fit_mix
from wordstitch.slots.predictor import UNFITTED_WEIGHTS, Predictor
from wordstitch.slots.text import TrainingText
from wordstitch.slots.training import Plan, Trainer

STAGE = "Learning slots"
_TOKENS_PER_EXAMPLE = 2.5  # Drawn from a long text: enough, once the commonest are thinned.
_LEAST_MIXED = 50  # With fewer held-out slots, the mix is left unfitted.
# The slots that fit it grow with the training, up to a limit.
_MOST_MIXED, _EXAMPLES_PER_MIXED = 12_000, 300


class Learner:
    """The learning of the predictor whose contexts are links, in steps."""

    def __init__(
        self,
        text: TrainingText,
        source: LinkSlots,
        vectors: tuple[Floats, Floats],
        plan: Plan,
        workers: Workers,
    ) -> None:
        families, words = _families(source.names), len(text.vocabulary)
        self._text, self._source, self._plan, self._workers = text, source, plan, workers
        self._shape = text.all_types + 1, len(families), words
        chance = _TOKENS_PER_EXAMPLE * plan.examples / len(text.words)

        def choose(at: slice) -> tuple[Ints, Ints, Ints]:
            is_usable = source.contexts_among(source.links(at)).sizes() > 0
            is_usable &= text.words[at] < words
            trained = at.start + np.flatnonzero(is_usable & ~text.is_held_out[at])
            is_drawn = np.random.default_rng([plan.seed, at.start]).random(len(trained)) < chance
            held_out = at.start + np.flatnonzero(is_usable & text.is_held_out[at])
            return trained[is_drawn], held_out, np.bincount(text.words[trained], minlength=words)

        drawn, held_out, self._counts = [], [], np.full(words, 0.5)
        for trained, others, counts in workers.stream(choose, source.shards()):
            drawn.append(trained)
            held_out.append(others)
            self._counts += counts
        trained, self._held_out = np.concatenate(drawn), np.concatenate(held_out)
        if not len(trained):
            raise NothingToLearn
        self.trainer = Trainer(
            source, trained, self._held_out, *vectors, families, plan, self._counts
        )

    def finish(self) -> Predictor:
        """The mix is fitted on the counts less those of the held-out text."""
        workers, (rows, relations, words) = self._workers, self._shape
        source, shape = self._source, (rows, relations * words)
        fillers_of = partial(_fillers, source, words)
        table = count_in_shards(fillers_of, source.shards(), shape, len(source.partners), workers)
        fillers = TripleCounts.of_table(table, words, workers.memory)
        del table
        predictor = Predictor(
            self.trainer.network(),
            fillers,
            np.log(self._counts / self._counts.sum()).astype(np.float32),
            np.array([1, 0], np.float32),
            np.tile(np.array(UNFITTED_WEIGHTS, np.float32), (relations, 1)),
        )
        if len(self._held_out) < _LEAST_MIXED:
            return predictor
        slots, targets = source.slots(self._held_out), source.words[self._held_out]
        held = count_triples(slots.words, slots.relations, targets[slots.owners], self._shape)
        unseen = _Difference(**vars(fillers), less=TripleCounts.of_table(held, words))
        size = min(self._plan.examples // _EXAMPLES_PER_MIXED + 1000, _MOST_MIXED)
        positions = self.trainer.thinned(self._held_out)[:size]
        slots, targets = source.slots(positions), source.words[positions]
        thinning, seed = self.trainer.thinning, self._plan.seed
        blind = replace(predictor, fillers=unseen)
        return replace(
            fit_mix(blind, slots, targets, thinning, seed, workers.share), fillers=fillers
        )


def _fillers(source: LinkSlots, n_words: int, tokens: slice) -> tuple[Ints, Ints]:
    """The cells of `count_triples` for each context word, its relation, and the slot's word."""
    slots = source.contexts_among(source.links(tokens))
    fillers = source.words[tokens][slots.owners]
    is_known = fillers < n_words
    columns = slots.relations.astype(np.int64) * n_words + fillers
    return slots.words[is_known], columns[is_known]


@dataclass(frozen=True)
class _Difference(TripleCounts):
    """Counts without some of their own."""

    less: TripleCounts

    def block(self, row: int, relation: int) -> tuple[Ints, Ints]:
        (words, counts), (own, less) = super().block(row, relation), self.less.block(row, relation)
        counts = counts.astype(np.int64)
        counts[words.searchsorted(own)] -= less
        return words[counts > 0], counts[counts > 0]


class NothingToLearn(Exception):
    """No word with a vector has a context."""


def train_together(trainers: Sequence[Trainer], workers: Workers) -> None:
    """The trainers run side by side, and spare threads help within their steps."""
    turns = max(trainer.rounds for trainer in trainers)
    for turn in range(1, turns + 1):
        due = [t for t in trainers if not t.is_done and len(t.losses) * turns < turn * t.rounds]
        workers.map(lambda trainer: trainer.run_round(workers.share), due)
        workers.report(STAGE, turn, turns)


_OWN_TRANSFORMS = 40  # The commonest relations, which share their transform with no other.


def _families(names: Sequence[str]) -> Ints:
    """The commonest relations have a transform each. Others share one with their like."""
    shared: dict[tuple[str, bool], int] = {}
    kinds = [(n.partition(":")[0] * (":" in n), n.endswith("-of")) for n in names[_OWN_TRANSFORMS:]]
    rare = [_OWN_TRANSFORMS + shared.setdefault(kind, len(shared)) for kind in kinds]
    return np.array([*range(len(names) - len(rare)), *rare], np.int64)
