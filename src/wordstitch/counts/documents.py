"""Documents against their words, counted a few documents at a time."""

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Floats, Ints
from wordstitch.corpus.corpus import RunningText
from wordstitch.parallel.kernel import kernel
from wordstitch.parallel.workers import balanced_slices

SHARD_TOKENS = 1 << 21


def document_shards(corpus: RunningText) -> list[slice]:
    """Runs of whole documents, of about `SHARD_TOKENS` tokens each."""
    return balanced_slices(corpus.documents, SHARD_TOKENS)


def count_documents(corpus: RunningText, shard: slice, columns: Ints, width: int) -> csr_array:
    """(n_docs, width) float32 counts for a shard of documents, by each type's column.

    `columns` is (n_types,).
    """
    edges = np.array(corpus.documents[shard.start : shard.stop + 1])
    room = int(np.minimum(np.diff(edges), width).sum())
    starts, cells = np.zeros(len(edges), np.int32), np.empty(room, np.int32)
    counts = np.empty(room, np.float32)
    used = _count(corpus.tokens, edges, columns, width, starts, cells, counts)
    return csr_array((counts[:used], cells[:used], starts), (len(edges) - 1, width))


@kernel
def _count(
    tokens: Ints, edges: Ints, columns: Ints, width: int, starts: Ints, cells: Ints, counts: Floats
) -> int:
    totals = np.zeros(width, np.int64)
    used = 0
    for document in range(len(edges) - 1):
        for at in range(edges[document], edges[document + 1]):
            column = columns[tokens[at]]
            if not totals[column]:
                cells[used] = column
                used += 1
            totals[column] += 1
        for cell in range(starts[document], used):
            counts[cell], totals[cells[cell]] = totals[cells[cell]], 0
        starts[document + 1] = used
    return used
