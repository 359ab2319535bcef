"""The commands of teaching: `annotate`, `teach` and `forms`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordstitch.cli.output import print_rows, tell, write
from wordstitch.cli.parameters import FILE_FORMATS, FormatFlag, ModelPath, Quiet, TableFile, Top
from wordstitch.cli.progress import progress_bar
from wordstitch.errors import OptionError, counted
from wordstitch.learning.summary import report_text
from wordstitch.model import load
lazy from wordstitch.annotating import as_lesson

MaybeOutput = Annotated[Path | None, Parameter(alias="-o")]


def annotate(
    model: ModelPath, /, *, pick: int = 100, output: MaybeOutput = None, quiet: Quiet = False
) -> None:
    """Pick the sentences most worth correcting, as CoNLL-U with the model's guesses.

    ```
    wordstitch annotate speeches.model --pick 100 -o todo.conllu
    ```

    Args:
        pick: How many sentences. The most useful come first.
        output: Where to write, in place of standard output. A file that you have changed is never
            replaced.
    """
    with progress_bar(quiet) as progress:
        rows = load(model).annotate(pick=pick, output=output, progress=progress)
    if output is None:
        write(as_lesson(rows))
    elif not quiet:
        tell(
            f"Saved {counted(rows['sentence'][-1], 'sentence')} of {counted(len(rows), 'token')} "
            f"in {output}. Correct them, then run: wordstitch teach {model} {output}"
        )


def teach(
    model: ModelPath,
    lessons: list[Path],
    /,
    *,
    output: MaybeOutput = None,
    top: Top = 0,
    format: FormatFlag = "table",
    quiet: Quiet = False,
) -> None:
    """Teach tags, relations, lemmas or senses, and print the cross-validated accuracy.

    ```
    wordstitch teach speeches.model todo.conllu
    wordstitch teach speeches.model tags.csv senses.xlsx -o taught.model
    ```

    Args:
        lessons: CoNLL-U, in which any column may be `_`; or tables with the columns `word, tag`,
            `word, lemma` or `word, sense, text`. The model keeps them.
        output: Write a new model here, and leave this one as it is.
    """
    if output and output.suffix.lower() in FILE_FORMATS:
        raise OptionError(f"-o names the new model's folder here, and {output} looks like a table.")
    with progress_bar(quiet) as progress:
        rows = load(model).teach(*lessons, output=output, top=top, progress=progress)
    if not quiet:
        info = load(output or model).info()
        info["parts"] = [part for part in info["parts"] if part in ("lessons", "taught", "slots")]
        tell(f"{report_text(info)}\nSaved {output or model}")
        has_tags = any(file["tags"] for file in info["lessons"]["files"])
        if has_tags and "taught" not in info["parts"]:
            tell('The tags name their words and those words\' classes. Query them as [tag="NAME"].')
    if rows.is_empty() and not quiet:
        tell("These lessons have too little of your own annotation to cross-validate.")
    if format == "table" and not rows["word"].count():
        rows = rows.drop("word")
    if len(rows) or format != "table":
        print_rows(rows, format)


def forms(
    model: ModelPath,
    word: str | None = None,
    /,
    *,
    top: Top = 0,
    format: FormatFlag = "table",
    output: TableFile = None,
    quiet: Quiet = False,
) -> None:
    """List the inflected forms of a word: those that `{word}` matches in a query.

    ```
    wordstitch forms speeches.model marry
    wordstitch forms speeches.model --format csv > lemmas.csv
    ```

    Args:
        word: Any form of a word, or its lemma. Without it, every word is listed.
    """
    print_rows(load(model).forms(word, top=top), format, output)
