"""The output of `parse` is valid CoNLL-U, and can be traced to its input."""

import re

import pytest
from readers.test_annotated import CONTRACTIONS, VERTICAL
from release.samples import STORED
from udtools.validator import Validator

import wordstitch
from wordstitch.readers import batching

MODEL = STORED / "format-1" / "model"


@pytest.fixture
def parse(run, write):
    """What `parse` prints, once the UD validator has passed it at level 2."""

    def validated(*arguments):
        outcome = run("parse", MODEL, *arguments)
        assert outcome.status == 0, outcome.err
        path = write("parsed.conllu", outcome.out)
        state = Validator(lang="ud", level=2, output=None).validate_files([str(path)])
        assert state.passed(), state.error_tracker
        return outcome.out

    return validated


def comments(out, key):
    return re.findall(rf"^# {key} = (.*)$", out, re.MULTILINE)


def test_awkward_text_is_valid_and_reads_back(parse, write):
    text = "The cafe\u0301 (so\u00a0old)\x1f sold _ #1.\n\nA cow!\u0301 So\u2028hay <\u0338 more"
    out = parse(write("new text.txt", text))
    assert comments(out, "newdoc id") == ["new text.txt"] and "# newpar\n" in out
    assert "\tcaf\u00e9\t" in out
    assert comments(parse(write("again.conllu", out)), "text") == comments(out, "text")


def test_sentence_ids_and_ranges_are_kept(parse, write):
    out = parse(write("a.conllu", "# newdoc id = letter 7\n" + CONTRACTIONS))
    assert comments(out, "newdoc id") == ["letter 7"] and comments(out, "sent_id") == ["a", "2"]
    assert comments(out, "text") == ["zum Haus gibt's!", "ó don't go"]
    ranges = re.findall(r"^(\d-\d)\t(\S+)", out, re.MULTILINE)
    assert ranges == [("1-2", "zum"), ("4-5", "gibt's"), ("1-3", "ó"), ("4-5", "don't")]
    assert parse(write("again.conllu", out)) == out


def test_repeated_sentence_ids_are_told_apart(parse, write):
    paths = [write(name, CONTRACTIONS.replace("= a", "= 2 b")) for name in ("a.conllu", "b.conllu")]
    out = parse(*paths, write("c.vrt", VERTICAL), "--top", 5)
    assert comments(out, "sent_id") == ["2_b", "2", "2_b-2", "4", "s1"]
    assert comments(out, "newdoc id") == ["a.conllu", "b.conllu", "t1"]


def test_a_phrase_that_straddles_a_range_leaves_the_output_valid(parse, write):
    lines = [("1-2", "anew"), ("1", "a"), ("2", "New"), ("3", "York"), ("4-6", "inNY")]
    lines += [("4", "in"), ("5", "New"), ("6", "York")]
    out = parse(write("a.conllu", "".join("\t".join([*line, *"_" * 8]) + "\n" for line in lines)))
    assert comments(out, "text") == ["a New York inNY"] and "\n3-4\tinNY\t" in out


def test_the_table_names_each_token_s_document(run, write, monkeypatch):
    monkeypatch.setattr(batching, "SHARD_CHARACTERS", 10)
    path = write("a.conllu", CONTRACTIONS.replace("\n\n1-3", "\n\n# newpar\n1-3"))
    texts = [
        {"id": "one", "text": "A cow."},
        {"id": "none", "text": ""},
        {"id": "two", "text": "Hay"},
    ]
    rows = wordstitch.load(MODEL).parse([*texts, path])
    old = ["sentence", "id", "form", "head", "class", "sense", "cost", "space_after"]
    assert rows.columns == [*old, "document"]
    assert rows["document"].to_list() == ["one"] * 3 + ["two"] + ["a.conllu"] * 12
    assert run("parse", MODEL, path, "--format", "csv").out.splitlines()[0] == ",".join(
        rows.columns
    )
