"""A progress bar for the running stage, on a terminal only; or lines for the explorer to read."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

lazy from rich import progress
lazy from rich.console import Console

from wordstitch.cli.output import tell
from wordstitch.parallel.workers import Listener, Progress
from wordstitch.web.progress import FINISHED, PROGRESS_MARK, PROGRESS_VARIABLE

_PAUSE = 0.25  # Seconds between two lines on one stage.


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Listener | None]:
    if os.environ.get(PROGRESS_VARIABLE):
        yield _line_writer()
        tell(PROGRESS_MARK + FINISHED)
        return
    if quiet or not sys.stderr.isatty():
        yield None
        return

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:

        def show(event: Progress) -> None:
            if bar.tasks[0].description != event.stage:
                bar.remove_task(bar.task_ids[0])
                bar.add_task(event.stage, total=event.total)
            bar.update(bar.task_ids[0], completed=event.done)

        bar.add_task("Starting", total=None)
        yield show


def _line_writer() -> Listener:
    stage, due = "", 0.0

    def write(event: Progress) -> None:
        nonlocal stage, due
        if event.stage != stage or time.monotonic() >= due:
            stage, due = event.stage, time.monotonic() + _PAUSE
            tell(f"{PROGRESS_MARK}{event.done}/{event.total or ''} {stage}")

    return write
