"""Running heads and page numbers.

Speakers, refrains, chapter headings and list numbers recur or count upwards too. What tells a
page's furniture from them is that it comes a page apart and falls in the middle of sentences.
"""

import re
from bisect import bisect
from collections import Counter, defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from statistics import median

import polars as pl

from wordstitch.arrays import Bools
from wordstitch.text.cleaning.cuts import Cut

_WRAPPED = r"\n\s*[\p{Ll}\p{Lo}]"
_NUMBERED_IN_MID_SENTENCE = (
    r"\n[ \t]*(?:[-–—\[(]? ?[0-9]{1,4}(?: [^\n]{0,80}|[^\n]?)|[^\n]{0,80} [0-9]{1,4}[^\n]?)"
    rf"[ \t\r]*{_WRAPPED}"
)
_LINE = re.compile(r"\S(?:[^\n\r\f]*\S)?")
_NUMBER = re.compile(
    r"^\W{0,2}(?:[Pp]age )?(\d{1,4})(?!\S{2}|\w|[.)] )|(?<![\w.,:/])(\d{1,4})\W{0,2}$"
)
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_STOP = re.compile(r"[.!?:…。！？؟।॥։።][\W_]*$")
_STOPS = re.compile(r"[.!?。！？؟।॥։።]")
_ROMAN = re.compile(r"(?=.)x{0,3}(?:ix|iv|v?i{0,3})")
_LONGEST_HEAD = 100
_PAGE_CHARACTERS = range(200, 10_000)
_LEAST_PAGES = 3
_INTERRUPTING_SHARE = 0.25
_ALIKE = 0.6
_EDGE_LINES = 2


@dataclass(eq=False)
class _Line:
    """A line that is not blank. `before` and `after` are the offsets of its neighbours' ends."""

    index: int
    start: int
    text: str
    before: int
    after: int
    page: int

    @property
    def stop(self) -> int:
        return self.start + len(self.text)

    @cached_property
    def wording(self) -> str:
        return _NOT_LETTERS.sub("", self.text.lower())

    @cached_property
    def numbers(self) -> list[int]:
        """Those at either end."""
        return [int(first or last) for first, last in _NUMBER.findall(self.text)]


def may_have_heads(texts: pl.Series) -> Bools:
    """(n_texts,) a quick test, which only visits the line ends of text that is not wrapped."""
    found = texts.str.contains("\f", literal=True).to_numpy(writable=True)
    wrapped = texts.str.contains(_WRAPPED).arg_true()
    counts = texts.gather(wrapped).str.count_matches(_NUMBERED_IN_MID_SENTENCE)
    found[wrapped.to_numpy()] |= counts.to_numpy() > 1
    return found


def find_running_heads(text: str) -> list[Cut]:
    """Each head's line; in mid-sentence also the blank lines around it, to keep the sentence."""
    lines = _lines(text)
    heads = _at_form_feeds(lines) if "\f" in text else set()
    counted = _counting_pages(lines, text)
    heads |= counted | _misread(lines, counted, text)
    cuts = []
    for line in sorted(heads, key=lambda line: line.index):
        if _interrupts([line], lines, heads):
            # One line end stays, to part the words on either side.
            is_first = lines[line.index - 1] not in heads
            cuts.append(Cut(line.before + is_first, line.after, line.text))
        else:
            cuts.append(Cut(line.start, line.stop, line.text))
    return cuts


def _lines(text: str) -> list[_Line]:
    lines: list[_Line] = []
    before = page = 0
    for index, found in enumerate(_LINE.finditer(text)):
        start = found.start()
        page += text.count("\f", before, start)
        if lines:
            lines[-1].after = start
        lines.append(_Line(index, start, found[0], before, len(text), page))
        before = found.end()
    return lines


def _interrupts(group: list[_Line], lines: list[_Line], furniture: set[_Line]) -> int:
    """How many of the group stand in mid-sentence, looking past other `furniture`."""
    count = 0
    for line in group:
        above, below = line.index - 1, line.index + 1
        while above >= 0 and lines[above] in furniture:
            above -= 1
        while below < len(lines) and lines[below] in furniture:
            below += 1
        if above >= 0 and below < len(lines) and not _STOP.search(lines[above].text[-8:]):
            first = lines[below].text[0]
            count += first.isalpha() and not first.isupper()
    return count


def _are_alike(first: _Line, second: _Line) -> bool:
    if first.wording == second.wording:
        return True
    matcher = SequenceMatcher(None, first.wording, second.wording)
    return matcher.quick_ratio() >= _ALIKE and matcher.ratio() >= _ALIKE


