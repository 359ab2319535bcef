"""A phrase's vector follows its rare words, and `TextVectorizer` gives rows of unit length."""

import pickle
from pathlib import Path

import numpy as np

from wordstitch.estimators import TextVectorizer

RELEASED_PICKLE = Path(__file__).parent / "release/stored/format-1-numbers/vectorizer.pickle"


def test_vector_of_a_phrase_is_nearest_to_its_rare_word(topical_model):
    vector = topical_model.vector("The cow, the the")
    assert vector.dtype == np.float32
    assert topical_model.similar(vector, top=1)["word"].to_list() == ["cow"]


def test_vectorizer_scales_rows_to_unit_length_unless_norm_is_none(topical_model):
    texts = ["the cow eats hay and the judge signs wills", "cow", ""]
    rows, means = (TextVectorizer(topical_model, norm=n).fit_transform(texts) for n in ("l2", None))
    lengths = np.linalg.norm(means, axis=1, keepdims=True)
    assert lengths[0] < 0.9
    np.testing.assert_allclose(np.linalg.norm(rows, axis=1), [1, 1, 0], atol=1e-6)
    np.testing.assert_allclose(rows * lengths, means, atol=1e-6)
    assert TextVectorizer().norm == "l2"


def test_vectorizer_pickled_without_norm_keeps_its_unscaled_rows():
    assert pickle.loads(RELEASED_PICKLE.read_bytes()).norm is None
