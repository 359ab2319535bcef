"""The test and the measures against slow, plain computations."""

from itertools import permutations
from statistics import pstdev

import numpy as np
import pytest
from support import corpus_of

from wordstitch.change import profiles as profiling
from wordstitch.change.batch import WordUses
from wordstitch.change.measures import score_words
from wordstitch.change.options import ChangeOptions
from wordstitch.change.permutation import Design, best_splits, permutation_tests
from wordstitch.change.usage import Usage, UsageReader
from wordstitch.change.windows import Window, projected_windows
from wordstitch.corpus.dividing import PeriodOptions, divide_corpus
from wordstitch.numeric.similarity import unit_rows
from wordstitch.query.matches import Matches

EVEN = np.ones(5, np.float32)


def random_usage(rng, count):
    means = rng.standard_normal((count, 5), np.float32)
    return Usage(np.arange(count), means, rng.uniform(1, 3, count).astype(np.float32))


def one_word(homes, is_allowed, is_ordered):
    return Design(np.array([0, len(homes)]), homes, is_allowed[None], is_ordered)


def best_split(usage, design, rng):
    return [column[0] for column in best_splits(usage, design, [rng])]


def profiles(usage, stretch, rng):
    return profiling.profiles(usage, np.array([0, len(usage.means)]), stretch, [rng])


def permutation_test(masses, design, most, rng):
    return permutation_tests(masses, design, most, [rng])[0]


def plain_statistics(usage, homes, is_ordered, transform):
    found = {}
    for split in range(is_ordered, 3):
        side = homes >= split if is_ordered else homes == split
        first, second = (
            transform(np.average(usage.means[at], 0, usage.weights[at])) for at in (side, ~side)
        )
        sizes = usage.weights[side].sum(), usage.weights[~side].sum()
        found[split] = np.sum((first - second) ** 2) * np.prod(sizes) / np.sum(sizes)
    return found


@pytest.mark.parametrize("is_ordered", [True, False])
def test_p_values_match_all_permutations(is_ordered):
    rng = np.random.default_rng(0)
    usage, homes = random_usage(rng, 8), np.array([2, 0, 1, 2, 2, 0, 2, 2])
    usage.means[homes == 0] += 1.5
    design = one_word(homes, np.array([not is_ordered, True, True]), is_ordered)

    def all_deals(usage, transform):
        deals = map(np.array, set(permutations(homes)))
        null = [max(plain_statistics(usage, h, is_ordered, transform).values()) for h in deals]
        return plain_statistics(usage, homes, is_ordered, transform), np.array(null)

    observed, null = all_deals(usage, np.asarray)
    splits, means = zip(*(best_split(usage, design, rng) for _ in range(200)), strict=True)
    assert set(splits) == {max(observed, key=observed.get)}
    assert np.mean(means) == pytest.approx(null.mean(), rel=0.02)

    masses = profiles(usage, EVEN, rng)
    shares = Usage(usage.cells, masses[:, :-1] / masses[:, -1:], usage.weights)
    observed, null = all_deals(shares, np.sqrt)
    p = np.mean([permutation_test(masses, design, 10**5, rng).p for _ in range(200)])
    assert p == pytest.approx(np.mean(null >= max(observed.values()) - 1e-4), rel=0.2)


def test_ten_documents_cannot_give_more_evidence_than_their_252_deals():
    rng, homes = np.random.default_rng(0), np.repeat([0, 1], 5)
    design = one_word(homes, np.array([False, True]), True)
    for _ in range(50):
        usage = random_usage(rng, 10)
        usage.means[:] += 10 * (2 * homes[:, None] - 1)
        outcome = permutation_test(profiles(usage, EVEN, rng), design, 10**5, rng)
        assert 1 / 600 < outcome.p < 1 / 30


def test_p_values_are_uniform_without_change():
    rng = np.random.default_rng(1)
    design = one_word(np.repeat([0, 1, 2], [6, 10, 40]), np.array([False, True, True]), True)
    usages = (profiles(random_usage(rng, 56), EVEN, rng) for _ in range(1500))
    p = np.array([permutation_test(usage, design, 1000, rng).p for usage in usages])
    assert np.mean(p < 0.05) == pytest.approx(0.05, abs=0.017)
    assert np.mean(p < 0.5) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("has_strata", [False, True])
def test_words_that_are_tested_together_get_what_they_would_alone(has_strata):
    rng, bounds = np.random.default_rng(0), np.array([0, 40, 52, 200, 270])
    usage, homes = random_usage(rng, 270), rng.integers(3, size=270)
    usage.means[homes == 2, 0] += 0.5
    strata = rng.integers(-1, 3, 270) if has_strata else None
    is_allowed = np.array([[0, 1, 1], [0, 0, 1], [0, 1, 0], [0, 1, 1]], bool)

    def tested(first, stop):
        at, own = slice(bounds[first], bounds[stop]), bounds[first : stop + 1] - bounds[first]
        design = Design(
            own, homes[at], is_allowed[first:stop], True, strata[at] if has_strata else None
        )
        rngs = [np.random.default_rng(word) for word in range(first, stop)]
        splits, means = best_splits(usage[at], design, rngs)
        masses = profiling.profiles(usage[at], own, EVEN, rngs)
        return [*zip(splits, means, permutation_tests(masses, design, 500, rngs), strict=True)]

    assert tested(0, 4) == [tested(word, word + 1)[0] for word in range(4)]


