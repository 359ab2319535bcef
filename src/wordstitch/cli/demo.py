"""The `demo` command: learn the State of the Union addresses and tour the result."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from cyclopts import App

import wordstitch
from wordstitch.cli import change, search, slots, words
from wordstitch.cli.output import tell
from wordstitch.cli.parameters import Force, Output, Quiet
from wordstitch.cli.progress import progress_bar
from wordstitch.learning.summary import report_text

_TOUR = [
    ("Words used like 'liberty', and the contexts they share", "similar liberty --explain --top 6"),
    ("Words used like 'railroad'", "similar railroad --top 6"),
    ("France is to French as Spain is to ...", "analogy france french spain --top 3"),
    ("The first uses of 'telegraph'", "lines telegraph --span 6 --top 4"),
    ("Which word goes here?", "fill 'we must ___ our freedom' --distinctive --top 4"),
    ("The common words whose use changed most", "changes --min-count 100 --top 10 --quiet"),
    ("'transit' then and now", "history transit --periods 1840..1913,1960..2026"),
]


def demo(
    *, output: Output = Path("sotu.model"), force: Force = False, quiet: Quiet = False
) -> None:
    """Learn the State of the Union addresses and show a tour of the results.

    ```
    wordstitch demo -o sotu.model
    ```
    """
    app = App(result_action="return_value", suppress_keyboard_interrupt=False)
    for one in (
        words.similar,
        words.analogy,
        search.lines,
        slots.fill,
        change.changes,
        change.history,
    ):
        app.command(one)

    with progress_bar(quiet) as progress:
        model = wordstitch.demo(output, force=force, progress=progress)
    if not quiet:
        tell(report_text(model.info()))
    for title, step in _TOUR:
        command, *rest = shlex.split(step)
        arguments = [command, str(output), *rest]
        print(f"\n{title}\n$ wordstitch {shlex.join(arguments)}")
        app(arguments, print_error=False, exit_on_error=False)
    print(f"\nSee it all in your browser: {shlex.join([_program(), 'serve', str(output)])}")
    print("Then your own text: wordstitch learn FILE_OR_FOLDER -o my.model")


def _program() -> str:
    """The command as its user must type it: by its path, if its environment is not active."""
    return "wordstitch" if shutil.which("wordstitch") else os.path.relpath(sys.argv[0])
