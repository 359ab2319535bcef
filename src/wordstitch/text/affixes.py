"""What a word's spelling shows: its shape, and its first and last letters."""

import numpy as np
import polars as pl
lazy from scipy.sparse import csr_array

from wordstitch.arrays import Bools
from wordstitch.text.tokenizer import are_words

_LENGTHS = (4, 5)
_LONGEST_SPELLING = 40

_ENDINGS = (1, 2, 3, 4)
_BEGINNING = 3
# In these scripts one character is a syllable or a morpheme.
DENSE_SCRIPT = r"^[\p{Han}\p{Hangul}]"


def has_digit(words: pl.Series) -> Bools:
    return words.str.contains(r"\d").to_numpy()


def word_shapes(words: pl.Series, is_capitalised: Bools) -> pl.Series:
    """`.` for punctuation, `0` for a word with a digit, and otherwise `A` or `a`."""
    kinds = [~are_words(words).to_numpy(), has_digit(words), is_capitalised]
    return pl.Series([".", "0", "A", "a"]).gather(np.select(kinds, [0, 1, 2], 3))


def spelling_features(words: pl.Series, is_capitalised: Bools) -> pl.DataFrame:
    """`row, ngram`: each word's shape, alone and with each of its affixes."""
    shapes = word_shapes(words, is_capitalised)
    rows = pl.DataFrame({"word": words, "shape": shapes}).with_row_index("row")
    word, shape = pl.col("word"), pl.col("shape")
    size = word.str.len_chars()
    affixes = [(size > n, "-" + word.str.tail(n)) for n in _ENDINGS]
    affixes.append((size > _BEGINNING, "+" + word.str.head(_BEGINNING)))
    affixes.append(((size > 1) & word.str.contains(DENSE_SCRIPT), "+" + word.str.head(1)))
    pieces = [rows.filter(fits).select("row", ngram=shape + affix) for fits, affix in affixes]
    return pl.concat([rows.select("row", ngram=shape), *pieces])


def ngrams(words: pl.Series) -> pl.DataFrame:
    """`row, ngram`: the 4- and 5-grams of `<word>` and its last two letters, in a fixed order."""
    marked = pl.DataFrame({"word": "<" + words.str.tail(_LONGEST_SPELLING) + ">"}).with_row_index(
        "row"
    )
    word, size = pl.col("word"), pl.col("word").str.len_chars().cast(pl.Int32)
    pieces = [marked.filter(size > 4).select("row", ngram=word.str.tail(3))]
    for length in _LENGTHS:
        starts = marked.filter(size >= length).with_columns(at=pl.int_ranges(size - length + 1))
        pieces.append(starts.explode("at").select("row", ngram=word.str.slice("at", length)))
    return pl.concat(pieces)


def incidence(pairs: pl.DataFrame, known: pl.Series, height: int) -> csr_array:
    """A 1 where a word has one of the `known` n-grams."""
    found = pairs.join(known.to_frame("ngram").with_row_index("column"), "ngram")
    cells = (found[name].to_numpy().astype(np.int32) for name in ("row", "column"))
    table = csr_array((np.ones(len(found), np.float32), tuple(cells)), (height, len(known)))
    table.data[:] = 1
    return table
