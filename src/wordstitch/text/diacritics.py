"""Removing diacritics, for queries that ignore them."""

import polars as pl

# Not every nonspacing mark: the vowel signs of Indic scripts are letters.
_COMBINING_DIACRITIC = r"[\u0300-\u036f[\p{Diacritic}&&\p{Mn}]]"
# Unicode has no decomposition for these.
_BASE_LETTERS = dict(zip("øØłŁđĐħĦŧŦ", "oOlLdDhHtT", strict=True)) | {"ß": "ss", "ẞ": "SS"}


def strip_diacritics(words: pl.Series) -> pl.Series:
    """Return `words` without accents, strokes and vowel points, and with `ss` for `ß`."""
    stripped = (
        pl.first()
        .str.normalize("NFD")
        .str.replace_all(_COMBINING_DIACRITIC, "")
        .str.replace_many(_BASE_LETTERS)
        .str.normalize("NFC")
    )
    return words.to_frame().select(stripped).to_series()
