"""A grammar of version 2 answers as it did. `cd tests; python -m release.test_stored_grammar`
wrote the sample."""

import json
import random
import shutil

import numpy as np
import pytest
from release.pinned import TEXTS, TOLERANCE, paragraphs
from release.samples import STORED

import wordstitch

SAMPLE = STORED.with_name("stored-grammar")


def answers(model):
    rng, words = random.Random(5), [*model.words()["word"], "Dover", ","]
    parsed = [model.parse(texts) for texts in (TEXTS, [rng.choices(words, k=7) for _ in range(30)])]
    return {
        "heads": [head for rows in parsed for head in rows["head"]],
        "classes": [int(name[1:]) for rows in parsed for name in rows["class"]],
        "costs": [cost for rows in parsed for cost in rows["cost"].unique(maintain_order=True)],
        "stitched": model.similar("cow", space="stitched", top=0).sort("word")["score"].to_list(),
    }


def is_as_it_was(path):
    tolerance = {"rel": TOLERANCE["rel_tol"], "abs": TOLERANCE["abs_tol"]}
    found, stored = (
        answers(wordstitch.load(path)),
        json.loads((SAMPLE / "answers.json").read_bytes()),
    )
    return all(found[name] == pytest.approx(stored[name], **tolerance) for name in stored)


def test_a_stored_grammar_answers_as_it_did():
    assert is_as_it_was(SAMPLE / "model")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["links_pairs", "links_placings", "links_leaves", "links_roots"])
def test_its_answers_rest_on_each_array_of_the_linker(name, tmp_path):
    copy = shutil.copytree(SAMPLE / "model", tmp_path / "model")
    array = np.load(path := copy / "grammar" / f"{name}.npy")
    np.save(path, np.zeros_like(array))
    manifest = json.loads((copy / "manifest.json").read_bytes())
    del manifest["parts"]["grammar"]["sha256"]
    (copy / "manifest.json").write_text(json.dumps(manifest))
    assert not is_as_it_was(copy)


if __name__ == "__main__":
    SAMPLE.mkdir()
    model = wordstitch.learn(paragraphs(), SAMPLE / "model", dim=6, parts="vectors,grammar")
    (SAMPLE / "answers.json").write_text(json.dumps(answers(model)) + "\n")
