import random
import shutil

import numpy as np
import pytest

import wordstitch
from wordstitch import roles
from wordstitch.roles.links import Trees
from wordstitch.roles.rules import Outline, best_reading, kept_rules
from wordstitch.roles.skeleton import span_keys

pytestmark = pytest.mark.slow

SMALL = {"units": 60, "threads": 1}


def test_spans_share_a_key_exactly_when_they_keep_the_same_symbols():
    rng = np.random.default_rng(0)
    symbols, is_kept = rng.integers(1, 4, 40), rng.random(40) < 0.6
    starts, stops = np.indices((41, 41)).reshape(2, -1)
    keys = span_keys(symbols, is_kept)(starts, stops).tolist()
    kept = [tuple(symbols[a:b][is_kept[a:b]]) for a, b in zip(starts, stops, strict=True)]
    assert len(set(keys)) == len(set(kept)) == len(set(zip(keys, kept, strict=True)))


def test_paths_agree_with_a_plain_walk():
    rng = np.random.default_rng(1)
    heads = np.array([-1 if at % 15 == 0 else rng.integers(at - at % 15, at) for at in range(30)])
    relations = rng.integers(3, size=30)
    firsts, seconds = np.indices((30, 30)).reshape(2, -1)

    def chain(at):
        return [at, *chain(heads[at])][:4] if at >= 0 else []

    def walk(first, second):
        up, down = chain(first), chain(second)
        top = next((at for at in up if at in down), None)
        if top is None:
            return None
        return tuple(relations[up[: up.index(top)]]), tuple(relations[down[: down.index(top)]])

    walks = list(map(walk, firsts, seconds, strict=True))
    ups, downs, keys = Trees(heads, relations, relations).paths(firsts, seconds)
    lengths = [tuple(map(len, one)) if one else (-1, -1) for one in walks]
    assert list(zip(ups, downs, strict=True)) == lengths
    assert len(set(keys)) == len(set(walks)) == len(set(zip(keys, walks, strict=True)))


def embedded(rng):
    """A clause in either voice and any order, one of whose nouns may carry such a clause."""
    tokens, frames = [], []

    def clause(shared=None):
        is_passive, heads = rng.random() < 0.5, {}
        markers = {"Agent": ["by"] * is_passive, "Theme": [], "Goal": ["to"]}
        subject = "Theme" if is_passive else "Agent"
        rest = rng.sample([role for role in markers if role != subject], 2)
        host = None if shared else rng.choice([subject, *rest])
        order = [subject, None, *rest] if rng.random() < 0.5 else [subject, *rest, None]
        for role in order:
            if role is None:
                tokens.extend(["is", "given"] if is_passive else ["gives"])
                frames.append({"predicate": len(tokens) - 1, "roles": heads})
            elif role == subject and shared:
                heads[role] = [shared]
            else:
                tokens.extend([*markers[role], "the", rng.choice(["cow", "goat", "judge", "dog"])])
                heads[role] = [len(tokens) - 1]
                if role == host:
                    tokens.append("that")
                    clause(len(tokens) - 2)

    clause()
    return {"tokens": tokens, "frames": frames}


def test_arguments_are_found_beyond_an_embedded_clause():
    rng = random.Random(0)
    data = [embedded(rng) for _ in range(260)]
    labeller = roles.train(data[:200], **SMALL)

    def meanings(rows):
        return [
            {(f["predicate"], str(sorted(f["roles"].items()))) for f in r["frames"]} for r in rows
        ]

    assert meanings(labeller.label(data[200:])) == meanings(data[200:])
    # A frame that was not asked for still keeps its nouns.
    asked = [one | {"frames": one["frames"][:1]} for one in data[200:]]
    assert meanings(labeller.label(asked, given_predicates=True)) == meanings(asked)


