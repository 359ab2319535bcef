"""Sentences with their frames, and the checks on one row of the training format."""

import numbers
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from wordstitch.errors import InputError

_EXAMPLE = '{"tokens": ["take", "it"], "frames": [{"predicate": 0, "roles": {"Theme": [1]}}]}'


@dataclass(frozen=True, slots=True)
class Frame:
    """A predicate and the head words of its roles, as token indexes. A guess has `confidence`."""

    predicate: int
    roles: dict[str, list[int]] = field(default_factory=dict)
    confidence: dict[str, list[float]] = field(default_factory=dict)

    def arguments(self) -> Iterator[tuple[str, int]]:
        """Each role with each of its head tokens."""
        return ((role, head) for role, heads in self.roles.items() for head in heads)

    def add(self, role: str, head: int, confidence: float) -> None:
        """Give a token a role, in place."""
        self.roles.setdefault(role, []).append(head)
        self.confidence.setdefault(role, []).append(round(confidence, 3))

    def renumbered(self, places: list[int]) -> Frame:
        """The frame with token i at `places[i]`."""
        roles = {role: [places[head] for head in heads] for role, heads in self.roles.items()}
        return Frame(places[self.predicate], roles, self.confidence)

    def record(self) -> dict[str, Any]:
        """The frame as a dict in the training format, with its confidences."""
        return {"predicate": self.predicate, "roles": self.roles, "confidence": self.confidence}


@dataclass(frozen=True, slots=True)
class Sentence:
    """`place` names its line in messages; `id` is the input's own, and is handed back."""

    tokens: list[str]
    place: str
    frames: list[Frame] = field(default_factory=list)
    open_class: list[int] | None = None
    id: Any = None

    def bearers(self) -> set[int]:
        """The tokens that are a predicate or carry a role."""
        heads = {head for frame in self.frames for _, head in frame.arguments()}
        return heads | {frame.predicate for frame in self.frames}


def triples(frames: Iterable[Frame]) -> set[tuple[int, str, int]]:
    """Each `predicate, role, head` of one sentence's frames."""
    return {(frame.predicate, *argument) for frame in frames for argument in frame.arguments()}


def role_names(sentences: Iterable[Sentence]) -> list[str]:
    """Commonest first."""
    counts: dict[str, int] = {}
    for sentence in sentences:
        for frame in sentence.frames:
            for role, _ in frame.arguments():
                counts[role] = counts.get(role, 0) + 1
    return sorted(counts, key=lambda role: (-counts[role], role))


def checked_sentence(row: Mapping[str, Any], place: str, *, framed: bool) -> Sentence:
    """The sentence in one row. Its frames are read only if `framed`."""
    tokens = row.get("tokens")
    if not isinstance(tokens, list | tuple) or not tokens:
        raise _malformed(place, '"tokens" must be a list of words that is not empty')
    for token in tokens:
        if not isinstance(token, str) or not token.strip():
            raise _malformed(place, f"the token {token!r} is blank or not a string")
    _require_whole("".join(tokens), place)
    if not framed:
        return Sentence(list(tokens), place, id=row.get("id"))
    if not isinstance(row.get("frames"), list | tuple):
        raise _malformed(place, '"frames" must be a list, empty if there is no predicate')
    frames = [_frame(frame, len(tokens), place) for frame in row["frames"]]
    marked = row.get("open_class")
    if marked is not None:
        marked = _indexes(marked, '"open_class"', len(tokens), place)
    return Sentence(list(tokens), place, frames, marked, row.get("id"))


def _frame(given: Any, length: int, place: str) -> Frame:
    if not isinstance(given, Mapping) or "predicate" not in given:
        raise _malformed(place, 'each frame needs a "predicate"')
    roles = given.get("roles") or {}
    if not isinstance(roles, Mapping) or not all(isinstance(name, str) for name in roles):
        raise _malformed(place, '"roles" must map role names to lists of token indexes')
    _require_whole("".join(roles), place)
    heads = {name: _indexes(at, f"the role {name!r}", length, place) for name, at in roles.items()}
    (predicate,) = _indexes([given["predicate"]], "the predicate", length, place)
    return Frame(predicate, {name: at for name, at in heads.items() if at})


def _indexes(given: Any, what: str, length: int, place: str) -> list[int]:
    # A table gives every row every role, with nulls.
    listed = given if isinstance(given, list | tuple) else [] if given is None else [given]
    for index in listed:
        if isinstance(index, bool) or not isinstance(index, int | numbers.Integral):
            raise _malformed(place, f"{what} must be given by token index, not as {index!r}")
        if not 0 <= int(index) < length:
            raise InputError(
                f"{place}: {what} points at token {index}, outside this sentence of {length} "
                f"tokens. Indexes run from 0 to {length - 1}."
            )
    return sorted(set(map(int, listed)))


def _require_whole(text: str, place: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        half = text[error.start]
        raise InputError(f"{place}: {half!a} is half of a character. Mend it.") from error


def _malformed(place: str, fault: str) -> InputError:
    return InputError(f"{place}: {fault}. A line looks like {_EXAMPLE}")
