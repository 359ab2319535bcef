import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from peer_support import import_gensim, needs_peers
from sklearn.base import clone
from support import TOPICS, corpus_of, topical_documents

import wordstitch
from wordstitch import UnknownWordError
from wordstitch.estimators import TextVectorizer


def as_gensim(model):
    words = model.words()["word"].to_list()
    vectors = import_gensim().KeyedVectors(len(model.vector(words[0])))
    vectors.add_vectors(words, np.stack([model.vector(word) for word in words]))
    return vectors


def assert_same_ranking(rows, expected):
    assert rows["word"].to_list() == [word for word, _ in expected]
    np.testing.assert_allclose(rows["score"], [score for _, score in expected], atol=1e-5)


@needs_peers
def test_neighbours_and_analogies_agree_with_gensim(topical_model):
    peer = as_gensim(topical_model)
    assert_same_ranking(topical_model.similar("cow", top=5), peer.most_similar("cow", topn=5))
    expected = peer.most_similar(positive=["hay", "ship"], negative=["cow"], topn=3)
    assert_same_ranking(topical_model.analogy("cow", "hay", "ship", top=3), expected)
    assert len(topical_model.similar("cow", top=0)) == len(peer.index_to_key) - 1


def test_a_word_without_a_vector_is_told_why(topical_model):
    assert topical_model.similar("JUDGE").equals(topical_model.similar("judge"))
    for word, message in [
        ("juddge", "Did you mean 'judge'"),
        ("heron", "seen 3 times, the minimum is 5"),
        (".", "punctuation"),
        ("q", "not in the corpus"),
    ]:
        with pytest.raises(UnknownWordError, match=message):
            topical_model.similar(word)


@needs_peers
def test_an_unseen_word_gets_a_vector_from_its_spelling(topical_model):
    guess = topical_model.vector("lawyerly")
    assert guess.dtype == np.float32
    assert as_gensim(topical_model).similar_by_vector(guess, topn=1)[0][0] == "lawyer"
    assert np.linalg.norm(topical_model.vector("ꙮ")) > 0


def test_shared_contexts_explain_a_neighbour(topical_model):
    farm = {word for words in TOPICS["farm"] for word in words}
    for contexts in topical_model.similar("cow", explain=True, top=3)["contexts"]:
        assert len(contexts) >= 3
        assert set(contexts) <= farm


def test_a_corpus_that_is_asked_often_gives_the_same_positions(topical_model):
    corpus = corpus_of(topical_model)
    for word in [*range(len(corpus.vocabulary))] * 4:
        np.testing.assert_array_equal(
            corpus.index.positions(word), np.flatnonzero(corpus.tokens == word)
        )
    assert "_whole" in vars(corpus.index)


def test_lines_are_verbatim_with_document_and_date(topical_model):
    documents = {document["id"]: document for document in topical_documents()}
    rows = topical_model.lines("Judge", top=0)
    assert len(rows) == sum(document["text"].count("judge") for document in documents.values())
    for name, date, left, word, right, _ in rows.iter_rows():
        assert left + word + right in documents[name]["text"]
        assert (date, word) == (documents[name]["date"], "judge")
    assert topical_model.lines("heron", span=1, top=1).rows() == [
        ("121", None, "A ", "heron", ",", 5761)
    ]


@pytest.mark.parametrize(
    ("to", "settings"),
    [("word2vec", {}), ("word2vec-binary", {"binary": True}), ("glove", {"no_header": True})],
)
@needs_peers
def test_exports_reload_in_gensim(learn, tmp_path, to, settings):
    lists = [document["text"].split() for document in topical_documents(30)]
    model = learn([*lists, *[["new york", "café", "new_york", '"q', "cow"]] * 2], dim=10)
    model.export(to, tmp_path / "vectors")
    peer = import_gensim().KeyedVectors.load_word2vec_format(tmp_path / "vectors", **settings)
    assert len(peer.index_to_key) == len(model.words())
    np.testing.assert_array_equal(peer.vectors, as_gensim(model).vectors)
    np.testing.assert_array_equal(peer["new__york"], model.vector("new york"))
    np.testing.assert_array_equal(peer["new_york"], model.vector("new_york"))
    assert_same_ranking(model.similar("ship", top=3), peer.most_similar("ship", topn=3))


@needs_peers
def test_npy_and_projector_exports(topical_model, tmp_path):
    expected = as_gensim(topical_model)
    topical_model.export("npy", tmp_path / "a.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), expected.vectors)
    assert (tmp_path / "a.words.txt").read_text().splitlines() == expected.index_to_key
    topical_model.export("projector", tmp_path / "p")
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "p/vectors.tsv", "f4"), expected.vectors)
    assert pl.read_csv(tmp_path / "p/metadata.tsv", separator="\t").equals(
        topical_model.words()["word", "count"]
    )


def test_a_word_of_which_no_part_is_known_gets_a_warning(topical_model):
    vectorizer = TextVectorizer(topical_model).fit([])
    for ask in (
        topical_model.vector,
        lambda w: topical_model.embed([w]),
        lambda w: vectorizer.transform([w]),
    ):
        with pytest.warns(wordstitch.WordstitchWarning, match="no part of 'собака'"):
            ask("собака")
        with warnings.catch_warnings(action="error"):
            ask("lawyers")


@pytest.mark.parametrize("phrase", ["Cow  ferry", "cow-ferry", "cow, ferry!"])
def test_vector_of_a_phrase_is_the_sif_mean_of_its_words(topical_model, phrase):
    counts = dict(topical_model.words().select("word", "count").iter_rows())
    weights = {w: 0.001 / (0.001 + counts[w] / sum(counts.values())) for w in ("cow", "ferry")}
    mean = sum(weight * topical_model.vector(word) for word, weight in weights.items())
    np.testing.assert_allclose(
        topical_model.vector(phrase), mean / sum(weights.values()), atol=1e-6
    )


def test_a_clone_keeps_its_model_and_its_kind_of_output(learn):
    vectorizer = clone(TextVectorizer(learn(["a b c"])).set_output(transform="pandas"))
    assert isinstance(vectorizer.fit_transform(["a b"]), pd.DataFrame)


def test_a_vector_is_the_callers_own_and_follows_the_spelling_map(learn, write):
    spellings = write("map.tsv", "kine\tcow\ncow\tox\n")
    model = learn([*topical_documents(), {"text": "kine hay. " * 9}], dim=4, spelling_map=spellings)
    words = model.words()["word"].to_list()
    for typed, stored in (("cow", model._vectors.tokenizer.key("cow")), ("HAY", "hay")):
        model.vector(typed)[:] = 0
        assert (model.vector(typed) == model.vectors[words.index(stored)]).all()
