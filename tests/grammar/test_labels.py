"""Labels of classes, and headings of relations."""

import random

import polars as pl
import pytest

import wordstitch
from wordstitch.grammar import labels
from wordstitch.grammar.labels import class_labels, relation_group, relation_heading, sketch_labels

PARTS = [
    ["the"] * 6 + ["a"] * 3 + ["this"],
    ["cow", "goat", "ship", "judge", "clerk"],
    ["sleeps", "sinks", "waits", "falls"],
    ["."],
]


@pytest.fixture(scope="module")
def model():
    rng = random.Random(0)
    sentences = [[*map(rng.choice, PARTS)] for _ in range(3500)]
    return wordstitch.learn(sentences, parts="vectors,grammar", dim=4, classes=4)


def test_a_class_is_labelled_by_its_own_commonest_words(model):
    rows = model.classes(top=0)
    assert rows.columns[-1] == "label"
    assert rows["label"].to_list() == class_labels(model._grammar)
    assert {"the, a, this", "punctuation ."} < set(rows["label"])
    for words, label in rows.select("words", "label").rows():
        assert label.removeprefix("punctuation ").split(", ") == words[:3]
    assert model.classes("a")["label"].to_list() == ["the, a, this"]


def test_an_induced_relation_is_told_by_its_collocates_or_by_its_class(model):
    grammar, name = model._grammar, model.classes("a")["class"].item()
    assert relation_heading(f"left:{name}", grammar) == "before it: the, a, this"
    assert relation_heading(f"right:{name}", grammar, [*"wwxyz"]) == "after it: w, x, y"


def test_merged_classes_share_a_heading_of_their_strongest_collocates(model, monkeypatch):
    monkeypatch.setattr(labels, "_PARTS_OF_SPEECH", 1)
    rows = pl.DataFrame(
        {
            "relation": ["left:C0", "left:C0", "left:C1", "left:C2", "right:C0", "amod"],
            "word": ["weak", "soft", "alcoholic", "medicinal", "tea", "cold"],
            "score": [1.0, 9.0, None, 2.0, 5.0, 5.0],
            "other_score": [None, None, 8.0, 7.0, None, None],
        }
    )
    grammar, before = model._grammar, "before it: soft, alcoholic, medicinal"
    assert sketch_labels(rows, grammar).to_list() == [
        *[before] * 4,
        "after it: tea",
        "its adjective",
    ]
    assert len({relation_group(name, grammar) for name in rows["relation"]}) == 3
    assert sketch_labels(rows.clear(), grammar).dtype == pl.String


@pytest.mark.parametrize(
    ("relation", "heading"),
    [
        ("nsubj", "its subject"),
        ("nsubj:pass-of", "passive subject of"),
        ("obj-of", "object of"),
        ("dobj_of", "object of"),
        ("obl:agent", "its adverbial phrase (agent)"),
        ("pp:of", "it of ..."),
        ("pp:with-of", "... with it"),
        ("conj", "and/or, after it"),
        ("left", "before it"),
        ("right:NOUN", "after it: NOUN"),
        ("Subjekt", "Subjekt"),
    ],
)
def test_other_relations_need_no_grammar(relation, heading):
    assert relation_heading(relation, None, ["word"]) == heading
    assert relation_group(relation, None) == relation
