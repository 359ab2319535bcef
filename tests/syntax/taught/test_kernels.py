"""Each kernel against enumeration, a plain formula or finite differences."""

from functools import cache
from itertools import pairwise, product

import numpy as np
import polars as pl
import pytest

from wordstitch.numeric.hashing import find_keys, key_table, string_keys, template_keys
from wordstitch.syntax.taught import pairs
from wordstitch.syntax.taught.chart import (
    ARC,
    EDGE,
    FIRST,
    LAST,
    N_FACTORS,
    SIBLING,
    best_heads,
    tree_marginals,
)
from wordstitch.syntax.taught.linear import Features, LinearTrainer, linear_scores
from wordstitch.syntax.taught.paradigms import signatures
from wordstitch.syntax.taught.tagger import chain_marginals
from wordstitch.text.passage import NO_HEAD


def normal(seed, *shape):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def subtree(heads, head):
    below = (subtree(heads, d) for d, h in enumerate(heads) if h == head != d)
    return sorted([head, *(place for places in below for place in places)])


@cache
def projective_trees(n):
    """Heads as places; the root is its own."""
    trees = []
    for heads in product(range(n), repeat=n):
        roots = [d for d in range(n) if heads[d] == d]
        if len(roots) == 1 and len(subtree(heads, roots[0])) == n:
            spans = (subtree(heads, h) for h in range(n))
            trees += [heads] * all(span[-1] - span[0] + 1 == len(span) for span in spans)
    return trees


def parts(heads):
    n = len(heads)
    found = np.zeros((n, n, N_FACTORS))
    found[heads, range(n), ARC] = 1
    for h in range(n):
        span = subtree(heads, h)
        for places, edge, leaf in ((range(h)[::-1], 0, FIRST), (range(h + 1, n), -1, LAST)):
            own = [d for d in places if heads[d] == h]
            if not own:
                found[h, h, leaf] = 1
                continue
            found[h, own[0], FIRST] = found[h, own[-1], LAST] = found[h, span[edge], EDGE] = 1
            for inner, outer in pairwise(own):
                found[inner, outer, SIBLING] = 1
    return found.reshape(n * n, -1)


def enumerated(scores, trees):
    tables = np.array([parts(heads) for heads in trees])
    totals = (tables * scores).sum(axis=(1, 2))
    weights = np.exp(totals - totals.max())
    return np.tensordot(weights / weights.sum(), tables, 1)


def test_tree_marginals_match_enumeration():
    lengths = [3, 1, 5, 2]
    scores = [normal(n, n * n, N_FACTORS) for n in lengths]
    expected = [enumerated(s, projective_trees(n)) for s, n in zip(scores, lengths, strict=True)]
    found = tree_marginals(np.vstack(scores), np.cumsum([0, *lengths]))
    np.testing.assert_allclose(found, np.vstack(expected), atol=1e-5)


def test_given_heads_narrow_the_trees():
    scores, given = normal(0, 25, N_FACTORS), np.array([NO_HEAD, 2, NO_HEAD, NO_HEAD, 0])
    trees = [heads for heads in projective_trees(5) if (heads[1], heads[4]) == (3, 4)]
    found = tree_marginals(scores, np.array([0, 5]), given)
    np.testing.assert_allclose(found, enumerated(scores, trees), atol=1e-3)


