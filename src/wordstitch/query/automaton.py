"""Following a pattern from many starts at once: a position automaton (Glushkov 1961) on arrays.

Nothing backtracks, so the work is at most starts x states x the length of a sentence.
"""

from collections.abc import Callable, Set
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.errors import OptionError
from wordstitch.numeric.ragged import count_distinct
from wordstitch.query.pattern import (
    Boundary,
    Choice,
    Condition,
    Every,
    Pattern,
    Repeat,
    SentenceEdge,
    Sequence,
    length_range,
)
from wordstitch.query.resolving import Resolver

_SHORT = 6  # Tokens. A match no longer than this meets its sentence's end only once it is found.
_CALL_STEPS = 500  # What one test of any number of tokens costs, in tokens.


class _Fragment(NamedTuple):
    """The states that can begin and end a match of a piece of a pattern."""

    first: frozenset[int] = frozenset()
    last: frozenset[int] = frozenset()
    is_optional: bool = True


@dataclass
class Automaton:
    """A state is a token of the pattern, and is entered by a token that meets its condition.

    Raises:
        OptionError: If `pattern` has a sentence boundary between two tokens.
    """

    pattern: Pattern
    conditions: list[Condition] = field(default_factory=list)
    follows: list[set[int]] = field(default_factory=list)
    _boundaries: dict[int, Boundary] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.first, self.last, _ = self._build(self.pattern)
        if self._boundaries:
            self._eliminate_boundaries()

    def _build(self, pattern: Pattern) -> _Fragment:
        match pattern:
            case Sequence(items):
                whole = _Fragment()
                for item in items:
                    whole = self._then(whole, self._build(item))
                return whole
            case Choice(items):
                firsts, lasts, optional = zip(*map(self._build, items), strict=True)
                return _Fragment(firsts[0].union(*firsts), lasts[0].union(*lasts), any(optional))
            case Repeat(item, least, most):
                whole = _Fragment()
                # Nested from the end, as x(x(x)?)?, so that each copy leads to the next alone.
                for number in reversed(range(max(least, 1) if most is None else most)):
                    copy = self._build(item)
                    if most is None and not whole.first:
                        self._then(copy, copy)
                    whole = self._then(copy, whole)
                    whole = whole._replace(is_optional=whole.is_optional or number >= least)
                return whole
            case Boundary():
                state = self._add_state(Every())
                self._boundaries[state] = pattern
            case _:
                state = self._add_state(pattern)
        return _Fragment(frozenset([state]), frozenset([state]), False)

    def _add_state(self, condition: Condition) -> int:
        self.conditions.append(condition)
        self.follows.append(set())
        return len(self.follows) - 1

    def _eliminate_boundaries(self) -> None:
        """Replace each boundary state by copies of its neighbours with a `SentenceEdge` test."""
        opening = {state for state, boundary in self._boundaries.items() if boundary.is_start}
        closing = self._boundaries.keys() - opening
        if any(
            successors - closing
            if state in closing
            else state not in opening and successors & opening
            for state, successors in enumerate(self.follows)
        ):
            raise OptionError(
                "A match across a sentence boundary is not supported. Write <s> only before the "
                "first token of a query, and </s> only after the last."
            )

        def expand_states(states: Set[int], boundaries: Set[int]) -> set[int]:
            """Return `states` with all that follow those among `boundaries`, transitively."""
            expanded = set(states)
            while (
                added := set().union(*(self.follows[s] for s in expanded & boundaries)) - expanded
            ):
                expanded |= added
            return expanded

        first, last = set(self.first), set(self.last)
        for state in sorted(expand_states(first & opening, opening) - opening - closing):
            copy = self._add_state(Every((self.conditions[state], SentenceEdge(is_start=True))))
            self.follows[copy] = set(self.follows[state])
            first.add(copy)
            if state in last:
                last.add(copy)
        for state in range(len(self.follows)):
            reachable = expand_states(self.follows[state] & closing, closing)
            if state not in self._boundaries and reachable & last:
                copy = self._add_state(
                    Every((self.conditions[state], SentenceEdge(is_start=False)))
                )
                last.add(copy)
                for successors in (first, *self.follows):
                    if state in successors:
                        successors.add(copy)
        for successors in (first, *self.follows):
            successors.difference_update(self._boundaries)
        self.first, self.last = frozenset(first), frozenset(last)

    def _then(self, before: _Fragment, after: _Fragment) -> _Fragment:
        for state in before.last:
            self.follows[state] |= after.first
        return _Fragment(
            before.first | after.first if before.is_optional else before.first,
            before.last | after.last if after.is_optional else after.last,
            before.is_optional and after.is_optional,
        )

    def find_matches(
        self,
        resolver: Resolver,
        starts: Ints,
        spend: Callable[[int], None],
        known: tuple[Condition, int] | None,
        is_greedy: bool,
    ) -> tuple[Ints, Ints]:
        """Return the starts and stops of one match from each of (n,) ascending `starts`.

        It is the longest if `is_greedy`, else the shortest.
        `spend` is told of the work. `known` is a condition that holds at one offset from them all.
        """
        corpus = resolver.corpus
        min_length, max_length = length_range(self.pattern)
        is_long, is_greedy = max_length > _SHORT, is_greedy and min_length < max_length
        room = _sentence_ends(corpus, starts) - starts if is_long else None
        lengths = np.zeros(len(starts), np.int32)
        everything: Ints = np.arange(len(starts))
        entering = {state: [everything] for state in self.first}
        offset = 0
        while entering:
            reached = {}
            for state, arrivals in entering.items():
                threads = arrivals[0]
                spend(sum(map(len, arrivals)) + _CALL_STEPS * len(arrivals))
                if len(arrivals) > 1:
                    threads = count_distinct(np.concatenate(arrivals))[0]
                if room is not None:
                    is_active = room[threads] > offset
                    threads = threads[
                        is_active if is_greedy else is_active & (lengths[threads] == 0)
                    ]
                condition = self.conditions[state]
                if condition != Every() and (condition, offset) != known:
                    positions = (starts if threads is everything else starts[threads]) + offset
                    if len(positions) and positions[-1] >= len(corpus.tokens):
                        positions = positions[positions < len(corpus.tokens)]
                    threads = threads[np.flatnonzero(resolver.term(condition).test(positions))]
                if len(threads):
                    reached[state] = threads
            offset += 1
            entering = {}
            for state, threads in reached.items():
                if state in self.last and not is_greedy:
                    lengths[threads[lengths[threads] == 0]] = offset
                    continue
                if state in self.last:
                    # A match past the sentence's end must not replace a shorter one.
                    if not is_long and lengths[threads].any():
                        positions = starts[threads]
                        threads = threads[positions + offset <= _sentence_ends(corpus, positions)]
                    lengths[threads] = offset
                for following in self.follows[state]:
                    entering.setdefault(following, []).append(threads)
        found = np.flatnonzero(lengths)
        starts, stops = starts[found], starts[found] + lengths[found]
        if is_long:
            return starts, stops
        is_inside = stops <= _sentence_ends(corpus, starts)
        return starts[is_inside], stops[is_inside]


def _sentence_ends(corpus: Corpus, positions: Ints) -> Ints:
    """For (n,) ascending positions. Only the stretch of sentences that they span is searched."""
    if not len(positions):
        return positions
    first, last = corpus.containing("sentences", positions[[0, -1]])
    bounds = corpus.sentences[first : last + 2]
    return bounds[np.searchsorted(bounds, positions, side="right")]
