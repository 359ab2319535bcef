"""`Matches`, `search` and `near` against a walk over the tokens."""

from itertools import pairwise

import numpy as np
import pytest

from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.query.matches import Matches
from wordstitch.query.search import near, search


def spans(matches):
    return list(zip(matches.starts.tolist(), matches.stops.tolist(), strict=True))


@pytest.fixture(params=["a word", "two tokens"])
def matches(request, corpus, tokens):
    if request.param == "a word":
        return search(corpus, "ant")
    pairs = enumerate(pairwise(tokens))
    starts = [at for at, (a, b) in pairs if a.word == "ant" and a.paragraph == b.paragraph]
    return Matches(corpus, np.array(starts), np.array(starts) + 2)


def test_a_search_finds_every_use_of_the_normalised_word(corpus, tokens):
    found = search(corpus, "BEE")
    assert spans(found) == [(at, at + 1) for at, t in enumerate(tokens) if t.word == "bee"]
    assert corpus.vocabulary.words[found.type_id] == "bee"


def test_each_match_knows_its_document(matches, tokens):
    assert matches.documents.tolist() == [tokens[start].document for start in matches.starts]


@pytest.mark.parametrize("window", [0, 2, 50])
def test_a_context_stops_at_its_paragraph(matches, around, window):
    covered = [[*range(*span), *around(*span, window)] for span in spans(matches)]
    expected = [(min(positions), max(positions) + 1) for positions in covered]
    assert list(zip(*matches.context(window), strict=True)) == expected


@pytest.mark.parametrize("other", ["ant", "bee", ","])
@pytest.mark.parametrize("window", [0, 1, 3, 50])
def test_near_keeps_the_matches_with_another_in_reach(matches, tokens, around, other, window):
    expected = [
        span
        for span in spans(matches)
        if other in {tokens[at].word for at in around(*span, window)}
    ]
    assert spans(near(matches, search(matches.corpus, other), window)) == expected


def test_nothing_is_near_no_matches(matches):
    assert len(near(matches, matches[:0], 50)) == len(near(matches[:0], matches, 50)) == 0


def test_matches_within_a_subcorpus_are_those_of_its_documents(matches, tokens):
    chosen = [1, 2, 7, 11]
    found = matches.within(Subcorpus.of_units(matches.corpus.documents, np.array(chosen)))
    assert spans(found) == [span for span in spans(matches) if tokens[span[0]].document in chosen]
    assert found.type_id == matches.type_id


def test_spread_matches_are_evenly_spaced(matches):
    every = spans(matches)
    assert spans(matches.spread(7)) == [every[n * len(every) // 7] for n in range(7)]
    assert spans(matches.spread(1000)) == every
