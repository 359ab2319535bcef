"""The worked examples of Vepštas, Stitching Together Vector Spaces."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from wordstitch.counts.pairs import count_keys
from wordstitch.grammar.disjuncts import Connectors, packed
from wordstitch.grammar.induction.merging import (
    alpha_of,
    merge_words,
    taken_into_class,
    taken_together,
)
from wordstitch.grammar.options import GrammarOptions
from wordstitch.grammar.similarity import Subspace, similarities

NOUNS = ["the bird was", "the bird .", "the bird .", "the bird too", "the crow .", "the crow ."]
VERBS = ["John knew bird", "John heard bird", "John saw bird", "Susan saw bird"]
VERBS += ["John heard crow", "John saw crow"]
WORDS = sorted({word for section in NOUNS + VERBS for word in section.split()})
BIRD, CROW = (np.array([WORDS.index(word)]) for word in ("bird", "crow"))
RULES = ["sum", "intersection", "alpha", "cosine", "group"]


def linked(sections):
    """Each section is a germ between its two connectors."""
    ids = np.array([WORDS.index(word) for section in sections for word in section.split()])
    return ids, Connectors.of(np.tile([1, 0, -1], len(sections)), np.ones(len(ids), bool))


def naive_and_cross():
    ids, links = linked(NOUNS)
    naive = count_keys(ids[1::3], links.disjuncts(ids)[1::3], len(WORDS))
    ids, links = linked(VERBS)
    return naive, count_keys(ids[links.others], links.crosses(ids, ids), len(WORDS))


def subspace_of(table):
    cells, height = table.tocoo(), table.shape[0]
    uses = packed(cells.row, cells.col.astype(np.uint64), height)
    return Subspace.of(np.repeat(uses, cells.data.astype(int)), height)


def alike(tables, metric, word, other):
    return similarities([*map(subspace_of, tables)], metric, word.item())[other].item()


def test_a_subspace_keeps_every_dot_product():
    rng = np.random.default_rng(0)
    table = count_keys(rng.integers(12, size=300), rng.zipf(1.3, 300), 13)
    subspace, dense = subspace_of(table), table.toarray()
    assert subspace.shared.shape[0] < table.shape[1] / 2
    np.testing.assert_array_equal([*map(subspace.products, range(13))], dense @ dense.T)


def test_cosines_of_bird_and_crow():
    naive, cross = naive_and_cross()
    # The paper's vector of bird as an object leaves out bird as the germ.
    assert alike([naive], "cosine", BIRD, CROW) == pytest.approx(0.8165, abs=5e-5)
    assert alike([cross], "cosine", BIRD, CROW) == pytest.approx(0.7071, abs=5e-5)
    both = [naive, cross]
    assert alike(both, "mean-cosine", BIRD, CROW) == pytest.approx(0.7618, abs=5e-5)
    assert alike(both, "cosine", BIRD, CROW) == pytest.approx(6 / np.sqrt(10 * 6))


def test_symmetric_information_sums_products_before_the_logarithm():
    tables = naive_and_cross()
    f = sum(table.toarray() @ table.toarray().T for table in tables)
    expected = np.log2(f[BIRD, CROW] * f.sum() / f[BIRD].sum() / f[CROW].sum()).item()
    for pair in ((BIRD, CROW), (CROW, BIRD)):
        assert alike(tables, "mi", *pair) == pytest.approx(expected)


@pytest.mark.parametrize("alpha", [0, 0.25, 1])
def test_things_at_each_alpha(alpha):
    bird_and_crow = np.array([[1.0, 2, 1], [0, 2, 0]])
    assert taken_together(bird_and_crow, alpha).sum(axis=0).tolist() == [alpha, 4, alpha]
    (things,), left = merge_words(bird_and_crow, GrammarOptions(merge="alpha", alpha=alpha))
    assert things.vector.tolist() == [alpha, 4, alpha]
    assert left.tolist() == [[1 - alpha, 0, 1 - alpha], [0, 0, 0]]


def test_word_into_class_and_alpha_from_the_cosine():
    assert taken_into_class(np.array([0, 4, 1]), np.array([2, 2, 2]), 0.5).tolist() == [1, 2, 2]
    assert alpha_of(GrammarOptions(merge="cosine", beta=0.6), 0.9) == pytest.approx(0.75)


def test_susan_saw_the_crow_only_after_the_merge():
    def disjuncts_of_saw(sections, labels):
        ids, links = linked(sections)
        return Counter(links.disjuncts(labels[ids])[ids == WORDS.index("saw")].tolist())

    apart, merged = np.arange(len(WORDS)), np.arange(len(WORDS))
    merged[CROW] = BIRD
    for labels, is_allowed in ((apart, False), (merged, True)):
        (wanted,) = disjuncts_of_saw(["Susan saw crow"], labels)
        assert (wanted in disjuncts_of_saw(VERBS, labels)) == is_allowed
    assert sorted(disjuncts_of_saw(VERBS, merged).values()) == [1, 2]


@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_disjuncts_of_length_n_span_n_times_n_plus_one_subspaces(n):
    keys = set()
    for germ in range(n + 1):
        links = Connectors.of(germ - np.arange(n + 1), np.ones(n + 1, bool), to_heads=False)
        same = np.zeros(n + 1, int)
        keys |= set(links.crosses(same, same).tolist())
    assert len(keys) == n * (n + 1)


def test_what_saw_leaves_behind_joins_another_class():
    hammer, drill, heard, knew, saw = [9, 0], [8, 0], [0, 7], [0, 6], [3, 3]
    counts = np.array([hammer, drill, heard, knew, saw], float)
    classes, _ = merge_words(counts, GrammarOptions(merge="intersection"))
    assert [merged.members for merged in classes] == [{0: 9, 1: 8, 4: 3}, {2: 7, 3: 6, 4: 3}]
    classes, _ = merge_words(counts, GrammarOptions(merge="sum"))
    assert sum(4 in merged.members for merged in classes) == 1


def test_testing_every_member_is_stricter_than_testing_the_class():
    counts = np.array([[100, 0], [9, 5], [6, 7]], float) * [[0.1], [10], [1]]
    for test, joins in (("class", True), ("members", False)):
        classes, _ = merge_words(counts, GrammarOptions(merge="sum", beta=0.8, merge_test=test))
        assert (2 in classes[0].members) == joins


@given(
    arrays(np.int64, (6, 4), elements=st.integers(0, 5)),
    st.sampled_from(list(product(RULES, ["class", "members"], [0.0, 0.7]))),
)
def test_merges_conserve_counts(counts, settings):
    merge, test, beta = settings
    classes, left = merge_words(counts, GrammarOptions(merge=merge, merge_test=test, beta=beta))
    assert (left >= -1e-9).all()
    np.testing.assert_allclose(
        left.sum(axis=0) + sum(c.vector for c in classes), counts.sum(axis=0)
    )
    for word, row in enumerate(counts):
        given_away = sum(merged.members.get(word, 0) for merged in classes)
        assert given_away + left[word].sum() == pytest.approx(row.sum())
