"""HTML: a page's text without its menus and footers, and all of a book's."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

lazy from lxml import etree

from wordstitch.errors import InputError
from wordstitch.readers import flow
from wordstitch.readers.files import name_of, not_this_encoding, whole_bytes
from wordstitch.readers.options import InputFile
from wordstitch.readers.records import as_fields
from wordstitch.readers.xml_parsing import LARGEST_WHOLE, Attributes, note_if_utf8
from wordstitch.text.passage import Break, Passage

BLOCKS = frozenset({
    "address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl",
    "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6",
    "header", "hr", "li", "main", "nav", "ol", "p", "pre", "section", "summary", "table", "tr",
    "ul",
})  # fmt: skip
DEEPEST = 10_000
"""Old pages leave thousands of tags unclosed, so this is far above the limit for XML."""
_MARKS = dict.fromkeys(BLOCKS, flow.PARAGRAPH) | {"br": flow.LINE, "td": " ", "th": " "}
_NOT_TEXT = ("script", "style", "template", "title", "rt", "rp")
_ASIDES = (
    "nav", "aside", "button", "select", "textarea", "noscript", "noframes", "iframe", "svg",
)  # fmt: skip
_ROLES = ("navigation", "banner", "contentinfo", "complementary", "search", "menu", "dialog")
_FURNITURE = re.compile(
    r"(?:^|\s)(?:(?:site|main|top|page|primary|global)[-_]?)?"
    r"(?:nav|navbar|navigation|menu|footer|sidebar|breadcrumbs?|masthead|cookies?(?:[-_]\w+)?"
    r"|pagenum|pageno|mw-editsection|skip-link|advert|ads)(?:\s|$)",
    re.IGNORECASE,
)
_LONGEST_FURNITURE = 300
_HIDDEN = re.compile(r"display\s*:\s*none")
_DECLARED = re.compile(
    rb"""<(?:meta[^>]{0,200}?charset|\?xml[^>]{0,50}?encoding)\s*=\s*["']?([\w.:-]+)""",
    re.IGNORECASE,
)
# Browsers show what follows these tags, but libxml2 before 2.14, as on Windows, drops it.
_PAGE_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_CONTROLS = re.compile("[\x01-\x04]")
_META = {
    "author": "author", "dc.creator": "author", "citation_author": "author", "date": "date",
    "dc.date": "date", "article:published_time": "date", "citation_publication_date": "date",
}  # fmt: skip


def read_html(file: InputFile) -> Iterator[Passage]:

    place, page = name_of(file.path), _Page(name_of(file.path))
    if not (markup := _decoded(file).strip()):
        return
    parser: Any = etree.HTMLParser(target=page, no_network=True, huge_tree=True)  # type: ignore[arg-type]
    try:
        parser.feed(_PAGE_END.sub("", markup))
        parser.close()
    except etree.LxmlError as error:
        raise InputError(f"Cannot read {place} as HTML ({error}). Save it again.") from error
    pieces, left_out = page.main_text()
    if left_out:
        reason = "HTML menus, footers and other parts outside the main text"
        file.report.skipped.add(reason, file.name, count=left_out)
    if text := flow.laid_out(pieces):
        fields = as_fields(page.fields) | {"id": file.name}
        yield Passage(Break.DOCUMENT, text, fields=fields, place=place, divisible=True)


def _decoded(file: InputFile) -> str:
    """By the byte-order mark, else as the page declares, else by `--encoding`."""
    raw = whole_bytes(file.path, LARGEST_WHOLE, "Divide it.")
    encoding, declared = file.options.encoding, None
    if raw.startswith(codecs.BOM_UTF8):
        encoding = "utf-8-sig"
    elif raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif declared := _DECLARED.search(raw[:4096]):
        encoding = declared[1].decode()
        note_if_utf8(raw, encoding, file)
    try:
        # The HTML standard reads these two labels as Windows-1252, and pages rely on it.
        is_western = declared and codecs.lookup(encoding).name in ("ascii", "iso8859-1")
        markup = raw.decode("cp1252" if is_western else encoding)
        markup.encode()
    except (LookupError, ValueError) as error:
        if not declared:
            raise not_this_encoding(file.path, encoding) from error
        raise InputError(
            f"{name_of(file.path)} declares the encoding {encoding}, but cannot be read so. "
            "Save it as UTF-8, and make its charset say so."
        ) from error
    if "\0" in markup:
        raise not_this_encoding(file.path, encoding)
    return markup.replace("\r\n", "\n").replace("\r", "\n")


@dataclass(slots=True)
class _Span:
    """An element as a range of the page's pieces, with the links inside it."""

    name: str
    kind: str | None
    start: int
    stop: int = 0
    links: int = 0
    linked_letters: int = 0


