import json
import re
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from support import assert_same_arrays, corpus_of, reported, units
from xopen import xopen

from wordstitch import InputError
from wordstitch.readers import batching, conllu

ROWS = [
    {"id": "007", "date": "1861-03-04", "party": "NA", "text": 'One, "two".\nNone; three'},
    {"id": "null", "date": "1865", "party": "Whig", "text": "null"},
]
CSV = pl.DataFrame(ROWS).write_csv()
JSONL = "".join(json.dumps(row) + "\n" for row in ROWS)
TREEBANK = """\
# newdoc id = first
# date = 1999
# sent_id = 1
1-2\tZum\t_\t_\t_\t_\t_\t_\t_\t_
1\tZu\tzu\tADP\t_\t_\t3\tcase\t_\t_
2\tdem\tder\tDET\t_\t_\t3\tdet\t_\t_
3\tHaus\tHaus\tNOUN\t_\t_\t0\troot\t_\tSpaceAfter=No
3.1\tging\t_\t_\t_\t_\t_\t_\t_\t_
4\t.\t.\tPUNCT\t_\t_\t3\tpunct\t_\t_

1\tHäuser\tHaus\tNOUN\t_\t_\t0\troot\t_\t_

# newdoc id = second
1\t#\t_\tSYM\t_\t_\t2\tdep\t_\t_
2\tHäuser\tHaus\tNOUN\t_\t_\t0\troot\t_\t_
"""


def assert_holds_the_rows(model):
    assert units(model, "documents") == [
        ["one", ",", '"', "two", '"', ".", "none", ";", "three"],
        ["null"],
    ]
    assert model.documents().select("id", "year", "day", "party").rows() == [
        ("007", 1861, 4, "NA"),
        ("null", 1865, None, "Whig"),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.csv", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("a.csv", pl.DataFrame(ROWS).write_csv(separator=";")),
        ("A.CSV", CSV.replace("id,date,party,text", "ID, Date ,Party,TEXT")),
        ("a.csv", "My speeches,,,\n\n" + CSV + ",,,\n\n"),
        ("a.tsv", pl.DataFrame(ROWS).write_csv(separator="\t")),
        ("a.jsonl", JSONL),
        ("a.jsonl", "\ufeff" + JSONL.replace("\n", "\r\n\r\n")),
    ],
)
def test_tables_as_people_save_them(learn, write, name, content):
    assert_holds_the_rows(learn(write(name, content)))


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_compressed_files_whole_and_cut_short(learn, tmp_path, suffix):
    path = tmp_path / f"a.csv.{suffix}"
    with xopen(path, "wt", threads=0) as file:
        file.write(CSV)
    assert_holds_the_rows(learn(path))
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match=rf"a\.csv\.{suffix}"):
        learn(path)


@pytest.mark.slow
def test_parquet_frames_and_generators(learn, tmp_path):
    pl.DataFrame(ROWS).write_parquet(tmp_path / "a[1].parquet")
    frames = pl.DataFrame(ROWS), pl.LazyFrame(ROWS), pd.DataFrame(ROWS)
    for given in (tmp_path / "a[1].parquet", *frames, iter(ROWS)):
        assert_holds_the_rows(learn(given))


def test_texts_generators_and_token_lists_give_one_model(learn):
    lines = ["the cat sat", "a dog ran", "the dog sat down"]
    expected = learn([line.split() for line in lines])
    for given in (lines, (line for line in lines), map(str.split, lines)):
        assert_same_arrays(learn(given), expected)


def test_long_lines_and_fields(learn, write):
    assert learn(write("a.txt", "an apple " * 25_000)).info()["tokens"] == 50_000
    model = learn(write("a.csv", f'text\n"{"word " * 40_000}"\n{"x" * 200_000}\n'))
    assert list(map(len, units(model, "documents"))) == [40_000, 1]


def test_plain_tsv_keeps_its_quotation_marks(learn, write):
    model = learn(write("a.tsv", 'id\ttext\n1\t"Stop," he said\n2\tfine\n'))
    assert units(model) == [['"', "stop", ",", '"', "he", "said"], ["fine"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"caf\xe9", r"a\.txt.*--encoding"),
        ("a.txt", "some text".encode("utf-16-le"), r"a\.txt.*--encoding"),
        ("a.txt", "", r"a\.txt is empty"),
        ("a.csv", "date,text\n", r"a\.csv is empty"),
        ("a.csv", 'id,text\n1,ok\n2,"open\n3,lost\n', r"a\.csv, line 3.*quote"),
        ("a.csv", 'id,text\n1,"open\n2,"next one"\n', r"a\.csv, line 2.*quote"),
        ("a.csv", "id,text\n1,one, two\n", r"line 2: 3 fields"),
        ("a.csv", "id,body\n1,one\n", r"'text'.*body.*--text-field"),
        ("a.csv", "text,Text\na,b\n", r"two columns"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', r"a\.jsonl, line 2"),
        ("a.jsonl", '{"body": "a"}\n', r"'body'.*--text-field"),
        ("a.jsonl", '{"text": "a \\ud83d"}\n', r"a\.jsonl:1.*half"),
        ("a.json", '{\n"text": "a"\n}', r"JSON Lines"),
        ("a.parquet", "text", r"a\.parquet"),
        ("a.epub", "PK", r"not a text format"),
        ("a.conllu", "1\tword\n", r"line 1.*10"),
        ("a.conllu", TREEBANK.replace("\t3\tdet", "\t9\tdet"), r"line 6: HEAD"),
        ("a.conllu", TREEBANK.replace("\n\n1\tH", "\n1\tH"), r"line 10.*blank line"),
    ],
)
def test_bad_input_names_its_cause(learn, write, name, content, message):
    with pytest.raises(InputError, match=message):
        learn(write(name, content))