@pytest.mark.parametrize("shift", [-25, 25])
@pytest.mark.parametrize("given", [None, np.resize([1, -1], 100)], ids=["free", "cycles"])
def test_extreme_scores_of_a_long_sentence_stay_probabilities(shift, given):
    arcs = tree_marginals(normal(0, 100**2, N_FACTORS) + shift, np.array([0, 100]), given)[:, ARC]
    np.testing.assert_allclose(arcs.reshape(100, 100).sum(axis=0), 1, atol=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_best_heads_match_enumeration(seed):
    tables = [normal(seed + n, n, n) for n in (5, 1, 4)]
    expected = []
    for table in tables:
        places = np.arange(len(table))
        trees = np.array(projective_trees(len(table)))
        expected += list(trees[table[trees, places].sum(axis=1).argmax()] - places)
    arcs = np.concatenate([table.ravel() for table in tables])
    assert best_heads(arcs, np.array([0, 5, 6, 10])).tolist() == expected


def test_chain_marginals_match_enumeration():
    scores, transitions, allowed = normal(0, 5, 3), normal(1, 3, 3), np.ones((5, 3), bool)
    allowed[2, 1:] = allowed[3, 0] = False
    marginals, counts = np.zeros((5, 3)), np.zeros((3, 3))
    for places in ([0], [1, 2, 3, 4]):
        paths = [np.array(p) for p in product(range(3), repeat=len(places))]
        paths = [p for p in paths if allowed[places, p].all()]
        odds = np.exp([scores[places, p].sum() + transitions[p[:-1], p[1:]].sum() for p in paths])
        for path, share in zip(paths, odds / odds.sum(), strict=True):
            marginals[places, path] += share
            np.add.at(counts, (path[:-1], path[1:]), share)
    found = chain_marginals(scores, transitions, np.array([0, 1, 5]), allowed)
    np.testing.assert_allclose(found[0], marginals, atol=1e-5)
    np.testing.assert_allclose(found[1], counts, atol=1e-5)


def plain_pair_scores(terms, distances, outputs, bounds):
    rows = []
    for start, stop in pairwise(bounds):
        for a, b in product(range(start, stop), repeat=2):
            side = int(b > a)
            between = terms[min(a, b) + 1 : max(a, b), 4].max(axis=0, initial=0)
            far = distances[2 * pairs._BUCKETS[abs(a - b)] + side]
            units = (terms[a, side] + terms[b, 2 + side] + far + between).clip(0)
            rows.append(outputs[int(a == b)] @ units)
    return np.array(rows)


def test_pair_scores_and_their_gradients():
    given = [normal(0, 9, 5, 6), normal(1, pairs.N_DISTANCES, 6), normal(2, 2, N_FACTORS, 6)]
    bounds, grad = np.array([0, 1, 9]), normal(3, 65, N_FACTORS)
    expected = plain_pair_scores(*given, bounds)
    np.testing.assert_allclose(pairs.pair_scores(*given, bounds), expected, atol=1e-4)
    exact = [part.astype(float) for part in given]
    for at, found in enumerate(pairs.pair_gradients(*given, bounds, grad)):
        direction, moved = normal(4, *found.shape).astype(float), list(exact)
        moved[at] = exact[at] + 1e-7 * direction
        change = plain_pair_scores(*moved, bounds) - plain_pair_scores(*exact, bounds)
        assert (found * direction).sum() == pytest.approx((change * grad).sum() / 1e-7, rel=1e-3)


def test_a_linear_map_learns_the_keys_that_it_saw_and_ignores_others():
    features = Features(np.array([[7, 9, 7], [3, 3, 5]], np.uint64), normal(0, 3, 2))
    trainer = LinearTrainer(features, 1, 0, 0, np.random.default_rng(0))
    trainer.forward(np.arange(3))
    grad = np.array([[1], [-3], [2]], np.float32)
    trainer.backward(grad, rate=1, penalty=0)
    model = trainer.model  # Adam's first step is the sign of the gradient.
    np.testing.assert_allclose(model.sparse.ravel(), [1, -1, -1, 1, 0], atol=1e-4)
    np.testing.assert_allclose(model.dense, -np.sign(features.dense.T @ grad), atol=1e-4)
    asked = Features(np.array([[9], [4]], np.uint64), normal(1, 1, 2))
    expected = asked.dense @ model.dense + model.sparse[3]
    np.testing.assert_allclose(linear_scores(model, asked), expected, atol=1e-5)


def test_keys_never_change():
    keys = string_keys(pl.Series(["", "a", "foobar"]))
    assert keys.tolist() == [0xCBF29CE484222325, 0xAF63DC4C8601EC8C, 0x85944171F73967E8]  # FNV-1a
    odd, expected = 0x9E3779B97F4A7C15, 1
    for part in (5, 9):
        expected = (expected * odd + part) * odd % 2**64
        expected = expected ^ (expected >> 32) | 1 << 63
    assert template_keys([(np.array([5]), np.array([9]))]).item() == expected


def test_keys_that_collide_are_found():
    keys = np.arange(50, dtype=np.uint64) << np.uint64(20)
    asked = np.append(keys[::-1], np.uint64(1 << 40))
    assert find_keys(key_table(keys), keys, asked).tolist() == [*range(50)[::-1], 50]


def test_a_signature_holds_the_endings_of_other_words():
    words = ["walked", "walking", "jumped", "jumping", "redder", "reddest", "q"]
    rows = signatures(pl.Series(words))(np.arange(7))
    assert rows[0] @ rows[2] > 0.5 > rows[0] @ rows[4]
    assert not rows[6].any()
