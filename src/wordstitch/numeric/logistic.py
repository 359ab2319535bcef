"""Turning readout scores into probabilities, by logistic regression on held-out guesses."""

import numpy as np

from wordstitch.arrays import Bools, Floats, Ints

_PRIOR_STRENGTH = 0.5  # The L2 penalty on a weight's distance from its prior.
_ROUNDS = 40  # Of Newton's method.
_FEWEST_RIGHT = 20  # With fewer right guesses than this, the prior stands.


def sigmoid(values: Floats) -> Floats:
    """The logistic function of each of (...,) values, by tanh so that nothing overflows."""
    return 0.5 + 0.5 * np.tanh(values / 2)


def fit_logistic(cues: Floats, is_right: Bools, prior: Floats) -> Floats:
    """Logistic regression: weights for `sigmoid(cues @ weights)`, drawn toward `prior`.

    A handful of sentences says nothing when held out, and then the prior stands.

    Args:
        cues: (n, n_cues).
        is_right: (n,) the outcomes.
        prior: (n_cues,), as is the result.
    """
    weights = prior.astype(np.float64)
    if is_right.sum() < _FEWEST_RIGHT:
        return weights
    penalty = _PRIOR_STRENGTH * np.eye(len(prior))
    for _ in range(_ROUNDS):
        probabilities = sigmoid(cues @ weights)
        grad = cues.T @ (probabilities - is_right) + penalty @ (weights - prior)
        step = np.linalg.solve(
            cues.T * (probabilities * (1 - probabilities)) @ cues + penalty, grad
        )
        # Newton's full step can overshoot when right and wrong are nearly separable.
        weights -= step / max(1, np.abs(step).max())
    return weights


def log_softmax(scores: Floats) -> Floats:
    """(n,) natural log probabilities from (n,) scores."""
    scores = scores - scores.max()
    return scores - np.log(np.exp(scores).sum())


def cross_entropy(scores: Floats, targets: Ints) -> float:
    """The summed softmax loss of (n, n_classes) scores, for (n,) target classes.

    `scores` is overwritten with its gradient.
    """
    right = np.arange(len(scores)), targets
    scores -= scores.max(axis=1, keepdims=True)
    chosen = scores[right]
    totals = np.exp(scores, out=scores).sum(axis=1)
    scores *= 1 / totals[:, None]
    scores[right] -= 1
    return float((np.log(totals) - chosen).sum())
