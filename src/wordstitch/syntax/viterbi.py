"""The Viterbi algorithm, over the few tags that each token may have."""

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.parallel.kernel import kernel


def viterbi(
    bounds: Ints, cases: Ints, members: Ints, shares: Floats, following: Floats, casing: Floats
) -> Ints:
    """(n_tokens,) the likeliest tag sequence of each sentence under an HMM.

    Args:
        bounds: (n_sentences + 1,).
        cases: (n_tokens,) each token's row in `casing`.
        members: (n_tokens, width) the tags that each token may have, then -1.
        shares: (n_tokens, width) p(tag | word) for those tags.
        following: (n_tags + 1, n_tags + 1) p(b after a) / p(b); the last is the sentence's edge.
        casing: (n_cases, n_tags) p(case | tag) / p(case).
    """
    tags, back = np.zeros(len(members), np.int16), np.zeros(members.shape, np.int8)
    earlier, current = np.zeros((2, members.shape[1]))
    _viterbi(bounds, cases, members, shares, following, casing, earlier, current, back, tags)
    return tags


@kernel
def _viterbi(
    bounds: Ints,
    cases: Ints,
    members: Ints,
    shares: Floats,
    following: Floats,
    casing: Floats,
    earlier: Floats,
    current: Floats,
    back: Ints,
    tags: Ints,
) -> None:
    edge, width = len(following) - 1, members.shape[1]
    for sentence in range(len(bounds) - 1):
        start, stop = bounds[sentence], bounds[sentence + 1]
        for at in range(start, stop):
            total = 0.0
            for k in range(width):
                c, best = members[at, k], 0.0
                if c >= 0 and at == start:
                    best = following[edge, c]
                elif c >= 0:
                    for j in range(width):
                        if earlier[j] and earlier[j] * following[members[at - 1, j], c] > best:
                            best, back[at, k] = earlier[j] * following[members[at - 1, j], c], j
                current[k] = best * shares[at, k] * casing[cases[at], c]
                current[k] *= following[c, edge] if at == stop - 1 else 1.0
                total += current[k]
            for k in range(width):
                earlier[k] = current[k] / total
        k = 0
        for j in range(width):
            k = j if earlier[j] > earlier[k] else k
        for at in range(stop - 1, start - 1, -1):
            tags[at], k = members[at, k], back[at, k]
