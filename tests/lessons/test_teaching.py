"""A model of raw text that is taught, through its public calls and commands."""

import random
import shutil
import signal

import polars as pl
import pytest
from release.samples import STORED
from support import TOPICS, assert_same_arrays, contents, needs_posix, run_script
from udtools.validator import Validator

import wordstitch
from wordstitch import InputError, ModelError, WordstitchWarning
from wordstitch.learning import stages
from wordstitch.web.pages.sentence import page as sentence_page
from wordstitch.web.visit import Explorer, Visit

pytestmark = pytest.mark.slow

ADJECTIVES = ["old", "young", "grey"]
SENSES = """word,sense,text
stock,cargo,The barge carries the stock.
stock,cargo,The ferry loads the stock.
stock,fodder,The goat eats the stock.
stock,fodder,The cow chews the stock.
"""
LEMMAS = "word,lemma\neats,eat\nchews,eat\n"


def sentence(rng, topic):
    """`form, tag, head, relation` of each word. `stock` is eaten on farms and carried in ports."""
    subjects, verbs, objects = TOPICS[topic]
    objects = [*objects, *["stock"] * (topic != "court")]
    is_long = rng.random() < 0.5
    noun = 2 + is_long
    return [
        ("The", "DET", noun, "det"),
        *[(rng.choice(ADJECTIVES), "ADJ", noun, "amod")] * is_long,
        (rng.choice(subjects), "NOUN", noun + 1, "nsubj"),
        (rng.choice(verbs), "VERB", 0, "root"),
        ("the", "DET", noun + 3, "det"),
        (rng.choice(objects), "NOUN", noun + 1, "obj"),
        (".", "PUNCT", noun + 1, "punct"),
    ]


