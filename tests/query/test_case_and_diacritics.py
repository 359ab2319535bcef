import random
import re

import pytest
from query.query_support import CASES_DIRECTORY, list_matches, list_warnings
from release.samples import STORED

import wordstitch
from wordstitch import UnknownWordError

FORMS = "US us Us May may MAY McKinley Mckinley MCKINLEY iPhone IPhone A a École ÉCOLE école 3D -"


@pytest.fixture(scope="module")
def tokens():
    return random.Random(0).choices(FORMS.split(), k=20_000)  # Two blocks of text.


@pytest.fixture(scope="module", params=[False, True], ids=["lower_case", "keep_case"])
def model(request, tokens):
    sentences = [tokens[start : start + 10] for start in range(0, len(tokens), 10)]
    return wordstitch.learn(sentences, parts="vectors", dim=2, keep_case=request.param)


def list_positions(model, query):
    return model.lines(query, top=0, span=0)["position"].to_list()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("value", "python_regex"),
    [
        *((value, value) for value in ("US", "May", "McKinley", "iPhone", "A", "École", "3D")),
        *((value, value) for value in ("Mc[A-Z].*", "US|may", "[A-Z][^a-z]+", "[^A-Z]+", "i.*P.*")),
        (r"\p{Lu}+", "[A-ZÉ]+"),
        (r"\p{Ll}+", "[a-zé]+"),
        (r"\P{Lu}+", "[^A-ZÉ]+"),
        (r"[[:upper:]]\w", r"[A-Z]\w"),
        (r"\u00c9cole", "École"),
        ("(?-i)us", "us"),
    ],
)
def test_value_with_capital_matches_by_case(model, tokens, value, python_regex):
    expected = [index for index, token in enumerate(tokens) if re.fullmatch(python_regex, token)]
    assert list_positions(model, f'[word="{value}"]') == expected != []
    assert model.count(f'[word!="{value}"]') == len(tokens) - len(expected)


@pytest.mark.parametrize("value", ["us", "US", "mc.*", "ÉCOLE", "may|US"])
def test_flag_c_ignores_case(model, tokens, value):
    expected = sum(bool(re.fullmatch(value, token, re.IGNORECASE)) for token in tokens)
    assert model.count(f'"{value}"%c') == expected


def test_alternatives_match_by_their_case(model, tokens):
    expected = [index for index, token in enumerate(tokens) if token in ("US", "May", "-")]
    assert list_positions(model, '"US" | "May" | "-"') == expected


def test_case_applies_to_each_token_of_sequence(model, tokens):
    expected = [
        index
        for index in range(len(tokens) - 1)
        if tokens[index : index + 2] == ["US", "may"] and index % 10 < 9
    ]
    assert list_positions(model, '"US may"') == expected
    assert list_positions(model, '"US" "(?-i)may"') == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    "query", ["US", "U?", '"us"', r'"u\S"', r'"\W?us"', r'"\p{L}s"', r'"(?P<N>u)s"', r'"\x{0075}s"']
)
def test_value_without_capital_matches_any_case(learn, query):
    assert list_matches(learn(["The US and us, Us."], dim=2), query) == ["US", "us", "Us"]


def test_case_is_read_through_respellings(learn, write):
    text = (
        "Con-\ngress and congress met McKin-\nley. The congress of McKinley. &Eacute;cole, "
        "Publick publick. New\nYork, new york. ſtate ſTate."
    )
    options = {
        "spelling_map": write("map.txt", "publick,public"),
        "phrases": write("p", "new york"),
    }
    model = learn([text], dim=2, **options)
    expected = {"Congress": 1, "McKinley": 2, "École": 1, "Public": 1, "Publick": 1, "Pub.*": 1}
    expected |= {"New York": 1, "sTate": 1, "ſT.*": 1}
    assert {value: model.count(f'[word="{value}"]') for value in expected} == expected


def test_case_follows_turkish_casing(learn):
    model = learn(["Irmak ırmak İl il ILIK"], language="tr", dim=2)
    assert list_matches(model, '"[A-Z].*"') == ["Irmak", "ILIK"]
    assert list_matches(model, '"[İ]l|Irmak"') == ["Irmak", "İl"]
    assert list_matches(model, '"İl"') == ["İl"]


