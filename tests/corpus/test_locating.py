import numpy as np
import pytest

from wordstitch.corpus.locating import Locator
from wordstitch.numeric.ragged import bounds_of


@pytest.mark.parametrize("lengths", [[1], [1, 1, 1], [5000, 1, 1, 2, 777, 64, 64, 1], [4096] * 3])
def test_every_position_is_found_in_its_unit(lengths):
    units = np.repeat(np.arange(len(lengths)), lengths)
    found = Locator(bounds_of(lengths))(np.arange(len(units))[::-1])
    np.testing.assert_array_equal(found, units[::-1])
