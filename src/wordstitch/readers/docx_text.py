"""Word documents: the paragraphs of the body, with tracked changes accepted."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from lzma import LZMAError

from wordstitch.errors import InputError
from wordstitch.readers import flow
from wordstitch.readers.files import name_of, too_large, whole_bytes
from wordstitch.readers.options import InputFile
from wordstitch.readers.xml_documents import Documents
from wordstitch.readers.xml_parsing import (
    CHUNK_BYTES,
    Attributes,
    PlainTree,
    Target,
    check_depth,
    local_name,
    parse,
)
from wordstitch.text.passage import Passage

LARGEST = 500_000_000
"""Bytes of the file, and of any one part of it when unpacked."""
_OLE = b"\xd0\xcf\x11\xe0"
_MARKS = {
    "p": flow.PARAGRAPH, "br": flow.LINE, "cr": flow.LINE, "tab": " ", "ptab": " ",
    "noBreakHyphen": "-",
}  # fmt: skip
# `Fallback` repeats a text box for older programs; `rt` is the reading above a word.
_LEFT_OUT = ("del", "moveFrom", "Fallback", "rt", "pPr")
_SIDE_PARTS = ("word/footnotes", "word/endnotes", "word/comments.", "word/header", "word/footer")
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, LZMAError, EOFError, OSError, KeyError, ValueError,
    RuntimeError, OverflowError,
)  # fmt: skip


def read_docx(file: InputFile) -> Iterator[Passage]:
    place = name_of(file.path)
    raw = whole_bytes(file.path, LARGEST, "Save it without its pictures.")
    if raw.startswith(_OLE):
        raise InputError(
            f"{place} is encrypted, or in the old .doc format. Save it as .docx with no password."
        )
    if not raw:
        return
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            yield from _passages(archive, file)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"Cannot read {place}: it is damaged, or not a Word document ({error}). "
            "Open it in Word and save it again as .docx."
        ) from error


def _passages(archive: zipfile.ZipFile, file: InputFile) -> Iterator[Passage]:
    place, documents = name_of(file.path), Documents(file)
    documents.begin({"id": file.name}, divisible=True)
    body = _Paragraphs(documents.pieces)
    for _ in _parse_part(archive, _main_part(archive, place), body, place):
        documents.release()
        yield from documents.passages()
    documents.begin(None)
    yield from documents.passages()
    if body.deletions:
        file.report.skipped.add("tracked deletions in Word", file.name, count=body.deletions)
    for part in archive.namelist():
        if part.startswith(_SIDE_PARTS) and part.endswith(".xml"):
            pieces: list[str] = []
            pauses = _parse_part(archive, part, _Paragraphs(pieces), place)
            if any(not flow.is_blank(pieces) for _ in pauses):
                reason = "parts of Word files with notes, comments, headers or footers"
                file.report.skipped.add(reason, f"{file.name}: {part}")


def _main_part(archive: zipfile.ZipFile, place: str) -> str:
    if "word/document.xml" in archive.namelist():
        return "word/document.xml"
    tree = PlainTree()
    next(_parse_part(archive, "_rels/.rels", tree, place), None)
    for link in () if tree.root is None else tree.root:
        if (part := link.get("Target", "").lstrip("/")).startswith("word/"):
            return part
    raise KeyError("it has no word/document.xml")


def _parse_part(archive: zipfile.ZipFile, part: str, target: Target, place: str) -> Iterator[None]:
    # zipfile never unpacks more than the size that is stated.
    if archive.getinfo(part).file_size > LARGEST:
        raise too_large(f"{place}: {part}, unpacked,", LARGEST, "Divide the document.")
    with archive.open(part) as stream:
        yield from parse(iter(partial(stream.read, CHUNK_BYTES), b""), target, f"{place}: {part}")


class _Paragraphs:
    """A parser target for WordprocessingML, in which only `t` elements hold text."""

    def __init__(self, pieces: list[str]) -> None:
        self.deletions = 0
        self._pieces = pieces
        self._depth = self._ignored = 0
        self._is_text = False

    def start(self, tag: str, attributes: Attributes) -> None:
        name = local_name(tag)
        self._depth += 1
        check_depth(self._depth)
        if self._ignored or name in _LEFT_OUT:
            self.deletions += not self._ignored and name == "del"
            self._ignored += 1
        elif name in _MARKS:
            self._pieces.append(_MARKS[name])
        self._is_text = name == "t" and not self._ignored

    def end(self, tag: str) -> None:
        self._depth -= 1
        self._is_text = False
        if self._ignored:
            self._ignored -= 1
        elif tag.endswith("}p"):
            self._pieces.append(flow.PARAGRAPH)

    def data(self, text: str) -> None:
        if self._is_text:
            self._pieces.append(text)

    def close(self) -> None:
        """The text is in the list that was given."""
