"""The files of a corpus that grow with its tokens: ids, columns and verbatim text."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from wordstitch.arrays import Array, Ints
from wordstitch.corpus.build.columns import Column, NamedColumn
from wordstitch.corpus.build.gathering import PackedRun, TokenStream
from wordstitch.corpus.build.packing import PackedTokens
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.numeric.ragged import bounds_of
from wordstitch.parallel.workers import Workers
from wordstitch.store.part_writer import PartWriter
from wordstitch.text.passage import GIVEN_LAYERS, LABEL_COLUMNS, NO_HEAD

_TEXT = ("text", "block_bytes", "block_tokens")
_REWRITTEN_AT_ONCE = 1 << 22


class TokenStore:
    def __init__(self, writer: PartWriter, workers: Workers) -> None:
        self._writer, self._workers = writer, workers
        self._start()

    def _start(self) -> None:
        writer = self._writer
        self._named: dict[str, NamedColumn] = {}
        self._names: dict[str, pl.Series] = {}
        self._heads: Column | None = None
        self._capitals = writer.growing_array("capitals", np.uint8)
        self._text = writer.growing_array("text", np.uint8)
        self._block_bytes = writer.growing_array("block_bytes", np.int64)
        self._block_tokens = writer.growing_array("block_tokens", np.int64)
        for edges in (self._block_bytes, self._block_tokens):
            edges.append(np.zeros(1))

    @property
    def length(self) -> int:
        return self._capitals.length

    def append(self, packed: PackedTokens) -> None:
        start = self._capitals.length
        for column, (ids, names) in packed.named.items():
            if column not in self._named:
                self._named[column] = NamedColumn(self._writer, column)
            self._named[column].write_named(start, ids, names)
        if packed.heads is not None:
            self._heads = self._heads or Column(self._writer, "heads", NO_HEAD)
            self._heads.write(start, packed.heads)
        self._block_bytes.append(self._text.length + packed.block_bytes[1:])
        self._block_tokens.append(start + packed.block_tokens[1:])
        self._text.append(packed.text)
        self._capitals.append(packed.capitals)

    def take_over(self, corpus: Corpus) -> None:
        named = {"tokens": (corpus.tokens, corpus.vocabulary.words)}
        named |= {GIVEN_LAYERS[name]: (one.ids, one.names) for name, one in corpus.layers.items()}
        text, block_bytes, block_tokens = map(corpus.part.array, _TEXT)
        self.append(
            PackedTokens(named, corpus.capitals, corpus.heads, text, block_bytes, block_tokens)
        )

    def finish(self) -> Vocabulary:
        """Give every column its final ids, and return the types."""
        for column in filter(None, [*self._named.values(), self._heads]):
            column.pad(self._capitals.length)
        names = {name: column.finish(self._workers) for name, column in self._named.items()}
        for name in names.keys() & LABEL_COLUMNS:
            self._writer.table(name, names[name].table())
        self._names = {name: vocabulary.words for name, vocabulary in names.items()}
        return names["tokens"]

    def tokens(self) -> Ints:
        """The finished ids, mapped. Let go of them before the store is rewritten."""
        return np.asarray(self._writer.rewritable("tokens"))

    def map_stream(self) -> TokenStream:
        """Return the finished arrays, mapped. Let go of them before the store is rewritten."""
        return _map_stream(self._writer.path, self._list_columns())

    def rewrite(
        self,
        transform: Callable[[TokenStream], Iterator[PackedRun]],
        more_words: pl.Series | None = None,
    ) -> Vocabulary:
        """Replace the finished store by the runs that `transform` makes of it, and finish again.

        Token ids past the store's own index `more_words`.
        """
        directory, names, columns = self._writer.path, dict(self._names), self._list_columns()
        if more_words is not None:
            names["tokens"] = pl.concat([names["tokens"], more_words])
        with TemporaryDirectory(dir=directory.parent, ignore_cleanup_errors=True) as scratch:
            for name in (*columns, *_TEXT):
                (directory / f"{name}.npy").replace(Path(scratch, f"{name}.npy"))
            self._start()
            # The old files are mapped only during this loop, so that Windows can remove them.
            for packed in _batch_runs(transform(_map_stream(Path(scratch), columns)), names):
                self.append(packed)
        return self.finish()

    def _list_columns(self) -> list[str]:
        return [*self._names, "capitals", *["heads"] * bool(self._heads)]


def _map_stream(directory: Path, columns: list[str]) -> TokenStream:
    def map_array(name: str) -> Array:
        return np.asarray(np.load(directory / f"{name}.npy", mmap_mode="r"))

    return TokenStream({name: map_array(name) for name in columns}, *map(map_array, _TEXT))


def _batch_runs(runs: Iterator[PackedRun], names: dict[str, pl.Series]) -> Iterator[PackedTokens]:
    """Concatenate `runs` into large batches, since appending a batch looks up every name."""
    batch: list[PackedRun] = []
    token_count = 0
    for run in runs:
        batch.append(run)
        token_count += int(run.token_counts.sum())
        if token_count >= _REWRITTEN_AT_ONCE:
            yield _concatenate_runs(batch, names)
            batch, token_count = [], 0
    if batch:
        yield _concatenate_runs(batch, names)


def _concatenate_runs(runs: list[PackedRun], names: dict[str, pl.Series]) -> PackedTokens:
    columns = {
        name: np.concatenate([run.columns[name] for run in runs]) for name in runs[0].columns
    }
    return PackedTokens(
        {name: (columns[name], names[name]) for name in names},
        columns["capitals"],
        columns.get("heads"),
        np.concatenate([run.text for run in runs]),
        bounds_of(np.concatenate([run.byte_counts for run in runs])),
        bounds_of(np.concatenate([run.token_counts for run in runs])),
    )
