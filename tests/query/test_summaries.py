"""Lines in order, and lists of forms."""

from collections import Counter

import pytest
from support import topical_documents, units

import wordstitch
from wordstitch import OptionError


@pytest.fixture(scope="module")
def letters():
    rows = [
        {"id": "late", "date": "1900-05", "word": "w", "text": "Zed b war of x. An b war émus."},
        {"id": "none", "text": "War ants."},
        {"id": "early", "date": "1850", "text": "The a war of a. A c war fox."},
    ]
    return wordstitch.learn(rows, parts="vectors", dim=2)


@pytest.mark.parametrize(
    ("order", "positions"),
    [
        ("corpus", [2, 8, 11, 16, 22]),
        ("date", [16, 22, 2, 8, 11]),
        ("left", [11, 16, 8, 2, 22]),
        ("right", [11, 8, 22, 16, 2]),
    ],
)
def test_lines_sort(letters, order, positions):
    assert letters.lines("war", sort=order)["position"].to_list() == positions


def test_a_random_order_is_seeded_and_can_be_paged(topical_model):
    every = topical_model.lines("the cow", sort="random", top=0)
    assert sorted(every["position"]) == topical_model.lines("the cow", top=0)["position"].to_list()
    assert topical_model.lines("the cow", sort="random", skip=5, top=5).equals(every[5:10])
    assert not topical_model.lines("the cow", sort="random", seed=1).equals(every[:20])


def test_any_field_is_a_column(letters):
    rows = letters.lines("war", show=["Year", "word", "date"], top=1)
    assert rows[:, 5:].to_dicts() == [{"position": 2, "year": 1900, "word_field": "w"}]
    with pytest.raises(OptionError, match="Did you mean 'year'"):
        letters.lines("war", show="yaer")


def test_forms_are_counted_with_their_documents(topical_model):
    documents = units(topical_model, "documents")
    found = [
        (" ".join(words[at : at + 3]), number)
        for number, words in enumerate(documents)
        for at in range(len(words) - 2)
        if words[at] == "the" and words[at + 2].startswith("c") and words[at + 1] != "."
    ]
    counts, spreads = (Counter(form for form, _ in pairs) for pairs in (found, set(found)))
    expected = sorted(((f, n, spreads[f]) for f, n in counts.items()), key=lambda r: (-r[1], r[0]))
    assert topical_model.words("the * c*").rows() == expected
    assert topical_model.words("the * c*", top=3).rows() == expected[:3]


def test_every_word_is_listed_with_or_without_the_index(topical_model, monkeypatch):
    listed = topical_model.words()
    assert listed.equals(topical_model.words(listed["word"]))
    monkeypatch.setattr("wordstitch.query.word_list.DOCUMENT_COUNTS", "absent")
    assert topical_model.words().equals(listed)
    farm = topical_model.words(where="topic=farm")
    assert farm.equals(topical_model.words(listed["word"], where="topic=farm"))
    assert farm.row(0) == ("the", 640, 40)


def test_the_command_says_the_total_and_the_forms(topical_model, run, write):
    uses = {w: sum(d["text"].count(w) for d in topical_documents()) for w in ("cow", "coal")}
    outcome = run("lines", topical_model.path, "cow")
    assert outcome.err == f"20 of {uses['cow']}; --top 0 gives all\n"
    listed = write("list.csv", '\ufeffcow,12\r\n\r\n"[word=""coal""]";3\r\n[word="yak"]{1,2}\r\n')
    for command in ("lines", "frequency", "similar", "senses", "history"):
        outcome = run(command, topical_model.path, f"@{listed}")
        assert f"Matched 2 forms: coal {uses['coal']}, cow {uses['cow']}." in outcome.err
        assert outcome.err.count("'yak' is not in the corpus") == 1
