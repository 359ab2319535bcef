"""Vectors for any query, and the calls that gensim has, against gensim."""

import sys

import numpy as np
import polars as pl
import pytest
from peer_support import import_gensim, needs_peers
from support import TOPICS, topical_documents

import wordstitch
from wordstitch import OptionError, UnknownWordError

ANIMALS, VESSELS = TOPICS["farm"][0], TOPICS["port"][0]


def test_to_gensim_without_gensim_names_word2vec_export(topical_model, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(OptionError, match="export --to word2vec"):
        topical_model.to_gensim()


@needs_peers
def test_to_gensim_answers_queries_like_the_model(topical_model, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", import_gensim())
    model, peer = topical_model, topical_model.to_gensim()
    assert peer.index_to_key == model.words()["word"].to_list()
    np.testing.assert_array_equal(model.vectors, peer.vectors)
    assert peer.get_vecattr("cow", "count") == model.count("cow")
    assert model.similarity("Cow", "ship").row(0) == (
        "Cow",
        "ship",
        pytest.approx(peer.similarity("cow", "ship"), abs=1e-5),
    )
    vector = model.vector("cow") - model.vector("hay")
    for rows, expected in [
        (model.similar(vector, top=0), peer.similar_by_vector(vector, 99)),
        (model.similar(vector.tolist(), top=0), peer.similar_by_vector(vector, 99)),
        (model.similar(negative="cow", top=0), peer.most_similar(negative="cow", topn=99)),
        (
            model.similar(positive=["cow", "coal"], negative=["hay"], top=0),
            peer.most_similar(["cow", "coal"], ["hay"], 99),
        ),
    ]:
        assert dict(rows["word", "score"].rows()) == pytest.approx(dict(expected), abs=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give a word"),
        ({"word": np.ones(3)}, r"shape \(12,\)"),
        ({"word": np.zeros(12)}, "no direction"),
        ({"word": np.ones(12), "explain": True}, "needs one query"),
        ({"word": "cow", "where": "topic=farm", "space": "ngram"}, "whole corpus"),
    ],
)
def test_what_has_no_neighbours_is_refused(topical_model, options, message):
    with pytest.raises(OptionError, match=message):
        topical_model.similar(**options)


@pytest.fixture(scope="module")
def renamed():
    """A goat is an `old nanny`. A `punt` is a cow on the farm, and a ferry in the port."""
    rows = topical_documents(240)
    for row in rows:
        text = row["text"].replace("goat", "old nanny")
        row["text"] = text.replace("cow", "punt").replace("ferry", "punt")
        if int(row["date"]) >= 1880:
            row["text"] = row["text"].replace("old nanny", "goat").replace("judge", "old nanny")
    return wordstitch.learn(rows, parts="vectors", dim=12, min_count=5)


def test_a_phrase_or_a_subcorpus_has_the_neighbours_of_its_own_uses(renamed):
    assert renamed.similar("old nanny", where="topic=farm")["word"][0] in ANIMALS
    assert not {"old", "nanny"} & set(renamed.similar("old nanny", top=0)["word"])
    assert renamed.similar(["ship", "barge"])["word"][0] == "sloop"
    at_sea = renamed.similar("punt", where="topic!=farm", explain=True)
    assert at_sea["word"][0] in VESSELS
    assert "sheep" not in at_sea["word"]
    assert at_sea["count"][0] == renamed.count(at_sea["word"][0], where="topic!=farm")
    with pytest.raises(UnknownWordError, match="no match in the chosen documents"):
        renamed.similar("ship", where="topic=farm")


def test_a_phrase_has_senses_a_history_and_a_test_of_change(renamed):
    senses = renamed.senses("old nanny")
    topics = [
        set(renamed.lines("old nanny", sense=n, show="topic", top=0)["topic"])
        for n in senses["sense"]
    ]
    assert sorted(map(sorted, topics)) == [["court"], ["farm"]]
    in_court = renamed.senses("old nanny", where="topic=court")
    assert in_court["sense", "share"].rows() == [(topics.index({"court"}) + 1, 1.0)]

    periods = "1850..1879,1880..1909"
    history = renamed.history("old nanny", periods=periods)
    assert history["count"].sum() == renamed.count("old nanny")
    assert history["low"][1] > 0.1
    listed = ["old nanny", "the s*", "ship", "old yak", "[word="]
    rows = renamed.changes(words=listed, periods=periods)
    assert rows["word", "verdict"].row(0) == ("old nanny", "changed")
    assert rows.filter(pl.col("verdict") == "stable")["word"].sort().to_list() == ["ship", "the s*"]
    assert rows["caution"][-2] == "not in the corpus"
    assert "cannot be read" in rows["caution"][-1]
    kept = renamed.changes(words=["ship"], periods=periods, where="year!=1850")
    assert kept["count"][0] == renamed.count("ship", where="year!=1850")


def test_cql_asks_for_a_sense_as_lines_does(renamed):
    for sense in (1, 2):
        expected = renamed.lines("punt", sense=sense, top=0)
        assert len(expected) > 50
        assert renamed.lines(f'[sense="{sense}" & word="punt"]', top=0).equals(expected)
