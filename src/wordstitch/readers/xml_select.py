"""`--select`: plain paths are matched as the file streams by; any other XPath needs its tree."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

lazy from lxml import etree

from wordstitch.errors import OptionError
from wordstitch.readers.xml_parsing import Attributes, Target, local_attributes

Lineage = Sequence[tuple[str, Attributes]]
"""The open elements from the root down, each with its local name."""
Selector = Callable[[Lineage], bool]

MATCHED = "{wordstitch}matched"
"""The attribute that marks an element of a tree as a match."""
_PREFIX = re.compile(r"""("[^"]*"|'[^']*')|(?<![\w.-])[^\W\d][\w.-]*:(?=[\w*])""")
_TEST = re.compile(r"""\[\s*@([\w.-]+)\s*(?:=\s*("[^"]*"|'[^']*')\s*)?\]""")
_STEP = re.compile(rf"(//?)([^\W\d][\w.-]*|\*)((?:{_TEST.pattern})*)")


class _Step(NamedTuple):
    is_anywhere: bool
    name: str
    tests: list[tuple[str, str]]

    def fits(self, name: str, attributes: Attributes) -> bool:
        if self.name not in (name, "*"):
            return False
        found = local_attributes(attributes)
        return all(
            key in found and (not quoted or found[key] == quoted[1:-1])
            for key, quoted in self.tests
        )


def without_prefixes(xpath: str) -> str:
    """Namespaces are ignored, so `//tei:div[@xml:id]` is `//div[@id]`."""
    return _PREFIX.sub(lambda match: match[1] or "", xpath.strip())


def streaming_selector(xpath: str) -> Selector | None:
    """A selector for a path of names and tests of attributes; None for any other XPath."""
    path = without_prefixes(xpath)
    if not path or _STEP.sub("", path):
        return None
    steps = [_Step(m[1] == "//", m[2], _TEST.findall(m[3])) for m in _STEP.finditer(path)]

    def selects(lineage: Lineage) -> bool:
        if not steps[-1].fits(*lineage[-1]):
            return False
        depths = {0}  # How much of the lineage the steps so far can account for.
        for step in steps:
            nexts = range(min(depths), len(lineage)) if step.is_anywhere else depths
            depths = {at + 1 for at in nexts if at < len(lineage) and step.fits(*lineage[at])}
            if not depths:
                return False
        return len(lineage) in depths

    return selects


def is_marked(lineage: Lineage) -> bool:
    return MATCHED in lineage[-1][1]


def mark_matches(root: Any, xpath: str) -> None:

    try:
        matches = root.xpath(without_prefixes(xpath))
    except (etree.XPathError, ValueError) as error:
        raise OptionError(
            f"--select {xpath!r} is not XPath 1.0 ({error}). Write it like //div[@type='letter']."
        ) from error
    if not isinstance(matches, list) or not all(map(etree.iselement, matches)):
        raise OptionError(
            f"--select {xpath!r} gives values, not elements. Name the elements that hold the "
            "text, such as //p for //p/text()."
        )
    for match in matches:
        match.set(MATCHED, "")


def replay(root: Any, target: Target) -> Iterator[None]:
    """Send a tree's events to a target, pausing after each match."""
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if event == "start":
            target.start(element.tag, dict(element.attrib))
        else:
            target.end(element.tag)
        if text := element.text if event == "start" else element.tail:
            target.data(text)
        if event == "end" and MATCHED in element.attrib:
            yield
