import json
import random
import shutil
from itertools import permutations

import pytest
from support import TOPICS

import wordstitch
from wordstitch import roles
from wordstitch.parallel.workers import start_workers
from wordstitch.roles.batch import Batch
from wordstitch.roles.reading import labelled_sentences
from wordstitch.roles.scoring import fold_splits, scores
from wordstitch.roles.sentences import Frame, Sentence
from wordstitch.roles.sources import WordSource

SCHEMES = ["word", "construction"]
SMALL = {"units": 60, "threads": 1}


def row(text, predicate, **heads):
    frame = {"predicate": predicate, "roles": {role: [at] for role, at in heads.items()}}
    return {"tokens": text.split(), "frames": [frame]}


def clauses(pairs):
    return [
        one
        for agent, theme in pairs
        for one in (
            row(f"the {agent} sees the {theme}", 2, Agent=1, Theme=4),
            row(f"the {theme} was seen by the {agent}", 3, Agent=6, Theme=1),
        )
    ]


DATA = clauses(permutations(["cow", "goat", "ship", "barge", "judge", "clerk"], 2))


def lines(rows):
    return "".join(json.dumps(one) + "\n" for one in rows)


def meanings(labelled):
    return [[(f["predicate"], f["roles"]) for f in one["frames"]] for one in labelled]


@pytest.fixture(scope="module", params=SCHEMES)
def labeller(request, topical_model):
    return roles.train(DATA, vectors=topical_model, scheme=request.param, **SMALL)


def test_text_tokens_and_unseen_words_and_punctuation_get_the_same_roles(labeller):
    text, tokens = (
        "The zorb was seen by the horse!",
        ["the", "zorb", "was", "seen", "by", "the", "horse"],
    )
    labelled = labeller.label([text, tokens, {"id": 7, "tokens": ["«", *tokens]}])
    passive = [(3, {"Theme": [1], "Agent": [6]})]
    assert meanings(labelled) == [passive, passive, [(4, {"Theme": [2], "Agent": [7]})]]
    assert labelled[2]["id"] == 7
    assert 0.5 < labelled[0]["frames"][0]["confidence"]["Agent"][0] <= 1


def test_given_predicates_are_kept(labeller):
    asked = [DATA[0] | {"frames": frames} for frames in ([{"predicate": 4}], [])]
    first, second = meanings(labeller.label(asked, given_predicates=True))
    assert [predicate for predicate, _ in first] == [4] and second == []
    with pytest.raises(wordstitch.InputError, match="item 1: --given-predicates needs"):
        labeller.label(["the cow sees"], given_predicates=True)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_vectors_resolve_what_localist_input_cannot(topical_model, scheme):
    def named(words):
        return [row(f"take the {w} now", 0, **{topic: 2}) for topic in TOPICS for w in words(topic)]

    training, test = named(lambda t: TOPICS[t][0][:2]), named(lambda t: TOPICS[t][0][2:])
    with_vectors, localist = (
        roles.evaluate(training, test=test, vectors=vectors, scheme=scheme, **SMALL)["f1"][1]
        for vectors in (topical_model, None)
    )
    assert with_vectors == 1 and localist <= 0.4


def test_nouns_that_give_roles_away_do_not_mislead_the_default_labeller(topical_model):
    pairs = [(agent, theme) for agent in ("cow", "goat") for theme in ("ship", "barge")] * 4
    training = [
        one | {"tokens": one["tokens"] + ["again"] * (number % 7)}
        for number, one in enumerate(clauses(pairs) * 2)
    ]
    test = clauses([("ship", "cow"), ("barge", "goat")])
    found = roles.train(training, vectors=topical_model, **SMALL).label(test)
    assert meanings(found) == meanings(test)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"contextual": True}, {"scheme": "construction"}])
def test_a_labeller_outlives_its_model_and_ignores_threads(topical_model, tmp_path, options):
    topical_model.save(tmp_path / "model")
    for threads in (1, 3):
        settings = options | SMALL | {"threads": threads, "vectors": tmp_path / "model"}
        roles.train(DATA, tmp_path / str(threads), **settings)
    shutil.rmtree(tmp_path / "model")
    for file in (tmp_path / "1").rglob("*.*"):
        assert file.read_bytes() == (tmp_path / "3" / file.relative_to(tmp_path / "1")).read_bytes()
    labelled = roles.load(tmp_path / "1").label(["The goats sees the barges."])
    assert meanings(labelled) == [[(2, {"Agent": [1], "Theme": [4]})]]


@pytest.mark.slow
def test_the_word_scheme_takes_any_length_and_one_training_sentence():
    tiny = roles.train(DATA[:1], **SMALL)
    assert meanings(tiny.label(DATA[:1])) == meanings(DATA[:1])
    assert tiny.info()["held_out_f1"] is None
    tokens = random.Random(0).choices(["the", "cow", "sees"], k=3000)
    assert tiny.label([tokens])[0]["frames"]


