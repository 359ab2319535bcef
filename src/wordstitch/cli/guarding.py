"""Gives every command that writes a file the `--force` flag and the output policy."""

import functools
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from wordstitch.cli.parameters import Force
from wordstitch.options import Options
lazy from wordstitch.store.output_policy import guard_outputs

_OUTPUT_PARAMETERS = ("output", "plot")


def guard_command(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap `command` so that its `output` and `plot` replace none of its other path arguments.

    A command with neither parameter, or with a `force` parameter of its own, is returned as it is.
    """
    signature = inspect.signature(command)
    if "force" in signature.parameters or not signature.parameters.keys() & _OUTPUT_PARAMETERS:
        return command

    @functools.wraps(command)
    def run_guarded(*arguments: Any, force: bool = False, **keywords: Any) -> None:
        outputs = [keywords[name] for name in _OUTPUT_PARAMETERS if keywords.get(name)]
        if not outputs:
            return command(*arguments, **keywords)
        others = [value for name, value in keywords.items() if name not in _OUTPUT_PARAMETERS]
        with guard_outputs(outputs, _iter_paths([*arguments, *others]), force):
            return command(*arguments, **keywords)

    flag = inspect.Parameter(
        "force", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=Force
    )
    extended = signature.replace(parameters=[*signature.parameters.values(), flag])
    run_guarded.__signature__ = extended  # type: ignore[attr-defined]
    run_guarded.__annotations__ = command.__annotations__ | {"force": Force}
    return run_guarded


def _iter_paths(value: object) -> Iterator[Path]:
    """Yield the paths in an argument, also those in options and in `@FILE` queries."""
    match value:
        case Path() | str() if str(value).startswith("@") and len(str(value)) > 1:
            yield from (Path(value), Path(str(value)[1:]))
        case Path():
            yield value
        case Options():
            yield from _iter_paths(tuple(value.values().values()))
        case list() | tuple():
            for item in value:
                yield from _iter_paths(item)
