"""Words in several classes: which further classes a word's uses call for."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.grammar.hmm import HMM, lift
from wordstitch.grammar.sentences import Sentences
from wordstitch.numeric.ragged import bounds_of, crosstab, group_by_key, ranges, shifted
from wordstitch.parallel.kernel import kernel
from wordstitch.parallel.workers import Workers, even_slices

_SHARD_WORDS = 1 << 11
_LEAST_USES = 10  # A rarer word keeps its one class.
_MOST_USES = 256  # A commoner word is judged on an even sample of its uses.
_MOST_ODDS = 100.0  # Caps what one use can say for a class.
_TRIED_SHARE = 0.25  # The share of a word's uses at which a further class is first tried.
_FLOOR = 0.1  # Stands in for the word's own class when a second start is chosen.
_FINE_WEIGHT = 0.3  # A use is judged mostly by coarse class, as the overall cost is.
_TWIN_OVERLAP = 0.8  # A class that fits this share of the uses as well is a twin of the word's own.


def with_further_classes(
    hmm: HMM, text: Sentences, contexts: Ints, kinds: Ints, workers: Workers
) -> HMM:
    """Let the uses that a word's class describes badly join another class, if that saves bits.

    Both `contexts` and `kinds` group the classes. A use is judged by the `contexts` of its two
    neighbours. A word joins at most one class of a kind, so that its memberships really differ.

    Args:
        contexts, kinds: (n_classes,) of the HMM's classes.
    """
    edge, own = int(contexts.max()) + 1, hmm.members[:, 0].copy()
    labels = contexts.astype(np.int16)[own]
    members, shares = hmm.members.copy(), hmm.shares.copy()

    def neighbours(part: Sentences) -> list[Ints]:
        return [shifted(labels[part.ids], part.bounds, side, edge) for side in (-1, 1)]

    def count_sides(part: Sentences) -> Ints:
        tags, shape = own[part.ids], (len(kinds), edge + 1)
        return np.array([crosstab(tags, side, shape) for side in neighbours(part)])

    def side_odds(counts: Ints) -> Floats:
        pooled = np.zeros((edge, edge + 1), np.int64)
        np.add.at(pooled, contexts, counts)
        coarse = lift(pooled)[contexts]
        return (coarse * (lift(counts, coarse) / coarse) ** _FINE_WEIGHT).T.copy()

    odds = *map(side_odds, text.total(count_sides, workers)), hmm.casing
    starts, (before, after, cases) = _spread_uses(
        text, len(own), lambda part: [*neighbours(part), part.cases], workers
    )

    def divide(at: slice) -> None:
        size, width = len(kinds), members.shape[1]
        room = np.empty((_MOST_USES, size)), np.empty(_MOST_USES), np.empty((3, size))
        trial = np.empty(size, bool), np.empty(width, np.int64), np.empty(width)
        uses = starts[at.start : at.stop + 1], before, after, cases
        _divide(uses, odds, kinds, room, trial, members[at], shares[at])

    workers.map(divide, even_slices(len(members), _SHARD_WORDS))
    return hmm._replace(members=members, shares=shares)


def _spread_uses(
    text: Sentences, n_types: int, describe: Callable[[Sentences], list[Ints]], workers: Workers
) -> tuple[Ints, list[Ints]]:
    """Bounds by type, and each column of `describe` at each type's uses, thinned evenly.

    A type with too few uses has none.
    """
    counts = text.total(lambda part: np.bincount(part.ids, minlength=n_types), workers)
    strides = (-(-counts // _MOST_USES)).clip(1)
    is_judged = counts >= _LEAST_USES
    bounds, seen = bounds_of(is_judged * -(-counts // strides)), np.zeros(n_types, np.int64)

    def read(at: slice) -> tuple[Ints, Ints, list[Ints]]:
        part = text.part(at)
        return *group_by_key(part.ids, n_types), describe(part)

    found: list[Ints] = []
    for firsts, positions, columns in workers.stream(read, text.shards()):
        found = found or [workers.memory.empty(bounds[-1], column.dtype) for column in columns]
        later = seen + np.diff(firsts) * is_judged
        types, ranks = ranges(-(-seen // strides), -(-later // strides))
        uses = positions[firsts[types] + ranks * strides[types] - seen[types]]
        for whole, column in zip(found, columns, strict=True):
            whole[bounds[types] + ranks] = column[uses]
        seen = later
    return bounds, found


@kernel
def _divide(
    all_uses: Any, odds: Any, kinds: Ints, room: Any, trial: Any, members: Ints, shares: Floats
) -> None:
    (starts, before, after, cases), (from_before, from_after, casing) = all_uses, odds
    (fits, mixed, by_class), (banned, joined, parts) = room, trial
    size, overlaps = len(kinds), by_class[2]
    for word in range(len(members)):
        first, uses, own = starts[word], starts[word + 1] - starts[word], np.int64(members[word, 0])
        if not uses:
            continue
        for c in range(size):
            overlaps[c], banned[c] = 0, kinds[c] == kinds[own]
        for use in range(uses):
            left, right = from_before[before[first + use]], from_after[after[first + use]]
            case, mixed[use] = casing[cases[first + use]], _FLOOR
            scale = 1 / (left[own] * right[own] * case[own])
            for c in range(size):
                fits[use, c] = min(left[c] * right[c] * case[c] * scale, _MOST_ODDS)
                overlaps[c] += min(fits[use, c], 1.0)
        # Words with the same two uses gather in a class of their own, which no one class improves
        # on. So a second try starts from another kind, and does without that class and its twins.
        best_gain = 0.0
        for start in (own, _best_partner(fits, uses, mixed, banned, by_class)):
            if start < 0:
                continue
            for c in range(size):
                banned[c] = (start != own) & (overlaps[c] > _TWIN_OVERLAP * uses)
            for place in range(len(joined)):
                joined[place], parts[place] = -1, 0
            gain = _join_classes(uses, start, kinds, room, trial)  # type: ignore[arg-type]
            if joined[1] >= 0 and gain > best_gain:
                best_gain = gain
                for place in range(len(joined)):
                    members[word, place], shares[word, place] = joined[place], parts[place]


# What a further class must save: outright, and per use.
_MEMBERSHIP_BITS, _BITS_PER_USE = 16.0, 0.25


@kernel
def _join_classes(uses: int, start: int, kinds: Ints, room: Any, trial: Any) -> float:
    """Add classes to `start` while each pays; return the bits saved over the word's own class."""
    (fits, mixed, by_class), (banned, joined, shares) = room, trial
    price, saved = _MEMBERSHIP_BITS + _BITS_PER_USE * uses, 0.0
    for use in range(uses):
        mixed[use] = fits[use, start]
        saved += math.log2(mixed[use])
    joined[0], shares[0] = start, 1.0
    for place in range(1, len(joined)):
        for c in range(len(kinds)):
            banned[c] |= kinds[c] == kinds[joined[place - 1]]
        best = _best_partner(fits, uses, mixed, banned, by_class)
        if best < 0:
            break
        share, gain = _TRIED_SHARE, 0.0
        for _ in range(8):
            taken = 0.0
            for use in range(uses):
                part = share * fits[use, best]
                taken += part / (part + (1 - share) * mixed[use])
            share = min(taken / uses, 0.95)
        for use in range(uses):
            # Each use has to be sent as one class, so only the likelier counts.
            likelier = max((1 - share) * mixed[use], share * fits[use, best])
            gain += math.log2(likelier / mixed[use])
            mixed[use] = likelier
        if gain < price:
            break
        for earlier in range(place):
            shares[earlier] *= 1 - share
        joined[place], shares[place] = best, share
        saved += gain - _MEMBERSHIP_BITS
    return saved


@kernel
def _best_partner(fits: Floats, uses: int, mixed: Floats, banned: Bools, by_class: Floats) -> int:
    """The class that best describes the uses when mixed with what they have, or -1."""
    size, gains, products, best = len(banned), by_class[0], by_class[1], -1
    for c in range(size):
        gains[c], products[c] = 0, 1
    for use in range(uses):
        scale = _TRIED_SHARE / mixed[use]
        for c in range(size):
            products[c] *= 1 - _TRIED_SHARE + min(fits[use, c] * scale, _MOST_ODDS)
        if use % 128 == 127 or use == uses - 1:  # Logarithms are dear, and products overflow.
            for c in range(size):
                gains[c] += math.log2(products[c])
                products[c] = 1
    for c in range(size):
        if not banned[c] and (best < 0 or gains[c] > gains[best]):
            best = c
    return best
