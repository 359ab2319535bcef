"""One request: its parameters, and the addresses that it links to."""

import re
from collections.abc import Mapping, Sequence
from copy import copy
from functools import lru_cache, partial
from typing import Any, Self
from urllib.parse import urlencode

from wordstitch.errors import OptionError, counted
from wordstitch.model import Model
from wordstitch.web.explorer import Explorer
from wordstitch.web.layout import Content, Download, Link, Panel
from wordstitch.web.wording import LABELS
lazy from wordstitch.web.workspace import Workspace

COMPARISON = ("periods", "width", "step", "by", "groups", "unit")
"""The parameters that divide a subcorpus into periods or groups."""
_NUMBERS = ("width", "step", "min_count")
_LARGEST_NUMBER = 10**12
Parameters = Mapping[str, str | Sequence[str]]


class Address:
    """A page's path and parameters. Any parameter can repeat."""

    kept: tuple[str, ...] = ()
    """The parameters that every link keeps."""

    def __init__(
        self, path: str, parameters: Parameters, workspace: Workspace | None = None
    ) -> None:
        self.path, self.workspace = path, workspace
        self.parameters = _listed(parameters)

    def texts(self, name: str) -> list[str]:
        return self.parameters.get(name, [])

    def text(self, name: str) -> str:
        """The last value; or, of a list of boxes, all as the command line would take them."""
        values = self.texts(name)
        if name == "groups" and len(values) > 1:
            return comma_list(values)
        return ",".join(values if name in ("periods", "show") else values[-1:])

    def number(self, name: str) -> int | None:
        text = self.text(name)
        if text and not (text.isdecimal() and int(text) <= _LARGEST_NUMBER):
            raise OptionError(f"“{LABELS.get(name, name)}” must be a whole number, not {text!r}.")
        return int(text) if text else None

    def options(self, *names: str) -> dict[str, Any]:
        """The named parameters that were given, as keywords for `Model`."""
        given = (name for name in names if self.texts(name))
        return {n: self.number(n) if n in _NUMBERS else self.text(n) for n in given}

    def changed(self, **changes: Any) -> Self:
        """As if these had been the parameters."""
        other = copy(self)
        other.parameters = _listed(self.parameters | changes)
        return other

    def url(self, path: str, /, **parameters: Any) -> str | None:
        parameters |= {name: self.texts(name) for name in self.kept if name not in parameters}
        listed = _listed(parameters).items()
        query = "&".join([_encoded(name, text) for name, texts in listed for text in texts])
        return f"{path}?{query}" if query else path

    def again(self, **changes: Any) -> str | None:
        """This view with some parameters changed."""
        return self.url(self.path, **self.parameters | {"panel": None, "format": None} | changes)

    def paging(self, total: int, size: int) -> tuple[slice, dict[str, str | None]]:
        """The rows to show, and the links to those before and after. Past the end: the last."""
        start = self.number("skip") or 0
        if start >= total:
            start = max(total - 1, 0) // size * size
        return slice(start, min(start + size, total)), {
            "← Previous": self.again(skip=max(start - size, 0) or None) if start else None,
            "Next →": self.again(skip=start + size) if start + size < total else None,
        }

    def downloads(self, panel: Panel, content: Content) -> list[Download]:
        kinds = []
        if content.rows.height and content.is_data:
            what = content.whole.what if content.whole else counted(content.rows.height, "row")
            kinds = [("csv", f"CSV, {what}", "csv"), *[("svg", "SVG", "svg")] * bool(content.chart)]
        kinds += [(kind, file.label, file.extension) for kind, file in content.files.items()]
        link = partial(self.again, panel=panel.name)
        return [
            Download(label, link(format=kind), self.file_name(panel, end), kind in content.files)
            for kind, label, end in kinds
        ]

    def file_name(self, panel: Panel, extension: str) -> str:
        return "-".join([*re.findall(r"\w+", self.text("q")[:40]), f"{panel.name}.{extension}"])


class Visit(Address):
    """An address in one model."""

    kept = ("where", "model")

    def __init__(
        self,
        explorer: Explorer,
        path: str,
        parameters: Parameters,
        workspace: Workspace | None = None,
    ) -> None:
        super().__init__(path, parameters, workspace)
        self.explorer = explorer

    @property
    def model(self) -> Model:
        return self.explorer.model

    @property
    def query(self) -> str:
        return self.text("q")

    @property
    def where(self) -> tuple[str, ...]:
        return tuple(self.texts("where"))

    @property
    def comparison(self) -> dict[str, Any]:
        return self.options(*COMPARISON)

    @property
    def can_teach(self) -> bool:
        return bool(self.workspace and self.workspace.can_write)

    def comparing(self, path: str, /, **parameters: Any) -> str | None:
        """A link that keeps the comparison."""
        kept = (name for name in COMPARISON if name in self.parameters and name not in parameters)
        return self.url(path, **parameters, **{name: self.text(name) for name in kept})

    def lines(self, query: str, **filters: Any) -> str | None:
        return self.url("/lines", q=query, **filters) if self.explorer.has("corpus") else None

    @property
    def to_word(self) -> Link:
        return lambda _, word: self.comparing("/word", q=word)

    @property
    def to_lines(self) -> Link:
        """From a number to the uses of its row's word."""
        return lambda row, _: self.lines(row["word"])

    @property
    def to_class(self) -> Link:
        return lambda _, name: self.url("/classes", name=name)


def comma_list(values: Sequence[str]) -> str:
    """As `--groups` and `--where` read it."""
    quoted = (
        '"' + text.replace('"', '""') + '"' if re.search('[,"]', text) else text for text in values
    )
    return ",".join(quoted)


def cql_word(word: str) -> str:
    """The condition that a token is this word, whatever signs it holds."""
    return 'word="' + re.sub(r'[\\.^$*+?()\[\]{}|"]', r"\\\g<0>", word) + '"'


@lru_cache(4096)  # A page has hundreds of links, which mostly repeat their parameters.
def _encoded(name: str, text: str) -> str:
    return urlencode({name: text}, errors="replace")


def _listed(parameters: Mapping[str, Any]) -> dict[str, list[str]]:
    """Without the blank ones."""
    found = {}
    for name, given in parameters.items():
        values = given if isinstance(given, (list, tuple)) else [given]
        if texts := [text for one in values if one is not None and (text := str(one).strip())]:
            found[name] = texts
    return found