class _Page:
    """A parser target. What is furniture is settled at the end, when all sizes are known."""

    def __init__(self, place: str) -> None:
        self.fields: dict[str, str] = {}
        self._place = place
        self._pieces: list[str] = []
        self._open = [_Span("", None, 0)]
        self._spans: list[_Span] = []
        self._inside = dict.fromkeys(("pre", "a", "article", "main", "section", "blockquote"), 0)

    def start(self, tag: str, attributes: Attributes) -> None:
        if len(self._open) > DEEPEST:
            raise InputError(
                f"{self._place}: elements are nested over {DEEPEST:,} deep, which is past the "
                "limit. Check that they are closed."
            )
        if tag == "meta":
            name = (attributes.get("name") or attributes.get("property") or "").lower()
            if name in _META:
                self.fields.setdefault(_META[name], attributes.get("content") or "")
        if mark := _MARKS.get(tag):
            is_second = tag == "br" and self._follows_line_break()
            self._pieces.append(flow.PARAGRAPH if is_second else mark)
        span = _Span(tag, self._kind(tag, attributes), len(self._pieces))
        span.links = tag == "a" and "href" in attributes
        self._open.append(span)
        if tag in self._inside:
            self._inside[tag] += 1

    def _follows_line_break(self) -> bool:
        return [piece for piece in self._pieces[-3:] if piece.strip()][-1:] == [flow.LINE]

    def _kind(self, tag: str, attributes: Attributes) -> str | None:
        role, inside = attributes.get("role"), self._inside
        if tag in _NOT_TEXT:
            return "not text"
        if tag == "main" or role == "main":
            return "main"
        if tag in ("html", "body") or (attributes.get("id") or "").startswith("pg-"):
            return None  # Project Gutenberg's licence is removed later, by the marks in it.
        if tag in _ASIDES or role in _ROLES or (tag == "footer" and not inside["blockquote"]):
            return "furniture"
        if tag == "header" and not (inside["article"] or inside["main"] or inside["section"]):
            return "furniture"
        is_hidden = "hidden" in attributes or _HIDDEN.search(attributes.get("style") or "")
        names = f"{attributes.get('class')} {attributes.get('id')}" if attributes else ""
        return "furniture" if is_hidden or _FURNITURE.search(names) else None

    def end(self, tag: str) -> None:
        if len(self._open) == 1:
            return
        span = self._open.pop()
        span.stop = len(self._pieces)
        if span.name == "a" and span.links:
            span.linked_letters = sum(map(_letters, self._pieces[span.start :]))
        self._open[-1].links += span.links
        self._open[-1].linked_letters += span.linked_letters
        if span.name == "title" and self._open[-1].name != "svg":
            self.fields.setdefault("title", flow.one_line(self._pieces[span.start :]))
        if span.kind or (span.name in ("ul", "ol", "div") and span.links >= 3):
            self._spans.append(span)
        if span.name in self._inside:
            self._inside[span.name] -= 1
        if span.name != "br" and span.name in _MARKS:
            self._pieces.append(_MARKS[span.name])

    def data(self, text: str) -> None:
        text = _CONTROLS.sub(" ", text)
        if self._inside["pre"]:
            text = re.sub(r"\n\s*\n", flow.PARAGRAPH, text).replace("\n", flow.LINE)
        self._pieces.append(text)

    def close(self) -> None:
        while len(self._open) > 1:
            self.end("")

    def main_text(self) -> tuple[list[str], int]:
        """The pieces that are the page's own text, and how many parts with text were left out."""
        pieces = self._pieces
        for span in self._spans:
            if span.kind == "not text":
                pieces[span.start : span.stop] = [""] * (span.stop - span.start)
        letters = [0, *accumulate(map(_letters, pieces))]
        mains = [s for s in self._spans if s.kind == "main" and letters[s.stop] > letters[s.start]]
        first = min((main.start for main in mains), default=0)
        last = max((main.stop for main in mains), default=len(pieces))
        ranges = [(0, first), (last, len(pieces))]
        for span in self._spans:
            size = letters[span.stop] - letters[span.start]
            if mains and span.start <= first and last <= span.stop:
                continue
            # A wrapper with a misleading name, or a menu never closed, holds the text itself.
            holds_text = size - span.linked_letters > max(_LONGEST_FURNITURE, letters[-1] / 2)
            is_link_list = span.kind is None and span.linked_letters >= 0.9 * size
            if is_link_list or (span.kind == "furniture" and not holds_text):
                ranges.append((span.start, span.stop))
        kept: list[str] = []
        done = left_out = 0
        for start, stop in sorted(ranges, key=lambda one: (one[0], -one[1])):
            if stop > done:
                kept += pieces[done:start]
                left_out += letters[stop] > letters[max(start, done)]
                done = stop
        return kept, left_out


def _letters(piece: str) -> int:
    """The size of a piece, without white space and the separators of a menu."""
    return len(piece.strip(" \t\n\u00a0|·•»>/-" + flow.PARAGRAPH + flow.LINE))
