"""What Project Gutenberg puts before and after a book.

A marker alone proves nothing, since any text may quote one. Only text that reads as the project's
header or licence is removed with it.
"""

import re

from wordstitch.text.cleaning.cuts import Cut

SIGN = r"GUTENBERG|Gutenberg|SMALL PRINT"
"""What any text with a licence holds, as a pattern for polars."""

_MAX_LENGTH = 40_000  # Characters; the longest licences have about half as many.
_MAX_HEADER_LENGTH = 4_000  # Before `START OF`; these have up to half as many.
_MARKER = re.compile(
    r"^[ \t\ufeff]*(?:"
    r"(?P<start>\*{3} ?START OF (?:TH(?:E|IS) )?(?:COPYRIGHTED )?PROJECT GUTENBERG"
    r"(?:[^*]{0,300}\*{3})?.*)"
    r"|(?P<small_print>\*+ ?END\W{1,3}THE SMALL PRINT.*)"
    r"|\*{3} ?END OF (?:TH(?:E|IS) )?(?:COPYRIGHTED )?PROJECT GUTENBERG.*"
    r"|(?-i:End|END) of (?:th(?:e|is) )?Project Gutenberg(?:['’]s|,? E-?(?:book|text)).*"
    r")",
    re.MULTILINE | re.IGNORECASE,
)
_TITLE = re.compile(
    r"\W*(?:(?:The |This is (?:a|the) )?(?:COPYRIGHTED )?Project Gutenberg,? (?i:E-?(?:book|text))"
    r"|Project Gutenberg['’]s [A-Z0-9]).{0,200}(?:\n.{1,100}){0,3}\s*"
)
"""A header's first paragraph."""
_FIELD = re.compile(r"\s*(?:\[|[\w ]{1,30}:)")
_BOILERPLATE = re.compile(
    r"\W*(?:This e-?book is for the use of anyone|Copyright laws are changing"
    r"|This file should be named|Updated editions will replace|START\W+(?:THE SMALL PRINT|FULL LIC)"
    r"|THE FULL PROJECT GUTENBERG)",
    re.IGNORECASE,
)
"""The start of a paragraph that only a header or the licence has."""
_MENTION = re.compile(r"Gutenberg|licen[cs]e|new eBooks|SMALL PRINT", re.IGNORECASE)
_PARAGRAPH = re.compile(r"(?:[^\S\n]*+\S.*(?:\n|\Z))+")
_MAX_UNRELATED_PARAGRAPHS = 12  # In a row. The licence's longest run without a mention has fewer.


def find_licences(text: str) -> list[Cut]:
    """Return the headers and licences of `text`, with their markers; also between two books."""
    markers = list(_MARKER.finditer(text))
    starts = [index for index, marker in enumerate(markers) if marker.lastgroup]
    ends = [index for index, marker in enumerate(markers) if not marker.lastgroup]
    cuts: list[Cut] = []
    for index, marker in enumerate(markers):
        lower = markers[index - 1].end() if index else 0
        upper = markers[index + 1].start() if index + 1 < len(markers) else len(text)
        if marker.lastgroup:
            is_paired = bool(ends) and ends[-1] > index
            start, stop = _find_header(text, lower, marker, is_paired), marker.end()
        else:
            is_paired = bool(starts) and starts[0] < index
            start, stop = marker.start(), _find_footer(text, marker.end(), upper, is_paired)
        follows_cut = bool(cuts) and not text[cuts[-1].stop : start].strip()
        is_at_edge = not (text[:start].strip() if marker.lastgroup else text[stop:].strip())
        if follows_cut:
            cuts[-1] = cuts[-1]._replace(stop=max(stop, cuts[-1].stop))
        elif is_paired or is_at_edge or (start, stop) != marker.span():
            cuts.append(
                Cut(start, stop, " ".join(marker[0].replace("*", " ").split())[:40].strip())
            )
    return cuts


def _find_header(text: str, lower: int, marker: re.Match[str], is_paired: bool) -> int:
    """Return the start of the header before `marker`, from `lower` on; else the marker's."""
    start = marker.start()
    max_length = _MAX_HEADER_LENGTH if marker.lastgroup == "start" else _MAX_LENGTH
    paragraphs = list(_PARAGRAPH.finditer(text, max(lower, start - max_length), start))
    openings = (paragraph.start() for paragraph in paragraphs if _BOILERPLATE.match(paragraph[0]))
    start = next(openings, start)
    for paragraph in reversed([paragraph for paragraph in paragraphs if paragraph.start() < start]):
        if _TITLE.fullmatch(paragraph[0]) or (is_paired and _is_short_notice(paragraph[0])):
            start = paragraph.start()
        elif not _FIELD.match(paragraph[0]):  # Fields such as `Title:` go only with a title line.
            break
    return start


def _find_footer(text: str, start: int, upper: int, is_paired: bool) -> int:
    """Return where the licence that follows `start` ends, up to `upper`; `start` if none does."""
    paragraphs = list(_PARAGRAPH.finditer(text, start, min(upper, start + _MAX_LENGTH)))
    is_licence = any(_BOILERPLATE.match(paragraph[0]) for paragraph in paragraphs[:3])
    unrelated_count = 0
    for paragraph in paragraphs if is_licence or is_paired else ():
        if _MENTION.search(paragraph[0]) if is_licence else _is_short_notice(paragraph[0]):
            start, unrelated_count = paragraph.end(), 0
        elif not is_licence or (unrelated_count := unrelated_count + 1) > _MAX_UNRELATED_PARAGRAPHS:
            break
    return start


def _is_short_notice(paragraph: str) -> bool:
    """Whether a paragraph is one line of ordinary width that names the project or a licence."""
    return len(paragraph.strip()) <= 80 and bool(_MENTION.search(paragraph))
