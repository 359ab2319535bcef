"""The small pieces of HTML that templates would be slow or clumsy at. All text is escaped here."""

import ast
import re
from collections.abc import Sequence

from markupsafe import Markup, escape

from wordstitch.figures.arcs import is_right_to_left
from wordstitch.web.layout import Piece
from wordstitch.web.visit import Address, Visit
from wordstitch.web.wording import in_form_words

_QUOTED = r"""(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
_SUGGESTION = re.compile(
    rf"({_QUOTED}) (?:is not in|has no) .*? Did you mean ({_QUOTED}(?: or {_QUOTED})*)\?"
)
_TYPED = ("q", "other", "near", "collocate", "text")
_DATED = re.compile(r"^-?\d+(-\d\d){0,2} ")


def direction(address: Address, text: str) -> str:
    """That of its letters; or, if it has none, that of the corpus."""
    if is_right_to_left(text):
        return "rtl"
    has_letters = any(map(str.isalpha, text))
    return address.explorer.direction if isinstance(address, Visit) and not has_letters else "ltr"


def link(piece: Piece) -> Markup:
    if not piece.href:
        return Markup(f"<bdi>{escape(piece.text)}</bdi>")
    count = "" if piece.number is None else f' data-count="{piece.number}"'
    return Markup(f'<a href="{escape(piece.href)}"{count}><bdi>{escape(piece.text)}</bdi></a>')


def listed(address: Address, pieces: Sequence[Piece], separator: str = ", ") -> Markup:
    """A list runs in the direction of its words, not of the page."""
    if len(pieces) == 1:
        return link(pieces[0])
    if any(piece.text == "," for piece in pieces):
        separator = " \u2009"
    joined = escape(separator).join(map(link, pieces))
    if not pieces or direction(address, "".join(piece.text for piece in pieces)) == "ltr":
        return joined
    return Markup('<span dir="rtl">{}</span>').format(joined)


def _unquoted(suggestion: re.Match[str]) -> list[str]:
    """The wrong word and its corrections; nothing if the user's own text only looks like them."""
    try:
        return [*map(ast.literal_eval, [suggestion[1], *re.findall(_QUOTED, suggestion[2])])]
    except SyntaxError, ValueError:
        return []


def prose(address: Address, message: str) -> Markup:
    """A message in the form's words, with its commands as code and its suggestions as links."""
    if (found := _SUGGESTION.search(message)) and (quoted := _unquoted(found)):
        wrong, *words = quoted
        links = Markup(" or ").join(
            link(Piece(one, _corrected(address, wrong, one))) for one in words
        )
        return (
            prose(address, message[: found.start(2)])
            + links
            + prose(address, message[found.end(2) :])
        )
    pieces = in_form_words(message).split("`")
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if number % 2 else piece
        for number, piece in enumerate(pieces)
    )


def _corrected(address: Address, wrong: str, right: str) -> str | None:
    pattern = re.compile(rf"(?<!\w){re.escape(wrong)}(?!\w)", re.IGNORECASE)
    for name in _TYPED:
        if pattern.search(address.text(name)):
            return address.again(**{name: pattern.sub(lambda _: right, address.text(name))})
    return address.url("/word", q=right)


def quotation(visit: Visit, example: str) -> Markup:
    """From `date document: text`, with the query's words marked and a link to the document."""
    source, _, text = example.partition(": ")
    ids = visit.explorer.corpus.fields.citing["id"]
    name = next((one for one in (_DATED.sub("", source), source) if one in ids), None)
    href = visit.url("/documents", id=name, q=visit.query) if name else None
    pieces = (
        re.split(rf"(?i)(?<!\w)({re.escape(visit.query)})(?!\w)", text) if visit.query else [text]
    )
    marked = Markup().join(
        Markup("<mark>{}</mark>").format(piece) if number % 2 else piece
        for number, piece in enumerate(pieces)
    )
    return Markup('<blockquote dir="{}">{}<cite>{}</cite></blockquote>').format(
        direction(visit, text), marked, link(Piece(source, href))
    )