def test_continuous_learning_revises_its_guess():
    data = DATA + [row(f"the {noun} runs", 2, Agent=1) for noun in ("cow", "goat", "ship") * 9]
    trained = roles.train(data, scheme="construction", learning="continuous", **SMALL)
    course = trained.readout("the cow was seen by the goat").filter(word="cow", role="Agent")
    assert course["heard"].to_list()[1:3] == ["cow", "was"]
    assert course["score"][1] > 0.5 > course["score"][2]


def test_the_closed_class_from_a_list(write):
    listed = write("closed.txt", "The, was\nby\ncow\nindeed\n")
    with pytest.warns(wordstitch.WordstitchWarning, match="taken as open: cow"):
        trained = roles.train(DATA, scheme="construction", closed_class=listed, **SMALL)
    assert trained.label(["the cow sees the goat indeed"])[0]["frames"][0]["predicate"] == 2


def test_folds_keep_duplicates_together():
    shouted = [one | {"tokens": [token.upper() for token in one["tokens"]]} for one in DATA]
    with start_workers(1):
        batch = Batch.of(labelled_sentences(DATA + shouted), WordSource.open(None))
    splits = fold_splits(batch, 7, seed=0)
    assert sum(len(test) for _, test in splits) == len(batch)
    for split in splits:
        training, test = ({" ".join(s.tokens).lower() for s in part.sentences} for part in split)
        assert not training & test


def test_scores_by_hand():
    first, second = Frame(0, {"A": [1], "O": [2]}), Frame(3, {"A": [1]})
    gold = [Sentence(list("abcd"), "", [first, second])] * 2
    guessed = [[second, first], [Frame(0, {"A": [1], "R": [2]})]]
    found = scores(gold, guessed, is_ordered=False)
    assert (found["precision"], found["recall"]) == (0.8, pytest.approx(4 / 6))
    assert (found["meaning_error"], found["sentence_error"]) == (3 / 16, 0.5)
    assert scores(gold, guessed, is_ordered=True)["sentence_error"] == 1


@pytest.mark.slow
def test_the_commands_from_a_word2vec_file(run, write, tmp_path, topical_model):
    data, out, plot = write("d.jsonl", lines(DATA)), tmp_path / "l", tmp_path / "p.svg"
    topical_model.export("word2vec-binary", tmp_path / "v.bin")
    flags = "--vectors", tmp_path / "v.bin", "--units", 60
    assert run("roles", "train", data, "-o", out, *flags).status == 0
    assert "--force" in run("roles", "train", data, "-o", out, *flags).err
    text = write("new.txt", "the cow sees the $x^$\n\nthe ship was seen by the =judge\n")
    again = run("roles", "label", out, text, "--pretokenized", "--format", "jsonl", "--plot", plot)
    assert "cow: Agent" in plot.read_text()
    assert len(labelled_sentences(write("again.jsonl", again.out))) == 2
    assert "'=judge" in run("roles", "label", out, text, "--pretokenized", "--format", "csv").out
    rows = run("roles", "evaluate", data, "--folds", 3, "--format", "json", *flags).json()
    assert [(one["predicates"], one["f1"]) for one in rows] == [("given", 1), ("found", 1)]


def test_too_many_words_for_the_slots_names_the_line(run, write):
    trained = roles.train(DATA, scheme="construction", **SMALL)
    text = write("new.txt", "the cow sees the goat\nthe big red cow sees the goat\n")
    outcome = run("roles", "label", trained.path, text)
    assert outcome.status == 2
    assert "new.txt, line 2: the sentence has 5 open-class words" in outcome.err


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (row("a b", 2, Agent=0), "line 2: the predicate points at token 2"),
        (row("a b", 0, Agent=-1), "line 2: the role 'Agent' points at token -1"),
        (row("a b", 0, Agent="b"), "line 2: the role 'Agent' must be given by token index"),
        ({"tokens": "a b", "frames": []}, 'line 2: "tokens" must be a list'),
        ({"tokens": ["a"]}, 'line 2: "frames" must be a list'),
        ({"tokens": ["a"], "frames": [{}]}, 'line 2: each frame needs a "predicate"'),
    ],
)
def test_a_bad_line_is_named(run, write, tmp_path, bad, message):
    outcome = run("roles", "train", write("d.jsonl", lines([DATA[0], bad])), "-o", tmp_path / "l")
    assert outcome.status == 2 and message in outcome.err
    assert not (tmp_path / "l").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 100}, "the data has 60"),
        ({"learning": "continuous"}, "belong to the construction scheme"),
        ({"contextual": True}, "Add --vectors"),
        ({"vectors": "missing"}, "no model or word2vec file"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(wordstitch.WordstitchError, match=message):
        roles.evaluate(DATA, **options)


def test_the_closed_class_from_a_model_needs_its_grammar(topical_model):
    with pytest.raises(wordstitch.ModelError, match="has no grammar"):
        roles.train(DATA, scheme="construction", closed_class=topical_model.path, **SMALL)


def test_odd_sentences_each_get_a_row(labeller, write):
    text = write("odd.csv", 'id,text\n1,!!!\n2,the\n3,"the cow sees the goat. The end."\n')
    assert roles.table(labeller.label(text))["sentence"].unique().to_list() == [1, 2, 3, 4]
    assert labeller.readout("the").columns[:2] == ["step", "heard"]
