"""The tagger: a linear-chain CRF (Lafferty et al. 2001) over spelling and profiles.

Where tags are missing it maximises the marginal likelihood of the others (Tsuboi et al. 2008).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordstitch.arrays import Array, Bools, Floats, Ints
from wordstitch.numeric.hashing import find_keys, key_table, template_keys
from wordstitch.numeric.optimisers import Adam
from wordstitch.numeric.ragged import bounds_of, ranges
from wordstitch.parallel.kernel import vector_kernel
from wordstitch.syntax.taught.batch import Batch
from wordstitch.syntax.taught.linear import (
    Features,
    LinearTrainer,
    Schedule,
    linear_scores,
    minibatches,
)
from wordstitch.syntax.taught.records import Tagger
from wordstitch.syntax.taught.words import Words, profile_window

# These were tuned on the dev files of the treebanks:
_PROFILE_WEIGHTS = (4.0, 2.0, 1.5)  # Of the blocks of a profile.
_NEAR_WEIGHT = 1.3  # Of the profiles of the adjacent words.
_DROPOUT, _PENALTY, _TRANSITION_PENALTY, _RATE = 0.2, 0.7, 2.0, 0.06
_SCHEDULE = Schedule(batch_size=500, epochs=16, fewest_steps=160)
_CAPITALISED_SHARES = [0, 0.1, 0.5, 0.9]
_LONGEST_WORD = 10
_LARGEST_GAP = 40.0  # No tag falls further behind the best, so that float32 never runs out.


class TaggedText(NamedTuple):
    """`allowed` is (n_tokens, n_tags): the tags that a token may have, which is all if untagged."""

    features: Features
    bounds: Ints
    allowed: Bools

    @classmethod
    def joined(cls, texts: Sequence[TaggedText]) -> TaggedText:
        bounds = bounds_of(np.concatenate([np.diff(text.bounds) for text in texts]))
        allowed = np.vstack([text.allowed for text in texts])
        return cls(Features.joined([text.features for text in texts]), bounds, allowed)

    def informative(self) -> TaggedText:
        """Without the sentences that rule no tag out, unless that is all of them."""
        counts = bounds_of(~self.allowed.all(axis=1))[self.bounds]
        kept = np.flatnonzero(np.diff(counts))
        if not len(kept):
            return self
        starts, stops = self.bounds[kept], self.bounds[kept + 1]
        at = ranges(starts, stops)[1]
        return TaggedText(self.features.at(at), bounds_of(stops - starts), self.allowed[at])


def tag_features(batch: Batch, words: Words) -> Features:
    """The features of each token. Their order is part of the stored format."""
    ids, near = batch.ids, batch.near
    word, shape, suffixes = words.keys[ids], words.shapes[ids], words.suffixes[:, ids]
    case = batch.capitals + 1
    case[batch.bounds[:-1]] += 3
    usual = np.digitize(words.capitalised, _CAPITALISED_SHARES)[ids]
    templates = [
        (word,),
        (word, case),
        (shape, case),
        (usual, case),
        (words.lengths.clip(0, _LONGEST_WORD)[ids],),
        *((affix,) for affix in (*suffixes, *words.prefixes[:, ids])),
        (suffixes[1], usual > 2),
        (near(case, -1), case),
        (near(case, 1), case),
        (near(shape + 1, 1), shape),
    ]
    # An infix is one feature wherever it stands, so its key takes no template.
    keys = np.vstack([template_keys(templates), words.infixes[:, ids]])
    dense = profile_window(batch, words, _PROFILE_WEIGHTS, _NEAR_WEIGHT)
    return Features(keys, np.hstack(dense))


def tag_posteriors(
    tagger: Tagger, features: Features, bounds: Ints, allowed: Bools | None = None
) -> Floats:
    """(n_tokens, n_tags) the probability of each tag, given the sentence and what is `allowed`."""
    scores = linear_scores(tagger.emissions, features)
    return chain_marginals(scores, tagger.transitions, bounds, allowed)[0]


def train_tagger(text: TaggedText, rng: np.random.Generator) -> Tagger:
    """By Adam, with dropout and an L2 penalty."""
    features, bounds, allowed = text.informative()
    n_tags = allowed.shape[1]
    trainer = LinearTrainer(features, n_tags, _DROPOUT, _DROPOUT, rng)
    transitions = np.zeros((n_tags, n_tags), np.float32)
    adam = Adam(transitions)
    for step in minibatches(bounds, _SCHEDULE, rng):
        scores, rate = trainer.forward(step.places), _RATE * step.left
        free, free_pairs = chain_marginals(scores, transitions, step.bounds)
        bound, bound_pairs = chain_marginals(scores, transitions, step.bounds, allowed[step.places])
        trainer.backward(free - bound, rate, _PENALTY * step.share)
        adam.step(free_pairs - bound_pairs + _TRANSITION_PENALTY * step.share * transitions, rate)
    return Tagger(trainer.model, transitions)


def forbid_tags(tagger: Tagger, word_keys: Array, allowed: Bools) -> None:
    """Let some words that were in its training have only their (n_words, n_tags) `allowed` tags."""
    emissions, keys = tagger.emissions, template_keys([(word_keys,)])[0]  # The first template.
    rows = find_keys(key_table(emissions.keys), emissions.keys, keys)
    is_seen = rows < len(emissions.keys)  # One that may have every tag taught nothing.
    emissions.sparse[rows[is_seen]] -= _LARGEST_GAP * ~allowed[is_seen]


def chain_marginals(
    scores: Floats, transitions: Floats, bounds: Ints, allowed: Bools | None = None
) -> tuple[Floats, Floats]:
    """Forward-backward over (n_tokens, n_tags) float32 scores.

    Returns:
        (n_tokens, n_tags) marginals, and (n_tags, n_tags) expected counts of the transitions.
    """
    factors = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -_LARGEST_GAP))
    if allowed is not None:
        factors *= allowed
    steps, forward, onward = np.exp(transitions), np.empty_like(factors), np.zeros_like(factors)
    bounds = np.array(bounds, np.int64)
    marginals = _forward_backward(factors, steps, steps.T.copy(), bounds, forward, onward)
    return marginals, steps * (forward[:-1].T @ onward[1:])


@vector_kernel
def _forward_backward(
    factors: Floats, steps: Floats, reverse: Floats, bounds: Ints, forward: Floats, onward: Floats
) -> Floats:
    """Fills `forward`, and `onward` with all that follows a transition into each tag."""
    size, marginals = np.uint64(factors.shape[1]), np.empty_like(factors)
    scales = np.empty(len(factors), np.float32)
    for sentence in range(len(bounds) - 1):
        start, stop = bounds[sentence], bounds[sentence + 1]
        for at in range(start, stop):
            total = np.float32(0)
            for b in range(size):
                arriving = np.float32(at == start)
                if at > start:
                    for a in range(size):
                        arriving += forward[at - 1, a] * reverse[b, a]
                forward[at, b] = arriving * factors[at, b]
                total += forward[at, b]
            scales[at] = 1 / total
            for b in range(size):
                forward[at, b] *= scales[at]
        for at in range(stop - 1, start - 1, -1):
            for a in range(size):
                leaving = np.float32(at == stop - 1)
                if at < stop - 1:
                    for b in range(size):
                        leaving += steps[a, b] * onward[at + 1, b]
                marginals[at, a] = forward[at, a] * leaving
                if at > start:
                    onward[at, a] = leaving * factors[at, a] * scales[at]
    return marginals
