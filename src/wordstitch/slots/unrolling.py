"""The steps of `recurrence` and their derivatives, compiled for training.

All arrays are of one side, which reads in the direction `step`. `words`, (n_tokens,), are rows of
(n_distinct, 2 * size) `drives`, and `bounds` cut them into sentences.
"""

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.parallel.instructions import add_strip
from wordstitch.parallel.kernel import vector_kernel

_FURTHEST = 4.97  # Where the fraction in `_tanh` reaches 1.


@vector_kernel
def read(
    words: Ints,
    bounds: Ints,
    step: int,
    drives: Floats,
    feedback: Floats,
    units: Ints,
    states: Floats,
    activations: Floats,
) -> None:
    """Fill (n_tokens, size) `states`, zeros at first, and (n_tokens, 2 * size) `activations`."""
    size, half = states.shape[1], np.float32(0.5)
    for sentence in range(len(bounds) - 1):
        start, length = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        first = start if step > 0 else start + length - 1
        for done in range(length):
            at = first + step * done
            state, own, drive = states[at], activations[at], drives[words[at]]
            for k in range(2 * size):
                own[k] = drive[k]
            _add_product(units, state, feedback, activations, at)
            for k in range(2 * size):
                own[k] = _tanh(own[k])
            if done + 1 < length:
                following, proposals = states[at + step], own[size:]
                for k in range(size):
                    following[k] = state[k] + (half + half * own[k]) * (proposals[k] - state[k])


@vector_kernel
def unwind(
    words: Ints,
    bounds: Ints,
    step: int,
    back: Floats,
    units: Ints,
    states: Floats,
    activations: Floats,
    grad_states: Floats,
    grad_drives: Floats,
    by_word: Floats,
) -> None:
    """Backpropagate `grad_states` into `grad_drives` and `by_word`, which start as zeros.

    `back` is the transpose of the feedback.
    """
    size, half, one = states.shape[1], np.float32(0.5), np.float32(1)
    for sentence in range(len(bounds) - 1):
        start, length = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        last = start + length - 1 if step > 0 else start
        for done in range(1, length):
            at = last - step * done
            state, grad, later = states[at], grad_states[at], grad_states[at + step]
            opens, proposals, own = activations[at], activations[at, size:], grad_drives[at]
            of_proposals, total = own[size:], by_word[words[at]]
            for k in range(size):
                own[k] = later[k] * half * (one - opens[k] * opens[k]) * (proposals[k] - state[k])
            for k in range(size):
                gated = later[k] * (half + half * opens[k])
                of_proposals[k] = gated * (one - proposals[k] * proposals[k])
                grad[k] += later[k] - gated
            for k in range(2 * size):
                total[k] += own[k]
            _add_product(units, own, back, grad_states, at)


@vector_kernel
def _add_product(units: Ints, vector: Floats, matrix: Floats, result: Floats, row: int) -> None:
    """`result[row] += vector @ matrix`. `units` counts up from 0."""
    k = 0
    while k + 64 <= matrix.shape[1]:
        add_strip(units, vector, 0, len(vector), matrix, result, row, k, 64)
        k += 64
    while k + 8 <= matrix.shape[1]:
        add_strip(units, vector, 0, len(vector), matrix, result, row, k, 8)
        k += 8
    while k < matrix.shape[1]:
        add_strip(units, vector, 0, len(vector), matrix, result, row, k, 1)
        k += 1


@vector_kernel
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, to within 1e-4. Unlike the C library's, it has SIMD."""
    x = min(max(x, np.float32(-_FURTHEST)), np.float32(_FURTHEST))
    square = x * x
    above = np.float32(135135) + square * (np.float32(17325) + square * (np.float32(378) + square))
    below = np.float32(3150) + square * np.float32(28)
    return x * above / (np.float32(135135) + square * (np.float32(62370) + square * below))
