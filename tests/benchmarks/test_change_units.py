import pytest
from support import topical_documents


@pytest.mark.slow
def test_change_units(smoke, script, write, tmp_path):
    for number, document in enumerate(topical_documents(12)):
        header = f"<fileDesc><titleStmt><author>A{number}</author></titleStmt></fileDesc>"
        body = f"<text><body><p>{document['text']}</p></body></text>"
        write(f"tei/{number}.xml", f"<TEI><teiHeader>{header}</teiHeader>{body}</TEI>")
    script("change_control", PLANTS=1, FEWEST_USES=20, MOST_USES=400, SHARE=0.9)
    sizes = {"RUNS": 1, "RUNS_BY_DOCUMENT": 1, "CHAPTER_WORDS": 25, "INTERVAL_RUNS": 50}
    planted = {"PLANTS": 1, "PLANTED_AUTHOR_COUNTS": (20,), "PLANTED_SEEDS": 1}
    null, power, intervals = smoke(**sizes, **planted, TEI_NOVELS=tmp_path / "tei")
    assert [row["`keywords`"] for row in null[:4]] == ["1 of 1"] * 4
    assert [row["authors"] for row in power] == [20]
    assert min(row["2,000 per million"] for row in intervals) > 80
