import re

import pytest
from query.query_support import list_matches

import wordstitch
from wordstitch import OptionError
from wordstitch.web.visit import cql_word


@pytest.fixture(scope="module")
def model():
    text = "'Tis the civil war; 'tis 'twas. Rock 'n' roll <s> (meet me) at 10:30. He said: \"war\"."
    return wordstitch.learn([text], parts="vectors", dim=2)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("'war'", ["war", "war"]),
        ("‘war’", ["war", "war"]),
        ("'civil' 'w.r'", ["civil war"]),
        ("('the' | 'a') []? 'war'", ["the civil war"]),
        ("'ROCK'%c", ["Rock"]),
        ("'civil' within s", ["civil"]),
        ("'tis", ["'Tis", "'tis"]),
        ("'tis 'twas", ["'tis 'twas"]),
        ("rock 'n' roll", ["Rock 'n' roll"]),
        (r"\'n'", ["'n'"]),
        (r"\<s>", ["<s>"]),
        ("(meet me)", ["(meet me)"]),
        ("at 10:30", ["at 10:30"]),
        ('said: "war"', ['said: "war"']),
        ('"meet" []? "within|me"', ["meet me"]),
    ],
)
def test_query_is_read_as_cql_or_text(model, query, expected):
    assert list_matches(model, query) == expected


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ('1:"the" 2:"war"', "a label"),
        ("a:'the' b:[]", "a label"),
        ("'the' x:'war'", "a label"),
        ('(meet "civil" "war" -3 3)', "`meet`"),
        ("MU(meet 'civil' 'war' s)", "`meet`"),
        ('(union (meet "a" "b" -1 1) "c")', "`meet`"),
        ('(union "a" "b")', "`union`"),
        ('TAB "civil" "war"', "`TAB`"),
        ('[] "war" :: match.text_id="a"', "global constraint"),
        ("1:[] 2:[] & 1.tag = 2.tag", "global constraint"),
        ('"the" @"war"', "target marker"),
        ('<s/> containing "war"', "`containing`"),
        ('"war" !within <s/>', "`!within`"),
        ('"war" within p', "`within`"),
        ("'war' within <doc year=\"1900\"/>", "`within`"),
        ('<p> "the"', "a structure other than"),
        ("<s/>", "a whole structure"),
        ('"war"%l', "a flag other than"),
        ('"war"%cl', "a flag other than"),
        ('[word=="war"]', "a comparison other than"),
        ('[word contains "war"]', "feature-set"),
        ('"war" cut 5', "`cut`"),
        ('(?longest) "war"+', "matching strategy"),
        ('"the" [: word="war" :]', "look-ahead"),
        ('Wars = "war"', "named query"),
        ('/codist["war", pos]', "macro"),
        ('[ws("war", "a", "b")]', "function"),
    ],
)
def test_unsupported_cql_is_refused_by_name(model, query, name):
    with pytest.raises(OptionError, match=f"{re.escape(name)}.* is not supported"):
        model.count(query)


@pytest.mark.parametrize("query", ["<s> the", "war </s>", "<s>", "war within <s/>"])
def test_boundary_in_plain_query_is_not_searched_as_text(model, query):
    with pytest.raises(OptionError, match="cannot be read"):
        model.count(query)


@pytest.mark.parametrize("keep_case", [False, True])
def test_query_built_from_type_matches_its_count(learn, keep_case):
    tokens = r"""Bill bill BILL 'war' war <s> <num> a:"b" %c \W İ ß ss é e ǅ iPhone l'a l' a"""
    model = learn([tokens.split()] * 2, keep_case=keep_case, dim=2)
    for word, count, _ in model.words("[]").iter_rows():
        assert model.count(word) == model.count(f"[{cql_word(word)}]") == count, word
    assert model.count("<num> *") == 2
