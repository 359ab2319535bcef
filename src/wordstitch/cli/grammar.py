"""The commands on the grammar: `classes` and `parse`."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Annotated, Literal

import polars as pl
from cyclopts import Parameter

from wordstitch.cli.output import print_rows, write
from wordstitch.cli.parameters import (
    Format,
    FormatFlag,
    Inputs,
    ModelPath,
    Quiet,
    TableFile,
    Top,
    flags,
    keywords,
)
from wordstitch.grammar.options import Membership
from wordstitch.model import load, parse_in_batches
from wordstitch.options import require_count
from wordstitch.readers.formats import InputOptions
lazy from wordstitch.parsing import SOURCE_COLUMNS, with_source
lazy from wordstitch.syntax.conllu import as_conllu


def classes(
    model: ModelPath,
    word: str | None = None,
    /,
    *,
    level: int | None = None,
    members: int = 12,
    top: Top = 20,
    format: FormatFlag = "table",
    output: TableFile = None,
    quiet: Quiet = False,
) -> None:
    """List the word classes, with their members, typical frames and affixes.

    ```
    wordstitch classes speeches.model --level 3
    wordstitch classes speeches.model saw
    ```

    Args:
        word: List only the classes that this word is used in.
        level: 1 is the coarsest, with 4 classes, and each level doubles them; by default the last.
        members: Words to list for each class, commonest first; 0 for all.
    """
    print_rows(load(model).classes(word, level=level, members=members, top=top), format, output)


def parse(
    model: ModelPath,
    inputs: Inputs,
    /,
    *,
    membership: Membership = "likelihood",
    pretokenized: bool = False,
    format: Literal["conllu", Format] = "conllu",
    output: TableFile = None,
    top: Annotated[int, Parameter(help="Sentences to print; 0 for all.")] = 0,
    quiet: Quiet = False,
    reading: Annotated[InputOptions | None, flags("Input")] = None,
) -> None:
    """Link and tag new text with the learned grammar, or as the model was taught.

    ```
    echo "The people want peace." | wordstitch parse speeches.model -
    ```

    Args:
        inputs: Files, folders, or `-` for standard input.
        membership: What a word's class costs: -log2 of its probability there, of its cosine with
            the class by disjuncts, or of that cosine with cross-connectors too.
        pretokenized: Split at white space only, and take each line as a sentence.
        format: CoNLL-U, or a row for each token.
    """
    options = keywords(reading) | {"membership": membership, "pretokenized": pretokenized}
    pieces: Iterator[pl.DataFrame] = map(
        with_source, parse_in_batches(load(model), inputs, options)
    )
    require_count("top", top)
    if top:
        wanted = takewhile(lambda rows: rows["sentence"][0] <= top, pieces)
        pieces = (rows.filter(pl.col("sentence") <= top) for rows in wanted)
    if format == "conllu" and not output:
        for text in as_conllu(pieces):
            write(text)
    else:
        print_rows(
            pl.concat(pieces).drop(SOURCE_COLUMNS),
            "table" if format == "conllu" else format,
            output,
        )
