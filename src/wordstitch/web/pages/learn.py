"""From chosen files to a command: a preview of how they will be read, and the options to fix it."""

import os
import typing
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

lazy from babel import Locale

from wordstitch.corpus.corpus import Corpus
from wordstitch.errors import OptionError, WordstitchError, counted, warn
from wordstitch.learning.options import LearnOptions
from wordstitch.options import flag
from wordstitch.readers.folders import named_files
from wordstitch.readers.formats import FORMATS, InputOptions, format_of
from wordstitch.readers.records import TABLE_FORMATS
from wordstitch.readers.report import Report
from wordstitch.readers.word_lists import build_tokenizer
from wordstitch.store.folder import open_folder
from wordstitch.store.manifest import is_stored_folder
from wordstitch.web.bench.home import require_name
from wordstitch.web.bench.jobs import command_line
from wordstitch.web.bench.preview import Preview, preview, table_columns
from wordstitch.web.layout import Choice, Content, Field, Page, Panel
from wordstitch.web.pages.start import chooser
from wordstitch.web.visit import Address
from wordstitch.web.workspace import Workspace

_READING = (
    *("text_field", "date_field", "documents", "metadata", "encoding", "input_format", "id_field"),
    *("date_order", "doc_separator", "select", "tier", "columns", "fields", "repeats", "no_clean"),
)
_LEARNING = ("language", "sentences", "tokenizer", "pretokenized", "keep_case", "parts")
_FLAGS = ("no_clean", "pretokenized", "keep_case")
_MAIN = ("language", "text_field", "date_field", "documents", "metadata")
_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp1256", "gb18030", "shift_jis")
_UNITS = {
    "given": "as the files mark them",
    "file": "one a file",
    "line": "one a line",
    "paragraph": "one a paragraph",
    "block": "in blocks of sentences",
}
_UNSET = {"language": "any", "metadata": "none", "parts": "everything", "encoding": "as usual"}
_MOST_TABLES = 100


@dataclass(frozen=True)
class Plan:
    """What the form asks for: a new model, or with `add` more text for an old one."""

    workspace: Workspace
    address: Address

    @property
    def adds(self) -> bool:
        return bool(self.address.texts("add"))

    @cached_property
    def inputs(self) -> list[Path]:
        typed = (one for one in self.address.texts("input") if one != self.address.text("metadata"))
        return [*map(self.workspace.home.inside, typed)]

    @cached_property
    def name(self) -> str:
        if typed := self.address.text("add") or self.address.text("name"):
            return typed
        stem = self.inputs[0].name.partition(".")[0] if self.inputs else ""
        return self.workspace.home.unused("", stem, ".model")

    @property
    def target(self) -> Path:
        if self.adds:
            self.workspace.explorer(self.name)
        return self.workspace.home.inside(self.name if self.adds else require_name(self.name))

    @property
    def names(self) -> tuple[str, ...]:
        return _READING if self.adds else (_LEARNING[0], *_READING, *_LEARNING[1:])

    @cached_property
    def files(self) -> list[Path]:
        with suppress(WordstitchError):
            return [one.path for one in named_files(self.inputs, InputOptions(), Report())]
        return []

    @cached_property
    def columns(self) -> list[str]:
        """Those of the first table, if nothing but tables is read."""
        texts = [
            self.workspace.home.inside(one)
            for one in self.files
            if one != self.workspace.home.inside(self.address.text("metadata"))
        ]
        if not texts or any(format_of(one) not in TABLE_FORMATS for one in texts):
            return []
        return table_columns(texts[0], self.address.text("encoding") or "utf-8")

    @cached_property
    def options(self) -> dict[str, Any]:
        given = self.address.options(*self.names)
        given |= {name: True for name in _FLAGS if name in given}
        if "metadata" in given:
            given["metadata"] = self.workspace.home.inside(given["metadata"])
        if self.columns and "text" not in self.columns and "columns" not in given:
            given.setdefault("text_field", self.columns[0])
        return given

    def checked(self) -> LearnOptions:
        if not self.inputs:
            raise OptionError("Choose the files to read.")
        for file in self.files:  # A chosen folder may hold links that lead out.
            self.workspace.home.inside(file)
        if self.adds:
            return LearnOptions.for_adding(open_folder(self.target), self.options)
        return LearnOptions.from_keywords(self.options)

    @cached_property
    def preview(self) -> Preview:
        options = self.checked()
        if self.adds:
            return preview(
                self.inputs, options.input, Corpus.of(open_folder(self.target)).tokenizer
            )
        return preview(self.inputs, options.input, build_tokenizer(options.tokens))

    def arguments(self) -> list[str]:
        argument = self.workspace.jobs.argument
        inputs, target = [*map(argument, self.inputs)], argument(self.target)
        found = ["add", target, *inputs] if self.adds else ["learn", *inputs, "-o", target]
        for name, value in self.options.items():
            if value is True:
                found.append(flag(name))
                continue
            text = argument(value) if isinstance(value, Path) else value
            found += [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]
        return found + ["--force"] * (bool(self.address.texts("force")) and not self.adds)


