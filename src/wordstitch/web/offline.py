"""The report: the explorer's pages in one file that needs no server and no network."""

import base64
import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from wordstitch.errors import UnknownWordError, WordstitchError, collecting_warnings, counted
from wordstitch.store.output import write_file
from wordstitch.tables import delimited
from wordstitch.web.examples import telling_words
from wordstitch.web.explorer import Explorer
from wordstitch.web.layout import Content, Download, Page, Panel
from wordstitch.web.pages import changes, classes, home, keywords, word
from wordstitch.web.periods import for_test
from wordstitch.web.rendering import render, render_panel, static_text
from wordstitch.web.visit import Visit

_DEFAULT_WORDS = 5
_LEAD = "A report on this corpus. A word is a link where the report has a page for it."


class _OfflineVisit(Visit):
    """Links lead only to the words that the report holds, and downloads are inside their links."""

    def __init__(self, explorer: Explorer, query: str, anchors: Mapping[str, str]) -> None:
        super().__init__(explorer, "", {"q": query})
        self._anchors = anchors

    def url(self, path: str, /, **parameters: Any) -> str | None:
        anchor = self._anchors.get(parameters.get("q", "")) if path == "/word" else None
        return anchor and f"#{anchor}"

    def downloads(self, panel: Panel, content: Content) -> list[Download]:
        if not content.rows.height or not content.is_data:
            return []
        label = f"CSV, {'the ' * bool(content.whole)}{counted(content.rows.height, 'row')}"
        table = "data:text/csv;charset=utf-8," + quote("\ufeff" + delimited(content.rows))
        found = [
            Download(label + " shown" * bool(content.whole), table, self.file_name(panel, "csv"))
        ]
        if content.chart:
            chart = "data:image/svg+xml," + quote(content.chart)
            found.append(Download("SVG", chart, self.file_name(panel, "svg")))
        return found


def write_report(explorer: Explorer, words: Sequence[str], output: Path) -> None:
    """Without `words`, the report chooses some, and says how."""
    for typed in words:  # An unknown word stops the report before the slow parts.
        if problem := word.page(_OfflineVisit(explorer, typed, {})).problem:
            raise UnknownWordError(problem)
    chosen, why = (words, "") if words else _default_words(explorer)
    pages = {typed: f"word-{number}" for number, typed in enumerate(dict.fromkeys(chosen), 1)}
    anchors = {explorer.key(typed): anchor for typed, anchor in pages.items()} | pages
    whole = _OfflineVisit(explorer, "", anchors)
    first = home.page(whole)
    panels = [replace(one, is_wide=True) if one.name == "periods" else one for one in first.panels]
    first = replace(first, lead=f"{_LEAD} {why}", panels=[p for p in panels if p.name != "asking"])
    sections = [("corpus", whole, first)]
    for name, view in {"changes": changes, "keywords": keywords, "classes": classes}.items():
        sections.append((name, whole, _or_reason(name.capitalize(), view.page, whole)))
    for typed, anchor in pages.items():
        visit = _OfflineVisit(explorer, typed, anchors)
        sections.append((anchor, visit, word.page(visit)))
    assets = {"style": static_text("style.css"), "script": static_text("map.js")}
    digests = {name: _digest(text) for name, text in assets.items()}
    values = {"explorer": explorer, "sections": sections, "shown": render_panel}
    with write_file(output) as file:
        file.write(render("report.html", digests=digests, **values, **assets).encode())


def _or_reason(title: str, page: Callable[[Visit], Page], visit: Visit) -> Page:
    try:
        return page(visit)
    except WordstitchError as error:
        return Page(title, str(error))


def _default_words(explorer: Explorer) -> tuple[list[str], str]:
    visit = _OfflineVisit(explorer, "", {})
    with collecting_warnings():  # Their panels show them.
        with suppress(WordstitchError):
            changed = changes.every_word(for_test(visit)).rows.filter(verdict="changed")
            if len(changed):
                return changed["word"].head(_DEFAULT_WORDS).to_list(), "Those are the most changed."
        with suppress(WordstitchError):
            rows = keywords.every_keyword(keywords.compared(visit)).filter("significant")
            if words := rows["word"].unique(maintain_order=True).head(_DEFAULT_WORDS).to_list():
                return words, "No word was found to change, so those are keywords."
    why = "No word was found to differ between periods or groups, so those are common words."
    return telling_words(explorer, _DEFAULT_WORDS), why


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
