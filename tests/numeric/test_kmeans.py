"""k-means against Lloyd's steps written out, and on planted groups."""

import numpy as np
import pytest

from wordstitch.numeric import kmeans
from wordstitch.numeric.similarity import unit_rows

GROUPS = 4


def planted(noise, seed=0):
    """Unit vectors around the axes, their weights, and their groups."""
    rng, groups = np.random.default_rng(seed), np.arange(120) % GROUPS
    vectors = unit_rows(np.eye(GROUPS)[groups] + noise * rng.standard_normal((120, GROUPS)))
    return vectors.astype(np.float32), rng.integers(1, 9, 120).astype(float), groups


def plain_lloyd(vectors, weights, centres, steps):
    for _ in range(steps):
        groups = np.array([np.argmax([v @ centre for centre in centres]) for v in vectors])
        sums = [weights[groups == g] @ vectors[groups == g] for g in range(len(centres))]
        centres = [total / np.linalg.norm(total) for total in sums]
    return groups, centres


@pytest.mark.parametrize("steps", [1, 2, 6])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_spherical_kmeans_takes_lloyds_steps(steps, is_weighted, workers, monkeypatch):
    monkeypatch.setattr(kmeans, "_SHARD_ROWS", 50)
    vectors, weights, _ = planted(noise=0.8)
    given = weights if is_weighted else None
    groups, centres = kmeans.spherical_kmeans(vectors, vectors[:5], steps, given, workers.map)
    expected = plain_lloyd(vectors, weights**is_weighted, vectors[:5], steps)
    np.testing.assert_array_equal(groups, expected[0])
    np.testing.assert_allclose(centres, expected[1], atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_seeding_takes_one_vector_of_each_group(seed):
    vectors, weights, _ = planted(noise=0.05, seed=seed)
    seeds = kmeans.kmeans_plus_plus(vectors, weights, GROUPS, seed)
    assert sorted(seeds.argmax(axis=1)) == list(range(GROUPS))
    assert all((vectors == one).all(axis=1).any() for one in seeds)
    np.testing.assert_array_equal(seeds, kmeans.kmeans_plus_plus(vectors, weights, GROUPS, seed))


def test_seeding_follows_the_weights_and_stops_when_every_vector_is_a_seed():
    vectors, weights, groups = planted(noise=0)
    weights[groups == 2] *= 1000
    seeds = kmeans.kmeans_plus_plus(vectors, weights, 10, seed=0)
    assert len(seeds) == GROUPS
    assert seeds[0].argmax() == 2


def test_euclidean_centres_are_the_weighted_means_of_their_nearest_vectors():
    vectors, weights, _ = planted(noise=0.1)
    centres = kmeans.kmeans(vectors, weights, 3, steps=100)
    groups = np.linalg.norm(vectors[:, None] - centres, axis=2).argmin(axis=1)
    means = [np.average(vectors[groups == g], 0, weights[groups == g]) for g in range(3)]
    np.testing.assert_allclose(centres, means, atol=1e-5)
