"""Senses on a model with a grammar, where a word's uses differ in syntax and not in topic."""

import random

import numpy as np
import pytest
from support import corpus_of

import wordstitch
from wordstitch.query.search import search
from wordstitch.text.tokens import tokenize

pytestmark = pytest.mark.filterwarnings("ignore::wordstitch.WordstitchWarning")

SLOTS = (
    ["Susan", "John", "Mary", "Peter"],
    ["saw", "saw", "heard", "took", "found", "dropped"],
    ["the", "a"],
    ["big", "small", "old", "new"],
    ["saw", "hammer", "crow", "plank", "rope", "nail"],
)


@pytest.fixture(scope="module", params=[25_000_000, 12_000], ids=["whole", "sampled"])
def model(request):
    rng = random.Random(0)
    sentences = (" ".join(map(rng.choice, SLOTS)) + "." for _ in range(3000))
    return wordstitch.learn(sentences, dim=12, parts="vectors,grammar", sample=request.param)


@pytest.mark.slow
def test_the_verb_and_the_noun_are_two_senses_with_two_classes(model):
    rows = model.senses("saw")
    assert rows["share"].to_list() == pytest.approx([2 / 3, 1 / 3], abs=0.04)
    assert rows["class"].drop_nulls().n_unique() == 2
    matches = search(model._corpus, "saw")
    positions, senses = matches.starts, model._senses.senses_of(matches)
    corpus = corpus_of(model)
    places = positions - corpus.sentences[corpus.containing("sentences", positions)]
    np.testing.assert_array_equal(senses, np.where(places == 1, 1, 2))


def test_words_of_one_class_keep_one_sense(model):
    for word in ("heard", "hammer", "big", "the"):
        assert model.senses(word)["verdict"].to_list() == ["one sense"]


def test_attributes_are_words_that_the_grammar_links_to_the_word(model):
    grammar = model._grammar
    words = corpus_of(model).vocabulary.words.gather(grammar.tokens).to_list()
    linked = set()
    for dependent, offset in enumerate(grammar.heads.tolist()):
        for one, other in (dependent, dependent + offset), (dependent + offset, dependent):
            if words[one] == "hammer" and offset:
                linked.add(words[other] + "-+"[other > one])
    [sets] = model.senses("hammer")["attributes"].to_list()
    assert set() < {name for each in sets for name in each.split(" or ")} <= linked


def test_each_use_in_a_parsed_sentence_gets_its_own_sense(model):
    word_vectors = model._vectors
    shard = tokenize(["Susan saw the old saw."], word_vectors.tokenizer)
    analysis = model._parser.parse(shard)
    senses = model._senses.tag(shard.types.gather(shard.ids), analysis.bounds, analysis.tags.ids)
    assert senses.tolist() == [1, 1, 1, 1, 2, 0]
