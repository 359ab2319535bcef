import csv
import io
import json
import os
import signal
import subprocess
import sys

import polars as pl
import pytest
from support import COMMAND, assert_same_arrays, needs_posix, topical_documents

import wordstitch

HOSTILE = ["[unk]", "<script>", "=1+1", ":smile:", "@sum"]


@pytest.mark.slow
def test_learn_reports_on_standard_error(run, write, tmp_path):
    source = write("a.csv", pl.DataFrame(topical_documents()).write_csv() + "x,1900,farm,\n")
    outcome = run("learn", source, "-o", tmp_path / "m", "--dim", "5", "--parts", "vectors")
    assert (outcome.status, outcome.out) == (0, "")
    for expected in ("120", "960", "5,760", "1850 to 1879", "empty documents: 1 (x)", "small"):
        assert expected in outcome.err
    info = run("info", tmp_path / "m", "--format", "json").json()
    counts = [info[name] for name in ("format", "documents", "sentences", "tokens", "types")]
    assert (counts, info["parts"]) == ([1, 120, 960, 5760, 29], ["corpus", "vectors"])
    assert "documents" not in run("learn", source, "-o", tmp_path / "n", "--quiet").err


def test_every_format_holds_the_same_rows(run, topical_model):
    expected = topical_model.similar("cow", top=3, explain=True)
    command = "similar", topical_model.path, "Cow", "--top", "3", "--explain", "--format"
    assert run(*command, "json").json() == expected.to_dicts()
    assert [*map(json.loads, run(*command, "jsonl").out.splitlines())] == expected.to_dicts()
    for format, separator in (("csv", ","), ("tsv", "\t")):
        rows = pl.read_csv(run(*command, format).out.encode(), separator=separator)
        assert rows.drop("contexts").equals(expected.drop("contexts"))
    table = run(*command, "table").out.splitlines()
    assert [line.split()[0] for line in table] == ["word", *expected["word"]]


@pytest.mark.parametrize("is_terminal", [False, True])
def test_words_stay_text(run, learn, monkeypatch, is_terminal):
    model = learn([["go", word, "\x1b[31mred"] for word in HOSTILE])
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    monkeypatch.setenv("COLUMNS", "70")
    table = run("similar", model.path, "go", "--explain").out
    assert all(word in table for word in HOSTILE)
    assert "\\x1b[31mred" in run("lines", model.path, "go").out
    rows = csv.DictReader(io.StringIO(run("similar", model.path, "go", "--format", "csv").out))
    assert {"'=1+1", "'@sum", "[unk]"} <= {row["word"] for row in rows}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["similar", "MODEL", "juddge"], "judge"),
        (["similar", "nowhere", "cow"], "no model at nowhere"),
        (["similar", "MODEL", "cow", "--top", "-1"], "--top"),
        (["similar", "MODEL"], "WORD"),
        (["lines", "MODEL", "cow", "--format", "xml"], "xml"),
        (["learn", "missing.txt", "-o", "MODEL"], "--force"),
        (["learn", "a.txt", "-o", "out", "--dimm", "3"], "--dimm. Did you mean --dim?"),
        (["export", "MODEL", "--to", "glove", "-o", "v.txt.gz"], "not compressed"),
        (["lines", "MODEL", "cow", "--sense", "9"], "--sense"),
        (["export", "MODEL", "--to", "glove", "-o", "MODEL"], "Cannot write"),
        (["lines", "MODEL", "the cwo"], "not in the corpus"),
        (["similar", "MODEL", "cow", "goat"], "wordstitch similarity"),
        (["lines", "MODEL", "@absent.txt"], "no file absent.txt"),
        (["lines", "MODEL", "the", "cow"], "quotation marks"),
        (["similar", "MODEL", "c*", "--space", "ngram"], "takes one word"),
        (["keywords", "MODEL"], "Say what to compare"),
        (["fly"], "fly"),
    ],
)
def test_bad_usage_gets_one_message_and_status_2(run, topical_model, arguments, message):
    outcome = run(*(topical_model.path if word == "MODEL" else word for word in arguments))
    assert (outcome.status, outcome.out, outcome.err.count("error:")) == (2, "", 1)
    assert message in outcome.err


@pytest.mark.slow
def test_standard_input_under_any_hash_seed(learn, tmp_path):
    documents = topical_documents()
    subprocess.run(
        [*COMMAND, "learn", "-", "--input-format=jsonl", "--parts=vectors", "-o", tmp_path / "m"],
        input="\n".join(map(json.dumps, documents)).encode(),
        env=os.environ | {"PYTHONHASHSEED": "7"},
        check=True,
    )
    assert_same_arrays(wordstitch.load(tmp_path / "m"), learn(documents))


@pytest.mark.slow
@needs_posix
def test_ctrl_c_gives_130_and_leaves_nothing(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "learn", "-", "-o", tmp_path / "m"], **pipes) as process:
        process.stdin.write(b"more than a pipe holds " * 50_000)
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"", 130)
    assert list(tmp_path.iterdir()) == []


def test_similar_imports_nothing_that_serves_other_commands(topical_model):
    script = (
        "import sys; from wordstitch.cli.app import main;"
        "main(['similar', sys.argv[1], 'cow']); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, topical_model.path], capture_output=True)
    modules = {name.removeprefix("wordstitch.") for name in done.stdout.decode().split()}
    assert "vectors.space" in modules
    assert not modules & {"numpy.ma", "xopen", "readers.formats", "learning", "change", "web"}
    assert not modules & {"slots", "senses", "lessons", "roles", "cli.learn", "query.search"}


@pytest.mark.slow
def test_help_and_simple_queries_load_no_compiler(topical_model, write):
    script = (
        "import sys; from wordstitch.cli.app import main;"
        "main(['--help']); main(['learn', '--help']);"
        "assert not any(main([name, sys.argv[1], 'cow']) for name in ('similar', 'lines'));"
        "assert not {'numba', 'scipy'} & set(sys.modules);"
        "assert not main(['evaluate', *sys.argv[1:]]) and 'numba' not in sys.modules"
    )
    gold = write("pairs.tsv", "cow\tgoat\t9\ncow\tship\t2\nhay\tcoal\t1\n")
    subprocess.run([sys.executable, "-c", script, topical_model.path, gold], check=True)
