"""The commands on meaning: `similar`, `similarity` and `analogy`."""

from typing import Annotated

from cyclopts import Parameter

from wordstitch.cli.output import print_rows
from wordstitch.cli.parameters import (
    FormatFlag,
    ModelPath,
    QueryText,
    Quiet,
    SpaceName,
    TableFile,
    Top,
    WhereFlags,
    Word,
    keywords,
)
from wordstitch.cli.queries import given_query, note_query
from wordstitch.errors import OptionError
from wordstitch.grammar.options import Metric
from wordstitch.model import load
from wordstitch.options import require_count


def similar(
    model: ModelPath,
    word: QueryText,
    /,
    *more: Annotated[str, Parameter(show=False)],
    choice: WhereFlags = None,
    space: SpaceName = "main",
    metric: Metric = "cosine",
    explain: bool = False,
    top: Top = 20,
    format: FormatFlag = "table",
    output: TableFile = None,
    quiet: Quiet = False,
) -> None:
    """List the words that are used most like a word, a phrase or any query.

    ```
    wordstitch similar speeches.model liberty --explain
    wordstitch similar speeches.model "civil rights" --where year=1950..
    ```

    Args:
        space: The word vectors, one of the grammar's spaces of counted contexts, or the
            `syntactic` vectors of links.
        metric: In the grammar's spaces: the cosine of the total vectors, the mean cosine over the
            subspaces, or mutual information.
        explain: Add the contexts that each neighbour shares with the word.
    """
    if more:
        phrase = " ".join([word, *more])
        raise OptionError(
            f"`similar` takes one query. To compare two, run `wordstitch similarity {model} {word} "
            f'{more[0]}`; for a phrase, quote it: "{phrase}".'
        )
    learned, where = load(model), keywords(choice).get("where")
    query = given_query(learned, word)
    rows = learned.similar(query, where=where, space=space, metric=metric, explain=explain, top=top)
    print_rows(rows, format, output)
    note_query(learned, query, keywords(choice), quiet)


def similarity(
    model: ModelPath,
    word: QueryText,
    other: QueryText,
    /,
    *,
    choice: WhereFlags = None,
    top: Top = 20,
    format: FormatFlag = "table",
    output: TableFile = None,
    quiet: Quiet = False,
) -> None:
    """Give the cosine of two words or queries.

    ```
    wordstitch similarity speeches.model war peace
    ```
    """
    require_count("top", top)
    learned, where = load(model), keywords(choice).get("where")
    queries = [given_query(learned, typed) for typed in (word, other)]
    print_rows(learned.similarity(queries[0], queries[1], where=where), format, output)
    for query in queries:
        note_query(learned, query, keywords(choice), quiet)


def analogy(
    model: ModelPath,
    a: Word,
    b: Word,
    c: Word,
    /,
    *,
    top: Top = 20,
    format: FormatFlag = "table",
    output: TableFile = None,
    quiet: Quiet = False,
) -> None:
    """Answer: A is to B as C is to what?

    ```
    wordstitch analogy speeches.model france french spain
    ```
    """
    learned = load(model)
    first, second, third = (given_query(learned, typed) for typed in (a, b, c))
    print_rows(learned.analogy(first, second, third, top=top), format, output)
