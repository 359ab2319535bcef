"""Parameters that several commands share, so that each has one spelling and one help text."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter

from wordstitch.corpus.where import WhereOptions
from wordstitch.grammar.options import GrammarSpace
from wordstitch.options import Options

Format = Literal["table", "json", "jsonl", "csv", "tsv", "latex", "markdown"]
SpaceName = Literal["main", GrammarSpace, "syntactic"]

Inputs = Annotated[list[Path], Parameter(allow_leading_hyphen=True)]
ModelPath = Annotated[Path, Parameter(help="The folder that `learn` wrote.")]
Word = Annotated[str, Parameter(help="A word, in any case.")]
QUERY = Parameter(
    help="A word, a phrase, `immigra*`, `tariff|duty`, `{marry}` for all its forms, `@FILE` for "
    'any line of a file, or CQL such as `[word="the"] []{0,2} [word="war"]`. Quote it.'
)
QueryText = Annotated[str, QUERY]
FormatFlag = Annotated[Format, Parameter(help="How to print the rows.")]
FILE_FORMATS = {f".{name}": name for name in ("xlsx", "csv", "tsv", "json", "jsonl")} | {
    ".tex": "latex",
    ".md": "markdown",
}


def _require_table_file(_: object, path: Path | None) -> None:
    if path is not None and path.suffix.lower() not in FILE_FORMATS:
        raise ValueError(f"End the file's name in one of {', '.join(FILE_FORMATS)}.")


TableFile = Annotated[
    Path | None,
    Parameter(
        alias="-o",
        validator=_require_table_file,
        help="Write the rows to this .xlsx, .csv, .tsv, .json, .jsonl, .tex or .md file instead.",
    ),
]
Top = Annotated[int, Parameter(help="Rows to print; 0 for all.")]
Quiet = Annotated[bool, Parameter(help="Print no progress and no reading report.")]
Force = Annotated[bool, Parameter(help="Replace what is at the output, even if it is protected.")]
Output = Annotated[Path, Parameter(alias="-o", help="Where to write.")]


@cache
def flags(title: str, place: int | None = None) -> Parameter:
    """Makes each field of an options dataclass a flag, listed under `title`, by `place` if any."""
    return Parameter(name="*", group=title if place is None else Group(title, sort_key=place))


WhereFlags = Annotated[WhereOptions | None, flags("Filters")]


def keywords(*groups: Options | None) -> dict[str, Any]:
    """The options that were given, as the Python call takes them."""
    return {name: value for group in groups if group for name, value in group.given().items()}
