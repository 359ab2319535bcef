"""Learning the gap predictor: train its network on short sentences, and count the bigrams."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Floats, Ints
from wordstitch.counts.pairs import TripleCounts
from wordstitch.counts.sorting import count_in_shards
from wordstitch.counts.table import column_sizes
from wordstitch.numeric.ragged import bounds_of, ranges, shifted
from wordstitch.parallel.workers import Workers, balanced_slices, even_slices
from wordstitch.slots.contexts import BLANK, EDGE, SIDES, Slots
from wordstitch.slots.gaps import WEIGHTS, GapPredictor
from wordstitch.slots.learner import NothingToLearn
from wordstitch.slots.network import Network
from wordstitch.slots.recurrence import Recurrence
from wordstitch.slots.sentence_network import LONGEST, MARKS, Pieces, SentenceNetwork, SentenceSlots
from wordstitch.slots.text import TrainingText
from wordstitch.slots.training import Examples, Plan, Trainer, thinning_of

# A sentence's odds of being trained on fall with this power of its length. People ask about short
# sentences, and those show best what a sentence must have.
_BREVITY = 2
_CUT_SHARE = 0.1  # Of sentences, which are cut in two to teach what an open end means.
_BLANKED_SHARE = 0.03  # Of tokens, which are hidden to teach what another gap means.
_STATE_SHARE = 0.25  # The size of a recurrence's state, against the hidden layer's.
_RECURRENT_RATE = 0.5  # Against that of the other weights.
_PART_EXAMPLES = 512  # Of a batch, for one thread.
_WATCHED_SENTENCES = 500  # Held out, to say when to stop.
_COUNTED_TOKENS = 1 << 19  # By one task.
_FUNCTION_SHARE = 0.002  # Without a grammar, function words are those with this much of the text.


class SentenceTrainer(Trainer):
    """Its source is `Pieces`, and a batch holds whole ones, each of which is read once."""

    _source: Pieces

    def thinned(self, positions: Ints) -> Ints:
        """(n,) positions, each kept with its word's probability, and shuffled piece by piece."""
        bounds = self._source.bounds
        kept = positions[
            self._rng.random(len(positions)) < self.thinning[self._source.words[positions]]
        ]
        edges = np.searchsorted(kept, bounds)
        order = self._rng.permutation(len(bounds) - 1)
        return kept[ranges(edges[order], edges[order + 1])[1]]

    def _start(self, lexicon: Floats, contexts: Floats, families: Ints) -> Network:
        marks = self._rng.permuted(contexts[-1:].repeat(MARKS, axis=0), axis=1)
        network = super()._start(lexicon, np.vstack([marks, contexts]), families)
        (width, dim), unit = network.output.shape, self._units[0]
        size = int(_STATE_SHARE * width)
        self._units += [_RECURRENT_RATE * one for one in (unit, size**-0.5, 0.3)] + [2 * size**-0.5]
        recurrence = Recurrence.random(dim, size, width, unit, self._rng)
        return SentenceNetwork(**vars(network), recurrence=recurrence)

    def _batches(self, positions: Ints) -> Iterator[list[Examples]]:
        """A recurrence cannot be shared among threads, but a batch's sentences can."""
        for batch in even_slices(len(positions), self._batch):
            parts = even_slices(self._batch, _PART_EXAMPLES)
            streams = zip(parts, self._rng.spawn(len(parts)), strict=True)
            yield [partial(self._part, positions[batch][at], rng) for at, rng in streams]

    def _part(self, positions: Ints, rng: np.random.Generator) -> tuple[Slots, Ints]:
        # Shuffled, so that a word's rivals in the softmax come from other sentences.
        chosen = rng.permutation(np.unique(positions))
        slots = self._source.slots(chosen)
        tokens = np.where(
            rng.random(len(slots.tokens)) < _BLANKED_SHARE, BLANK + MARKS, slots.tokens
        )
        return SentenceSlots.of(tokens, slots.bounds, slots.places), self._source.words[chosen]


