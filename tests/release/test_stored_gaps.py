"""A stored model whose slots read whole sentences.

It was written by `cd tests; python -m release.test_stored_gaps`.
"""

import contextlib
import json
import shutil

import numpy as np
import pytest
from release.samples import STORED, documents
from release.test_stored import noise_like

import wordstitch

SAMPLE = STORED.with_name("stored-gaps")
QUERIES = [
    "The old goat ___ the grass.",
    "the ___ ship loads the coal",
    "___ zebu",
    "the [ship] loads",
]


def answers(path):
    model = wordstitch.load(path)
    return [n for query in QUERIES for n in model.fill(query, top=0).sort("word")["score"][::2]]


def is_unchanged(path):
    stored = json.loads((SAMPLE / "answers.json").read_bytes())
    return answers(path) == pytest.approx(stored, abs=1e-3)


def test_it_gives_the_numbers_that_it_did():
    assert is_unchanged(SAMPLE / "model")


@pytest.mark.slow
def test_noise_in_any_one_array_changes_an_answer(tmp_path):
    files = sorted((SAMPLE / "model/slots").glob("gaps_*.npy"))
    assert len(files) > 15
    for file in files:
        copy = shutil.copytree(SAMPLE / "model", tmp_path / file.stem)
        manifest = json.loads((copy / "manifest.json").read_bytes())
        del manifest["parts"]["slots"]["sha256"]
        (copy / "manifest.json").write_text(json.dumps(manifest))
        np.save(copy / "slots" / file.name, noise_like(np.load(file), np.random.default_rng(0)))
        with contextlib.suppress(wordstitch.WordstitchError, IndexError, ValueError):
            assert not is_unchanged(copy), file.name


def test_a_model_from_before_fills_several_gaps_from_a_query():
    model = wordstitch.load(STORED / "format-1/model")
    who, does = model.fill("the ___ ___ the hay", candidates=["c*"], top=1).row(0)[:2]
    assert (who, does) == ("cow", "chews")


if __name__ == "__main__":
    SAMPLE.mkdir()
    wordstitch.learn(list(documents())[:60], SAMPLE / "model", dim=4, parts="vectors,slots")
    (SAMPLE / "answers.json").write_text(json.dumps(answers(SAMPLE / "model")) + "\n")
