"""XML: TEI if its root says so, and otherwise all of its text."""

from collections import Counter
from collections.abc import Iterator

from wordstitch.readers import flow, tei, xml_select
from wordstitch.readers.files import name_of
from wordstitch.readers.html_text import BLOCKS
from wordstitch.readers.options import InputFile
from wordstitch.readers.tei_elements import ROOTS
from wordstitch.readers.xml_documents import Documents, attribute_fields
from wordstitch.readers.xml_parsing import (
    Attributes,
    check_depth,
    local_name,
    parse,
    whole_tree,
    xml_chunks,
)
from wordstitch.readers.xml_select import Selector
from wordstitch.text.passage import Passage

_INLINE = frozenset(
    ("a", "b", "i", "u", "em", "emph", "hi", "span", "strong", "sub", "sup", "italic", "bold", "sc")
)
_BLOCKS = BLOCKS | {"title", "head", "para", "s"}
_WORDS = frozenset(("w", "word", "tok", "token", "c", "pc"))


def read_xml(file: InputFile) -> Iterator[Passage]:
    xpath, documents = file.options.select, Documents(file)
    selects = None if xpath is None else xml_select.streaming_selector(xpath)
    if xpath is None or selects:
        target = _ByRoot(file, documents, selects)
        pauses = parse(xml_chunks(file), target, name_of(file.path))
    else:
        remedy = "A --select of names and attributes, such as //div[@type='letter'], has no limit."
        if (root := whole_tree(file, remedy)) is None:
            return
        xml_select.mark_matches(root, xpath)
        target = _ByRoot(file, documents, xml_select.is_marked)
        pauses = xml_select.replay(root, target)
    for _ in pauses:
        target.release()
        yield from documents.passages()
    documents.begin(None)
    yield from documents.passages()
    target.report()


class _ByRoot:
    """A parser target that hands the events to the one which the root calls for."""

    def __init__(self, file: InputFile, documents: Documents, selects: Selector | None) -> None:
        self._file, self._documents, self._selects = file, documents, selects
        self._target: tei.TeiText | _AnyText = _AnyText(documents, file.name, selects)
        self._has_root = False

    def start(self, tag: str, attributes: Attributes) -> None:
        if not self._has_root and local_name(tag) in ROOTS:
            divides = self._file.options.documents == "auto"
            self._target = tei.TeiText(self._documents, self._file.name, divides, self._selects)
        self._has_root = True
        self._target.start(tag, attributes)

    def end(self, tag: str) -> None:
        self._target.end(tag)

    def data(self, text: str) -> None:
        self._target.data(text)

    def close(self) -> None:
        """lxml calls this after an error too, so the last document is ended by `read_xml`."""

    def release(self) -> None:
        self._target.release()

    def report(self) -> None:
        report, name = self._file.report, self._file.name
        for reason, count in self._documents.left_out.items():
            report.skipped.add(reason, name, count=count)
        if self._selects and not self._documents.count:
            report.skipped.add("XML files in which --select matches no text", name)
        if isinstance(self._target, _AnyText) and not self._selects:
            for record, count in self._target.records.most_common(1):
                if count > 1:
                    reason = "XML files read as one text; --select makes documents with fields"
                    report.noted.add(reason, f"{name}: --select //{record}")


class _AnyText:
    """XML of no known vocabulary. An element among text is part of it; any other is a paragraph."""

    def __init__(self, documents: Documents, name: str, selects: Selector | None) -> None:
        self._documents, self._pieces = documents, documents.pieces
        self._name, self._selects = name, selects
        self._lineage: list[tuple[str, Attributes]] = []
        self._has_text = [False]
        self._matches: list[tuple[int, dict[str, str]]] = []
        self.records: Counter[str] = Counter()

    def start(self, tag: str, attributes: Attributes) -> None:
        name, lineage = local_name(tag), self._lineage
        lineage.append((name, attributes))
        check_depth(len(lineage))
        if self._selects and self._selects(lineage):
            self._matches.append((len(lineage), self._fields()))
            self._documents.begin(self._matches[-1][1])
        elif not self._selects and len(lineage) == 1:
            self._documents.begin(attribute_fields(attributes) | {"id": self._name}, divisible=True)
        elif len(lineage) == 2 and attributes:
            self.records[name] += 1
        is_among_text = self._has_text[-1] or name in _INLINE or name in _WORDS
        if name in ("lb", "br"):
            self._pieces.append(flow.JOIN if attributes.get("break") == "no" else flow.LINE)
        elif name in _BLOCKS or not is_among_text:
            self._pieces.append(flow.PARAGRAPH)
        elif name not in _INLINE:
            self._pieces.append(" ")
        self._has_text[-1] = is_among_text
        self._has_text.append(is_among_text and name not in _BLOCKS)

    def _fields(self) -> dict[str, str]:
        """A match has the attributes of its ancestors too, as a speech has its sitting's date."""
        fields: dict[str, str] = {}
        for _, attributes in self._lineage:
            fields.pop("id", None)
            fields |= attribute_fields(attributes)
        return fields

    def end(self, tag: str) -> None:
        if self._matches and self._matches[-1][0] == len(self._lineage):
            self._matches.pop()
            self._documents.begin(self._matches[-1][1] if self._matches else None)
        name, _ = self._lineage.pop()
        self._has_text.pop()
        if name not in _INLINE:
            self._pieces.append(flow.PARAGRAPH if name in _BLOCKS else " ")

    def data(self, text: str) -> None:
        self._pieces.append(text)
        self._has_text[-1] = self._has_text[-1] or not text.isspace()

    def release(self) -> None:
        self._documents.release()
