"""Teaching: each correction is saved as a lesson at once, and applied when the user says so."""

from functools import partial

from wordstitch.errors import OptionError
from wordstitch.options import require_choice
from wordstitch.web.bench.drafts import Drafts, describe
from wordstitch.web.bench.jobs import command_line
from wordstitch.web.layout import Choice, Content, Field, Page, Panel, Piece
from wordstitch.web.panels import lessons
from wordstitch.web.visit import Visit
from wordstitch.web.workspace import Workspace

READ_ONLY = (
    "This explorer only reads its model. To teach it here, start it again as "
    "`wordstitch serve MODEL --teach`, or serve the folder that holds the model."
)
_TASKS = {
    "senses": "Mark senses",
    "form": "Move a form",
    "class": "Name a class",
    "sentence": "Correct a sentence",
}
_VIEW = ("task", "q", "name", "text", "seed")  # The rest of a posted form is the lesson.


def form(visit: Visit) -> list[Field]:
    if not visit.can_teach:
        return []
    if visit.text("task") == "class":
        if not visit.explorer.has("grammar"):
            return []
        rows = visit.explorer.classes.rows["class", "label"].iter_rows()
        choices = [Choice(name, f"{name}: {label}") for name, label in rows]
        choices.sort(key=lambda one: not one.value.startswith("C"))
        return [Field("name", "select", choices=choices, title="Class")]
    if visit.text("task") == "sentence":
        return [Field("text", "long", "Type or paste one, or pick one below")]
    return [Field("q", "query", title="Word")]


def page(visit: Visit) -> Page:
    if not visit.can_teach:
        taught = Panel("lessons", "Lessons", partial(_taught, visit), is_wide=True)
        return Page("Teach", READ_ONLY, [taught])
    task, drafts = _task(visit), _drafts(visit)
    editor = partial(Panel, "editor", is_wide=True, is_live=True)
    panels = []
    if task in ("senses", "form") and visit.query:
        build = lessons.sense_editor if task == "senses" else lessons.form_editor
        panels.append(editor(visit.query, partial(build, visit, drafts)))
    if task == "class" and visit.texts("name"):
        panels.append(
            editor(f"Class {visit.text('name')}", partial(lessons.class_editor, visit, drafts))
        )
    if task == "sentence" and visit.texts("text"):
        panels.append(
            Panel("diagram", "Links", partial(lessons.diagram, visit, drafts), True, is_live=True)
        )
        panels.append(editor("Tags and links", partial(lessons.sentence_editor, visit, drafts)))
    elif task == "sentence":
        panels.append(
            Panel("picks", "Most worth correcting", partial(lessons.picks, visit), True, True)
        )
    waiting = Panel("lessons", "Lessons", partial(_waiting, visit), is_wide=True, is_live=True)
    panels.insert(0 if visit.texts("saved") else len(panels), waiting)
    tabs = [
        Piece(title, None if name == task else visit.url("/teach", task=name, q=visit.query))
        for name, title in _TASKS.items()
    ]
    lead = "Give a few examples, save them, and apply them. The model then uses your names."
    return Page("Teach", lead, panels, tabs=tabs)


def act(visit: Visit) -> str | None:
    """Save a lesson, remove one, or apply those that wait. Returns where to go next."""
    drafts, workspace = _drafts(visit), _workspace(visit)
    back = visit.url("/teach", **{name: visit.text(name) for name in _VIEW}, saved=1)
    if visit.texts("remove"):
        drafts.remove(visit.text("remove"))
    elif visit.texts("apply"):
        if not drafts.waiting():
            raise OptionError("No lesson waits to be applied. Save one first.")
        job = workspace.jobs.start(_arguments(visit), drafts.model, back or "")
        workspace.release(job)
        return visit.url("/job", id=job.folder.name, model=None, where=None)
    else:
        lessons.SAVERS[_task(visit)](visit, drafts)
    return back


def _task(visit: Visit) -> str:
    require_choice("task", task := visit.text("task") or "senses", _TASKS)
    return task


def _workspace(visit: Visit) -> Workspace:
    assert visit.workspace
    return visit.workspace


def _drafts(visit: Visit) -> Drafts:
    return Drafts(_workspace(visit).home, visit.explorer)


def _arguments(visit: Visit) -> list[str]:
    drafts = _drafts(visit)
    return ["teach", *map(_workspace(visit).jobs.argument, [drafts.model, *drafts.waiting()])]


def _applied(visit: Visit) -> str:
    summary = visit.explorer.info.get("lessons", {}).get("summary")
    return f"Applied so far: {summary}." if summary else ""


def _taught(visit: Visit) -> Content:
    return Content(empty=_applied(visit) or "This model has had no lesson.")


def _waiting(visit: Visit) -> Content:
    waiting = [(path.name, describe(path)) for path in _drafts(visit).waiting()]
    action = visit.url("/teach", **{name: visit.text(name) for name in _VIEW})
    extra = {"waiting": waiting, "action": action, "command": command_line(_arguments(visit))}
    return Content(style="lessons", footnote=_applied(visit), extra=extra)
