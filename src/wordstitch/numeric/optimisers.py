"""Adam and row-wise Adagrad, each step one compiled pass over its arrays."""

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.parallel.kernel import vector_kernel
from wordstitch.parallel.workers import Share, even_slices, in_turn

_MEAN_DECAY, _SQUARE_DECAY = 0.9, 0.99  # Adam's beta1 and beta2.
_WEIGHTS_AT_ONCE = 1 << 18  # One thread's share of a step.


def add_rows(totals: Floats, rows: Ints, terms: Floats, sources: Ints) -> None:
    """`np.add.at(totals, rows, terms[sources])`, for (n,) indices and (..., dim) tables."""
    rows, sources = (np.ascontiguousarray(indices, np.int64) for indices in (rows, sources))
    _add_rows(totals, rows, terms, sources)


class Adam:
    """Updates one array in place (Kingma and Ba 2015)."""

    def __init__(self, weights: Floats) -> None:
        self._weights = weights.reshape(-1)
        self._means, self._squares = np.zeros((2, weights.size), np.float32)
        self._steps = 0

    def step(self, gradient: Floats, rate: float, share: Share = in_turn) -> None:
        """One bias-corrected step down a `gradient` of the weights' own shape."""
        self._steps += 1
        rate *= (1 - _SQUARE_DECAY**self._steps) ** 0.5 / (1 - _MEAN_DECAY**self._steps)
        weights, means, squares, grad = (
            self._weights,
            self._means,
            self._squares,
            gradient.ravel(),
        )
        share(
            lambda at: _adam(weights[at], means[at], squares[at], grad[at], np.float32(rate)),
            even_slices(len(weights), _WEIGHTS_AT_ONCE),
        )


class RowAdagrad:
    """Updates some rows of a table of vectors in place, each row at a rate of its own.

    Steps are in units of the table's typical entry. `inertia` is the squared gradient that a row
    counts as having seen already, so that one use cannot throw a rare word far.
    """

    def __init__(self, vectors: Floats, inertia: float) -> None:
        self._vectors = vectors
        self._unit = typical_entry(vectors)
        self._squares = np.full(len(vectors), inertia / self._unit**2, np.float32)

    def step(self, rows: Ints, gradients: Floats, rate: float) -> None:
        """Move (n,) rows, which may repeat, down their (n, dim) gradients."""
        rows = rows.astype(np.int64, copy=False)
        _adagrad(self._vectors, self._squares, rows, gradients, np.float32(rate * self._unit))


def typical_entry(vectors: Floats) -> float:
    """The root mean square entry of (n, dim) vectors; 1 if all are zero."""
    return float(np.sqrt(np.square(vectors).mean())) or 1.0


@vector_kernel
def _add_rows(totals: Floats, rows: Ints, terms: Floats, sources: Ints) -> None:
    for at in range(len(rows)):
        total, term = totals[rows[at]], terms[sources[at]]
        for k in range(len(total)):
            total[k] += term[k]


@vector_kernel
def _adam(weights: Floats, means: Floats, squares: Floats, grad: Floats, rate: np.float32) -> None:
    # The floor keeps the averages of an idle weight out of the slow subnormal range.
    floor = np.float32(1e-12)
    for k in range(len(weights)):
        means[k] += np.float32(1 - _MEAN_DECAY) * (grad[k] + floor - means[k])
        squares[k] += np.float32(1 - _SQUARE_DECAY) * (grad[k] * grad[k] + floor - squares[k])
        weights[k] -= rate * means[k] / np.sqrt(squares[k])


@vector_kernel
def _adagrad(vectors: Floats, squares: Floats, rows: Ints, grad: Floats, rate: np.float32) -> None:
    for at in range(len(rows)):
        vector, row_grad, total = vectors[rows[at]], grad[at], np.float32(0)
        for k in range(len(vector)):
            total += row_grad[k] * row_grad[k]
        squares[rows[at]] += total / np.float32(len(vector))
        step = rate / np.sqrt(squares[rows[at]])
        for k in range(len(vector)):
            vector[k] -= step * row_grad[k]
