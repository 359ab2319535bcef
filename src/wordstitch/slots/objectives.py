"""The losses that the predictor can be trained on, each summed over a batch, with gradients."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.logistic import cross_entropy
from wordstitch.numeric.similarity import row_lengths, unit_rows


class Loss(NamedTuple):
    """A summed loss with its gradients.

    Only the softmaxes move the lexicon: under the others, a lexicon that moved would collapse.

    Attributes:
        grad: (n, dim) at the predictions.
        rows, row_grad: (n_rows,) rows of the lexicon, and the (n_rows, dim) gradient at them.
    """

    value: float
    grad: Floats
    rows: Ints | None = None
    row_grad: Floats | None = None


def mse(predictions: Floats, targets: Ints, lexicon: Floats, priors: Floats) -> Loss:
    """The squared distance from each prediction to its target's vector.

    Args:
        predictions: (n, dim).
        targets: (n,) rows of the lexicon.
        lexicon: (n_words, dim).
        priors: (n_words,) log frequencies. Every objective takes these four.
    """
    errors = predictions - lexicon[targets]
    return Loss(float(np.square(errors).sum()), 2 * errors)


def dot(predictions: Floats, targets: Ints, lexicon: Floats, priors: Floats) -> Loss:
    """Minus the dot product of (n, dim) predictions with their targets' vectors.

    The prediction is cut to length 1, or the loss would fall without end as it grew.
    """
    return _alignment(predictions, lexicon[targets])


def cosine(predictions: Floats, targets: Ints, lexicon: Floats, priors: Floats) -> Loss:
    """Minus the cosine of (n, dim) predictions with their targets' vectors."""
    return _alignment(predictions, unit_rows(lexicon[targets]))


def softmax(predictions: Floats, targets: Ints, lexicon: Floats, priors: Floats) -> Loss:
    """Cross-entropy of (n, dim) predictions over the whole lexicon."""
    scores = predictions @ lexicon.T
    scores += priors
    value = cross_entropy(scores, targets)
    return Loss(value, scores @ lexicon, np.arange(len(lexicon)), scores.T @ predictions)


def sampled_softmax(predictions: Floats, targets: Ints, lexicon: Floats, priors: Floats) -> Loss:
    """Cross-entropy of (n, dim) predictions among the batch's own targets: in-batch negatives.

    These rivals are drawn as often as their priors say, so the priors cancel out.
    """
    vectors = lexicon[targets]
    scores = predictions @ vectors.T
    value = cross_entropy(scores, np.arange(len(scores)))
    return Loss(value, scores @ vectors, targets, scores.T @ predictions)


OBJECTIVES: dict[str, Callable[[Floats, Ints, Floats, Floats], Loss]] = {
    "sampled-softmax": sampled_softmax,
    "softmax": softmax,
    "cosine": cosine,
    "dot": dot,
    "mse": mse,
}


def ranking(objective: str, lexicon: Floats, priors: Floats) -> tuple[Floats, Floats]:
    """The (n_words, dim) lexicon and (n_words,) priors to predict with after training.

    With them, `prediction @ lexicon.T + priors` ranks words as the objective does.
    """
    if objective == "mse":
        return 2 * lexicon, -np.square(lexicon).sum(axis=1)
    if objective in ("dot", "cosine"):
        return lexicon if objective == "dot" else unit_rows(lexicon), np.zeros_like(priors)
    return lexicon, priors


def _alignment(predictions: Floats, goals: Floats) -> Loss:
    lengths = row_lengths(predictions)[:, None]
    units = predictions / lengths
    products = np.einsum("nd,nd->n", units, goals)[:, None]
    return Loss(-float(products.sum()), (products * units - goals) / lengths)
