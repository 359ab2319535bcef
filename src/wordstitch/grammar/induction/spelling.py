"""What each type's spelling says of its class: its affixes, its shape and its stem."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from wordstitch.arrays import Floats, Ints
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.grammar.sentences import CAPITAL, SMALL, Sentences
from wordstitch.numeric.ragged import crosstab
from wordstitch.parallel.workers import Workers
from wordstitch.text.affixes import DENSE_SCRIPT, has_digit, word_shapes

IRREGULAR_WORDS = 50  # The commonest words are irregular, so their spelling is no evidence.
_ENDINGS, _BEGINNINGS = (1, 2, 3, 4, 5), (3, 5)
_LONGEST_SIZE = 12  # Longer words count as one length.
_LEAST_STEM, _STEM_ENDING = 4, 3  # A stem is a word less this ending, but no shorter than that.
_DENSE_LETTERS = 4  # In a word of a dense script, each of its first letters counts anywhere.


@dataclass(frozen=True)
class Spelling:
    """A row for each type.

    Attributes:
        affixes: (n_types, n_affixes) a 1 for each affix that two or more types bear.
        capitalised: (n_types,) the share of its uses inside a sentence that have a capital.
        numeric: (n_types,) 1 if it has a digit.
        length: (n_types,) its log length, in standard deviations from that of the running words.
        stems: (n_types,) a number shared by the forms of one word, roughly; or -1.
    """

    affixes: csr_array
    capitalised: Floats
    numeric: Floats
    length: Floats
    stems: Ints

    @classmethod
    def of(cls, text: Sentences, vocabulary: Vocabulary, workers: Workers) -> Self:
        words = vocabulary.words
        cases = text.total(lambda part: crosstab(part.ids, part.cases, (len(words), 3)), workers)
        capitalised = cases[:, CAPITAL] / (cases[:, CAPITAL] + cases[:, SMALL] + 0.01)
        capitalised[:IRREGULAR_WORDS] = 0
        sizes = np.log(words.str.len_chars().to_numpy().clip(1))
        uses = vocabulary.counts * vocabulary.is_word
        sizes -= np.average(sizes, weights=uses)
        sizes /= np.sqrt(np.average(sizes**2, weights=uses)) + 1e-6
        word, size = pl.col("word"), pl.col("word").str.len_chars().cast(pl.Int32)
        rows = pl.DataFrame({"word": words, "shape": word_shapes(words, capitalised > 0.5)})
        stem = pl.when(size >= _LEAST_STEM, pl.col("shape") == "a").then(
            word.str.head((size - _STEM_ENDING).clip(_LEAST_STEM))
        )
        stems = _shared(rows.select(stem).to_series())
        return cls(_affixes(rows, workers), capitalised, has_digit(words) * 1.0, sizes, stems)

    def __getitem__(self, types: Ints) -> Spelling:
        return Spelling(*(rows[types] for rows in vars(self).values()))


def _affixes(rows: pl.DataFrame, workers: Workers) -> csr_array:
    """Each goes with the word's shape. Where a letter is a morpheme, single letters count."""
    word, shape, size = pl.col("word"), pl.col("shape"), pl.col("word").str.len_chars()
    is_dense = word.str.contains(DENSE_SCRIPT)
    kinds = [shape, shape + size.clip(0, _LONGEST_SIZE).cast(pl.String)]
    kinds += [pl.when(size > n).then(shape + word.str.tail(n)) for n in _ENDINGS]
    kinds += [pl.when(size > n).then(shape + word.str.head(n)) for n in _BEGINNINGS]
    kinds.append(pl.when(is_dense, size > 1).then(word.str.head(1)))
    blocks = workers.map(lambda kind: _shared(rows.select(kind).to_series())[None], kinds)
    letters = (
        pl.when(is_dense, size > n).then(word.str.slice(n, 1)) for n in range(_DENSE_LETTERS)
    )
    anywhere = pl.concat(rows.select(letter=letter) for letter in letters)["letter"]
    blocks.append(_shared(anywhere).reshape(_DENSE_LETTERS, -1))
    firsts = np.cumsum([0, *(block.max() + 1 for block in blocks)])
    columns = np.vstack(
        [np.where(b < 0, -1, b + at) for b, at in zip(blocks, firsts, strict=False)]
    )
    places, types = np.nonzero(columns >= 0)
    cells = types.astype(np.int32), columns[places, types].astype(np.int32)
    return csr_array((np.ones(len(types), np.float32), cells), (len(rows), firsts[-1]))


def _shared(values: pl.Series) -> Ints:
    """(n,) a number for each value that is repeated, in order of first use; otherwise -1."""
    rows = values.to_frame("value").with_row_index("row").drop_nulls()
    rows = rows.select("row", first=pl.col("row").min().over("value"))
    firsts = rows["first"].to_numpy()
    is_shared = np.bincount(firsts, minlength=len(values)) > 1
    numbers = np.full(len(values), -1)
    numbers[rows["row"].to_numpy()] = np.where(is_shared, np.cumsum(is_shared) - 1, -1)[firsts]
    return numbers
