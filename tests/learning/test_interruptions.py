import json

import pytest
from support import assert_same_arrays, needs_posix, run_script, topical_documents

import wordstitch
from wordstitch import WordstitchWarning

pytestmark = pytest.mark.slow


@pytest.fixture
def source(write):
    return write("a.jsonl", "\n".join(map(json.dumps, topical_documents())))


def interrupt_counting(event):
    if event.stage == "Counting":
        raise KeyboardInterrupt


def test_a_killed_run_resumes_from_its_finished_stages(learn, source, tmp_path):
    script = """
        import os, sys, wordstitch
        die = lambda event: event.stage == "Counting" and os.kill(os.getpid(), 9)
        wordstitch.learn(*sys.argv[1:], parts="vectors", progress=die)
    """
    assert run_script(script, source, tmp_path / "model").returncode in (-9, 9)
    events = []
    with pytest.warns(WordstitchWarning, match="Resuming.*corpus"):
        model = learn(source, tmp_path / "model", progress=events.append)
    assert "Reading" not in {event.stage for event in events}
    assert_same_arrays(model, learn(source), ignore=())
    assert model.info() == learn(source).info()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jsonl", "model"]


def test_a_changed_input_or_option_starts_afresh(learn, source, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        learn(source, tmp_path / "model", progress=interrupt_counting)
    with pytest.raises(KeyboardInterrupt):
        learn(source, tmp_path / "model", progress=interrupt_counting, keep_case=True)
    assert "The" in learn(source, tmp_path / "model", keep_case=True).words()["word"]
    with pytest.raises(KeyboardInterrupt):
        learn(source, tmp_path / "other", progress=interrupt_counting)
    source.write_text('{"text": "new words"}')
    assert learn(source, tmp_path / "other").info()["tokens"] == 2


def test_the_model_is_whole_before_every_step_that_touches_the_disk(tmp_path):
    """What a reader sees at such a moment is what `kill -9` would leave."""
    script = """
        import sys, wordstitch
        path, seen, busy = sys.argv[1], [], []
        wordstitch.learn(["a b"], path, parts="vectors")

        def look(event, arguments):
            if event.startswith(("open", "os.", "shutil.")) and not busy:
                busy.append(True)
                model = wordstitch.load(path)
                assert len(model.lines("a")) == 1
                assert len(model.similar("a")) == len(model.words()) - 1
                seen.append(model.info()["tokens"])
                busy.clear()

        sys.addaudithook(look)
        model = wordstitch.learn(["a b c"], path, parts="vectors", force=True, threads=1)
        model.add(["d e"], threads=1)
        busy.append(True)
        print(seen)
    """
    outcome = run_script(script, tmp_path / "model")
    seen = json.loads(outcome.stdout or outcome.stderr)
    assert seen == sorted(seen)
    assert set(seen) == {2, 3, 5}
    assert len(seen) > 100


@needs_posix
def test_a_disk_that_fills_gives_a_message_and_keeps_the_model(learn, source, tmp_path):
    learn(["a b"], tmp_path / "model")
    script = """
        import resource, sys
        from wordstitch.cli.app import main
        for limit in (100, 3000, 20000):
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
            print(main(["add", *sys.argv[1:]]))
    """
    outcome = run_script(script, tmp_path / "model", source)
    assert outcome.stdout.split() == ["2"] * 3, outcome.stderr
    assert outcome.stderr.count(f"Cannot write {tmp_path / 'model'}: File too large") == 3
    assert wordstitch.load(tmp_path / "model").info()["tokens"] == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jsonl", "model"]
