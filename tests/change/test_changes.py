"""`changes` and `history` on a corpus whose changes are known."""

import random
import re

import numpy as np
import polars as pl
import pytest
from scipy.stats import false_discovery_control

import wordstitch
from wordstitch import InputError, OptionError, UnknownWordError, WordstitchWarning
from wordstitch.change.options import ChangeOptions
from wordstitch.change.ranking import rank_changes
from wordstitch.figures.history import history_figure
from wordstitch.model import histories
from wordstitch.parallel.workers import start_workers

pytestmark = pytest.mark.filterwarnings("ignore:This corpus is small")

TOPICS = {
    name: [f"{name}{letter}" for letter in "abcdefghijkl"] for name in ("farm", "desk", "sea")
}
DECADES = "1900..1909,1910..1919,1920..1929,1930..1939"
HALVES = "1900..1919,1920..1939"


def documents():
    """`mouse` goes from farm to desk in 1920, when `radio` comes, `gig` goes and `ship` booms."""
    rng = random.Random(0)

    def sentence(topic, word=None):
        words = rng.choices(TOPICS[topic], k=8)
        return " ".join([*words[:4], *filter(None, [word]), *words[4:]]) + "."

    for number in range(200):
        year = 1900 + number // 5
        is_late = year >= 1920
        lines = [sentence(topic) for topic in TOPICS for _ in range(3)]
        lines += [sentence("desk" if is_late else "farm", "Mouse") for _ in range(2)]
        lines += [sentence("desk", "radio" if is_late else "gig")]
        lines += [sentence("sea", "ship") for _ in range(50 if is_late else number % 2)]
        lines += [sentence("sea" if number % 2 else "farm", "bank")]
        lines += [sentence("desk", "applause") for _ in range(80 * (number == 150))]
        lines += [sentence("farm", "applause")] * (number % 8 == 0)
        lines += [sentence("farm", "=heron")] * (number % 40 == 0)
        lines += [sentence("sea", "motto")] * (number % 10 == 3 or number % 50 == 0)
        fields = {"id": f"d{number}", "year": year, "party": "ab"[number % 2]}
        yield fields | {"speaker": f"s{number % 10}", "text": "\n\n".join(lines)}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("change") / "model"
    return wordstitch.learn(documents(), path, dim=12, min_count=3, parts="vectors")


@pytest.fixture(scope="module")
def rows(model):
    return model.changes(periods=DECADES, top=0)


def row_of(rows, word):
    return rows.filter(word=word).row(0, named=True)


def test_the_changed_word_leads_with_its_date_and_contexts(rows):
    mouse = rows.row(0, named=True)
    assert (mouse["word"], mouse["verdict"], mouse["when"]) == ("mouse", "changed", "1920..1929")
    assert mouse["low"] < mouse["score"] < mouse["high"] < 1
    assert set(mouse["gained"]) & set(TOPICS["desk"]) == set(mouse["gained"]) != set()
    assert set(mouse["lost"]) & set(TOPICS["farm"]) == set(mouse["lost"]) != set()


@pytest.mark.slow
@pytest.mark.parametrize("unit", [None, "speaker"])
def test_no_row_depends_on_which_words_share_a_shard(model, monkeypatch, unit):
    together = model.changes(periods=DECADES, unit=unit, top=0)
    assert together["gained"].list.len().sum() and together["caution"].count()
    monkeypatch.setattr("wordstitch.change.findings._SHARD_WORDS", 1)
    assert model.changes(periods=DECADES, unit=unit, top=0).equals(together)


def test_rows_run_from_the_most_evidence(rows):
    assert rows["word"][0] == "mouse"
    in_frequency = rows[1:]["frequency_q"].fill_null(1) < 0.05
    assert in_frequency.is_sorted(descending=True)
    assert {"ship", "radio", "gig"} <= set(rows[1:].filter(in_frequency)["word"])
    assert rows[1:].filter(~in_frequency)["p"].drop_nulls().is_sorted()
    assert row_of(rows, "mouse")["frequency_q"] < 0.05  # The ships crowd out every other word.
    assert row_of(rows, "radio")["shifts"] == ["used only since 1920"]
    assert row_of(rows, "ship")["shifts"][0].endswith("times commoner since 1920")
    assert re.fullmatch(r"sense \d rose from 0% to 100% since 1920", rows["shifts"][0][0])


def test_absence_and_frequency_are_not_change(rows):
    verdicts = dict(rows.select("word", "verdict").rows())
    expected = {"radio": "new", "gig": "gone", "ship": "stable", "heron": "too-few"}
    assert {word: verdicts[word] for word in expected} == expected
    assert row_of(rows, "radio")["score"] is None
    assert row_of(rows, "radio")["when"] == row_of(rows, "gig")["when"] == "1920..1929"


