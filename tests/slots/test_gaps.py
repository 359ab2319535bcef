"""Gaps in sentences: the network, the n-grams, and `fill` as a user meets them."""

import random
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from support import TOPICS

from wordstitch.slots.contexts import EDGE
from wordstitch.slots.gap_learner import pieces_of
from wordstitch.slots.sentence_network import LONGEST

NOUNS, VERBS = ["army", "city", "king", "fleet"], ["took", "left", "saw"]
VAGUE = "the very same old"


def chronicle():
    """Whether `of` or a verb follows the subject shows only six tokens later, at the end."""
    rng = random.Random(0)
    for _ in range(150):
        sentences = []
        for _ in range(5):
            who, what = rng.sample(NOUNS, 2)
            middle, end = ("of", " fell") if rng.random() < 0.6 else (rng.choice(VERBS), "")
            sentences.append(f"The {who} {middle} {VAGUE} {what}{end}.")
        yield " ".join(sentences)


@pytest.fixture(scope="module")
def model(learn_slots):
    return learn_slots(chronicle())


def scores(rows):
    return dict(rows.select("word", "score").rows())


@pytest.mark.slow
def test_a_sentence_without_a_verb_gets_one(model):
    assert set(model.fill(f"The army ___ {VAGUE} city.", top=3)["word"]) == set(VERBS)
    assert model.fill(f"The army ___ {VAGUE} city fell.")["word"][0] == "of"


def test_a_missing_stop_is_supplied_only_after_a_word_that_may_end_a_sentence(model):
    assert model.fill(f"the army ___ {VAGUE} city").equals(
        model.fill(f"The army ___ {VAGUE} city.")
    )
    slots = model._slots
    for text, opening, closing in [("the army took the", 1, 0), ("very same old city", 0, 0)]:
        ends = slots.by_sentence.ends_of(slots.context_ids(text.split()).tolist())
        assert ends == ([EDGE] * opening, [EDGE] * closing)


def test_function_words_are_held_back_but_not_when_distinctive(model, monkeypatch):
    slots, query = model._slots, "The army ___ the"
    found = []
    for words in ([], ["of"]):
        predictor = replace(slots.by_sentence, function_words=slots.context_ids(words))
        monkeypatch.setitem(vars(slots), "by_sentence", predictor)
        asked = (scores(model.fill(query, top=0, distinctive=flag)) for flag in (False, True))
        found.append([own["of"] - own["took"] for own in asked])
    np.testing.assert_allclose(np.subtract(*found), [4, 0], atol=1e-3)


def test_scores_are_log_probabilities_even_in_a_long_sentence(model):
    rows = model.fill(f"{VAGUE} " * 30 + f"army ___ {VAGUE}" + " city" * 50, top=0)
    assert np.exp2(rows["score"]).sum() == pytest.approx(1, 1e-4)


def test_several_gaps_are_filled_to_suit_each_other(parsed_model, run):
    query = "The ___ ___ the ___ with ropes."
    rows = run("fill", parsed_model.path, query, "--top", 5, "--format", "json").json()
    assert list(rows[0]) == ["word", "word_2", "word_3", "score", "attested", "counts"]
    for row in rows:
        assert (row["word"], row["word_2"], row["word_3"]) in product(*TOPICS["port"])
    who, does = rows[0]["word"], rows[0]["word_2"]
    assert rows[0]["attested"]
    assert f"{who} {does}: {parsed_model.count(f'{who} {does}')}" in rows[0]["counts"]


def test_gaps_in_two_sentences_add_their_scores(parsed_model):
    first, second = "The judge ___ the wills.", "The cöw ___ the hay."
    with pytest.warns(match="cöw"):
        rows = [parsed_model.fill(text).row(0) for text in (first, second)]
    with pytest.warns(match="cöw"):
        both = parsed_model.fill(f"  {first} It rained. {second}").row(0)
    assert both[:3] == (rows[0][0], rows[1][0], pytest.approx(rows[0][1] + rows[1][1], abs=1e-4))


def test_several_words_can_be_replaced(parsed_model):
    who, does = parsed_model.fill("The [ship] [loads] the coal.").row(0)[:2]
    assert who in {"barge", "ferry", "sloop"}
    assert does == "carries"


