"""Finding the unit that a position is in, for millions of positions."""

import numpy as np

from wordstitch.arrays import Ints

_BLOCKS_PER_UNIT = 16  # With so many, few positions share their block with a unit's start.
_MOST_BLOCKS = 1 << 23


class Locator:
    """The unit in which each block of positions begins, so that most need no binary search."""

    def __init__(self, bounds: Ints) -> None:
        self._bounds, total = bounds, int(bounds[-1])
        self._shift = (total // min(_BLOCKS_PER_UNIT * len(bounds), _MOST_BLOCKS)).bit_length()
        blocks = np.diff(-(-bounds.astype(np.int64) >> self._shift))
        self._firsts = np.repeat(np.arange(len(blocks)), blocks)

    def __call__(self, positions: Ints) -> Ints:
        """(n,) the unit of each of (n,) positions, which lie within the bounds."""
        units = self._firsts.take(positions >> self._shift)
        later = np.flatnonzero(positions >= self._bounds[1:].take(units))
        units[later] = np.searchsorted(self._bounds, positions[later], side="right") - 1
        return units
