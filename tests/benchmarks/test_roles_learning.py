import pytest

from wordstitch.roles.options import RoleOptions
from wordstitch.roles.sentences import Frame, Sentence

pytestmark = pytest.mark.slow


def test_roles_learning(smoke, topical_model):
    small = {"OPTIONS": RoleOptions(units=40), "SIZES": (12,), "DRAWS": 1}
    few, links = smoke(topical_model.path, "--threads=1", **small)
    assert [row["input"] for row in few] == ["vectors", "localist"]
    assert links[-1]["input"] == "vectors and the taught parser"
    assert min(row["F1, given"] for row in few + links) > 0.9


def test_calibration_error_by_hand(script):
    gold = [Sentence(list("abcd"), "", [Frame(0, {"A": [1], "B": [3]})])]
    guess = Frame(0, {"A": [1, 2], "B": [3]}, {"A": [0.9, 1.0], "B": [0.4]})
    error = script("roles_learning").calibration_error(gold, [[guess]])
    assert error == pytest.approx((2 * 0.45 + 0.6) / 3)