def test_a_rule_is_kept_only_if_many_sentences_keep_it():
    plain = Outline(1, {1, 2}), [(0, "A", 1), (0, "B", 2)]
    doubled = Outline(1, {1, 2}), [(0, "A", 1), (0, "A", 2)]
    assert kept_rules([plain] * 60) == ["a role has one head", "a head has a role"]
    assert kept_rules([plain] * 60 + [doubled] * 5) == ["a head has a role"]
    assert kept_rules([plain] * 5) == []


def test_rules_give_an_ambiguous_word_to_one_frame():
    # Token 1 is in both frames. Each frame alone is a little more likely not to have token 3.
    predicates, heads = np.array([0, 0, 2, 2]), np.array([1, 3, 1, 3])
    odds = np.array([[0, 1, 0], [0.6, 0, 0.4], [0, 1, 0], [0.55, 0, 0.45]])
    asked = predicates, heads, np.log(odds + 1e-9)
    assert best_reading(Outline(2, {1, 3}), [], *asked)[0].tolist() == [1, 0, 1, 0]
    rules = ["a head has a role", "a further frame shares one head"]
    classes, probabilities = best_reading(Outline(2, {1, 3}), rules, *asked)
    assert classes.tolist() == [1, 0, 1, 2]
    assert probabilities == pytest.approx([1, 0.27 / 0.49] * 2, abs=0.01)


VERBS = [f"verb{first}{second}" for first in "abcdef" for second in "abcdefghij"]
NOUNS = [f"noun{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]


def has_object_first(verb):
    return random.Random(verb).random() < 0.5


def clauses(verbs, count):
    """Which noun is the agent is a fact about each verb, that only the parser was taught."""
    rng = random.Random(count)
    for number in range(count):
        verb, (first, second) = verbs[number % len(verbs)], rng.sample(NOUNS, 2)
        agent, theme = (2, 0) if has_object_first(verb) else (0, 2)
        frame = {"predicate": 1, "roles": {"Agent": [agent], "Theme": [theme]}}
        yield {"tokens": [first, verb, second], "frames": [frame]}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder, lines = tmp_path_factory.mktemp("links"), []
    for one in clauses(VERBS, 240):
        first, verb, second = one["tokens"]
        left, right = ("obj", "nsubj") if has_object_first(verb) else ("nsubj", "obj")
        rows = [(first, "N", 2, left), (verb, "V", 0, "root"), (second, "N", 2, right)]
        lines += ["{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_".format(n, *r) for n, r in enumerate(rows, 1)]
        lines.append("")
    (folder / "trees.conllu").write_text("\n".join(lines) + "\n")
    texts = [" ".join(one["tokens"]) for one in clauses(VERBS, 600)]
    plain = wordstitch.learn(texts, folder / "plain", dim=6, parts="vectors")
    plain.teach(folder / "trees.conllu", output=folder / "taught")
    return folder / "plain", folder / "taught"


def test_a_taught_parser_brings_what_the_role_examples_lack(models):
    training, test = list(clauses(VERBS[:40], 80)), list(clauses(VERBS[40:], 20))
    plain, taught = (roles.evaluate(training, test=test, vectors=one, **SMALL) for one in models)
    assert plain["f1"].max() < 0.8 and taught["f1"].min() == 1


def test_a_labeller_keeps_its_parser(models, tmp_path):
    model = shutil.copytree(models[1], tmp_path / "model")
    labeller = roles.train(clauses(VERBS[:40], 80), vectors=model, **SMALL)
    shutil.rmtree(model)
    assert "a taught parser" in labeller.info()["summary"]
    verb = next(filter(has_object_first, VERBS[40:]))
    (frame,) = labeller.label([f"“nouna {verb} nounb!”"])[0]["frames"]
    assert frame["roles"] == {"Theme": [1], "Agent": [3]}
    assert labeller.readout(f"nouna {verb} nounb")["step"].max() == 3
    unlinked = roles.train(clauses(VERBS, 40), vectors=models[1], scheme="construction", **SMALL)
    assert not (unlinked.path / "parser").exists()
