import random

import numpy as np
import pytest
from support import topical_documents, zipfian_texts

from wordstitch.evaluation import intrinsic
from wordstitch.evaluation.substitution import gap

pytestmark = pytest.mark.slow


def test_gap_of_a_worked_example():
    assert gap(np.array([3, 1, 0])) == 1
    assert gap(np.array([1, 0, 3])) == pytest.approx((1 / 1 + 4 / 3) / (3 / 1 + 4 / 2))


def test_plausibility_reads_lemmas_and_reports_coverage(parsed_model, write, run):
    lines = ["head\tdependent\trelation\trating", "eat\tcow\tnsubj\t9", "eat\tship\tnsubj\t1"]
    lines += ["load\tcoal\tdobj\t8", "load\twrit\tdobj\t2", "load\tzebra\tdobj\t5"]
    gold = write("pairs.tsv", "\n".join(lines))
    rows = run("evaluate", parsed_model.path, gold, "--format", "json").json()
    assert [row["measure"] for row in rows] == ["spearman nsubj", "spearman dobj"]
    assert [row["value"] for row in rows] == pytest.approx([1, 1])
    assert [row["coverage"] for row in rows] == pytest.approx([1, 2 / 3])


def test_substitution_gains_from_the_sentence(parsed_model, write, run):
    lines = ["it.n\t1\t1\tthe it eats the hay\tcow:2;farm animal:1"]
    lines += ["it.n\t2\t1\tthe it reads the wills\tjudge:3"]
    [row] = run(
        "evaluate", parsed_model.path, write("s.tsv", "\n".join(lines)), "--format", "json"
    ).json()
    assert (row["task"], row["value"], row["baseline"]) == ("substitution", 1, 0.75)


@pytest.mark.parametrize(
    ("task", "text"),
    [
        ("plausibility", "eat\tcow\tnsubj\t9\neat\tcow\n"),
        ("substitution", "a.n\t1\t0\ta b\tc:1\na.n\t2\t9\ta b\tc:1\n"),
    ],
)
def test_a_bad_gold_line_is_named(parsed_model, write, run, task, text):
    outcome = run("evaluate", parsed_model.path, write("gold.tsv", text), "--task", task)
    assert outcome.status == 2
    assert "line 2" in outcome.err


def test_without_gold_real_text_beats_the_baseline(topical_model, run):
    rows = run("evaluate", topical_model.path, "--format", "json").json()
    by_task = {row["task"]: row for row in rows}
    assert list(by_task) == ["coverage", "prediction", "stability", "verdict"]
    assert 0.99 < by_task["coverage"]["value"] < 1
    assert by_task["prediction"]["verdict"].startswith("better")
    assert by_task["verdict"]["verdict"].startswith("too small")


def test_without_gold_shuffled_text_is_no_better_than_the_baseline(learn):
    words = " ".join(document["text"] for document in topical_documents()).split()
    random.Random(0).shuffle(words)
    model = learn([" ".join(words[at : at + 40]) for at in range(0, len(words), 40)], dim=12)
    assert "no better than the baseline" in model.evaluate()["verdict"][-1]


def test_without_gold_one_sentence_is_too_small(learn):
    assert learn(["the cat sat on the mat"]).evaluate()["verdict"][-1].startswith("too small")


def test_the_halves_learn_with_the_models_own_options(learn, monkeypatch):
    options = {"method": "lr-mvl", "transform": "none", "eigen_weight": 0.5, "smooths": "0.3"}
    model, seen = learn(topical_documents(), dim=4, **options), []
    learn_space = intrinsic.learn_space
    monkeypatch.setattr(intrinsic, "learn_space", lambda *a: seen.append(a[1]) or learn_space(*a))
    model.evaluate()
    assert [one.recorded() for one in seen] == [model.info()["vectors"]["options"]] * 2


def test_one_dimension_is_not_called_stable(learn):
    rows = learn(zipfian_texts(100), dim=1).evaluate().filter(task="stability")
    assert set(rows["verdict"]) == {"unstable"}
