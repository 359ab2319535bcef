"""Principal component analysis. Centring is the caller's choice."""

from typing import Literal, NamedTuple

import numpy as np
lazy from scipy.linalg import eigh

from wordstitch.arrays import Floats

_Solver = Literal["eigh", "partial", "einsum", "svd"]


class PCA(NamedTuple):
    """(k,) singular values of the rows, largest first, and the (dim, k) axes that go with them."""

    values: Floats
    axes: Floats


def pca(
    rows: Floats, k: int | None = None, *, weights: Floats | None = None, solver: _Solver = "eigh"
) -> PCA:
    """The `k` leading principal axes of (n, dim) rows with (n,) weights; all if it is None.

    The solvers agree but for rounding and the signs of the axes. `eigh` decomposes X'X, in the
    precision of X. `partial` finds only the leading axes, which pays when `dim` is large. `einsum`
    forms X'X without BLAS, for callers that do not hold it to one thread. `svd` works on X itself,
    and so keeps small values exact.
    """
    if solver == "svd":
        scaled = rows if weights is None else rows * np.sqrt(weights)[:, None]
        _, values, axes = np.linalg.svd(scaled, full_matrices=False)
        return PCA(values[:k], axes[:k].T)
    left = rows.T if weights is None else rows.T * weights
    scatter = (
        np.einsum("di,ie->de", left, rows).astype(float) if solver == "einsum" else left @ rows
    )
    if solver == "partial" and k:
        squares, axes = eigh(scatter, subset_by_index=(max(len(scatter) - k, 0), len(scatter) - 1))
    else:
        squares, axes = np.linalg.eigh(scatter)
    return PCA(np.sqrt(squares.clip(0))[::-1][:k], axes[:, ::-1][:, :k])


def largest_entry_signs(axes: Floats) -> Floats:
    """(k,) signs that make the largest entry of each of (dim, k) axes positive."""
    return np.where(axes.max(axis=0) >= -axes.min(axis=0), 1, -1).astype(axes.dtype)
