"""A smoke run of each script in benchmarks/. `test_NAME` runs NAME.py."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import psutil
import pytest
from peer_support import needs_peers
from support import needs_linux, needs_posix

from wordstitch import roles
from wordstitch.cli.app import main

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
WIKI_TOKENS = 165 * 64 - 8


def column(table, name):
    return [row[name] for row in table]


def test_every_script_has_a_smoke_run():
    sources = {p.stem: p.read_text(encoding="utf-8") for p in ROOT.glob("benchmarks/*.py")}
    scripts = {name for name, source in sources.items() if "__main__" in source}
    assert scripts
    tests = "".join(p.read_text(encoding="utf-8") for p in Path(__file__).parent.glob("test_*.py"))
    assert not [name for name in scripts if f"\ndef test_{name}(" not in tests]
    for helper in sources.keys() - scripts:
        assert any(f"from {helper} import" in sources[name] for name in scripts), helper


def test_the_data_page_names_every_file_that_the_scripts_are_given(data):
    page = (ROOT / "docs/benchmarks/data.md").read_text(encoding="utf-8")
    names = {part for path in data.rglob("*") for part in path.relative_to(data).parts}
    # The page gives the splits of a set as a pattern.
    stems = {n.split("-train")[0].split("-dev")[0].split("-test")[0] for n in names}
    assert not [stem for stem in stems if stem not in page]


@needs_posix
def test_a_process_is_measured_and_its_failure_stops_the_script(script):
    measure = script("common").measure
    cost = measure(sys.executable, "-c", "b'x' * 50_000_000")
    assert cost.seconds > 0
    assert 0.05 < cost.gigabytes < 50
    with pytest.raises(SystemExit, match="Failed"):
        measure(sys.executable, "-c", "raise SystemExit(3)")


def test_change(smoke):
    (table,) = smoke(RESAMPLES=3, MEASURES=("usage", "procrustes"))
    assert column(table, "measure") == ["`usage`", "`procrustes`"]
    assert min(column(table, "SemEval mean")) > 0.5
    assert all(row["dwug_de"].endswith("12/12") for row in table)


def test_change_control(smoke, model):
    arguments = "--model", model, "--shuffles=1", "--seeds=1"
    uses = {"FEWEST_USES": 100, "MOST_USES": 400, "SHARE": 0.9}
    shuffles, plants = smoke(*arguments, PLANTS=1, LAST_YEAR=1975, **uses)
    assert shuffles[0]["all shuffles"].endswith(" of 1")
    assert column(plants, "seed") == [0, "all"]
    assert plants[-1]["found, of 1"] == 1


def test_change_dependence(smoke):
    (table,) = smoke(RUNS=1, RUNS_UNGUARDED=1, EDITED=0.003)
    assert (table[0]["case"], table[0]["runs with no q < .05"]) == ("reprints", "1 of 1")


@needs_posix
@needs_peers
def test_change_speed(smoke, model):
    (table,) = smoke("--model", model)
    assert column(table, "") == ["`wordstitch changes --top 0`", "gensim, training two CBOW models"]
    assert min(column(table, "seconds")) >= 0


@needs_posix
def test_crashes(smoke, script):
    rows = script("crashes").rows  # Three rows meet both commands and both ways to kill them.
    (table,) = smoke("--kills=4", DOCUMENTS=40, rows=lambda *given: islice(rows(*given), 3))
    assert column(table, "command") == ["`learn --force`", "`add`", "`learn --force`"]
    assert [row["old model, whole"] + row["new model, whole"] for row in table] == [1] * 3


def test_explorer(smoke, model):
    (table,) = smoke("--model", model, WORDS=1, CLIENTS=2, FIRST_RANK=2, RANK_STEP=5)
    assert table[-1]["case"] == "median of 2 clients at once, no error"
    assert all(row["with its slow panels, ms"] >= row["the page, ms"] for row in table)


def test_forms(smoke, model):
    ready = "--model", model, "--slovene", model, "--english", model
    corpora = {"English, Wikipedia": "en_ewt", "Slovene, novels": "sl_ssj", "German": "de_gsd"}
    scores, sizes, lessons = smoke(
        *ready, CORPORA={name: (treebank, 1) for name, treebank in corpora.items()}
    )
    assert column(sizes, "corpus") == [*corpora]
    assert set(column(scores, "gold")) == {"tuning", "held out", "dev"}
    assert column(lessons, "lesson") == ["none", "taught"] * 2


def test_two_step(smoke):
    (table,) = smoke(TOKENS=2000, VOCABULARIES=(20,), DIM=4)
    same, *departed = column(table, "20 words")
    assert same == pytest.approx(1, abs=0.01)
    assert max(departed) < same


def test_grammar(smoke, script):
    table, others, taught = smoke("--lessons", TREEBANKS=["zh_gsd"], TAUGHT_SENTENCES=10)
    assert others[0]["default classes"] > 3 and others[0]["verb at the root"] >= 0
    assert taught[0]["directed"] > 0.8
    assert column(table, "treebank") == ["zh_gsd", "mean"]
    ours, baseline = (float(n.strip("()")) for n in table[-1]["many-to-one"].split())
    assert ours >= baseline > 0.9  # Each word has one tag.
    (table,) = smoke("--merges", VARIANTS=script("grammar").VARIANTS[-1:])
    assert column(table, "options") == ["`--link-score mi`"]
    assert min(column(table, "bits per word")) > 0


@pytest.mark.skipif(not shutil.which("link-parser"), reason="needs Debian's link-grammar")
def test_grammar_export(smoke):
    ((row,),) = smoke(HELD_OUT_ARTICLES=3)
    assert row["sentences"] > 20
    assert row["tokens"] + 8 * row["sentences"] == WIKI_TOKENS
    assert row["fully linked"] > row["shuffles linked"]
    assert row["cheaper than its shuffle"] > 0.9


def test_grammar_spaces(smoke, model):
    (table,) = smoke("--model", model, "--raw")
    assert set(column(table, "metric")) == {"cosine", "mean-cosine", "mi"}
    (table,) = smoke("--model", model, NEIGHBOURS=2)
    assert (table[0]["contexts"], table[-1]["contexts"]) == ("main", "stitched")
    assert table[0]["mean"] > 0.5


def test_grammar_leanings(smoke):
    corpora = [("de_gsd", None, 0), ("zh_gsd", None, 0)]
    (table,) = smoke(CORPORA=corpora, FITTED_TOKENS=200, STEPS=5)
    assert column(table, "treebank") == ["de_gsd", "zh_gsd", "mean"]
    assert table[-1]["unseen: directed"] > 0.8  # Both are the same text.


def test_pages(smoke, model):
    pages, *verdicts = smoke("--model", model, "--words=1", "--by=country")
    assert set(column(pages, "outcome")) == {200, "written"}
    assert {"/", "/word", "/compare", "/lines", "/try", "report"} < set(column(pages, "page"))
    assert [sum(column(table, "words")) for table in verdicts] == [1, 1, 1]


@needs_posix
def test_roles(smoke, script, model):
    module = script("roles")
    small = {n: replace(getattr(module, n), units=40) for n in ("WORD", "FINAL", "CONTINUOUS")}
    real, constructions, whole, large = smoke(model, "--threads=1", TEST_FOLDS=2, **small)
    assert column(real, "set") == ["HuRIC, 2-fold", "UP-EWT, dev to test"]
    assert min(column(real, "predicates given") + column(real, "window ridge, given")) > 0.9
    assert all(row["462"] < row["scrambled"] for row in constructions)
    assert whole[0]["90k, 2-fold"] == 0
    assert len(constructions) == len(large) == 4


def test_roles_examples(smoke, script, model, monkeypatch):
    for name in ("train", "evaluate"):
        monkeypatch.setattr(roles, name, partial(getattr(roles, name), units=100))
    tasks = dict([*script("roles_examples").TASKS.items()][:1])
    (contrast,), books = smoke(model, TASKS=tasks)
    assert contrast["unseen words"] == 32
    assert contrast["construction, localist"] <= 0.5  # It cannot tell new words apart.
    assert len(books) == 6
    assert all("Agent John" in labels for labels in column(books, "labels"))


def test_roles_speed(smoke, script):
    module = script("roles_speed")
    (table,) = smoke(RoleOptions=partial(module.RoleOptions, units=40))
    assert column(table, "learning") == ["continuous", "continuous", "final"]
    assert max(column(table, "state gap")) < 1e-4


@contextmanager
def watched_here(command):
    """In place of `psutil.Popen`: the command runs on a thread, and this process is watched."""
    with ThreadPoolExecutor(1) as thread:
        status, process = thread.submit(main, [*map(str, command[3:])]), psutil.Process()

        def poll():
            process.returncode = status.result() if status.done() else None
            return process.returncode

        process.poll, process.args = poll, command
        yield process


@needs_linux
def test_scale(smoke, script, monkeypatch):
    monkeypatch.setattr(psutil, "Popen", watched_here)
    in_threads = partial(script("scale").LocalCluster, processes=False, protocol="tcp://")
    (one, threads, cluster), (expected,) = smoke(COPIES=2, RARE=200, LocalCluster=in_threads)
    assert 2 * one["tokens"] == threads["tokens"] == cluster["tokens"] == 2 * WIKI_TOKENS
    assert one["types"] < threads["types"] == cluster["types"]
    assert 0 < expected["speed-up to expect on 8"] <= expected["speed-up to expect on 32"]
    (_, many), (found,) = smoke("--billion", COPIES_IN_BILLION=3, QUERIES=["cow*"])
    assert many["tokens"] == 3 * WIKI_TOKENS
    assert found["matches"] > 0


@needs_posix
def test_short_runs(script, model, monkeypatch):
    common = script("common")
    asked = []

    def measured(*command):
        asked.append((command[3:4], os.environ.get("NUMBA_CACHE_DIR")))
        return common.Cost(len(asked), 0)

    module = script("short_runs", DEMOS=1, QUERIES=1, measure=measured)
    monkeypatch.setattr(sys, "argv", ["short_runs", "--model", str(model)])
    module.main()
    (similar, usual), _, (demo, empty), second = asked
    assert (similar, demo) == (("similar",), ("demo",))
    assert second == (demo, empty)
    assert empty != usual == os.environ.get("NUMBA_CACHE_DIR")
    assert module.row("", [(3, 2), (1, 1), (8, 4)])[1:] == ["3.00", "2.00", "1.50"]


def test_senses(smoke, model):
    lists = {
        "PAIRS": {"test": "cow+ship judge+goat"},
        "PLAIN": {"test": "hay coal"},
        "AMBIGUOUS": "with",
    }
    pairs, words, gold = smoke("--model", model, "--parts=vectors", **lists)
    assert column(pairs, "pair") == ["cow + ship", "judge + goat", "mean"]
    assert pairs[-1]["balanced accuracy"] > 0.9
    assert column(words, "words") == [2, 1]
    assert all(row["wordstitch"] > row["one sense for all"] for row in gold)
    assert set(column(gold, "set")) == {"CoarseWSD", "SemEval-2013", "DWUG English", "DWUG German"}


def test_senses_taught(smoke, model):
    cues = {"cow": ["hay eats", "writs"], "ship": ["coal loads", "deeds"]}
    words, lessons = smoke("--model", model, TUNING=["cow"], DRAWS=2, QUOTATIONS=[3], CUES=cues)
    assert column(words, "word") == ["cow", "ship"]
    assert column(lessons, "words") == ["tuning", "held out", "all"] * 2
    assert min(column(lessons, "forced")) > 0.9


def test_slots(smoke, model, work):
    tables = "held-out", "plausibility", "substitution", "fit"
    held_out, plausibility, test, trial = smoke("--work", work, "--slots=40", "--tables", *tables)
    frequency, *others = column(held_out, "mean reciprocal rank")
    assert len(others) == 3
    assert min(others) > frequency
    assert plausibility[0]["value"] > 0.5
    assert test[-1]["GAP"] > test[0]["GAP"]
    assert trial[-1]["GAP"] > trial[0]["GAP"]


@needs_peers
def test_slots_claims(smoke, script, work):
    module = script("slots_claims", EXAMPLES=1000, _STEPS=("standardise",))
    objectives, _, preprocessing, pairs = smoke(
        "--work", work, WORDS=25, WIDTH=16, PAIRS=["cow goat", "cow coal"]
    )
    assert column(objectives, "objective") == list(module.OBJECTIVES)
    assert column(preprocessing, "vectors") == ["word2vec", "word2vec", "spectral"]
    assert all(0 < mrr <= 1 for mrr in column(preprocessing, "at the end"))
    alike, unlike = (float(cell.split()[0]) for cell in column(pairs, "syntactic"))
    assert alike > unlike


@needs_posix
def test_slots_speed(smoke):
    _, table = smoke(RANKS=slice(2, 8))
    assert column(table, "`fill` from") == ["relations", "a sentence"]
    assert all(0 < row["median"] <= row["slowest of the rest"] for row in table)


def test_reading(smoke):
    (large,), ratios = smoke(LARGE_BYTES=100_000, ROUNDS=1)
    assert large["tokens"] == 2 * WIKI_TOKENS
    assert min(column(ratios, "ratio")) > 0


def test_search(smoke):
    queries = '[word="the"] [word="cow"]', '[word="c.*"]'
    times, (index,), pages = smoke("--no-peer", QUERIES=queries, RARE_WORD="the", ROUNDS=1)
    assert 0 < times[0]["matches"] < times[1]["matches"]
    assert 4 < index["bytes a token"] < 5
    assert pages[1]["tokens"] == WIKI_TOKENS


def test_keywords(smoke):
    (table,) = smoke(DRAWS=2)
    assert column(table, "no discovery, of 2")[0] == 2


def test_stages(smoke):
    stages, limits, (machine,) = smoke(STREAMED_FLOATS=1000, DIM=8, SQUARE=50)
    assert len(stages) == 11
    assert min(column(stages, "seconds")) >= 0
    assert min(column(limits, "times the limit")) > 0
    assert np.isfinite(list(machine.values())).all()


@needs_posix
@needs_peers
def test_tagging(smoke, script, tmp_path):
    # Plain Python is quicker on thirty words than compiling would be.
    script("tagging_clusters", SIZES=(8, 4), _exchange=script("tagging_clusters")._exchange.py_func)
    rows = ["baseline", "brown", "word2vec", "blend", "cca"]
    arguments = "--work", tmp_path, "--tasks", "POS 5k", "WNUT", "--rows", *rows
    # Several workers race, and subsampling would discard most tokens of so few types.
    word2vec = script("tagging").WORD2VEC | {"workers": 1, "sample": 0}
    (table,) = smoke(*arguments, BROWN_WORDS=25, WORD2VEC=word2vec)
    assert column(table, "features") == rows
    assert min(column(table, "POS 5k") + column(table, "WNUT")) > 0.9


def test_teaching(smoke):
    curve, _, picking, (words,) = smoke("--tiny", RANDOM_DRAWS=1)
    assert column(curve, "sentences") == [4] * 3
    assert min(float(score) for score in curve[0]["mean"].split(" / ")) > 0.9
    assert picking[0]["lesson"] == "picked"
    assert words["mean"] > 0.5
    ((speed,),) = smoke("--tiny", "--speed")
    assert speed["tokens/s"] > 0


def test_token_vectors(smoke, model):
    (table,) = smoke("--model", model, "--methods", "blend", "cca", PAIRS="cow ship, judge goat")
    assert column(table, "method") == ["blend", "cca"]
    assert min(column(table, "lowest")) > 0.9


@needs_posix
@needs_peers
def test_vectors(smoke):
    peers = "skip-gram", "cbow", "cbow-50"
    systems, more = smoke("--peers", *peers, "--also=--parts vectors --dim 4", REPEATS=1)
    assert column(systems, "system") == ["blend", "ppmi", *peers]
    assert systems[0]["mean"] > 0.5
    assert column(more, "learn options") == ["`--parts vectors --dim 4`"]
