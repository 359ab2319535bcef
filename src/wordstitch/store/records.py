"""Dataclasses and named tuples in a part, each field under a stored name of its own.

The stored names are the file format. A field can be renamed, but its `StoredAs` never.
"""

import dataclasses
import typing
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from wordstitch.store.part import Part
from wordstitch.store.part_writer import PartWriter


class StoredAs(NamedTuple):
    """In `Annotated`: the name of a field's file or fact; for a nested record, their prefix."""

    name: str


def write_record(record: Any, writer: PartWriter, prefix: str = "") -> dict[str, Any]:
    """Write a record's arrays, and return its other values for the part's `fields` fact."""
    facts: dict[str, Any] = {}
    for field, kind, name in _stored_fields(type(record)):
        value = getattr(record, field)
        if _is_record(kind):
            facts |= write_record(value, writer, prefix + name)
        elif isinstance(value, np.ndarray):
            writer.array(prefix + name, value)
        else:
            facts[prefix + name] = value
    return facts


def read_record[Record](kind: type[Record], part: Part, prefix: str = "", **given: Any) -> Record:
    """The record, with its arrays mapped. `given` supplies fields in place of the part."""
    facts = part.facts.get("fields", {})
    for field, inner, stored in _stored_fields(kind):
        if field in given:
            continue
        name = prefix + stored
        if _is_record(inner):
            given[field] = read_record(inner, part, name)
        else:
            given[field] = facts[name] if name in facts else part.array(name)
    return kind(**given)


def _stored_fields(kind: type) -> Iterator[tuple[str, Any, str]]:
    for field, hint in typing.get_type_hints(kind, include_extras=True).items():
        for mark in getattr(hint, "__metadata__", ()):
            if isinstance(mark, StoredAs):
                yield field, hint.__origin__, mark.name


def _is_record(kind: Any) -> bool:
    return isinstance(kind, type) and (dataclasses.is_dataclass(kind) or hasattr(kind, "_fields"))
