"""The mutual information of ordered pairs of words."""

from typing import Annotated, NamedTuple

import numpy as np

from wordstitch.arrays import Floats, Ints, read_only
from wordstitch.counts.table import marginals
from wordstitch.counts.windows import Slot, count_contexts
from wordstitch.grammar.sentences import Sentences
from wordstitch.parallel.kernel import kernel
from wordstitch.parallel.workers import Workers
from wordstitch.store.records import StoredAs

_WINDOW = 6  # Pairs are counted up to this far apart.
_REACH = 16  # And links are scored up to this long.
_UNSEEN_BITS = 20  # Added to every pair that was seen, since an unseen one scores 0.


class PairPMI(NamedTuple):
    """A sparse table of what a link between two words is worth, used up to `reach[0]` apart."""

    starts: Annotated[Ints, StoredAs("starts")]
    seconds: Annotated[Ints, StoredAs("seconds")]
    bits: Annotated[Floats, StoredAs("bits")]
    reach: Annotated[Ints, StoredAs("reach")]

    def affinity(self, ids: Ints) -> Floats:
        """(n_words, reach) bits for (n_words,) ids, where an unknown word is -1.

        Column n - 1 is the worth of each word with the nth after it.
        """
        tables = (part.view() for part in self[:3])
        return _look_up(ids.astype(np.int32), int(self.reach[0]), *map(read_only, tables))


def pair_pmi(text: Sentences, types: int, workers: Workers) -> PairPMI:
    """The pointwise mutual information (PMI) of ordered word pairs.

    That is log2 p(a,b) / p(a,*) p(*,b), raised so that any pair seen beats one never seen.
    """
    slots = [Slot(offset, 1.0, 0, types) for offset in range(1, _WINDOW + 1)]
    everyone, bounds = np.arange(types), np.unique(text.word_bounds)
    table = count_contexts(text.ids[text.words], bounds, everyone, everyone, slots, workers)
    firsts, seconds = marginals(table, workers)
    expected = np.repeat(firsts, np.diff(table.indptr)) * seconds[table.indices] / firsts.sum()
    bits = (np.log2(table.data / expected) + _UNSEEN_BITS).astype(np.float32)
    columns = table.indices.astype(np.int32)
    return PairPMI(table.indptr.astype(np.int64), columns, bits, np.array([_REACH]))


@kernel
def _look_up(ids: Ints, reach: int, starts: Ints, seconds: Ints, bits: Floats) -> Floats:
    found = np.zeros((len(ids), reach), np.float32)
    for at, first in enumerate(ids):
        if first < 0 or starts[first] == starts[first + 1]:
            continue
        for gap in range(min(reach, len(ids) - 1 - at)):
            second = ids[at + gap + 1]
            # Columns are distinct and sorted, so a word's cell is no further in than its id.
            low, size = starts[first], min(starts[first + 1] - starts[first], second + 1)
            while size > 1:
                half = size >> 1
                low += half * (seconds[low + half] <= second)
                size -= half
            if seconds[low] == second:
                found[at, gap] = bits[low]
    return found
