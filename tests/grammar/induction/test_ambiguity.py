"""Further classes of a word, against a plain mixture model fitted one word at a time."""

from itertools import pairwise
from math import ceil

import numpy as np
import pytest

from wordstitch.grammar.hmm import lift, one_class_each
from wordstitch.grammar.induction import ambiguity
from wordstitch.grammar.sentences import Sentences, cases_of

# Classes 0 to 7 are the places of a sentence. Class 8 gathers words that stand in two of them.
CONTEXTS = np.array([0, 1, 2, 3, 4, 5, 5, 6, 7])
KINDS = np.array([0, 1, 2, 3, 4, 5, 5, 6, 7])
PLACES, PLAIN_WORDS = 8, 3
# The class of each further word, and its relative frequency in each place where it stands.
PLANTED = [
    (1, {1: 0.1, 4: 0.1}),
    (2, {2: 0.05, 0: 0.03, 5: 0.03}),
    (5, {5: 0.05, 6: 0.05}),
    (8, {3: 0.03, 7: 0.03}),
    (8, {3: 0.02, 7: 0.04}),
    (0, {0: 0.5, 3: 0.25}),
    *((3, {3: rate, 6: rate}) for rate in (0.001, 0.002, 0.004, 0.008)),
    *((4, {4: 0.04, 2: rate}) for rate in (0.002, 0.004, 0.008)),
]


def planted_text(seed, sentences=900):
    rng = np.random.default_rng(seed)
    words = [(place, {place: 1 / PLAIN_WORDS}) for place in range(PLACES)] * PLAIN_WORDS + PLANTED
    rates = np.array([[where.get(place, 0) for _, where in words] for place in range(PLACES)])
    ids = np.column_stack([rng.choice(len(words), sentences, p=r / r.sum()) for r in rates]).ravel()
    bounds = np.arange(0, len(ids) + 1, PLACES)
    capitals = rng.random(len(ids)) < np.tile([0.1, 0.6], len(ids) // 2)
    text = Sentences(ids, cases_of(capitals.astype(np.uint8), bounds), ids >= 0, bounds)
    return text, np.array([own for own, _ in words])


def odds_of_uses(hmm, text, classes):
    """(n_tokens, n_classes) how well each class suits a token's two neighbours and its case."""
    tags, edge = classes[text.ids], CONTEXTS.max() + 1
    rows = [[edge, *CONTEXTS[tags[start:stop]], edge] for start, stop in pairwise(text.bounds)]
    odds = hmm.casing[text.cases]
    for piece in (slice(None, -2), slice(2, None)):
        side = [label for row in rows for label in row[piece]]
        fine, coarse = np.zeros((len(KINDS), edge + 1)), np.zeros((edge, edge + 1))
        np.add.at(fine, (tags, side), 1)
        np.add.at(coarse, (CONTEXTS[tags], side), 1)
        coarse = lift(coarse)[CONTEXTS]
        odds = odds * (coarse**0.7 * lift(fine, coarse) ** 0.3)[:, side].T
    return odds


def best_partner(fits, mixed, allowed):
    def gain(c):
        return np.log2(0.75 + np.minimum(0.25 * fits[:, c] / mixed, 100)).sum()

    return max(allowed, key=gain, default=None)


def mixture_from(start, fits, allowed):
    """The bits saved, and the share of each class. Each further class has to pay its price."""
    shares = {start: 1.0}

    def likelihoods(shares):
        return np.max([share * fits[:, c] for c, share in shares.items()], axis=0)

    while len(shares) < 3:
        mixed = likelihoods(shares)
        partner = best_partner(
            fits, mixed, [c for c in allowed if KINDS[c] not in KINDS[[*shares]]]
        )
        if partner is None:
            break
        share = 0.25
        for _ in range(8):  # Expectation-maximisation.
            part = share * fits[:, partner]
            share = min(np.mean(part / (part + (1 - share) * mixed)), 0.95)
        wider = {c: old * (1 - share) for c, old in shares.items()} | {partner: share}
        if np.log2(likelihoods(wider) / mixed).sum() < 16 + 0.25 * len(fits):
            break
        shares = wider
    return np.log2(likelihoods(shares)).sum() - 16 * (len(shares) - 1), shares


def plain_memberships(odds, own):
    if len(odds) < 10:
        return {own: 1.0}
    odds, classes = odds[:: ceil(len(odds) / 256)], range(len(KINDS))
    fits = np.minimum(odds / odds[:, [own]], 100)
    other = best_partner(fits, 0.1, [c for c in classes if KINDS[c] != KINDS[own]])
    unlike = [c for c in classes if np.minimum(fits[:, c], 1).mean() <= 0.8]
    tries = [mixture_from(own, fits, classes), mixture_from(other, fits, unlike)]
    paying = [(bits, shares) for bits, shares in tries if bits > 0 and len(shares) > 1]
    return max(paying, key=lambda one: one[0])[1] if paying else {own: 1.0}


def memberships(text, classes, workers):
    hmm = one_class_each(text, classes, workers)
    found = ambiguity.with_further_classes(hmm, text, CONTEXTS, KINDS, workers)
    return [
        {c: share for c, share in zip(*row, strict=True) if c >= 0}
        for row in zip(found.members.tolist(), found.shares.tolist(), strict=True)
    ]


@pytest.mark.parametrize("seed", range(4))
def test_memberships_are_those_of_the_plain_mixture(seed, workers, monkeypatch):
    monkeypatch.setattr(ambiguity, "_SHARD_WORDS", 5)
    monkeypatch.setattr("wordstitch.grammar.sentences.SHARD_TOKENS", 700)
    text, classes = planted_text(seed)
    odds = odds_of_uses(one_class_each(text, classes, workers), text, classes)
    for word, found in enumerate(memberships(text, classes, workers)):
        expected = plain_memberships(odds[text.ids == word], classes[word])
        assert found == pytest.approx(expected, abs=1e-6), word


def test_planted_words_join_the_classes_of_their_places(workers):
    found = [set(shares) for shares in memberships(*planted_text(0), workers)]
    assert found[: PLACES * PLAIN_WORDS] == [{place} for place in range(PLACES)] * PLAIN_WORDS
    two, three, one_kind, gathered, *_ = found[PLACES * PLAIN_WORDS :]
    assert (two, three) == ({1, 4}, {0, 2, 5})
    assert not {5, 6} <= one_kind
    assert {3, 7} <= gathered
    assert 8 not in gathered
