"""SWELL's files of context and token vectors: a line per word or token, with its numbers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from wordstitch.arrays import Floats
from wordstitch.errors import InputError
from wordstitch.numeric.ragged import at_offsets
from wordstitch.parallel.workers import even_slices
from wordstitch.store.output import write_files
from wordstitch.text.passage import Break
from wordstitch.text.tokens import Tokens
from wordstitch.vectors.formats.writers import swell_rows, text_rows, write_dictionary
from wordstitch.vectors.space import Contexts, Space
from wordstitch.vectors.tokens.contextual import BLOCK_TOKENS, contextual_blocks

States = Callable[[Tokens], Iterator[Floats]]
"""Gives each token's word vector and then its states, in blocks of `BLOCK_TOKENS` rows."""


def write_contexts(contexts: Contexts, order: Iterable[int], scaled: bool, path: Path) -> None:
    """A whole dictionary for each position, one under another, in this `order` of the positions."""
    rows = contexts.vectors
    blocks = (swell_rows(rows[-1, place], rows[:-1, place], scaled) for place in order)
    write_dictionary(contexts.vocabulary.words, blocks, path)


def smoothed_states(space: Space, scaled: bool) -> States:
    """(n_tokens, 3 * dim): the dictionary's row, and the left and right states of `embed`."""
    dictionary = swell_rows(space.oov_vector, space.vectors, scaled)
    word_first = np.arange(3 * space.dim).reshape(3, -1)[[1, 0, 2]].ravel()

    def blocks(shard: Tokens) -> Iterator[Floats]:
        vectors = dictionary[space.vocabulary.ids(shard.types) + 1]
        for block in contextual_blocks(space, vectors, shard.ids, shard.bounds(Break.SENTENCE)):
            yield block[:, word_first]

    return blocks


def window_states(space: Space, contexts: Contexts, offsets: Sequence[int], sides: int) -> States:
    """(n_tokens, (1 + sides) * dim): the word's vector, and the sums of its neighbours' contexts.

    With two `sides` the left and right neighbours are summed apart, and with one together.
    """
    dictionary = swell_rows(space.oov_vector, space.vectors, scaled=False)
    # A space's word vectors were rescaled to a mean square length of 1, and so these must be.
    size = max(float(np.sqrt(np.square(contexts.vectors).sum(axis=2).mean())), 1e-30)

    def blocks(shard: Tokens) -> Iterator[Floats]:
        vectors = dictionary[space.vocabulary.ids(shard.types) + 1]
        # An unknown word's id of -1 is the row for all others. Outside the sentence it is zeros.
        lookup = contexts.vectors[contexts.vocabulary.ids(shard.types)] / size
        lookup, bounds = np.pad(lookup, [(0, 1), (0, 0), (0, 0)]), shard.bounds(Break.SENTENCE)
        for block in even_slices(len(shard.ids), BLOCK_TOKENS):
            around = at_offsets(shard.ids, bounds, np.arange(block.start, block.stop), offsets)
            halves = np.split(lookup[around, np.arange(len(offsets))], sides, axis=1)
            yield np.hstack([vectors[shard.ids[block]], *(half.sum(axis=1) for half in halves)])

    return blocks


def write_embeddings(
    space: Space,
    shards: Iterable[Tokens],
    scaled: bool,
    oblivious: Path,
    specific: tuple[Path, States] | None = None,
) -> None:
    """Each token's dictionary row, `<OOV>`'s if need be; and in a second file its states."""
    dictionary = swell_rows(space.oov_vector, space.vectors, scaled)
    with write_files([oblivious, specific[0]] if specific else [oblivious]) as files:
        is_empty = True
        for shard in shards:
            vectors, forms = dictionary[space.vocabulary.ids(shard.types) + 1], shard.forms()
            states = specific[1](shard) if specific else iter(())
            for block in even_slices(len(forms), BLOCK_TOKENS):
                is_empty = False
                files[0].writelines(text_rows(forms[block], vectors[shard.ids[block]]))
                if specific:
                    files[1].writelines(text_rows(forms[block], next(states)))
        if is_empty:
            raise InputError("The train-file is empty: there is no text to embed. Check it.")
