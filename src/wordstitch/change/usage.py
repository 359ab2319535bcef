"""The `usage` measure: how far the mean of a word's use vectors moves between two sets of texts.

All periods share the model's one space, so nothing needs aligning.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csc_array

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.change.batch import WordUses, spread_runs
from wordstitch.change.contexts import use_features
from wordstitch.change.use_sums import add_by_word, add_means
from wordstitch.corpus.periods import Periods
from wordstitch.numeric.ragged import runs, window_offsets
from wordstitch.numeric.similarity import unit_rows
from wordstitch.parallel.memory import Memory
from wordstitch.vectors.space import Space
from wordstitch.vectors.tokens.uses import UseFeatures

# These were tuned on planted changes:
# Added to the means' product, so that two short means do not inflate an effect.
_LEAST_LENGTH = 0.03
_PRIOR_USES = 4.0  # An effect that rests on this many independent uses is shrunk by half.
# The prior of the intraclass correlation, and its weight.
_PRIOR_CORRELATION, _PRIOR_DOCUMENTS = 0.1, 10


@dataclass(frozen=True)
class Usage:
    """A word's uses, with a row per document, or per cell if the periods have a unit.

    Attributes:
        cells: (n_docs,) their numbers among the periods' cells.
        means: (n_docs, dim) each document's mean use vector.
        weights: (n_docs,) the number of independent uses that each is worth: uses in one document
            resemble each other, and so count for less.
    """

    cells: Ints
    means: Floats
    weights: Floats

    def __getitem__(self, rows: slice | Bools) -> Self:
        return type(self)(self.cells[rows], self.means[rows], self.weights[rows])

    def mean(self, chosen: Bools) -> Floats:
        """(dim,) the weighted mean over the documents of an (n_docs,) mask."""
        weights = self.weights * chosen
        return (weights / weights.sum()) @ self.means

    def residuals(self) -> Floats:
        """(n_docs, dim) each document's weighted departure from the word's mean."""
        return (self.means - self.mean(self.weights > 0)) * self.weights[:, None]

    def leading(self, dim: int) -> Self:
        """The same usage on its first `dim` features."""
        return type(self)(self.cells, self.means[:, :dim], self.weights)


class Effect(NamedTuple):
    """An effect size, with the ends of its 95% confidence interval."""

    score: float
    low: float
    high: float


# Tokens that measure corpus drift: in all, and per period.
_BACKGROUND_USES, _LEAST_PERIOD_USES = 16_000, 400
_MOST_DOCUMENTS, _MOST_USES = 1000, 2500  # A common word is thinned to about this many.
_LEAST_PERIOD_DOCUMENTS = 40  # But a period is never thinned below this.


@dataclass(frozen=True)
class UsageReader:
    """Reads words' uses by document.

    Attributes:
        stretch: (n_features,) factors that even out the axes of a use vector.
        background: (n_periods, topic_dim) the mean topic of any word.
    """

    periods: Periods
    uses: UseFeatures
    stretch: Floats
    background: Floats

    @classmethod
    def of(cls, space: Space, periods: Periods) -> Self:
        """A reader whose axes and background come from an even sample of each period."""
        corpus, most = periods.corpus, max(_BACKGROUND_USES // len(periods), _LEAST_PERIOD_USES)

        def fit() -> tuple[Space, UseFeatures, Floats, Floats]:
            samples = [subcorpus.spread(most) for subcorpus in periods.subcorpora]
            uses, stretch = use_features(corpus, space, np.concatenate(samples)[::3])
            means = [
                uses.vectors(corpus.tokens, corpus.paragraphs, at).sum(axis=0) / max(len(at), 1)
                for at in samples
            ]
            # The space is held, so that no other can take its id.
            return space, uses, stretch, np.array(means)[:, : uses.topic_dim]

        return cls(periods, *corpus.recent.get("usage", (id(space), periods.key), fit, 4)[1:])

    def read(self, uses: WordUses) -> list[Usage]:
        """The usage of each word, from an even sample of its uses in the periods."""
        usage, bounds = self.read_together(uses)
        return [usage[start:stop] for start, stop in pairwise(bounds.tolist())]

    def read_together(self, uses: WordUses) -> tuple[Usage, Ints]:
        """The same end to end, and their (n_words + 1,) bounds."""
        sample, cells, counts, owners = self._sample(uses)
        means = self.means(sample, counts)
        correlations = _intraclass_correlations(
            means, self.uses.topic_dim, counts, owners, len(uses)
        )
        weights = (counts / (1 + (counts - 1) * correlations[owners])).astype(np.float32)
        return Usage(cells, means, weights), np.searchsorted(owners, np.arange(len(uses) + 1))

    def _sample(self, uses: WordUses) -> tuple[WordUses, Ints, Ints, Ints]:
        """The uses thinned evenly: each word's cells by period, then the uses in each.

        They come by word and cell, in runs that have (n_runs,) cells, sizes and words.
        """
        periods = self.periods
        order, (starts, counts) = None, uses.runs
        if periods.unit:
            keys = uses.owners << 32 | periods.cells[uses.documents] + 1
            order = np.argsort(keys, kind="stable")
            starts, counts = runs(keys[order])
        cells = periods.cells[uses.documents[starts if order is None else order[starts]]]
        starts, counts, cells = (column[cells >= 0] for column in (starts, counts, cells))
        owners = uses.owners[starts]

        groups = owners * len(periods) + periods.cell_homes[cells]
        by_period = np.argsort(groups, kind="stable")
        firsts, sizes = runs(groups[by_period])
        most = max(_MOST_DOCUMENTS // len(periods), _LEAST_PERIOD_DOCUMENTS)
        kept = np.sort(by_period[spread_runs(firsts, sizes, np.minimum(sizes, most))[1]])
        starts, counts, owners, cells = starts[kept], counts[kept], owners[kept], cells[kept]

        allowed = np.minimum(counts, _MOST_USES // np.bincount(owners)[owners] + 1)
        taken = np.where(np.bincount(owners, counts)[owners] > _MOST_USES, allowed, counts)
        places = spread_runs(starts, counts, taken)[1]
        return uses.at(places if order is None else order[places]), cells, taken, owners

    def means(self, uses: WordUses, counts: Ints) -> Floats:
        """(n_runs, n_features) the mean of `UseFeatures.vectors` over each run of `counts` uses."""
        (weighted, sides), window = self._tables, self.uses.window
        nearness = np.abs(window_offsets(window)).astype(np.float32) ** -0.5
        means = np.zeros((len(counts), weighted.shape[1] + 2 * sides.shape[1]), np.float32)
        types = np.ascontiguousarray(uses.around(window))
        room = np.empty(2 * window, np.int32), np.empty_like(weighted[:1])
        add_means(types, counts, nearness, self._rows, weighted, sides, room, means)
        return means

    @cached_property
    def _tables(self) -> tuple[Floats, Floats]:
        """The vectors that words add to a topic, and as adjacent words. Both end with zeros."""
        encoder, last = self.uses.encoder, [(0, 1), (0, 0)]
        weighted = encoder.centred * encoder.weights[:, None]
        aligned = Memory().empty((len(weighted) + 1, weighted.shape[1]), np.float32)
        aligned[:] = np.pad(weighted, last)
        return aligned, np.pad(self.uses.sides, last)

    @cached_property
    def _rows(self) -> tuple[Ints, Ints]:
        """Each type's row in the two `_tables`. The last is for -1."""
        (weighted, sides), uses = self._tables, self.uses
        return (uses.rows % len(weighted)).astype(np.int32), (uses.side_rows % len(sides)).astype(
            np.int32
        )

    def shift_at(self, split: int) -> Floats:
        """The `shift` across a split of the periods."""
        if split not in self._shifts:
            side = self.periods.side(split)
            self._shifts[split] = self.shift(~side, side)
        return self._shifts[split]

    @cached_property
    def _shifts(self) -> dict[int, Floats]:
        return {}

    def shift(self, earlier: Bools, later: Bools) -> Floats:
        """(topic_dim,) the drift of the whole corpus between two (n_periods,) masks."""
        sizes = self.periods.sizes
        before, after = (sizes * side / (sizes @ side) for side in (earlier, later))
        return np.einsum("p,pd->d", after - before, self.background)