def test_case_matches_on_stored_model():
    model = wordstitch.load(STORED / "format-1" / "model")
    forms = list_matches(model, "the")
    assert 0 < model.count('"The"') == forms.count("The") < len(forms)


def test_case_applies_to_lemmas_and_tags(learn):
    model = learn(CASES_DIRECTORY / "cql.vrt", dim=2)
    assert list_matches(model, '[lemma="Bill"]') == ["Bill"]
    assert list_matches(model, '[lemma="US|pay"]') == ["paid", "US"]
    assert (
        list_matches(model, '[lemma="bill"]') == list_matches(model, "{Bill}") == ["Bill", "bill"]
    )
    assert list_matches(model, '[tag="cd"]') == list_matches(model, '[tag="Cd"%c]') == ["2"]
    assert list_matches(model, '[tag="Cd"]') == []


def test_flag_d_ignores_diacritics(learn):
    model = learn(["Café cafe\u0301 cafe CAFE Łódź Straße कल काल"], dim=2)
    assert model.count('"cafe"%d') == model.count('"CAFÉ"%cd') == model.count('"caf[é]"%d') == 4
    assert list_matches(model, '"Cafe"%d') == list_matches(model, '"C[a-z]+"%d') == ["Café"]
    assert list_matches(model, '"lodz|strasse"%d') == ["Łódź", "Straße"]
    assert list_matches(model, '"[à-ÿ]+"%d') == []
    assert list_matches(model, '"कल"%d') == ["कल"]


def test_missing_word_suggests_all_accented_types(learn, run):
    model = learn(CASES_DIRECTORY / "accents-in-query.txt", dim=2)
    with pytest.raises(UnknownWordError, match="'hús' or 'hûs'"):
        model.count("hus")
    with pytest.raises(UnknownWordError, match=r"hús \(2\), hûs \(2\)"):
        model.count("hu*")
    assert "'hús' or 'hûs'" in run("similar", model.path, "hus").err


@pytest.mark.slow
@pytest.mark.parametrize("query", ["drucken", '"drucken"', "und drucken", "druck*", "{drucken}"])
def test_match_warns_of_accented_types(learn, query):
    model = learn(CASES_DIRECTORY / "case-and-accents.txt", dim=2)
    assert model.count(query) == 1
    (message,) = list_warnings(model, query)
    assert "drücken (1)" in message
    assert model.count(re.search(r"\[.*\]", message)[0]) == 2


@pytest.mark.slow
@pytest.mark.parametrize("query", ["drucken|drücken", '"drucken"%d', "dr?cken", "weg"])
def test_no_warning_when_all_variants_match(learn, query):
    model = learn(CASES_DIRECTORY / "case-and-accents.txt", dim=2)
    assert (model.count(query), list_warnings(model, query)) == (2, [])


def test_long_list_warns_of_accented_types(learn):
    words = [f"w{index}e" for index in range(50)]
    model = learn([words + [word.replace("e", "é") for word in words]], dim=2)
    assert "and 42 more" in list_warnings(model, words)[0]


@pytest.mark.filterwarnings("default")
def test_cli_names_accented_types(learn, run):
    model = learn(CASES_DIRECTORY / "case-and-accents.txt", dim=2)
    assert "drücken (1)" in run("lines", model.path, "drucken").err


def test_sharp_s_is_its_own_letter(learn):
    model = learn(CASES_DIRECTORY / "sharp-s.txt", dim=2)
    assert model.words("*ß*")["word"].to_list() == ["groß", "straße"]
    assert list_matches(model, "gro?") == list_matches(model, '[word="gro[ßs]"]') == ["groß"]
    for query in ("strasse", "STRASSE"):
        with pytest.raises(UnknownWordError, match="Did you mean 'straße'"):
            model.count(query)
    assert "strasse (1)" in list_warnings(learn(["Straße STRASSE"], dim=2), "Straße")[0]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("sv", "apa ost zon ål älg ö"),
        ("da", "apa ost zon älg ö ål"),
        (None, "ål älg apa ö ost zon"),
    ],
)
def test_lines_sort_by_language(learn, language, expected):
    model = learn(CASES_DIRECTORY / "swedish-sort.txt", language=language, dim=2)
    right_contexts = model.lines("en", sort="right", span=1)["right"]
    left_contexts = model.lines(".", sort="left", span=1)["left"]
    assert right_contexts.str.strip_chars().to_list() == left_contexts.to_list() == expected.split()
