"""What a corpus keeps from one query must not alter the next one's answer."""

import numpy as np
import pytest
from support import corpus_of

import wordstitch
from wordstitch.corpus.index import Index


@pytest.mark.slow
def test_answers_do_not_depend_on_earlier_questions(topical_model):
    divisions = [{}, {"by": "topic"}, {"width": 10}, {"width": 15}, {"where": "topic!=port"}]
    used = wordstitch.load(topical_model.path)
    for options in divisions * 2:
        fresh = wordstitch.load(topical_model.path)
        assert used.history("the", **options).equals(fresh.history("the", **options))
        listed = {"words": ["the"]} | options
        assert used.changes(**listed).equals(fresh.changes(**listed))


def test_the_index_draws_the_sample_that_a_scan_does(topical_model):
    corpus = corpus_of(topical_model)
    scanning = Index(corpus.tokens, corpus.vocabulary.counts)
    ids = np.array([corpus.type_id("cow"), corpus.type_id("heron")])
    drawn = corpus.index.sample(ids, 20)
    assert 5 < len(drawn[0]) < 40
    for found, expected in zip(drawn, scanning.sample(ids, 20), strict=True):
        np.testing.assert_array_equal(found, expected)
