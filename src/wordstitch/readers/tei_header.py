"""The fields in a TEI header."""

from typing import Any

from wordstitch.readers.records import as_fields

_DIGITAL = "ancestor::*[@type='digitalSource' or @type='digital' or @type='electronic']"
_ASIDE = "ancestor::note or ancestor::additional or @type='accessed' or @type='access'"
_DATES = (
    "fileDesc/sourceDesc//*[@type='firstEdition' or @type='originalSource']//date",
    "profileDesc//correspAction[@type='sent']//date",
    "fileDesc/sourceDesc//origDate | fileDesc/sourceDesc//origin//date",
    "profileDesc/creation//date",
    f"fileDesc/sourceDesc//date[not({_DIGITAL} or {_ASIDE} or ancestor::history)]",
    "profileDesc/settingDesc//date",
)
"""Nearest to the writing first. The header's own `publicationStmt` dates only the edition."""
_DATE_ATTRIBUTES = ("when", "when-iso", "value", "from", "notBefore", "to", "notAfter")
_NAME_PARTS = ("forename", "nameLink", "surname")


def header_fields(header: Any) -> dict[str, str]:
    """Title, author and the source's date, from a `teiHeader` without namespaces."""
    titles = (
        header.xpath("fileDesc/titleStmt/title[@type='main']")
        or header.xpath("fileDesc/titleStmt/title")
        or header.xpath("fileDesc/sourceDesc//title")
    )
    authors = (
        header.xpath("fileDesc/titleStmt/author")
        or header.xpath("profileDesc//correspAction[@type='sent']/persName")
        or header.xpath("(fileDesc/sourceDesc//author)[1]")
    )
    dates = (_written_date(date) for path in _DATES for date in header.xpath(path))
    return as_fields(
        {
            "title": _text(titles[0]) if titles else None,
            "author": "; ".join(filter(None, map(_name, authors))),
            "date": next(filter(None, dates), None),
        }
    )


def _written_date(date: Any) -> str:
    return next(filter(None, map(date.get, _DATE_ATTRIBUTES)), "") or _text(date)


def _name(author: Any) -> str:
    person = next(iter(author.xpath("persName")), author)
    parts = [_text(part) for part in person if part.tag in _NAME_PARTS]
    return " ".join(parts) or _text(person)


def _text(element: Any) -> str:
    return " ".join("".join(element.xpath(".//text()[not(parent::note or parent::idno)]")).split())
