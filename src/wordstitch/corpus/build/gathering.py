"""Reading ranges of a stored token stream in any order, with their columns and verbatim text."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from wordstitch.arrays import Array, Bytes, Ints
from wordstitch.corpus.build.packing import packed_text
from wordstitch.corpus.text_blocks import Block, unpack_raw_block
from wordstitch.numeric.ragged import ranges

_SEPARATOR = b"\n\n"  # What the tokenizer puts before a document.


class PackedRun(NamedTuple):
    """Consecutive output tokens: their columns, their compressed blocks, and each block's size."""

    columns: dict[str, Array]
    text: Bytes
    byte_counts: Ints
    token_counts: Ints


class _Segment(NamedTuple):
    """The part of a range in one block. `start` and `stop` count that block's tokens."""

    block_index: int
    start: int
    stop: int
    opens_range: bool
    closes_range: bool

    def get_byte_span(self, block: Block) -> tuple[int, int]:
        """Return the span in `block.text`. Text before or after the range's tokens is omitted."""
        start = int(block.starts[self.start]) if self.opens_range else 0
        return start, int(block.ends[self.stop - 1]) if self.closes_range else len(block.text)


@dataclass(frozen=True)
class TokenStream:
    """The arrays of a token store.

    Attributes:
        columns: (n_tokens,) arrays by name, such as `tokens` and `capitals`.
        text: The compressed blocks, end to end.
        block_bytes, block_tokens: (n_blocks + 1,) each block's first byte and first token.
    """

    columns: Mapping[str, Array]
    text: Bytes
    block_bytes: Ints
    block_tokens: Ints

    def slice_blocks(self, first: int, stop: int) -> PackedRun:
        """Return the blocks from `first` to `stop`, unchanged and still compressed."""
        edges, bounds = self.block_bytes[first : stop + 1], self.block_tokens[first : stop + 1]
        columns = {name: column[bounds[0] : bounds[-1]] for name, column in self.columns.items()}
        return PackedRun(columns, self.text[edges[0] : edges[-1]], np.diff(edges), np.diff(bounds))

    def unpack_block(self, index: int) -> Block:
        """Return a block as it is stored, with the placeholders of contractions."""
        return unpack_raw_block(self.text[self.block_bytes[index] : self.block_bytes[index + 1]])

    def gather_ranges(self, starts: Ints, stops: Ints) -> Iterator[PackedRun]:
        """Yield the tokens of the non-empty ranges, in the order given."""
        is_continued = np.append(False, starts[1:] == stops[:-1])
        starts, stops = starts[~is_continued], stops[~np.roll(is_continued, -1)]
        for index, group in groupby(self._iter_segments(starts, stops), lambda s: s.block_index):
            segments = list(group)
            if any(segment.opens_range or segment.closes_range for segment in segments):
                yield self._repack_segments(index, segments)
            else:
                yield self.slice_blocks(index, index + 1)

    def hash_texts(self, bounds: Ints) -> list[bytes]:
        """Return a digest of the verbatim text of each unit, given their (n_units + 1,) bounds."""
        unpack_block = lru_cache(1)(self.unpack_block)
        digests, digest = [], hashlib.sha256()
        for segment in self._iter_segments(bounds[:-1], bounds[1:]):
            block = unpack_block(segment.block_index)
            digest.update(block.text[slice(*segment.get_byte_span(block))])
            if segment.closes_range:
                digests.append(digest.digest()[:16])
                digest = hashlib.sha256()
        return digests

    def _iter_segments(self, starts: Ints, stops: Ints) -> Iterator[_Segment]:
        bounds = self.block_tokens.tolist()
        first_blocks = (np.searchsorted(bounds, starts, side="right") - 1).tolist()
        for start, stop, index in zip(starts.tolist(), stops.tolist(), first_blocks, strict=True):
            while bounds[index] < stop:
                low, high = bounds[index : index + 2]
                span = max(start, low) - low, min(stop, high) - low
                yield _Segment(index, *span, start >= low, stop <= high)
                index += 1

    def _repack_segments(self, index: int, segments: list[_Segment]) -> PackedRun:
        block, text, shifts = self.unpack_block(index), bytearray(), []
        for segment in segments:
            text += _SEPARATOR * segment.opens_range
            start, stop = segment.get_byte_span(block)
            shifts.append(len(text) - start)
            text += block.text[start:stop]
        segment_ids, token_indices = ranges(*np.array([(s.start, s.stop) for s in segments]).T)
        shift = np.array(shifts)[segment_ids]
        positions = self.block_tokens[index] + token_indices
        return pack_run(
            {name: column[positions] for name, column in self.columns.items()},
            np.frombuffer(text, np.uint8),
            block.starts[token_indices] + shift,
            block.ends[token_indices] + shift,
        )


def pack_run(columns: dict[str, Array], text: Bytes, starts: Ints, ends: Ints) -> PackedRun:
    """Compress `text`, in which the tokens of `columns` span the bytes `starts` to `ends`."""
    packed, edges, bounds = packed_text(text, starts, ends)
    return PackedRun(columns, packed, np.diff(edges), np.diff(bounds))
