import numpy as np
import pytest
from support import TOPICS, assert_same_arrays, topical_documents, zipfian_texts

from wordstitch import InputError, OptionError, UnknownWordError, WordstitchWarning
from wordstitch.readers import batching


@pytest.mark.parametrize("method", ["blend", "ppmi"])
def test_words_used_alike_are_neighbours(learn, method):
    model = learn(topical_documents(), method=method, dim=9, window=2)
    for subjects, _, _ in TOPICS.values():
        assert set(model.similar(subjects[0], top=3)["word"]) == set(subjects[1:])


@pytest.mark.slow
@pytest.mark.parametrize("method", ["blend", "ppmi"])
def test_any_number_of_threads_gives_identical_arrays(learn, monkeypatch, method):
    monkeypatch.setattr(batching, "SHARD_CHARACTERS", 100_000)
    monkeypatch.setattr("wordstitch.counts.table.SHARD_CELLS", 20_000)
    monkeypatch.setattr("wordstitch.counts.windows._SHARD_CELLS", 200_000)
    texts = zipfian_texts()
    one, two, eight = (learn(texts, method=method, dim=40, threads=n) for n in (1, 2, 8))
    assert_same_arrays(one, two, ignore=())
    assert_same_arrays(one, eight, ignore=())


@pytest.mark.parametrize("method", ["blend", "ppmi"])
def test_few_types_get_a_smaller_dimension_and_are_told(learn, method):
    with pytest.warns(WordstitchWarning) as caught:
        model = learn(topical_documents(), dim=100, method=method)
    dim = model.info()["vectors"]["options"]["dim"]
    messages = " ".join(str(warning.message) for warning in caught)
    assert "small" in messages
    assert f"{dim} dimensions" in messages
    vectors = np.stack([model.vector(word) for word in model.words()["word"]])
    assert vectors.shape[1] == dim <= len(vectors)
    assert np.isfinite(vectors).all()


def test_corpora_that_give_no_vectors_say_why(learn):
    with pytest.raises(InputError, match=r"--min-count 5.*commonest.*2 times"):
        learn(["a b a"], min_count=5)
    with pytest.raises(InputError, match="only punctuation"):
        learn(["... !"])
    with pytest.raises(InputError, match="next to"):
        learn(["alone", "apart"])


def test_vocab_size_keeps_the_commonest(learn):
    model = learn(["b a c a b a d"], vocab_size=2)
    assert model.words().rows() == [("a", 3, 1), ("b", 2, 1)]
    with pytest.raises(UnknownWordError, match="--vocab-size"):
        model.similar("c")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dimm": 3}, "Did you mean 'dim'"),
        ({"dim": 0}, "--dim must be from 1"),
        ({"dim": "3"}, "--dim must be of type int"),
        ({"method": "magic"}, "blend, ppmi"),
        ({"parts": ["vectors", "poems"]}, "poems"),
        ({"encoding": "klingon"}, "--encoding"),
        ({"lemmas": True}, "CoNLL-U"),
    ],
)
def test_bad_options(learn, options, message):
    with pytest.raises(OptionError, match=message):
        learn(["a b"], **options)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["blend", "ppmi", "cca", "two-step", "lr-mvl"])
def test_a_word_with_no_context_and_no_like_spelling_has_a_vector(learn, method):
    texts = [document["text"] for document in topical_documents(30)]
    model = learn([*texts, *["जय"] * 5], method=method, dim=4, min_count=2)
    assert "जय" in model.words()["word"]
    assert np.linalg.norm(model.vectors, axis=1).min() > 0
    assert model.similarity("जय", "जय")["score"][0] == pytest.approx(1)
