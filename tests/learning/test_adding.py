import json

import pytest
from support import assert_same_arrays, corpus_of, reported, topical_documents

import wordstitch
from wordstitch import InputError, OptionError

TREEBANK = "1\tCows\tcow\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\teat\teat\tVERB\t_\t_\t0\troot\t_\t_\n\n"


def assert_same_model(first, second):
    assert_same_arrays(first, second)
    assert first.documents().equals(second.documents())
    assert first.info() == second.info()
    size = first.info()["tokens"]
    assert corpus_of(first).quote(0, size).split() == corpus_of(second).quote(0, size).split()


def test_adding_equals_learning_at_once_without_the_old_files(learn, write, run, tmp_path):
    documents = [{"body": row.pop("text")} | row for row in topical_documents()]
    rare = {"body": "A heron, a heron, a heron.", "date": "n.d."}
    old, new = (
        write(name, "\n".join(map(json.dumps, [*rows, rare])))
        for name, rows in (("old.jsonl", documents[:50]), ("new.jsonl", documents[50:]))
    )
    options = {"text_field": "body", "min_count": 5, "seed": 3, "phrases": write("p", "the cow")}
    at_once = learn([old, new], **options)
    assert "heron" not in learn(old, tmp_path / "model", **options)
    old.unlink()
    assert run("add", tmp_path / "model", new).status == 0
    grown = wordstitch.load(tmp_path / "model")
    assert "heron" in grown
    assert_same_model(grown, at_once)


def test_defaults_and_documents_follow_the_growing_corpus(learn, write):
    text = "\n\n".join(row["text"] for row in topical_documents(30))
    files = [write(f"{number}.txt", f"{text} w{number}") for number in range(10)]
    model = learn(files[0])
    assert (model.info()["document_unit"], model.info()["documents"]) == ("paragraph", 30)
    model.add(files[1:2])
    assert_same_model(model, learn(files[:2]))
    model.add(files[2:])
    assert (model.info()["document_unit"], model.info()["documents"]) == ("file", 10)
    assert model.info()["vectors"]["options"]["min_count"] == 2
    assert_same_model(model, learn(files))


def test_columns_that_only_some_input_has(learn, write):
    files = [write("a.txt", "cows eat hay"), write("b.conllu", TREEBANK), write("c.txt", "a cow")]
    model = learn(files[:2])
    assert_same_model(learn([model.path, files[2]]), learn(files))
    assert corpus_of(model).layers["tag"].ids.tolist() == [-1, -1, -1, 0, 1]


def test_text_given_twice_is_noticed(learn, write):
    first = write("in/a.txt", "cows eat hay")
    model = learn(first.parent)
    for again in (first, write("copy.txt", "cows eat hay"), ["cows eat hay"]):
        with pytest.raises(InputError, match="already"):
            model.add(again)
    write("in/b.txt", "goats eat grass")
    model.add(first.parent)
    assert model.info()["tokens"] == 6
    assert reported(model) == {"documents that are in the model already": 1}


def test_adding_cannot_change_how_the_model_learns(learn):
    with pytest.raises(OptionError, match="dim"):
        learn(["a b"]).add(["b c"], dim=3)


@pytest.mark.slow
def test_a_typed_option_wins_even_if_it_is_the_default(learn, write, run, tmp_path):
    rows = [{"body": row["text"] + " Café."} for row in topical_documents(220)]
    text = "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    old, path = write("old.jsonl", text.encode("cp1252")), tmp_path / "model"
    learn(old, path, encoding="cp1252", text_field="body", parts="grammar", dim=4)
    new, typed = write("new.csv", "text\nso naïve"), ("--encoding=utf-8", "--text-field=text")
    assert "\tnaïve\t" in run("parse", path, new, *typed).out
    assert run("embed", path, new, "-o", tmp_path / "e.npy", *typed).status == 0
    assert (tmp_path / "e.tokens.txt").read_bytes() == "so\nnaïve\n".encode()
    for command in ("parse", "add"):
        outcome = run(command, path, new, typed[1])
        assert (outcome.status, "Reading as cp1252" in outcome.err) == (2, True)
    assert "\tnaïve\t" in run("parse", path, write("a.txt", "so naïve".encode("cp1252"))).out
    assert run("add", path, new, *typed).status == 0
    assert wordstitch.load(path).count("naïve") == 1


@pytest.mark.slow
def test_add_refuses_a_file_that_may_need_the_columns_of_earlier_ones(learn, write):
    model = learn(write("a.vrt", "cows\tcow\tNOUN\neat\teat\tVERB\n"), columns="word,lemma,tag")
    new = write("b.vrt", "goats\tgoat\tNOUN\n")
    with pytest.raises(InputError, match="--columns word,lemma,tag"):
        model.add(new)
    model.add(new, columns="word,lemma,tag")
    model.add(write("c.txt", "plain text"))
    assert model.count('[lemma="goat"]') == 1


def test_a_typed_division_replaces_the_models_own(learn, write, run):
    path = (model := learn(write("a.txt", "a b\n==\nb c"), doc_separator="==")).path
    model._close()
    assert run("add", path, write("b.txt", "c d\nd e\ne f"), "--documents", "line").status == 0
    assert wordstitch.load(path).info()["documents"] == 5


def test_a_typed_option_that_cannot_apply_is_refused(learn, run, tmp_path):
    model = learn(["1 a 2 b"], numbers="merge")
    again = "learn", model.path, "-o", tmp_path / "new", "--parts=vectors", "--numbers"
    assert "--numbers cannot apply" in run(*again, "keep").err
    assert run(*again, "merge").status == 0


def test_a_language_is_the_same_under_any_of_its_codes(learn):
    model = learn(["ılık bir gün"], language="tur")
    assert learn(model.path, language="tur").info()["tokenizer"]["language"] == "tr"
