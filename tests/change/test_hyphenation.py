"""Keywords that contain hyphens."""

import random

import pytest

import wordstitch

OLD = "We seek co-operation, and more Co-operation. My mother-in-law said war - never. "
NEW = "We seek cooperation. Ha-ha-ha, ha-ha. The operation of the law is over. "


@pytest.fixture(scope="module")
def model():
    rng, rows = random.Random(0), []
    for number in range(40):
        filler = " ".join(rng.choices(["in", "on", "at", "by", "to", "of"], k=60))
        text = (OLD if number % 2 else NEW) + filler + "." + " A non-co-operation." * (number == 1)
        rows.append({"era": "old" if number % 2 else "new", "text": text})
    return wordstitch.learn([*rows, rows[1]], parts="vectors", dim=2)


def test_keywords_list_hyphenated_words_and_not_their_pieces(model):
    rows = model.keywords(by="era", top=0)
    old = set(rows.filter(group="old")["word"])
    assert {"co-operation", "mother-in-law", "war", "never"} <= old
    assert not old & {"co", "operation", "mother", "mother-in", "in-law", "war-never"}
    assert "ha" not in rows["word"]
    assert rows.filter(word="co-operation")["significant"].to_list() == [True]


def test_keyword_counts_equal_line_counts_despite_copies(model):
    rows = model.keywords(by="era", top=0)
    assert "ha-ha-ha" in rows["word"]
    for word, group, count, documents in rows["word", "group", "count", "documents"].rows():
        lines = model.lines(word, by="era", groups=group, top=0)
        assert (len(lines), lines["document"].n_unique()) == (count, documents), word


def test_printed_keywords_end_with_the_significant_rows(model, run):
    rows = model.keywords(by="era", top=0)
    assert rows.columns[-1] == "significant"
    assert rows["significant"].to_list() == (rows["q"] < 0.05).to_list()
    table = run("keywords", model.path, "--by", "era", "--top", 0).out.splitlines()
    assert len(table) - 1 == rows["significant"].sum() < len(rows)
    json_rows = run("keywords", model.path, "--by", "era", "--top", 0, "--format", "json").json()
    assert len(json_rows) == len(rows)
