"""Reading tokens as they were written. A model's types are in lower case; its text is verbatim."""

from itertools import pairwise

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.text_blocks import unpack_block
from wordstitch.numeric.ragged import ranges

_SEPARATOR = 0  # `unpack_block` leaves no NUL byte at the edge of a token.


def get_block_bounds(corpus: Corpus) -> Ints:
    """Return (n_blocks + 1,) token bounds of the compressed blocks of text."""
    return corpus.part.offsets("block_tokens", len(corpus.tokens))


def read_surface_forms(corpus: Corpus, positions: Ints) -> pl.Series:
    """Return the verbatim text of the tokens at (n,) ascending `positions`."""
    token_bounds, byte_bounds = get_block_bounds(corpus), corpus.part.array("block_bytes")
    compressed_text = corpus.part.array("text")
    chunks = []
    for block_index, (first, stop) in enumerate(pairwise(positions.searchsorted(token_bounds))):
        if first == stop:
            continue
        block = unpack_block(compressed_text[slice(*byte_bounds[block_index : block_index + 2])])
        token_indices = positions[first:stop] - token_bounds[block_index]
        starts, ends = block.starts[token_indices], block.ends[token_indices]
        # Each form is copied with the byte after it, which then becomes the separator.
        chunk = np.frombuffer(block.text, np.uint8).take(ranges(starts, ends + 1)[1], mode="clip")
        chunk[chunk == _SEPARATOR] = ord(" ")  # Between the words of a phrase.
        chunk[np.cumsum(ends + 1 - starts) - 1] = _SEPARATOR
        chunks.append(chunk.tobytes())
    return pl.Series([b"".join(chunks).decode()]).str.split(chr(_SEPARATOR)).explode().head(-1)
