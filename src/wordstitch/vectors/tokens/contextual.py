"""A token's contextual vector: [left state, word vector, right state]."""

from collections.abc import Iterator

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.numeric.similarity import unit_rows
from wordstitch.parallel.workers import even_slices
from wordstitch.spectral.smoothing import Stretch
from wordstitch.vectors.space import Space

BLOCK_TOKENS = 8192
# Where a space has learned no states: a quick smooth for syntax plus a slow one for topic.
_RATES = np.array([0.5, 0.1])
_SHARES = (0.25, 1.0)


def contextual_vectors(space: Space, vectors: Floats, ids: Ints, sentences: Ints) -> Floats:
    """(n_tokens, 3 * dim) float32: each token's left state, word vector and right state.

    Args:
        space: The space that `vectors` are from.
        vectors: (n_types, dim).
        ids: (n_tokens,) each token's row in `vectors`.
        sentences: (n_sentences + 1,) bounds. No state crosses one.
    """
    none = np.zeros((0, 3 * space.dim), np.float32)
    return np.concatenate([none, *contextual_blocks(space, vectors, ids, sentences)])


def contextual_blocks(
    space: Space, vectors: Floats, ids: Ints, sentences: Ints
) -> Iterator[Floats]:
    """The rows of `contextual_vectors`, in blocks of at most (BLOCK_TOKENS, 3 * dim)."""
    units = unit_rows(vectors)
    if space.smoothing is None:
        rates, sides = _RATES, [[share * units for share in _SHARES]] * 2
    else:
        # einsum does without BLAS, whose last digits vary with its threads.
        rates = space.smoothing.rates
        sides = [list(np.einsum("wd,rde->rwe", units, p)) for p in space.smoothing.projections]
    for block in even_slices(len(ids), BLOCK_TOKENS):
        stretch = Stretch.of(ids, sentences, block, rates)
        rows = np.zeros((len(stretch), 3 * space.dim), np.float32)
        rows[:, space.dim : 2 * space.dim] = vectors[ids[block]]
        for side, lookups in enumerate(sides):
            for rate, lookup in zip(rates, lookups, strict=True):
                stretch.add_smooth(lookup, rate, side, rows, side * 2 * space.dim)
        yield rows