_Z_95 = 1.96  # The normal quantile of a two-sided 95% interval.


def effect_size(
    usage: Usage, earlier: Bools, later: Bools, corpus_drift: Floats, null_variance: float
) -> Effect:
    """Bias-corrected distance between a word's mean use vectors in two sets of documents.

    It is about their cosine distance, and comes with a 95% interval.

    Args:
        earlier, later: (n_docs,) disjoint masks.
        corpus_drift: (dim,) shift of the whole corpus; the word's share of it is removed.
        null_variance: Expected squared difference for one independent use, if sides are random.
    """
    owners, drifts = np.zeros(len(earlier), np.int64), corpus_drift[None]
    return effect_sizes(usage, owners, earlier, later, drifts, np.array([null_variance]))[0]


def effect_sizes(
    usage: Usage, owners: Ints, earlier: Bools, later: Bools, drifts: Floats, null_variances: Floats
) -> list[Effect]:
    """`effect_size` for each of the words that own the (n_docs,) rows, with a drift for each."""
    dot, words = partial(np.einsum, "wd,wd->w"), len(drifts)
    sides, weights = 2 * owners + later, usage.weights * (earlier | later)
    sizes = np.bincount(sides, weights, 2 * words)
    weights = (weights / sizes[sides]).astype(np.float32)
    rows = np.ascontiguousarray(usage.means)
    means = csc_array((weights, sides, np.arange(len(rows) + 1)), (2 * words, len(rows))) @ rows
    before, after, evidence = means[::2], means[1::2], 1 / (1 / sizes[::2] + 1 / sizes[1::2])
    along_drift = dot(after - before, drifts) / dot(drifts, drifts).clip(1e-12)
    own = (after - before - along_drift.clip(0, 1)[:, None] * drifts).astype(np.float32)
    scale = 2 * (dot(before, after).clip(0) + _LEAST_LENGTH)
    is_projected = (along_drift > 0) & (along_drift < 1)
    directions = unit_rows(drifts.astype(np.float32)) * is_projected[:, None]
    residual_variances = _scale_null_variances(
        null_variances, rows, usage.weights * (earlier | later), sides, means, directions
    )
    excess = (dot(own, own) - residual_variances / evidence) / scale
    departures = weights * (dot(rows, own[owners]) - dot(means, own.repeat(2, axis=0))[sides])
    margin = _Z_95 * 2 * np.sqrt(np.bincount(owners, departures**2, words)) / scale
    trust = evidence / (evidence + _PRIOR_USES)
    # The means' squared lengths add up to their squared difference and twice their product.
    score, low, high = (end / (1 + abs(end)) for end in (excess, excess - margin, excess + margin))
    # Few uses shrink the score, and must widen its interval, not narrow it.
    ends = trust * score, np.minimum(low, trust * low), np.maximum(high, trust * high)
    return [Effect(*row) for row in np.column_stack(ends).tolist()]


