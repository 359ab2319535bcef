"""The commands that ask which word goes where: `sketch` and `fill`."""

import warnings
from typing import Annotated

import polars as pl
from cyclopts import Parameter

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
from wordstitch.cli.queries import announce_significant, given_query, note_query, print_notes
from wordstitch.corpus.dividing import PeriodOptions
from wordstitch.model import load
from wordstitch.selection import SketchOptions
lazy from wordstitch.slots.sketch import under_headings


def sketch(
    model: ModelPath,
    word: QueryText,
    other: str | None = None,
    /,
    *,
    options: Annotated[SketchOptions | None, flags("Comparing")] = None,
    per_relation: int | None = None,
    top: int | None = None,
    format: FormatFlag = "table",
    output: TableFile = None,
    quiet: Quiet = False,
) -> None:
    """List a query's collocates by relation, with count and logDice, or contrast two.

    ```
    wordstitch sketch speeches.model war
    wordstitch sketch speeches.model war peace --contrast
    wordstitch sketch speeches.model freedom --by party --groups Democratic,Republican
    wordstitch lines parsed.model war --relation amod --collocate civil
    ```

    Args:
        other: A second query, to set beside the first.
        per_relation: Collocates to list for every relation.
        top: Rows to print: 20, unless --per-relation is given; 0 for all.
    """
    learned, given = load(model), keywords(options)
    queries = [given_query(learned, typed) for typed in (word, other) if typed is not None]
    with print_notes(quiet):
        rows = learned.sketch(*queries, per_relation=per_relation, top=top, **given)
    print_rows(_for_reading(rows) if format == "table" and not output else rows, format, output)
    for query in queries:
        note_query(learned, query, given, quiet)
    if options and options.is_divided and not quiet:
        with warnings.catch_warnings(action="ignore"):  # Each was shown above.
            first, second = learned.periods(**PeriodOptions.picked_from(given).given())["period"]
        tell(f"count is in {first}, and other_count in {second}.")


def _for_reading(rows: pl.DataFrame) -> pl.DataFrame:
    """Each heading once, on the left; the relation's code, which `lines` takes, on the right."""
    label = pl.col("label")
    if "difference" in rows:  # A contrast is one ranking.
        rows = announce_significant(rows, pl.col("difference") != 0, "difference", "difference")
    else:
        rows = under_headings(rows).with_columns(pl.when(label.is_first_distinct()).then(label))
    return rows.select(label, pl.exclude("label", "relation"), "relation")


def fill(
    model: ModelPath,
    /,
    *query: str,
    candidates: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    distinctive: bool = False,
    top: int | None = None,
    format: FormatFlag = "table",
    output: TableFile = None,
    quiet: Quiet = False,
) -> None:
    """Rank the words that could fill a slot, by log2 probability.

    ```
    wordstitch fill wiki.model "The army ___ the city."
    wordstitch fill wiki.model "The ___ army ___ the city."
    wordstitch fill wiki.model "The army was ___ the city." --candidates "*ing"
    wordstitch fill wiki.model "she was a [bright] student"
    wordstitch fill parsed.model nsubj=dog dobj=man pp:with=teeth
    wordstitch fill parsed.model amod-of=car --candidates fast blue loud
    ```

    Args:
        query: Contexts, as `RELATION=WORD`; a sentence with gaps; or a sentence with words in
            square brackets, to rank their substitutes.
        candidates: Score only these words, or those that these queries match; `@FILE` for a list.
        distinctive: Rank by how much likelier a word is here than anywhere.
        top: Rows to print: 20, or all the candidates; 0 for all.
    """
    learned = load(model)
    if candidates is not None:
        given = (given_query(learned, typed) for typed in candidates)
        candidates = [text for one in given for text in ([one] if isinstance(one, str) else one)]
    rows = learned.fill(query, candidates=candidates, distinctive=distinctive, top=top)
    print_rows(rows, format, output)
