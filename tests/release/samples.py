"""Stored samples, and the questions put to them. Run this file to add one of a new format."""

import json
import random
import sys
import tempfile
from pathlib import Path

import wordstitch
from wordstitch import roles

STORED = Path(__file__).with_name("stored")
SCENES = {
    "farm": ("cow goat sheep", "eats chews", "hay grass oats"),
    "port": ("ship barge ferry", "carries loads", "coal salt wool"),
}


def sentences(rng, scene, count):
    subjects, verbs, objects = (words.split() for words in SCENES[scene])
    pick = rng.choice
    return [
        f"The {pick(['old ', 'new ', ''])}{pick(subjects)} {pick(verbs)} the {pick(objects)}."
        for _ in range(count)
    ]


def documents():
    """Farm and port in turn. `stock` is what animals eat until 1900, and then what ships carry."""
    rng = random.Random(0)
    for number in range(200):
        scene, year = list(SCENES)[number % 2], 1850 + number // 2
        text = " ".join(sentences(rng, scene, 8))
        if (scene == "farm") == (year < 1900):
            text = text.replace("oats", "stock").replace("wool", "stock")
        yield {"id": f"d{number}", "date": f"{year}-03-04", "scene": scene, "text": text}
    yield {"id": "note", "text": "A publick café in New York."}


def write_sample(folder):
    with tempfile.TemporaryDirectory() as name:
        phrases, spellings = Path(name, "phrases.txt"), Path(name, "spellings.tsv")
        phrases.write_text("new york\n")
        spellings.write_text("publick\tpublic\n")
        options = {"dim": 14, "phrases": phrases, "spelling_map": spellings}
        model = wordstitch.learn(documents(), folder / "model", **options)
    examples = []
    for text in sentences(random.Random(1), "farm", 30) + sentences(random.Random(2), "port", 30):
        tokens = text.rstrip(".").split()
        verb = len(tokens) - 3
        frame = {"predicate": verb, "roles": {"Agent": [verb - 1], "Theme": [verb + 2]}}
        examples.append({"tokens": tokens, "frames": [frame]})
    roles.train(examples, folder / "labeller", vectors=model, units=20)
    (folder / "answers.json").write_text(json.dumps(answers(folder), indent=1) + "\n")


def answers(folder):
    """What the stored data settles, in a form that no other processor's rounding changes."""
    model, labeller = wordstitch.load(folder / "model"), roles.load(folder / "labeller")
    sentence = "The old ship carries the coal"
    found = {
        "info": [model.info()[name] for name in ("documents", "tokens", "types", "parts")],
        "documents": model.documents().select("id", "year", "day", "scene").row(3),
        "lines": [row[:5] for word in ("PUBLICK", "new york") for row in model.lines(word).rows()],
        "vector": [round(float(value), 4) for value in model.vector("cow")],
        "similar": sorted(model.similar("cow", top=2)["word"]),
        "syntactic": model.similar("cow", space="syntactic", top=1).height,
        "embed": model.embed([sentence], contextual=True).shape,
        "classes": model.classes(top=0).select("class", "count", "words").rows(),
        "parse": model.parse([sentence]).select("head", "class").rows(),
        "senses": model.senses("stock")["count"].sum(),
        "sketch": model.sketch("cow", top=3).select("relation", "word", "count").rows(),
        "fill": sorted(model.fill("the cow ___ the hay", top=2)["word"]),
        "changes": model.changes(top=1).select("word", "verdict").rows(),
        "roles": [frame["roles"] for frame in labeller.label([sentence])[0]["frames"]],
    }
    return json.loads(json.dumps(found))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit("Name the new sample, such as: format-2")
    write_sample(STORED / sys.argv[1])
