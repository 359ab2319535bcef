"""A tiny `--data` folder in the layout of docs/benchmarks/data.md, and a way to run a script."""

import importlib
import io
import json
import random
import sys
from itertools import combinations, product
from pathlib import Path

import pytest
from support import TOPICS
from xopen import xopen

import wordstitch
from wordstitch.cli.app import main

SCRIPTS = Path(__file__).parents[2] / "benchmarks"
TOOLS = {
    "farm": ["teeth", "jaws"],
    "port": ["cranes", "ropes"],
    "court": ["war", "peace", "liberty"],
}
WORDS = {topic: (*lists, TOOLS[topic]) for topic, lists in TOPICS.items()}
TOPIC_OF = {word: topic for topic, (subjects, *_) in WORDS.items() for word in subjects}
# The tag, head and relation of each token of `The cow eats the hay with teeth .`
ANALYSIS = [
    ("DET", 2, "det"),
    ("NOUN", 3, "nsubj"),
    ("VERB", 0, "root"),
    ("DET", 5, "det"),
    ("NOUN", 3, "dobj"),
    ("ADP", 3, "prep"),
    ("NOUN", 6, "pobj"),
    ("PUNCT", 3, "punct"),
]


def sentence(rng, topic, subject=None):
    who, does, what, tool = map(rng.choice, WORDS[topic])
    return ["The", subject or who, does, "the", what, "with", tool, "."]


def documents(rng, count):
    """Lists of sentences, each list on one topic."""
    return [[sentence(rng, list(WORDS)[n % 3]) for _ in range(8)] for n in range(count)]


def sentences(rng, count):
    return [sentence(rng, rng.choice(list(WORDS))) for _ in range(count)]


def text_of(document):
    return " ".join(token for tokens in document for token in tokens)


def conllu(texts):
    for number, document in enumerate(texts):
        yield f"# newdoc id = {number}"
        for tokens in document:
            for at, (form, (tag, head, label)) in enumerate(zip(tokens, ANALYSIS, strict=True), 1):
                yield at, form, form.lower(), tag, "_", "_", head, label, "_", "_"
            yield ""


