"""The commands on a whole model: `info`, `evaluate`, `cite` and `export`."""

from pathlib import Path
from typing import Literal

import polars as pl

from wordstitch.cli.output import print_json, print_rows, write
from wordstitch.cli.parameters import FormatFlag, ModelPath, Output, Quiet, TableFile, Top
from wordstitch.learning.summary import report_rows
from wordstitch.model import load
from wordstitch.options import require_count

Task = Literal["similarity", "analogy", "plausibility", "substitution", "senses", "treebank"]
ExportFormat = Literal[
    "word2vec",
    "word2vec-binary",
    "glove",
    "npy",
    "projector",
    "swell",
    "swell-contexts",
    "brown",
    "link-grammar",
    "lessons",
]


def info(
    model: ModelPath,
    /,
    *,
    verify: bool = False,
    format: FormatFlag = "table",
    output: TableFile = None,
    quiet: Quiet = False,
) -> None:
    """Show what a model read and how it was learned.

    ```
    wordstitch info speeches.model --format json
    ```

    Args:
        verify: Check every file against its stored checksum, and name any that is damaged.
    """
    facts = load(model).info(verify=verify)
    if format in ("json", "jsonl") and not output:
        print_json(facts, indent=1 if format == "json" else None)
        return
    rows = report_rows(facts)
    rows += [(name, str(facts[name])) for name in ("fingerprint", "wordstitch") if name in facts]
    checksums = "all files match" if verify else "stored; --verify checks them"
    rows.append(("checksums", checksums if facts["checksums"] else "none"))
    print_rows(pl.DataFrame(rows, ["item", "value"], orient="row"), format, output)


def evaluate(
    model: ModelPath,
    /,
    *gold: Path,
    task: Task | None = None,
    top: Top = 20,
    format: FormatFlag = "table",
    output: TableFile = None,
    quiet: Quiet = False,
) -> None:
    """Score a model on gold files, beside a baseline. Without gold: is the corpus big enough?

    ```
    wordstitch evaluate speeches.model
    wordstitch evaluate wiki.model simlex999.tsv questions-words.txt
    ```

    Args:
        gold: Rated word pairs, analogies, rated links, substitutes, sense-labelled uses, or a
            CoNLL-U treebank.
        task: What the files test; told from each file unless given.
    """
    require_count("top", top)
    print_rows(load(model).evaluate(*gold, task=task)[: top or None], format, output)


def cite(model: ModelPath, /, *, quiet: Quiet = False) -> None:
    """Print BibTeX for wordstitch, and for the methods behind a model.

    ```
    wordstitch cite speeches.model > wordstitch.bib
    ```
    """
    write(load(model).cite())


def export(model: ModelPath, /, *, to: ExportFormat, output: Output, quiet: Quiet = False) -> None:
    """Write a model in another tool's format.

    ```
    wordstitch export speeches.model --to word2vec -o vectors.txt
    ```

    Args:
        to: `npy` also writes the words to NAME.words.txt; `projector` and `link-grammar` write
            a folder, and `lessons` a folder of the files that were taught.
    """
    load(model).export(to, output)
