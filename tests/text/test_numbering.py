import numpy as np
import pytest

from wordstitch.text.scanning import number_forms


@pytest.mark.parametrize("kinds", [1, 60, 5000])
def test_forms_are_numbered_as_by_a_dictionary(kinds):
    """Forms differ in one byte at any place, or only in length; 5000 overfill the first table."""
    rng = np.random.default_rng(kinds)
    lengths = rng.choice([*range(1, 20), 16 + 256, 17 + 256], kinds)
    forms = [("a" * rng.integers(n) + rng.choice([*"abcdefgh"])).ljust(n, "a") for n in lengths]
    forms += [f"é{number}" for number in range(kinds)]
    tokens = rng.choice(forms, 6000).tolist()
    sizes = np.array([len(token.encode()) for token in tokens], np.int32)
    ends = sizes.cumsum(dtype=np.int32)
    ids, found = number_forms(np.frombuffer("".join(tokens).encode(), np.uint8), ends - sizes, ends)
    assert found.to_list() == [*dict.fromkeys(tokens)]
    assert found.gather(ids).to_list() == tokens
