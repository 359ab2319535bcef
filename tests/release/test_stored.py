import json
import math
import shutil

import numpy as np
import pytest
from release import pinned, taught
from release.samples import STORED, answers

import wordstitch

NUMBERS = sorted(STORED.glob("*-numbers"))
TAUGHT = sorted(STORED.glob("*-taught"))
SAMPLES = sorted(set(STORED.iterdir()) - {*NUMBERS, *TAUGHT})
PINNED = [
    pytest.param(path, folder / "answers" / f"{name}.json", id=f"{folder.name}/{name}")
    for folder in NUMBERS
    for name, path in pinned.samples(folder).items()
]


def agree(value, stored):
    if isinstance(value, float) and isinstance(stored, float):
        return math.isclose(value, stored, **pinned.TOLERANCE)
    return value == stored


def first_difference(path, stored, excluded=()):
    """The first question that a sample no longer answers as it did, if any."""
    expected = json.loads(stored.read_text(encoding="utf-8"))
    for question, answer in pinned.answers_of(path, excluded):
        before = expected.pop(question)
        if question in ("history", "changes"):  # Effect sizes follow the current estimator.
            answer, before = (
                [v for v in row if isinstance(v, str | int)] for row in (answer, before)
            )
        if len(answer) != len(before) or not all(map(agree, answer, before, strict=True)):
            return question
    return next(iter(expected), None)


def noise_like(array, rng):
    """Values that could have been stored: in the same range, and in order if they were."""
    low, high = (array.min(), array.max()) if array.size else (0, 0)
    if array.dtype == bool:
        return ~array
    if array.dtype.kind == "f":
        return rng.uniform(low - (low == high), high, array.shape).astype(array.dtype)
    if low == high:
        return (array - 1).astype(array.dtype)
    noise = rng.integers(low, high, array.shape, array.dtype, endpoint=True)
    if array.ndim == 1 and len(array) > 2 and (np.diff(array.astype(np.int64)) >= 0).all():
        noise[:2] = low, high
        noise.sort()
    return noise_like(array, rng) if (noise == array).all() else noise


def test_there_is_a_sample_of_the_format_written_today(topical_model):
    assert STORED / f"format-{topical_model.info()['format']}" in SAMPLES


@pytest.mark.parametrize("folder", SAMPLES, ids=lambda folder: folder.name)
def test_a_stored_sample_answers_as_it_did(folder):
    assert answers(folder) == json.loads((folder / "answers.json").read_text(encoding="utf-8"))


@pytest.mark.slow
@pytest.mark.parametrize(("path", "stored"), PINNED)
def test_a_stored_sample_gives_the_numbers_that_it_did(path, stored):
    assert first_difference(path, stored) is None


@pytest.mark.slow
@pytest.mark.parametrize("name", ["sampled", "parsed", "smoothed", "word", "construction"])
def test_noise_in_any_one_array_changes_an_answer(name, tmp_path):
    folder, rng, unnoticed = STORED / "format-1-numbers", np.random.default_rng(0), set()
    for number, file in enumerate(sorted((folder / name).rglob("*.npy"))):
        copy = shutil.copytree(folder / name, tmp_path / str(number))
        np.save(copy / file.parent.name / file.name, noise_like(np.load(file), rng))
        try:
            difference = first_difference(copy, folder / "answers" / f"{name}.json")
        except (wordstitch.WordstitchError, IndexError, ValueError) as error:
            difference = error
        if difference is None:
            unnoticed.add(f"{file.parent.name}/{file.stem}")
    assert unnoticed == set()


@pytest.mark.slow
@pytest.mark.parametrize("folder", TAUGHT, ids=lambda folder: folder.name)
def test_a_stored_taught_model_answers_as_it_did_and_keeps_its_lessons(folder, tmp_path):
    model = wordstitch.load(shutil.copytree(folder / "model", tmp_path / "model"))
    assert taught.answers(model) == json.loads((folder / "answers.json").read_bytes())
    adjectives = model.count('[relation="amod"]')
    model.add(["The old goat eats the stock."])
    assert model.count('[relation="amod"]') == adjectives + 1
    model.export("lessons", tmp_path / "lessons")
    given = {path.name: path.read_bytes().decode() for path in (tmp_path / "lessons").iterdir()}
    assert given == taught.LESSONS


@pytest.mark.slow
@pytest.mark.parametrize("folder", SAMPLES, ids=lambda folder: folder.name)
def test_a_stored_model_can_grow(folder, tmp_path):
    model = wordstitch.load(shutil.copytree(folder / "model", tmp_path / "model"))
    parts = model.info()["parts"]
    model.add(["Publick stock in New York."])
    assert (model.count("public"), model.count("new york")) == (2, 2)
    assert set(model.info()["parts"]) >= set(parts)