def test_frequency_change_has_its_own_column(model):
    ship = model.changes(periods=HALVES, words=["ship"]).row(0, named=True)
    before, after = model.frequency("ship", periods=HALVES).rows()
    assert (before[1], after[1], ship["verdict"]) == (50, 5000, "stable")
    assert ship["frequency_ratio"] == pytest.approx(after[2] / before[2], rel=1e-4)


def test_one_document_or_speaker_earns_a_caution(rows):
    applause = row_of(rows, "applause")
    assert applause["verdict"] == "stable"
    assert "document d150 has" in applause["caution"]
    assert "speaker s3 has" in row_of(rows, "motto")["caution"]
    assert row_of(rows, "mouse")["caution"] is None


def test_q_is_benjamini_hochberg_weighted_by_root_count(rows):
    tested = rows.drop_nulls("p")
    p, roots = tested["p"].to_numpy(), np.sqrt(tested["count"].to_numpy())
    expected = false_discovery_control(np.minimum(p * roots.mean() / roots, 1))
    np.testing.assert_allclose(tested["q"], np.maximum(expected, p))


def test_significant_change_below_least_effect_is_slight(model, rows):
    mouse = model.changes(words=["mouse"], least_effect=0.99).row(0, named=True)
    assert mouse["q"] < 0.05
    assert mouse["verdict"] == "slight"
    assert rows.filter(verdict="stable")["q"].min() >= 0.05


def test_summary_gives_each_count_with_its_own_total(model, rows, run):
    changed, moved = (rows["verdict"] == "changed").sum(), (rows["frequency_q"] < 0.05).sum()
    assert rows["q"].count() != rows["frequency_q"].count()
    assert (
        f"{changed} of {rows['q'].count()} tested words changed in use, and {moved} of "
        f"{rows['frequency_q'].count()} in frequency"
    ) in run("changes", model.path, "--periods", DECADES).err


def test_printed_changes_separate_significant_rows(model, run, write):
    words = write("words.txt", "mouse\nheron\n")
    findings, others = run("changes", model.path, "--words", words).out.split("Not significant:")
    assert "mouse" in findings and "heron" not in findings and "heron" in others
    control = run("changes", model.path, "--shuffle").out
    assert control.startswith("No listed change is significant.")


def test_the_control_finds_nothing(model):
    assert set(model.changes(shuffle=True, top=0)["verdict"]) == {"stable", "too-few"}


def test_punctuation_only_when_asked_for(model, rows):
    assert "." not in rows["word"]
    assert "." in model.changes(punctuation=True, top=0)["word"]


def test_min_count_tests_only_the_common_words(model, rows):
    common = model.changes(periods=DECADES, min_count=400, top=0)
    expected = rows.filter(rows["count"] >= 400)
    assert 0 < len(common) < len(rows)
    assert common.select("word", "score").equals(expected.select("word", "score"))
    assert "400 or more uses" in model.changes_method(min_count=400)
    with pytest.raises(OptionError, match="No word has 1,000,000 uses"):
        model.changes(min_count=1_000_000)
    with pytest.raises(OptionError, match="--words and --min-count"):
        model.changes(min_count=400, words=["mouse"])


def test_groups(model):
    by_party = model.changes(by="Party", top=0)
    assert by_party.select("word", "verdict", "when").row(0) == ("bank", "changed", "b")
    assert row_of(by_party, "mouse")["verdict"] == "stable"
    assert model.changes(by="speaker", words=["bank"])["q"][0] is not None
    chosen = model.history("bank", by="speaker", groups=["s3", "s2"], periods="1900..1929")
    assert chosen.select("period", "count").rows() == [("s3", 15), ("s2", 15)]


@pytest.mark.slow
def test_any_number_of_threads(model, rows):
    for threads in (1, 4):
        with start_workers(threads) as workers:
            word_vectors = model._vectors
            assert rank_changes(
                word_vectors.corpus,
                word_vectors,
                ChangeOptions(periods=DECADES),
                None,
                0,
                model._search,
                model._senses,
                workers,
            ).rows.equals(rows)


@pytest.mark.parametrize("measure", ["drift", "overlap", "relative-cosine", "procrustes"])
def test_other_measures_put_the_changed_word_over_steady_ones(model, measure):
    listed = ["ship", "mouse", "bank", "radio"]
    ranked = model.changes(words=listed, measure=measure, periods=HALVES)
    assert ranked["word"].gather([0, 3]).to_list() == ["mouse", "radio"]
    assert ranked["low"].null_count() == 4


