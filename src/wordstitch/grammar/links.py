"""Linking tagged text by a log-linear model of arcs, with minimum Bayes risk.

An arc's score has a weight for the two words' subclasses. To that come the `PLACINGS`, which say
where the words stand, each with a weight for the head and one for the dependent.
`induction.leanings` derives all these weights from the text.
"""

import math
from collections.abc import Iterator
from typing import Annotated, NamedTuple

import numpy as np
import polars as pl

from wordstitch.arrays import Floats, Ints
from wordstitch.grammar.sentences import Sentences
from wordstitch.numeric.ragged import run_starts
from wordstitch.parallel.kernel import kernel
from wordstitch.parallel.workers import even_slices
from wordstitch.store.records import StoredAs
from wordstitch.syntax.posteriors import LANES, best_heads, circuit, posteriors

PLACINGS = "length", "pause", "pauses", "outer", "agree"
"""The log of an arc's length; whether it crosses punctuation, and twice; whether the dependent has
punctuation or the sentence's edge on its far side; and whether both words have one ending."""
_ENDING = 2  # Letters, in a word at least twice as long.
_REVERSED_GAIN = 0.5  # What a link is worth if only its direction is wrong.
_PARTS_AT_ONCE = 1 << 16  # Few enough to stay in the cache.


class LinkWeights(NamedTuple):
    """Scores in nats, by subclass. A side is that of the dependent.

    Attributes:
        pairs: (2, 2, n, n) by whether the words are adjacent, side, head and dependent.
        placings: (2, n_placings, 2, n) for the head and then the dependent; by placing and side.
        leaves: (2, n) for having no dependent on a side.
        roots: (n,).
    """

    pairs: Annotated[Floats, StoredAs("pairs")]
    placings: Annotated[Floats, StoredAs("placings")]
    leaves: Annotated[Floats, StoredAs("leaves")]
    roots: Annotated[Floats, StoredAs("roots")]


