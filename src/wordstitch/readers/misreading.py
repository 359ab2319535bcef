"""Noticing, from its first lines, an input that is not the running text it is read as."""

import re

from wordstitch.text.options import TokenOptions
from wordstitch.text.passage import Break, Passage

MARKUP = "inputs that look like markup; try --input-format xml or html"
TAGGED = "inputs that look like word_TAG or word/TAG; try --input-format tagged"
LINES = "inputs whose lines look like sentences without stops; try --sentences line"
_TIME = r"\d\d?:\d\d(?::\d\d)?[.,]\d+"
# Each note, the least share of lines that prove it, and such a line. The first to fit is given.
_KINDS = [
    (
        "inputs that look like CoNLL-U; try --input-format conllu",
        0.3,
        r"^\d+(?:\t[^\t\n]+){9}$",
    ),
    (
        "inputs that look like a CHAT transcript; try --input-format chat",
        0.5,
        r"^(?:@[A-Z][\w ]+(?::\t|$)|\*[A-Z\d]{2,7}:\t|%[a-z]{3,5}:\t)",
    ),
    (
        "inputs that look like subtitles, with times; try --input-format subtitles",
        0.15,
        rf"^{_TIME} *--> *{_TIME}",
    ),
    (
        "inputs that look like a table of times and tiers; try --input-format tsv with --columns, "
        "or the .eaf file with --tier",
        0.5,
        rf"(?:^|\t){_TIME}\t",
    ),
    (
        "inputs that look like a word a line with its tags; try --input-format vertical",
        0.4,
        r"^[^\t \n]+(?:\t[^\t \n]+){1,8}$",
    ),
    (MARKUP, 0.3, r"^.*?(?:</[A-Za-z][\w:.-]*>|<[?!][A-Za-z]|<[A-Za-z][\w:.-]*(?: [\w:-]+=|/?>$))"),
    (
        "inputs that look like table columns; try --input-format tsv, with --columns id,text or "
        "the like if there is no header",
        0.8,
        # Not the tab after a paragraph's number or a speaker's colon.
        r"^(?!\W?\w{1,3}[.)]\t)[^\t\n]{0,80}[^\s:]\t+\S",
    ),
    (
        "inputs that look like lists of tokens written as text; give them as JSON Lines arrays, or "
        "joined by spaces with --pretokenized",
        0.5,
        r"""^.{0,80}?\[(['"]{1,2})[^\n]{1,40}?\1, ?['"]""",
    ),
    (
        TAGGED,
        0.6,
        r"^[ \t]*(?:\S+[_/](?:[A-Z][\w$+*-]{0,11}|[a-z$+*-]{2,6}|[^\w\s]+)(?: +|$)){3,}+$",
    ),
]
_PATTERNS = [(note, share, re.compile(line)) for note, share, line in _KINDS]
_ANY = re.compile(r"[\t<\[_/]|-->")
_STOP = re.compile(r"[.!?;…。！？؟۔।॥։።།᠃។။]")
_SAMPLE_CHARACTERS = 4000
_SAMPLE_LINES = 60
_LEAST_SENTENCE_LINES = 8


class Sample:
    """The start of one input's raw text."""

    def __init__(self) -> None:
        self._text = ""
        self.is_full = False

    def add(self, passage: Passage) -> None:
        self._text += "\n\n" * (passage.opens is not Break.NONE)
        self._text += passage.text[:_SAMPLE_CHARACTERS]
        self.is_full = len(self._text) >= _SAMPLE_CHARACTERS

    def note(self, options: TokenOptions) -> str | None:
        """What the text looks like and the option to try, unless it looks like prose."""
        text = self._text[:_SAMPLE_CHARACTERS].replace("\r\n", "\n").strip("\n")
        if len(self._text) > _SAMPLE_CHARACTERS:
            text = text.rpartition(" ")[0] or text  # The last token may be cut short.
        lines = [line for line in text.split("\n") if line.strip()][:_SAMPLE_LINES]
        if lines and _ANY.search(text):
            for note, share, pattern in _PATTERNS:
                if sum(bool(pattern.search(line)) for line in lines) >= share * len(lines):
                    return note
        if options.pretokenized or options.sentences == "line" or options.parser:
            return None
        if 10 * len(_STOP.findall(text)) >= len(lines):
            return None
        # Blank lines end sentences anyway, and single words are a list.
        running = sum(" " in line for block in text.split("\n\n") for line in block.split("\n")[1:])
        return LINES if running >= max(_LEAST_SENTENCE_LINES, len(lines) / 2) else None
