"""`add` skips known documents and replaces edited ones, and equals learning the result afresh."""

import random
import shutil
from pathlib import Path

import polars as pl
import pytest
from support import assert_same_arrays, corpus_of, reported

import wordstitch
from wordstitch import InputError

STORED = Path(__file__).parents[1] / "release/stored"
CONTRACTION = (
    "# newdoc id = {0}\n1-2\tzum\t_\t_\t_\t_\t_\t_\t_\t_\n1\tzu\tzu\tADP\t_\t_\t3\tcase\t_\t_\n"
    "2\tdem\tder\tDET\t_\t_\t3\tdet\t_\t_\n3\t{0}\t{1}\tNOUN\t_\t_\t0\troot\t_\t_\n\n"
)


def make_text(seed, word_count=30):
    rng = random.Random(seed)
    return " ".join(f"w{rng.randrange(60)}" for _ in range(word_count)) + "."


def edit_text(text):
    return "edited " + text.split(" ", 1)[1]


def write_table(write, name, rows):
    return write(name, pl.DataFrame(rows).write_csv())


def get_counts(added=0, replaced=0, skipped=0):
    return {"added": added, "replaced": replaced, "skipped": skipped}


def list_texts(model):
    corpus = corpus_of(model)
    return [*map(corpus.quote, corpus.documents[:-1], corpus.documents[1:], strict=True)]


def assert_same_corpus(model, expected):
    assert_same_arrays(model, expected)
    assert model.documents().equals(expected.documents())
    assert list_texts(model) == list_texts(expected)
    assert model.info()["fingerprint"] == expected.info()["fingerprint"]


@pytest.mark.slow
@pytest.mark.parametrize("id_style", ["none", "names", "row numbers"])
@pytest.mark.parametrize("seed", range(4))
def test_add_of_a_revised_table_equals_learning_it_afresh(
    learn, write, monkeypatch, id_style, seed
):
    monkeypatch.setattr("wordstitch.corpus.text_blocks.BLOCK_TOKENS", 50)
    monkeypatch.setattr("wordstitch.corpus.build.packing.BLOCK_TOKENS", 50)
    rng = random.Random(seed)

    def write_rows(rows):
        ids = {"names": [row["name"] for row in rows], "row numbers": range(len(rows))}
        columns = {"id": ids[id_style]} if id_style in ids else {}
        return write_table(
            write, "a.csv", columns | {n: [r[n] for r in rows] for n in ("year", "text")}
        )

    def make_row(number):
        text = make_text(f"{seed} {number}", rng.choice([12, 30, 130]))
        return {"name": f"n{number}x", "year": 1800 + number, "text": text}

    rows = [*map(make_row, range(20))]
    model = learn(write_rows(rows), dim=4)
    first, second, third = rng.sample(rows, 3)
    first["text"], second["year"] = edit_text(first["text"]), 1999
    third["text"] += " " + make_text(seed)
    for number in range(20, 24):
        rows.insert(rng.randrange(len(rows) + 1), make_row(number))
    counts = model.add(table := write_rows(rows))
    assert_same_corpus(model, learn(table, dim=4))
    assert counts == get_counts(4, 3, 17)


@pytest.mark.slow
def test_add_of_a_grown_table_under_another_name_counts_each_row_once(learn, write, run, tmp_path):
    rows = [{"id": number, "text": f"The ferry {make_text(number)}"} for number in range(3)]
    learn(write_table(write, "before.csv", rows[:2]), tmp_path / "model")
    outcome = run("add", tmp_path / "model", table := write_table(write, "after.csv", rows))
    assert "Added 1 document, replaced 0, skipped 2." in outcome.err
    assert_same_arrays(wordstitch.load(tmp_path / "model"), learn(table))


@pytest.mark.slow
@pytest.mark.parametrize("file_count", [3, 12])
def test_add_of_a_directory_with_an_edited_and_a_new_file_equals_learning_it(
    learn, write, file_count
):
    texts = {
        f"in/{n:02}.txt": f"{make_text(n)} com-\nmittee\n\n{make_text(-n - 1)}"
        for n in range(file_count)
    }
    files = [write(name, text) for name, text in texts.items()]
    directory = files[0].parent
    model = learn(directory)
    write("in/01.txt", edit_text(texts["in/01.txt"]))
    write("in/00b.txt", f"{make_text(99)} committee")
    assert model.add(directory) == get_counts(1, 1, file_count - 1)
    assert_same_corpus(model, learn(directory))


