"""The second stage: a vector for each token of a new text, streamed in input order."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from wordstitch.arrays import Floats
from wordstitch.errors import InputError, OptionError
from wordstitch.parallel.workers import even_slices
from wordstitch.store.output import write_files
from wordstitch.store.part_writer import GrowingArray
from wordstitch.text.passage import Break
from wordstitch.text.tokens import Tokens
from wordstitch.vectors.tokens.contextual import BLOCK_TOKENS, contextual_blocks
from wordstitch.vectors.word_vectors import WordVectors


def token_blocks(word_vectors: WordVectors, shard: Tokens, contextual: bool) -> Iterator[Floats]:
    """Blocks of (n_tokens, dim) vectors, or of (n_tokens, 3 * dim) if `contextual`."""
    if not len(shard.ids):
        return iter(())
    types = shard.types.unique(maintain_order=True)
    ids = shard.types.replace_strict(types, np.arange(len(types))).to_numpy()[shard.ids]
    word_vectors.warn_of_unknown(types)
    table = word_vectors.lookup(types)
    if contextual:
        return contextual_blocks(word_vectors.space, table, ids, shard.bounds(Break.SENTENCE))
    return (table[ids[block]] for block in even_slices(len(ids), BLOCK_TOKENS))


def require_npy_path(output: Path) -> Path:
    if output.suffix.lower() != ".npy":
        raise OptionError(f"The output is a numpy file. Name it {output.stem}.npy, not {output}.")
    return output


def embed(
    word_vectors: WordVectors, shards: Iterable[Tokens], contextual: bool, output: Path | None
) -> Floats:
    """The rows in memory, or mapped from `output`, with their tokens in a file beside it."""
    width = word_vectors.space.dim * (3 if contextual else 1)
    if output is None:
        blocks = [
            block for shard in shards for block in token_blocks(word_vectors, shard, contextual)
        ]
        return np.concatenate([np.zeros((0, width), np.float32), *blocks])
    with write_files([output, output.with_suffix(".tokens.txt")]) as (file, tokens):
        rows = GrowingArray(file, np.float32, (width,))
        for shard in shards:
            tokens.write("".join(f"{' '.join(f.split())}\n" for f in shard.forms()).encode())
            for block in token_blocks(word_vectors, shard, contextual):
                rows.append(block)
        if not rows.length:
            raise InputError("The input is empty: there is no text to embed. Check the input.")
        rows.finish()
    return np.load(output, mmap_mode="r")
