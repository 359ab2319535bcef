"""The commands that find and count: `lines`, `words`, `frequency` and `keywords`."""

from typing import Annotated

import polars as pl
from cyclopts import Parameter

from wordstitch.change.options import KeywordOptions
from wordstitch.cli.output import print_rows
from wordstitch.cli.parameters import (
    QUERY,
    FormatFlag,
    ModelPath,
    QueryText,
    Quiet,
    TableFile,
    Top,
    WhereFlags,
    flags,
    keywords,
)
from wordstitch.cli.progress import progress_bar
from wordstitch.cli.queries import (
    announce_significant,
    given_query,
    note_forms,
    note_query,
    note_total,
    print_notes,
)
from wordstitch.corpus.dividing import FrequencyOptions
from wordstitch.model import is_token, load, selected_uses
from wordstitch.options import require_count
from wordstitch.query.concordance import PageOptions, page_of_lines
from wordstitch.query.syntax import query_texts
from wordstitch.query.word_list import matched_forms
from wordstitch.selection import UseOptions


def lines(
    model: ModelPath,
    word: QueryText,
    /,
    *,
    filters: Annotated[UseOptions | None, flags("Filters")] = None,
    page: Annotated[PageOptions | None, flags("Showing")] = None,
    format: FormatFlag = "table",
    output: TableFile = None,
    quiet: Quiet = False,
) -> None:
    """Quote the matches of a word, a phrase or any query, with document and date.

    ```
    wordstitch lines speeches.model "civil rights" --sort right
    wordstitch lines speeches.model "immigra*" --where year=1900..1950 --sort random
    wordstitch lines speeches.model liberty --top 0 --format csv > liberty.csv
    ```
    """
    learned, page, given = load(model), page or PageOptions(), keywords(filters)
    for name in given.keys() & {"near", "collocate"}:
        given[name] = [q for one in given[name] for q in query_texts(given_query(learned, one))]
    query = given_query(learned, word)
    matches = selected_uses(learned, query, given)
    rows = page_of_lines(matches, page)
    print_rows(rows, format, output, right_aligned=["left"])
    note_total(len(rows), len(matches), quiet, page.skip)
    if not quiet and not (isinstance(query, str) and is_token(learned, query)):
        note_forms(matched_forms(matches), query)


def words(
    model: ModelPath,
    word: Annotated[str | None, QUERY] = None,
    /,
    *,
    choice: WhereFlags = None,
    top: Top = 20,
    format: FormatFlag = "table",
    output: TableFile = None,
    quiet: Quiet = False,
) -> None:
    """List the forms that a query matches, or every word that has a vector, commonest first.

    ```
    wordstitch words speeches.model "immigra*"
    wordstitch words speeches.model "as * as" --where year=1900..
    ```
    """
    require_count("top", top)
    learned = load(model)
    rows = learned.words(None if word is None else given_query(learned, word), **keywords(choice))
    print_rows(rows[: top or None], format, output)
    note_total(len(rows[: top or None]), len(rows), quiet)


def frequency(
    model: ModelPath,
    word: QueryText,
    /,
    *,
    options: Annotated[FrequencyOptions | None, flags("Comparing")] = None,
    top: Annotated[int, Parameter(help="Rows to print; all by default.")] = 0,
    format: FormatFlag = "table",
    output: TableFile = None,
    quiet: Quiet = False,
) -> None:
    """Count a query in each period or group, per million tokens, with a 95% interval.

    ```
    wordstitch frequency speeches.model "tariff|tariffs" --width 25
    wordstitch frequency speeches.model "civil rights" --by party
    ```
    """
    learned, given = load(model), keywords(options)
    query = given_query(learned, word)
    require_count("top", top)
    with print_notes(quiet):
        rows = learned.frequency(query, **given)
    print_rows(rows[: top or None], format, output)
    note_total(top, len(rows), quiet or not 0 < top < len(rows))
    note_query(learned, query, given, quiet)


def list_keywords(
    model: ModelPath,
    /,
    *,
    options: Annotated[KeywordOptions | None, flags("Comparing")] = None,
    top: Top = 20,
    format: FormatFlag = "table",
    output: TableFile = None,
    quiet: Quiet = False,
) -> None:
    """List the words that one group or period uses more than the others.

    ```
    wordstitch keywords speeches.model --by party --groups Democratic,Republican
    wordstitch keywords speeches.model --periods 1790..1899,1900..2030 --no-names
    ```
    """
    require_count("top", top)
    with print_notes(quiet), progress_bar(quiet) as progress:
        rows = load(model).keywords(top=0, progress=progress, **keywords(options))
    if format == "table" and not output:
        rows = announce_significant(rows, pl.col("significant"), "q", "word")
    print_rows(rows[: top or None], format, output)
    note_total(len(rows[: top or None]), len(rows), quiet)
