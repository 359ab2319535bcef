"""The `senses` command."""

import polars as pl

from wordstitch.cli.output import print_rows
from wordstitch.cli.parameters import (
    FormatFlag,
    ModelPath,
    QueryText,
    Quiet,
    TableFile,
    Top,
    WhereFlags,
    keywords,
)
from wordstitch.cli.queries import given_query, note_query
from wordstitch.model import load


def senses(
    model: ModelPath,
    word: QueryText,
    /,
    *,
    choice: WhereFlags = None,
    examples: int = 3,
    top: Top = 20,
    format: FormatFlag = "table",
    output: TableFile = None,
    quiet: Quiet = False,
) -> None:
    """Divide the uses of a word or query into senses, with cue words and real examples.

    ```
    wordstitch senses speeches.model power --examples 5
    ```

    Args:
        examples: Uses to quote for each sense, most typical first.
    """
    learned, where = load(model), keywords(choice).get("where")
    query = given_query(learned, word)
    rows = learned.senses(query, where=where, examples=examples, top=top)
    note_query(learned, query, keywords(choice), quiet)
    if format != "table" or output:
        print_rows(rows, format, output)
        return
    # One table of all the columns would be several screens wide.
    summary = rows.select(
        "sense", "name", pl.exclude("sense", "name", "similar", "attributes", "examples")
    )
    print_rows(summary.drop("class") if rows["class"].is_null().all() else summary, format)
    for column in ("similar", "attributes", "examples"):
        details = rows.select("sense", column).filter(pl.col(column).list.len() > 0)
        if len(details):
            print()
            print_rows(details if column == "similar" else details.explode(column), format)
