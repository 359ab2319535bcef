"""Telling names from other words by their capitals."""

import numpy as np

from wordstitch.arrays import Bools
from wordstitch.corpus.corpus import Corpus
from wordstitch.parallel.workers import even_slices

_SHARD_TOKENS = 1 << 22


def are_names(corpus: Corpus) -> Bools:
    """(n_types,) whether each is mostly capitalised where a word precedes it in its sentence.

    After punctuation, such as an opening quotation mark, a capital says nothing. `I` is no name.
    """
    vocabulary = corpus.vocabulary
    tallies = np.zeros(2 * len(vocabulary), np.int64)
    for shard in even_slices(len(corpus.tokens), _SHARD_TOKENS):
        tokens = corpus.tokens[shard]
        is_inner = np.roll(vocabulary.is_word[tokens], 1)
        is_inner[0] = False
        firsts = corpus.sentences[slice(*corpus.sentences.searchsorted([shard.start, shard.stop]))]
        is_inner[firsts - shard.start] = False
        cells = 2 * tokens[is_inner].astype(np.int64) + (corpus.capitals[shard][is_inner] > 0)
        tallies += np.bincount(cells, minlength=len(tallies))
    is_pronoun = vocabulary.words.str.contains(r"(?i)^i('(m|d|ll|ve))?$").to_numpy()
    return (tallies[1::2] > tallies[::2]) & ~is_pronoun
