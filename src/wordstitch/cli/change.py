"""The commands on change through time and between groups: `changes` and `history`."""

import warnings
from pathlib import Path
from typing import Annotated

import polars as pl

from wordstitch.change.options import ChangeOptions
from wordstitch.change.summary import IS_SIGNIFICANT
from wordstitch.cli.output import print_rows, tell
from wordstitch.cli.parameters import (
    FormatFlag,
    ModelPath,
    QueryText,
    Quiet,
    TableFile,
    flags,
    keywords,
)
from wordstitch.cli.progress import progress_bar
from wordstitch.cli.queries import (
    announce_significant,
    given_query,
    note_query,
    note_total,
    print_notes,
)
from wordstitch.corpus.dividing import FrequencyOptions
from wordstitch.errors import WordstitchWarning
from wordstitch.model import changes_with_summary, load
from wordstitch.options import require_count


def changes(
    model: ModelPath,
    /,
    *,
    options: Annotated[ChangeOptions | None, flags("Comparing")] = None,
    words: Path | None = None,
    top: int | None = None,
    format: FormatFlag = "table",
    output: TableFile = None,
    quiet: Quiet = False,
) -> None:
    """Rank the words whose use changed, with a test, a date and the contexts that moved.

    ```
    wordstitch changes speeches.model --periods 1946..1969,1990..2022
    ```

    Args:
        words: A file with a word or query on each line: test only these, and print a row for each.
        top: Rows to print: 20, or all of --words; 0 for all.
        quiet: Print no progress, sampling unit, summary or methods paragraph.
    """
    learned, given = load(model), keywords(options)
    if words and str(words).startswith("@") and not words.exists():
        words = Path(str(words)[1:])
    with print_notes(quiet), progress_bar(quiet) as progress:
        rows, summary = changes_with_summary(learned, words, top, progress, given)
    if not quiet:
        tell(f"{summary}\n")
    if format == "table" and not output:
        _print_changes(rows)
    else:
        print_rows(rows, format, output)
    if not quiet:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", WordstitchWarning)  # Each was shown above.
            tell(f"\nMethods: {learned.changes_method(words=words, **given)}")


def _print_changes(rows: pl.DataFrame) -> None:
    """Print the significant rows, and then the others as a table of their own."""
    findings = announce_significant(rows, IS_SIGNIFICANT, ["q", "frequency_q"], "listed change")
    print_rows(findings, "table")
    if len(findings) < len(rows):
        print("\nNot significant:")
        print_rows(rows.filter(~IS_SIGNIFICANT), "table")


def history(
    model: ModelPath,
    word: QueryText,
    /,
    *others: str,
    options: Annotated[FrequencyOptions | None, flags("Comparing")] = None,
    plot: Path | None = None,
    top: int = 0,
    format: FormatFlag = "table",
    output: TableFile = None,
    quiet: Quiet = False,
) -> None:
    """Follow a word or query through the periods: frequency, distance, neighbours and quotations.

    ```
    wordstitch history speeches.model transit --plot transit.pdf
    wordstitch history speeches.model "railroad*" "highway*" --plot travel.pdf
    ```

    Args:
        others: More queries, for the same table and figure.
        plot: Also draw it, as a .png, .svg or .pdf file.
        top: Rows to print; all by default.
    """
    require_count("top", top)
    learned, given = load(model), keywords(options)
    queries = [given_query(learned, typed) for typed in (word, *others)]
    with print_notes(quiet):
        every = learned.history(*queries, plot=plot, **given)
    rows = every[: top or None]
    note_total(len(rows), len(every), quiet or len(rows) == len(every))
    for query in queries:
        note_query(learned, query, given, quiet)
    if format != "table" or output:
        print_rows(rows, format, output)
        return
    # Quotations are too long for a column, so they get a table of their own.
    unused = [] if rows["senses"].list.len().sum() else ["senses"]
    places = ["word", "period"] if others else ["period"]
    print_rows(rows.select(*places, pl.exclude(*places, "examples", *unused)), format)
    print()
    print_rows(rows.select(*places, "examples").explode("examples").drop_nulls(), format)
