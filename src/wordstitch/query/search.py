"""From a query to its matches, starting at its rarest term, as CWB and BlackLab do."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.layers import Layer
from wordstitch.errors import OptionError
from wordstitch.numeric.ragged import count_distinct, ranges, runs
from wordstitch.query.automaton import Automaton
from wordstitch.query.diagnostics import (
    explain_absence,
    report_misses,
    report_other_spellings,
)
from wordstitch.query.matches import Matches
from wordstitch.query.pattern import (
    Boundary,
    Choice,
    Condition,
    Either,
    Pattern,
    Repeat,
    Sequence,
    expanded_size,
    iter_conditions,
    length_range,
)
from wordstitch.query.refusals import MOST_MATCHES, MOST_TOKENS, too_broad
from wordstitch.query.resolving import Attributes, Resolver
from wordstitch.query.syntax import Alternative, Query, parse_query
from wordstitch.query.terms import Types

_SHARD_STARTS = 1 << 17
_TYPICAL_REACH = 15  # Tokens from a sentence's start to a word in it.
# A search may test this many tokens, and so many more for each token of the corpus.
_LEAST_STEPS, _STEPS_PER_TOKEN = 200_000_000, 15
_HEAD_START = 0.1  # The share of them that may be spent ahead of the search's progress.


class _GivenAttributes(NamedTuple):
    """Those that a corpus has by itself."""

    corpus: Corpus

    def layer(self, name: str) -> Layer:
        if name not in self.corpus.layers:
            raise OptionError(f"This corpus has no {name}.")
        return self.corpus.layers[name]

    def senses(self, positions: Ints) -> Layer:
        raise OptionError("This corpus has no senses.")


def search(corpus: Corpus, query: Query, attributes: Attributes | None = None) -> Matches:
    """Return the matches of `query` in corpus order, each within a sentence.

    Each start takes its longest match, or its shortest if the pattern has a gap of variable
    length. A match that lies inside another is then dropped.

    A plain query with no chance of a match raises an `UnknownWordError` that suggests a word.
    """
    alternatives = parse_query(corpus, query)
    resolver = Resolver(corpus, attributes or _GivenAttributes(corpus))
    for pattern in (alternative.pattern for alternative in alternatives):
        branches = pattern.items if isinstance(pattern, Choice) else [pattern]
        if max(map(expanded_size, branches)) > MOST_TOKENS:
            raise OptionError(
                f"With its repetitions written out, the query has over {MOST_TOKENS} tokens. "
                "Use * or + for any number."
            )
        for condition in iter_conditions(pattern):
            resolver.term(condition)
    report_misses(alternatives, resolver)
    matches = _find_matches(alternatives, resolver)
    report_other_spellings(alternatives, resolver)
    if not len(matches):
        explain_absence(alternatives, resolver)
    return matches


def _find_matches(alternatives: list[Alternative], resolver: Resolver) -> Matches:
    corpus = resolver.corpus
    singles = tuple(item.pattern for item in alternatives if isinstance(item.pattern, Condition))
    spans = []
    if singles:
        term = resolver.term(singles[0] if len(singles) == 1 else Either(singles))
        if isinstance(term, Types) and len(term.ids) == 1 and len(singles) == len(alternatives):
            return uses_of(corpus, int(term.ids[0]))
        starts = term.positions()
        spans.append((starts, starts + 1))
    budget = _Budget(_LEAST_STEPS + _STEPS_PER_TOKEN * len(corpus.tokens))
    longer = [item for item in alternatives if not isinstance(item.pattern, Condition)]
    plans = [_Plan.of(alternative, resolver) for alternative in dict.fromkeys(longer)]
    budget.starts = sum(plan.cost for plan in plans)
    for plan in plans:
        for starts, stops in plan.run(resolver, budget):
            spans.append((starts, stops))
            budget.count_matches(len(starts))
    starts, stops = _merge_spans(spans, may_repeat=len(plans) + bool(singles) > 1)
    if len({length for item in alternatives for length in length_range(item.pattern)}) > 1:
        starts, stops = _drop_nested_spans(starts, stops)
    return Matches.of_spans(corpus, starts, stops)


def uses_of(corpus: Corpus, type_id: int) -> Matches:
    """Every token of one type, in the order of the corpus."""
    return Matches.of_tokens(corpus, corpus.index.positions(type_id), type_id)


def near(matches: Matches, others: Matches, window: int) -> Matches:
    """The matches that have one of the `others` within `window` tokens, in their paragraph."""
    first, stop = matches.context(window)
    lasts, starts = np.sort(others.stops - 1), others.starts
    is_before = np.searchsorted(lasts, first) < np.searchsorted(lasts, matches.starts)
    is_after = np.searchsorted(starts, matches.stops) < np.searchsorted(starts, stop)
    return matches[is_before | is_after]


def _merge_spans(spans: list[tuple[Ints, Ints]], may_repeat: bool) -> tuple[Ints, Ints]:
    """Concatenate `(starts, stops)` pairs. If `may_repeat`, sort and keep each start's longest."""
    if len(spans) == 1:
        return spans[0]
    empty = np.empty(0, np.int64)
    starts, stops = (np.concatenate(ends) for ends in zip((empty, empty), *spans, strict=True))
    if not may_repeat or not len(starts):
        return starts, stops
    order = np.argsort(starts, kind="stable")
    run_offsets, _ = runs(starts[order])
    return starts[order[run_offsets]], np.maximum.reduceat(stops[order], run_offsets)


