"""Errors and warnings. Each message names the cause, the place and the remedy."""

import difflib
import importlib
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from types import ModuleType


class WordstitchError(Exception):
    """The base of every error that wordstitch raises on purpose."""


class InputError(WordstitchError, ValueError):
    """A file or a text cannot be read as it is."""


class OptionError(WordstitchError, ValueError):
    """An option is unknown, out of range, or at odds with another."""


class ModelError(WordstitchError):
    """A model cannot be opened or written, or lacks the part that was asked for."""


class UnknownWordError(WordstitchError, LookupError):
    """The model has nothing on a word."""


class WordstitchWarning(UserWarning):
    """A result was produced, with a caveat that its user should read."""


class Note(str):
    """An informational message. Collectors receive it, and it never becomes a Python warning."""

    __slots__ = ()


_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)
_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


def warn(message: str) -> None:
    """Pass `message` to the innermost collector; without one, warn unless it is a `Note`."""
    collected = _collected.get()
    if collected is None and isinstance(message, Note):
        collected = _notes.get()
    elif collected is None:
        warnings.warn(message, WordstitchWarning, stacklevel=2)
    if collected is not None and message not in collected:
        collected.append(message)


def inform(message: str) -> None:
    """Report how a result was computed to the command line or the explorer, if one is running."""
    warn(Note(message))


def collecting_warnings() -> AbstractContextManager[list[str]]:
    """Keeps this thread's warnings and notes. `warnings.catch_warnings` takes every thread's."""
    return _collect_messages(_collected)


def collect_notes() -> AbstractContextManager[list[str]]:
    """Collect this thread's notes, and leave its warnings to the `warnings` module."""
    return _collect_messages(_notes)


@contextmanager
def _collect_messages(variable: ContextVar[list[str] | None]) -> Iterator[list[str]]:
    messages: list[str] = []
    token = variable.set(messages)
    try:
        yield messages
    finally:
        variable.reset(token)


def counted(count: int, noun: str) -> str:
    """`1 word`, `2,000 words`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def some(names: Sequence[str], most: int = 8) -> str:
    """`a, b and 3 more`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" * (len(names) > most))


def suggestion(typed: str, known: Iterable[str]) -> str:
    """A sentence naming the likeliest intended words, or nothing. Earlier words win ties."""
    rank = {word: place for place, word in enumerate(known)}
    close = difflib.get_close_matches(typed, rank, n=20, cutoff=0.75)
    close.sort(key=lambda word: (-difflib.SequenceMatcher(None, word, typed).ratio(), rank[word]))
    return f" Did you mean {' or '.join(map(repr, close[:3]))}?" if close else ""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise OptionError(
            f"This needs the '{extra}' extra. In the wordstitch folder, run: "
            f'pip install ".[{extra}]"'
        ) from error
