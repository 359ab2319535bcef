"""The strengths of the leanings that make given trees likeliest: a conditional random field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
lazy from scipy.optimize import minimize

from wordstitch.arrays import Floats, Ints
from wordstitch.grammar.induction.leanings import link_weights, no_weights, terms
from wordstitch.grammar.induction.traits import Traits
from wordstitch.grammar.links import LinkWeights, Words, part_scores, placings_of
from wordstitch.grammar.sentences import Sentences
from wordstitch.syntax.eisner import LEFT, RIGHT
from wordstitch.syntax.posteriors import LANES, best_heads, circuit, posteriors


@dataclass(frozen=True)
class Trees:
    """Some runs of words from a text with these traits, and the (n_words,) place of each head.

    A root is its own head. Arcs that cross, or leave their run, are replaced by ones that do not.
    """

    traits: Traits
    words: Words
    heads: Ints

    @classmethod
    def of(cls, traits: Traits, text: Sentences, words: Words, offsets: Ints) -> Self:
        """From (n_tokens,) offsets to heads, which all words have."""
        heads = text.words + offsets[text.words]
        return cls(traits, words, np.where(text.is_word[heads], text.words.searchsorted(heads), -1))

    def loss(self, leanings: Mapping[str, float]) -> tuple[float, Floats]:
        """The negative log likelihood in nats, and its (n_leanings,) gradient."""
        weights = link_weights(self.traits, leanings)
        size = len(weights.roots)
        loss, grad = 0.0, no_weights(size)
        for batch, is_given, is_counted in self._batches:
            n, scores = batch.shape[1], part_scores(self.words, batch, weights)
            plan, tags = circuit(n), self.words.tags[batch]
            found, totals = posteriors(scores, n)
            loss += ((totals - (scores * is_given).sum(axis=1)) * is_counted).sum()
            excess = (found - is_given) * is_counted[:, None]
            spans, is_arc = n * (n + 1) // 2, plan.heads != plan.dependents
            for table, first in zip((*grad.leaves, grad.roots), (0, spans, 2 * spans), strict=True):
                np.add.at(table, tags, excess[:, first : first + n])
            gaps, excess = (plan.dependents - plan.heads)[is_arc, None], excess[:, is_arc]
            sides, ends = (
                (gaps > 0) * 1,
                (tags[:, plan.heads[is_arc]], tags[:, plan.dependents[is_arc]]),
            )
            cells = (((np.abs(gaps) == 1) * 2 + sides) * size + ends[0]) * size + ends[1]
            np.add.at(grad.pairs.reshape(-1), cells.ravel(), excess.ravel())
            placed = placings_of(self.words, batch)[:, :, is_arc] * excess
            for tables, own in zip(grad.placings, ends, strict=True):
                for table, values in zip(tables, placed, strict=True):
                    np.add.at(table.reshape(-1), (sides * size + own).ravel(), values.ravel())
        return float(loss), _by_leaning(grad, self.traits, leanings)

    @cached_property
    def _batches(self) -> list[tuple[Ints, Floats, Floats]]:
        """Each batch, 1 for the parts of its trees, and 0 for its spare lanes."""
        found = []
        for batch in self.words.batches():
            n = batch.shape[1]
            plan, given = circuit(n), self.heads[batch] - batch[:, :1]
            is_wanted = given[:, plan.dependents] == plan.heads[:, None]
            heads, places = (
                best_heads(is_wanted.astype(np.float32, order="C"), n),
                np.arange(n)[:, None],
            )
            is_given = heads[:, plan.dependents] == plan.heads[:, None]
            for side, is_there in ((LEFT, heads > places), (RIGHT, heads < places)):
                has_any = ((heads[:, None] == places[:, None]) & is_there[:, None]).any(axis=2)
                is_given[:, side * n * (n + 1) // 2 :][:, :n] = ~has_any
            is_new = np.diff(batch[:, 0].ravel(), prepend=-1).reshape(-1, LANES) != 0
            found.append((batch, is_given.astype(np.float32), is_new.astype(np.float32)))
        return found


def fit_leanings(
    samples: Sequence[Trees], start: Mapping[str, float], penalty: float, steps: int
) -> dict[str, float]:
    """By L-BFGS, with `penalty` nats a word on half the squared distance from `start`.

    Each sample weighs the same, whatever its size.
    """
    centre = np.array(list(start.values()))

    def objective(strengths: Floats) -> tuple[float, Floats]:
        moved = strengths - centre
        loss, grad = penalty * moved @ moved / 2, penalty * moved
        for sample in samples:
            own, own_grad = sample.loss(dict(zip(start, strengths, strict=True)))
            share = 1 / (len(samples) * len(sample.heads))
            loss, grad = loss + share * own, grad + share * own_grad
        return loss, grad

    fitted = minimize(objective, centre, jac=True, method="L-BFGS-B", options={"maxiter": steps})
    return dict(zip(start, fitted.x.tolist(), strict=True))


def _by_leaning(grad: LinkWeights, traits: Traits, leanings: Mapping[str, float]) -> Floats:
    found = terms(traits, leanings)
    return np.array([(getattr(grad, t.field)[t.place] * t.values).sum() for t in found])
