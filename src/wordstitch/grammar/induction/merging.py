"""The merges of Vepštas (2018), on vectors of counts.

A merge takes a part of each vector into the class. What it leaves stays with the word and can join
another class, so counts are conserved and an ambiguous word ends up in several classes.
"""

from dataclasses import dataclass, field

import numpy as np

from wordstitch.arrays import Floats
from wordstitch.grammar.options import GrammarOptions
from wordstitch.numeric.similarity import row_lengths, unit_rows

_ALPHA, _BETA = 0.3, 0.7  # The defaults of --alpha and --beta.
_LEAST_REMAINDER = 0.1  # A word joins no more classes once only this share of it is left.


def taken_into_class(vector: Floats, word: Floats, alpha: float) -> Floats:
    """(n_contexts,) all of the word on the class's support, and `alpha` of the rest."""
    return word * np.where(vector > 0, 1, alpha)


def taken_together(words: Floats, alpha: float) -> Floats:
    """What (n_words, n_contexts) counts give a new class: all where two meet, else `alpha`."""
    return words * np.where((words > 0).sum(axis=0) > 1, 1, alpha)


def alpha_of(options: GrammarOptions, cosine: float) -> float:
    """The share of unshared contexts that the chosen merge takes in, at this cosine."""
    if options.merge == "cosine":
        return float(np.clip((cosine - _beta(options)) / (1 - _beta(options)), 0, 1))
    fixed = _ALPHA if options.alpha is None else options.alpha
    return {"sum": 1.0, "intersection": 0.0}.get(options.merge, fixed)


@dataclass
class Merged:
    """A class: its vector, and the count that each member gave it."""

    vector: Floats
    members: dict[int, float] = field(default_factory=dict)


def merge_words(counts: Floats, options: GrammarOptions) -> tuple[list[Merged], Floats]:
    """The classes of (n_words, n_contexts) counts, and what is left of those counts.

    Words are tried in the order of their rows.
    """
    left, totals, beta = counts.astype(np.float64), counts.sum(axis=1), _beta(options)
    whole = unit_rows(left)
    classes: list[Merged] = []
    is_placed = np.zeros(len(counts), bool)

    def give(word: int, part: Floats, merged: Merged) -> None:
        merged.vector += part
        merged.members[word] = float(part.sum())
        left[word] -= part
        is_placed[word] = True

    for word in range(len(counts)):
        while left[word].sum() > _LEAST_REMAINDER * totals[word]:
            cosines = whole @ (left[word] / row_lengths(left[word]))
            fits = [_fit(merged, word, left[word], cosines, options) for merged in classes]
            if fits and max(fits) >= beta:
                merged = classes[int(np.argmax(fits))]
                alpha = alpha_of(options, max(fits))
                give(word, taken_into_class(merged.vector, left[word], alpha), merged)
                continue
            cosines[is_placed] = cosines[word] = -1
            if cosines.max() < max(beta, 1e-9):
                break
            is_group = options.merge == "group"
            group = [word, *(np.flatnonzero(cosines >= beta) if is_group else [cosines.argmax()])]
            parts = taken_together(left[group], alpha_of(options, cosines.max()))
            classes.append(Merged(np.zeros(counts.shape[1])))
            for member, part in zip(group, parts, strict=True):
                give(int(member), part, classes[-1])
    return classes, left


def _fit(
    merged: Merged, word: int, vector: Floats, cosines: Floats, options: GrammarOptions
) -> float:
    if word in merged.members:
        return -1.0
    if options.merge_test == "members":
        return float(cosines[list(merged.members)].min())
    lengths = np.sqrt((merged.vector @ merged.vector) * (vector @ vector))
    return float(merged.vector @ vector / lengths) if lengths else -1.0


def _beta(options: GrammarOptions) -> float:
    return _BETA if options.beta is None else options.beta
