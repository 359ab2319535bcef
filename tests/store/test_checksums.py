import hashlib
import json
import shutil

import numpy as np
import pytest
from release.samples import STORED
from support import contents, zipfian_texts

import wordstitch
from wordstitch import ModelError, WordstitchWarning, roles
from wordstitch.store.folder import open_folder
from wordstitch.store.part import Part

RELEASED = STORED / "format-1-numbers/sampled"
QUESTIONS = [
    lambda model: model.lines("stock", top=0, near="the"),
    lambda model: model.similar("cow", explain=True),
    lambda model: model.similar("cow", space="stitched"),
    lambda model: model.classes(),
    lambda model: model.parse(["The old zebu eats the hay near Dover."]),
    lambda model: model.sketch("dover", "kent"),
    lambda model: model.count("dover", collocate="near"),
    lambda model: model.fill("the [cow] eats the hay"),
    lambda model: model.history("stock"),
    lambda model: model.changes(words=["stock"]),
]


@pytest.fixture
def path(tmp_path):
    wordstitch.load(RELEASED).save(tmp_path / "model")
    return tmp_path / "model"


def overwrite(file, data):
    with file.open("r+b") as opened:
        opened.write(data)


def each_half_zeroed(folder):
    for file, data in contents(folder).items():
        overwrite(file, data[: len(data) // 2].ljust(len(data), b"\0"))
        yield file
        overwrite(file, data)


def test_checksums_are_those_that_other_tools_compute(run, path):
    parts = json.loads((path / "manifest.json").read_bytes())["parts"]
    stored = {path / n / file: sha for n in parts for file, sha in parts[n]["sha256"].items()}
    files = contents(path)
    del files[path / "manifest.json"]
    assert stored == {file: hashlib.sha256(data).hexdigest() for file, data in files.items()}
    outcome = run("info", path, "--verify")
    assert (outcome.status, "all files match" in outcome.out) == (0, True)


@pytest.mark.slow
def test_verify_names_any_damaged_file(run, path):
    for file in each_half_zeroed(path):
        outcome = run("info", path, "--verify")
        assert (outcome.status, f"{file} is" in outcome.err) == (2, True)
    manifest = path / "manifest.json"
    manifest.write_bytes(manifest.read_bytes().replace(b'"seed": 0', b'"seed": 1'))
    assert "manifest.json is damaged" in run("info", path, "--verify").err


def test_a_released_model_says_that_it_has_no_checksums(run):
    outcome = run("info", RELEASED, "--verify")
    assert (outcome.status, "before there were checksums" in outcome.err) == (0, True)
    assert run("info", RELEASED, "--format", "json").json()["checksums"] is False


@pytest.mark.slow
def test_a_damaged_small_file_never_gives_another_answer(path):
    expected = [ask(wordstitch.load(path)) for ask in QUESTIONS[:2]]
    for file in each_half_zeroed(path):
        for ask, rows in zip(QUESTIONS, expected, strict=False):
            try:
                assert ask(wordstitch.load(path)).equals(rows)
            except ModelError as error:
                assert file.name in str(error)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("has_checksums", [True, False])
def test_damage_gives_no_traceback(path, tmp_path, monkeypatch, has_checksums):
    monkeypatch.setattr("wordstitch.store.part._SMALL_BYTES", 0)
    folder = path if has_checksums else shutil.copytree(RELEASED, tmp_path / "released")
    failures = []
    for file in each_half_zeroed(folder):
        model = None
        for ask in QUESTIONS if file.parent.name != "slots" else QUESTIONS[5:8]:
            try:
                ask(model := model or wordstitch.load(folder))
            except wordstitch.WordstitchError:
                pass
            except Exception as error:
                failures.append((file.name, QUESTIONS.index(ask), repr(error)))
    assert failures == []


def test_damage_is_not_copied_under_a_new_checksum(path, tmp_path, monkeypatch):
    monkeypatch.setattr("wordstitch.store.part._SMALL_BYTES", 0)
    file = path / "corpus/capitals.npy"
    overwrite(file, file.read_bytes()[:-1] + b"\2")
    for write in (
        lambda model: model.save(tmp_path / "copy"),
        lambda model: model.add(["A zebu."]),
        lambda model: wordstitch.learn(model.path, tmp_path / "copy"),
    ):
        with pytest.raises(ModelError, match=r"capitals.npy is damaged"):
            write(wordstitch.load(path))


def test_a_damaged_labeller_does_not_open(tmp_path):
    roles.load(STORED / "format-1-numbers/word").save(tmp_path / "labeller")
    for file in each_half_zeroed(tmp_path / "labeller"):
        with pytest.raises(ModelError, match=file.name):
            roles.load(tmp_path / "labeller")


def zero_rows(file, rows):
    values = np.load(file, mmap_mode="r+")
    values[rows] = 0
    values.flush()


@pytest.fixture
def skip_small_file_check(monkeypatch):
    monkeypatch.setattr("wordstitch.store.part._SMALL_BYTES", 0)


@pytest.mark.usefixtures("skip_small_file_check")
@pytest.mark.parametrize("rows", [slice(2, None), 7], ids=["most", "one"])
def test_zeroed_vectors_fail_every_query_and_export(run, path, tmp_path, rows):
    file = path / "vectors/vectors.npy"
    zero_rows(file, rows)
    for command, *arguments in [
        ("similarity", "cow", "ship"),
        ("similar", "cow"),
        ("analogy", "cow", "hay", "ship"),
        ("senses", "stock"),
        ("changes",),
        ("export", "--to", "word2vec", "-o", tmp_path / "vectors.txt"),
    ]:
        outcome = run(command, path, *arguments)
        assert (outcome.status, f"{file} is damaged" in outcome.err) == (2, True), command
    for query in (
        lambda model: model.vectors,
        lambda model: model.vector("cow"),
        lambda model: model.embed(["The cow."]),
        lambda model: model.features(["cow"]),
    ):
        with pytest.raises(ModelError, match=r"vectors\.npy is damaged"):
            query(wordstitch.load(path))


@pytest.mark.usefixtures("skip_small_file_check")
def test_zeroed_syntactic_vector_names_file(run, path):
    zero_rows(path / "slots/vectors.npy", 3)
    outcome = run("similar", path, "cow", "--space", "syntactic")
    assert f"{path / 'slots/vectors.npy'} is damaged" in outcome.err


def test_mostly_zero_vectors_without_checksums_name_file(tmp_path):
    directory = shutil.copytree(RELEASED, tmp_path / "model")
    zero_rows(directory / "vectors/vectors.npy", slice(2, None))
    with pytest.raises(ModelError, match=r"vectors\.npy is damaged"):
        wordstitch.load(directory).similarity("cow", "ship")


def test_model_without_checksums_opens_with_possibly_valid_zero_row(tmp_path):
    directory = shutil.copytree(RELEASED, tmp_path / "model")
    zero_rows(directory / "vectors/vectors.npy", -1)
    with pytest.warns(WordstitchWarning, match=r"vectors\.npy has 1 zero row"):
        similarity = wordstitch.load(directory).similarity("cow", "goat")
    assert similarity.equals(wordstitch.load(RELEASED).similarity("cow", "goat"))


@pytest.mark.usefixtures("skip_small_file_check")
def test_large_array_with_zeroed_range_names_file(learn, tmp_path):
    directory = learn(zipfian_texts(), tmp_path / "model", dim=4).path
    assert not open_folder(directory).parts["corpus"].array("capitals").any()  # Valid zeros.
    rng = np.random.default_rng(0)
    for name in ("tokens", "positions"):
        file = directory / f"corpus/{name}.npy"
        original, length = file.read_bytes(), len(np.load(file))
        for start in rng.integers(length - length // 32, size=10):
            zero_rows(file, slice(start, start + length // 32))
            with pytest.raises(ModelError, match=rf"{name}\.npy is damaged"):
                open_folder(directory).parts["corpus"].array(name)
            overwrite(file, original)


@pytest.mark.filterwarnings("ignore")
def test_damaged_npy_header_raises_only_model_error(tmp_path):
    file = tmp_path / "values.npy"
    np.save(file, np.ones((3, 4), np.float32))
    original, errors = file.read_bytes(), set()
    entry = {"version": 1, "facts": {}, "files": {file.name: len(original)}}
    for offset in range(original.index(b"}") + 2):
        for byte in b"\0\n\t\xff'\"([{}),:#\\-09b":
            overwrite(file, original[:offset] + bytes([byte]) + original[offset + 1 :])
            try:
                Part(tmp_path, entry).array("values")
            except ModelError as error:
                errors.add(str(error).partition(". ")[0])
    assert errors == {f"{file} is damaged"}
