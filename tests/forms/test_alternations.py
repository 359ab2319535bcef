"""The hashed and vectorised steps, against plain ones on strings."""

import random
from functools import cache
from itertools import combinations

import numpy as np
import polars as pl
import pytest

from wordstitch.forms.spelling import edit_distances
from wordstitch.numeric.linkage import average_linkage
from wordstitch.vectors.inflection.alternations import alternating_pairs, cut_words, sharing_stems


def random_words(letters, count, seed=0):
    rng = random.Random(seed)
    return sorted({"".join(rng.choices(letters, k=rng.randint(1, 8))) for _ in range(count)})


def plain_pairs(words):
    """`{(first, second, is_prefix): affixes}`, leaving doubled letters aside."""
    found = {}
    for is_prefix in (False, True):
        spelled = [word[::-1] if is_prefix else word for word in words]
        for pair in combinations(range(len(words)), 2):
            first, second = sorted(pair, key=spelled.__getitem__)
            stem = max(n for n in range(9) if spelled[first][:n] == spelled[second][:n])
            affixes = spelled[first][stem:], spelled[second][stem:]
            if stem >= 2 and max(map(len, affixes)) <= min(5, stem + 1):
                found[first, second, is_prefix] = is_prefix, *affixes
    return found


@pytest.mark.parametrize("letters", ["abc", "жα𐌰"])
def test_pairs_and_their_alternations_are_those_of_the_strings(letters):
    words = random_words(letters, 250)
    pairs = sharing_stems(cut_words(pl.Series(words), np.arange(len(words))))
    pairs = pairs[~(pairs.cuts.is_doubled[pairs.firsts] | pairs.cuts.is_doubled[pairs.seconds])]
    keys = [*zip(*pairs.words, pairs.cuts.is_prefix[pairs.firsts], strict=True)]
    expected = plain_pairs(words)
    assert sorted(keys) == sorted(expected)
    both = {(expected[key], kind) for key, kind in zip(keys, pairs.alternations, strict=True)}
    assert len(both) == len(set(expected.values())) == len(set(pairs.alternations))


def test_a_doubled_letter_is_no_part_of_the_affix():
    words = pl.Series(["walk", "walking", "talk", "talking", "run", "running"])
    pairs = alternating_pairs(words, 3)
    assert np.transpose(pairs.words).tolist() == [[0, 1], [2, 3], [4, 5]]


def test_one_character_is_a_stem_in_japanese_and_korean_but_not_in_chinese():
    words = pl.Series(["書く", "書いた", "먹다", "먹고", "学生", "学校", "1990", "1990s"])
    assert np.sort(alternating_pairs(words, 1).words, axis=0).T.tolist() == [[0, 1], [2, 3]]


def test_edit_distances_are_those_of_the_recurrence():
    @cache
    def plain(one, other):
        if not one or not other:
            return len(one + other)
        if one[0] == other[0]:
            return plain(one[1:], other[1:])
        return 1 + min(plain(one[1:], other), plain(one, other[1:]))

    ones = random_words("abč", 200)
    others = random.Random(0).sample(ones, len(ones))
    found = edit_distances(pl.Series(ones), pl.Series(others))
    assert found.tolist() == [*map(plain, ones, others, strict=True)]


@pytest.mark.parametrize("seed", range(5))
def test_linkage_gives_the_clusters_of_one_merge_at_a_time(seed):
    rng, size = np.random.default_rng(seed), 30
    table = np.triu(rng.uniform(-0.3, 1, (size, size)) * (rng.random((size, size)) < 0.4), 1)
    weights, (firsts, seconds) = rng.uniform(1, 4, size), np.nonzero(table)
    found = average_linkage(firsts, seconds, table[firsts, seconds], weights, 0.2)

    def mean(pair):
        one, other = pair
        masses = np.outer(weights[one], weights[other])
        return np.average((table + table.T)[np.ix_(one, other)], weights=masses)

    clusters = [[node] for node in range(size)]
    while mean(best := max(combinations(clusters, 2), key=mean)) > 0.2:
        clusters = [one for one in clusters if one not in best] + [best[0] + best[1]]
    assert found.tolist() == [min(next(c for c in clusters if n in c)) for n in range(size)]
