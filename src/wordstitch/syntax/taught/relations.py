"""Naming the arcs of a tree: a log-linear classifier over each token, its head and its family."""

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.hashing import template_keys
from wordstitch.numeric.logistic import cross_entropy
from wordstitch.syntax.taught.batch import Batch
from wordstitch.syntax.taught.linear import Features, LinearTrainer, Schedule, minibatches
from wordstitch.syntax.taught.records import Linear
from wordstitch.syntax.taught.words import NEIGHBOURS, Words

# These were tuned on the dev files of the treebanks:
_OWN_WEIGHT, _HEAD_WEIGHT, _TAG_WEIGHT, _CHILD_WEIGHT = 1.7, 1.3, 2.0, 1.0
_DROPOUT, _PENALTY, _RATE = 0.3, 0.8, 0.04
_SCHEDULE = Schedule(batch_size=500, epochs=10, fewest_steps=100)
_LEADING = 24  # The columns of a profile that are read for a token's head and first dependent.
_DISTANCES = [-6, -3, -2, -1, 0, 1, 2, 3, 4, 7]


def arc_features(batch: Batch, words: Words, tags: Floats, heads: Ints) -> Features:
    """The features of the arc to each token. Their order is part of the stored format.

    Args:
        tags: (n_tokens, n_tags) probabilities.
        heads: (n_tokens,) offsets.
    """
    ids, places = batch.ids, np.arange(len(batch))
    head, side = places + heads, np.sign(heads) + 1
    word, suffixes, vectors = words.keys[ids], words.suffixes[:, ids], words.vectors[ids]
    tag = tags.argmax(axis=1) + 1
    first, last = places.copy(), places.copy()
    np.minimum.at(first, head, places)
    np.maximum.at(last, head, places)
    first_tag, last_tag = tag[first] * (first != places), tag[last] * (last != places)
    children = np.zeros_like(tags)
    children[head[heads != 0], tag[heads != 0] - 1] = 1
    # Of two nouns before one verb, the order tells the subject from the object.
    order = np.lexsort((places, tag, head))
    has_twin = (np.diff(head[order]) == 0) & (np.diff(tag[order]) == 0)
    twins = np.empty_like(tag)
    twins[order] = np.append(has_twin, 0) + 2 * np.append(0, has_twin)
    templates = [
        (side,),
        (word,),
        (word, side),
        (suffixes[0], tag),
        (suffixes[1],),
        (suffixes[2],),
        (suffixes[1], side, tag[head]),
        (word[head], side),
        (suffixes[1][head], side),
        (tag, side),
        (tag[head], side),
        (tag, tag[head]),
        (tag, tag[head], side),
        (tag, np.digitize(heads, _DISTANCES)),
        (tag, side, twins),
        (first_tag, side),
        (first_tag, tag, tag[head]),
        (last_tag, tag),
        (word[first] * (first != places),),
        (word[last] * (last != places),),
        (batch.near(tag, -1), tag),
        (batch.near(tag, 1), tag),
        (side[head], side, tag[head]),
        (batch.capitals, batch.capitals[head], side),
    ]
    dense = [
        vectors[:, NEIGHBOURS] * _OWN_WEIGHT,
        vectors[head, :_LEADING] * _HEAD_WEIGHT,
        vectors[first, :_LEADING] * (first != places)[:, None] * _HEAD_WEIGHT,
        tags * _TAG_WEIGHT,
        tags[head],
        children * _CHILD_WEIGHT,
        children[head] * (_CHILD_WEIGHT / 2),
    ]
    return Features(template_keys(templates), np.hstack(dense))


def train_labeller(
    features: Features, relations: Ints, n_relations: int, rng: np.random.Generator
) -> Linear:
    """From the features of n arcs, and their (n,) relations."""
    trainer = LinearTrainer(features, n_relations, _DROPOUT, _DROPOUT, rng)
    for step in minibatches(np.arange(len(relations) + 1), _SCHEDULE, rng):
        scores = trainer.forward(step.places)
        cross_entropy(scores, relations[step.places])
        trainer.backward(scores, _RATE * step.left, _PENALTY * step.share)
    return trainer.model