class Words(NamedTuple):
    """Runs of words to link, without their punctuation.

    Attributes:
        bounds: (n_runs + 1,).
        tags, endings: (n_words,) subclasses, and `ending_keys`.
        clauses: (n_words,) counts up at each sentence and run of punctuation.
    """

    bounds: Ints
    tags: Ints
    endings: Ints
    clauses: Ints

    @classmethod
    def of(cls, text: Sentences, tags: Ints, endings: Ints) -> Words:
        """From (n_tokens,) tags and endings."""
        at = text.words
        columns = text.runs(), tags[at], endings[at], text.clauses
        return cls(*(np.array(column, np.int64) for column in columns))

    def batches(self) -> Iterator[Ints]:
        """(n_blocks, n, LANES) the words of runs of one length. Spare lanes repeat the last run."""
        lengths = np.diff(self.bounds)
        runs = np.argsort(lengths, kind="stable")
        for alike in np.split(runs, run_starts(lengths[runs])[1:-1]) if len(runs) else ():
            n, starts = int(lengths[alike[0]]), self.bounds[alike]
            starts = np.pad(starts, (0, -len(starts) % LANES), "edge").reshape(-1, 1, LANES)
            blocks = even_slices(len(starts), 1 + _PARTS_AT_ONCE // (n * (n + 2) * LANES))
            yield from (starts[at] + np.arange(n)[:, None] for at in blocks)


def ending_keys(words: pl.Series) -> Ints:
    """(n,) numbers that are equal where these words end alike; 0 for one too short to tell."""
    keys = words.str.tail(_ENDING).rank("dense").to_numpy().astype(np.int32)
    return keys * (words.str.len_chars().to_numpy() >= 2 * _ENDING)


def part_scores(words: Words, batch: Ints, weights: LinkWeights) -> Floats:
    """The parts of `syntax.posteriors`, less a constant for each word that keeps them in range."""
    n = batch.shape[1]
    scores = np.empty((len(batch), n * (n + 2), LANES), np.float32)
    room = (
        np.empty((3, n * LANES), np.int32),
        np.empty((3, n * LANES), np.float32),
        np.empty((2, 2, len(PLACINGS), n * LANES), np.float32),
    )
    tables = weights.pairs.reshape(4, -1), *weights[1:]
    _score(
        batch.reshape(len(batch), -1), *words[1:], *tables, *room, scores.reshape(len(batch), -1)
    )
    return scores


def placings_of(words: Words, batch: Ints) -> Floats:
    """(n_placings, n_blocks, n_parts, LANES), which mean nothing but in arcs."""
    plan = circuit(batch.shape[1])
    heads, dependents = batch[:, plan.heads], batch[:, plan.dependents]
    pauses, endings = np.abs(words.clauses[heads] - words.clauses[dependents]), words.endings
    opens = np.append(np.diff(words.clauses, prepend=-1) > 0, True)
    length, outer = (
        np.log(np.abs(heads - dependents).clip(1)),
        opens[dependents + (dependents > heads)],
    )
    agree = (endings[heads] == endings[dependents]) & (endings[heads] > 0)
    return np.array([length, pauses > 0, pauses > 1, outer, agree], np.float32)


def least_risk_offsets(words: Words, weights: LinkWeights) -> Ints:
    """(n_words,) offsets to heads, in the planar trees with the most right links to expect."""
    # One compiled kernel serves mapped weights too, once they are copied.
    offsets, weights = np.zeros(len(words.tags), np.int32), LinkWeights(*map(np.array, weights))
    for batch in words.batches():
        n = batch.shape[1]
        gains, _ = posteriors(part_scores(words, batch, weights), n)
        offsets[batch] = best_heads(gains, n, _REVERSED_GAIN) - np.arange(n)[:, None]
    return offsets


@kernel
def _score(
    batch: Ints,
    tags: Ints,
    endings: Ints,
    clauses: Ints,
    pairs: Floats,
    placings: Floats,
    leaves: Floats,
    roots: Floats,
    marks: Ints,
    outer: Floats,
    own: Floats,
    scores: Floats,
) -> None:
    """Words and parts are flat, with the lanes innermost, so that each row of arcs is one loop."""
    size, n, zero = batch.shape[1], batch.shape[1] // LANES, np.float32(0)
    spans, classes = (n + 1) * size // 2, len(roots)
    tag, ending, clause, tops = marks[0], marks[1], marks[2], outer[2]
    for block in range(len(batch)):
        out = scores[block]
        for k in range(size):
            at = batch[block, k]
            tag[k], ending[k], clause[k] = tags[at], endings[at], clauses[at]
            outer[0, k] = at == 0 or clauses[at - 1] < clauses[at]
            outer[1, k] = at == len(tags) - 1 or clauses[at + 1] > clauses[at]
            out[2 * spans + k] = tops[k] = roots[tag[k]]
            for side in range(2):
                out[side * spans + k] = leaves[side, tag[k]]
                for word in range(2):
                    for placing in range(5):
                        own[side, word, placing, k] = placings[word, placing, side, tag[k]]
        for side in range(2):
            first, head, dep, is_outer = side * spans, own[side, 0], own[side, 1], outer[side]
            for w in range(1, n):
                first += size - (w - 1) * LANES
                row, count = np.uint64(first), np.uint64(size - w * LANES)
                h, d = np.uint64((1 - side) * w * LANES), np.uint64(side * w * LANES)
                table, length = pairs[2 * (w == 1) + side], np.float32(math.log(w))
                for i in range(count):
                    out[row + i] = table[np.uint64(tag[h + i] * classes + tag[d + i])]
                for i in range(count):
                    gap = np.int32(clause[i + h + d] - clause[i])
                    score = length * (head[0, h + i] + dep[0, d + i])
                    score += np.float32(gap > 0) * (head[1, h + i] + dep[1, d + i])
                    score += np.float32(gap > 1) * (head[2, h + i] + dep[2, d + i])
                    score += is_outer[d + i] * (head[3, h + i] + dep[3, d + i])
                    agree = (ending[h + i] == ending[d + i]) & (ending[d + i] > 0)
                    out[row + i] += score + np.float32(agree) * (head[4, h + i] + dep[4, d + i])
                for i in range(count):
                    tops[d + i] = max(tops[d + i], out[row + i])
        for k in range(size):
            tops[k] += max(out[k], zero) + max(out[spans + k], zero)
            out[2 * spans + k] -= tops[k]
        for side in range(2):
            first = side * spans
            for w in range(1, n):
                first += size - (w - 1) * LANES
                row, d = np.uint64(first), np.uint64(side * w * LANES)
                for i in range(np.uint64(size - w * LANES)):
                    out[row + i] -= tops[d + i]