def _scale_null_variances(
    null_variances: Floats,
    rows: Floats,
    weights: Floats,
    sides: Ints,
    means: Floats,
    directions: Floats,
) -> Floats:
    """Return the (n_words,) part of `null_variances` that is noise in a drift-corrected difference.

    A null variance is estimated from the total scatter. That includes the difference between the
    sides and the scatter along the corpus drift, and with few units these two are most of it.

    Args:
        rows, weights, sides: (n_docs, dim), (n_docs,) and (n_docs,) indices into `means`.
        means: (2 * n_words, dim) each word's earlier and later weighted mean.
        directions: (n_words, dim) the unit vector of the drift if it was projected out, or zeros.
    """
    dot, word_count, owners = partial(np.einsum, "wd,wd->w"), len(directions), sides // 2
    sum_by_word = partial(np.bincount, owners, minlength=word_count)
    sizes = np.bincount(sides, weights, 2 * word_count)
    side_squares = (sizes * dot(means, means)).reshape(-1, 2).sum(axis=1)
    within = sum_by_word(weights * dot(rows, rows)) - side_squares
    gaps = means[1::2] - means[::2]
    between = dot(gaps, gaps) / (1 / sizes[::2] + 1 / sizes[1::2])
    along = dot(rows, directions[owners]) - dot(means, directions.repeat(2, axis=0))[sides]
    counts = sum_by_word(weights > 0)
    residual = (within - sum_by_word(weights * along**2)).clip(0) / (counts - 2).clip(1)
    # The search for the best split inflates the difference only as far as chance decided it.
    inflation = null_variances * (counts - 1) / (within + between).clip(1e-12)
    chance_fraction = (null_variances / between.clip(1e-12)).clip(max=1)
    scaled = residual * np.minimum(inflation, 1 + (inflation - 1) * chance_fraction)
    # Two rows leave no residual. A use's vector has length 1, which bounds its variance.
    return np.where(counts > 2, scaled, 1)


def scatter(usage: Usage) -> float:
    """The variance of one independent use: the `null_variance` of a comparison fixed in advance."""
    residuals = usage.residuals()
    total = np.einsum("id,id,i->", residuals, residuals, 1 / usage.weights)
    return float(total) / max(len(residuals) - 1, 1)


def _intraclass_correlations(
    means: Floats, dim: int, counts: Ints, owners: Ints, n_words: int
) -> Floats:
    """(n_words,) the correlation of two uses in one document (the intraclass correlation).

    Args:
        means: Of `counts` uses of the (n_docs,) words in `owners`. The first `dim` columns count.
    """
    centres, squares = np.zeros((n_words, dim), np.float32), np.empty(len(means), np.float32)
    add_by_word(means, owners, centres, squares)
    centres /= np.bincount(owners, minlength=n_words).clip(1)[:, None]
    is_repeated = counts > 1
    repeats, owners = counts[is_repeated], owners[is_repeated]
    squares = squares[is_repeated]
    shared = np.einsum("wd,wd->w", centres, centres)[owners]
    within = ((repeats * squares - 1) / (repeats - 1) - shared) / np.maximum(1 - shared, 1e-6)
    totals = np.bincount(owners, within, n_words) + _PRIOR_CORRELATION * _PRIOR_DOCUMENTS
    return np.clip(totals / (np.bincount(owners, minlength=n_words) + _PRIOR_DOCUMENTS), 0.01, 1)
