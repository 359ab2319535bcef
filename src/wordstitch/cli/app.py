"""The `wordstitch` command: its list of commands, and how every run ends."""

import errno
import io
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

from cyclopts import App, CycloptsError, Group, Parameter, UnusedCliTokensError

from wordstitch.cli.guarding import guard_command
from wordstitch.cli.output import discard, tell
from wordstitch.errors import WordstitchError, WordstitchWarning
from wordstitch.version import VERSION

# Each is a module of this package and its function, which is imported only when it is needed.
_COMMANDS = {
    "Learning": ["demo.demo", "learn.learn", "learn.add", "inspect.info"],
    "Search": ["search.lines", "search.words", "search.frequency", "search.list_keywords"],
    "Meaning": [
        "words.similar",
        "words.similarity",
        "words.analogy",
        "senses.senses",
        "slots.sketch",
        "slots.fill",
    ],
    "Grammar and new text": ["grammar.classes", "grammar.parse", "embed.embed", "roles.roles"],
    "Teaching": ["teach.annotate", "teach.teach", "teach.forms"],
    "Change": ["change.changes", "change.history"],
    "Checking and sharing": [
        "explore.serve",
        "explore.report",
        "inspect.evaluate",
        "inspect.cite",
        "inspect.export",
        "swell.swell",
    ],
}
_NAMES = {path: path.partition(".")[2] for paths in _COMMANDS.values() for path in paths}
_NAMES["search.list_keywords"] = "keywords"


def app_for(arguments: Sequence[str]) -> App:
    """With just the command that the arguments begin with; or else with all, to list or suggest."""
    return _app(arguments[0] if arguments and arguments[0] in _NAMES.values() else None)


@cache
def _app(only: str | None) -> App:
    app = App(
        name="wordstitch",
        help="Learn a language from your own corpus. Start with `wordstitch demo`.",
        version=VERSION,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for order, (title, paths) in enumerate(_COMMANDS.items()):
        group = Group(title, sort_key=order)
        for place, path in enumerate(paths):
            if only not in (None, _NAMES[path]):
                continue
            module, function = path.split(".")
            command = getattr(import_module(f"wordstitch.cli.{module}"), function)
            if isinstance(command, App):
                command.group, command.sort_key = group, place
                app.command(command)
            else:
                # The output of `teach` is a model directory, which has its own protection.
                command = command if path == "teach.teach" else guard_command(command)
                app.command(command, name=_NAMES[path], group=group, sort_key=place)
    return app


def __getattr__(name: str) -> App:
    """`app` has every command."""
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _app(None)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", WordstitchWarning)
            warnings.showwarning = _show_warning
            app = app_for(sys.argv[1:] if arguments is None else arguments)
            app(arguments, print_error=False, exit_on_error=False)
        sys.stdout.flush()
    except UnusedCliTokensError as error:
        tell(f'error: {error} Put a phrase or a pattern in quotation marks: "civil rights".')
        return 2
    except (WordstitchError, CycloptsError) as error:
        tell(f"error: {error}")
        return 2
    except MemoryError:
        tell("error: Out of memory. Give a lower --vocab-size or --dim.")
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        return _failed_io(error)
    return 0


def _failed_io(error: OSError) -> int:
    if error.filename is not None:
        tell(f"error: {error.filename}: {error.strerror}.")
        return 2
    with suppress(OSError):
        discard(sys.stdout)
    # The reader, such as `head`, has all it wants. Windows calls that an invalid argument.
    if error.errno == errno.EPIPE or (sys.platform == "win32" and error.errno == errno.EINVAL):
        return 0
    tell(f"error: Cannot write the output: {error.strerror or error}.")
    return 2


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    tell(f"warning: {message}")
