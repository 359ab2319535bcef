"""All that the taught models know of a word: its spelling, and its profile in the corpus."""

from typing import NamedTuple

import numpy as np
import polars as pl

from wordstitch.arrays import Array, Floats, Ints
from wordstitch.numeric.hashing import string_keys, template_keys
from wordstitch.numeric.similarity import unit_rows
from wordstitch.syntax.taught.batch import Batch
from wordstitch.syntax.taught.records import Profiles
from wordstitch.text.affixes import has_digit
from wordstitch.text.tokenizer import are_words

PLAIN, MARK, NUMBER, COMPOUND = range(4)  # The shapes of words.
# The blocks of a profile, each of length 1 or 0:
NEIGHBOURS, PARADIGM, MEANING = slice(0, 64), slice(64, 88), slice(88, 120)
_AFFIX_LENGTHS = (1, 2, 3, 4, 5)
_INFIXES = ((1, 2), (1, 3), (2, 2), (2, 3), (3, 3), (4, 3))  # Letters after it, and its length.


class Words(NamedTuple):
    """Some words, a column or a row each.

    Attributes:
        keys, shapes, lengths: (n_words,).
        suffixes, prefixes: (n_lengths, n_words) keys of the last and first 1, 2, ... letters.
        infixes: (n_infixes, n_words) keys of letters near the end, where a suffix hides another.
        vectors: (n_words, dim) float32 profiles.
        capitalised: (n_words,) the share of its uses within a sentence that have a capital, or -1.
    """

    keys: Array
    shapes: Ints
    lengths: Ints
    suffixes: Array
    prefixes: Array
    infixes: Array
    vectors: Floats
    capitalised: Floats

    def affix_keys(self) -> Array:
        """(n_affixes, n_words) the beginnings and endings by which words share their profiles."""
        return template_keys([(self.shapes, a) for a in (*self.suffixes, *self.prefixes[2:])])


def spelled(words: pl.Series) -> Words:
    """What the spelling alone shows. The profiles have no columns."""
    tests = [~are_words(words).to_numpy(), has_digit(words), words.str.contains(r"\W").to_numpy()]
    return Words(
        string_keys(words),
        np.select(tests, [MARK, NUMBER, COMPOUND], PLAIN),
        words.str.len_chars().to_numpy(),
        np.array([string_keys(words.str.tail(n)) for n in _AFFIX_LENGTHS]),
        np.array([string_keys(words.str.head(n)) for n in _AFFIX_LENGTHS]),
        np.array([string_keys(words.str.head(-after).str.tail(n)) for after, n in _INFIXES]),
        np.zeros((len(words), 0), np.float32),
        np.full(len(words), -1, np.float32),
    )


def describe(batch: Batch, profiles: Profiles) -> Words:
    """The words of a batch. One without a profile gets the mean profile of its affixes."""
    words = spelled(batch.words)
    is_known = (batch.types >= 0) & (batch.types < len(profiles.vectors))
    vectors = np.zeros((len(is_known), profiles.vectors.shape[1]), np.float32)
    vectors[is_known] = profiles.vectors[batch.types[is_known]]
    words.capitalised[is_known] = profiles.capitalised[batch.types[is_known]]
    if len(profiles.affixes) and not is_known.all():
        asked = words.affix_keys()[:, ~is_known]
        rows = np.searchsorted(profiles.affixes, asked).clip(max=len(profiles.affixes) - 1)
        found = profiles.affix_vectors[rows] * (profiles.affixes[rows] == asked)[..., None]
        sums = found.sum(axis=0, dtype=np.float32)
        for block in (NEIGHBOURS, PARADIGM):
            vectors[~is_known, block] = unit_rows(sums[:, block])
    return words._replace(vectors=vectors)


def profile_window(
    batch: Batch, words: Words, weights: tuple[float, float, float], near_weight: float
) -> list[Floats]:
    """(n_tokens, ...) each token's profile, and the `NEIGHBOURS` block of the two beside it.

    Args:
        weights: Of the three blocks of its own profile.
    """
    own = words.vectors[batch.ids]
    beside = own[:, NEIGHBOURS] * near_weight
    widths = [block.stop - block.start for block in (NEIGHBOURS, PARADIGM, MEANING)]
    own *= np.repeat(np.array(weights, np.float32), widths)
    return [own, batch.near(beside, -1), batch.near(beside, 1)]
