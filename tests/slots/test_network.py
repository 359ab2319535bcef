import numpy as np
import pytest

from wordstitch.counts.pairs import TripleCounts, count_triples
from wordstitch.numeric.logistic import log_softmax
from wordstitch.numeric.optimisers import Adam, RowAdagrad, add_rows
from wordstitch.parallel.workers import in_turn
from wordstitch.slots.candidates import draw_candidates
from wordstitch.slots.contexts import LinkSlots, Slots
from wordstitch.slots.mixing import _Choices
from wordstitch.slots.network import Network
from wordstitch.slots.objectives import OBJECTIVES, ranking
from wordstitch.slots.preprocessing import preprocess, rotate
from wordstitch.slots.recurrence import Recurrence
from wordstitch.slots.sentence_network import Pieces, SentenceNetwork
from wordstitch.slots.training import Plan, Trainer
from wordstitch.syntax.links import Links


def chained(words):
    """Each word linked to the next."""
    lefts = np.arange(len(words) - 1)
    ends = (lefts, np.zeros_like(lefts)), (lefts + 1, np.ones_like(lefts))
    return LinkSlots.of(words, Links.both_ways(["right", "left"], *ends))


def finite_differences(loss, weights, step=1e-6):
    grad = np.empty_like(weights)
    for at in np.ndindex(weights.shape):
        weights[at] += step
        above = loss()
        weights[at] -= 2 * step
        grad[at] = (above - loss()) / (2 * step)
        weights[at] += step
    return grad


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_gradients_match_finite_differences(objective):
    rng = np.random.default_rng(0)
    shapes = (7, 4), (2, 4, 6), (3, 6), (6, 4), (5, 4), (5,)
    contexts, *others = (rng.standard_normal(shape) for shape in shapes)
    network = Network(contexts, np.array([1, 0, 1]), *others)
    owners = np.array([0, 0, 0, 1, 2, 2, 3, 3])
    slots = Slots(4, owners, rng.integers(3, size=8), rng.integers(9, size=8))
    targets = np.array([4, 0, 4, 2])

    def run():
        trace = network.forward(slots)
        loss = OBJECTIVES[objective](trace.predictions, targets, network.lexicon, network.priors)
        return trace, loss

    trace, loss = run()
    gradients = network.backward(trace, loss.grad)
    found = dict(zip(("transforms", "shifts", "output"), gradients.weights, strict=True))
    found["contexts"] = np.zeros_like(contexts)
    np.add.at(found["contexts"], *gradients.contexts[0])
    if "softmax" in objective:
        found["lexicon"] = np.zeros_like(network.lexicon)
        np.add.at(found["lexicon"], loss.rows, loss.row_grad)
    for name, gradient in found.items():
        expected = finite_differences(lambda: run()[1].value, getattr(network, name))
        assert np.abs(expected).max() > 0.01
        np.testing.assert_allclose(gradient, expected, atol=1e-5, err_msg=name)


def test_gradients_of_the_mix_match_finite_differences(parsed_model):
    predictor = parsed_model._slots.by_links
    rng, words = np.random.default_rng(0), len(predictor.log_unigram)
    text = rng.integers(words, size=40)
    slots = chained(text).slots(np.arange(40))
    candidates = draw_candidates(predictor, slots, text, 0, in_turn)
    choices = _Choices.of(predictor, slots, candidates, np.ones(words))
    mix, weights = rng.standard_normal(2), rng.standard_normal(predictor.weights.shape)
    for found, values in zip(choices.loss(mix, weights)[1:], (mix, weights), strict=True):
        expected = finite_differences(lambda: choices.loss(mix, weights)[0], values)
        np.testing.assert_allclose(found, expected, atol=1e-4)


