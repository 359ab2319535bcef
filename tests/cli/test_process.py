"""The command as a process: its streams, its signals and its terminal."""

import json
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from release.samples import STORED
from support import COMMAND, needs_linux, needs_posix, run_script, topical_documents

import wordstitch

pytestmark = pytest.mark.slow

MODEL = STORED / "format-1/model"


@needs_linux
@pytest.mark.parametrize("top", ["1", "0"])
def test_output_to_a_full_disk_is_one_line(top):
    with Path("/dev/full").open("w") as full:
        command = [*COMMAND, "lines", MODEL, "the", "--top", top]
        outcome = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert outcome.returncode == 2
    assert outcome.stderr == "error: Cannot write the output: No space left on device.\n"


def test_a_model_is_saved_though_nobody_reads_the_messages(write, tmp_path):
    command = [*COMMAND, "learn", write("a.txt", "a b c"), "-o", tmp_path / "m"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        process.stdout.close()
    assert (process.returncode, wordstitch.load(tmp_path / "m").info()["tokens"]) == (0, 3)


@needs_posix
@pytest.mark.parametrize("module", ["numpy", "polars", "cyclopts", "numba", "scipy.linalg"])
def test_ctrl_c_while_a_library_loads(module, write, tmp_path):
    script = f"""
        import runpy, signal, sys
        def interrupt(event, arguments):
            if event == "import" and arguments[0] == {module!r}:
                signal.raise_signal({signal.SIGINT.value})
        sys.addaudithook(interrupt)
        runpy.run_module("wordstitch", run_name="__main__")
    """
    outcome = run_script(script, "learn", write("a.txt", "a b"), "-o", tmp_path / "m")
    assert (outcome.returncode, outcome.stderr) == (130, "")


def test_output_is_utf_8_with_plain_line_ends_on_every_system():
    command = [*COMMAND, "parse", MODEL, "-"]
    out = subprocess.run(command, input="A café.\r\n".encode(), capture_output=True).stdout
    assert "\tcafé\t".encode() in out and b"\r" not in out


@pytest.mark.parametrize("format", ["table", "csv", "tsv", "json", "jsonl"])
def test_a_terminal_gets_no_control_code(run, learn, monkeypatch, format):
    text = "go \x1b[31m red \x9b2J \u202e on"
    model = learn([{"text": text, "id": "\x1b]0;title\x07"}])
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = run("lines", model.path, "go", "--format", format).out
    assert "red" in out and not set(out) & set("\x1b\x9b\x07\u202e")
    if format == "jsonl":
        assert json.loads(out)["right"] == text[2:]


def test_a_control_code_in_a_groups_name_leaves_the_figure_well_formed(learn, tmp_path):
    model = learn([row | {"topic": f"\x1b{row['topic']}"} for row in topical_documents()])
    model.history("the", by="topic", plot=tmp_path / "a.svg")
    assert "farm" in "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
