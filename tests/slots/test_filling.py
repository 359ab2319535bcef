import numpy as np
import pytest
from support import TOPICS

from wordstitch.errors import OptionError, WordstitchWarning


@pytest.mark.slow
def test_fill_marks_attested_and_inferred_answers(parsed_model, run):
    query = "nsubj=Goat", "dobj=hay", "pp:with=teeth"
    first, second = run("fill", parsed_model.path, *query, "--top", 2, "--format", "json").json()
    assert (first["word"], first["attested"], len(first["counts"])) == ("eats", True, 3)
    assert (second["word"], second["attested"], len(second["counts"])) == ("chews", False, 2)


@pytest.mark.slow
def test_scores_are_log_probabilities(parsed_model):
    assert np.exp2(parsed_model.fill(["nsubj=cow"], top=0)["score"]).sum() == pytest.approx(1, 1e-4)


def test_both_spellings_of_a_relation_work_from_either_side(parsed_model):
    assert parsed_model.fill("obj-of=loads").equals(parsed_model.fill(["dobj-of=loads"]))
    assert set(parsed_model.fill("obj-of=loads", top=3)["word"]) == set(TOPICS["port"][2])


def test_candidates_keep_their_scores(parsed_model, run):
    everything = dict(parsed_model.fill("nsubj-of=reads", top=0).select("word", "score").rows())
    options = "--candidates", "cow", "Judge", "--format", "json"
    rows = run("fill", parsed_model.path, "nsubj-of=reads", *options).json()
    assert [(row["word"], row["score"]) for row in rows] == [
        (word, everything[word]) for word in ("judge", "cow")
    ]


def test_distinctive_scores_discount_the_words_that_fit_anywhere(parsed_model, run):
    query = "the judge ___ the wills"
    likely = dict(parsed_model.fill(query, top=0).select("word", "score").rows())
    rows = run("fill", parsed_model.path, query, "--distinctive", "--top=0", "--format=json").json()
    assert {row["word"] for row in rows[:2]} == {"reads", "signs"}
    shares = {row["word"]: 2 ** (likely[row["word"]] - row["score"]) for row in rows}
    assert sum(shares.values()) == pytest.approx(1, 1e-4)
    # Each sentence has `the` twice and `with` once.
    assert shares["the"] / shares["with"] == pytest.approx(2**0.75, 0.01)


def test_a_gap_in_a_sentence(parsed_model):
    rows = parsed_model.fill("It rained. The judge ___ the wills.", top=2)
    assert set(rows["word"]) == {"reads", "signs"}
    assert rows["attested"].all()
    assert rows.equals(parsed_model.fill(["The", "judge", "_", "the", "wills", "."], top=2))


def test_an_equals_sign_does_not_hide_a_gap(parsed_model):
    assert parsed_model.fill("x = the judge ___ the wills")["word"][0] in TOPICS["court"][1]


def test_substitutes_leave_out_the_word_itself(parsed_model):
    rows = parsed_model.fill("the [ship] loads the coal", top=3)
    assert set(rows["word"]) == {"barge", "ferry", "sloop"}


def test_an_unknown_word_backs_off_to_its_spelling(parsed_model):
    with pytest.warns(WordstitchWarning, match="'lawyers'.*spelling"):
        rows = parsed_model.fill("nsubj=lawyers")
    assert rows["word"][0] in TOPICS["court"][1]
    assert not rows["attested"].any()


def test_a_word_too_rare_for_a_vector_still_attests(parsed_model):
    assert parsed_model.fill("nsubj=heron").filter("attested")["word"].to_list() == ["eats"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (["subject=cow"], "det, dobj, nsubj, pp, pp:with. Add -of"),
        (["nsubj=cow", "hay"], "'hay' is no context"),
        (["nsubj="], "is no context"),
        ([], "Give contexts"),
        (["the" + " ___" * 9], "9 gaps. Leave at most 8"),
        (["___"], "no word beside it"),
        (["pp=with"], "pp:with-of=VERB"),
        (["nsubj=cow", "--candidates", "eatz"], "Did you mean 'eats'"),
    ],
)
def test_bad_queries_get_one_message(parsed_model, run, query, message):
    outcome = run("fill", parsed_model.path, *query)
    assert outcome.status == 2
    assert message in outcome.err


def test_options_choose_the_training(treebanks, learn_slots):
    model = learn_slots(treebanks["ud"], objective="cosine", preprocess="standardise")
    assert model.info()["slots"]["options"] == {"objective": "cosine", "preprocess": "standardise"}
    assert model.fill("nsubj=ship")["word"][0] in TOPICS["port"][1]
    with pytest.raises(OptionError, match="rotate, scale"):
        learn_slots(treebanks["ud"], preprocess="whiten")
