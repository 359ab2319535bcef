"""Testing many words: each one's effect and p-value, and the false discovery rate over them all."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.change.batch import WordUses
from wordstitch.change.permutation import Design, Outcome, best_splits, permutation_tests
from wordstitch.change.profiles import profiles
from wordstitch.change.targets import Targets
from wordstitch.change.usage import Effect, Usage, UsageReader, effect_sizes
from wordstitch.corpus.periods import LEAST_DOCUMENTS, Periods
from wordstitch.numeric.ragged import bounds_of
from wordstitch.numeric.statistics import (
    FALSE_DISCOVERIES,
    benjamini_hochberg,
    compute_frequency_weights,
)
from wordstitch.parallel.workers import Workers
from wordstitch.query.matches import Matches

_CLEAR_Q = 0.03  # A word with a q up to this needs no more permutations.
_FIRST_ROUND_WORK = 2_000_000  # Permutations in the first round, shared among the words.
_LEAST_FIRST_ROUND, _MOST_FIRST_ROUND = 300, 10_000  # Bounds on one word's share.
_ROUND_GROWTH = 4  # Each round has this many times the permutations of the last.
_SHARD_WORDS, _SHARD_USES = 1024, 1 << 16  # A shard ends at either.


class Finding(NamedTuple):
    """What is known of a word. One that was not tested has a `reason`, which is its verdict.

    It has `cell_counts` uses in the distinct `cells` of the periods, and `split` names a period.
    """

    cells: Ints
    cell_counts: Ints
    reason: str | None = None
    split: int | None = None
    effect: Effect | None = None
    outcome: Outcome | None = None
    q: float | None = None


def frequency_ratios(findings: Sequence[Finding], splits: Ints, periods: Periods) -> Floats:
    """(n,) the rate on the later side of each split over that on the other; or infinity."""
    after, totals = np.zeros((2, len(findings)))
    for split in np.unique(splits).tolist():
        chosen = np.flatnonzero(splits == split)
        own = [findings[at] for at in chosen.tolist()]
        counts = np.concatenate([one.cell_counts for one in own])
        owners = np.repeat(chosen, [len(one.cells) for one in own])
        homes = periods.cell_homes[np.concatenate([one.cells for one in own])]
        after += np.bincount(owners, counts * periods.side(split)[homes], len(findings))
        totals += np.bincount(owners, counts, len(findings))
    later = periods.later(periods.home_sizes)[splits]
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = after / later / ((totals - after) / (periods.home_sizes.sum() - later))
    return np.where((totals > after) & (later > 0), ratios, np.inf)


def examine_words(
    reader: UsageReader,
    targets: Targets,
    words: Ints,
    seed: int,
    workers: Workers,
    score_rare: bool = False,
) -> list[Finding]:
    """A finding for each of (n_words,) ids. With `score_rare`, untestable ones get an effect.

    Permutations go where they can alter a verdict: after each round, only the words that are
    neither settled nor clearly significant get more (Sandve, Ferkingstad and Nygård 2011).
    """
    most = _FIRST_ROUND_WORK // max(len(words), 1)
    most = min(max(most, _LEAST_FIRST_ROUND), _MOST_FIRST_ROUND)
    findings: dict[int, Finding] = {}
    use_counts: dict[int, np.integer] = {}
    waiting = words
    while len(waiting):
        examine = partial(_examine, reader, most, seed, score_rare)
        found = map_words(examine, targets, waiting, workers, "Permuting")
        findings.update(zip(waiting.tolist(), found, strict=True))
        use_counts = use_counts or {word: one.cell_counts.sum() for word, one in findings.items()}
        tested = {word: found.outcome for word, found in findings.items() if found.outcome}
        weights = compute_frequency_weights(np.array([use_counts[word] for word in tested]))
        rates = benjamini_hochberg(np.array([one.p for one in tested.values()]), weights=weights)
        for word, q in zip(tested, rates.tolist(), strict=True):
            findings[word] = findings[word]._replace(q=q)
        is_settled = np.array([outcome.is_settled for outcome in tested.values()], bool)
        is_open = ~is_settled & (rates > _CLEAR_Q)
        # With this many permutations, even a lone discovery can show.
        enough = int(3 * len(tested) / FALSE_DISCOVERIES / weights[is_open].min(initial=1))
        waiting = np.array(list(tested), np.int64)[is_open] if most < enough else words[:0]
        most = min(most * _ROUND_GROWTH, enough)
    return [findings[word] for word in words.tolist()]


def map_words[Result](
    work: Callable[[list[int], WordUses], list[Result]],
    targets: Targets,
    words: Ints,
    workers: Workers,
    stage: str,
) -> Iterator[Result]:
    """Yield a result for each of (n_words,) ascending ids of `targets`.

    `work` gets some of the words at a time, with their uses.
    """
    # `Evidence` numbers each type anew for each word of a shard.
    most = min(_SHARD_WORDS, 2**31 // len(targets.corpus.vocabulary))

    def shards() -> Iterator[dict[int, Matches]]:
        shard, size = {}, 0
        for word, uses in zip(words.tolist(), targets.each(words, workers), strict=True):
            shard[word], size = uses, size + len(uses)
            if len(shard) >= most or size >= _SHARD_USES or word == words[-1]:
                yield shard
                shard, size = {}, 0

    done = 0
    for results in workers.stream(lambda s: work([*s], WordUses.of([*s.values()])), shards()):
        done += len(results)
        workers.report(stage, done, len(words))
        yield from results


def _examine(
    reader: UsageReader, most: int, seed: int, score_rare: bool, words: list[int], uses: WordUses
) -> list[Finding]:
    periods, findings, sides = reader.periods, [], {}
    for at, (cells, counts) in enumerate(_cell_counts(periods, uses)):
        spread = np.bincount(periods.cell_homes[cells], minlength=len(periods))
        unit_count = periods.count_units(cells)
        absence = _absence(periods, spread, unit_count) if periods.is_testable else None
        findings.append(Finding(cells, counts, *absence or ["too-few"]))
        if not absence:
            smaller = periods.smaller_sides(cells)
            if smaller.max() >= (1 if score_rare else LEAST_DOCUMENTS):
                # A change is dated to a period in which the word occurs.
                sides[at] = smaller * (spread > 0), int(smaller.max())
    if not sides:
        return findings
    usage, bounds = reader.read_together(uses)
    rngs = {at: np.random.default_rng((seed, words[at])) for at in sides}

    def chosen(numbers: list[int]) -> tuple[Usage, Design, list[np.random.Generator]]:
        sizes, is_chosen = np.diff(bounds), np.zeros(len(words), bool)
        is_chosen[numbers] = True
        own = usage if is_chosen.all() else usage[is_chosen.repeat(sizes)]
        is_allowed = np.array(
            [sides[at][0] >= min(sides[at][1], LEAST_DOCUMENTS) for at in numbers]
        )
        return (
            own,
            _design(periods, own.cells, sizes[numbers], is_allowed),
            [rngs[at] for at in numbers],
        )

    for at, split, effect in zip(sides, *_largest_effects(reader, *chosen([*sides])), strict=True):
        findings[at] = Finding(*findings[at][:3], split, effect)
    tested = [at for at, (_, largest) in sides.items() if largest >= LEAST_DOCUMENTS]
    if tested and periods.is_testable:
        own, design, own_rngs = chosen(tested)
        masses = profiles(own, design.bounds, reader.stretch, own_rngs)
        for at, outcome in zip(
            tested, permutation_tests(masses, design, most, own_rngs), strict=True
        ):
            findings[at] = findings[at]._replace(reason=None, outcome=outcome)
    return findings


def _cell_counts(periods: Periods, uses: WordUses) -> Iterator[tuple[Ints, Ints]]:
    """For each word, its distinct cells in order and its uses in each."""
    starts, counts = uses.runs
    cells = periods.cells[uses.documents[starts]]
    keys, counts = (uses.owners[starts] << 32 | cells)[cells >= 0], counts[cells >= 0]
    if periods.unit:  # Otherwise cells are documents, and so distinct and in order already.
        keys, places = np.unique(keys, return_inverse=True)
        counts = np.bincount(places, counts).astype(np.int32)
    bounds = np.searchsorted(keys >> 32, np.arange(len(uses) + 1)).tolist()
    cells, counts = keys.astype(np.int32), counts.astype(np.int32)
    return ((cells[start:stop], counts[start:stop]) for start, stop in pairwise(bounds))


def _largest_effects(
    reader: UsageReader, usage: Usage, design: Design, rngs: Sequence[np.random.Generator]
) -> tuple[list[int], list[Effect]]:
    # The words next to a use sharpen the test, but they follow style and grammar as much as
    # meaning, so the effect is measured on topics alone.
    topics = usage.leading(reader.uses.topic_dim)
    found, null_variances = best_splits(topics, design, rngs)
    splits, owners = found.tolist(), design.owners
    is_later = np.array([*map(reader.periods.side, splits)])[owners, design.homes]
    drifts = np.array([*map(reader.shift_at, splits)])
    return splits, effect_sizes(topics, owners, ~is_later, is_later, drifts, null_variances)


def _design(periods: Periods, cells: Ints, sizes: Ints, is_allowed: Bools) -> Design:
    """A unit with a word in several periods is compared with itself, unless units are serial."""
    design = Design(bounds_of(sizes), periods.cell_homes[cells], is_allowed, periods.is_ordered)
    if not periods.unit:
        return design
    units = periods.cell_units[cells]
    if periods.has_serial_units:
        return replace(design, blocks=units)
    _, pairs, counts = np.unique(
        design.owners << 32 | units, return_inverse=True, return_counts=True
    )
    return replace(design, strata=np.where(counts[pairs] > 1, units, -1))


_TELLING_ABSENCE = 0.01  # An absence less probable than this makes a word new or gone.


def _absence(periods: Periods, spread: Ints, units: int) -> tuple[str, int] | None:
    """`new` or `gone`, and from when, if the word lacks too much of one end to be chance."""
    present = np.flatnonzero(spread)
    if not periods.is_ordered or not len(present):
        return None
    sizes, first, stop = periods.home_sizes, int(present[0]), int(present[-1]) + 1
    before, during, after = sizes[:first].sum(), sizes[first:stop].sum(), sizes[stop:].sum()
    if (during / (during + max(before, after))) ** units >= _TELLING_ABSENCE:
        return None
    return ("new", first) if before >= after else ("gone", stop)
