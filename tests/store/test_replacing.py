"""What a write must not destroy."""

import json
import shutil
import stat

import pytest
from support import contents, needs_linux, needs_posix, run_script, topical_documents

import wordstitch
from wordstitch import ModelError, OptionError, WordstitchWarning, roles
from wordstitch.store import replacing
from wordstitch.store.manifest import INCOMING
from wordstitch.store.replacing import sibling

OWN_FILES = ["NOTES.txt", ".hidden", "figures/a.svg", "vectors/notes.txt", "slots/mine.npy"]


@pytest.fixture
def path(topical_model, tmp_path):
    topical_model.save(tmp_path / "model")
    return tmp_path / "model"


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def protect(folder):
    for path in [folder, *folder.rglob("*")]:
        path.chmod(mode(path) & ~0o222)


@pytest.mark.slow
def test_the_users_own_files_stay_and_the_old_models_go(run, write, path):
    own = {write(f"model/{name}", name): name.encode() for name in OWN_FILES}
    new = write("model/new.jsonl", '{"text": "A zebu eats the hay."}')
    own[new] = new.read_bytes()
    assert run("add", path, new).status == 0
    assert wordstitch.load(path).count("zebu") == 1
    assert run("learn", new, "-o", path, "--force", "--parts", "vectors,slots").status == 0
    assert (path / "slots/types.npy").exists()
    assert run("learn", new, "-o", path, "--force", "--parts", "vectors").status == 0
    parts = json.loads((path / "manifest.json").read_bytes())["parts"]
    listed = {path / part / name for part in parts for name in parts[part]["files"]}
    assert contents(path).keys() == {*own, *listed, path / "manifest.json"}
    assert contents(path).items() >= own.items()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["slots", "slots/types.npy"])
def test_a_file_of_the_users_is_not_written_over(write, path, name):
    write(f"model/{name}", "mine")
    before = contents(path.parent)
    with pytest.raises(ModelError, match=r"did not write .*slots"):
        wordstitch.learn(["a b", "b a"], path, force=True)
    assert contents(path.parent) == before


@needs_posix
def test_modes_are_kept_and_the_new_text_is_never_open_to_others(path, tmp_path):
    path.chmod(0o700)
    (path / "corpus/text.npy").chmod(0o600)
    modes = set()
    model = wordstitch.load(path)
    model.add(["A zebu."], progress=lambda _: modes.add(mode(sibling(path, "partial"))))
    assert (modes, mode(path), mode(path / "corpus/text.npy")) == ({0o700}, 0o700, 0o600)
    (export := tmp_path / "v.txt").touch(0o600)
    model.export("glove", export)
    assert mode(export) == 0o600


def test_a_write_protected_model_is_refused_at_once_and_once_deleted_is_gone(path):
    protect(path)
    before, events = contents(path.parent), []
    with pytest.raises(ModelError, match="read-only"):
        wordstitch.load(path).add(["A zebu."], progress=events.append)
    with pytest.raises(ModelError, match="read-only"):
        wordstitch.learn(["A zebu."], path, force=True, progress=events.append)
    assert (contents(path.parent), events) == (before, [])
    assert list(path.parent.iterdir()) == [path]


def test_what_the_first_release_left_of_a_protected_model_neither_answers_nor_blocks(learn, path):
    (path / "NOTES.txt").write_text("mine")
    protect(old := path.rename(sibling(path, "old")))
    with pytest.raises(ModelError, match="no model"):
        wordstitch.load(path)
    assert learn(["a b"], path).info()["tokens"] == 2
    assert contents(old) == {old / "NOTES.txt": b"mine"}


def test_an_export_replaces_no_protected_file_no_model_and_no_input(path, write):
    model, kept = wordstitch.load(path), write("kept.txt", "years")
    kept.chmod(0o444)
    text = write("a.tokens.txt", "The cow eats.")
    before = contents(path.parent)
    for target in (kept, path / "manifest.json", path / "vectors/vectors.npy"):
        with pytest.raises(OptionError, match=r"read-only|file of the model"):
            model.export("npy", target)
    with pytest.raises(OptionError, match="overwritten"):
        model.embed(text, text.with_name("a.npy"))
    assert contents(path.parent) == before


