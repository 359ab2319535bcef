"""A stored model with an index, copies and lessons, and the questions put to it.

To add one: `cd tests; python -m release.taught format-2-taught`.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

from release.samples import SCENES, STORED, documents, sentences

import wordstitch


def treebank():
    rng, lines = random.Random(7), []
    for text in (one for scene in SCENES for one in sentences(rng, scene, 8)):
        words = text.replace(".", " .").split()
        noun = len(words) - 4
        rows = [("DET", noun, "det"), *[("ADJ", noun, "amod")] * (noun - 2)]
        rows += [("NOUN", noun + 1, "nsubj"), ("VERB", 0, "root"), ("DET", noun + 3, "det")]
        rows += [("NOUN", noun + 1, "obj"), ("PUNCT", noun + 1, "punct")]
        for at, (word, (tag, head, relation)) in enumerate(zip(words, rows, strict=True), 1):
            lines.append(f"{at}\t{word}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n")
        lines.append("\n")
    return "".join(lines)


LESSONS = {
    "trees.conllu": treebank(),
    "tags.csv": "word,tag\ncow,NOUN\nloads,VERB\n",
    "lemmas.csv": "word,lemma\neats,eat\nchews,eat\n",
    "senses.csv": "word,sense,text\nstock,cargo,The barge carries the stock.\n"
    "stock,fodder,The goat eats the stock.\n",
}


def write_sample(folder):
    texts = list(documents())
    texts.append(texts[0] | {"id": "reprint"})
    model = wordstitch.learn(texts, folder / "model", dim=8, parts="vectors,slots")
    with tempfile.TemporaryDirectory() as name:
        for file, text in LESSONS.items():
            Path(name, file).write_bytes(text.encode())
        model.teach(name)
    (folder / "answers.json").write_text(json.dumps(answers(model), indent=1) + "\n")


def answers(model):
    """What the stored data settles, in a form that no other processor's rounding changes."""
    queries = [
        "the old *",
        "{eat}",
        '[tag="ADJ"] [relation="nsubj"]',
        '[sense="cargo"&word="stock"]',
    ]
    texts = ["The new zebu eats the stock.", "The ferry loads the salt."]
    found = {
        "counts": [model.count(query) for query in queries],
        "lines": model.lines("new york")["document", "word", "position"].rows(),
        "parse": model.parse(texts)["lemma", "tag", "head", "relation", "sense_name"].rows(),
        "sketch": sorted(model.sketch("cow", top=0)["relation", "word", "count"].rows()),
        "changes": model.changes(words=["cow"])["word", "count"].rows(),
    }
    return json.loads(json.dumps(found))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit("Name the new sample, such as: format-2-taught")
    write_sample(STORED / sys.argv[1])
