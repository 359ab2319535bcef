"""The verbatim text, in compressed blocks that also say where each token lies.

A block is one Zstandard frame: the text's length, the text, a bit per byte marking the tokens'
first bytes, and a bit per byte marking their last. A word that shares its spelling with the one
before it, as `dem` shares `zum` with `zu`, is a NUL byte there, which no other token holds.
"""

from compression import zstd
from dataclasses import dataclass

import numpy as np

from wordstitch.arrays import Bytes, Ints
from wordstitch.errors import ModelError
from wordstitch.text.contractions import SHARED

BLOCK_TOKENS = 16384
_SETTINGS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.checksum_flag: 1,
}


@dataclass(frozen=True)
class Block:
    text: bytes
    starts: Ints
    ends: Ints
    sharing: frozenset[int] = frozenset()
    """The tokens that start where the token before them does."""


def pack_blocks(text: Bytes, starts: Ints, ends: Ints) -> list[bytes]:
    """Blocks of `BLOCK_TOKENS` tokens that together hold every byte of the text."""
    marks = np.zeros((2, len(text)), bool)
    marks[0][starts] = marks[1][ends - 1] = True
    edges = [0, *starts[BLOCK_TOKENS::BLOCK_TOKENS].tolist(), len(text)]
    blocks = []
    for number in range(-(-len(starts) // BLOCK_TOKENS)):
        start, stop = edges[number : number + 2]
        bits = [np.packbits(row[start:stop]).data for row in marks]
        payload = b"".join([(stop - start).to_bytes(8, "little"), text[start:stop].data, *bits])
        blocks.append(zstd.compress(payload, options=_SETTINGS))
    return blocks


def unpack_block(packed: Bytes) -> Block:
    """Return a block's text as it was written, for quoting."""
    block = unpack_raw_block(packed)
    return _without_placeholders(block) if SHARED.encode() in block.text else block


def unpack_raw_block(packed: Bytes) -> Block:
    """Return a block with its placeholders, so that `pack_blocks` can pack it again."""
    try:
        payload = zstd.decompress(packed.data)
    except zstd.ZstdError as error:
        raise ModelError(
            "This model's text is damaged. Restore the folder from a copy, or learn it again."
        ) from error
    length = int.from_bytes(payload[:8], "little")
    bits = np.frombuffer(payload, np.uint8, offset=8 + length).reshape(2, -1)
    firsts, lasts = np.unpackbits(bits, axis=1).view(bool)
    return Block(payload[8 : 8 + length], np.flatnonzero(firsts), np.flatnonzero(lasts) + 1)


def _without_placeholders(block: Block) -> Block:
    text, starts, ends = np.frombuffer(block.text, np.uint8), block.starts, block.ends
    places = np.flatnonzero(text == ord(SHARED))
    # Between tokens a NUL is the source's own.
    places = places[
        np.searchsorted(starts, places, "right") > np.searchsorted(ends, places, "right")
    ]
    return Block(
        np.delete(text, places).tobytes(),
        starts - np.searchsorted(places, starts),
        ends - np.searchsorted(places, ends),
        frozenset(np.flatnonzero(np.isin(starts, places)).tolist()),
    )
