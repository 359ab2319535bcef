"""Token columns, written a shard at a time and numbered once the whole corpus is known."""

import numpy as np
import polars as pl

from wordstitch.arrays import Array, Ints
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.parallel.kernel import kernel
from wordstitch.parallel.workers import Workers, even_slices
from wordstitch.store.part_writer import PartWriter

_PIECE = 1 << 20


class Column:
    """An int32 per token, with `missing` for the tokens of shards that lack the column."""

    def __init__(self, writer: PartWriter, name: str, missing: int) -> None:
        self._array = writer.growing_array(name, np.int32)
        self._missing = missing

    def write(self, start: int, values: Array) -> None:
        self.pad(start)
        self._array.append(values)

    def pad(self, length: int) -> None:
        for piece in even_slices(length - self._array.length, _PIECE):
            self._array.append(np.full(piece.stop - piece.start, self._missing))


class NamedColumn(Column):
    """A column of strings, stored as ids that follow falling count and then spelling."""

    def __init__(self, writer: PartWriter, name: str) -> None:
        super().__init__(writer, name, -1)
        self._writer = writer
        self._name = name
        # Until `finish` the ids are polars' own codes, which last as long as this series does.
        self._seen = pl.Series(dtype=pl.Categorical)
        self._counts = np.zeros(0, np.int64)

    def write_named(self, start: int, ids: Ints, names: pl.Series) -> None:
        """`ids` index `names`, which may repeat; -1 is no value."""
        coded = names.cast(pl.Categorical)
        numbers = coded.to_physical().to_numpy().astype(np.int32)
        if (size := int(numbers.max(initial=-1)) + 1) > len(self._counts):
            self._counts = np.pad(self._counts, (0, size))
        self._seen.append(coded.filter(self._counts[numbers] == 0))
        renumbering = np.append(numbers, np.int32(-1))
        uses = np.zeros(len(renumbering), np.int64)
        for piece in even_slices(len(ids), _PIECE):
            own = np.array(ids[piece], np.int32)
            _renumber(own, renumbering, uses)
            self.write(start + piece.start, own)
        np.add.at(self._counts, numbers, uses[:-1])

    def finish(self, workers: Workers) -> Vocabulary:
        """Give the ids their final order. Call it once every column is padded."""
        seen = self._seen.unique()
        table = pl.DataFrame({"index": seen.to_physical(), "word": seen.cast(pl.String)})
        table = table.with_columns(count=self._counts[table["index"].to_numpy()])
        table = table.filter(pl.col("count") > 0)
        table = table.sort("count", "word", descending=[True, False])
        renumbering = np.full(len(self._counts) + 1, -1, np.int32)
        renumbering[table["index"].to_numpy()] = np.arange(len(table))
        ids = np.asarray(self._writer.rewritable(self._name))
        workers.map(
            lambda piece: _renumber(ids[piece], renumbering, np.zeros(0, np.int64)),
            even_slices(len(ids), _PIECE),
        )
        return Vocabulary.from_table(table)


@kernel
def _renumber(ids: Ints, renumbering: Ints, uses: Ints) -> None:
    """In place, with -1 as the last entry. The old ids are counted, unless `uses` is empty."""
    for at in range(len(ids)):
        if len(uses):
            uses[ids[at]] += 1
        ids[at] = renumbering[ids[at]]
