import json
import random
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import wordstitch
from wordstitch import roles
from wordstitch.roles.augmentation import with_variants
from wordstitch.roles.batch import Batch
from wordstitch.roles.reading import labelled_sentences
from wordstitch.roles.sources import WordSource

TWELVE = Path(__file__).with_name("twelve-commands.jsonl")
COMMANDS = [json.loads(line) for line in TWELVE.read_text(encoding="utf-8").splitlines()]
KINDS = {
    "verb": "bring take put fetch carry go open close get move walk",
    "thing": "book cup lamp coat box door window bottle chair key violin plate",
    "place": "kitchen garden table hall library bedroom cellar wall drawer",
    "preposition": "to on from into",
    "determiner": "the my a",
    "adjective": "red big blue",
    "other": "please can you",
}
SMALL = {"units": 100, "threads": 1}


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    """As in a real corpus, function words come first, and prepositions are nearly synonyms."""
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("vectors") / "glove.txt"
    centres = {kind: rng.standard_normal(40) for kind in KINDS}

    def lines(*kinds):
        for kind in kinds:
            for word in KINDS[kind].split():
                yield word, centres[kind] + rng.normal(0, 0.6 if kind == "preposition" else 1, 40)

    filler = ((f"w{number}", rng.standard_normal(40)) for number in range(300))
    rows = [*lines("determiner", "preposition", "other"), *filler]
    rows += lines("verb", "thing", "place", "adjective")
    path.write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in rows))
    return path


def command(verb, thing, preposition, place):
    heads = {"Theme": [2], "Source" if preposition == "from" else "Goal": [5]}
    tokens = [verb, "the", thing, preposition, "the", place]
    return {"tokens": tokens, "frames": [{"predicate": 0, "roles": heads}]}


def commands(count):
    words = [KINDS[kind].split() for kind in ("verb", "thing", "preposition", "place")]
    return [command(*one) for one in random.Random(0).sample(list(product(*words)), count)]


def confidences(labeller, text):
    (frame,) = labeller.label([text])[0]["frames"]
    return {role: value for role, (value,) in frame["confidence"].items()}


def test_the_preposition_outweighs_the_noun_in_a_dozen_commands(vectors):
    asked = ["Bring the violin to the cellar", "Fetch the blue plate from the kitchen"]
    rows = roles.table(roles.train(TWELVE, vectors=vectors).label(asked))
    assert rows["role"].to_list() == ["Theme", "Goal", "Theme", "Source"]
    assert rows["word"].to_list() == ["violin", "cellar", "plate", "kitchen"]


@pytest.mark.slow
def test_vectors_do_no_harm_to_a_dozen_commands(vectors):
    with_vectors, localist = (
        roles.evaluate(TWELVE, test=commands(100), vectors=one, threads=1)["f1"].to_numpy()
        for one in (vectors, None)
    )
    assert (with_vectors >= localist).all() and with_vectors.min() > 0.95


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["word", "construction"])
def test_confidence_rises_with_examples(scheme):
    few, many = (
        confidences(roles.train(data, scheme=scheme, **SMALL), "take the key from the drawer")
        for data in (COMMANDS, commands(150))
    )
    assert few["Source"] <= 0.8 and many["Source"] > 0.9


def test_variants_move_modifiers_and_keep_every_role_on_its_word(vectors):
    batch = Batch.of(labelled_sentences(TWELVE), WordSource.open(vectors))
    varied = with_variants(batch, 3, np.random.default_rng(0))
    assert [varied.words[at] for at in varied.ids] == [
        t for s in varied.sentences for t in s.tokens
    ]

    def gist(one):
        (frame,) = one.frames
        heads = {role: one.tokens[at] for role, at in frame.arguments()}
        return (
            [t for t in one.tokens if t not in ("red", "big")],
            one.tokens[frame.predicate],
            heads,
        )

    assert list(map(gist, varied.sentences)) == list(map(gist, batch.sentences)) * 4
    assert varied.groups().max() > 16


def test_neighbours_share_a_role_only_if_they_did_in_training():
    asked = "take the zorb blick to the hall"
    spans = [
        one | {"frames": [{"predicate": 0, "roles": {"Theme": [1, 2]}}]} for one in commands(12)
    ]
    heads = roles.train(COMMANDS, **SMALL).label([asked])[0]
    both = roles.train(spans, **SMALL).label(spans[:1])[0]
    assert len(heads["frames"][0]["roles"]["Theme"]) == 1
    assert both["frames"][0]["roles"]["Theme"] == [1, 2]


def test_copies_are_not_more_examples():
    with pytest.warns(wordstitch.WordstitchWarning, match="only 12 different sentences"):
        labeller = roles.train(COMMANDS * 6, **SMALL)
    assert confidences(labeller, "take the key from the drawer")["Source"] <= 0.8


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["word", "construction"])
def test_the_estimate_is_of_sentences_that_were_held_out(scheme):
    rng, regular = random.Random(0), commands(80)
    arbitrary = [
        one | {"frames": [{"predicate": 0, "roles": {rng.choice("ABCD"): [5]}}]} for one in regular
    ]
    with warnings.catch_warnings(action="error", category=wordstitch.WordstitchWarning):
        good, bad = (roles.train(data, scheme=scheme, **SMALL) for data in (regular, arbitrary))
    assert good.info()["held_out_f1"] > 0.9 and bad.info()["held_out_f1"] < 0.45
    assert roles.table(bad.label(commands(160)[80:]))["confidence"].fill_null(0).mean() < 0.5


def test_the_command_warns_and_gives_its_estimate(run, tmp_path):
    outcome = run("roles", "train", TWELVE, "-o", tmp_path / "l", "--units", 100)
    assert outcome.status == 0
    assert "only 12 different sentences" in outcome.err and "5 examples: Source." in outcome.err
    assert f"about {roles.load(tmp_path / 'l').info()['held_out_f1']:.2f}." in outcome.err


@pytest.mark.slow
def test_a_sentence_is_labelled_alike_alone_and_among_others(vectors):
    labeller, rng = roles.train(TWELVE, vectors=vectors, **SMALL), random.Random(0)
    words = " ".join(KINDS.values()).split()
    asked = [rng.choices(words, k=rng.randint(1, 9)) for _ in range(20)]
    together = roles.table(labeller.label(asked))
    alone = roles.table(labeller.label([one])[0] for one in asked)
    assert together.drop("confidence").equals(alone.drop("confidence"))
    assert (together["confidence"] - alone["confidence"]).abs().max() < 0.002
