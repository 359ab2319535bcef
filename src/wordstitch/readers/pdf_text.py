"""PDF: the text layer, with its line ends, and a form feed between pages."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from statistics import median_low
from types import ModuleType
from typing import Any

from wordstitch.errors import InputError, import_extra
from wordstitch.readers.files import name_of, whole_bytes
from wordstitch.readers.options import InputFile
from wordstitch.text.passage import Break, Passage

LARGEST = 1_000_000_000
"""Bytes. A PDF is read from its end, so it is held whole."""
_PARAGRAPH_GAP = 1.35
"""Times the page's usual distance between lines."""
# PDFium writes one of these for a hyphen at a line's end, and leaves out the line end.
_HYPHENS = "\x02\ufffe"
_LINE = re.compile(f"[^\r\n{_HYPHENS}]+[{_HYPHENS}]?")
_UNMAPPED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffd\uffff]")


def read_pdf(file: InputFile) -> Iterator[Passage]:
    pdfium, place = import_extra("pypdfium2", "formats"), name_of(file.path)
    raw = whole_bytes(file.path, LARGEST, "Divide it.")
    if not raw:
        return
    blank: list[int] = []
    unmapped, is_open = 0, False
    with closing(_opened(pdfium, raw, place)) as document:
        for number in range(1, len(document) + 1):
            text, count = _UNMAPPED.subn(" ", _page_text(pdfium, document, number, place))
            unmapped += count
            if not text.strip():
                blank.append(number)
            elif is_open:
                yield Passage(Break.NONE, f"\f{text}\n")
            else:
                is_open, fields = True, {"id": file.name}
                yield Passage(
                    Break.DOCUMENT, f"{text}\n", fields=fields, place=place, divisible=True
                )
    skipped = file.report.skipped
    if not is_open:
        skipped.add("PDFs with no text layer; run OCR on them first", file.name)
    elif blank:
        pages = (f"{file.name}: page {number}" for number in blank[:3])
        skipped.add("PDF pages with no text layer", *pages, count=len(blank))
    if unmapped:
        skipped.add("PDF characters that their font does not name", file.name, count=unmapped)


def _opened(pdfium: ModuleType, raw: bytes, place: str) -> Any:
    try:
        return pdfium.PdfDocument(raw)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise InputError(f"{place} is encrypted. Save a copy with no password.") from error
        raise InputError(
            f"Cannot read {place}: it is damaged, or not a PDF. Get or save it again."
        ) from error


def _page_text(pdfium: ModuleType, document: Any, number: int, place: str) -> str:
    """The page's lines, with a blank line where the layout shows a new paragraph."""
    try:
        with closing(document[number - 1]) as page, closing(page.get_textpage()) as layer:
            text = layer.get_text_range(errors="replace")
            lines = list(_placed_lines(pdfium, layer, text))
    except pdfium.PdfiumError as error:
        raise InputError(
            f"{place}, page {number}: this page is damaged. Get or save the file again."
        ) from error
    drops = [above[2] - below[2] for above, below in pairwise(lines)]
    leading = median_low([drop for drop in drops if drop > 1] or [0.0])
    written = []
    for at, (line, left, _) in enumerate(lines):
        if at and not lines[at - 1][0].endswith("-") and not line[0].islower():
            neighbours = (other[1] for other in lines[at - 1 : at + 2 : 2])
            is_indented = all(leading / 2 < left - other < 5 * leading for other in neighbours)
            if is_indented or drops[at - 1] > _PARAGRAPH_GAP * leading:
                written.append("")
        written.append(line)
    return "\n".join(written)


def _placed_lines(pdfium: ModuleType, layer: Any, text: str) -> Iterator[tuple[str, float, float]]:
    """Each line, with the point on the page where it starts."""
    left, baseline = ctypes.c_double(), ctypes.c_double()
    done = units = 0
    for match in _LINE.finditer(text):
        if not (line := re.sub(f"[{_HYPHENS}]", "-", match[0]).strip()):
            continue
        units += len(text[done : match.start()].encode("utf-16-le")) // 2  # As PDFium counts.
        done = match.start()
        character = pdfium.raw.FPDFText_GetCharIndexFromTextIndex(layer, units)
        pdfium.raw.FPDFText_GetCharOrigin(layer, character, left, baseline)
        yield line, left.value, baseline.value