@pytest.mark.slow
@pytest.mark.parametrize("revise", [str.upper, lambda text: text.replace("left", "lift")])
def test_add_of_one_short_edited_file_replaces_it_under_its_stored_name(learn, write, revise):
    files = [write(f"in/{name}/a.txt", f"The {name} ferry left.") for name in ("red", "old")]
    model = learn(directory := files[0].parents[1], documents="file")
    files[0].write_text(revise(files[0].read_text()))
    assert model.add(files[0]) == get_counts(replaced=1)
    assert model.documents().equals(learn(directory, documents="file").documents())
    assert list_texts(model) == ["The old ferry left.", files[0].read_text()]


def test_add_of_an_unrelated_file_with_the_same_name_replaces_nothing(learn, write):
    model = learn(write("2025/notes.txt", make_text(1)))
    assert model.add(write("2026/notes.txt", make_text(2))) == get_counts(added=1)
    assert list_texts(model) == [make_text(1), make_text(2)]


def test_add_replaces_by_a_given_id_whatever_the_text_and_inherits_absent_columns(learn, write):
    rows = [{"id": name, "year": 1850, "who": name * 2, "text": make_text(name)} for name in "abc"]
    model = learn(write_table(write, "all.csv", rows))
    correction = write_table(write, "fix.csv", [{"id": "b", "text": "Quite another text."}])
    assert model.add(correction) == get_counts(replaced=1)
    assert list_texts(model) == [make_text("a"), "Quite another text.", make_text("c")]
    assert model.documents().select("id", "year", "who").row(1) == ("b", 1850, "bb")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["2025/data.csv", "2026/other.csv"])
@pytest.mark.parametrize(
    "ids", [[1, 2, 3, 4, 5], [1, 2, 4, 5, 7], [4, 0, 3, 1, 2], [1, 2, 3, 1, 2]]
)
def test_add_of_another_table_that_numbers_its_rows_loses_nothing(learn, write, name, ids):
    tables = [
        [{"id": id_, "text": make_text(start + n)} for n, id_ in enumerate(table_ids)]
        for start, table_ids in ((0, range(1, 6)), (50, ids))
    ]
    model = learn(write_table(write, "data.csv", tables[0]))
    assert model.add(write_table(write, name, tables[1])) == get_counts(added=5)
    assert list_texts(model) == [row["text"] for table in tables for row in table]


@pytest.mark.slow
@pytest.mark.parametrize(
    "columns", [{}, {"id": ["c", "d", "e"]}, {"who": ["x", "x", "x"]}], ids=["short", "id", "field"]
)
def test_add_keeps_a_new_document_that_only_repeats_a_text(learn, write, columns):
    shared = make_text(0) if columns else "Yes."
    first = {"text": [shared, make_text(1), make_text(2)]} | {n: ["a", "b", "z"] for n in columns}
    second = {"text": [make_text(3), shared, make_text(4)]} | columns
    tables = [write_table(write, *table) for table in (("a.csv", first), ("b.csv", second))]
    model = learn(tables[0])
    assert model.add(tables[1]) == get_counts(added=3)
    assert_same_corpus(model, learn(tables))


def test_add_of_an_overlapping_export_keeps_and_reports_the_rows_that_it_lacks(learn, write):
    rows = [{"text": make_text(number)} for number in range(9)]
    model = learn(write_table(write, "export.csv", rows[:6]))
    assert model.add(write_table(write, "export.csv", rows[2:])) == get_counts(3, 0, 4)
    assert list_texts(model) == [row["text"] for row in rows]
    assert (
        reported(model, "noted")["documents that their file no longer holds, kept in the model"]
        == 2
    )


@pytest.mark.slow
def test_add_of_python_objects_skips_known_texts_and_replaces_by_id(learn):
    texts = [*map(make_text, range(4))]
    model = learn([texts[0], "", texts[1]])
    assert model.add(texts) == get_counts(2, 0, 2)
    assert list_texts(model) == texts
    model = learn([{"id": "a", "text": texts[0]}, {"id": "b", "text": texts[1]}])
    assert model.add([{"id": "a", "text": texts[2]}]) == get_counts(replaced=1)
    assert list_texts(model) == [texts[2], texts[1]]


@pytest.mark.slow
def test_add_without_the_metadata_keeps_its_fields_and_its_exclusions(learn, write):
    files = [write(f"in/{name}.txt", make_text(name)) for name in "abc"]
    table = write("about.csv", "file,year,author\na,1850,Eliot\nb,1851,Hardy\nc,1852,Ward\n")
    model = learn(files[0].parent, metadata=table, where="author!=Hardy")
    for text in (edit_text(make_text("a")), make_text("a")):
        files[0].write_text(text)
        assert model.add(files[0].parent) == get_counts(0, 1, 2)
        assert model.documents().select("year", "author").rows() == [
            (1850, "Eliot"),
            (1852, "Ward"),
        ]
    table.write_text("file,year,author\na,1850,Hardy\nb,1851,Eliot\nc,1900,Ward\n")
    model.add(files[0].parent, metadata=table)
    assert model.documents().select("id", "year").rows() == [("b.txt", 1851), ("c.txt", 1900)]


