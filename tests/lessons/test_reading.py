"""Reading lessons and laying them over each other, without any training."""

import gzip
import re
import warnings

import polars as pl
import pytest
from support import corpus_of

from wordstitch import InputError, OptionError, WordstitchWarning
from wordstitch.lessons.exporting import export_lessons
from wordstitch.lessons.lessons import Lessons
from wordstitch.lessons.merging import merge_lessons
from wordstitch.lessons.reading import read_lessons
from wordstitch.text.passage import NO_HEAD

COW = "The/DET/2/det cow/NOUN/3/nsubj eats/VERB/0/root"
SHIP = "The/DET/2/det ship/NOUN/3/nsubj loads/VERB/0/root"


def conllu(words, name=None):
    """A sentence from `form/tag/head/relation` for each word; what is left out is `_`."""
    lines = [f"# sent_id = {name}"] * bool(name)
    for number, word in enumerate(words.split(), 1):
        form, tag, head, relation = [*word.split("/"), "_", "_", "_"][:4]
        lines.append(f"{number}\t{form}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_")
    return "\n".join(lines) + "\n\n"


@pytest.fixture
def give(topical_model, write):
    """Reads files of the given names and contents. Returns the lessons and the warnings."""
    corpus = corpus_of(topical_model)

    def give_files(files, earlier=None):
        paths = [write(name, content) for name, content in files.items()]
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", WordstitchWarning)
            lessons = merge_lessons(earlier or Lessons(), read_lessons(paths, corpus))
        return lessons, "\n".join(str(one.message) for one in caught)

    return give_files


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "word,tag\ncow,živo\nThe,article\n"),
        ("a.csv", "\ufeffWord; Tag ;note\r\ncow;živo;x\r\nThe ;article;\r\n"),
        ("a.txt", "tag, word\nživo, cow\narticle, The"),
        ("a.tsv.gz", gzip.compress("word\ttag\ncow\tživo\nThe\tarticle\n".encode())),
        ("a.json", '[{"word": "cow", "tag": "živo"}, {"word": "The", "tag": "article"}]'),
    ],
    ids=["csv", "semicolons", "txt", "gzip", "json"],
)
def test_a_table_is_read_however_it_was_saved(give, name, content):
    lessons, _ = give({name: content})
    assert lessons.rows["tags"]["word", "tag"].rows() == [("cow", "živo"), ("the", "article")]
    assert lessons.files == [(name, content if isinstance(content, bytes) else content.encode())]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_and_not_guessed(give, encoding):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        give({"a.csv": "word,tag\ncow,živo\n".encode(encoding)})


def test_a_workbook_teaches_with_each_sheet(give, tmp_path):
    import xlsxwriter

    with xlsxwriter.Workbook(tmp_path / "made.xlsx") as book:
        pl.DataFrame({"word": ["cow"], "tag": ["N"], "lemma": ["Kine"]}).write_excel(book, "one")
        pl.DataFrame({"word": ["ship"], "sense": [1], "text": ["coal"]}).write_excel(book, "two")
    lessons, _ = give({"a.xlsx": (tmp_path / "made.xlsx").read_bytes()})
    assert lessons.rows["tags"].rows() == [(0, "one:2", "cow", "N", False)]
    assert lessons.rows["lemmas"].rows() == [(0, "one:2", "cow", "kine", False)]
    assert lessons.rows["senses"].rows() == [(0, "two:2", "ship", "1", "coal", False)]


