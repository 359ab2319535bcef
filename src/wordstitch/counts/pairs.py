"""Count tables from lists of pairs, by sorting. A stored one is read without scipy or a kernel."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
lazy from scipy.sparse import csr_array

from wordstitch.arrays import Ints
from wordstitch.numeric.ragged import count_distinct, runs
from wordstitch.parallel.memory import Memory
from wordstitch.store.part import Part
from wordstitch.store.records import StoredAs, read_record

_UNLIMITED = Memory()


def count_pairs(rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    """The sparse float32 table of how often (n,) rows meet (n,) columns, with sorted cells."""
    height, width = shape
    cells, counts = count_distinct(rows.astype(np.int64) * width + columns)
    index = np.int32 if max(width, len(cells)) < 2**31 else np.int64
    starts = np.searchsorted(cells, np.arange(height + 1) * width).astype(index)
    return csr_array((counts.astype(np.float32), (cells % width).astype(index), starts), shape)


def count_triples(
    rows: Ints, relations: Ints, words: Ints, shape: tuple[int, int, int]
) -> csr_array:
    """The count table of three (n,) arrays, with the column `relation * shape[2] + word`.

    `shape` is (n_rows, n_relations, n_words).
    """
    columns = relations.astype(np.int64)
    columns *= shape[2]
    columns += words
    return count_pairs(rows, columns, (shape[0], shape[1] * shape[2]))


def count_keys(rows: Ints, keys: Ints, height: int) -> csr_array:
    """(height, n_distinct) float64 counts of (n,) rows against (n,) keys, such as hashes."""
    order = np.argsort(keys)  # np.unique would sort stably, which is far slower.
    _, sizes = runs(keys[order])
    columns = np.repeat(np.arange(len(sizes)), sizes)
    return count_pairs(rows[order], columns, (height, len(sizes))).astype(np.float64)


@dataclass(frozen=True)
class TripleCounts:
    """A table from `count_triples`; `width` is the number of words in each relation's block."""

    starts: Annotated[Ints, StoredAs("starts")]
    columns: Annotated[Ints, StoredAs("columns")]
    counts: Annotated[Ints, StoredAs("counts")]
    width: int

    @classmethod
    def of_table(cls, table: csr_array, width: int, memory: Memory = _UNLIMITED) -> Self:
        """From an (n_rows, n_relations * width) table, with counts in the smallest type."""
        counts = memory.empty(table.nnz, np.min_scalar_type(int(table.data.max(initial=0))))
        counts[:] = table.data
        return cls(table.indptr, table.indices, counts, width)

    @classmethod
    def from_part(cls, part: Part, prefix: str, width: int) -> Self:
        """The table stored under `prefix`, with its row bounds checked."""
        table = read_record(cls, part, prefix, width=width)
        part.offsets(f"{prefix}starts", len(table.columns))
        return table

    def row(self, row: int) -> tuple[Ints, Ints, Ints]:
        """(n_cells,) each: the relation, the word and the count of a row's cells."""
        cells = slice(self.starts[row], self.starts[row + 1])
        relations, words = np.divmod(self.columns[cells], self.width)
        return relations, words, self.counts[cells].astype(np.int64)

    def block(self, row: int, relation: int) -> tuple[Ints, Ints]:
        """The words that a row has in one relation, in order, and their counts."""
        start, first = int(self.starts[row]), relation * self.width
        columns = self.columns[start : self.starts[row + 1]]
        low, high = columns.searchsorted(np.array([first, first + self.width], columns.dtype))
        return columns[low:high] - first, self.counts[start + low : start + high]
