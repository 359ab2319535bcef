"""What a query means, whichever syntax it was written in: a regular expression over tokens."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

ATTRIBUTES = ("word", "lemma", "tag", "relation", "class", "sense")

Case = Literal["default", "exact", "any"]


@dataclass(frozen=True)
class Test:
    """A token's `attribute` is `value`, matches it whole as a regular expression, or is a form of
    it. `written` is how messages name the test.

    `case` is `exact` to match by case, `any` to ignore it, and `default` to ignore it except in
    the words and lemmas of a model with `--keep-case`. `is_wildcard` marks a regex that was
    built from a plain query.
    """

    attribute: str
    kind: Literal["literal", "regex", "forms"]
    value: str
    written: str
    case: Case = "default"
    ignore_diacritics: bool = False
    is_wildcard: bool = False


@dataclass(frozen=True)
class SentenceEdge:
    """Holds for the first token of a sentence if `is_start`, else for the last."""

    is_start: bool


@dataclass(frozen=True)
class Not:
    condition: Condition


@dataclass(frozen=True)
class Every:
    """Of no conditions, it holds for any token."""

    conditions: tuple[Condition, ...] = ()


@dataclass(frozen=True)
class Either:
    conditions: tuple[Condition, ...]


Condition = Test | SentenceEdge | Not | Every | Either


@dataclass(frozen=True)
class Sequence:
    items: tuple[Pattern, ...]


@dataclass(frozen=True)
class Choice:
    items: tuple[Pattern, ...]


@dataclass(frozen=True)
class Repeat:
    """`most` is None for no limit."""

    item: Pattern
    least: int
    most: int | None


@dataclass(frozen=True)
class Boundary:
    """`<s>` if `is_start`, else `</s>`. It consumes no token."""

    is_start: bool


Pattern = Condition | Sequence | Choice | Repeat | Boundary
"""A condition stands for one token."""


def iter_conditions(pattern: Pattern) -> Iterator[Condition]:
    """Yield the condition of each token of `pattern`."""
    match pattern:
        case Sequence(items) | Choice(items):
            for item in items:
                yield from iter_conditions(item)
        case Repeat(item):
            yield from iter_conditions(item)
        case Boundary():
            pass
        case _:
            yield pattern


def iter_tests(condition: Condition) -> Iterator[Test]:
    """Yield the tests of `condition` that are not negated."""
    if isinstance(condition, Test):
        yield condition
    elif isinstance(condition, Every | Either):
        for operand in condition.conditions:
            yield from iter_tests(operand)


def has_variable_gap(pattern: Pattern, is_final: bool = True) -> bool:
    """Return whether `pattern` has a gap of variable length.

    A gap consists of unconstrained tokens, as in `[]*`. Before a required token, so that
    `is_final` is false, it may also exclude some, as in `[word!="but"]*`.
    """
    if not isinstance(pattern, (Sequence, Choice, Repeat)):
        return False
    if all(_is_gap_token(condition, is_final) for condition in iter_conditions(pattern)):
        min_length, max_length = length_range(pattern)
        return min_length < max_length
    if isinstance(pattern, Repeat):
        return has_variable_gap(pattern.item, is_final)
    for item in reversed(pattern.items):
        if has_variable_gap(item, is_final):
            return True
        is_final = is_final and (isinstance(pattern, Choice) or not length_range(item)[0])
    return False


def _is_gap_token(condition: Condition, is_final: bool) -> bool:
    match condition:
        case Every(operands):
            return all(_is_gap_token(operand, is_final) for operand in operands)
        case Test("word", "regex", ".*" | ".+"):
            return True
    return isinstance(condition, Not) and not is_final


def length_range(pattern: Pattern) -> tuple[int, float]:
    """The fewest and the most tokens of a match."""
    match pattern:
        case Sequence(items):
            shortest, longest = zip(*map(length_range, items), strict=True)
            return sum(shortest), sum(longest)
        case Choice(items):
            shortest, longest = zip(*map(length_range, items), strict=True)
            return min(shortest), max(longest)
        case Repeat(item, least, most):
            low, high = length_range(item)
            if most == 0 or high == 0:
                return 0, 0
            return low * least, high * (float("inf") if most is None else most)
        case Boundary():
            return 0, 0
    return 1, 1


def expanded_size(pattern: Pattern) -> int:
    """How many tokens the pattern has with its repetitions written out."""
    match pattern:
        case Sequence(items) | Choice(items):
            return sum(map(expanded_size, items))
        case Repeat(item, least, most):
            return expanded_size(item) * max(least, most or 1)
    return 1
