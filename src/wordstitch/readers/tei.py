"""TEI: the reading text of the body, with a document for each chapter or speech."""

from collections.abc import Callable
from dataclasses import dataclass, field

from wordstitch.readers import flow
from wordstitch.readers.tei_elements import (
    CHOICES,
    DIVISIONS,
    LEFT_OUT,
    MARKS,
    PREFERRED,
    ROOTS,
    XML_ID,
    as_word,
)
from wordstitch.readers.tei_header import header_fields
from wordstitch.readers.xml_documents import Documents, attribute_fields
from wordstitch.readers.xml_parsing import Attributes, PlainTree, check_depth, local_name
from wordstitch.readers.xml_select import Selector

_Closer = Callable[[], object]


@dataclass(slots=True)
class _Scope:
    """A work, a division or a speech that is open. A `work` may be a whole `teiCorpus`."""

    kind: str
    fields: dict[str, str] = field(default_factory=dict)
    has_heading: bool = False


class TeiText:
    """A parser target. An element's opener may return what is to be done at its end."""

    def __init__(self, documents: Documents, name: str, divides: bool, selects: Selector | None):
        self._documents, self._pieces, self._name = documents, documents.pieces, name
        self._divides, self._selects = divides and not selects, selects
        self._lineage: list[tuple[str, Attributes]] = []
        self._closers: list[_Closer | None] = []
        self._scopes: list[_Scope] = []
        self._matches: list[tuple[int, dict[str, str]]] = []  # With the number of scopes at each.
        self._readings: list[list[tuple[str, list[str]]]] = []
        self._header: PlainTree | None = None
        self._ignored = 0  # Open elements inside one that is left out, or inside the header.
        self._is_ignoring = self._has_ignored_text = False
        self._held = 0  # Open elements that will take their pieces back.
        self._headings_end = 0
        self._openers: dict[str, Callable[[str, Attributes], _Closer | None]] = {
            **dict.fromkeys(ROOTS, self._work),
            **dict.fromkeys(DIVISIONS, self._division),
            **dict.fromkeys(LEFT_OUT, self._left_out),
            **dict.fromkeys(MARKS, self._block),
            **dict.fromkeys(("lb", "pb", "cb", "gb", "milestone"), self._milestone),
            **dict.fromkeys(("sp", "u"), self._speech),
            **dict.fromkeys(CHOICES, self._choice),
            **dict.fromkeys(("w", "pc"), self._word),
            "teiHeader": self._tei_header,
            "head": self._heading,
            "speaker": self._speaker,
            "include": self._include,
        }

    def start(self, tag: str, attributes: Attributes) -> None:
        if self._is_ignoring:
            self._ignored += 1
            check_depth(len(self._lineage) + self._ignored)
            if self._header:
                self._header.start(tag, attributes)
            return
        name = local_name(tag)
        is_reading = bool(self._readings) and self._lineage[-1][0] in CHOICES
        self._lineage.append((name, attributes))
        check_depth(len(self._lineage))
        opener = self._openers.get(name)
        if self._selects and not self._held:
            if name != "teiHeader" and self._selects(self._lineage):
                self._closers.append(self._match(name, attributes))
                return
            if not self._matches and name in LEFT_OUT:
                opener = None  # A match may be inside.
        if is_reading and name not in LEFT_OUT:
            self._closers.append(self._reading(name, attributes))
        else:
            self._closers.append(opener(name, attributes) if opener else None)

    def end(self, tag: str) -> None:
        if self._header:
            self._header.end(tag)
        if self._ignored:
            self._ignored -= 1
            return
        self._is_ignoring = False
        self._lineage.pop()
        if closer := self._closers.pop():
            closer()

    def data(self, text: str) -> None:
        if not self._is_ignoring:
            self._pieces.append(text)
        elif self._header:
            self._header.data(text)
        elif not text.isspace():
            self._has_ignored_text = True

    def release(self) -> None:
        if self._held:
            self._documents.check_size()
        else:
            self._documents.release()

    def _fields(self) -> dict[str, str] | None:
        """The fields of the text at this point; None outside every match of `--select`."""
        if self._selects and not self._matches:
            return None
        fields: dict[str, str] = {}
        for scope in self._scopes[: self._matches[-1][0] if self._matches else None]:
            if scope.kind == "division":  # The enclosing divisions become one path.
                fields.pop("division", None)
                if path := [fields.pop(n) for n in ("section", "chapter") if n in fields]:
                    fields["section"] = " / ".join(path)
            if scope.kind == "work" or self._divides or self._selects:
                fields.pop("xmlid" if scope.kind == "work" else "part_id", None)
                fields |= scope.fields
        if self._matches:
            return fields | self._matches[-1][1]
        units = [scope for scope in self._scopes if self._divides or scope.kind == "work"]
        is_whole = len(units) == 1 and not self._documents.count
        return fields | {"id": self._name} if is_whole else fields

    def _begin(self) -> None:
        is_whole = not self._selects and (not self._divides or self._scopes[-1].kind == "work")
        self._documents.begin(self._fields(), divisible=is_whole)
        self._headings_end = 0

    def _enter(self, scope: _Scope) -> _Closer:
        self._pieces.append(flow.PARAGRAPH)
        divides = not self._held and (self._divides or (scope.kind == "work" and not self._selects))
        # Headings with nothing after them yet go with the first chapter below them.
        only_headings = not self._documents.is_open and flow.is_blank(
            self._pieces[self._headings_end :]
        )
        self._scopes.append(scope)
        if divides and only_headings and scope.kind == "division":
            self._documents.fields, self._documents.divisible = self._fields(), False
        elif divides:
            self._begin()

        def leave() -> None:
            self._scopes.pop()
            if divides and self._scopes:
                self._begin()
            self._pieces.append(flow.PARAGRAPH)

        return leave

    def _describe(self, scope: _Scope, fields: dict[str, str]) -> None:
        scope.fields |= fields
        if not self._documents.is_open:
            self._documents.fields = self._fields()

    def _work(self, name: str, attributes: Attributes) -> _Closer:
        xmlid = attributes.get(XML_ID) or attributes.get("id")
        return self._enter(_Scope("work", {"xmlid": xmlid} if xmlid else {}))

    def _division(self, name: str, attributes: Attributes) -> _Closer:
        named = {"division": "type", "chapter": "n", "part_id": XML_ID}
        return self._enter(_Scope("division", _picked(attributes, named)))

    def _speech(self, name: str, attributes: Attributes) -> _Closer:
        fields = _picked(attributes, {"speaker": "who", "part_id": XML_ID})
        if "speaker" in fields:
            fields["speaker"] = fields["speaker"].replace("#", "")
        return self._enter(_Scope("speech", fields))

    def _match(self, name: str, attributes: Attributes) -> _Closer:
        self._begin()
        opener = None if name in LEFT_OUT else self._openers.get(name)
        closer = opener(name, attributes) if opener else None
        self._matches.append((len(self._scopes), attribute_fields(attributes)))
        self._documents.fields = self._fields()

        def leave() -> None:
            if closer:
                closer()
            self._matches.pop()
            self._begin()

        return leave

    def _tei_header(self, name: str, attributes: Attributes) -> _Closer:
        header = self._header = PlainTree()
        header.start(name, attributes)
        self._is_ignoring = True

        def leave() -> None:
            self._header = None
            self._describe(self._scopes[-1], header_fields(header.root))

        return leave

    def _left_out(self, name: str, attributes: Attributes) -> _Closer:
        self._is_ignoring, self._has_ignored_text = True, False

        def leave() -> None:
            if self._has_ignored_text:
                self._documents.left_out[LEFT_OUT[name]] += 1
            if name == "stage":
                self._pieces.append(" ")

        return leave

    def _include(self, name: str, attributes: Attributes) -> None:
        self._documents.left_out["XInclude links, which are not followed; name those files"] += 1

    def _block(self, name: str, attributes: Attributes) -> _Closer:
        self._pieces.append(mark := MARKS[name])
        return lambda: self._pieces.append(mark)

    def _milestone(self, name: str, attributes: Attributes) -> None:
        kind = attributes.get("type") or attributes.get("rend")
        if attributes.get("break") == "no" or kind in ("inWord", "worddiv", "hyphen"):
            self._pieces.append(flow.JOIN)
        else:
            self._pieces.append(" " if name == "milestone" else flow.LINE)

    def _hold(self, use: Callable[[list[str]], object]) -> _Closer:
        """At the element's end, take its pieces out of the text and hand them to `use`."""
        start = len(self._pieces)
        self._held += 1

        def leave() -> None:
            self._held -= 1
            pieces = self._pieces[start:]
            del self._pieces[start:]
            use(pieces)

        return leave

    def _heading(self, name: str, attributes: Attributes) -> _Closer:
        scope, names_division = self._scopes[-1], self._lineage[-2][0] in DIVISIONS

        def use(pieces: list[str]) -> None:
            is_leading = flow.is_blank(self._pieces[self._headings_end :])
            self._pieces += [flow.PARAGRAPH, *pieces, flow.PARAGRAPH]
            if is_leading:
                self._headings_end = len(self._pieces)
            if names_division and not scope.has_heading and (heading := flow.one_line(pieces)):
                scope.has_heading = True
                self._describe(scope, {"chapter": heading})

        return self._hold(use)

    def _speaker(self, name: str, attributes: Attributes) -> _Closer:
        scope = self._scopes[-1]

        def use(pieces: list[str]) -> None:
            self._documents.left_out["TEI speaker labels"] += 1
            if scope.kind == "speech" and "speaker" not in scope.fields:
                self._describe(scope, {"speaker": flow.one_line(pieces).rstrip(".:")})

        return self._hold(use)

    def _choice(self, name: str, attributes: Attributes) -> _Closer:
        self._readings.append([])

        def use(between: list[str]) -> None:
            readings = self._readings.pop()
            preferred = [one for one in readings if one[0] in PREFERRED] or readings
            self._pieces += preferred[0][1] if preferred else between
            if len(readings) > 1:
                self._documents.left_out["TEI readings that have a preferred one"] += (
                    len(readings) - 1
                )

        return self._hold(use)

    def _reading(self, name: str, attributes: Attributes) -> _Closer:
        readings, opener = self._readings[-1], self._openers.get(name)
        leave = self._hold(lambda pieces: readings.append((name, pieces)))
        closer = opener(name, attributes) if opener else None
        return (lambda: (closer(), leave())) if closer else leave

    def _word(self, name: str, attributes: Attributes) -> _Closer:
        def use(pieces: list[str]) -> None:
            self._documents.has_words = True
            self._pieces += as_word(name, attributes, pieces)

        return self._hold(use)


def _picked(attributes: Attributes, named: dict[str, str]) -> dict[str, str]:
    return {name: attributes[key] for name, key in named.items() if attributes.get(key)}
