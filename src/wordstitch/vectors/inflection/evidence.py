"""What suggests that two words are forms of one, and not merely akin or alike.

Derived words are as close in the vectors as inflected ones are. But inflection applies to nearly
every word of its kind, shifts each vector the same way, and keeps frequencies in proportion.
"""

from functools import partial
from operator import call

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.logistic import sigmoid
from wordstitch.numeric.similarity import unit_rows
from wordstitch.parallel.workers import Share, even_slices, in_turn
from wordstitch.vectors.inflection.alternations import LONG_STEM, Pairs, alternating_pairs, paired

# A logistic regression, fitted to treebanks of five languages by `benchmarks/forms.py --fit`.
WEIGHTS = {
    "bias": 1.65,
    "cosine": 2.98,
    "offset along the alternation's": 5.34,
    "log pairs of the alternation": 0.46,
    "log pairs of the commonest alternation": -1.19,
    "log share of its side": 2.13,
    "correlation of frequencies": 4.5,
    "productivity": 2.48,
    "1 / stem length": 1.64,
    "the alternation's mean of that": 5.21,
    "is a function word": -0.2,
    "that, on a short stem": -0.33,
}
NEGLIGIBLE = 0.03  # A lower probability counts as 0.
MOST_WORDS = 100_000  # Rarer words are left out, which bounds the time.
IRREGULAR_WORDS = 5000  # Rarer words are taken to be regular.
MOST_DIMENSIONS = 300  # Longer vectors are cut to their leading dimensions.
_COSINE, _LEAST_COSINE = list(WEIGHTS).index("cosine"), 0.1
_UNRELATED, _RELATED = 0.15, 0.45  # Between these cosines a pair's weight rises to 1.
_LEAST_WEIGHT = 0.01
# In a language that inflects, some alternation has this share of all words, and this many pairs.
_COMMON_SHARE, _COMMON_PAIRS = 0.02, 30
_CHANCE_CORRELATION, _PRIOR_PAIRS = 0.2, 20  # A rare alternation is taken to be like chance.
_PRIOR_MASS = 5  # Added to an ending's words, so that a rare ending is not productive by luck.
_FUNCTION_SHARE = 0.0005  # Of the text. Commoner words are short and alike, but seldom akin.
_BATCH = 1024  # Pairs whose vectors are gathered at once, few enough to stay in the cache.


def candidate_pairs(words: pl.Series, words_per_stem: int, taught: Ints | None = None) -> Pairs:
    """The pairs of the commonest words whose alternation is common, or is among `taught`.

    A common alternation has a stem for every `words_per_stem` words, and at least two.
    """
    words = words.head(MOST_WORDS)
    return alternating_pairs(words, max(2, round(len(words) / words_per_stem)), taught)


def compared_vectors(vectors: Floats) -> Floats:
    """The unit vectors that the cues are read from: the leading rows and dimensions."""
    return unit_rows(np.asarray(vectors[:MOST_WORDS, :MOST_DIMENSIONS]))


def log_odds_of(cues: Floats, weights: dict[str, float]) -> Floats:
    """(n,) from (n, n_cues) cues in the order of `weights`."""
    return np.einsum("nc,c->n", cues, np.array([*weights.values()]))


def chances_of(cues: Floats, shifts: Floats | float = 0.0) -> Floats:
    """(n_pairs,) the probability that each pair has one lemma, with `shifts` to its log odds."""
    chances = sigmoid(log_odds_of(cues, WEIGHTS) + shifts)
    # However regular the alternation, words with unrelated vectors are not forms of one.
    return chances * np.clip(cues[:, _COSINE] / _LEAST_COSINE, 0, 1)


def pair_products(
    lefts: Floats, rights: Floats, firsts: Ints, seconds: Ints, share: Share = in_turn
) -> Floats:
    """(n_pairs,) dot products of the rows `lefts[firsts]` and `rights[seconds]`."""
    products = np.empty(len(firsts))

    def fill(at: slice) -> None:
        products[at] = np.einsum("nd,nd->n", lefts[firsts[at]], rights[seconds[at]])

    share(fill, even_slices(len(firsts), _BATCH))
    return products


