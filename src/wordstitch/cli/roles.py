"""The `roles` commands: `train`, `label` and `evaluate`."""

from itertools import chain, islice
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

import wordstitch.roles
from wordstitch.cli.guarding import guard_command
from wordstitch.cli.output import print_json, print_rows, tell
from wordstitch.cli.parameters import (
    Force,
    FormatFlag,
    Inputs,
    Output,
    Quiet,
    TableFile,
    Top,
    flags,
    keywords,
)
from wordstitch.cli.progress import progress_bar
from wordstitch.errors import InputError
from wordstitch.options import require_count
from wordstitch.roles.options import RoleOptions, TextOptions
lazy from wordstitch.figures.readout import plot_readout

Data = Annotated[Path, Parameter(help="JSON Lines with `tokens` and `frames` on each line.")]
Vectors = Annotated[
    Path | None,
    Parameter(
        help="A model or a word2vec file. Without it the input is localist. "
        "If the model was taught trees, its parser is used too."
    ),
]
Training = Annotated[RoleOptions | None, flags("Training")]

roles = App(name="roles", help="Train and use a labeller of who did what to whom.")


@roles.command(sort_key=0)
def train(
    data: Data,
    /,
    *,
    output: Output,
    vectors: Vectors = None,
    force: Force = False,
    quiet: Quiet = False,
    options: Training = None,
) -> None:
    """Train a role labeller on labelled sentences.

    ```
    wordstitch roles train commands.jsonl --vectors wiki.model -o commands.labeller
    ```

    A line of the data gives token indexes from 0:

    ```
    {"tokens": ["take", "it"], "frames": [{"predicate": 0, "roles": {"Theme": [1]}}]}
    ```
    """
    with progress_bar(quiet) as progress:
        labeller = wordstitch.roles.train(
            data, output, vectors=vectors, force=force, progress=progress, **keywords(options)
        )
    if not quiet:
        info = labeller.info()
        tell(f"Learned {info['summary']}.")
        if (f1 := info["held_out_f1"]) is not None:
            tell(f"F1 on held-out sentences, with their predicates given: about {f1:.2f}.")
        tell(f"Saved {output}")


@roles.command(sort_key=1)
@guard_command
def label(
    labeller: Path,
    inputs: Inputs,
    /,
    *,
    given_predicates: bool = False,
    plot: Path | None = None,
    top: int = 0,
    format: FormatFlag = "table",
    output: TableFile = None,
    quiet: Quiet = False,
    options: Annotated[TextOptions | None, flags("Input")] = None,
) -> None:
    """Label the roles in text or tokens.

    ```
    echo "Bring the book to the kitchen." | wordstitch roles label commands.labeller -
    wordstitch roles label commands.labeller new.txt --format jsonl > new.jsonl
    ```

    Args:
        labeller: The folder that `roles train` wrote.
        inputs: Text, JSON Lines with `tokens` or `text`, or `-` for standard input.
        given_predicates: Keep the predicates of the input's frames, and find only their roles.
        plot: Draw the guesses after each word of the first sentence, as PNG, SVG or PDF.
        top: Sentences to label; 0 for all.
        format: How to print. `jsonl` is the training format, and `json` an array of the same.
    """
    require_count("top", top)
    opened = wordstitch.roles.load(labeller)
    labelled = opened.stream(inputs, given_predicates=given_predicates, **keywords(options))
    first = next(labelled, None)
    if first is None:
        raise InputError("The input has no sentences. Check the input.")
    if plot:
        plot_readout(opened.readout(first, given_predicates=given_predicates), plot)
    sentences = islice(chain([first], labelled), top or None)
    if format == "jsonl" and not output:
        for sentence in sentences:
            print_json(sentence)
    elif format == "json" and not output:
        print_json(list(sentences))
    else:
        print_rows(wordstitch.roles.table(sentences), format, output)


@roles.command(sort_key=2)
@guard_command
def evaluate(
    data: Data,
    /,
    *,
    vectors: Vectors = None,
    folds: int = 10,
    test: Path | None = None,
    top: Top = 20,
    format: FormatFlag = "table",
    output: TableFile = None,
    quiet: Quiet = False,
    options: Training = None,
) -> None:
    """Score a labeller on sentences that it was not trained on.

    ```
    wordstitch roles evaluate commands.jsonl --vectors wiki.model
    ```

    Args:
        folds: Parts to cross-validate on. Duplicate sentences stay in one part.
        test: Train on all the data and score on this file, in place of folds.
    """
    require_count("top", top)
    with progress_bar(quiet) as progress:
        rows = wordstitch.roles.evaluate(
            data, vectors=vectors, folds=folds, test=test, progress=progress, **keywords(options)
        )
    print_rows(rows[: top or None], format, output)