def _at_form_feeds(lines: list[_Line]) -> set[_Line]:
    """Lines at the top or the foot of marked pages that count the pages, or recur only there."""
    pages: defaultdict[int, list[_Line]] = defaultdict(list)
    for line in lines:
        pages[line.page].append(line)
    edges = {line for page in pages.values() for line in page[:_EDGE_LINES] + page[-_EDGE_LINES:]}
    inside = Counter(line.text for line in lines if line not in edges)
    on_top = Counter(page[0].text for page in pages.values())
    groups: defaultdict[tuple[str, int | str], list[_Line]] = defaultdict(list)
    for line in sorted(edges, key=lambda line: line.index):
        if len(line.text) <= _LONGEST_HEAD:
            for number in set(line.numbers):
                groups[line.wording, number - line.page].append(line)
            if 4 * inside[line.text] < on_top[line.text] or not inside[line.text]:
                is_roman = _ROMAN.fullmatch(line.text)
                groups["", "roman" if is_roman else line.text].append(line)
    least = max(2, min(_LEAST_PAGES, len(pages)))
    recurring = {
        key: group
        for key, group in groups.items()
        if (count := len({line.page for line in group})) >= least
        and 3 * count > group[-1].page - group[0].page
    }
    furniture = {line for group in recurring.values() for line in group}
    heads: set[_Line] = set()
    for (wording, offset), group in recurring.items():
        counts_pages = isinstance(offset, int)
        # No heading is the last line of its page, and none is a page's number with `page`.
        is_foot = all(line is pages[line.page][-1] for line in group)
        is_folio = counts_pages and (wording in ("page", "pageof") or (is_foot and not wording))
        # Nor does a heading of several words open page after page.
        is_top = 2 * sum(line is pages[line.page][0] for line in group) > len(group)
        is_title = len(group) >= _LEAST_PAGES and len(group[0].text.split()) > 1 + counts_pages
        interrupts = _interrupts(group, lines, furniture) >= _INTERRUPTING_SHARE * len(group)
        if is_folio or interrupts or (is_title and (is_top or (is_foot and counts_pages))):
            heads.update(group)
    return heads


def _counting_pages(lines: list[_Line], text: str) -> set[_Line]:
    """Runs of lines, a page apart, whose numbers count upwards and whose wording recurs."""
    runs: list[list[_Line]] = []
    ending_at: dict[int, list[_Line]] = {}
    for line in lines:
        # A blank line on one side only makes it a paragraph's first or last.
        if len(line.text) > _LONGEST_HEAD or not line.numbers or _sides_apart(line, text) == 1:
            continue
        for number in line.numbers:
            for step in (1, 2, 3, 4):  # OCR misreads some numbers.
                run = ending_at.get(number - step)
                if run and (line.start - run[-1].start) // step in _PAGE_CHARACTERS:
                    break
            else:
                runs.append(run := [])
            if run and not _is_like_any(line, run[-4:]) and len(run) > 3 and step > 1:
                continue
            ending_at[number] = run
            run.append(line)
    furniture = {line for run in runs if len(run) >= _LEAST_PAGES for line in run}
    heads: set[_Line] = set()
    for run in runs:
        if len(run) < _LEAST_PAGES:
            continue
        # Footnotes and verses count upwards as well, but each has its own words.
        alike = [
            line
            for at, line in enumerate(run)
            if _is_like_any(line, run[max(at - 4, 0) : at] + run[at + 1 : at + 5])
        ]
        if len(alike) < max(_LEAST_PAGES, len(run) / 2):
            continue
        # Where nothing is punctuated, every heading would seem to be in mid-sentence.
        punctuated = sum(bool(_STOPS.search(text, a.stop, b.start)) for a, b in pairwise(alike))
        interrupting = _interrupts(alike, lines, furniture)
        if interrupting >= max(2, _INTERRUPTING_SHARE * len(alike)) and 2 * punctuated > len(alike):
            heads.update(alike)
    return heads


def _sides_apart(line: _Line, text: str) -> int:
    gaps = text[line.before : line.start], text[line.stop : line.after]
    return sum(gap.count("\n") > 1 or "\f" in gap for gap in gaps) if line.index else 2


def _is_like_any(line: _Line, others: list[_Line]) -> bool:
    wordings = {other.wording for other in others}
    return line.wording in wordings or any(_are_alike(line, other) for other in others)


def _misread(lines: list[_Line], heads: set[_Line], text: str) -> set[_Line]:
    """Lines that stand apart where a head is missing, and read much like the heads nearby."""
    known = sorted(heads, key=lambda line: line.index)
    if not known:
        return set()
    starts = [line.start for line in known]
    page = median(later - earlier for earlier, later in pairwise(starts))
    found = set()
    for line in lines:
        if len(line.text) > _LONGEST_HEAD or _sides_apart(line, text) < 2 or line in heads:
            continue
        at = bisect(starts, line.start)
        near = known[max(at - 3, 0) : at + 3]
        if not page / 2 < min(abs(line.start - head.start) for head in near) < 8 * page:
            continue
        is_between = 0 < at < len(known) and starts[at] - starts[at - 1] < 5 * page
        is_marked = is_between and any(map(str.isdigit, line.text)) and len(line.text.split()) > 2
        alike = [head for head in near if _are_alike(line, head) and _same_case(line, head)]
        if alike and line.wording and (is_marked or _interrupts([line], lines, heads)):
            found.add(line)
    return found


def _same_case(first: _Line, second: _Line) -> bool:
    """Whether both have about as many capitals, as a line of the text itself would not."""
    one, other = (sum(map(str.isupper, line.text)) for line in (first, second))
    return 2 * min(one, other) >= max(one, other)