def function_grades(counts: Ints) -> Floats:
    """(n_words,) 0 for most words, rising with the log frequency of the commonest."""
    return np.log(counts / counts.sum() / _FUNCTION_SHARE).clip(0)


def _relatedness(cosines: Floats) -> Floats:
    """(n_pairs,) how much each pair counts as an example of its alternation."""
    return np.clip((cosines - _UNRELATED) / (_RELATED - _UNRELATED), _LEAST_WEIGHT, 1)


def offset_sums(pairs: Pairs, weights: Floats, vectors: Floats) -> Floats:
    """(n_alternations, dim) sums of second word less first, with (n_pairs,) weights."""
    at, (firsts, seconds) = np.flatnonzero(weights), pairs.words
    cells = np.tile(pairs.kinds[at], 2), np.append(firsts[at], seconds[at])
    signs = np.append(-weights[at], weights[at]).astype(np.float32)
    return csr_array((signs, cells), (pairs.kinds.max() + 1, len(vectors))) @ vectors


def cues_of(pairs: Pairs, vectors: Floats, counts: Ints, share: Share = in_turn) -> Floats:
    """(n_pairs, n_cues) in the order of `WEIGHTS`, from (n_words, dim) unit vectors and counts."""
    cuts, kinds, (firsts, seconds) = pairs.cuts, pairs.kinds, pairs.words
    cosines = pair_products(vectors, vectors, firsts, seconds, share)
    weights = _relatedness(cosines)
    sizes = np.bincount(kinds, weights)[kinds]

    def mean(values: Floats) -> Floats:
        return np.bincount(kinds, weights * values)[kinds] / sizes

    def offsets_along() -> Floats:
        """The pair's offset, projected on the mean offset of the alternation's other pairs."""
        sums = offset_sums(pairs, weights, vectors)
        along = pair_products(vectors, sums, seconds, kinds, share)
        along -= pair_products(vectors, sums, firsts, kinds, share)
        return (along - weights * (2 - 2 * cosines)) / (sizes - weights + 2)

    log_counts = np.log(counts / counts.min())
    offsets, productivity = share(
        call, [offsets_along, partial(_productivity, pairs, weights, log_counts + 0.5)]
    )
    is_prefix, largest = cuts.is_prefix[pairs.firsts], sizes.max()
    of_sides = [sizes.max(initial=_LEAST_WEIGHT, where=is_prefix == side) for side in (False, True)]
    one, other = (log_counts[words] - mean(log_counts[words]) for words in (firsts, seconds))
    correlations = mean(one * other) / np.sqrt((mean(one**2) + 0.01) * (mean(other**2) + 0.01))
    grades = function_grades(counts)[np.minimum(firsts, seconds)]
    shortness = 1 / pairs.stem_lengths
    return np.column_stack(
        [
            np.ones(len(kinds)),
            cosines,
            offsets,
            np.log(sizes),
            np.full(len(kinds), np.log(max(largest, _COMMON_SHARE * len(counts), _COMMON_PAIRS))),
            np.log(np.where(is_prefix, of_sides[1], of_sides[0]) / largest),
            (sizes * correlations + _PRIOR_PAIRS * _CHANCE_CORRELATION) / (sizes + _PRIOR_PAIRS),
            productivity,
            shortness,
            mean(shortness),
            grades,
            grades * (pairs.stem_lengths < LONG_STEM),
        ]
    )


def _productivity(pairs: Pairs, weights: Floats, masses: Floats) -> Floats:
    """(n_pairs,) P(the other form | this ending), as the geometric mean of both directions.

    Words count by their (n_words,) masses, since a rare word's other forms may just be unseen.
    """
    cuts = pairs.cuts
    endings = pl.DataFrame({"ending": paired(cuts.affixes, cuts.inner), "mass": masses[cuts.words]})
    totals = endings.select(pl.col("mass").sum().over("ending").round(6)).to_series().to_numpy()
    found, settings = np.ones(len(weights)), np.unique(pairs.settings, return_inverse=True)[1]
    for places in (pairs.firsts, pairs.seconds):
        shown = np.bincount(settings, weights * masses[cuts.words[places]])[settings]
        found *= shown / (totals[places] + _PRIOR_MASS)
    return np.sqrt(found)