class GapLearner:
    """The learning of the gap predictor, in steps.

    Args:
        vectors: The lexicon and the context vectors to start from.
        function_words: The ids of those that a grammar found, if any.
    """

    def __init__(
        self, text: TrainingText, vectors: tuple[Floats, Floats], plan: Plan, function_words: Ints
    ) -> None:
        self._text, words = text, len(text.vocabulary)
        self._counts = text.counts
        if not len(function_words):
            function_words = np.flatnonzero(
                self._counts[:words] > _FUNCTION_SHARE * len(text.words)
            )
        self._function_words = function_words

        rng, lengths = np.random.default_rng(plan.seed), np.diff(text.sentences)
        is_held_out = text.is_held_out[text.sentences[:-1]]
        order = np.argsort(rng.exponential(size=len(lengths)) * lengths.astype(float) ** _BREVITY)
        order = order[lengths[order] > 1]
        counts = self._counts[:words] + 0.5
        tokens = plan.examples * len(text.words) / (thinning_of(counts) @ counts)
        trained = order[~is_held_out[order]]
        trained = trained[: np.searchsorted(np.cumsum(lengths[trained]), tokens) + 1]
        watched = order[is_held_out[order]][:_WATCHED_SENTENCES]
        pieces = pieces_of(text, np.append(trained, watched), rng)
        usable = np.flatnonzero((pieces.words >= 0) & (pieces.words < words))
        first, second = np.split(usable, usable.searchsorted([(lengths[trained] + 2).sum()]))
        if not len(first):
            raise NothingToLearn
        self.trainer = SentenceTrainer(pieces, first, second, *vectors, np.arange(len(SIDES)), plan)

    def finish(self, workers: Workers) -> GapPredictor:
        """The trained network, with the counts of the whole text."""
        text, counts = self._text, self._counts[: len(self._text.vocabulary)]
        table = adjacent_fillers(text, workers)
        fillers = TripleCounts.of_table(table, len(counts), workers.memory)
        network = self.trainer.network(counts + 0.5)
        assert isinstance(network, SentenceNetwork)
        kinds = column_sizes(table, workers).reshape(2, -1) + 0.5
        continuations = (kinds / kinds.sum(axis=1, keepdims=True)).astype(np.float32)
        return GapPredictor(
            network, fillers, counts, continuations, self._stops(), self._function_words, WEIGHTS
        )

    def _stops(self) -> Ints:
        text = self._text
        marks = np.arange(len(text.vocabulary), len(text.types))
        ends = np.bincount(text.words[text.sentences[1:] - 1], minlength=text.all_types)[marks]
        order = np.argsort(-ends, kind="stable")
        return marks[order][(2 * ends > self._counts[marks])[order]]


def adjacent_fillers(text: TrainingText, workers: Workers) -> csr_array:
    """For each id, the words that stand after it (relation 0) and before it (1).

    The table is that of `count_triples`. Its last two rows are for an unknown word and `EDGE`.
    """
    words, sentences, n_words = text.words, text.sentences, len(text.vocabulary)
    edge = text.all_types + 1

    def pairs(shard: slice) -> tuple[Ints, Ints]:
        bounds = sentences[shard.start : shard.stop + 1]
        own = words[bounds[0] : bounds[-1]]
        at = np.flatnonzero(own < n_words)
        sides = [shifted(own, bounds - bounds[0], side, edge)[at] for side in SIDES]
        return np.concatenate(sides), np.append(own[at], own[at] + n_words)

    shards = balanced_slices(sentences, _COUNTED_TOKENS)
    return count_in_shards(pairs, shards, (edge + 1, 2 * n_words), 2 * len(words), workers)


def pieces_of(text: TrainingText, sentences: Ints, rng: np.random.Generator) -> Pieces:
    """Some sentences with their edges, in the given order; cut if long, and a few at random."""
    starts, stops = text.sentences[sentences] - 1, text.sentences[sentences + 1] + 1
    words, bounds = (
        text.words.take(ranges(starts, stops)[1], mode="clip"),
        bounds_of(stops - starts),
    )
    words[bounds[:-1]] = words[bounds[1:] - 1] = EDGE
    lengths = np.diff(bounds)
    owners, numbers = ranges(np.zeros_like(lengths), -(-lengths // LONGEST))
    random = (bounds[:-1] + rng.integers(1, lengths))[rng.random(len(lengths)) < _CUT_SHARE]
    return Pieces(words, np.union1d(bounds[owners] + LONGEST * numbers, [*random, len(words)]))