def test_candidates_may_be_queries(parsed_model, run, write):
    query = "The judge ___ the wills."
    everything = scores(parsed_model.fill(query, top=0))
    found = scores(parsed_model.fill(query, candidates=["*ds", "cow", "signs|eats"]))
    expected = {word for word in everything if word.endswith("ds")} | {"cow", "signs", "eats"}
    assert found == {word: everything[word] for word in expected}
    listed = "@" + str(write("words.txt", "cow\nrea*\n"))
    rows = run("fill", parsed_model.path, query, "--candidates", listed, "--format=json").json()
    assert [row["word"] for row in rows] == ["reads", "cow"]


def test_a_candidate_counts_by_the_share_of_its_uses_that_match(learn_slots, sentence_file):
    words = "dogs bite dogs and dogs and dogs"
    model = learn_slots(
        sentence_file(words, [2, 0, 2, 5, 3, 7, 3], "nsubj root obj cc conj cc conj"), min_count=1
    )
    subjects = scores(model.fill("___ bite", candidates='[relation="nsubj"]'))
    assert subjects == {"dogs": pytest.approx(scores(model.fill("___ bite"))["dogs"] - 2, abs=1e-4)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["the ___ eats", "--candidates", "the c*"], "matches phrases"),
        (["the ___ eats", "--candidates", "hero*"], "no word that has a vector"),
        (["___ ___"], "no word beside it"),
    ],
)
def test_bad_gaps_get_one_message(parsed_model, run, arguments, message):
    outcome = run("fill", parsed_model.path, *arguments)
    assert outcome.status == 2
    assert message in outcome.err


def test_ngrams_are_those_that_a_plain_scan_finds(model):
    slots = model._slots
    text, bounds = slots.type_ids[slots.corpus.tokens].tolist(), slots.corpus.sentences.tolist()
    n_words, edges, checked = len(slots.space.vocabulary), set(bounds), 0

    def has(gap, offset, word):
        if word == EDGE:
            return gap + offset + (offset < 0) in edges
        return 0 <= gap + offset < len(text) and text[gap + offset] == word

    sentence = [EDGE, *text[: bounds[1]], EDGE]
    for place, offsets in product(
        range(1, len(sentence) - 1), [(-1, -2, -3), (1, 2, 3), (-1, 1, -2)]
    ):
        around = dict(enumerate(sentence, -place))
        for size, (words, counts) in enumerate(slots.ngrams.fillers(around, offsets), 2):
            gaps = (
                at for at in range(len(text)) if all(has(at, o, around[o]) for o in offsets[:size])
            )
            expected = Counter(text[at] for at in gaps if text[at] < n_words)
            assert dict(zip(words.tolist(), counts.tolist(), strict=True)) == expected
            checked += 1
    assert checked > 30


def test_bigrams_are_counted_within_sentences(learn_slots, monkeypatch):
    monkeypatch.setattr("wordstitch.slots.gap_learner._COUNTED_TOKENS", 4)
    slots = learn_slots([["a", "b", "a", "b"], ["b", "c"], ["a", "b"]], min_count=1)._slots
    a, b, c = slots.context_ids(["a", "b", "c"]).tolist()
    found = {
        (word, side): dict(zip(*slots.by_sentence.beside(word, side), strict=True))
        for word, side in product((b, EDGE), (0, 1))
    }
    assert found == {
        (b, 0): {a: 1, c: 1},
        (b, 1): {a: 3},
        (EDGE, 0): {a: 2, b: 1},
        (EDGE, 1): {b: 2, c: 1},
    }


def test_a_far_word_triggers_what_the_corpus_has_near_it(parsed_model):
    slots = parsed_model._slots
    predictor = slots.by_sentence
    [ship, coal, wills] = slots.context_ids(["ship", "coal", "wills"])
    pmi = predictor._pmi(ship, slots.ngrams.windows(ship, np.array([3])), 1)
    assert pmi[coal] > 1 > 0 > pmi[wills]
    assert pmi[ship] == 0


def test_long_sentences_are_cut_and_keep_their_true_edges():
    class Text:
        words, sentences = np.arange(103), np.array([0, 3, 103])

    pieces = pieces_of(Text, np.array([1, 0]), np.random.default_rng(0))
    assert pieces.words.tolist() == [EDGE, *range(3, 103), EDGE, EDGE, 0, 1, 2, EDGE]
    assert {0, 102, 107} <= set(pieces.bounds)
    assert np.diff(pieces.bounds).max() <= LONGEST
