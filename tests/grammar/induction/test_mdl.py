"""The closed-form description length against a coder that sends one choice at a time."""

from collections import Counter, defaultdict
from itertools import pairwise
from math import log2

import numpy as np
import pytest

from wordstitch.grammar.disjuncts import Connectors
from wordstitch.grammar.induction.mdl import description_length
from wordstitch.grammar.sentences import Sentences

DISCOUNT, PRIOR = 0.6, 0.1


class Coder:
    def __init__(self):
        self.bits, self._seen = 0.0, defaultdict(Counter)

    def choose(self, context, choice):
        """Send by a Pitman-Yor process of concentration 1, and say whether the choice is new."""
        seen = self._seen[context]
        weight = seen[choice] - DISCOUNT if choice in seen else 1 + DISCOUNT * len(seen)
        self.bits -= log2(weight / (1 + seen.total()))
        seen[choice] += 1
        return seen[choice] == 1

    def spell(self, context, symbol, alphabet):
        seen = self._seen[context]
        self.bits -= log2((seen[symbol] + PRIOR) / (seen.total() + PRIOR * alphabet))
        seen[symbol] += 1


def sequential_bits(text, classes, heads):
    coder, size = Coder(), classes.max() + 1
    words = [at for at in range(len(text)) if text.is_word[at]]
    types = len({text.ids[at] for at in words})
    for at in words:
        own = classes[at]
        if heads[at] == 0:
            coder.spell("root", own, size)
        if coder.choose(("member", own), text.ids[at]):
            coder.bits += log2(types)
        dependents = [other for other in words if other + heads[other] == at]
        left = tuple(classes[other] for other in dependents if other < at)
        right = tuple(classes[other] for other in dependents if other > at)
        if coder.choose(("disjunct", own), (left, right)):
            for side, connectors in (("left", left), ("right", right)):
                for symbol in (*connectors, "end"):
                    coder.spell((side, own), symbol, size + 1)
    return coder.bits / len(words)


def random_trees(rng):
    """Sentences in which type 0 is punctuation, and the offset to each token's head."""
    bounds = np.append(0, rng.integers(1, 8, 60).cumsum())
    ids = rng.integers(0, 12, bounds[-1])
    heads = np.zeros(len(ids), np.int32)
    for start, stop in pairwise(bounds):
        order = rng.permutation(start + np.flatnonzero(ids[start:stop]))
        for number, at in enumerate(order[1:], 1):
            heads[at] = rng.choice(order[:number]) - at
    return Sentences(ids, np.zeros(len(ids), np.uint8), ids > 0, bounds), heads


@pytest.mark.parametrize("labels", [[0], [0, 1, 2], [0, 2, 5], range(9)])
@pytest.mark.parametrize("seed", range(3))
def test_description_length_is_the_sequential_code_length(seed, labels):
    rng = np.random.default_rng(seed)
    text, heads = random_trees(rng)
    classes = rng.choice(labels, len(text))
    found = description_length(text, classes, Connectors.of(heads, text.is_word, to_heads=False))
    assert found == pytest.approx(sequential_bits(text, classes, heads), rel=1e-10)
