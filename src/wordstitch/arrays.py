"""The array types that the package passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Bools = NDArray[np.bool_]
type Bytes = NDArray[np.uint8]
type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]


def read_only(values: Array) -> Array:
    """A view of the same type as a mapped file's, so that one compiled kernel serves both."""
    view = values.view()
    view.flags.writeable = False
    return view
