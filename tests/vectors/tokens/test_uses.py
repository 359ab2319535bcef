import itertools

import numpy as np
import polars as pl

from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.numeric.similarity import unit_rows
from wordstitch.vectors.space import Space
from wordstitch.vectors.tokens.uses import SIFEncoder, UseFeatures


def test_use_vectors_equal_a_plain_sum_within_the_unit():
    rng = np.random.default_rng(0)
    vocabulary = Vocabulary(pl.Series(list("abcde")), np.array([900, 50, 20, 2, 1]))
    encoder = SIFEncoder.of_space(Space(vocabulary, rng.normal(size=(5, 4)).astype(np.float32)))
    tokens, rows = rng.integers(7, size=40), np.array([0, -1, 1, 2, 3, -1, 4])
    bounds = np.array([0, 1, 9, 40])
    expected = np.zeros((40, 4))
    for start, stop in itertools.pairwise(bounds):
        for use in range(start, stop):
            for other in range(max(start, use - 3), min(stop, use + 4)):
                if other != use and (row := rows[tokens[other]]) >= 0:
                    weight = 0.001 / (0.001 + vocabulary.counts[row] / 973)
                    expected[use] += weight * encoder.centred[row] / abs(other - use) ** 0.5
    rows, sides = np.append(rows, -1), np.arange(1, 6, dtype=np.float32)[:, None]
    found = UseFeatures(encoder, rows, sides, rows, window=3).vectors(tokens, bounds, np.arange(40))
    np.testing.assert_allclose(found[:, :4], unit_rows(expected), atol=1e-6)
    np.testing.assert_array_equal(found[1:9, 4], [0, *(rows[tokens[1:8]] + 1)])
    np.testing.assert_array_equal(found[1:9, 5], [*(rows[tokens[2:9]] + 1), 0])
    np.testing.assert_allclose(encoder.weights * vocabulary.counts @ encoder.centred, 0, atol=1e-5)
