import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from release.samples import STORED
from support import contents, needs_linux, needs_posix, run_script, topical_documents

import wordstitch
from wordstitch import InputError, ModelError
from wordstitch.estimators import TextVectorizer
from wordstitch.store.folder import open_folder
from wordstitch.store.part import PartKind
from wordstitch.store.part_writer import write_npy
from wordstitch.store.replacing import sibling
from wordstitch.store.writing import write_folder


@pytest.fixture
def path(topical_model, tmp_path):
    topical_model.save(tmp_path / "model")
    return tmp_path / "model"


def edit_manifest(path, change):
    manifest = json.loads((path / "manifest.json").read_text())
    change(manifest)
    (path / "manifest.json").write_text(json.dumps(manifest))


def test_a_moved_model_needs_nothing_else(learn, write, tmp_path):
    source = write("a.txt", "Give me liberty or death.")
    learn(source, tmp_path / "model")
    source.unlink()
    moved = shutil.move(tmp_path / "model", tmp_path / "elsewhere")
    assert wordstitch.load(moved).lines("liberty")["left"].to_list() == ["Give me "]
    assert str(tmp_path) not in (moved / "manifest.json").read_text()


def test_every_truncated_or_missing_file_is_named(path):
    for file, data in contents(path).items():
        file.write_bytes(data[: len(data) // 2])
        with pytest.raises(ModelError, match=f"{file.name} is truncated"):
            wordstitch.load(path)
        file.unlink()
        with pytest.raises(ModelError, match=f"{file.name} is missing"):
            wordstitch.load(path)
        file.write_bytes(data)


def test_a_newer_format_is_refused(path):
    edit_manifest(path, lambda manifest: manifest["parts"]["vectors"].update(version=99))
    with pytest.raises(ModelError, match="newer format"):
        wordstitch.load(path).similar("cow")
    edit_manifest(path, lambda manifest: manifest.update(format=99))
    with pytest.raises(ModelError, match="newer format"):
        wordstitch.load(path)


@pytest.mark.parametrize("failure", [KeyboardInterrupt, InputError])
def test_a_failed_run_leaves_the_model_untouched(learn, path, failure):
    def fail_late(event):
        if event.stage == "Factorising":
            raise failure

    before = contents(path.parent)
    with pytest.raises(failure):
        learn(topical_documents(seed=1), path, force=True, progress=fail_late)
    assert contents(path.parent) == before
    assert list(path.parent.iterdir()) == [path]


def test_only_force_replaces_a_model_and_nothing_replaces_other_files(learn, path, write):
    with pytest.raises(ModelError, match="--force"):
        learn(["a b"], path)
    assert learn(["a b"], path, force=True).info()["tokens"] == 2
    thesis = write("work/thesis.txt", "years of work")
    for target in (thesis, thesis.parent):
        with pytest.raises(ModelError, match="not a whole wordstitch folder"):
            learn(["a b"], target, force=True)
    assert thesis.read_text() == "years of work"


def test_an_open_model_outlives_its_replacement(learn, path):
    model = wordstitch.load(path)
    learn(["a b"], path, force=True)
    assert len(model.lines("cow")) == 20


def test_a_writer_killed_between_its_renames_loses_nothing(learn, path):
    path.rename(sibling(path, "old"))
    assert "cow" in wordstitch.load(path)
    with pytest.raises(ModelError, match="--force"):
        learn(["a b"], path)
    assert list(path.parent.iterdir()) == [path]


def test_a_second_writer_is_turned_away(learn, tmp_path):
    with write_folder(tmp_path / "model"), pytest.raises(ModelError, match="Another process"):
        learn(["a b"], tmp_path / "model")


def test_arrays_come_back_as_written(tmp_path):
    kind = PartKind("numbers", 1, "")
    arrays = {"empty": np.zeros((0, 3), "f4"), "strided": np.arange(12).reshape(3, 4).T}
    with write_folder(tmp_path / "model") as folder:
        writer = folder.part(kind)
        for name, array in arrays.items():
            writer.array(name, array)
        growing = writer.growing_array("grown", np.int32)
        growing.append(np.arange(5))
        growing.append(np.arange(5, 100_000))
        writer.finish()
    part = open_folder(tmp_path / "model").part(kind)
    for name, array in (arrays | {"grown": np.arange(100_000, dtype="i4")}).items():
        np.testing.assert_array_equal(part.array(name), array, strict=True)
        np.testing.assert_array_equal(np.load(part.path / f"{name}.npy"), array, strict=True)


@needs_linux
def test_an_array_that_meets_a_full_disk_names_the_cause():
    with Path("/dev/full").open("wb", 0) as full, pytest.raises(OSError, match="No space"):
        write_npy(full, np.zeros(10_000))


@pytest.mark.slow
@needs_posix
def test_twelve_models_open_and_answer_within_the_file_limit_of_macos():
    script = """
        import resource, sys, wordstitch
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
        models = [wordstitch.load(sys.argv[1]) for _ in range(12)]
        print(sum(len(model.fill("the cow ___ the hay", top=1)) for model in models))
    """
    outcome = run_script(script, STORED / "format-1/model")
    assert outcome.stdout.strip() == "12", outcome.stderr


def test_a_model_outlives_a_change_of_folder_and_pickles_as_its_path(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    model = wordstitch.load("model")
    monkeypatch.chdir(path / "corpus")
    assert TextVectorizer(model).fit_transform(["the cow"]).shape == (1, 12)
    assert pickle.loads(pickle.dumps(model)).path == path
    model.add(["A zebu."])
    assert wordstitch.load(path).count("zebu") == 1


def test_a_manifest_cannot_name_a_file_outside_its_folder(learn, path, write):
    thesis = write("thesis.txt", "years")
    name = "../../thesis.txt"
    edit_manifest(path, lambda manifest: manifest["parts"]["corpus"]["files"].update({name: 5}))
    with pytest.raises(ModelError, match=r"manifest.json is truncated or damaged"):
        wordstitch.load(path)
    assert thesis.read_text() == "years"


@pytest.mark.slow
def test_writers_never_overlap(tmp_path):
    script = """
        import os, sys, time
        from pathlib import Path
        from wordstitch import ModelError
        from wordstitch.store.writing import _only_writer
        target, turns, overlaps = Path(sys.argv[1]), 0, 0
        while turns < 150:
            try:
                with _only_writer(target):
                    turns += 1
                    try:
                        target.mkdir()
                        time.sleep(0.002)
                        target.rmdir()
                    except FileExistsError:
                        overlaps += 1
            except ModelError:
                continue
            time.sleep(0.001)
        print(overlaps)
    """
    with ThreadPoolExecutor(3) as pool:
        outcomes = pool.map(lambda _: run_script(script, tmp_path / "model"), range(3))
    assert [outcome.stdout.strip() or outcome.stderr for outcome in outcomes] == ["0"] * 3