def test_every_listed_word_gets_a_row(model, run, write):
    listed = ["Mouse", "zorb", "heron", *TOPICS["farm"], *TOPICS["sea"]]
    path = write("words.txt", "\ufeff" + "".join(f"{word}\t0.5\r\n" for word in listed) + "\n")
    outcome = run("changes", model.path, "--words", path, "--format", "json")
    found = {row["word"]: row for row in outcome.json()}
    assert found.keys() == set(listed)
    assert found["zorb"]["caution"] == "not in the corpus"
    assert (found["heron"]["verdict"], found["heron"]["p"]) == ("too-few", None)
    assert model.info()["fingerprint"][:16] in outcome.err
    assert wordstitch.__version__ in outcome.err


def test_history(model):
    history = model.history("MOUSE", periods=DECADES)
    assert history["count"].to_list() == [100] * 4
    assert max(history["distance"][:2]) < 0.05 < 0.3 < min(history["distance"][2:])
    assert history["neighbours"][0][0] in TOPICS["farm"]
    assert history["contexts"][3][0] in TOPICS["desk"]
    sources = {document["id"]: document for document in documents()}
    for example in history["examples"].explode():
        place, quotation = example.split(": ")
        year, name = place.split()
        assert "Mouse" in quotation
        assert quotation in sources[name]["text"]
        assert int(year) == sources[name]["year"]


def test_history_of_words_with_gaps(model):
    assert model.history("radio", periods=HALVES)["distance"].to_list() == [None, 0]
    assert model.history("heron", width=5, step=1)["distance"].null_count() == 36
    with pytest.raises(UnknownWordError, match="mouse"):
        model.history("mouze")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_plot(model, run, tmp_path, kind, start):
    outcome = run("history", model.path, "mouse", "--plot", tmp_path / f"mouse.{kind}")
    assert "1900..19" in outcome.out
    assert (tmp_path / f"mouse.{kind}").read_bytes().startswith(start)


def test_several_queries_share_a_table_and_a_figure(model, tmp_path):
    rows = model.history("mouse", ["ship", "gig"], periods=DECADES, plot=tmp_path / "a.svg")
    assert rows["word"].to_list() == ["mouse"] * 4 + ["ship, gig"] * 4
    assert rows[:4].drop("word").equals(model.history("mouse", periods=DECADES))
    figure = history_figure(*histories(model, ["mouse", "bank"], {"periods": DECADES}))
    frequency, distance = figure.axes
    assert [len(dots.get_offsets()) for dots in frequency.collections[-8:]] == [50] * 8
    assert distance.get_ylim()[0] == 0
    assert "take documents as independent" in figure.get_supxlabel()


def test_no_distance_is_below_zero(model):
    rows = model.history("bank", "motto", "seaa", width=5)
    assert rows.select(pl.min_horizontal("distance", "low", "high").min()).item() == 0


@pytest.mark.slow
def test_periods(model):
    assert model.periods(width=15)["period"].to_list() == ["1900..1914", "1915..1929", "1930..1939"]
    sliding = model.periods(width=5, step=1)
    assert (len(sliding), set(sliding["documents"])) == (36, {25})
    assert model.changes(width=5, step=1, top=1)["when"][0] == "1920..1924"
    first, second = model.periods()["tokens"]
    assert first == pytest.approx(second, rel=0.1)


def test_months_and_undated_documents(learn):
    dates = ["2020-03-01", "2020-06-30", "2020-07", "2020", "n.d."]
    model = learn([{"date": date, "text": "a b c d"} for date in dates])
    with pytest.warns(WordstitchWarning) as caught:
        table = model.periods(periods="2020-03..2020-06, 2020-07")
    assert table.select("period", "documents").rows() == [("2020-03..2020-06", 2), ("2020-07", 1)]
    assert [str(warning.message) for warning in caught] == [
        "Left out: 1 document with no date.",
        "Left out: 1 document with a year but no month.",
    ]


def test_an_undated_corpus(learn):
    with pytest.raises(InputError, match=r"--date-field.*--by"):
        learn(["a b c", "b c d"]).changes()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"periods": "1900..1910,1980..1990"}, OptionError, "within 1980..1990.*run 1900..1939"),
        ({"periods": "1900-1910"}, OptionError, "two dots"),
        ({"periods": "1910..1900"}, OptionError, "ends before"),
        ({"periods": "1900..1939"}, OptionError, "only one period"),
        ({"by": "party", "groups": "a"}, OptionError, "only one group"),
        ({"by": "colour"}, OptionError, "party, speaker"),
        ({"by": "party", "groups": "a,c"}, OptionError, "values are a, b"),
        ({"step": 1}, OptionError, "needs --width"),
        ({"gaps": True}, OptionError, "needs --measure"),
        ({"words": []}, OptionError, "list of words"),
    ],
)
def test_messages(model, options, error, message):
    with pytest.raises(error, match=message):
        model.changes(**options)
