"""Grouping subclasses, and what real text makes of it."""

from itertools import combinations, pairwise

import numpy as np
import pytest

import wordstitch
from wordstitch.grammar.induction.clustering import exchange, merge_order, stem_sharing
from wordstitch.learning.demo import addresses


def length(sums, groups):
    return sum(np.linalg.norm(sums[groups == group].sum(axis=0)) for group in set(groups))


@pytest.mark.parametrize("seed", range(3))
def test_each_merge_loses_least_and_no_move_gains(seed):
    sums = np.random.default_rng(seed).normal(size=(9, 4))
    order = merge_order(sums)
    for before, after in pairwise(order):
        tried = (np.where(before == b, a, before) for a, b in combinations(sorted(set(before)), 2))
        assert (after == max(tried, key=lambda groups: length(sums, groups))).all()
    groups = exchange(sums, np.arange(9) % 3)
    assert set(groups) == {0, 1, 2}
    for member, group in np.ndindex(9, 3):
        moved = np.where(np.arange(9) == member, group, groups)
        assert length(sums, moved) <= length(sums, groups) + 1e-6


def test_subclasses_that_share_stems_are_alike():
    # Subclasses 0 to 2 are the cases of 40 nouns; 3 and 4 are the tenses of 40 verbs.
    groups = np.repeat(np.arange(5), 40)
    rows = stem_sharing(np.tile(np.arange(40), 5) + 40 * (groups > 2), groups, 5)
    is_one_kind = np.equal.outer(*[np.arange(5) > 2] * 2)
    assert ((rows @ rows.T > 0.5) == is_one_kind).all()


def speeches(characters):
    return "\n\n".join(one["text"] for one in list(addresses())[150:])[:characters].split("\n\n")


@pytest.mark.slow
def test_a_small_corpus_keeps_nouns_and_verbs_apart():
    model = wordstitch.learn(speeches(150_000), parts="grammar", dim=10)
    assert model.info()["grammar"]["classes"] >= 17
    nouns, verbs = (
        {model.classes(word)["class"][0] for word in words}
        for words in (["government", "nation", "war"], ["make", "provide", "meet"])
    )
    assert not nouns & verbs


@pytest.mark.slow
def test_common_words_with_two_uses_are_divided():
    model = wordstitch.learn(speeches(2_000_000), parts="grammar", dim=10)
    infinitive, preposition = model.parse(["We want to build the road to the city."])["class"][2::4]
    assert infinitive != preposition == model.classes("in")["class"][0]
    # Here the uses of `that` fall into subclasses of one class, but they are linked differently.
    part, types = model._grammar.part, model._corpus.type_id
    subclasses = dict(zip(part.array("types"), part.array("tagger_members"), strict=True))
    assert [(subclasses[types(word)] >= 0).sum() for word in ("that", "the")] == [2, 1]
