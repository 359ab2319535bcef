"""The parser: a second-order tree CRF (Zhang, Li and Zhang 2020) over a small network.

Where heads are missing it maximises the marginal likelihood of the others (Li et al. 2016). The
network also learns to name the arcs, which helps it to find them.
"""

from typing import NamedTuple

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.hashing import template_keys
from wordstitch.numeric.logistic import cross_entropy
from wordstitch.numeric.optimisers import Adam, add_rows
from wordstitch.syntax.taught.batch import Batch
from wordstitch.syntax.taught.chart import ARC, N_FACTORS, arc_rows, best_heads, tree_marginals
from wordstitch.syntax.taught.linear import (
    Features,
    LinearTrainer,
    Schedule,
    linear_scores,
    minibatches,
    survivors,
)
from wordstitch.syntax.taught.pairs import (
    N_DISTANCES,
    N_TERMS,
    arc_terms,
    pair_gradients,
    pair_scores,
)
from wordstitch.syntax.taught.records import ArcNetwork
from wordstitch.syntax.taught.words import Words, profile_window
from wordstitch.text.passage import NO_HEAD

# These were tuned on the dev files of the treebanks:
_STATES, _WIDTH = 96, 64
_PROFILE_WEIGHTS = (3.0, 1.0, 1.0)  # Of the blocks of a profile.
_NEAR_WEIGHT = 1.5  # Of the profiles of the adjacent words.
_TAG_WEIGHTS = {0: 4.0, -1: 2.0, 1: 2.0, -2: 0.5, 2: 0.5}  # By offset.
_KEY_DROPOUT, _DENSE_DROPOUT, _STATE_DROPOUT = 0.7, 0.25, 0.35
_PENALTY, _RATE, _ENCODER_RATE = 5.0, 0.012, 0.006
_RELATION_WEIGHT = 2.5  # Of naming the arcs in the loss; finding them has 1.
_SCHEDULE = Schedule(batch_size=200, epochs=35, fewest_steps=240)


class Trees(NamedTuple):
    """The best tree of each sentence.

    Attributes:
        heads, confidence: (n_tokens,) offsets, and the probability of each.
        relation_scores: (n_tokens, n_relations) unnormalised log probabilities.
    """

    heads: Ints
    confidence: Floats
    relation_scores: Floats


def token_features(batch: Batch, words: Words, tags: Floats) -> Features:
    """The features of each token, given the (n_tokens, n_tags) probabilities of its tags.

    Their order is part of the stored format.
    """
    ids, near = batch.ids, batch.near
    word, shape = words.keys[ids], words.shapes[ids] + 1
    templates = [
        (word,),
        *((suffix[ids],) for suffix in words.suffixes[:3]),
        (shape, batch.capitals),
        *((near(column, offset),) for column in (shape, word) for offset in (-1, 1)),
    ]
    dense = profile_window(batch, words, _PROFILE_WEIGHTS, _NEAR_WEIGHT)
    dense += [near(tags, offset) * weight for offset, weight in _TAG_WEIGHTS.items()]
    return Features(template_keys(templates), np.hstack(dense))


def best_trees(
    network: ArcNetwork, features: Features, bounds: Ints, given: Ints | None = None
) -> Trees:
    """Projective trees with one root each, which keep what they can of some `given` heads."""
    states = np.maximum(linear_scores(network.encoder, features), 0)
    terms = (states @ network.projection).reshape(len(states), N_TERMS, -1)
    scores = pair_scores(terms, network.distances, network.outputs, bounds)
    arcs = tree_marginals(scores, bounds, given)[:, ARC]
    heads, places = best_heads(arcs, bounds), np.arange(len(states))
    units = _arc_units(terms, network.distances, arc_terms(heads))
    return Trees(heads, arcs[arc_rows(bounds, places + heads, places)], units @ network.relations)


def train_network(
    features: Features,
    bounds: Ints,
    heads: Ints,
    relations: Ints,
    n_relations: int,
    rng: np.random.Generator,
) -> ArcNetwork:
    """From (n_tokens,) head offsets or `NO_HEAD`, and (n_tokens,) relations or -1."""
    encoder = LinearTrainer(features, _STATES, _KEY_DROPOUT, _DENSE_DROPOUT, rng)

    def normal(scale: float, *shape: int) -> Floats:
        return rng.standard_normal(shape, np.float32) * scale

    encoder.model.dense[:] = normal(0.16, *encoder.model.dense.shape)
    # The two sides start out alike, so that what one learns of a word suits the other.
    projection = normal(0.08, _STATES, 3, _WIDTH).repeat([2, 2, 1], axis=1).reshape(_STATES, -1)
    network = ArcNetwork(
        encoder.model,
        projection,
        np.zeros((N_DISTANCES, _WIDTH), np.float32),
        normal(0.05, 2, N_FACTORS, _WIDTH),
        normal(0.05, _WIDTH, n_relations),
    )
    weights = network[1:]
    adams = [Adam(part) for part in weights]
    for step in minibatches(bounds, _SCHEDULE, rng):
        at, penalty = step.places, _PENALTY * step.share
        states = encoder.forward(at)
        is_on = survivors(states.shape, _STATE_DROPOUT, rng) & (states > 0)
        gates = is_on / np.float32(1 - _STATE_DROPOUT)
        states *= gates
        terms = (states @ projection).reshape(len(at), N_TERMS, -1)
        d_terms, *grads = loss_gradients(network, terms, step.bounds, heads[at], relations[at])
        d_terms = d_terms.reshape(len(at), -1)
        encoder.backward(d_terms @ projection.T * gates, _ENCODER_RATE * step.left, penalty)
        for adam, part, grad in zip(adams, weights, (states.T @ d_terms, *grads), strict=True):
            adam.step(grad + penalty * part, _RATE * step.left)
    return network


def loss_gradients(
    network: ArcNetwork, terms: Floats, bounds: Ints, heads: Ints, relations: Ints
) -> tuple[Floats, Floats, Floats, Floats]:
    """The gradients of the `terms`, and of the network's distances, outputs and relations."""
    layer = terms, network.distances, network.outputs, bounds
    scores = pair_scores(*layer)
    grad = tree_marginals(scores, bounds) - tree_marginals(scores, bounds, heads)
    d_terms, d_distances, d_outputs = pair_gradients(*layer, grad)
    is_named = (heads != NO_HEAD) & (relations >= 0)
    if not is_named.any():
        return d_terms, d_distances, d_outputs, np.zeros_like(network.relations)
    head, own, far = (rows[is_named] for rows in arc_terms(heads * is_named))
    units = _arc_units(terms, network.distances, (head, own, far))
    grad = units @ network.relations
    cross_entropy(grad, relations[is_named])
    grad *= _RELATION_WEIGHT
    d_units, flat = grad @ network.relations.T * (units > 0), d_terms.reshape(-1, terms.shape[2])
    for totals, rows in ((flat, head), (flat, own), (d_distances, far)):
        add_rows(totals, rows, d_units, np.arange(len(rows)))
    return d_terms, d_distances, d_outputs, units.T @ grad


def _arc_units(terms: Floats, distances: Floats, rows: tuple[Ints, Ints, Ints]) -> Floats:
    """(n_arcs, width) the hidden layer of some arcs, without the tokens between their ends."""
    flat, (head, own, far) = terms.reshape(-1, terms.shape[2]), rows
    return np.maximum(flat[head] + flat[own] + distances[far], 0)
