"""Stored samples that between them hold every kind of array, and the numbers that they answer.

To add a set: `cd tests; python -m release.pinned format-2-numbers`.
"""

import json
import pickle
import random
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from release.samples import SCENES, STORED, sentences

import wordstitch
from wordstitch import roles
from wordstitch.estimators import TextVectorizer

# Room for another processor's rounding, and for the three places of a confidence.
TOLERANCE = {"rel_tol": 1e-3, "abs_tol": 2e-3}
TEXTS = ["The old ship carries the coal.", "Goats, sheep and zebus chew stock near Dover."]
WORDS = ["the", "cow", "stock", "carries", "salt", "dover"]


def paragraphs():
    """`stock` and `loads` have two uses each, and a name shows its class by its capital."""
    rng = random.Random(0)
    for number in range(240):
        scene = list(SCENES)[number % 2]
        text = " ".join(sentences(rng, scene, 6))
        text = text.replace("oats", "stock").replace("wool", "stock").replace("hay", "loads", 1)
        place = rng.choice(["near Dover", "near the dover", "and rests", "in Kent"])
        yield f"{text[:-1]}, {place}."


def treebank():
    rng, lines = random.Random(3), []
    labels = ["det", "nsubj", "root", "det", "obj", "case", "obl"]
    tags = ["DET", "NOUN", "VERB", "DET", "NOUN", "ADP", "NOUN"]
    for number in range(60):
        lines.append(f"# newdoc id = t{number}\n# date = {1800 + number}\n")
        subjects, verbs, objects = (words.split() for words in SCENES[list(SCENES)[number % 2]])
        for _ in range(4):
            who, does, what = map(rng.choice, (subjects, verbs, [*objects, "stock"]))
            words = "The", who, does, "the", what, "near", rng.choice(["Dover", "Kent"])
            rows = zip(words, tags, [2, 3, 0, 5, 3, 7, 3], labels, strict=True)
            lines += (
                f"{at}\t{word}\t{word.removesuffix('s')}\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n"
                for at, (word, tag, head, label) in enumerate(rows, 1)
            )
            lines.append("\n")
    return "".join(lines)


def commands():
    """Active and passive sentences, and a few with no predicate."""
    rng = random.Random(4)
    for text in sentences(rng, "farm", 40) + sentences(rng, "port", 40):
        *agent, verb, _, theme = text.rstrip(".").lower().split()
        if rng.random() < 0.5:
            tokens, at = [*agent, verb, "the", theme], len(agent)
            heads = {"Agent": [at - 1], "Theme": [at + 2]}
        else:
            tokens, at = ["the", theme, "is", verb, "by", *agent], 3
            heads = {"Agent": [len(tokens) - 1], "Theme": [1]}
        yield {"tokens": tokens, "frames": [{"predicate": at, "roles": heads}]}
    for word in ("cow", "ship", "coal", "hay"):
        yield {"tokens": ["the", word], "frames": []}


def write_samples(folder):
    with tempfile.TemporaryDirectory() as name:
        texts, parsed, counts = (Path(name, n) for n in ("texts", "a.conllu", "counts.txt"))
        texts.mkdir()
        every = list(paragraphs())
        (texts / "1850.txt").write_text("\n\n".join(every[:120]))
        (texts / "1950.txt").write_text("\n\n".join(every[120:]))
        parsed.write_text(treebank())
        tokens = " ".join(every[:20]).split()
        counts.write_text("".join(f"{' '.join(tokens[n : n + 3])} 2\n" for n in range(500)))
        options = {"date_field": "file", "documents": "paragraph", "sample": 10_500, "classes": 6}
        model = wordstitch.learn(texts, folder / "sampled", dim=8, **options)
        options = {"method": "cca", "vocab_size": 20, "parts": "vectors,slots"}
        wordstitch.learn(parsed, folder / "parsed", dim=6, **options)
        options = {"method": "lr-mvl", "vocab_size": 25, "parts": "vectors"}
        wordstitch.learn(every[:30], folder / "smoothed", dim=4, **options)
        wordstitch.learn(counts, folder / "counted", dim=4, input_format="ngrams")
    for scheme in ("word", "construction"):
        roles.train(commands(), folder / scheme, vectors=model, scheme=scheme, units=20)
    vectorizer = TextVectorizer(dim=6, weighting="frequency").fit(every)
    (folder / "vectorizer.pickle").write_bytes(pickle.dumps(vectorizer))
    (folder / "answers").mkdir()
    for name, path in samples(folder).items():
        answers = json.dumps(dict(answers_of(path)), separators=(",", ":"))
        (folder / "answers" / f"{name}.json").write_text(answers + "\n")


def samples(folder):
    """By name: a set's own samples, and the model and the labeller of the set that it extends."""
    extended = folder.with_name(folder.name.removesuffix("-numbers"))
    paths = [*folder.iterdir(), *extended.iterdir()]
    return {path.stem: path for path in sorted(paths) if path.stem != "answers"}


def answers_of(path, excluded=()):
    """Each question's name with its answer as a flat list, the quickest questions first."""
    if path.suffix == ".pickle":
        questions = {"transform": lambda: pickle.loads(path.read_bytes()).transform(TEXTS)}
    elif (path / "roles").exists():
        questions = _labeller_questions(roles.load(path))
    else:
        questions = _model_questions(wordstitch.load(path))
    return ((name, _flat(ask())) for name, ask in questions.items() if name not in excluded)


