"""Reprints, authors and names, which must not pass for a change."""

import random
import re
from itertools import permutations, product

import numpy as np
import polars as pl
import pytest

import wordstitch
from wordstitch import WordstitchWarning
from wordstitch.change.permutation import Design, best_splits
from wordstitch.change.usage import Usage

HALVES = "1900..1919,1920..1939"
TOPICS = [[f"t{topic}w{n}" for n in range(12)] for topic in range(6)]
TARGETS = [f"target{letter}" for letter in "abcdefghijklmnopqrst"]


def text(rng, habits):
    """Each target is used in the topic that `habits` gives it."""
    sentences = []
    for target, topic in habits.items():
        words = rng.choices(TOPICS[topic], k=12)
        sentences.append(" ".join([*words[:6], target, *words[6:]]) + ".")
    return "\n\n".join(sentences)


def habits(rng):
    return {target: rng.randrange(len(TOPICS)) for target in TARGETS}


def found(rows):
    return set(rows.filter(pl.col("q") < 0.05)["word"]) & set(TARGETS)


@pytest.fixture(scope="module")
def reprinted():
    rng, rows = random.Random(0), []
    for number in range(40):
        rows.append({"id": f"d{number}", "year": 1900 + number, "text": text(rng, habits(rng))})
    for copy, row in product(range(14), (rows[3], rows[30])):
        edited = row["text"].replace(rng.choice(TARGETS), "misprint")
        rows.insert(0, {"id": f"copy{copy}", "year": row["year"] + 1, "text": edited})
        rows[0]["id"] += row["id"]
    return wordstitch.learn(rows, parts="vectors", dim=10)


def test_copies_count_once(reprinted):
    with pytest.warns(WordstitchWarning, match="Left out of the test: 28 documents"):
        rows = reprinted.changes(periods=HALVES, words=TARGETS)
    assert not found(rows)
    assert set(rows["count"]) == {40}
    assert not (reprinted.keywords(periods=HALVES, top=0)["q"] < 0.05).any()
    assert "Copies and near copies were left out (28)" in reprinted.changes_method(periods=HALVES)
    examples = reprinted.history("targetb", width=1)["examples"].explode().drop_nulls()
    assert (len(examples), examples.str.contains("copy").sum()) == (40, 0)
    blind = wordstitch.load(reprinted.path)
    blind._corpus.first_copies = np.arange(68)
    rows = blind.changes(periods=HALVES, words=TARGETS, unit="id")
    assert len(found(rows)) > 10
    assert rows["caution"].str.contains("passages that 1. documents share").sum() > 10


def test_a_released_model_has_its_copies_found_when_it_is_asked(reprinted):
    corpus = wordstitch.load(reprinted.path)._corpus
    del corpus.facts["options"]["repeats"], corpus.part._files["first_copies.npy"]
    assert corpus.first_copies.tolist() == reprinted._corpus.first_copies.tolist()