@pytest.mark.slow
def test_a_folder_copied_at_any_step_of_a_write_is_whole_and_can_be_written_again(
    learn, path, tmp_path, monkeypatch
):
    (path / "NOTES.txt").write_text("mine")
    copies, move = [], replacing._move

    def copy_then_move(source, target):
        copies.append(shutil.copytree(path, tmp_path / f"copy{len(copies)}"))
        move(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(replacing, "_move", copy_then_move)
        learn(["a b c"], path, force=True)
    tokens = [wordstitch.load(copy).info(verify=True)["tokens"] for copy in copies]
    assert tokens == [5769] + [3] * 19
    for copy in copies[1::7]:
        wordstitch.load(copy).add(["d e"])
        assert sorted(p.name for p in copy.iterdir()) == sorted(p.name for p in path.iterdir())


def test_a_file_that_another_program_holds_costs_nothing(learn, path, monkeypatch):
    """As on Windows, where an open file cannot be replaced."""
    move = replacing._move

    def refuse_vectors(source, target):
        if target.name == "vectors.npy":
            raise PermissionError(13, "Access is denied", str(target))
        move(source, target)

    monkeypatch.setattr(replacing, "_move", refuse_vectors)
    with pytest.warns(WordstitchWarning, match="is saved, but .*vectors.npy"):
        learn(["a b c"], path, force=True)
    assert wordstitch.load(path).info(verify=True)["tokens"] == 3


@pytest.mark.slow
@needs_linux
def test_nothing_is_mapped_or_open_when_it_is_moved_or_removed(write, tmp_path):
    """Windows refuses that, and Wine does not."""
    script = """
        import glob, os, sys, wordstitch
        from contextlib import suppress
        from wordstitch import roles
        from wordstitch.cli.app import main
        path, old, new = sys.argv[1:]
        moves = []

        def look(event, arguments):
            if event in ("os.rename", "os.remove") and not str(arguments[0]).endswith(".lock"):
                held = [line.split(None, 5)[-1].strip() for line in open("/proc/self/maps")]
                for link in glob.glob("/proc/self/fd/*"):
                    with suppress(OSError):
                        held.append(os.readlink(link))
                names = [str(name) for name in arguments[:2] if str(name).startswith("/")]
                moves.append([h for h in held for n in names if (h + "/").startswith(n + "/")])

        sys.addaudithook(look)
        model = wordstitch.learn(old, path, dim=8)
        model.senses("cow"), model.sketch("cow"), model.parse(["A cow."]), model.lines("cow")
        model.add(["A zebu."])
        del model
        assert main(["add", path, new, "--quiet"]) == 0
        assert main(["learn", path, "-o", path, "--force", "--parts", "vectors", "--quiet"]) == 0
        data = [{"tokens": ["cow", "eats"], "frames": [{"predicate": 1, "roles": {"A": [0]}}]}]
        for _ in range(2):
            roles.train(data, path + ".labeller", vectors=path, units=10, force=True)
        print(len(moves), [held for held in moves if held])
    """
    old = write("old.jsonl", "\n".join(map(json.dumps, topical_documents(220))))
    outcome = run_script(script, tmp_path / "model", old, write("new.txt", "A yak."))
    assert outcome.returncode == 0, outcome.stderr
    moves, held = outcome.stdout.strip().split(" ", 1)
    assert (int(moves) > 200, held) == (True, "[]")


def test_a_labeller_does_not_replace_a_model(path):
    data = [{"tokens": ["cow", "eats"], "frames": [{"predicate": 1, "roles": {"Agent": [0]}}]}]
    with pytest.raises(ModelError, match="is a model, which no labeller"):
        roles.train(data, path, vectors=path, force=True)
    assert "cow" in wordstitch.load(path)


def test_a_model_that_arrives_during_a_run_is_kept(learn, path, tmp_path):
    target = tmp_path / "new"
    with pytest.raises(ModelError, match="during this run"):
        learn(["a b"], target, progress=lambda _: path.exists() and path.rename(target))
    assert "cow" in wordstitch.load(target)


def test_a_folder_that_wordstitch_did_not_write_is_not_tidied(learn, write, tmp_path):
    for name in ("manifest.json", f"{INCOMING}/manifest.json"):
        write(f"work/{name}", f'{{"mine": "{name}"}}')
    before = contents(tmp_path)
    with pytest.raises(ModelError, match="not a whole wordstitch folder"):
        learn(["a b"], tmp_path / "work", force=True)
    assert contents(tmp_path) == before