def _flat(value):
    if isinstance(value, pl.DataFrame):
        value = value.rows()
    elif isinstance(value, np.ndarray):
        value = value.tolist()
    elif isinstance(value, dict):
        value = sorted(value.items())
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in _flat(item)]
    return [round(value, 5) if isinstance(value, float) else value]


def _labeller_questions(labeller):
    asked = [row["tokens"] for row in list(commands())[::7]] + [["the", "zebu"], ["the", "cow"]]
    asked += [["ship", "loads"], ["the", "salt", "is", "near", "the", "cow"]]
    rng = random.Random(6)
    asked += [rng.sample(tokens, len(tokens)) for tokens in asked]
    return {
        "label": lambda: [row["frames"] for row in labeller.label(asked)],
        "readout": lambda: labeller.readout(asked[0]).filter(pl.col("score") > 0.4),
    }


def _model_questions(model):
    """Ranked rows are sorted by word, since rounding may reorder close scores."""
    facts = model.info()
    words = [word for word in WORDS if word in model]

    def ranked(ask, *more, **options):
        return [ask(word, *more, top=0, **options).sort("word")["word", "score"] for word in words]

    questions = {
        "words": lambda: model.words()["word", "count"],
        "vector": lambda: [model.vector(word) for word in [*model.words()["word"], "cows", "zq"]],
        "similar": lambda: ranked(model.similar),
        "embed": lambda: model.embed(TEXTS, contextual=True),
    }
    if facts["vectors"]["options"]["method"] == "cca":
        questions["contexts"] = lambda: _exported(model, "swell-contexts")
    if "corpus" in facts["parts"]:
        questions |= {
            "documents": lambda: model.documents()["id", "year", "month", "day"][::9],
            "lines": lambda: [model.lines(word, span=60, top=0)[::40, :5] for word in words[1:]],
            "capitals": lambda: [row["usage"] for row in model.features(words)],
        }
    if "slots" in facts["parts"]:
        relations = model.relations()["relation"].sort().to_list()
        contexts = [f"{name}={word}" for name in relations if name != "pp" for word in words[1:3]]
        gaps = ["the cow ___ the grass", "___ old ship loads", "the [ship] carries the coal"]
        gaps.append("the old goat ___ the grass near dover")
        columns = ["relation", "word", "count", "score"]
        questions |= {
            "relations": model.relations,
            "sketch": lambda: [model.sketch(w, top=0)[columns].sort(columns) for w in words],
            "syntactic": lambda: ranked(model.similar, space="syntactic"),
            "links": lambda: [model.count("the", relation=name) for name in relations],
            "fill": lambda: [
                model.fill(query, top=0).sort("word")["score", "counts"][::2]
                for query in [*contexts, *gaps]
            ],
        }
    if "grammar" in facts["parts"]:
        rng, common = random.Random(5), [*model.words()["word"], "Dover", "Kent", "Stock", ","]
        jumbled = [rng.choices(common, k=9) for _ in range(100)]
        questions |= {
            "classes": lambda: [
                model.classes(level=level, top=0)["class", "count", "words", "frames"]
                for level in (1, None)
            ],
            "closed": lambda: _closed_class(model),
            "spaces": lambda: [
                model.similar("cow", space=space, top=0).sort("word")
                for space in ("ngram", "disjunct", "stitched")
            ],
            "parse": lambda: [
                model.parse(texts)["head", "class", "cost"] for texts in (TEXTS, jumbled)
            ],
        }
    if facts.get("first_date"):
        questions |= {
            "senses": lambda: model.senses("stock")["share", "count"],
            "history": lambda: model.history("stock")["period", "count", "distance"],
            "changes": lambda: model.changes(words=words).sort("word")["word", "score", "count"],
        }
    if "corpus" in facts["parts"]:
        questions["grown"] = lambda: _grown(model)
    return questions


def _exported(model, to):
    with tempfile.TemporaryDirectory() as name:
        model.export(to, Path(name, "out"))
        lines = Path(name, "out").read_text(encoding="utf-8").splitlines()
    return [[float(number) for number in line.split()[1:]] for line in lines]


def _closed_class(model):
    """The function words that a labeller would be given."""
    options = {"scheme": "construction", "closed_class": model.path, "units": 10, "ridge": 1}
    manifest = (labeller := roles.train(commands(), **options)).path / "manifest.json"
    assert labeller.info()["roles"]
    return json.loads(manifest.read_bytes())["parts"]["roles"]["facts"]["fields"]["coding-closed"]


def _grown(model):
    """What `add` carries over, some of which no query reads."""
    grown = wordstitch.learn([model.path, *TEXTS], parts="vectors", dim=2, documents="paragraph")
    columns = ("sentences", "paragraphs", "documents", "capitals", "heads", "lemmas", "tags")
    paths = (grown.path / "corpus" / f"{name}.npy" for name in columns)
    arrays = [np.load(path).astype(np.int64) for path in paths if path.exists()]
    sums = [int(array @ np.arange(len(array))) for array in arrays]
    return [grown.info()["document_unit"], grown.documents()["id"].to_list()[::9], sums]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit("Name the new set, such as: format-2-numbers")
    write_samples(STORED / sys.argv[1])
