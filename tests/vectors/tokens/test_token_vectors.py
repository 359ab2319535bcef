import pickle

import numpy as np
import pytest
from peer_support import import_crfsuite, needs_peers
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from support import TOPICS, topical_documents

from wordstitch import InputError
from wordstitch.estimators import TextVectorizer
from wordstitch.readers import batching


def test_embed_writes_a_row_per_token_in_order(run, write, tmp_path, topical_model):
    source = write("new.txt", "The Cow eats zorbs.\n\n\nA ship!")
    assert run("embed", topical_model.path, source, "-o", tmp_path / "x.npy").status == 0
    tokens = (tmp_path / "x.tokens.txt").read_text().split()
    assert tokens == ["The", "Cow", "eats", "zorbs", ".", "A", "ship", "!"]
    rows = np.load(tmp_path / "x.npy")
    assert rows.dtype == np.float32
    np.testing.assert_allclose(rows, [topical_model.vector(word) for word in tokens], atol=1e-6)
    empty = run("embed", topical_model.path, write("none.txt", "\n"), "-o", tmp_path / "y.npy")
    assert (empty.status, (tmp_path / "y.npy").exists()) == (2, False)


def test_states_are_smooths_that_stop_at_sentence_ends(topical_model, monkeypatch):
    monkeypatch.setattr("wordstitch.vectors.tokens.contextual.BLOCK_TOKENS", 7)
    words = ["cow", "eats", "hay", "ship", "loads"] * 60
    left, own, right = np.split(topical_model.embed([["judge"], words], contextual=True), 3, axis=1)
    np.testing.assert_array_equal(own, topical_model.embed([["judge"], words]))
    assert not left[:2].any()
    assert not right[[0, -1]].any()
    between = np.subtract.outer(np.arange(300), np.arange(300)) - 1
    weights = (0.125 * 0.5 ** abs(between) + 0.1 * 0.9 ** abs(between)) * (between >= 0)
    np.testing.assert_allclose(left[1:], weights @ own[1:], atol=1e-5)
    np.testing.assert_allclose(right[1:], weights.T @ own[1:], atol=1e-5)


def test_contextual_vectors_tell_a_merged_pair_apart(learn):
    texts = [document["text"].split() for document in topical_documents()]
    merged = [["both" if word in ("cow", "ship") else word for word in text] for text in texts]
    tokens = np.concatenate(texts)
    uses = np.isin(tokens, ["cow", "ship"])
    rows = learn(merged, dim=10).embed(merged, contextual=True)[uses]
    assert cross_val_score(LogisticRegression(), rows, tokens[uses], cv=3).mean() > 0.95


@needs_peers
def test_features_carry_a_tagger_to_words_it_never_saw(topical_model, tmp_path):
    pycrfsuite = import_crfsuite()
    trainer, tags = pycrfsuite.Trainer(verbose=False), []
    for topic, (subjects, _, _) in TOPICS.items():
        for word in subjects[:-1]:
            trainer.append(topical_model.features([word]), [topic])
    trainer.train(str(tmp_path / "crf"))
    tagger = pycrfsuite.Tagger()
    tagger.open(str(tmp_path / "crf"))
    for subjects, _, _ in TOPICS.values():
        tags += tagger.tag(topical_model.features(subjects[-1:]))
    assert tags == list(TOPICS)


def test_features_of_odd_sentences(topical_model):
    first, second, _ = topical_model.features(["The", "zorbs", ""])
    assert second["-1:cluster32"] == first["cluster32"]
    assert (first["usage"], second["usage"]) == ("A0", "a?")
    assert topical_model.features([]) == []
    with pytest.raises(InputError, match="list of its tokens"):
        topical_model.features("the cow")


def test_the_transformer_works_in_a_pipeline(topical_model):
    texts, topics = zip(*((d["text"], d["topic"]) for d in topical_documents(30)), strict=True)
    for vectorizer in (TextVectorizer(dim=8), TextVectorizer(topical_model)):
        pipeline = make_pipeline(vectorizer, LogisticRegression())
        assert cross_val_score(pipeline, texts, topics, cv=2).min() == 1
        restored = pickle.loads(pickle.dumps(pipeline.fit(texts, topics)))
        assert list(restored.predict(["a goat chews oats", "barges"])) == ["farm", "port"]


def test_the_transformer_keeps_a_row_for_every_text(topical_model, monkeypatch):
    monkeypatch.setattr(batching, "SHARD_CHARACTERS", 50)
    vectorizer = TextVectorizer(topical_model.path, weighting="uniform", norm=None)
    rows = vectorizer.fit_transform(iter(["", "Cow, ship.", ["cow"], "?", " ", "ship", ""]))
    cow, ship = topical_model.vector("cow"), topical_model.vector("ship")
    none = 0 * cow
    np.testing.assert_allclose(
        rows, [none, (cow + ship) / 2, cow, none, none, ship, none], atol=1e-6
    )


def test_embed_cannot_overwrite_its_input(run, write, topical_model):
    text = write("letter.txt", "The cow eats.")
    outcome = run("embed", topical_model.path, text, "-o", text)
    assert (outcome.status, text.read_text()) == (2, "The cow eats.")
    assert "letter.npy" in outcome.err
