"""The explorer and the report state the sampling unit once, as a note."""

import lxml.html
import pytest
from change.test_sampling_units import generate_chapters
from web.client import panel

import wordstitch
from wordstitch import web

SENTENCE = "Sampling unit: x. Documents with the same x count as one observation."


@pytest.fixture(scope="module")
def model():
    rows = generate_chapters().select("x", "text", side="group0")
    return wordstitch.learn(rows, parts="vectors", dim=8)


def test_panels_state_the_unit_in_one_note(model, serving):
    site = serving(model.path)
    for path, name in {"/compare": "sides", "/keywords": "keywords", "/changes": "changes"}.items():
        section = panel(site.page(path, q="blo", by="side", groups="A,b"), name)
        first_note = section.xpath(".//p[@class='note']")[0].text_content()
        assert first_note.count(SENTENCE) == 1, path
        assert not section.xpath(".//p[@class='warning']")


@pytest.mark.slow
def test_report_states_the_unit_and_that_no_keyword_is_significant(model, tmp_path):
    web.report(model, tmp_path / "report.html")
    text = lxml.html.parse(tmp_path / "report.html").getroot().text_content()
    assert SENTENCE in text
    assert "No word is significant." in text
