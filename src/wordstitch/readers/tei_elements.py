"""What the elements of TEI mean for the reading text."""

import re

from wordstitch.readers import flow
from wordstitch.readers.xml_parsing import Attributes

ROOTS = frozenset({"TEI", "tei", "TEI.2", "teiCorpus", "teiCorpus.2"})
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
DIVISIONS = ("div", *(f"div{level}" for level in range(8)))
LEFT_OUT = {
    name: reason
    for reason, names in {
        "TEI front and back matter": "front back",
        "TEI notes and descriptions": "note noteGrp figDesc desc index witDetail interpGrp "
        "spanGrp linkGrp fs listPerson listPlace listBibl binaryObject formula metamark",
        "TEI running heads and catchwords": "fw",
        "TEI deletions": "del surplus am",
        "TEI stage directions and cast lists": "stage castList",
        "TEI parts outside the text": "facsimile sourceDoc standOff fsdDecl",
    }.items()
    for name in names.split()
}
MARKS = (
    dict.fromkeys(("p", "ab", "lg", "item", "list", "row", "table", "figure"), flow.PARAGRAPH)
    | dict.fromkeys(("opener", "closer", "trailer", "epigraph", "argument"), flow.PARAGRAPH)
    | dict.fromkeys(("dateline", "byline", "salute", "signed", "postscript"), flow.PARAGRAPH)
    | dict.fromkeys(("text", "body", "entry", "post"), flow.PARAGRAPH)
    | dict.fromkeys(("l", "line", "addrLine"), flow.LINE)
    | dict.fromkeys(("cell", "label", "space", "pause", "vocal", "kinesic", "incident"), " ")
    | {"s": flow.SENTENCE}
)
"""What stands at both edges of an element. Any other element is part of the running text."""
PREFERRED = ("corr", "reg", "expan", "ex", "lem", "supplied")
CHOICES = ("choice", "app", "rdgGrp")
_UNIVERSAL_TAG = re.compile(r"UPosTag=(\w+)")


def as_word(name: str, attributes: Attributes, pieces: list[str]) -> list[str]:
    """One `<w>` or `<pc>` as a token, with any white space at its edges."""
    get, written = attributes.get, "".join(pieces)
    if written.isalnum():
        form = written
    else:  # A break inside a word is no space, whatever it says.
        form = flow.one_line([written.strip().replace(flow.LINE, flow.JOIN)])
    if not (form := get("norm", "").strip() or get("reg", "").strip() or form):
        return pieces
    if not written.strip():
        return []  # A part of a contraction, which the enclosing word spells.
    universal = _UNIVERSAL_TAG.search(get("msd", ""))
    tag = universal[1] if universal else get("pos") or get("type") or get("ana", "").lstrip("#")
    word = flow.make_word(form, get("lemma") or None, tag or None, get("join", ""), name == "pc")
    return [*[" "] * written[0].isspace(), word, *[" "] * written[-1].isspace()]
