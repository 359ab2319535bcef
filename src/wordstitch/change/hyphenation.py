"""Finds hyphenated words, which the tokenizer splits: `co-operation` is `co`, `-`, `operation`."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.numeric.ragged import runs

_HYPHENS = ["-", "\u2010", "\u2011"]
_MAX_HYPHENS = 5  # A longer word is not listed, and neither are its pieces.
_CHECKED_OCCURRENCES = 3  # Of each word pair, to tell a hyphen from a dash in the verbatim text.


class HyphenatedWords(NamedTuple):
    """A term is a type, or a hyphenated word, whose id is `len(vocabulary)` plus its index.

    Attributes:
        words: (n_words,) the spellings.
        end_types: (n_words, 2) the type ids of each word's first and last piece.
        occurrences: `term, position, is_piece` for each match of a hyphenated word, as a phrase
            query finds it, and for each token of one. A piece lies inside a longer such word.
    """

    words: pl.Series
    end_types: Ints
    occurrences: pl.DataFrame


def find_hyphenated_words(corpus: Corpus, min_count: int) -> HyphenatedWords:
    """Return those that occur at least `min_count` times, and the pieces of all."""
    vocabulary, hyphens = corpus.vocabulary, _drop_dashes(corpus, _find_hyphens(corpus), min_count)
    matches = pl.concat(_match_sequences(corpus, hyphens, n + 1) for n in range(_MAX_HYPHENS))
    sequences = (
        matches.group_by("word")
        .agg("position", pl.first("length"), is_whole=~pl.col("is_piece").all())
        .filter("is_whole", pl.col("position").list.len() >= min_count)
        # A query finds a word that is also one token, as with --phrases, as that token.
        .filter(~pl.col("word").is_in(vocabulary.words.implode()))
        .sort("word")
    )
    terms = sequences.select("word", term=pl.int_range(pl.len()) + len(vocabulary))
    positions = np.union1d(hyphens - 1, hyphens + 1)
    pieces = pl.DataFrame(
        {"term": corpus.tokens[positions].astype(np.int64), "position": positions}
    ).with_columns(is_piece=True)
    starts, lengths = sequences["position"].list.first(), sequences["length"]
    end_types = corpus.tokens[np.column_stack([starts, starts + lengths - 1])]
    occurrences = pl.concat([pieces, matches.join(terms, "word").select(pieces.columns)])
    return HyphenatedWords(terms["word"], end_types, occurrences)


def _find_hyphens(corpus: Corpus) -> Ints:
    """Return the sorted positions of the hyphens between two words of one sentence."""
    ids, is_word = corpus.vocabulary.ids(pl.Series(_HYPHENS)), corpus.vocabulary.is_word
    if not (ids >= 0).any():
        return np.zeros(0, np.int64)
    positions = corpus.index.positions_of(ids[ids >= 0]).astype(np.int64)
    sentences = corpus.containing("sentences", positions)
    starts, stops = corpus.sentences[sentences], corpus.sentences[sentences + 1]
    positions = positions[(positions > starts) & (positions + 1 < stops)]
    return positions[is_word[corpus.tokens[positions - 1]] & is_word[corpus.tokens[positions + 1]]]


def _drop_dashes(corpus: Corpus, hyphens: Ints, min_count: int) -> Ints:
    """Return `hyphens` without those of the frequent word pairs that are written as `a - b`."""
    matches = _match_sequences(corpus, hyphens, 1)
    pairs = matches.group_by("word").agg("position")
    pairs = pairs.filter(pl.col("position").list.len() >= min_count)
    samples = sorted(  # In corpus order, so that each block of text is decompressed once.
        (positions[rank * len(positions) // _CHECKED_OCCURRENCES], word)
        for word, positions in pairs.iter_rows()
        for rank in range(_CHECKED_OCCURRENCES)
    )
    votes = Counter(
        word
        for start, word in samples
        if not set(corpus.quote(start, start + 3).split()).isdisjoint(_HYPHENS)
    )
    spaced = [word for word, count in votes.items() if 2 * count > _CHECKED_OCCURRENCES]
    return hyphens[~matches["word"].is_in(spaced).to_numpy()]


def _match_sequences(corpus: Corpus, hyphens: Ints, hyphen_count: int) -> pl.DataFrame:
    """Return `word, position, length, is_piece` for each run of `hyphen_count` `hyphens`."""
    chain_starts, chain_sizes = runs(np.cumsum(np.diff(hyphens, prepend=-3) != 2))
    sizes = chain_sizes.repeat(chain_sizes)
    is_start = chain_starts.repeat(chain_sizes) + sizes - np.arange(len(hyphens)) >= hyphen_count
    starts, length = hyphens[is_start] - 1, 2 * hyphen_count + 1
    words = corpus.vocabulary.words
    tokens = {str(offset): words.gather(corpus.tokens[starts + offset]) for offset in range(length)}
    return pl.DataFrame(tokens).select(
        word=pl.concat_str(pl.all()),
        position=pl.Series(starts),
        length=length,
        is_piece=pl.Series(sizes[is_start] > hyphen_count),
    )