def test_profiles_share_out_each_weight_by_cubed_cosines():
    usage = random_usage(np.random.default_rng(0), 120)
    stretch = np.arange(1, 6, dtype=np.float32)
    masses = profiles(usage, stretch, np.random.default_rng(1))
    landmarks = np.random.default_rng(1).permutation(120)[:95]
    directions = usage.means * stretch / np.linalg.norm(usage.means * stretch, axis=1)[:, None]
    cubes = (directions @ directions[landmarks].T).clip(0) ** 3
    cubes[landmarks, np.arange(95)] = 0
    cubes /= cubes.mean(axis=0) + 0.3 * cubes.mean()
    np.testing.assert_allclose(
        masses[:, :95] / masses[:, -1:], cubes / cubes.sum(1)[:, None], atol=1e-4
    )
    np.testing.assert_allclose(
        masses[:, -1] / masses[:, -1].sum(), usage.weights / usage.weights.sum(), rtol=1e-4
    )


def test_a_batch_reads_uses_as_they_are_read_alone(topical_model):
    word_vectors = topical_model._vectors
    positions = np.arange(len(word_vectors.corpus.tokens))
    corpus = word_vectors.corpus
    reader = UsageReader.of(word_vectors.space, topical_model._periods({}))
    counts = np.array([3, 40, *[1] * (len(positions) - 43)])
    ends = corpus.sentences[corpus.containing("sentences", positions) + 1]
    spans = Matches(corpus, positions, np.minimum(positions + 1 + positions % 3, ends))
    batch = WordUses.of([spans[:7], spans[:0], spans[7:]])
    np.testing.assert_array_equal(batch.around(6), spans.around(6))
    np.testing.assert_array_equal(batch.documents, spans.documents)
    runs = np.split(reader.uses.of(spans), counts.cumsum()[:-1])
    np.testing.assert_allclose(
        reader.means(batch, counts), [run.mean(0) for run in runs], atol=1e-4
    )


def plain_neighbours(window, word, count):
    others = [other for other in np.flatnonzero(window.present) if other != word]
    return sorted(others, key=lambda other: -window.vectors[word] @ window.vectors[other])[:count]


def plain_drift(windows, word, count=10, is_relative=False):
    windows = [window for window in windows if window.present[word]]

    def cosine(window, other):
        return float(window.vectors[word] @ window.vectors[other])

    def scale(window):
        nearest = plain_neighbours(window, word, count)
        return sum(max(cosine(window, other), 0) for other in nearest) if is_relative else 1

    union = {other for window in windows for other in plain_neighbours(window, word, count)}
    return sum(pstdev([cosine(at, other) / scale(at) for at in windows]) for other in union)


def random_windows(count=4):
    rng = np.random.default_rng(2)
    present = rng.random((count, 30)) < 0.85
    vectors = unit_rows(rng.standard_normal((count, 30, 6), np.float32)) * present[..., None]
    return [Window(*pair) for pair in zip(vectors, present, strict=True)]


def test_drift_of_a_corpus_is_the_formula(topical_model, workers):
    word_vectors = topical_model._vectors
    words = word_vectors.corpus.vocabulary.ids(word_vectors.space.vocabulary.words)
    with pytest.warns(UserWarning, match="no date"):
        periods = divide_corpus(word_vectors.corpus, PeriodOptions(width=10, step=5))
    with pytest.warns(UserWarning, match="no date"):
        rows = topical_model.changes(measure="drift", width=10, step=5, top=0).drop_nulls("score")
    windows = projected_windows(periods, word_vectors.space, words, 5, workers)
    assert len(rows) > 20
    for word, score in rows.select("word", "score").rows():
        assert score == pytest.approx(plain_drift(windows, word_vectors.row(word)), abs=1e-4)


@pytest.mark.parametrize("measure", ["drift", "relative-cosine"])
def test_variants_of_drift(workers, measure):
    windows, rows = random_windows(), np.arange(30)
    options = ChangeOptions(measure=measure, neighbours=3, damping=True, gaps=True)
    seen = np.sum([window.present for window in windows], axis=0)
    plain = [plain_drift(windows, word, 3, measure != "drift") for word in rows]
    expected = np.where(seen > 1, np.log1p(plain), np.nan)
    np.testing.assert_allclose(score_words(windows, rows, options, workers), expected, atol=1e-5)
    strict = score_words(windows, rows, ChangeOptions(measure=measure), workers)
    np.testing.assert_array_equal(np.isnan(strict), seen < 4)


def test_overlap(workers):
    windows = random_windows()
    average = Window(unit_rows(sum(window.vectors for window in windows)), np.ones(30, bool))
    rows = np.flatnonzero(np.all([window.present for window in windows], axis=0))
    expected = [
        1 - np.mean([np.isin(plain_neighbours(at, word, 10), usual) for at in windows])
        for word in rows
        for usual in [plain_neighbours(average, word, 10)]
    ]
    found = score_words(windows, rows, ChangeOptions(measure="overlap"), workers)
    np.testing.assert_allclose(found, expected)


def test_procrustes_sees_through_a_rotation(workers):
    (first,) = random_windows(1)
    rotation, _ = np.linalg.qr(np.random.default_rng(3).standard_normal((6, 6)))
    rows = np.flatnonzero(first.present)
    second = Window(first.vectors @ rotation, first.present)
    second.vectors[rows[0]] *= -1
    scores = score_words([first, second], rows, ChangeOptions(measure="procrustes"), workers)
    np.testing.assert_allclose(scores, [2] + [0] * (len(rows) - 1), atol=1e-5)


def test_occurrences_in_batches(topical_model, workers, monkeypatch):
    monkeypatch.setattr("wordstitch.corpus.index._BATCH_POSITIONS", 500)
    monkeypatch.setattr("wordstitch.corpus.index._SHARD_TOKENS", 700)
    corpus = corpus_of(topical_model)
    words = np.arange(1, len(corpus.vocabulary), 2)
    for word, positions in zip(words, corpus.index.each(words, workers.map), strict=True):
        np.testing.assert_array_equal(positions, np.flatnonzero(corpus.tokens == word))