def _drop_nested_spans(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Drop each span that lies inside another. `starts` must be strictly ascending."""
    is_outermost = np.ones(len(starts), bool)
    is_outermost[1:] = stops[1:] > np.maximum.accumulate(stops)[:-1]
    return starts[is_outermost], stops[is_outermost]


@dataclass
class _Budget:
    """Refuses a search as soon as its pace shows that it would take too many `steps`."""

    steps: int
    starts: float = 0
    begun: float = 0
    spent: int = 0
    matches: int = 0

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > self.steps * (_HEAD_START + self.begun / max(self.starts, 1)):
            raise too_broad(f"it would take over {self.steps:,} steps")

    def count_matches(self, more: int) -> None:
        self.matches += more
        if self.matches > MOST_MATCHES:
            raise too_broad(f"it has over {MOST_MATCHES:,} matches")


class _Anchor(NamedTuple):
    """A token of a match meets `condition`, from `least` to `most` tokens after its start."""

    condition: Condition
    least: int = 0
    most: float = 0


@dataclass(frozen=True)
class _Plan:
    """Every match holds one of the `anchors`, which give about `cost` starts to try."""

    automaton: Automaton
    anchors: list[_Anchor]
    cost: float
    is_greedy: bool

    @classmethod
    def of(cls, alternative: Alternative, resolver: Resolver) -> _Plan:
        pattern = alternative.pattern
        automaton = Automaton(pattern)
        openings = {automaton.conditions[state]: None for state in sorted(automaton.first)}
        options = [[_Anchor(condition) for condition in openings], _anchors(pattern, resolver)]
        best = min((one for one in options if one is not None), key=lambda a: _cost(a, resolver))
        return cls(automaton, best, _cost(best, resolver), alternative.is_greedy)

    def run(self, resolver: Resolver, budget: _Budget) -> Iterator[tuple[Ints, Ints]]:
        """Yield the matches in order, a run of sentences at a time."""
        corpus = resolver.corpus
        seeds = [resolver.term(anchor.condition).positions() for anchor in self.anchors]
        if not any(map(len, seeds)):
            return
        densest, shards = max(seeds, key=len), int(self.cost // _SHARD_STARTS) + 1
        cuts = densest[np.arange(1, shards) * len(densest) // shards]
        edges = [0, *corpus.sentences[corpus.containing("sentences", cuts)], len(corpus.tokens)]
        (condition, least, most), *others = self.anchors
        known = (condition, least) if least == most and not others else None
        for first, stop in pairwise(edges):
            pieces = [
                _starts(corpus, own[slice(*own.searchsorted([first, stop]))], anchor, first)
                for anchor, own in zip(self.anchors, seeds, strict=True)
            ]
            starts = count_distinct(np.concatenate(pieces))[0] if others else pieces[0]
            budget.begun += self.cost / shards
            yield self.automaton.find_matches(resolver, starts, budget.spend, known, self.is_greedy)


def _starts(corpus: Corpus, seeds: Ints, anchor: _Anchor, first: int) -> Ints:
    """The distinct positions from `first` on at which a match with one of the seeds can start."""
    stops = seeds - (anchor.least - 1)
    if anchor.least == anchor.most:
        return stops[stops.searchsorted(first + 1) :] - 1
    lows = corpus.sentences[corpus.containing("sentences", seeds)]
    lows = np.maximum(lows, seeds - int(min(anchor.most, len(corpus.tokens))))
    lows[1:] = np.maximum(lows[1:], stops[:-1])
    return ranges(lows, np.maximum(lows, stops))[1]


def _anchors(pattern: Pattern, resolver: Resolver) -> list[_Anchor] | None:
    """The cheapest anchors of which every match holds one; None if a match can be empty."""
    match pattern:
        case Sequence(items):
            options, least, most = [], 0, 0.0
            for item in items:
                if (own := _anchors(item, resolver)) is not None:
                    options.append([_Anchor(c, low + least, high + most) for c, low, high in own])
                shortest, longest = length_range(item)
                least, most = least + shortest, most + longest
            return min(options, key=lambda one: _cost(one, resolver), default=None)
        case Choice(items):
            branches = [_anchors(item, resolver) for item in items]
            return None if None in branches else [a for branch in branches for a in branch or ()]
        case Repeat(item, least, _):
            return _anchors(item, resolver) if least else None
        case Boundary():
            return None
    return [_Anchor(pattern)]


def _cost(anchors: list[_Anchor], resolver: Resolver) -> float:
    return sum(
        resolver.term(condition).size * min(most - least + 1, _TYPICAL_REACH)
        for condition, least, most in anchors
    )
