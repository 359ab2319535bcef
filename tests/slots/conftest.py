import random

import pytest
from support import TOPICS

import wordstitch

TOOLS = {"farm": ["teeth", "jaws"], "port": ["cranes", "ropes"], "court": ["pens", "care"]}
# The cow eats the hay with teeth .
LABELS = {
    "ud": ([2, 3, 0, 5, 3, 7, 3, 3], "det nsubj root det obj case obl punct"),
    "spacy": ([2, 3, 0, 5, 3, 3, 6, 3], "det nsubj ROOT det dobj prep pobj punct"),
}


def conllu_sentence(words, heads, labels):
    rows = enumerate(zip(words.split(), heads, labels.split(), strict=True), 1)
    lines = (
        f"{at}\t{word}\t{word.lower().removesuffix('s')}\t_\t_\t_\t{head}\t{label}\t_\t_\n"
        for at, (word, head, label) in rows
    )
    return "".join(lines) + "\n"


def treebank(scheme):
    """Sentences on three topics, in which no goat ever chews."""
    rng, parts = random.Random(0), []
    for number in range(120):
        topic = list(TOPICS)[number % 3]
        parts.append(f"# newdoc id = d{number}\n")
        for _ in range(5):
            who, does, what, tool = map(rng.choice, (*TOPICS[topic], TOOLS[topic]))
            does = "eats" if who == "goat" else does
            parts.append(
                conllu_sentence(f"The {who} {does} the {what} with {tool} .", *LABELS[scheme])
            )
    parts.append(conllu_sentence("The heron eats the oats with teeth .", *LABELS[scheme]))
    return "".join(parts)


@pytest.fixture(scope="session")
def treebanks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("treebanks")
    for scheme in LABELS:
        (folder / f"{scheme}.conllu").write_text(treebank(scheme))
    return {scheme: folder / f"{scheme}.conllu" for scheme in LABELS}


@pytest.fixture(scope="session")
def learn_slots():
    def learn(inputs, **options):
        return wordstitch.learn(inputs, **{"parts": "vectors,slots", "dim": 12} | options)

    return learn


@pytest.fixture(scope="session")
def parsed_model(treebanks, learn_slots):
    return learn_slots(treebanks["ud"], min_count=3, threads=2)


@pytest.fixture
def sentence_file(write):
    return lambda *sentence: write("one.conllu", conllu_sentence(*sentence))
