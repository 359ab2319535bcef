"""A sample of the words that compete for each slot, so that fitting need not score them all."""

from typing import NamedTuple

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.parallel.kernel import kernel
from wordstitch.parallel.workers import Share, even_slices
from wordstitch.slots.contexts import Slots
from wordstitch.slots.predictor import Predictor

_DRAWS = 48  # Rivals sampled for each slot.
# Beside the network's probabilities, which add up to 1.
_SHARE_OF_COUNTS, _SHARE_OF_ALL = 0.5, 0.05
_SCORED_AT_ONCE = 128  # Slots; each takes a row of scores as long as the lexicon.


class Candidates(NamedTuple):
    """A row per slot: its true word, then rivals that the network or the counts favour.

    `guesses` are the network's log probabilities. `offsets` hold the log of how many words each
    stands for, which is minus infinity in a spare place. `counts` and `totals` have a row per
    context: how often it was seen with each candidate of its slot, and with any word.
    """

    words: Ints
    guesses: Floats
    offsets: Floats
    counts: Ints
    totals: Ints


def draw_candidates(
    predictor: Predictor, slots: Slots, targets: Ints, seed: int, share: Share
) -> Candidates:
    """Each of (n_slots,) targets with importance-sampled rivals: (n_slots, 1 + _DRAWS) words."""
    phases = np.random.default_rng(seed).uniform(0.001, 1, slots.size)

    def draw(run: slice) -> Candidates:
        return _candidates(predictor, slots[run], targets[run], phases[run])

    parts = share(draw, even_slices(slots.size, _SCORED_AT_ONCE))
    return Candidates(*map(np.concatenate, zip(*parts, strict=True)))


def _candidates(predictor: Predictor, slots: Slots, targets: Ints, phases: Floats) -> Candidates:
    scores = predictor.network.scores(slots)
    words = np.repeat(targets.astype(np.int64)[:, None], 1 + _DRAWS, axis=1)
    guesses, offsets = np.empty(words.shape, np.float32), np.full(words.shape, -np.inf)
    counts = np.zeros((len(slots.owners), 1 + _DRAWS), np.int64)
    blocks = [block for _, *block in predictor.seen(slots)]
    fillers, seen = (np.concatenate(side, dtype=np.int64) for side in zip(*blocks, strict=True))
    bounds = np.cumsum([0, *(len(block[0]) for block in blocks)])
    totals = np.array([block[1].sum() for block in blocks], np.int64)
    firsts = np.append(0, np.cumsum(slots.sizes()))
    scores -= scores.max(axis=1, keepdims=True)
    for slot, own in enumerate(scores):
        at = slice(firsts[slot], firsts[slot + 1])
        shares = np.exp(own)
        whole = shares.sum()
        cells = fillers, seen, bounds[at.start : at.stop + 1], totals[at]
        _draw(shares, whole, *cells, phases[slot], words[slot], offsets[slot], counts[at])
        guesses[slot] = own[words[slot]] - np.log(whole)
    return Candidates(words, guesses, offsets, counts, totals)


@kernel
def _draw(
    shares: Floats,
    whole: np.float32,
    fillers: Ints,
    seen: Ints,
    bounds: Ints,
    totals: Ints,
    phase: float,
    words: Ints,
    offsets: Floats,
    counts: Ints,
) -> None:
    """Systematic sampling for one slot, which fills in the last three."""
    known = 0
    for total in totals:
        known += total > 0
    for context in range(len(totals)):
        unit = whole * _SHARE_OF_COUNTS / (known * totals[context])
        for cell in range(bounds[context], bounds[context + 1]):
            shares[fillers[cell]] += seen[cell] * unit
    floor = whole * _SHARE_OF_ALL / len(shares)
    mass = whole * (1 + _SHARE_OF_ALL + _SHARE_OF_COUNTS * (known > 0))
    step = max(mass - shares[words[0]] - floor, floor) / _DRAWS
    drawn, reached, goal = 1, 0.0, phase * step
    offsets[0] = 0
    for word in range(len(shares)):
        if word != words[0]:
            reached += shares[word] + floor
        if reached >= goal and drawn < len(words):
            words[drawn], offsets[drawn] = word, np.log(max(step / (shares[word] + floor), 1))
            drawn += 1
            while goal <= reached:
                goal += step
    for context in range(len(totals)):
        for place in range(drawn):
            low, high = bounds[context], bounds[context + 1]
            while low < high:
                middle = (low + high) // 2
                if fillers[middle] < words[place]:
                    low = middle + 1
                else:
                    high = middle
            if low < bounds[context + 1] and fillers[low] == words[place]:
                counts[context, place] = seen[low]