@pytest.fixture(scope="module")
def authored():
    """Twenty authors with habits of their own. All of the later ones move `targeta` and `Emma`."""
    rng, rows = random.Random(1), []
    for author in range(20):
        own = habits(rng) | dict.fromkeys(["targeta", "Emma"], author // 10)
        fields = {"author": f"a{author}", "year": 1900 + 2 * author, "desk": author % 2}
        rows += [fields | {"text": text(rng, own), "paper": f"p{n}"} for n in range(10)]
    return wordstitch.learn(rows, parts="vectors", dim=10)


@pytest.mark.slow
def test_an_author_is_one_witness(authored):
    assert len(found(authored.changes(periods=HALVES, words=TARGETS, unit="id"))) > 10
    rows = authored.changes(periods=HALVES, words=TARGETS)
    assert rows.equals(authored.changes(periods=HALVES, words=TARGETS, unit="author"))
    assert rows["word", "verdict"].row(0) == ("targeta", "changed")
    assert len(found(rows)) <= 2  # One in twenty may pass by chance.
    assert rows["p"][0] > 1 / 200_000  # Ten against ten can be dealt in 184,756 ways.
    assert not found(authored.changes(periods=HALVES, words=TARGETS, shuffle=True))
    assert "Sampling unit: author." in authored.changes_method()


def test_a_unit_on_both_sides_is_compared_with_itself(authored):
    rows = authored.changes(periods=HALVES, words=["targeta"], unit="paper")
    assert rows["p"][0] == pytest.approx(2 / 2**10, rel=0.8)
    assert authored.changes(width=4, words=["targeta"], unit="desk")["p"].to_list() == [None]


def test_permutation_keeps_blocks_together():
    rng = np.random.default_rng(0)
    homes, blocks = np.array([1, 0, 2, 1, 0, 2, 2]), np.array([4, 7, 1, 7, 9, 4, 3])
    means = (rng.normal(size=(7, 3)) + blocks[:, None]).astype(np.float32)
    null = []
    for order in permutations(set(blocks)):
        rows = sorted(range(7), key=lambda row: (order.index(blocks[row]), homes[row]))
        null.append(np.sum((means[rows[:4]].mean(0) - means[rows[4:]].mean(0)) ** 2) * 12 / 7)
    usage = Usage(np.tile(np.arange(7), 2), np.tile(means, (2, 1)), np.ones(14, np.float32))
    is_allowed = np.array([[False, False, True]] * 2)
    design = Design(
        np.array([0, 7, 14]), np.tile(homes, 2), is_allowed, True, blocks=np.tile(blocks, 2)
    )
    drawn = [best_splits(usage, design, [rng, rng])[1] for _ in range(300)]
    assert np.mean(drawn, axis=0) == pytest.approx([np.mean(null)] * 2, rel=0.03)


def test_documents_change_places_only_within_their_strata():
    rng = np.random.default_rng(0)
    homes, strata = np.array([0, 1, 0, 1, 1, 0, 1]), np.array([5, 5, -1, 2, -1, 2, -1])
    means = (rng.normal(size=(7, 3)) + strata[:, None]).astype(np.float32)
    usage = Usage(np.arange(7), means, np.ones(7, np.float32))
    orders = (np.array(order) for order in permutations(range(7)))
    deals = [homes[order] == 1 for order in orders if (strata[order] == strata).all()]
    null = [np.sum((means[at].mean(0) - means[~at].mean(0)) ** 2) * 12 / 7 for at in deals]
    design = Design(np.array([0, 7]), homes, np.array([[False, True]]), True, strata)
    drawn = [best_splits(usage, design, [rng])[1] for _ in range(200)]
    assert np.mean(drawn) == pytest.approx(np.mean(null), rel=0.03)


def test_names_can_be_left_out(authored):
    options = {"periods": HALVES, "unit": "author", "top": 0}
    everything = set(authored.changes(**options)["word"])
    assert everything - set(authored.changes(no_names=True, **options)["word"]) == {"emma"}


def test_summary_states_detectable_effect_with_few_units(authored, run):
    summary = run("changes", authored.path, "--periods", HALVES).err
    assert re.search(r"Across 20 authors.* from a score of about 0\.\d\d", summary)
    summary = run("changes", authored.path, "--periods", "1910..1919,1930..1939").err
    assert "only 252 permutations" in summary


def test_a_corpus_of_one_text_has_nothing_to_test(learn):
    model = learn([{"text": "a b c", "year": 1900 + n % 2} for n in range(20)], dim=2)
    with pytest.warns(WordstitchWarning, match="Left out of the test: 19 documents"):
        assert set(model.changes()["verdict"]) == {"too-few"}
    assert model.history("a")["count"].to_list() == [10, 10]


def test_documents_with_no_unit_are_counted_aloud(learn):
    rows = [{"text": f"a b c{n}", "year": 1900 + n, "author": "x" * (n % 2)} for n in range(6)]
    with pytest.warns(WordstitchWarning, match="no author, and so a unit each: 3 documents"):
        learn(rows, dim=2).frequency("a", unit="author")
