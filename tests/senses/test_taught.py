"""Senses taught on a corpus in which `crane` is an animal, a vessel and, rarely, an official."""

import random

import numpy as np
import polars as pl
import pytest
from support import TOPICS

import wordstitch
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.senses import taught
from wordstitch.senses.a_la_carte import fit_a_la_carte, sense_features
from wordstitch.senses.names import sense_names
from wordstitch.senses.taught import DOUBTFUL, Example, teach_senses

QUOTATIONS = [
    Example("animal", "The Crane eats the hay."),
    Example("vessel", "A crane loads coal"),
    Example("official", "the crane signs the deeds"),
]


@pytest.fixture(scope="module")
def learned(workers):
    rng, documents = random.Random(0), []
    for number in range(150):
        subjects, verbs, objects = [*TOPICS.values()][number % 3]
        choices = subjects * (1, 1, 8)[number % 3] + ["crane"], verbs, objects
        sentences = ("The {} {} the {}.".format(*map(rng.choice, choices)) for _ in range(8))
        documents.append(" ".join(sentences))
    documents[0] += " The heron eats the hay."
    documents[1] += " The heron loads the coal."
    model = wordstitch.learn(documents, dim=12, min_count=5, parts="vectors")
    features = sense_features(model._corpus, model._vectors.space)
    yield model._corpus, features, fit_a_la_carte(model._corpus, features, workers)


def corpus_uses(corpus, word="crane"):
    return corpus.tokens, corpus.paragraphs, corpus.index.positions(corpus.type_id(word))


def new_use(corpus, text):
    words = text.split()
    tokens = corpus.vocabulary.ids(pl.Series(words))
    return tokens, np.array([0, len(words)]), np.array([words.index("crane")])


@pytest.mark.parametrize(
    "texts", [[one.text for one in QUOTATIONS], ["goat oats", "barge", "writs"]]
)
def test_quotations_or_cue_words_sort_the_corpus(learned, texts):
    examples = [one._replace(text=text) for one, text in zip(QUOTATIONS, texts, strict=True)]
    senses, uses = teach_senses("Crane", examples, *learned), corpus_uses(learned[0])
    assert senses.names == ["animal", "vessel", "official"]
    assert (senses.assign(*uses) == learned[0].containing("documents", uses[2]) % 3).all()


def test_a_word_with_no_vector_can_be_taught(learned):
    senses = teach_senses("heron", [Example("a", "cow grass"), Example("b", "ship")], *learned)
    assert senses.assign(*corpus_uses(learned[0], "heron")).tolist() == [0, 1]


def test_a_use_with_no_evidence_is_doubtful_unless_forced(learned):
    senses, use = teach_senses("crane", QUOTATIONS, *learned), new_use(learned[0], "zzz crane .")
    assert senses.probabilities(*use)[0] == pytest.approx([1 / 3] * 3)
    assert senses.assign(*use).tolist() == [DOUBTFUL]
    assert senses.assign(*use, force=True).tolist() == [0]


def test_a_quoted_use_has_its_taught_sense_whatever_its_context(learned):
    odd = Example("vessel", "the crane chews the oats")
    senses = teach_senses("crane", [*QUOTATIONS, odd], *learned)
    assert senses.assign(*new_use(learned[0], "cow goat the crane chews the oats hay")) == 1
    assert senses.assign(*new_use(learned[0], "cow goat the crane chews the grass hay")) == 0


def test_batches_change_nothing(learned, monkeypatch):
    senses, uses = teach_senses("crane", QUOTATIONS, *learned), corpus_uses(learned[0])
    whole = senses.probabilities(*uses)
    monkeypatch.setattr(taught, "_BATCH", 7)
    np.testing.assert_allclose(senses.probabilities(*uses), whole, atol=1e-5)
    assert senses.assign(*uses[:2], uses[2][:0]).shape == (0,)


def test_self_training_draws_centroids_to_their_clusters():
    rng = np.random.default_rng(0)
    centres = np.eye(30)[:2]
    uses, seeds = (
        taught.unit_rows(centres[senses] + 0.2 * rng.normal(size=(len(senses), 30)))
        for senses in (np.arange(400) % 2, [0, 1])
    )
    assert (taught._self_train(seeds, uses).diagonal() > seeds.diagonal() + 0.1).all()
    np.testing.assert_allclose(taught._self_train(seeds, uses[:0]), seeds, atol=1e-6)


@pytest.mark.parametrize(
    ("word", "second", "message"),
    [
        ("crame", ("b", "coal"), "line 2: 'crame' is not in the corpus. Did you mean 'crane'"),
        (".", ("b", "coal"), "line 2: .* punctuation"),
        ("crane", ("a", "coal"), "line 2: .* two senses or more"),
        ("crane", (" ", "coal"), "line 3: .* incomplete"),
        ("crane", ("b", "Hay"), "line 3: .* but line 2 has it as 'a'"),
        ("crane", ("b", "zzz crane"), "line 3: .* leaves 'b' with no example"),
    ],
)
def test_a_bad_lesson_names_its_line(learned, word, second, message):
    with pytest.raises(wordstitch.InputError, match=message):
        teach_senses(word, [Example("a", "hay", "line 2"), Example(*second, "line 3")], *learned)


@pytest.mark.parametrize("text", ["hay zzz", "zzz"])
def test_what_is_passed_over_is_reported(learned, text):
    with pytest.warns(wordstitch.WordstitchWarning, match="line 5: .*'zzz'.* passed over"):
        teach_senses("crane", [*QUOTATIONS, Example("animal", text, "line 5")], *learned)


def test_a_name_prefers_words_on_both_lists_and_avoids_shared_and_common_ones():
    vocabulary = Vocabulary(pl.Series(["the", "debt"]), np.array([10_000, 1]))
    cues = [["the", "public", "rates", "debt"], ["public", "vital", "a b"]]
    similar = [["interests", "debts", "debt"], ["1990", "concern"]]
    assert sense_names(cues, similar, "interest", vocabulary) == ["debt/rates", "concern/vital"]


def test_names_are_distinct_even_with_nothing_to_tell_senses_apart():
    assert sense_names([["cow"], ["cow"], []], [[], [], []]) == ["cow", "cow-2", "sense-3"]