def documents(count=210):
    rng = random.Random(0)
    for number in range(count):
        topic = list(TOPICS)[number % 3]
        words = [word[0] for _ in range(8) for word in sentence(rng, topic)]
        yield {"date": str(1850 + number // 7), "text": " ".join(words).replace(" .", ".")}


def treebank(count, seed):
    rng, lines = random.Random(seed), []
    for number in range(count):
        for at, (form, tag, head, relation) in enumerate(sentence(rng, [*TOPICS][number % 3]), 1):
            lines.append(f"{at}\t{form}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_")
        lines.append("")
    return "\n".join(lines) + "\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teaching")
    for name, text in [("a.conllu", treebank(15, 1)), ("s.csv", SENSES), ("l.csv", LEMMAS)]:
        (folder / name).write_bytes(text.replace("\n", "\r\n").encode())
    return folder


@pytest.fixture(scope="module")
def raw(folder):
    return wordstitch.learn(documents(), folder / "raw", dim=14)


@pytest.fixture(scope="module")
def scores(raw, folder):
    lessons = (folder / name for name in ("a.conllu", "s.csv", "l.csv"))
    return raw.teach(*lessons, output=folder / "taught")


@pytest.fixture(scope="module")
def taught(scores, folder):
    return wordstitch.load(folder / "taught")


@pytest.fixture
def small(topical_model, tmp_path):
    """A model of vectors alone, to change."""
    return wordstitch.load(shutil.copytree(topical_model.path, tmp_path / "small"))


def words_of(conllu):
    return [line.split("\t") for line in conllu.splitlines() if line[:1].isdigit()]


def assert_valid(path):
    state = Validator(lang="ud", level=2, output=None).validate_files([str(path)])
    assert state.passed(), state.error_tracker


def test_teach_reports_accuracy_beside_a_baseline(scores, raw, taught):
    found = {row["measure"]: row for row in scores.iter_rows(named=True)}
    assert {"upos", "uas", "las", "sense"} <= found.keys()
    assert found["las"]["value"] > 0.9 > found["las"]["baseline"]
    assert [found["sense"][name] for name in ("value", "baseline", "count")] == [1, 0.5, 4]
    assert "lessons" not in wordstitch.load(raw.path).info()["parts"]
    assert taught.info(verify=True)["lessons"]["summary"] == (
        "a.conllu (15 sentences); s.csv (4 sense examples); l.csv (2 lemmas)"
    )


def test_sketches_name_relations_and_each_count_leads_to_its_lines(taught):
    rows = taught.sketch("cow", top=0)
    assert set(rows.filter(relation="amod")["word"]) == set(ADJECTIVES)
    assert set(rows.filter(relation="nsubj-of")["word"]) == {"eats", "chews"}
    for relation, word, count in rows["relation", "word", "count"].iter_rows():
        assert taught.count("cow", relation=relation, collocate=word) == count
    assert set(taught.fill("nsubj=ship", top=2)["word"]) == {"carries", "loads"}


def test_queries_know_tags_relations_and_lemmas(taught, raw):
    assert taught.count('[tag="ADJ"]') == raw.count(ADJECTIVES)
    assert taught.count('[relation="obj" & word="hay"]') == raw.count("hay")
    both = raw.count("eats|chews")
    assert taught.count("{eat}") == taught.count("{chews}") == taught.count('[lemma="eat"]') == both
    assert set(taught.forms("eat")["word", "lemma"].rows()) == {("eats", "eat"), ("chews", "eat")}
    assert raw.count("{eats}") == raw.count("eats")


def test_parse_fills_the_taught_columns(taught, run, write):
    out = run("parse", taught.path, write("a.txt", "The old cow eats the stock.")).out
    assert [(w[2], w[3], w[6], w[7]) for w in words_of(out)[1:4]] == [
        ("old", "ADJ", "3", "amod"),
        ("cow", "NOUN", "4", "nsubj"),
        ("eat", "VERB", "0", "root"),
    ]
    assert "Sense=fodder" in words_of(out)[5][9]
    assert_valid(write("a.conllu", out))


def test_evaluate_scores_the_taught_parser(taught, write):
    rows = taught.evaluate(write("gold.conllu", treebank(20, 2)))
    assert rows["measure"].to_list()[-3:] == ["upos", "uas", "las"]
    assert rows["value"][-3:].min() > 0.95


def test_evaluate_leaves_out_sentences_that_were_taught(taught, write):
    unseen = treebank(15, 1).replace("The", "No")
    with pytest.warns(WordstitchWarning, match="taught 15 sentences of this file, with 50% of"):
        rows = taught.evaluate(write("gold.conllu", treebank(15, 1) + unseen))[-3:]
    expected = taught.evaluate(write("unseen.conllu", unseen))[-3:]
    assert rows["value"].equals(expected["value"])
    assert rows["coverage"].to_list() == [0.5] * 3


def test_taught_senses_are_the_same_everywhere(taught, run):
    rows = taught.senses("stock")
    assert rows["sense", "name"].rows()[:2] == [(1, "cargo"), (2, "fodder")]
    assert rows["count"].sum() == taught.count("stock")
    for number, name, count in rows["sense", "name", "count"].iter_rows():
        assert taught.count("stock", sense=name) == taught.count("stock", sense=number) == count
        assert taught.count(f'[word="stock" & sense="{name}"]') == count
    assert taught.count("stock", sense="cargo") == taught.count("carries the stock|loads the stock")
    lines = run("lines", taught.path, "stock", "--sense", "fodder", "--format", "json").json()
    assert {line["left"].split()[-2] for line in lines} == {"eats", "chews"}
    assert taught.history("stock")["senses"][0][0].startswith("cargo: ")
    assert "cargo, fodder" in run("lines", taught.path, "stock", "--sense", "soup").err


def test_example_words_give_tags_under_the_users_names(raw, tmp_path):
    tags = {"cow": "a thing", "hay": "a thing", "ship": "a thing", "coal": "a thing"}
    tags |= {"eats": "act", "loads": "act", "old": "sort", "grey": "sort", "the": "the", ".": "end"}
    raw.teach(pl.DataFrame({"word": [*tags], "tag": [*tags.values()]}), output=tmp_path / "new")
    model = wordstitch.load(tmp_path / "new")
    found = model.parse(["The young goat chews the oats."])["tag"].to_list()
    assert found == ["the", "sort", "a thing", "act", "the", "a thing", "end"]
    rows = model.sketch("goat", top=0)
    assert set(rows["relation"].str.split(":").list.last()) <= set(tags.values())
    relation, word, count = rows["relation", "word", "count"].row(0)
    assert model.count("goat", relation=relation, collocate=word) == count


def test_a_round_of_annotation(raw, run, tmp_path):
    model, todo = shutil.copytree(raw.path, tmp_path / "model"), tmp_path / "todo.conllu"
    assert run("annotate", model, "--pick", 2, "-o", todo).status == 0
    assert run("annotate", model, "--pick", 5, "-o", todo).status == 0
    assert_valid(todo)
    guessed = todo.read_text()
    assert guessed.count("# sent_id") == 5
    assert all(raw.count(line[9:]) for line in guessed.splitlines() if line.startswith("# text"))
    assert "teaches nothing" in run("teach", model, todo).err

    todo.write_text(guessed.replace("\tX\t", "\tDET\t", 1))
    assert "may hold your corrections" in run("annotate", model, "-o", todo).err
    assert "not annotated yet: 4" in run("teach", model, todo).err
    stored = pl.read_parquet(model / "lessons" / "sentences.parquet")
    assert (stored["tags"].count(), stored["relations"].count(), stored["lemmas"].count()) == (
        1,
        0,
        0,
    )
    assert stored["heads"].max() < -1000  # The grammar's own guesses are no lesson.


def test_guesses_come_from_the_taught_parser(taught, tmp_path):
    rows = taught.annotate(pick=3, output=tmp_path / "todo.conllu")
    assert rows.filter(relation="root")["tag"].to_list() == ["VERB"] * 3
    assert_valid(tmp_path / "todo.conllu")


def test_lessons_outlast_add_and_learn(taught, folder, tmp_path):
    model = wordstitch.load(shutil.copytree(taught.path, tmp_path / "model"))
    model.add(["The grey heron eats the stock."])
    assert model.count('[word="heron" & relation="nsubj"]') == 1
    assert model.count("stock", sense="fodder", near="heron") == 1
    again = wordstitch.learn(model.path, tmp_path / "again", dim=10, parts="vectors")
    assert again.count('[tag="ADJ"]') == model.count(ADJECTIVES)
    again.export("lessons", tmp_path / "out")
    for name in ("a.conllu", "s.csv", "l.csv"):
        assert (tmp_path / "out" / name).read_bytes() == (folder / name).read_bytes()


def test_a_lesson_of_lemmas_leaves_the_parser_as_it_is(taught, write, tmp_path, monkeypatch):
    monkeypatch.setitem(stages.STAGES, "taught", None)
    taught.teach(write("more.csv", "word,lemma\nloads,load"), output=tmp_path / "new")
    assert_same_arrays(taught, wordstitch.load(tmp_path / "new"))


def test_force_does_not_take_the_lessons_with_it(small, write, learn):
    small.teach(write("l.csv", LEMMAS))
    with pytest.warns(WordstitchWarning, match="earlier-lessons"):
        fresh = learn(documents(9), small.path, force=True)
    assert "lessons" not in fresh.info()["parts"]
    assert (small.path / "earlier-lessons" / "l.csv").read_text() == LEMMAS


def test_a_failed_run_changes_nothing(small, write, monkeypatch):
    small.teach(write("l.csv", LEMMAS))
    before = contents(small.path)
    with pytest.raises(InputError, match=r"bad\.csv, line 3"):
        small.teach(write("a.conllu", treebank(3, 1)), write("bad.csv", LEMMAS[:20] + "eats,ate"))
    with pytest.raises(ModelError, match="exists"):
        wordstitch.load(STORED / "format-1" / "model").teach(
            write("l.csv", LEMMAS), output=small.path
        )
    monkeypatch.setitem(stages.STAGES, "taught", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        small.teach(write("a.conllu", treebank(3, 1)))
    assert contents(small.path) == before
    assert not list(small.path.parent.glob(".small*"))
    assert small.count("{eat}") == small.count("eats|chews")


@needs_posix
def test_a_killed_run_loses_no_lesson(small, write):
    small.teach(write("l.csv", LEMMAS))
    script = """
        import os, sys, wordstitch
        from wordstitch.store import replacing
        move = replacing._move
        def move_then_die(source, target):
            move(source, target)
            if target.parent.name == "lessons":
                os.kill(os.getpid(), 9)
        replacing._move = move_then_die
        wordstitch.load(sys.argv[1]).teach(sys.argv[2])
    """
    more = write("more.csv", "word,lemma\nloads,load")
    assert run_script(script, small.path, more).returncode == -signal.SIGKILL
    files = wordstitch.load(small.path).info(verify=True)["lessons"]["files"]
    assert [file["name"] for file in files] == ["l.csv", "more.csv"]


def test_a_model_of_the_released_format_can_be_taught(folder, tmp_path):
    model = wordstitch.load(shutil.copytree(STORED / "format-1" / "model", tmp_path / "model"))
    model.teach(folder / "a.conllu")
    assert set(model.sketch("cow", top=0).filter(relation="nsubj-of")["word"]) == {"eats", "chews"}
    assert model.info(verify=True)["checksums"]


def test_the_report_and_the_explorer_show_a_taught_model(taught, run, tmp_path):
    assert run("report", taught.path, "stock", "-o", tmp_path / "a.html").status == 0
    page = (tmp_path / "a.html").read_text()
    assert "fodder" in page
    assert "object of (dobj-of)" in page
    visit = Visit(Explorer(taught), "/try", {"text": "The cow eats the stock."})
    chart = sentence_page(visit).panels[0].content()[0].chart
    assert all(f">{label}<" in chart for label in ("NOUN", "nsubj", "fodder"))
