"""Changing a few stretches of a stored corpus, once the whole of it has shown the need."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from wordstitch.arrays import Array, Bytes, Ints
from wordstitch.corpus.build.gathering import PackedRun, TokenStream, pack_run
from wordstitch.corpus.text_blocks import Block
from wordstitch.numeric.ragged import bounds_of

_BLOCKS_AT_ONCE = 256


@dataclass(frozen=True)
class Stretch:
    """Stored tokens from position `first` on: their `columns`, and their spans in the text."""

    first: int
    columns: dict[str, Array]
    text: Bytes
    starts: Ints
    ends: Ints

    @classmethod
    def unpacked(cls, first: int, columns: dict[str, Array], blocks: list[Block]) -> Self:
        offsets = bounds_of([len(block.text) for block in blocks])
        return cls(
            first,
            columns,
            np.frombuffer(b"".join(block.text for block in blocks), np.uint8),
            np.concatenate([block.starts + offsets[at] for at, block in enumerate(blocks)]),
            np.concatenate([block.ends + offsets[at] for at, block in enumerate(blocks)]),
        )


@dataclass(frozen=True)
class Rewrite:
    """`edit` is given the stretches that hold the ranges from `starts` to `stops`, which ascend.

    No range is divided between stretches.
    """

    starts: Ints
    stops: Ints
    edit: Callable[[Stretch], Stretch]

    def runs(self, block_tokens: Ints) -> Iterator[tuple[int, int, bool]]:
        """The first and the stop of each run of blocks, and whether it is to be edited."""
        begun = np.searchsorted(self.starts, block_tokens, side="left")
        ended = np.searchsorted(self.stops, block_tokens, side="right")
        touched = begun[1:] > ended[:-1]
        is_edge = np.arange(len(block_tokens)) % _BLOCKS_AT_ONCE == 0
        is_edge[1:] |= touched
        is_edge[:-1] |= touched
        is_edge[-1] = True
        is_edge &= begun == ended
        for first, stop in pairwise(np.flatnonzero(is_edge).tolist()):
            yield first, stop, bool(touched[first])

    def apply_to(self, stream: TokenStream) -> Iterator[PackedRun]:
        """Yield the whole of `stream`, with the edits made."""
        for first, stop, is_edited in self.runs(stream.block_tokens):
            run = stream.slice_blocks(first, stop)
            if is_edited:
                blocks = [stream.unpack_block(index) for index in range(first, stop)]
                position = int(stream.block_tokens[first])
                edited = self.edit(Stretch.unpacked(position, run.columns, blocks))
                run = pack_run(edited.columns, edited.text, edited.starts, edited.ends)
            yield run