def test_mistakes_in_python_input(learn):
    with pytest.raises(InputError, match="look like sentences"):
        learn([["the cat sat"], ["a dog ran"]])
    with pytest.raises(InputError, match="Use Path"):
        learn([__file__])
    with pytest.raises(InputError, match="no file or folder"):
        learn("the cat sat on the mat " * 50)


def test_another_encoding(learn, write):
    assert "café" in learn(write("a.txt", b"un caf\xe9"), encoding="cp1252")


@pytest.mark.parametrize("chunk", [10, 1 << 22])
def test_conllu(learn, write, monkeypatch, chunk):
    monkeypatch.setattr(conllu, "_CHUNK_CHARACTERS", chunk)
    model = learn(write("a.conllu", TREEBANK))
    corpus = corpus_of(model)
    assert units(model) == [["zu", "dem", "haus", "."], ["häuser"], ["#", "häuser"]]
    assert model.documents().select("id", "year").rows() == [("first", 1999), ("second", None)]
    assert corpus.heads.tolist() == [2, 1, 0, -1, 0, 1, 0]
    ids, names = corpus.layers["relation"].ids, corpus.layers["relation"].names
    assert names.gather(ids[:3]).to_list() == ["case", "det", "root"]
    assert corpus.quote(0, 5) == "Zum Haus. Häuser"
    assert reported(model) == {"CoNLL-U empty nodes": 1}


def test_conllu_lemmas_and_phrases(learn, write):
    path = write("a.conllu", TREEBANK)
    assert units(learn(path, lemmas=True)) == [["zu", "der", "haus", "."], ["haus"], ["#", "haus"]]
    model = learn(path, phrases=write("phrases.txt", "dem haus"))
    assert units(model)[0] == ["zu", "dem haus", "."]
    assert corpus_of(model).heads.tolist()[:3] == [1, 0, -1]


def test_a_folder_with_dates_in_names_and_metadata(learn, write):
    write("in/1865-Lincoln.txt", "with malice toward none")
    write("in/1861-Lincoln.txt", "the better angels")
    write("in/sub/notes.txt", "some words here")
    for name in ["in/.DS_Store", "in/._a.txt", "in/scan.tiff"]:
        write(name, b"\xff\x00")
    write("in/empty.txt", "")
    table = write("in/about.csv", "File;Party\n1861-Lincoln;R\n1865-Lincoln.txt;U\nlost;X\n")
    model = learn(table.parent, date_field="file", metadata=table)
    assert model.documents().select("id", "year", "party").rows() == [
        ("1861-Lincoln.txt", 1861, "R"),
        ("1865-Lincoln.txt", 1865, "U"),
        ("sub/notes.txt", None, None),
    ]
    assert reported(model) == {
        "empty documents": 1,
        "files of unknown type; see --input-format": 1,
        "hidden files": 2,
        "metadata rows that match no document": 1,
    }
    assert reported(model, "noted") == {"documents without metadata": 1, "undated documents": 1}


def test_files_of_one_name_are_told_apart(learn, write):
    model = learn([write("old/a.txt", "a b"), write("new/a.txt", "b c")])
    assert model.documents()["file"].to_list() == ["old/a.txt", "new/a.txt"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "options", "unit", "count"),
    [
        ("One line.\nTwo lines.\n\n" * 30, {}, "paragraph", 30),
        ("One line.\nTwo lines.\n" * 30, {}, "block", 3),
        ("One line.\nTwo lines.\n\n" * 30, {"documents": "line"}, "line", 60),
        ("One line.\nTwo lines.\n\n" * 30, {"documents": "file"}, "file", 1),
        ("===\na b\n\nc\n===\n===\nd\n", {"doc_separator": "==="}, "given", 2),
    ],
)
def test_documents_in_plain_text(learn, write, text, options, unit, count):
    model = learn(write("a.txt", text), **options)
    assert (model.info()["document_unit"], model.info()["documents"]) == (unit, count)
    assert model.documents()["id"].n_unique() == count


@pytest.mark.slow
@pytest.mark.parametrize("pretokenized", [False, True])
def test_cutting_a_document_into_shards_changes_nothing(learn, monkeypatch, pretokenized):
    text = "".join(
        f"Mr. Smith of thé U.S. saw {number} ships.{' ' if number % 7 else chr(10) * 2}"
        for number in range(400)
    )
    text += "and on " * 2000
    whole = learn([text], pretokenized=pretokenized)
    monkeypatch.setattr(batching, "SHARD_CHARACTERS", 1500)
    monkeypatch.setattr(batching, "LONGEST_TOKEN", 1000)
    cut = learn([text], pretokenized=pretokenized)
    assert len(corpus_of(cut).part.array("block_tokens")) > 10
    assert_same_arrays(cut, whole)
    assert corpus_of(cut).quote(0, cut.info()["tokens"]) == text.strip()
    with pytest.raises(InputError, match=re.escape("past the limit")):
        learn(["x" * 5000])


def test_an_earlier_model_is_input(learn, topical_model):
    again = learn(Path(topical_model.path), dim=12, min_count=5)
    assert_same_arrays(again, topical_model, ignore=())
