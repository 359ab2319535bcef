"""Each method against a dense textbook implementation, on text from a class-based HMM."""

from collections import Counter

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from support import assert_same_arrays

from wordstitch import InputError, ModelError, OptionError
from wordstitch.parallel.workers import start_workers
from wordstitch.vectors.methods.training import learn_space
from wordstitch.vectors.options import VectorOptions

CLASSES, MEMBERS, DIM, VOCABULARY = 4, 8, 4, 28
SIDES = {"both": [-2, -1, 1, 2], "left": [-2, -1], "right": [1, 2]}
SETTINGS = {"dim": DIM, "min_count": 1, "vocab_size": VOCABULARY}
METHODS = ["cca", "pca", "two-step", "two-step-pca", "lr-mvl", "lr-mvl-1", "lsa"]


def hmm_sentences(count=500):
    rng = np.random.default_rng(0)
    moves = np.roll(np.diag([9.0, 14, 20, 30]), 1, axis=1) + 1
    shares = 1 / np.arange(2, MEMBERS + 2)
    sentences = []
    for _ in range(count):
        state, words = rng.integers(CLASSES), []
        for _ in range(rng.integers(1, 14)):
            words.append(f"c{state}w{rng.choice(MEMBERS, p=shares / shares.sum())}")
            state = rng.choice(CLASSES, p=moves[state] / moves[state].sum())
        sentences.append(words)
    return sentences


TEXT = hmm_sentences()


def learned(model):
    """The words' vectors, and last the vector of all other words."""
    return np.stack([model.vector(word) for word in [*model.words()["word"], "§"]])


def one_hot(model, offset=0):
    ids = {word: row for row, word in enumerate(model.words()["word"])}
    rows = [
        ids.get(words[at + offset], len(ids)) if 0 <= at + offset < len(words) else -1
        for words in TEXT
        for at in range(len(words))
    ]
    return np.eye(len(ids) + 2)[rows, :-1]


def diagonal(view, power):
    return np.diag(view.sum(axis=0) ** (-power / 2))


def full(view):
    variances, axes = np.linalg.eigh(view.T @ view)
    return axes / np.sqrt(variances) @ axes.T