def test_sampled_rivals_stand_for_all_words_and_carry_their_counts(parsed_model):
    predictor = parsed_model._slots.by_links
    words = len(predictor.log_unigram)
    cow, hay, eats = parsed_model._slots.context_ids(["cow", "hay", "eats"])
    relations = [parsed_model._slots.relation(name) for name in ("nsubj", "dobj")]
    contexts = np.tile(relations, 2000), np.tile([cow, hay], 2000)
    slots = Slots(2000, np.arange(2000).repeat(2), *contexts)
    found = draw_candidates(predictor, slots, np.full(2000, eats), 0, in_turn)
    assert (found.words[:, 0] == eats).all()
    standing_for = np.bincount(found.words.ravel(), np.exp(found.offsets).ravel()) / 2000
    assert np.abs(standing_for - 1).mean() < 0.1
    slot = slots[slice(0, 1)]
    guesses = log_softmax(predictor.network.scores(slot)[0])
    np.testing.assert_allclose(found.guesses[0], guesses[found.words[0]], atol=1e-3)
    for context, (_, fillers, counts) in enumerate(predictor.seen(slot)):
        expected = np.bincount(fillers, counts, words)[found.words[0]] * (found.offsets[0] >= 0)
        np.testing.assert_array_equal(found.counts[context], expected)
        assert found.totals[context] == counts.sum() > 0


def test_rotation_keeps_norms_dot_products_and_word_context_scores(workers):
    rng = np.random.default_rng(0)
    words = rng.standard_normal((50, 8)) @ rng.standard_normal((8, 8))
    contexts = rng.standard_normal((70, 8))
    turned, carried = rotate(words, contexts, workers)
    np.testing.assert_allclose(np.linalg.norm(turned, axis=1), np.linalg.norm(words, axis=1))
    np.testing.assert_allclose(turned @ turned.T, words @ words.T, atol=1e-9)
    np.testing.assert_allclose(turned @ carried.T, words @ contexts.T, atol=1e-9)
    left, values, _ = np.linalg.svd(words, full_matrices=False)
    np.testing.assert_allclose(np.abs(turned), np.abs(left * values), atol=1e-6)


def test_scaling_keeps_proportions_and_standardising_evens_them(workers):
    words = np.random.default_rng(0).standard_normal((50, 3)) * [1, 5, 20] + 2
    scaled, _ = preprocess(words, words, ["scale"], workers)
    np.testing.assert_allclose(scaled * np.abs(words).max(), words, rtol=1e-5)
    even, _ = preprocess(words, words, ["standardise"], workers)
    np.testing.assert_allclose([even.mean(axis=0), even.std(axis=0) - 1], 0, atol=1e-5)


def test_squared_error_ranks_by_distance():
    lexicon, point = np.split(np.random.default_rng(0).standard_normal((21, 4)), [20])
    vectors, priors = ranking("mse", lexicon, np.zeros(20))
    nearest = np.argsort(np.linalg.norm(lexicon - point, axis=1))
    np.testing.assert_array_equal(np.argsort(-(vectors @ point[0] + priors)), nearest)


def test_kernels_match_plain_numpy():
    rng = np.random.default_rng(0)
    start, grad = rng.standard_normal((2, 6, 11), np.float32)
    rows = np.array([3, 0, 3, 5, 1, 3])
    found, expected = start.copy(), start.copy()
    add_rows(found, rows, grad, rows[::-1].copy())
    np.add.at(expected, rows, grad[rows[::-1]])
    np.testing.assert_allclose(found, expected, atol=1e-6)

    found, expected, mean, square = start.copy(), start.copy(), 0, 0
    adam = Adam(found)
    for step, gradient in enumerate([grad, start], 1):
        adam.step(gradient, 0.1)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        expected -= 0.1 * mean / (1 - 0.9**step) / np.sqrt(square / (1 - 0.99**step))
    np.testing.assert_allclose(found, expected, atol=1e-4)

    found, expected, unit = start.copy(), start.copy(), np.sqrt(np.square(start).mean())
    RowAdagrad(found, 0.5).step(rows, grad, 0.1)
    squares = np.full(6, 0.5 / unit**2)
    for row, own in zip(rows, grad, strict=True):
        squares[row] += np.square(own).mean()
        expected[row] -= 0.1 * unit * own / np.sqrt(squares[row])
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_triples_are_counted_as_a_dense_array_counts_them():
    shape = (6, 3, 5)
    triples = np.random.default_rng(0).integers(shape, size=(80, 3)).T
    dense = np.zeros(shape, int)
    np.add.at(dense, tuple(triples), 1)
    tally = TripleCounts.of_table(count_triples(*triples, shape), shape[2])
    for row, relation in np.ndindex(shape[:2]):
        words, counts = tally.block(row, relation)
        assert words.tolist() == np.flatnonzero(dense[row, relation]).tolist()
        assert counts.tolist() == dense[row, relation, words].tolist()


