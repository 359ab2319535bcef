"""Text as markup gives it, a piece at a time, and its layout as paragraphs or ready tokens.

The marks are control characters, which XML cannot hold. They stand among the pieces, so that white
space is settled once for a long stretch, and not once for each element.
"""

import re
from itertools import groupby

import polars as pl

from wordstitch.text.passage import NO_HEAD, Break, Passage

PARAGRAPH, SENTENCE, LINE, JOIN = "\x01", "\x02", "\x03", "\x04"
"""`JOIN` is a line or page break inside a word."""
_SPACE = " \t\r\n"
_BLANK = _SPACE + PARAGRAPH + SENTENCE + LINE + JOIN
_HYPHENS = "-\u2010\u00ad¬⸗"
_SPACES = re.compile("  +")
_LOOSE_TOKEN = re.compile(r"[\x01\x02]|[^\s\x01-\x04.,;:!?()\"“”«»]+|[^\s\x03\x04]")
_UNITS = {PARAGRAPH: Break.PARAGRAPH, SENTENCE: Break.SENTENCE}
_SCHEMA = pl.Schema({
    "form": pl.String, "lemmas": pl.String, "tags": pl.String, "is_first": pl.Boolean,
    "opens_paragraph": pl.Boolean, "follows_space": pl.Boolean, "relations": pl.String,
    "heads": pl.Int32,
})  # fmt: skip


class Word(str):
    """A piece that the markup gives as one token. `joins` is the side that has no space."""

    __slots__ = ("is_punctuation", "joins", "lemma", "tag")
    lemma: str | None
    tag: str | None
    joins: str
    is_punctuation: bool


def is_blank(pieces: list[str]) -> bool:
    return not any(piece.strip(_BLANK) for piece in pieces)


def laid_out(pieces: list[str]) -> str:
    """Paragraphs between blank lines, without the line ends and indents of the source."""
    text = "".join(pieces)
    if JOIN in text:
        *broken, last = text.split(JOIN)
        for number, part in enumerate(broken):
            part = part.strip(_SPACE + LINE) if number else part.rstrip(_SPACE + LINE)
            broken[number] = part[:-1] if part.endswith(tuple(_HYPHENS)) else part
        text = "".join(broken) + last.lstrip(_SPACE + LINE)
    # A line end after a hyphen stays, for the corpus to decide whether the word is one.
    text = text.replace("-\n", "-" + LINE).replace("\t", " ").replace("\r", " ")
    text = _rejoined(text, "\n", " ")
    text = _rejoined(text, LINE, "\n")
    text = _rejoined(text.replace(SENTENCE, PARAGRAPH), PARAGRAPH, "\n\n")
    return _SPACES.sub(" ", text)


def one_line(pieces: list[str]) -> str:
    return " ".join(laid_out(pieces).split())


def _rejoined(text: str, old: str, new: str) -> str:
    return new.join(filter(None, [part.strip(" \n") for part in text.split(old)]))


def is_tokenized(pieces: list[str]) -> bool:
    """Whether most of the text is in `Word`s. Many editions mark only a word here and there."""
    given = sum(len(piece) for piece in pieces if type(piece) is Word)
    return given > sum(len(piece.strip(_BLANK)) for piece in pieces if type(piece) is not Word)


def token_passage(pieces: list[str], opens: Break, place: str) -> Passage:
    """Ready tokens. Where no sentences are given, the tokenizer is left to find them."""
    goes_on = False if SENTENCE in pieces else None
    # Some files write `<w>a</w><w>b</w>` throughout; in others that is one written word.
    triples = zip(pieces, pieces[1:], pieces[2:], strict=False)
    has_spaces = any(b.isspace() and type(a) is type(c) is Word for a, b, c in triples)
    rows = []
    unit, is_spaced, is_joined = Break.SENTENCE, True, False
    for piece in _tokens_and_marks(pieces):
        if type(piece) is not Word:
            unit, is_spaced = max(unit, _UNITS.get(piece, Break.NONE)), True
            continue
        is_spaced = is_spaced or not (has_spaces or piece.is_punctuation)
        is_spaced = is_spaced and not is_joined and piece.joins not in ("left", "both")
        is_first = True if unit else goes_on
        rows.append(
            (str(piece), piece.lemma, piece.tag, is_first, unit is Break.PARAGRAPH, is_spaced)
        )
        unit, is_spaced, is_joined = Break.NONE, False, piece.joins in ("right", "both")
    columns = [list(column) for column in zip(*rows, strict=True)] or [[] for _ in _SCHEMA]
    columns += [[None] * len(rows), [NO_HEAD] * len(rows)]
    annotation = pl.DataFrame(dict(zip(_SCHEMA, columns, strict=False)), _SCHEMA)
    return Passage(opens, "", columns[0], annotation, place=place)


def make_word(
    form: str,
    lemma: str | None = None,
    tag: str | None = None,
    join: str = "",
    is_punctuation: bool = False,
) -> Word:
    word = Word(form)
    word.lemma, word.tag, word.joins, word.is_punctuation = lemma, tag, join, is_punctuation
    return word


def _tokens_and_marks(pieces: list[str]) -> list[str]:
    """Text between the given words becomes tokens too, with no labels."""
    found: list[str] = []
    for is_given, run in groupby(pieces, lambda piece: type(piece) is Word):
        if is_given:
            found += run
            continue
        text, end = "".join(run), 0
        for match in _LOOSE_TOKEN.finditer(text):
            if match.start() > end:
                found.append(" ")
            form, end = match[0], match.end()
            is_mark = form in (PARAGRAPH, SENTENCE)
            found.append(form if is_mark else make_word(form, is_punctuation=not form[0].isalnum()))
        if end < len(text):
            found.append(" ")
    return found
