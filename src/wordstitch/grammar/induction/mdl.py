"""The overall cost of a grammar: the bits that describe it and its linked text together.

The text is sent from each root down: a word's dependents as one choice among its class's
disjuncts, and the word as one among its class's members. Choices are coded adaptively, so nothing
is free: a disjunct or a member is spelled out when first used. Few classes make the choices dear,
and many make the spelling out dear.
"""

import numpy as np
from scipy.special import gammaln

from wordstitch.arrays import Ints
from wordstitch.grammar.disjuncts import Connectors, hashed, packed
from wordstitch.grammar.sentences import Sentences
from wordstitch.numeric.ragged import crosstab, run_starts

_DISCOUNT = 0.6  # Of the Pitman-Yor process that codes members and disjuncts.
_PRIOR = 0.1  # Of the symmetric Dirichlet that codes connectors and roots.


def description_length(text: Sentences, classes: Ints, dependents: Connectors) -> float:
    """The MDL cost in bits per word, given (n_tokens,) classes and each word's dependents."""
    size, words = int(classes.max()) + 1, text.words
    owners = classes[words]
    member_bits, members = _choice_bits(owners, hashed(text.ids[words], owners))
    member_bits += len(members) * np.log2(np.count_nonzero(np.bincount(text.ids[words])))
    keys = dependents.disjuncts(classes)[words] + hashed(owners, 0)
    disjunct_bits, examples = _choice_bits(owners, keys)

    is_new = np.zeros(len(text), bool)
    is_new[words[examples]] = True
    spelled = is_new[dependents.owners]
    sides = 2 * classes[dependents.owners[spelled]] + (dependents.places[spelled] > 0)
    connectors = crosstab(sides, classes[dependents.others[spelled]], (2 * size, size + 1))
    connectors[:, size] = np.repeat(
        np.bincount(owners[examples], minlength=size), 2
    )  # Ends a side.
    is_root = text.is_word.copy()
    is_root[dependents.others] = False
    roots = np.bincount(classes[is_root], minlength=size)[None]
    bits = member_bits + disjunct_bits + _symbol_bits(connectors) + _symbol_bits(roots)
    return float(bits / len(words))


def _choice_bits(owners: Ints, keys: Ints) -> tuple[float, Ints]:
    """The bits of each owner's choices under a Pitman-Yor process, and a use of each key."""
    ordered, bits = np.sort(packed(np.arange(len(keys)), keys, len(keys))), len(keys).bit_length()
    starts = run_starts(ordered >> bits)
    examples, counts = ordered[starts[:-1]].astype(np.int64) % (1 << bits), np.diff(starts)
    kinds, uses = np.bincount(owners[examples]), np.bincount(owners)
    kinds, uses = kinds[uses > 0], uses[uses > 0]
    new = (kinds - 1) * np.log(_DISCOUNT) + gammaln(1 / _DISCOUNT + kinds)
    new -= gammaln(1 / _DISCOUNT + 1) + gammaln(1 + uses)
    repeated = gammaln(counts - _DISCOUNT) - gammaln(1 - _DISCOUNT)
    return -(new.sum() + repeated.sum()) / np.log(2), examples


def _symbol_bits(counts: Ints) -> float:
    """The bits of each row's symbols under a symmetric Dirichlet prior."""
    total = _PRIOR * counts.shape[1]
    nats = (gammaln(counts.sum(axis=1) + total) - gammaln(total)).sum()
    return (nats - (gammaln(counts + _PRIOR) - gammaln(_PRIOR)).sum()) / np.log(2)
