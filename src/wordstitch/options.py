"""The base of the option dataclasses, which supply API defaults, flags, help and manifests."""

import csv
import dataclasses
import functools
import numbers
import os
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

from wordstitch.errors import OptionError, suggestion


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def split_list(listed: str, keep_blank: bool = False) -> list[str]:
    """The values of an option that separates them by commas. Quotes protect a comma."""
    cells = next(csv.reader([" ".join(listed.splitlines())], skipinitialspace=True), [])
    return [cell.strip() for cell in cells if keep_blank or cell.strip()]


def require_choice(name: str, value: object, choices: typing.Iterable[object]) -> None:
    known = list(choices)
    if value not in known:
        raise OptionError(f"{flag(name)} cannot be {value!r}. Use {', '.join(map(str, known))}.")


def require_range(name: str, value: float | None, least: float, most: float = float("inf")) -> None:
    if value is not None and not least <= value <= most:
        span = f"at least {least:,}" if most == float("inf") else f"from {least:,} to {most:,}"
        raise OptionError(f"{flag(name)} must be {span}, not {value}.")


def require_count(name: str, value: object) -> None:
    require_range(name, _checked(name, value, int), 0, 2**31 - 1)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    """Checks each field against its annotation, so Python callers get the command line's errors."""

    LISTS: typing.ClassVar[tuple[str, ...]] = ()
    """The options whose values, separated by commas, Python may also give as a list."""

    def __new__(cls, **given: Any) -> Self:
        options = super().__new__(cls)
        object.__setattr__(options, "_given", tuple(given))
        return options

    def __post_init__(self) -> None:
        hints = _type_hints(type(self))
        for name, value in self.values().items():
            if name in self.LISTS and isinstance(value, Sequence) and not isinstance(value, str):
                value = _joined(value)
            object.__setattr__(self, name, _checked(name, value, hints[name]))
        self.check()

    def check(self) -> None:
        """Raise `OptionError` for values out of range or at odds with each other."""

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in dataclasses.fields(cls)]

    @classmethod
    def from_keywords(cls, given: Mapping[str, Any]) -> Self:
        reject_unknown(given, cls.names())
        return cls(**given)

    @classmethod
    def picked_from(cls, given: Mapping[str, Any]) -> Self:
        """The options of this class among keywords meant for several classes."""
        return cls(**{name: given[name] for name in cls.names() if name in given})

    def given(self) -> dict[str, Any]:
        """The options that were named, even at their defaults: those override a model's own."""
        return {name: getattr(self, name) for name in vars(self).get("_given", ())}

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.names()}

    def list_paths(self) -> list[Path]:
        """Return the files and directories that the options name."""
        values = (
            value if isinstance(value, tuple) else [value] for value in self.values().values()
        )
        return [item for items in values for item in items if isinstance(item, Path)]

    def changed(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return {
            field.name: getattr(self, field.name)
            for field in dataclasses.fields(self)
            if getattr(self, field.name) != field.default
        }

    def recorded(self) -> dict[str, Any]:
        """The options as a manifest holds them. A path is cut to its name, as models travel."""
        return {name: _recorded(value) for name, value in self.values().items()}


_type_hints: Callable[[type], dict[str, Any]] = functools.cache(typing.get_type_hints)


def _recorded(value: Any) -> Any:
    if isinstance(value, tuple):
        return _recorded(value[0]) if len(value) == 1 else list(map(_recorded, value))
    return value.name if isinstance(value, Path) else value


def reject_unknown(given: typing.Iterable[str], known: list[str]) -> None:
    for name in given:
        if name not in known:
            hint = suggestion(name, known) or f" The options are {', '.join(known)}."
            raise OptionError(f"There is no option {name!r}.{hint}")


_PLAIN_TYPES: dict[type, Any] = {
    bool: bool,
    int: numbers.Integral,
    float: numbers.Real,
    str: str,
    Path: (str, os.PathLike),
}


def _checked(name: str, value: Any, hint: Any) -> Any:
    """The value as its annotated type. Only plain types and choices are judged here."""
    is_union = typing.get_origin(hint) in (types.UnionType, typing.Union)
    kinds = typing.get_args(hint) if is_union else (hint,)
    if value is None and types.NoneType in kinds:
        return None
    kinds = tuple(kind for kind in kinds if kind is not types.NoneType)
    for kind in kinds:
        if typing.get_origin(kind) is Literal:
            require_choice(name, value, typing.get_args(kind))
            return value
        if typing.get_origin(kind) is tuple:  # A flag that repeats; Python gives one or several.
            items = value if isinstance(value, list | tuple) else [value]
            return tuple(_checked(name, one, typing.get_args(kind)[0]) for one in items) or None
        if kind not in _PLAIN_TYPES:
            return value
        if isinstance(value, _PLAIN_TYPES[kind]):
            return kind(value)
    expected = " or ".join(kind.__name__ for kind in kinds)
    raise OptionError(f"{flag(name)} must be of type {expected}, not {value!r}.")


def _joined(values: Sequence[object]) -> str:
    """A Python list as the command line spells it, with quotes around values that hold commas."""
    return ",".join(
        '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text
        for text in map(str, values)
    )
