import pytest
from support import assert_same_arrays, reported

import wordstitch
from wordstitch import OptionError, WordstitchWarning
from wordstitch.web.explorer import Explorer

FIELDS = ["id", "author", "gender", "date", "pages"]
BOOKS = [
    ("a", "Dickens, Charles", "M", "1850-03-01", "90"),
    ("b", "Brontë, Anne", "F", "1848", "400"),
    ("c", "Eliot", "f", "1871-12", "1000"),
    ("d", "Hardy", "M", "1891", "NA"),
    ("e", None, None, None, None),
]
ROWS = [
    dict(zip(FIELDS, book, strict=True), text=f"The {book[0]}x ran. It {book[0]}y hid.")
    for book in BOOKS
]


@pytest.fixture(scope="module")
def books():
    return wordstitch.learn(ROWS, parts="vectors", dim=2)


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("gender=F", "bc"),
        (" Gender = f ", "bc"),
        ("gender!=F", "ade"),
        ("gender=", "e"),
        ("author=Eliot,Hardy", "cd"),
        ("author=Dickens, Charles", "a"),
        ('author="Dickens, Charles",Hardy', "ad"),
        ("author=Bronte\u0308*", "b"),
        ("year=1848..1850", "ab"),
        ("year=1871..", "cd"),
        ("year=1848,1880..1900", "bd"),
        ("pages=100..1000", "bc"),
        ("date=1850-02..1871", "ac"),
        ("date=1848-06..", "acd"),
        (["gender=M", "year=..1860"], "a"),
    ],
)
def test_conditions_choose_documents(books, where, ids):
    assert "".join(books.lines("the", where=where)["document"]) == ids


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("gendr=F", "Did you mean 'gender'"),
        ("author!=Dickens", "Did you mean 'Dickens, Charles'"),
        ("author=Elliot", "Did you mean 'Eliot'"),
        ("gender=X", "Its values are F, M, f"),
        ("year=1700..1710", "run from 1848 to 1891"),
        ("year=1900..1800", "ends before"),
        ("year>=1900", r"year=1900\.\."),
        (["gender=F", "gender=M"], "gender=F has 2; gender=M has 2"),
        ({"gender": "F"}, "must be of type str"),
    ],
)
def test_a_condition_that_cannot_be_meant_names_the_near_ones(books, where, message):
    with pytest.raises(OptionError, match=message):
        books.lines("the", where=where)


def test_a_model_of_a_subcorpus_is_that_of_its_documents_alone(books, learn):
    alone = learn(ROWS[1:3], dim=2)
    for source in (ROWS, books.path):
        chosen = learn(source, where="gender=F", dim=2)
        assert_same_arrays(chosen, alone)
        assert chosen.lines("*", top=0).equals(alone.lines("*", top=0))
        assert reported(chosen) == {"documents that --where leaves out": 3}
        assert chosen.info()["fingerprint"] != books.info()["fingerprint"]


def test_added_text_meets_the_same_conditions(learn, run, write, tmp_path):
    table = write("books.csv", "id,author,text\nx,Eliot,One two.\ny,Hardy,Two three.\n")
    flags = "--where", "author!=Hardy", "--parts", "vectors", "-o", tmp_path / "model"
    assert "author!=Hardy" in run("learn", table, *flags).err
    model = wordstitch.load(tmp_path / "model")
    model.add(ROWS[:1])
    model.add(ROWS[2:4])
    with pytest.raises(wordstitch.InputError, match="no new document meets"):
        model.add(ROWS[3:4])
    assert model.documents()["author"].to_list() == ["Eliot", "Dickens, Charles", "Eliot"]


@pytest.fixture(scope="module")
def spellings():
    names = ["Zoë Day", "zoe\u0308\u00a0day", " ZOË  DAY", "Zoë Day", "Bob", "Bob", "\u00a0"]
    copies = ["1,500", "2000", "12,000", "900", "2,5", "1\u202f200.5", "0,500"]
    rows = [
        {"id": "abcdefg"[n], "name": name, "copies": count, "text": f"The {'x' * (n + 1)} ran."}
        for n, (name, count) in enumerate(zip(names, copies, strict=True))
    ]
    return wordstitch.learn(rows, parts="vectors", dim=2)


@pytest.mark.parametrize("typed", ["Zoë Day", "zoe\u0308\u00a0DAY"])
def test_field_values_compare_equally_in_every_option(spellings, typed):
    assert spellings.count("the", where=f"name={typed}") == 4
    assert spellings.count("the", by="name", groups=typed) == 4
    groups = spellings.periods(by="name", groups=f"{typed},bob")
    assert groups["period", "documents"].rows() == [("Zoë Day", 4), ("Bob", 2)]
    assert spellings.periods(by="name")["period"].to_list() == ["Bob", "Zoë Day"]
    assert Explorer(spellings).values("name")["documents"].to_list() == [2, 4]
    assert spellings.frequency("the", where=f"name={typed}", unit="name")["low"][0] is None


@pytest.mark.parametrize(
    ("condition", "expected"),
    [("1000..", "abcf"), ("1,000..2,000", "abf"), ("900,2000..", "bcd"), ("..1 300", "df")],
)
def test_range_reads_thousands_separators_and_counts_other_values(spellings, condition, expected):
    with pytest.warns(WordstitchWarning, match="2 documents whose value is not a number"):
        assert "".join(spellings.lines("the", where=f"copies={condition}")["document"]) == expected
