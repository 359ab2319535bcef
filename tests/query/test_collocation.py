"""`Collocates` against a `Counter`, and the association measures on worked examples."""

from collections import Counter

import numpy as np
import pytest

from wordstitch.query.collocation import WINDOW, Collocates, log_dice, strongest, weighted_pmi
from wordstitch.query.search import search


@pytest.mark.parametrize("word", ["ant", "eel"])
@pytest.mark.parametrize("by_document", [False, True])
def test_collocates_are_the_other_words_in_the_window(corpus, tokens, around, word, by_document):
    seen = [
        (tokens[at].word, token.document)
        for start, token in enumerate(tokens)
        if token.word == word
        for at in around(start, start + 1, WINDOW)
        if tokens[at].word not in (word, ",")
    ]
    expected = Counter(other for other, _ in (set(seen) if by_document else seen))
    found = Collocates.around(search(corpus, word), np.arange(12) if by_document else None)
    words = corpus.vocabulary.words
    assert dict(zip(words.gather(found.words), found.counts, strict=True)) == expected
    shares = [expected[other] / expected.total() for other in words]
    assert found.shares_of(np.arange(len(words))).tolist() == pytest.approx(shares)


def test_large_ids_of_words_and_units_stay_apart():
    large = 2**31 - 1
    windows = np.array([[large, large, 0], [large, -1, 0], [large, 5, -1]], np.int32)
    found = Collocates.count(windows, np.array([large, large, 0]))
    assert (found.words.tolist(), found.counts.tolist()) == ([0, 5, large], [1, 1, 2])


@pytest.mark.parametrize("by_document", [False, True])
def test_no_matches_have_no_collocates(corpus, by_document):
    found = Collocates.around(search(corpus, "ant")[:0], np.arange(12) if by_document else None)
    assert found.shares_of(np.arange(3)).tolist() == [0, 0, 0]


def test_log_dice_is_14_for_an_inseparable_pair_and_one_less_for_each_halving():
    together, first, second = np.array([[8, 4, 2], [8, 8, 4], [8, 8, 12]])
    assert log_dice(together, first, second).tolist() == [14, 13, 12]


def test_only_words_seen_more_than_expected_are_ranked():
    observed = np.array([4, 1, 9, 2])
    scores = weighted_pmi(observed, observed, np.array([2.0, 5, 3, 2]))
    assert scores.tolist() == pytest.approx([4 * np.log(2), 0, 9 * np.log(3), 0])
    assert strongest(scores, 3).tolist() == [2, 0]