def canonical(cross, first, second):
    left, values, right = np.linalg.svd(first @ cross @ second)
    return first @ left[:, :DIM], values[:DIM], second @ right[:DIM].T


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def assert_same_up_to_sign(found, expected):
    found, expected = found / np.linalg.norm(found), expected / np.linalg.norm(expected)
    np.testing.assert_allclose(found * np.sign((found * expected).sum(0)), expected, atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("context", SIDES)
@pytest.mark.parametrize("method", ["cca", "pca"])
@pytest.mark.parametrize(("transform", "power"), [("none", 1), ("sqrt", 0.5)])
def test_one_step(learn, method, context, transform, power):
    options = {"method": method, "context": context, "transform": transform}
    model = learn(TEXT, eigen_weight=1, **options, **SETTINGS)
    words, around = one_hot(model), np.hstack([one_hot(model, at) for at in SIDES[context]])
    second = diagonal(around, power if method == "cca" else 0)
    vectors, values, contexts = canonical(
        (words.T @ around) ** power, diagonal(words, power), second
    )
    assert_same_up_to_sign(learned(model), vectors * values)
    kept = np.load(model.path / "vectors/context_vectors.npy")
    assert_same_up_to_sign(np.vstack(kept.swapaxes(0, 1)), contexts)


@pytest.mark.parametrize("method", ["two-step", "two-step-pca"])
@pytest.mark.parametrize(("transform", "power"), [("none", 1), ("sqrt", 0.5)])
def test_two_step(learn, method, transform, power):
    model = learn(TEXT, method=method, transform=transform, **SETTINGS)
    words, whiten = one_hot(model), method == "two-step"
    sides = [np.hstack([one_hot(model, at) for at in SIDES[side]]) for side in ("left", "right")]
    diagonals = (diagonal(side, power * whiten) for side in sides)
    pairs = list(
        zip(sides, canonical((sides[0].T @ sides[1]) ** power, *diagonals)[::2], strict=True)
    )
    states = np.hstack([side @ projection for side, projection in pairs])
    cross = np.hstack([(words.T @ side) ** power @ projection for side, projection in pairs])
    second = full(states) if whiten else np.eye(2 * DIM)
    assert_same_up_to_sign(learned(model), canonical(cross, diagonal(words, power), second)[0])


@pytest.mark.slow
@pytest.mark.parametrize("method", ["cca", "two-step"])
def test_contexts_through_a_dictionary(learn, tmp_path, method):
    earlier = learn(TEXT, method="cca", window=1, **SETTINGS)
    earlier.export("swell", tmp_path / "dictionary")
    words, dictionary = one_hot(earlier), unit(learned(earlier))
    sides = [
        np.hstack([one_hot(earlier, s * at) @ dictionary for at in (1, 2, 3)]) for s in (-1, 1)
    ]
    if method == "two-step":
        left, _, right = canonical(sides[0].T @ sides[1], *map(full, sides))
        sides = [sides[0] @ left, sides[1] @ right]
    states = np.hstack(sides)
    expected = canonical(words.T @ states, diagonal(words, 1), full(states))[0]
    for path in (earlier.path, tmp_path / "dictionary"):
        options = {"window": 3, "context_dictionary": path, "transform": "none"}
        assert_same_up_to_sign(learned(learn(TEXT, method=method, **options, **SETTINGS)), expected)


def test_log_counts(learn):
    model = learn(TEXT, method="cca", transform="log", **SETTINGS)
    words, around = one_hot(model), np.hstack([one_hot(model, at) for at in SIDES["both"]])
    first, second = (np.diag(np.log1p(view.sum(axis=0)) ** -0.5) for view in (words, around))
    assert_same_up_to_sign(learned(model), canonical(np.log1p(words.T @ around), first, second)[0])


def test_lr_mvl_1(learn):
    earlier = learn(TEXT, method="cca", window=1, transform="none", **SETTINGS)
    words, dictionary = one_hot(earlier), learned(earlier)
    sides = [sum(one_hot(earlier, at) for at in SIDES[side]) for side in ("left", "right")]
    for _ in range(2):
        left, right = (side @ unit(dictionary) for side in sides)
        first, _, second = canonical(left.T @ right, full(left), full(right))
        states = np.hstack([left @ first, right @ second])
        dictionary = canonical(words.T @ states, diagonal(words, 1), full(states))[0]
    model = learn(TEXT, method="lr-mvl-1", iterations=2, transform="none", **SETTINGS)
    assert_same_up_to_sign(learned(model), dictionary)


def test_lr_mvl_learns_from_options_that_record_no_iterations(learn):
    model = learn(TEXT, method="lr-mvl", **SETTINGS)
    older = VectorOptions.picked_from({**model._vectors.options, "iterations": None})
    with start_workers(1) as workers:
        space = learn_space(model._corpus, older, 0, workers)
    np.testing.assert_array_equal(space.vectors, model.vectors)


def smooths(rows, rate):
    sides, start = np.zeros((2, *rows.shape)), 0
    for words in TEXT:
        stop = start + len(words)
        for at in range(start + 1, stop):
            sides[0, at] = (1 - rate) * sides[0, at - 1] + rate * rows[at - 1]
        for at in range(stop - 2, start - 1, -1):
            sides[1, at] = (1 - rate) * sides[1, at + 1] + rate * rows[at + 1]
        start = stop
    return sides


def test_lr_mvl_and_its_states(learn, monkeypatch):
    monkeypatch.setattr("wordstitch.vectors.methods.lr_mvl.SHARD_TOKENS", 1001)
    earlier = learn(TEXT, method="cca", window=1, **SETTINGS)
    words, dictionary = one_hot(earlier), unit(learned(earlier))

    def states(dictionary):
        left, right = np.concatenate([smooths(words @ dictionary, a) for a in (0.6, 0.2)], axis=2)
        first, _, second = canonical(left.T @ right, full(left), full(right))
        return left @ first, right @ second

    for _ in range(5):
        dictionary = unit(words.T @ np.hstack([side[:, : DIM // 2] for side in states(dictionary)]))
    model = learn(TEXT, method="lr-mvl", smooths=[0.6, 0.2], **SETTINGS)
    assert_same_up_to_sign(learned(model), dictionary)
    text = [[word if word in model else "§" for word in words] for words in TEXT]
    left, _, right = np.split(model.embed(text, contextual=True), 3, axis=1)
    for found, expected in zip((left, right), states(dictionary), strict=True):
        assert subspace_angles(found[:, :2], expected[:, :2]).max() < 0.01


@pytest.mark.parametrize("transform", ["none", "sqrt", "log"])
def test_lsa(learn, monkeypatch, transform):
    monkeypatch.setattr("wordstitch.counts.documents.SHARD_TOKENS", 1000)
    model = learn(TEXT, method="lsa", transform=transform, eigen_weight=1, **SETTINGS)
    table = np.add.reduceat(one_hot(model), np.cumsum([0, *map(len, TEXT)])[:-1])
    if damp := {"sqrt": np.sqrt, "log": np.log1p}.get(transform):
        table = damp(table) * np.log(1 + len(table) / (table > 0).sum(axis=0))
    _, values, right = np.linalg.svd(table, full_matrices=False)
    assert_same_up_to_sign(learned(model), right[:DIM].T * values[:DIM])


@pytest.mark.parametrize("method", ["cca", "two-step"])
def test_planted_classes_are_recovered(learn, method):
    model = learn(TEXT, method=method, dim=CLASSES, min_count=1)
    found = KMeans(CLASSES, n_init=5, random_state=0).fit_predict(unit(learned(model)[:-1]))
    assert adjusted_rand_score([word[1] for word in model.words()["word"]], found) == 1


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_threads_do_not_change_the_result(learn, monkeypatch, method):
    for name in ("vectors.methods.lr_mvl.SHARD_TOKENS", "counts.documents.SHARD_TOKENS"):
        monkeypatch.setattr(f"wordstitch.{name}", 900)
    monkeypatch.setattr("wordstitch.counts.neighbours.WINDOW_ROWS", 500)
    assert_same_arrays(*(learn(TEXT, method=method, threads=n, **SETTINGS) for n in (1, 4)))


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_tiny_corpora_give_finite_vectors_or_a_message(learn, method):
    for dim in (2, 100):
        model = learn(["the cat sat down.", "the dog ran off", "yes"], method=method, dim=dim)
        assert np.isfinite(model.embed(["the cat ran, yes"], contextual=True)).all()
    with pytest.raises(InputError, match=r"No word has|single one"):
        learn(["alone"], method=method)


def ngram_lines(size):
    pad = size // 2
    padded = [["<s>"] * pad + words + ["</s>"] * pad for words in TEXT]
    return Counter(" ".join(w[at : at + size]) for w in padded for at in range(len(w) - size + 1))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "options"),
    [
        *((size, {"method": method}) for size in (3, 5) for method in METHODS[:4]),
        *((2, {"method": "cca", "context": side}) for side in SIDES),
        (5, {"method": "cca", "context": "left", "window": 2}),
        (5, {"method": "cca", "context": "right", "window": 2}),
    ],
)
def test_text_and_its_padded_ngrams_give_the_same_vectors(learn, write, size, options):
    path = write("counts.txt", "".join(f"{gram} {n}\n" for gram, n in ngram_lines(size).items()))
    counted = learn(path, input_format="ngrams", **options, **SETTINGS)
    running = learn(TEXT, **({"window": size // 2} | options), **SETTINGS)
    assert counted.words()["word", "count"].equals(running.words()["word", "count"])
    np.testing.assert_allclose(learned(counted), learned(running), atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    "layout",
    [
        lambda gram, n: f"\n{gram.title()}\t{n - 1}  \r\n{gram.replace(' ', chr(9))} 1\n",
        lambda gram, n: f"{gram}\t1900\t{n - 1}\t7\n{gram}\t1901\t1\t7\n",
        lambda gram, n: f"{gram}\t1900,{n - 1},7\t1901,1,7\n",
    ],
    ids=["untidy", "google-2012", "google-2020"],
)
def test_layouts_of_counts_agree(learn, write, monkeypatch, layout):
    monkeypatch.setattr("wordstitch.counts.ngram_files.CHUNK_CHARACTERS", 9000)
    grams = ngram_lines(3).items()
    tidy = write("tidy.txt", "".join(f"{gram} {n}\n" for gram, n in grams))
    other = write("other.txt", "\ufeff" + "".join(layout(*entry) for entry in grams))
    assert_same_arrays(*(learn(path, input_format="ngrams", **SETTINGS) for path in (tidy, other)))


@pytest.mark.parametrize("bad", ["a b many", "a b -3", "a b 1.5", "a b", "a b c 4", "7"])
def test_a_malformed_count_names_its_file_and_line(learn, write, bad):
    with pytest.raises(InputError, match=r"grams\.txt, line 4"):
        learn(write("grams.txt", f"a b 2\nb a 1\n\n{bad}\n"), input_format="ngrams")


def test_pairs_have_their_own_contexts_and_no_quotations(learn, write, tmp_path):
    rows = "years L__few 14\ndays L__few 9\ndays R__ago 4\nyears R__ago 5\ndog R__barks 8\n"
    model = learn(write("pairs.txt", rows), input_format="pairs", dim=2)
    assert model.words().rows() == [("years", 19, None), ("days", 13, None), ("dog", 8, None)]
    assert model.similar("days", top=1)["word"].item() == "years"
    model.export("swell-contexts", tmp_path / "contexts")
    keys = [line.split()[0] for line in (tmp_path / "contexts").read_text().splitlines()]
    assert keys == ["<OOV>", "l__few", "r__ago", "r__barks"]
    assert "no quotations" in model.info()["vectors"]["summary"]
    assert len(model.features(["two", "days"])) == 2
    with pytest.raises(ModelError, match="no quotations"):
        model.lines("days")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"smooths": "0.5"}, "does not apply to --method blend"),
        ({"method": "lr-mvl", "smooths": "0.5,fast"}, "--smooths cannot be"),
        ({"method": "lr-mvl", "smooths": 2}, "--smooths must be"),
        ({"method": "two-step", "context": "left"}, "both sides"),
        ({"input_format": "ngrams", "method": "lsa"}, "needs running text"),
        ({"input_format": "ngrams", "method": "two-step"}, "3-grams"),
        ({"input_format": "ngrams", "window": 2}, "--window 1 at most"),
    ],
)
def test_options_that_cannot_apply(learn, write, options, message):
    with pytest.raises(OptionError, match=message):
        learn(write("a.txt", "a b 2\n"), **options)
