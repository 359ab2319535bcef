"""From an address to its answer: a page, one panel of it, a download, or an action's outcome."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote

from starlette.responses import RedirectResponse, Response, StreamingResponse

from wordstitch.errors import ModelError, OptionError, WordstitchError, collecting_warnings
from wordstitch.tables import delimited
from wordstitch.web.layout import Content, Field, Page, Panel, Piece
from wordstitch.web.pages import (
    changes,
    classes,
    compare,
    documents,
    forms,
    home,
    keywords,
    learn,
    lines,
    sentence,
    start,
    teach,
    word,
)
from wordstitch.web.pickers import chosen_subcorpus, picker_panels
from wordstitch.web.rendering import render_page, render_panel
from wordstitch.web.visit import Address, Visit
from wordstitch.web.workspace import Workspace


class View(NamedTuple):
    """The form stands apart from the page, so that it is still there after a mistake in it."""

    title: str
    page: Callable[[Visit], Page]
    form: Callable[[Visit], list[Field]] = lambda _: []


PAGES = {
    "/": View("Corpus", home.page),
    "/word": View("Word", word.page, word.form),
    "/lines": View("Lines", lines.page, lines.form),
    "/compare": View("Compare", compare.page, compare.form),
    "/changes": View("Changes", changes.page, changes.form),
    "/keywords": View("Keywords", keywords.page, keywords.form),
    "/classes": View("Classes", classes.page, classes.form),
    "/forms": View("Forms", forms.page, forms.form),
    "/documents": View("Documents", documents.page, documents.form),
    "/try": View("Try it", sentence.page, sentence.form),
    "/teach": View("Teach", teach.page, teach.form),
}
ACTIONS: dict[str, Callable[[Workspace, Address], str | None]] = {
    "/learn": learn.start,
    "/job": start.cancel,
    "/teach": lambda workspace, address: teach.act(_visit(workspace, address)),
}
LONGEST_PARAMETER = 2000
SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; form-action 'self'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # With none at all, a browser's own posts have no origin.
}
_TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf", "txt": "text/plain"}


def bench_pages(workspace: Workspace) -> dict[str, Callable[[Workspace, Address], Page]]:
    """The pages that belong to no model."""
    if workspace.is_folder:
        return {"/": start.page, "/learn": learn.page, "/job": start.job_page}
    return {"/job": start.job_page} if workspace.can_write else {}


def page(workspace: Workspace, address: Address, fault: str = "", status: int = 0) -> Response:
    """`fault` is what was wrong with the form that was posted from it."""
    view, bench = PAGES.get(address.path), bench_pages(workspace).get(address.path)
    with collecting_warnings() as warnings:
        try:
            _require_short(address)
            if bench and not (view and address.texts("model")):
                found = bench(workspace, address)
            elif workspace.is_folder and not address.texts("model"):
                latest = workspace.models()[:1]
                return _redirect(address.again(model=latest[0].name) if latest else "/")
            else:
                address = _visit(workspace, address)
                if address.texts("choose"):
                    return _redirect(chosen_subcorpus(address))
                found = _model_page(PAGES[address.path], address)
            if address.texts("panel") and not found.problem:
                found = _one_panel(address, found)
                if address.texts("format"):
                    return _panel(address, found.panels[0])
        except WordstitchError as error:
            title = view.title if view and isinstance(address, Visit) else "That did not work"
            found = Page(title, problem=str(error), status=400)
        form = []
        if view and isinstance(address, Visit):
            with suppress(WordstitchError):
                form = view.form(address)
    found = replace(found, problem=fault or found.problem, status=status or found.status)
    return _html(address, found, form, warnings)


def act(workspace: Workspace, address: Address) -> Response:
    try:
        _require_short(address)
        with collecting_warnings():  # The command gives them again.
            return _redirect(ACTIONS[address.path](workspace, address))
    except WordstitchError as error:
        return page(workspace, address, str(error), 400)


def completions(workspace: Workspace, address: Address) -> list[str]:
    with suppress(WordstitchError):
        return _visit(workspace, address).explorer.completions(address.text("q"))
    return []


def problem(address: Address, title: str, message: str, status: int) -> Response:
    back = [Piece("Back to the first page", "/")]
    return _html(address, Page(title, suggestions=back, problem=message, status=status), [], [])


def _visit(workspace: Workspace, address: Address) -> Visit:
    explorer = workspace.explorer(address.text("model"))
    return Visit(explorer, address.path, address.parameters, workspace)


def _require_short(address: Address) -> None:
    if any(
        len(text) > LONGEST_PARAMETER for texts in address.parameters.values() for text in texts
    ):
        raise OptionError(f"A text here can have at most {LONGEST_PARAMETER:,} characters.")


def _model_page(view: View, visit: Visit) -> Page:
    if pickers := [one for one in picker_panels(visit) if one.name == visit.text("panel")]:
        return Page(view.title, panels=pickers)  # They must open even if the address is at fault.
    if visit.where:
        visit.explorer.size(visit.where)
    visit.options("width", "step", "min_count")
    try:
        return view.page(visit)
    except ModelError as error:  # That a model lacks something is no fault of the visitor's.
        return Page(view.title, str(error))


def _one_panel(address: Address, page: Page) -> Page:
    name = address.text("panel")
    if not (panels := [replace(one, is_slow=False) for one in page.panels if one.name == name]):
        raise OptionError(f"This page has no panel {name!r}.")
    return replace(page, panels=panels)


def _panel(address: Address, panel: Panel) -> Response:
    if (kind := address.text("format")) == "html":
        return _markup(render_panel(panel, address))
    content = panel.build()

    def headers(extension: str) -> dict[str, str]:
        name = quote(address.file_name(panel, extension))
        return SECURITY_HEADERS | {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}

    if kind == "csv" and content.is_data:
        return StreamingResponse(_csv(content), 200, headers(kind), "text/csv")
    if kind == "svg" and content.chart:
        return Response(content.chart, 200, headers(kind), _TYPES[kind])
    if file := content.files.get(kind):
        return Response(file.data(), 200, headers(file.extension), _TYPES[file.extension])
    raise OptionError(f"This panel cannot be downloaded as {kind!r}.")


def _csv(content: Content) -> Iterator[str]:
    """The first batch is made at once, while an error can still become a page."""
    batches = iter(content.whole.batches() if content.whole else [content.rows])
    first = "\ufeff" + delimited(next(batches))  # The mark is how Excel knows that it is UTF-8.

    def texts() -> Iterator[str]:
        yield first
        yield from (delimited(rows).partition("\n")[2] for rows in batches)

    return texts()


def _redirect(href: str | None) -> Response:
    return RedirectResponse(href or "/", 303, SECURITY_HEADERS)


def _html(address: Address, page: Page, form: list[Field], warnings: list[str]) -> Response:
    tabs = {path: view.title for path, view in PAGES.items()}
    return _markup(render_page(address, page, form, warnings, tabs), page.status)


def _markup(text: str, status: int = 200) -> Response:
    # A file's name need not be Unicode.
    return Response(text.encode(errors="replace"), status, SECURITY_HEADERS, "text/html")
