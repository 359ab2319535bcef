import pytest

from wordstitch.learning.summary import report_rows

NOVEL = '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>{}</body></text></TEI>'
CHAPTER = '<div type="chapter"><p>The ferry {} left.</p></div>'


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["chapters.xml"], "3 (3 chapters or other divisions, from 1 file)"),
        (["plain.xml"], "1 (blocks of sentences; see --documents)"),
        (["rows.csv"], "2"),
        (
            ["chapters.xml", "plain.xml"],
            "4 (3 chapters or other divisions and 1 sentence block, from 2 files)",
        ),
        (["rows.csv", "plain.xml"], "3 (2 marked in the input and 1 sentence block, from 2 files)"),
    ],
)
def test_report_says_what_the_documents_are(learn, write, names, expected):
    contents = {
        "chapters.xml": NOVEL.format("".join(map(CHAPTER.format, "abc"))),
        "plain.xml": NOVEL.format("<p>No chapters here.</p>"),
        "rows.csv": "text\nOne row.\nAnother row.\n",
    }
    model = learn([write(name, contents[name]) for name in names])
    assert dict(report_rows(model.info()))["documents"] == expected
