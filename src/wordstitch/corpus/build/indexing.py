"""Writing the positional index: the corpus's positions, counting-sorted by type."""

from functools import partial

import numpy as np

from wordstitch.arrays import Ints, read_only
from wordstitch.corpus.index import DOCUMENT_COUNTS, POSITIONS
from wordstitch.numeric.ragged import bounds_of
from wordstitch.parallel.kernel import kernel
from wordstitch.parallel.workers import Workers, balanced_slices
from wordstitch.store.part_writer import PartWriter

_MOST_TOKENS = 1 << 32  # A position takes four bytes. A larger corpus is scanned.
_PASS_POSITIONS = 1 << 26
_PICKED_AT_ONCE = 1024
_LEAST_PASSES = 2  # So that two cores have work.


def write_index(
    tokens: Ints, counts: Ints, documents: Ints, writer: PartWriter, workers: Workers
) -> None:
    """Each pass over (n_tokens,) `tokens` sorts as many types as the budget holds."""
    if len(tokens) > _MOST_TOKENS:
        return
    bounds, positions = bounds_of(counts), writer.growing_array(POSITIONS, np.uint32)
    size = min(_PASS_POSITIONS, workers.memory.largest_array / 4 / workers.threads)
    passes = balanced_slices(bounds, int(min(size, len(tokens) // _LEAST_PASSES + 1)))
    sort = partial(_sorted_positions, read_only(tokens), bounds, documents.astype(np.int64))
    spreads = []
    for found, own_spreads in workers.remote().stream(sort, passes):
        positions.append(found)
        spreads.append(own_spreads)
    writer.array(DOCUMENT_COUNTS, np.concatenate(spreads))


def _sorted_positions(
    tokens: Ints, bounds: Ints, documents: Ints, types: slice
) -> tuple[Ints, Ints]:
    """The positions of some types, and the number of documents that each is in."""
    cursors = bounds[types] - bounds[types.start]
    found = np.empty(bounds[types.stop] - bounds[types.start], np.uint32)
    spreads, last_documents = np.zeros(len(cursors), np.uint32), np.full(len(cursors), -1, np.int32)
    picked = np.empty(_PICKED_AT_ONCE, np.uint32)
    _sort_positions(tokens, documents, types.start, cursors, picked, last_documents, found, spreads)
    return found, spreads


@kernel
def _sort_positions(
    tokens: Ints,
    documents: Ints,
    first_type: int,
    cursors: Ints,
    picked: Ints,
    last_documents: Ints,
    found: Ints,
    spreads: Ints,
) -> None:
    for document in range(len(documents) - 1):
        stop = documents[document + 1]
        for start in range(documents[document], stop, len(picked)):
            # Picked out first, without a branch, which would often be mispredicted.
            size = np.uint64(0)
            for at in range(np.uint64(start), np.uint64(min(start + len(picked), stop))):
                picked[size] = at
                size += np.uint64(np.uint64(tokens[at] - first_type) < np.uint64(len(cursors)))
            for place in range(size):
                own = np.uint64(tokens[picked[place]] - first_type)
                found[np.uint64(cursors[own])] = picked[place]
                cursors[own] += 1
                spreads[own] += last_documents[own] != document
                last_documents[own] = document
