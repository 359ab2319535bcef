"""The measures that compare a word's vectors from period to period. NaN is no score."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.change.options import ChangeOptions
from wordstitch.change.windows import Window
from wordstitch.numeric.similarity import top_k_cosine, unit_rows
from wordstitch.parallel.workers import Workers, even_slices

MOST_NEIGHBOURS = 20_000
"""Neighbours are sought among this many rows, which are those of the commonest words."""
_SHARD_WORDS = 256


def score_words(
    windows: Sequence[Window], rows: Ints, options: ChangeOptions, workers: Workers
) -> Floats:
    """(n_words,) the score by `options.measure` of each of (n_words,) rows of the windows."""
    if options.measure == "procrustes":
        return _procrustes(windows, rows)
    present = np.array([window.present[rows] for window in windows])
    scored = np.flatnonzero(present.sum(axis=0) >= (2 if options.gaps else len(windows)))
    scores = np.full(len(rows), np.nan)
    shards = [rows[scored[at]] for at in even_slices(len(scored), _SHARD_WORDS)]
    if options.measure == "overlap":
        total = sum((window.vectors for window in windows), np.zeros((), np.float32))
        average = Window(unit_rows(total), np.any([window.present for window in windows], axis=0))
        work = partial(_overlap, windows, average, options.neighbours)
    else:
        work = partial(_drift, windows, options.measure == "relative-cosine", options.neighbours)
    scores[scored] = np.concatenate([np.zeros(0), *workers.map(work, shards, "Comparing")])
    return np.log1p(scores) if options.damping else scores


def _nearest(window: Window, rows: Ints, count: int) -> Ints:
    """The `count` neighbours of each row, with -1 where there is none."""
    candidates = np.flatnonzero(window.present[:MOST_NEIGHBOURS])
    nearest = np.full((len(rows), count), -1)
    if found := min(count, len(candidates)):
        own = np.where(np.isin(rows, candidates), np.searchsorted(candidates, rows), -1)
        best, _ = top_k_cosine(
            window.vectors[rows], window.vectors[candidates], found, own[:, None]
        )
        nearest[:, :found] = candidates[best]
    nearest[(nearest == rows[:, None]) | ~window.present[rows, None]] = -1
    return nearest


def _drift(windows: Sequence[Window], is_relative: bool, count: int, rows: Ints) -> Floats:
    """The sum, over the union of a word's neighbours, of each cosine's standard deviation.

    A neighbour's cosine is 0 in a period that lacks it. If `is_relative`, a cosine is divided by
    the sum of the word's highest in that period (Leeuwenberg et al. 2016).
    """
    nearest = np.array([_nearest(window, rows, count) for window in windows])
    owners = np.broadcast_to(np.arange(len(rows))[:, None], nearest.shape)
    size = len(windows[0].present)
    owner, other = np.divmod(np.unique((owners * size + nearest)[nearest >= 0]), size)
    cosines = np.array([_cosines(window, rows[owner], other) for window in windows], np.float64)
    if is_relative:
        for period, (window, listed) in enumerate(zip(windows, nearest, strict=True)):
            highest = _cosines(window, rows[:, None], listed).clip(0) * (listed >= 0)
            cosines[period] /= highest.sum(axis=1).clip(1e-6)[owner]
    present = np.array([window.present[rows[owner]] for window in windows])
    return np.bincount(owner, cosines.std(axis=0, where=present), len(rows)).astype(np.float64)


def _cosines(window: Window, first: Ints, second: Ints) -> Floats:
    return np.einsum("...d,...d->...", window.vectors[first], window.vectors[second])


def _overlap(windows: Sequence[Window], average: Window, count: int, rows: Ints) -> Floats:
    """The mean share of a period's neighbours that are not those of the word's average vector.

    After Kutuzov and Kuzmenko.
    """
    usual = _nearest(average, rows, count)
    nearest = np.array([_nearest(window, rows, count) for window in windows])
    is_unusual = (nearest[..., None] != usual[:, None]).all(axis=-1) & (nearest >= 0)
    return is_unusual.sum(axis=(0, 2)) / (nearest >= 0).sum(axis=(0, 2)).clip(1)


def _procrustes(windows: Sequence[Window], rows: Ints) -> Floats:
    """The cosine distance from a word's first period to its last, each period being rotated onto
    the one before (Hamilton, Leskovec and Jurafsky 2016)."""
    aligned = windows[0].vectors
    first, last = aligned[rows], aligned[rows]
    seen = windows[0].present[rows].astype(int)
    for window in windows[1:]:
        left, _, right = np.linalg.svd(window.vectors.T @ aligned)
        aligned = window.vectors @ (left @ right)
        present = window.present[rows]
        first[present & (seen == 0)] = aligned[rows[present & (seen == 0)]]
        last[present] = aligned[rows[present]]
        seen += present
    return np.where(seen > 1, 1 - np.einsum("wd,wd->w", first, last), np.nan)
