import io
import tracemalloc
import zipfile

import pytest
from readers.markup_support import Read, assert_survives_damage, damaged

from wordstitch import InputError
from wordstitch.readers import docx_text

BODY = (
    "<w:p><w:r><w:t>The fer</w:t></w:r><w:ins><w:r><w:t>ry</w:t><w:tab/></w:r></w:ins>"
    "<w:del><w:r><w:delText>ship</w:delText></w:r></w:del><w:r><w:instrText>PAGE</w:instrText>"
    "</w:r><w:hyperlink><w:r><w:t>left.</w:t></w:r></w:hyperlink></w:p>"
    "<w:tbl><w:tr><w:tc><w:p><w:r><w:t>Café</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"
)


def word_file(body):
    packed = io.BytesIO()
    opening = '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
    parts = {"document": body, "footnotes": b"<w:p><w:t>Note.</w:t></w:p>"}
    with zipfile.ZipFile(packed, "w") as archive:
        for name, inner in parts.items():
            content = opening.encode() + inner + b"</w:document>"
            archive.writestr(zipfile.ZipInfo(f"word/{name}.xml"), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def pdf_file(*pages, trailer=""):
    """Each page is a list of lines, each with its height on the page."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        drawn = "".join(f"BT /F 10 Tf 50 {height} Td ({line}) Tj ET\n" for height, line in lines)
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(drawn)}>>\nstream\n{drawn}endstream",
        ]
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n"


REPORT = pdf_file(
    [(700, "The com-"), (688, "mittee met"), (676, "at noon."), (650, "It rose.")],
    [],
    [(700, "The end.")],
)


def test_word_gives_its_body_with_changes_accepted(tmp_path):
    read = Read(tmp_path / "a.docx", word_file(BODY.encode()))
    assert read.texts == ["The ferry left.\n\nCafé"]
    assert list(read.skipped.values()) == [1, 1]


def test_bad_word_files_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "a.docx"
    with pytest.raises(InputError, match=r"a\.docx is encrypted"):
        Read(path, b"\xd0\xcf\x11\xe0" + bytes(99))
    with pytest.raises(InputError, match="damaged"):
        Read(path, word_file(b"")[:-40])
    with pytest.raises(InputError, match=r"word/document\.xml, line 1"):
        Read(path, word_file(b"<w:p>"))
    monkeypatch.setattr(docx_text, "LARGEST", 5000)
    with pytest.raises(InputError, match="unpacked, has over 5,000 bytes"):
        Read(path, word_file(b" " * 5000))


def test_pdf_keeps_lines_paragraphs_and_pages(tmp_path):
    read = Read(tmp_path / "a.pdf", REPORT)
    assert read.texts == ["The com-\nmittee met\nat noon.\n\nIt rose.\n\fThe end.\n"]
    assert read.skipped == {"PDF pages with no text layer": 1}


def test_a_scan_is_reported(tmp_path):
    read = Read(tmp_path / "a.pdf", pdf_file([], []))
    assert (read.texts, read.skipped) == ([], {"PDFs with no text layer; run OCR on them first": 1})


def test_bad_pdfs_are_refused(tmp_path):
    key = f"<{'ab' * 32}>"
    lock = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O{key}/U{key}>>"
    with pytest.raises(InputError, match=r"a\.pdf is encrypted"):
        Read(tmp_path / "a.pdf", pdf_file([(700, "Text")], trailer=lock))
    with pytest.raises(InputError, match="damaged, or not a PDF"):
        Read(tmp_path / "a.pdf", "Text")


@pytest.mark.parametrize("name", ["a.docx", "a.pdf", "a.html"])
def test_a_small_file_takes_little_memory(tmp_path, name):
    content = {"a.docx": word_file(BODY.encode()), "a.pdf": REPORT, "a.html": "<p>Tides"}[name]
    Read(tmp_path / name, content)  # So that imports are not counted.
    tracemalloc.start()
    try:
        Read(tmp_path / name, content)
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


def test_damaged_copies(tmp_path):
    path = tmp_path / "a.docx"
    assert_survives_damage(path, word_file(BODY.encode()), 300)
    assert_survives_damage(path, BODY, damage=lambda body, rng: word_file(damaged(body, rng)))
    assert_survives_damage(tmp_path / "a.pdf", REPORT)
