import pytest
from support import topical_documents

from wordstitch import OptionError


def uses(word, keep):
    return sum(row["text"].count(word) for row in topical_documents() if keep(row))


def test_filters_on_documents(topical_model):
    early = uses("cow", lambda row: int(row["date"]) <= 1855)
    assert topical_model.count("cow", periods="1850..1855") == early
    at_sea = uses("The", lambda row: row["topic"] == "port")
    assert topical_model.count("the", by="topic", groups="port") == 2 * at_sea
    with pytest.raises(OptionError, match="go together"):
        topical_model.lines("cow", by="topic")


@pytest.mark.parametrize("near", ["hay", "cow"])
def test_near_keeps_the_lines_that_show_the_word(topical_model, near):
    rows = topical_model.lines("cow", top=0)
    expected = rows.filter((rows["left"] + rows["right"]).str.contains(near))
    assert 0 < len(expected) < len(rows)
    assert topical_model.lines("cow", near=near, top=0).equals(expected)
    assert topical_model.lines("cow", near=near, skip=2, top=3).equals(expected[2:5])
