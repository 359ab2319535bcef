"""Samples of every layout that release f7311aa writes and the other sample sets lack.

`python -m release.test_stored_f7311aa`, run in `tests` with that release on PYTHONPATH, wrote them.
"""

import contextlib
import json
import pickle
import shutil
import tempfile
from pathlib import Path

import pytest
from release import pinned, taught
from release.samples import STORED, documents
from release.test_stored import first_difference

import wordstitch
from wordstitch.estimators import TextVectorizer

SAMPLES = STORED.with_name("stored-f7311aa")
NAMES = ["sampled", "parsed", "filtered", "added", "tagged", "ngrams", "pairs", "vectorizer.pickle"]
# These are computed on request by the current method, so stored data does not determine them.
COMPUTED_QUESTIONS = ("senses", "history", "changes", "grown")


def write_inputs():
    paragraphs = list(pinned.paragraphs())
    tokens = " ".join(paragraphs[:20]).split()
    files = {
        "1850.txt": "\n\n".join(paragraphs[:120]),
        "1950.txt": "\n\n".join(paragraphs[120:]),
        "treebank.conllu": pinned.treebank(),
        "hyphens.txt": "A publick Straße in New York.\nThe ship-\nwright saw 12 har-\nbours.\n",
        "phrases.txt": "new york\n",
        "spellings.tsv": "publick\tpublic\n",
        "tags.csv": taught.LESSONS["tags.csv"],
        "ngrams.txt": "".join(f"{' '.join(tokens[n : n + 3])} 2\n" for n in range(300)),
        "pairs.txt": "".join(f"{tokens[n]}\t{tokens[n + 1]}\t2\n" for n in range(300)),
    }
    for name, text in files.items():
        Path(name).write_bytes(text.encode())


def write_samples():
    def learn_sample(name, inputs, parts="vectors", **options):
        return wordstitch.learn(inputs, SAMPLES / name, dim=4, parts=parts, **options)

    write_inputs()
    records = list(documents())[:40]
    options = {"documents": "paragraph", "sample": 10_200, "classes": 6, "link_score": "mi"}
    learn_sample(
        "sampled", [Path("1850.txt"), Path("1950.txt")], None, date_field="file", **options
    )
    learn_sample(
        "parsed", "treebank.conllu", "vectors,slots", method="cca", vocab_size=20, sample=1200
    )
    learn_sample("filtered", records, where="scene=farm", method="lr-mvl")
    options = {"language": "en", "phrases": "phrases.txt", "spelling_map": "spellings.tsv"}
    learn_sample("added", records, numbers="merge", **options).add("hyphens.txt")
    learn_sample("tagged", records).teach("tags.csv")
    for name in ("ngrams", "pairs"):
        learn_sample(name, f"{name}.txt", input_format=name)
    vectorizer = TextVectorizer(dim=4).fit(record["text"] for record in records)
    (SAMPLES / "vectorizer.pickle").write_bytes(pickle.dumps(vectorizer))
    for name in NAMES:
        answers = dict(pinned.answers_of(SAMPLES / name, COMPUTED_QUESTIONS))
        text = json.dumps(answers, separators=(",", ":"))
        (SAMPLES / name).with_suffix(".json").write_bytes(f"{text}\n".encode())


def copy_model(name, tmp_path):
    return wordstitch.load(shutil.copytree(SAMPLES / name, tmp_path / name))


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_sample_gives_stored_answers(name):
    path = SAMPLES / name
    assert first_difference(path, path.with_suffix(".json"), COMPUTED_QUESTIONS) is None


def test_add_applies_stored_where_condition(tmp_path):
    model = copy_model("filtered", tmp_path)
    model.add([{"text": f"A zebu in the {scene}.", "scene": scene} for scene in ("farm", "port")])
    assert model.lines("zebu")["right"].to_list() == [" in the farm."]


def test_add_applies_stored_tokenizer_and_settles_stored_hyphens(tmp_path):
    model = copy_model("added", tmp_path)
    assert model.count("shipwright") == 1
    model.add(["A ship-wright, a ship-wright and a publick Straße in New York, 1850."])
    queries = ["ship-wright", "public", "strasse", "new york", "12"]
    assert [model.count(query) for query in queries] == [3, 2, 2, 2, 2]


def test_add_applies_stored_tag_lesson(tmp_path):
    model = copy_model("tagged", tmp_path)
    count = model.count('[word="cow" & tag="NOUN"]')
    assert count == model.count("cow") > 0
    model.add(["The cow chews the salt."])
    assert model.count('[word="cow" & tag="NOUN"]') == count + 1


if __name__ == "__main__":
    SAMPLES.mkdir()
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        write_samples()