def test_add_matches_by_file_name_when_fields_drops_the_file_field(learn, write):
    model = learn(write("a/notes.txt", make_text(1)), fields="author")
    assert model.add(write("b/notes.txt", make_text(2))) == get_counts(added=1)


@pytest.mark.slow
def test_add_replaces_corrected_annotation_and_keeps_contractions_quotable(learn, write):
    path = write("a.conllu", CONTRACTION.format("Haus", "Hau") + CONTRACTION.format("Tor", "Tor"))
    model = learn(path)
    path.write_text(CONTRACTION.format("Haus", "Haus") + CONTRACTION.format("Tor", "Tor"))
    assert model.add(path) == get_counts(0, 1, 1)
    assert_same_corpus(model, learn(path))
    assert list_texts(model) == ["zum Haus", "zum Tor"]
    assert list_texts(learn(path, where="id=Tor")) == ["zum Tor"]


@pytest.mark.slow
def test_add_refuses_many_shared_ids_with_unrelated_texts_in_another_file(learn, write):
    tables = [[{"id": id_, "text": make_text(id_ + key)} for id_ in "abcde"] for key in "xy"]
    model = learn(write_table(write, "a.csv", tables[0]))
    with pytest.raises(InputError, match=r"5 documents of b\.csv.*name the file a\.csv"):
        model.add(write_table(write, "b.csv", tables[1]))
    assert model.add(write_table(write, "a.csv", tables[1])) == get_counts(replaced=5)


def test_add_keeps_two_files_that_each_call_their_document_the_first(learn, write):
    model = learn(write_table(write, "a.csv", [{"id": "doc1", "text": make_text(1)}]))
    table = write_table(write, "b.csv", [{"id": "doc1", "text": make_text(2)}])
    assert model.add(table) == get_counts(added=1)


def test_add_of_a_renumbered_table_keeps_its_deleted_row_and_repeats_none(learn, write):
    texts = [*map(make_text, range(9))]
    model = learn(write_table(write, "a.csv", {"id": range(8), "text": texts[:8]}))
    table = write_table(write, "a.csv", {"id": range(8), "text": texts[:5] + texts[6:]})
    assert model.add(table) == get_counts(1, 0, 7)
    assert list_texts(model) == texts


def test_add_of_other_short_rows_under_the_same_name_replaces_none(learn, write):
    waves = (
        ["Yes.", "I like it.", "No.", "Yes.", "Fine."],
        ["No.", "I hate it.", "Maybe.", "Yes.", "So."],
    )
    model = learn(write_table(write, "w1/answers.csv", {"text": waves[0]}))
    assert model.add(write_table(write, "w2/answers.csv", {"text": waves[1]})) == get_counts(5)


def test_add_keeps_a_near_copy_that_lies_beside_the_stored_file_of_its_name(learn, write):
    root = write("wills/1850/will.txt", make_text(1)).parents[1]
    model = learn(root)
    assert model.add(write("wills/1851/will.txt", edit_text(make_text(1)))) == get_counts(added=1)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.csv", "a_v2.csv"])
def test_add_replaces_rows_whose_fields_and_text_were_corrected(learn, write, name):
    rows = [{"year": 1850 + n, "author": "Elliot", "text": make_text(n)} for n in range(6)]
    model = learn(write_table(write, "a.csv", rows))
    rows = [row | {"author": "Eliot"} for row in rows]
    rows[2] |= {"year": 1900, "text": edit_text(rows[2]["text"])}
    table = write_table(write, name, rows)
    assert model.add(table) == get_counts(replaced=6)
    assert_same_corpus(model, learn(table))


def test_add_of_a_file_whose_copies_were_dropped_adds_nothing(learn, write):
    table = write_table(write, "a.csv", {"text": [make_text(1), edit_text(make_text(1))]})
    with pytest.raises(InputError, match="in the model already"):
        learn(table, repeats="drop").add(table)


def test_add_of_known_documents_alone_changes_nothing(learn, write):
    table = write_table(write, "a.csv", [{"text": make_text(number)} for number in range(3)])
    model = learn(table)
    with pytest.raises(InputError, match="every document is in the model already"):
        model.add(table)


@pytest.mark.slow
def test_add_replaces_a_document_of_a_released_model(tmp_path):
    model = wordstitch.load(shutil.copytree(STORED / "format-1/model", tmp_path / "model"))
    ids, texts = model.documents()["id"], list_texts(model)
    revised = [{"id": "d3", "text": "The zebu eats."}, {"id": "d4", "text": texts[4]}]
    assert model.add(revised) == get_counts(0, 1, 1)
    assert model.documents()["id"].equals(ids)
    assert list_texts(model) == [*texts[:3], "The zebu eats.", *texts[4:]]