def trained(words, objective):
    vectors = np.random.default_rng(1).standard_normal((words.max() + 1, 16), np.float32)
    source, (rest, held_out) = chained(words), np.split(np.arange(600), [400])
    plan = Plan(objective, examples=20_000, width=64, seed=0)
    trainer = Trainer(source, rest, held_out, vectors, vectors, np.arange(2), plan)
    while not trainer.is_done:
        trainer.run_round()
    guesses = trainer.network().scores(source.slots(held_out)).argmax(axis=1)
    return trainer, (guesses == words[held_out]).mean()


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_every_objective_learns_a_cycle(objective):
    assert trained(np.arange(600) % 20, objective)[1] > 0.9


def test_training_on_noise_stops_early():
    trainer, _ = trained(np.random.default_rng(0).integers(20, size=600), "sampled-softmax")
    assert len(trainer.losses) < trainer.rounds


@pytest.fixture
def small_network():
    rng = np.random.default_rng(0)
    window = (rng.standard_normal(shape) for shape in [(2, 4, 5), (2, 5), (5, 4), (5, 4), (5,)])
    recurrence = (rng.standard_normal(one) for one in [(2, 4, 6), (2, 3, 6), (2, 1, 6), (2, 3, 5)])
    network = SentenceNetwork(
        rng.standard_normal((8, 4)), np.arange(2), *window, Recurrence(*recurrence)
    )
    pieces = Pieces(rng.integers(-2, 8, size=12), np.array([0, 3, 4, 6, 12]))
    return network, pieces.slots(np.array([9, 0, 3, 11, 1, 6]))


@pytest.mark.parametrize(("compiled", "error"), [(False, 1e-9), (True, 1e-3)])
def test_the_recurrence_equals_a_plain_loop(small_network, compiled, error):
    network, slots = small_network
    own, vectors = network.recurrence, network.contexts.take(slots.tokens, axis=0, mode="clip")
    found, _ = own.forward(vectors, np.arange(len(vectors)), slots.bounds, slots.places, compiled)
    for place, terms in zip(slots.places, found, strict=True):
        start, stop = slots.bounds[slots.bounds <= place][-1], slots.bounds[slots.bounds > place][0]
        expected = 0
        for side, read in enumerate([vectors[start:place], vectors[place + 1 : stop][::-1]]):
            state = np.zeros(3)
            for vector in read:
                drive = vector @ own.inputs[side] + state @ own.feedback[side] + own.biases[side, 0]
                gate, proposal = np.tanh(drive).reshape(2, 3)
                state += (1 + gate) / 2 * (proposal - state)
            expected += state @ own.readout[side]
        np.testing.assert_allclose(terms, expected, atol=error)


def test_the_compiled_recurrence_is_right_at_a_size_that_takes_every_strip():
    rng = np.random.default_rng(0)
    own, vectors = Recurrence.random(5, 37, 4, 1, rng), rng.standard_normal((9, 5), np.float32)
    given = vectors, rng.integers(9, size=30), np.array([0, 11, 12, 30]), np.arange(30)
    (plain, _), (compiled, _) = (own.forward(*given, flag) for flag in (False, True))
    np.testing.assert_allclose(compiled, plain, atol=1e-4)


def test_gradients_through_a_sentence_match_finite_differences(small_network):
    network, slots = small_network
    grad = np.random.default_rng(1).standard_normal((slots.size, 4))
    found = network.backward(network.forward(slots), grad)
    contexts = np.zeros_like(network.contexts)
    for rows, row_grad in found.contexts:
        np.add.at(contexts, rows, row_grad)
    for weights, gradient in zip(
        [network.contexts, *network.weights()], [contexts, *found.weights], strict=True
    ):
        expected = finite_differences(
            lambda: (network.forward(slots).predictions * grad).sum(), weights
        )
        assert np.abs(expected).max() > 0.01
        np.testing.assert_allclose(gradient, expected, atol=1e-5)