def corpora(rng):
    articles = documents(rng, 165)  # A grammar needs 10,000 tokens.
    articles[0].pop()  # crashes.py tells its two models apart by their size.
    yield "corpora/wiki-parsed.conllu.xz", conllu(articles[:90])
    records = [
        {"year": 1946 + n // 3, "country": "AB"[n % 2], "text": text_of(document)}
        for n, document in enumerate(articles)
    ]
    for name in ("wiki", "ungdc"):  # The same text, so that one model serves for both.
        yield f"corpora/{name}.jsonl.xz", records
    yield "corpora/novels_slv.jsonl.xz", [r | {"author": r["year"] // 2} for r in records]
    paragraphs = [f"<p>{text_of(document)}</p>" for document in articles]
    novel = ["<TEI><text><body>", *paragraphs, "</body></text></TEI>"]
    yield "corpora/eltec-eng/ENG18400_Trollope.xml.xz", novel


def word_sets():
    """Words of one topic are alike, and a verb goes with the subjects of its own topic."""
    pairs = [(a, b, int(TOPIC_OF[a] == TOPIC_OF[b])) for a, b in combinations(TOPIC_OF, 2)]
    for name in ("men3000", "mturk287", "simlex999", "ws353"):
        yield f"similarity/{name}.tsv", pairs
    for name in ("google", "msr"):
        yield f"analogy/{name}.txt", [": food", "cow hay ship coal", "judge writs goat oats"]
    ratings = [
        (verb, noun, "nsubj", 10 * (TOPIC_OF[noun] == topic))
        for topic, (_, verbs, *_) in WORDS.items()
        for verb, noun in product(verbs, TOPIC_OF)
    ]
    yield "plausibility/sp10k.tsv", ratings


def tagged_sets(rng):
    yield "ud/sl_ssj-dev.conllu.xz", conllu(documents(random.Random(1), 4))
    for split in ("train", "dev", "test"):
        for treebank in ("en_ewt", "de_gsd", "fi_tdt", "tr_boun", "zh_gsd"):
            texts = documents(rng, 150 if split == "dev" else 4)
            texts[0][0][1] = f"{split}er"  # A word that the other splits lack.
            yield f"ud/{treebank}-{split}.conllu.xz", conllu(texts)
        rows = []
        for tokens in [*sentences(rng, 30), sentence(rng, "farm", f"{split}er")]:
            rows += [*zip(tokens, ["O", "B-PER", *"OOOOOO"], strict=True), ""]
        for name in ("uner-ewt", "wnut17"):
            yield f"ner/{name}-{split}.conll", rows


def substitution_sets(rng):
    for split in ("trial", "test"):
        rows = [
            ("cow.n", n, 1, " ".join(sentence(rng, topic, "cow")), f"{WORDS[topic][0][1]}:2")
            for n, topic in enumerate([*WORDS] * 4)
        ]
        yield f"lexsub/semeval2007-{split}.tsv", rows


def change_and_sense_sets(rng):
    """`cow` and `ship` move to the court in the second period, and the other words stay."""
    moved, uses = ("cow", "ship"), []
    for period, word, number in product((1, 2), TOPIC_OF, range(20)):
        topic = "court" if period == 2 and word in moved else TOPIC_OF[word]
        use = {"lemma": word, "period": period, "text": " ".join(sentence(rng, topic, word))}
        use["text"] += f" {period}{number}"  # Or it would count as a copy.
        uses.append(use | {"span": [4, 4 + len(word)], "cluster": list(WORDS).index(topic)})
    for language in ("en", "de"):
        yield f"change/dwug_{language}/uses.jsonl.xz", uses
        for period in (1, 2):
            lines = [use["text"] for use in uses if use["period"] == period]
            yield f"change/semeval_{language}/corpus{period}.txt.xz", lines
        for name in ("dwug", "semeval"):
            yield f"change/{name}_{language}/graded.tsv", [(w, int(w in moved)) for w in TOPIC_OF]
    rows = [
        (f"{use['lemma']}.n", n, use["lemma"], *use["span"], use["text"], f"s{use['cluster']}/4")
        for n, use in enumerate(uses)
    ]
    yield "senses/semeval2013.tsv", rows
    coarse = [use | {"cluster": use["period"] - 1} for use in uses if use["lemma"] in moved]
    yield "senses/coarsewsd-dev.jsonl.xz", coarse


def role_sets(rng):
    names = ["hinaut373.jsonl", "hinaut462.jsonl", "hinaut462-inflected.jsonl", "huric.jsonl"]
    for name in [*names, "hinaut90k.jsonl.xz", "up-ewt-dev.jsonl.xz", "up-ewt-test.jsonl.xz"]:
        frames = [{"predicate": 2, "roles": {"A": [1], "O": [4], "I": [6]}}]
        yield f"roles/{name}", [{"tokens": one, "frames": frames} for one in sentences(rng, 24)]


def line_of(row):
    if isinstance(row, dict):
        return json.dumps(row)
    return row if isinstance(row, str) else "\t".join(map(str, row))


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("data"), random.Random(0)
    makers = corpora, tagged_sets, substitution_sets, change_and_sense_sets, role_sets
    for name, rows in [*word_sets(), *(file for make in makers for file in make(rng))]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with xopen(folder / name, "w", 0, threads=0, encoding="utf-8", newline="\n") as file:
            file.writelines(f"{line_of(row)}\n" for row in rows)
    return folder


@pytest.fixture(scope="module", autouse=True)
def brief_training():
    """However short its text, a slot predictor would train on 200,000 examples."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("wordstitch.slots.learn._LEAST_EXAMPLES", 10_000)
        yield


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """A `--work` folder, in which scripts keep models for each other."""
    return tmp_path_factory.mktemp("work")


@pytest.fixture(scope="module")
def model(data, work, brief_training):
    """The path of a default model, for the scripts that take a ready one."""
    return wordstitch.learn(data / "corpora/wiki.jsonl.xz", work / "wiki").path


@pytest.fixture
def script(monkeypatch):
    """Imports a script afresh, with some of its constants replaced."""
    monkeypatch.syspath_prepend(SCRIPTS)

    def imported(name, **constants):
        module = importlib.import_module(name)
        for constant, value in constants.items():
            monkeypatch.setattr(module, constant, value)
        return module

    yield imported
    for path in SCRIPTS.glob("*.py"):
        sys.modules.pop(path.stem, None)


@pytest.fixture
def smoke(request, script, data, monkeypatch, capsys):
    """Runs the script that the test is named after, and returns its tables as lists of dicts.

    Commands that the script would time in a process of their own run in this one.
    """
    common = script("common")

    def measure_here(*command):
        assert command[:3] == common.WORDSTITCH
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", io.StringIO())
            seconds, status = common.fastest(lambda: main([*map(str, command[3:])]), rounds=1)
        assert status == 0
        return common.Cost(seconds, float("nan"))

    def run_script(*arguments, **constants):
        name = request.node.originalname.removeprefix("test_")
        module = script(name, **constants)
        if hasattr(module, "measure"):
            monkeypatch.setattr(module, "measure", measure_here)
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments), "--data", str(data)])
        capsys.readouterr()
        module.main()
        blocks = capsys.readouterr().out.split("\n\n")
        return [table_of(block) for block in blocks if block.lstrip().startswith("|")]

    return run_script


def table_of(markdown):
    """Cells that are numbers become floats. Of two columns with one name, the first is kept."""
    header, _, *rows = (line[2:-2].split(" | ") for line in markdown.strip().splitlines())
    return [dict(reversed([*zip(header, map(cell_of, row), strict=True)])) for row in rows]


def cell_of(text):
    try:
        return float(text.replace(",", "").removesuffix("%"))
    except ValueError:
        return text
