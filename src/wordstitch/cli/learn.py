"""The commands that write a model: `learn` and `add`."""

from dataclasses import dataclass
from typing import Annotated

from cyclopts import Group, Parameter

import wordstitch
from wordstitch.cli.output import tell
from wordstitch.cli.parameters import Force, Inputs, ModelPath, Output, Quiet, flags, keywords
from wordstitch.cli.progress import progress_bar
from wordstitch.corpus.where import WhereOptions
from wordstitch.grammar.options import GrammarOptions
from wordstitch.learning.options import PartOptions
from wordstitch.model import format_run_report
from wordstitch.parallel.options import RunOptions
from wordstitch.readers.formats import InputOptions
from wordstitch.slots.options import SlotOptions
from wordstitch.text.options import TokenOptions
from wordstitch.vectors.options import VectorOptions

_MOST_USED = Group("Most used", sort_key=0)
_LEADING = Parameter(group=_MOST_USED)


# The same options, with the few that most people need listed first.
@dataclass(frozen=True, kw_only=True)
class _Parts(PartOptions):
    parts: Annotated[str | None, _LEADING] = PartOptions.parts


@dataclass(frozen=True, kw_only=True)
class _Input(InputOptions):
    text_field: Annotated[str, _LEADING] = InputOptions.text_field
    date_field: Annotated[str | None, _LEADING] = InputOptions.date_field


@dataclass(frozen=True, kw_only=True)
class _Vectors(VectorOptions):
    dim: Annotated[int | None, _LEADING] = VectorOptions.dim
    min_count: Annotated[int | None, _LEADING] = VectorOptions.min_count


def learn(
    inputs: Annotated[Inputs, _LEADING],
    /,
    *,
    output: Annotated[Output, _LEADING],
    force: Annotated[Force, _LEADING] = False,
    reading: Annotated[_Input | None, flags("Input", 1)] = None,
    choice: Annotated[WhereOptions | None, flags("Input", 1)] = None,
    parts: Annotated[_Parts | None, flags("Running", 3)] = None,
    tokens: Annotated[TokenOptions | None, flags("Tokens", 2)] = None,
    run: Annotated[RunOptions | None, flags("Running", 3)] = None,
    quiet: Annotated[Quiet, _LEADING] = False,
    vectors: Annotated[_Vectors | None, flags("For specialists: vectors", 4)] = None,
    grammar: Annotated[GrammarOptions | None, flags("For specialists: grammar", 5)] = None,
    slots: Annotated[SlotOptions | None, flags("For specialists: slots", 6)] = None,
) -> None:
    """Learn a model from your text.

    ```
    wordstitch learn speeches.csv -o speeches.model
    wordstitch learn letters/ --date-field file -o letters.model
    ```

    Args:
        inputs: Files, folders, `-` for standard input, or an earlier model.
    """
    options = keywords(parts, reading, choice, tokens, vectors, grammar, slots, run)
    with progress_bar(quiet) as progress:
        model = wordstitch.learn(inputs, output, force=force, progress=progress, **options)
    if not quiet:
        tell(f"{format_run_report(model)}\nSaved {output}")


def add(
    model: ModelPath,
    inputs: Inputs,
    /,
    *,
    quiet: Quiet = False,
    reading: Annotated[InputOptions | None, flags("Input")] = None,
    run: Annotated[RunOptions | None, flags("Running")] = None,
) -> None:
    """Join new text to a model, as if all had been learned at once.

    The old files are not needed. A document that the model has is skipped, and an edited one
    replaces its earlier version. Options default to the model's.

    ```
    wordstitch add speeches.model speeches-2026.csv
    ```

    Args:
        inputs: Files, folders, or `-` for standard input.
    """
    grown = wordstitch.load(model)
    with progress_bar(quiet) as progress:
        grown.add(inputs, progress=progress, **keywords(reading, run))
    if not quiet:
        tell(f"{format_run_report(grown)}\nSaved {model}")
