import pytest
from query.query_support import CASES_DIRECTORY, list_matches, list_warnings


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("école", ["école"] * 4),
        ("l’école", ["L'école", "l'école"]),
        ("de l'éc*", ["de l'école"]),
        ("d'*", ["d'école"]),
        ("l'", ["L'", "l'"]),
        ('"L\'école"', ["L'école"]),
    ],
)
def test_query_is_split_at_elisions(learn, query, expected):
    model = learn(CASES_DIRECTORY / "french-elision.txt", dim=2)
    assert (list_matches(model, query), list_warnings(model, query)) == (expected, [])


def test_whole_token_warns_of_split_occurrences(learn):
    model = learn(["It was the coup d'état.", "Un coup d'état, un chef d'état."], dim=2)
    assert (model.count("d'état"), model.count("d' état")) == (1, 2)
    assert "2 times as the phrase `d' état`" in list_warnings(model, "d'état")[0]


def test_listed_phrase_matches_split_and_unsplit_text(learn, write):
    texts = ["It was the coup d'état.", "Un coup d'état."]
    model = learn(texts, phrases=write("phrases.txt", "coup d'état"), dim=2)
    assert model.words("coup d'état").rows() == [("coup d'état", 2, 2)]