def test_any_column_of_conllu_may_be_blank(give):
    text = conllu("The cow/NOUN eats/_/0") + conllu("The goat chews")
    lessons, said = give({"a.txt": text})
    assert lessons.rows["sentences"]["form", "tags", "heads"].rows() == [
        ("The", None, NO_HEAD),
        ("cow", "NOUN", NO_HEAD),
        ("eats", None, 0),
    ]
    assert "sentences that are not annotated yet: 1 (a.txt:5)" in said


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "word,lemma\neats,eat\ncow,cow\nEats,ate", r"line 4: 'eats' .*'ate'.*line 2\."),
        ("a.csv", "word,sense,text\ncow,a,hay\ncow,b,hay", r"line 3: this text of 'cow'.*line 2"),
        ("a.csv", "word,sense,text\ncow,a,hay\nshipp,b,coal", r"line 3: 'shipp' .* mean 'ship'"),
        ("a.csv", "word,sense\ncow,a", r"line 2: this row has a sense but no text"),
        ("a.csv", "word,sense,text\ncow,doubtful,hay", r"line 2: 'doubtful' marks"),
        ("a.csv", "word,tag\ncow,N\n,V", r"line 3: this row has a tag but no word"),
        ("a.csv", "word,tag\nzebra,N", r"line 2: 'zebra' is not in the corpus"),
        ("a.csv", "cow,N\neats,V", r"has no column 'word'"),
        ("a.csv", "word,pos\ncow,N", r"gives no tag, lemma or sense"),
        ("a.csv", "", r"is empty"),
        ("a.pdf", "%PDF", r"neither CoNLL-U nor a table"),
        ("a.conllu", "# nothing\n", r"holds no sentence"),
        ("a.conllu", conllu("The cow"), r"teaches nothing"),
        ("a.conllu", conllu("The/_/2 cow/_/2"), r"line 2: this word is its own HEAD"),
        ("a.conllu", conllu("The/_/2 cow/_/3 eats/_/2"), r"line 2: following HEAD"),
        ("a.conllu", conllu("The/_/9"), r"line 1: HEAD must be"),
        (
            "a.conllu",
            conllu(COW, "s") + conllu(COW.replace("NOUN", "ADJ"), "s"),
            r"line 8: 'cow' has another UPOS .* line 3",
        ),
    ],
)
def test_a_fault_names_its_file_and_line(give, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        give({name: content})


def test_tables_given_together_have_to_agree(give):
    with pytest.raises(InputError, match=r"b\.csv, line 2.*a\.csv, line 2"):
        give({"a.csv": "word,lemma\neats,eat", "b.csv": "word,lemma\neats,ate"})


def test_what_is_doubtful_is_kept_and_named(give):
    lessons, said = give({"a.csv": "word,tag\nsigns,N\nzebra,N\nsigns,V\ncow,\n"})
    assert lessons.rows["tags"]["word"].to_list() == ["signs", "zebra", "signs"]
    assert "'zebra' (line 3)" in said
    assert "a.csv, line 4: 'signs' has the tag 'V', but 'N' in " in said
    assert "rows with no tag, lemma or sense: 1 (a.csv:5)" in said

    lessons, said = give({"a.conllu": conllu("A/DET zebra/NOUN") + conllu("A/DET zebra/ADJ")})
    assert lessons.in_force(0)["sentences"] == 2
    assert "'zebra' (line 2)" in said
    assert "line 5: 'zebra' has another UPOS than in the same sentence at line 2" in said


def test_a_later_partial_lesson_keeps_the_columns_that_it_leaves_blank(give):
    first, _ = give({"a.conllu": conllu(COW)})
    tags = re.sub(
        r"(?m)^(\d+\t[^\t]+)\t[^\t]+\t([^\t]+)\t.*", r"\1\t_\t\2" + r"\t_" * 6, conllu(COW)
    )
    both, _ = give({"b.conllu": tags.replace("NOUN", "PROPN")}, first)
    old, new = both.rows["sentences"].partition_by("lesson")
    assert old.drop("tags").equals(first.rows["sentences"].drop("tags"))
    assert (old["tags"].count(), "PROPN" in new["tags"]) == (0, True)


def test_a_corrected_sentence_replaces_its_earlier_self(give):
    first, _ = give({"todo.conllu": conllu(COW, "1") + conllu(SHIP, "pick-7-0123abcd")})
    recut = "The/DET/3/det c/X/3/dep ow/NOUN/0/root eats/VERB/3/acl"
    second, said = give({"todo.conllu": conllu(recut, "9")}, first)
    assert " ".join(second.rows["sentences"]["form"]) == "The ship loads The c ow eats"
    assert "replaces 1 sentence taught before, such as that of todo.conllu, line 2" in said

    retyped = conllu(SHIP.replace("ship", "barge"), "pick-7-0123abcd")
    third, _ = give({"other.conllu": retyped + conllu("Goat/NOUN", "9")}, second)
    assert " ".join(third.rows["sentences"]["form"]) == "The c ow eats The barge loads Goat"
    assert len(third.files) == 3


def test_tags_and_heads_may_come_in_separate_files(give):
    lessons, said = give({"a.conllu": conllu("The/D cow/N"), "b.conllu": conllu("The/_/2 cow/_/0")})
    assert (len(lessons.rows["sentences"]), said) == (4, "")


def test_a_later_row_counts_and_a_new_version_takes_rows_back(give):
    first, _ = give({"a.csv": "word,tag\ncow,N\neats,N\nthe,D"})
    second, said = give({"b.csv": "word,tag\neats,V"}, first)
    assert second.rows["tags"]["word", "tag"].rows() == [("cow", "N"), ("the", "D"), ("eats", "V")]
    assert "b.csv, line 2: 'eats' has the tag 'V', but 'N' in a.csv, line 3" in said

    third, said = give({"a.csv": "word,tag\ncow,N"}, second)
    assert third.rows["tags"]["word"].to_list() == ["eats", "cow"]
    assert "replaces the tags of the a.csv taught before" in said

    unrelated, _ = give({"a.csv": "word,tag\nship,N"}, third)
    assert unrelated.rows["tags"]["word"].to_list() == ["eats", "cow", "ship"]


def test_the_same_file_twice_changes_nothing(give):
    files = {"a.csv": "word,tag\ncow,N", "a.conllu": conllu(COW)}
    first, _ = give(files)
    second, said = give(files, first)
    assert (second.files, said) == (first.files, "")
    assert all(second.rows[kind].equals(rows) for kind, rows in first.rows.items())


def test_an_export_holds_every_file_and_replaces_none(give, tmp_path):
    versions = [conllu(COW), conllu(SHIP), conllu(COW.replace("NOUN", "PROPN"))]
    lessons = None
    for text in versions:
        lessons, _ = give({"todo.conllu": text}, lessons)
    export_lessons(lessons, tmp_path / "out")
    export_lessons(lessons, tmp_path / "out")
    names = ["replaced/todo.conllu", "todo.conllu", "todo_2.conllu"]
    assert [(tmp_path / "out" / name).read_text() for name in names] == versions

    (tmp_path / "out" / "todo.conllu").write_text("later work")
    with pytest.raises(OptionError, match="later corrections"):
        export_lessons(lessons, tmp_path / "out")
    assert (tmp_path / "out" / "todo.conllu").read_text() == "later work"
