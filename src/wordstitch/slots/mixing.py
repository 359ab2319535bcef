"""Fitting how far the predictor trusts its network and its counts, on slots that neither saw."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.logistic import cross_entropy
from wordstitch.parallel.workers import Share
from wordstitch.slots.candidates import Candidates, draw_candidates
from wordstitch.slots.contexts import Slots
from wordstitch.slots.predictor import EVIDENCE, Predictor

# L2 penalties: on what all relations share, and on each one's departure from it.
_SHARED_PENALTY, _OWN_PENALTY = 1.0, 10.0
_ITERATIONS = 60  # Of L-BFGS.


def fit_mix(
    predictor: Predictor, slots: Slots, targets: Ints, thinning: Floats, seed: int, share: Share
) -> Predictor:
    """Fit `mix` and `weights` by maximum likelihood, shrinking each relation's towards all.

    Args:
        targets: (n_slots,) the word that filled each slot.
        thinning: (n_words,) the probability that a word's slots had of being among `slots`.
    """
    candidates = draw_candidates(predictor, slots, targets, seed, share)
    choices = _Choices.of(predictor, slots, candidates, thinning)
    relations = len(predictor.weights)
    penalties = np.repeat([_SHARED_PENALTY, _OWN_PENALTY], [2 + EVIDENCE, relations * EVIDENCE])

    def unpack(changes: Floats) -> tuple[Floats, Floats]:
        weights = changes[2:].reshape(-1, EVIDENCE)
        return changes[:2] + predictor.mix, weights[0] + weights[1:]

    def penalised(steps: Floats) -> tuple[float, Floats]:
        changes = steps * sizes
        loss, grad_mix, grad_weights = choices.loss(*unpack(changes))
        grad = np.concatenate([grad_mix, grad_weights.sum(axis=0), grad_weights.ravel()])
        return loss + penalties @ changes**2 / 2, (grad + penalties * changes) * sizes

    # A weight that many slots bear on takes smaller steps, which makes the search far shorter.
    uses = np.bincount(slots.relations, minlength=relations)
    bearing = np.append(np.full(2 + EVIDENCE, uses.sum()), np.repeat(uses, EVIDENCE))
    sizes = (penalties + bearing / 10) ** -0.5
    start, settings = np.zeros(len(sizes)), {"maxiter": _ITERATIONS}
    best = minimize(penalised, start, jac=True, method="L-BFGS-B", options=settings).x
    mix, weights = unpack(best * sizes)
    return replace(predictor, mix=mix.astype(np.float32), weights=weights.astype(np.float32))


@dataclass(frozen=True)
class _Choices:
    """The candidates of each slot, with all that scores them.

    `bases` has the network's guess and the log unigram probability of each candidate. Column i of
    `evidence` bears on candidate `holders[i]`, counting slot by slot, and `edges` cut those columns
    by relation.
    """

    bases: Floats
    offsets: Floats
    evidence: Floats
    holders: Ints
    edges: Ints

    @classmethod
    def of(
        cls, predictor: Predictor, slots: Slots, found: Candidates, thinning: Floats
    ) -> _Choices:
        order = np.argsort(slots.relations, kind="stable")
        contexts, places = np.nonzero(found.counts[order])
        contexts = order[contexts]
        cells = slots.owners[contexts], places
        evidence = predictor.evidence(
            found.words[cells],
            found.counts[contexts, places],
            found.totals[contexts],
            found.guesses[cells],
            slots.sizes()[cells[0]],
        )
        return cls(
            np.array([found.guesses.ravel(), predictor.log_unigram[found.words.ravel()]], float),
            found.offsets + np.log(thinning[found.words]),
            evidence.astype(float),
            np.ravel_multi_index(cells, found.words.shape),
            np.searchsorted(slots.relations[contexts], np.arange(len(predictor.weights) + 1)),
        )

    def loss(self, mix: Floats, weights: Floats) -> tuple[float, Floats, Floats]:
        """The negative log likelihood, and its gradients at the mix and the weights."""
        runs = [*map(slice, self.edges[:-1], self.edges[1:], strict=True)]
        terms = [own @ self.evidence[:, run] for own, run in zip(weights, runs, strict=True)]
        flat = mix @ self.bases
        flat += np.bincount(self.holders, np.concatenate(terms), len(flat))
        scores = flat.reshape(self.offsets.shape) + self.offsets
        value = cross_entropy(scores, np.zeros(len(scores), np.int64))
        grad = scores.ravel()
        held = grad[self.holders]
        grad_weights = np.array([self.evidence[:, run] @ held[run] for run in runs])
        return value, self.bases @ grad, grad_weights
