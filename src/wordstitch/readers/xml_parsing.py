"""Parsing XML as a stream of events: no network, no external entities, and within limits."""

import codecs
import html.entities
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, Protocol

lazy from lxml import etree

from wordstitch.errors import InputError
from wordstitch.readers.files import name_of, not_this_encoding, open_binary, too_large
from wordstitch.readers.options import InputFile

DEEPEST = 256
"""Levels of nesting, which is libxml2's own limit."""
LARGEST_WHOLE = 100_000_000
"""Bytes of markup that has to be held whole to be read."""
CHUNK_BYTES = 1 << 18
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)""")
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

Attributes = Mapping[str, str]


class Target(Protocol):
    """What lxml calls as it parses. It builds no tree, so memory does not grow with the file."""

    def start(self, tag: str, attributes: Attributes, /) -> object: ...
    def end(self, tag: str, /) -> object: ...
    def data(self, text: str, /) -> object: ...
    def close(self) -> object: ...


class LimitError(Exception):
    """Raised by a target, which does not know the file's name."""


def local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def local_attributes(attributes: Attributes) -> dict[str, str]:
    return {local_name(name): value for name, value in attributes.items()}


def check_depth(depth: int) -> None:
    if depth > DEEPEST:
        raise LimitError(f"elements are nested over {DEEPEST} deep")


def xml_chunks(file: InputFile) -> Iterator[bytes]:
    """The file's bytes. `--encoding` serves only a file that does not declare its own."""
    with open_binary(file.path) as stream:
        chunk = stream.read(CHUNK_BYTES)
        declared = _DECLARED.match(chunk)
        if declared:
            note_if_utf8(chunk, declared[1].decode(), file)
        is_known = declared or chunk.startswith(_BYTE_ORDER_MARKS)
        decoder = None if is_known else codecs.getincrementaldecoder(file.options.encoding)()
        while chunk:
            try:
                yield decoder.decode(chunk).encode() if decoder else chunk
            except UnicodeError as error:
                raise not_this_encoding(file.path, file.options.encoding) from error
            chunk = stream.read(CHUNK_BYTES)


def note_if_utf8(start: bytes, declared: str, file: InputFile) -> None:
    """A file that was converted to UTF-8 often keeps its old declaration, which garbles it."""
    if declared.lower().startswith("utf") or start.isascii():
        return
    if "\ufffd" not in start.decode(errors="replace")[:-1]:
        reason = "files that look like UTF-8 but were read as they declare; mend the declaration"
        file.report.noted.add(reason, f"{file.name}: {declared}")


def parse(chunks: Iterable[bytes], target: Target, place: str) -> Iterator[None]:
    """Send the events to the target, pausing after each chunk. No bytes give no events."""

    class StandardEntities(etree.Resolver):
        """Stands in for any external DTD, which older files name for `&mdash;` and the like."""

        def resolve(self, url: str, public_id: str, context: Any) -> Any:  # type: ignore[override]
            return self.resolve_string(_standard_entities(), context)  # type: ignore[call-arg]

    settings: dict[str, Any] = {"resolve_entities": "internal", "no_network": True}
    parser: Any = etree.XMLParser(target=target, load_dtd=True, **settings)  # type: ignore[arg-type]
    parser.resolvers.add(StandardEntities())
    is_empty = True
    try:
        for chunk in chunks:
            if is_empty := is_empty and chunk.isspace():
                continue
            parser.feed(chunk)
            _raise_logged(parser, place)
            yield
        if not is_empty:
            parser.close()
            _raise_logged(parser, place)
    except etree.XMLSyntaxError as error:
        _raise_logged(parser, place)
        raise _ill_formed(place, *error.position, error.msg) from error
    except LimitError as error:
        raise InputError(f"{place}: {error}, which is past the limit. Divide the file.") from error


def _raise_logged(parser: Any, place: str) -> None:
    """For a target, lxml only logs some errors, such as an unknown entity that loses its text."""
    for entry in parser.feed_error_log.filter_from_errors():
        if entry.domain_name not in ("NAMESPACE", "VALID"):
            raise _ill_formed(place, entry.line, entry.column, entry.message)


def _ill_formed(place: str, line: int, column: int, message: str) -> InputError:
    where, cause = f"{place}, line {line}, column {column}", " ".join(message.split()).rstrip(".")
    if re.search("amplification|entity reference loop|entity nesting", cause):
        return InputError(f"{where}: entities expand past the limit. Write their text out.")
    if "Excessive depth" in cause:
        return InputError(
            f"{where}: elements are nested over {DEEPEST} deep, which is past the limit. "
            "Check that they are closed."
        )
    remedy = "Mend it there, or if it is a web page give --input-format html."
    if "ntity '" in cause:
        remedy = "External entities are never read: write its text out, or declare it in the file."
    elif re.search("(?i)encoding|UTF-8", cause):
        remedy = "Save it as UTF-8, and make its <?xml encoding=...?> say so."
    return InputError(f"{where}: this is not well-formed XML ({cause}). {remedy}")


@cache
def _standard_entities() -> str:
    return "".join(
        f'<!ENTITY {name[:-1]} "{"".join(f"&#38;#{ord(one)};" for one in text)}">'
        for name, text in html.entities.html5.items()
        if name.endswith(";") and name not in ("amp;", "lt;", "gt;", "quot;", "apos;")
    )


class PlainTree:
    """A target that builds a tree without namespaces, so that paths need no prefixes."""

    def __init__(self) -> None:

        self._builder: Any = etree.TreeBuilder()
        self._depth = 0
        self.root: Any = None

    def start(self, tag: str, attributes: Attributes) -> None:
        self._depth += 1
        check_depth(self._depth)
        # A prefix that was never declared stays in the name, where lxml would refuse it.
        named = {_unprefixed(name): value for name, value in attributes.items()}
        element = self._builder.start(_unprefixed(tag), named)
        if self.root is None:
            self.root = element

    def end(self, tag: str) -> None:
        self._depth -= 1
        self._builder.end(_unprefixed(tag))

    def data(self, text: str) -> None:
        self._builder.data(text)

    def close(self) -> None:
        """The tree is in `root`, which stays None for an empty file."""


def _unprefixed(name: str) -> str:
    last = local_name(name).rpartition(":")[2]
    return last if last[:1].isalpha() else f"_{last}"


def whole_tree(file: InputFile, remedy: str) -> Any:
    """The root of a file that cannot be read as a stream, or None if the file is empty."""
    tree, place = PlainTree(), name_of(file.path)
    for count, _ in enumerate(parse(xml_chunks(file), tree, place)):
        if count * CHUNK_BYTES > LARGEST_WHOLE:
            raise too_large(place, LARGEST_WHOLE, remedy)
    return tree.root