def _plan(workspace: Workspace, address: Address) -> Plan:
    if any("\0" in text for texts in address.parameters.values() for text in texts):
        raise OptionError("The form holds a control code, which no command can take.")
    return Plan(workspace, address)


def page(workspace: Workspace, address: Address) -> Page:
    plan = _plan(workspace, address)
    title = f"Add text to {plan.target.name}" if plan.adds else "Learn a model"
    if not address.texts("input"):
        return Page(title, "", [chooser(workspace, address, "Choose the texts")])
    panels = [
        Panel("options", "How to read them", partial(_options, plan), is_wide=True),
        Panel("preview", "As they will be read", partial(_preview, plan), is_wide=True),
        Panel("command", "The same in a terminal", partial(_command, plan), is_wide=True),
    ]
    return Page(title, "Check the documents, their dates and their tokens below.", panels)


def start(workspace: Workspace, address: Address) -> str | None:
    plan = _plan(workspace, address)
    plan.checked()
    if not plan.adds and os.path.lexists(plan.target):
        if not is_stored_folder(plan.target):
            raise OptionError(f"{plan.name!r} exists and is not a model. Give another “Name”.")
        if not address.texts("force"):
            raise OptionError(f"{plan.name!r} exists. Give another “Name”, or tick “Replace it”.")
    back = address.again(token=None, force=None) or ""
    job = workspace.jobs.start(plan.arguments(), plan.target, back)
    workspace.release(job)
    return address.url("/job", id=job.folder.name)


def _preview(plan: Plan) -> Content:
    rows, _, unit, notes = plan.preview
    for note in notes:
        warn(note)
    dated = rows["date"].count()
    finding = f"{counted(len(plan.files), 'file')}, with documents {_UNITS[unit]}. "
    finding += (
        "These have dates." if dated == len(rows) else f"{dated or 'None'} of these has a date."
    )
    note = "The beginning of the first files. The model's own page will count all that was read."
    if not dated:
        note += " Without dates there is no history: choose “Date from”, or a “Metadata table”."
    return Content(rows, rows.columns, style="preview", finding=finding, note=note, is_data=False)


def _command(plan: Plan) -> Content:
    extra = {"command": command_line(plan.arguments())}
    return Content(style="command", note=f"In the folder {plan.workspace.home.root}:", extra=extra)


def _options(plan: Plan) -> Content:
    fields = [_field(plan, name) for name in plan.names]
    if not plan.adds:
        first = [Field("name", value=plan.name)]
        with suppress(WordstitchError):
            first += [Field("force", "flag", value="")] * is_stored_folder(plan.target)
        fields = first + fields
    return Content(style="learn", extra={"fields": fields, "verb": "Add" if plan.adds else "Learn"})


def _field(plan: Plan, name: str) -> Field:
    is_minor = name not in _MAIN or (name == "text_field" and not plan.columns)
    if name in _FLAGS:
        return Field(name, "flag", is_minor=is_minor)
    if not (choices := _choices(plan, name)):
        return Field(name, is_minor=is_minor or name == "metadata")
    value = plan.options.get(name) if name == "text_field" else None
    return Field(
        name,
        "select",
        choices=[Choice("", _UNSET.get(name, "automatic")), *choices],
        value=value,
        is_minor=is_minor,
    )


def _choices(plan: Plan, name: str) -> list[Choice]:
    if name == "language":
        return _languages()
    if name in ("date_field", "id_field"):
        fields = plan.columns
        with suppress(WordstitchError):
            fields = plan.preview.fields
        named = [Choice(one, one) for one in fields if one not in ("file", "month", "day")]
        return [Choice("file", "the file's name"), *named]
    if name == "metadata":
        home = plan.workspace.home
        near = [*plan.files, *sorted(one for one in home.root.iterdir() if one.is_file())]
        tables = [home.relative(one) for one in near if format_of(one) in TABLE_FORMATS]
        tables = [one for one in tables if [home.root / one] != plan.files]
        return [Choice(one, one) for one in list(dict.fromkeys(tables))[:_MOST_TABLES]]
    if name == "parts":
        return [Choice("vectors", "only vectors, which is quicker")]
    listed = {"text_field": plan.columns, "encoding": _ENCODINGS, "input_format": FORMATS}
    values = listed[name] if name in listed else _literals(name)
    return [Choice(one, one) for one in values if one != "auto"]


def _literals(name: str) -> list[str]:
    """The values of an option whose type lists them."""
    group = next(one for one in LearnOptions.groups().values() if name in one.names())
    hint = typing.get_type_hints(group)[name]
    kinds = (
        one for one in (hint, *typing.get_args(hint)) if typing.get_origin(one) is typing.Literal
    )
    return [value for kind in kinds for value in typing.get_args(kind)]


def _languages() -> list[Choice]:

    names = {str(code): name for code, name in Locale("en").languages.items()}
    codes = [
        code for code in names if len(code) == 2 or code in ("ang", "enm", "grc", "gsw", "yue")
    ]
    return sorted((Choice(code, names[code]) for code in codes), key=lambda one: one.label)
