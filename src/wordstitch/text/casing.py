"""Giving types back the case that their tokens were written in."""

from dataclasses import replace

import polars as pl

from wordstitch.text.normalisation import normalise
from wordstitch.text.tokenizer import Tokenizer


def has_capital(text: str) -> bool:
    return text != text.lower()


def restore_case(words: pl.Series, forms: pl.Series, tokenizer: Tokenizer) -> pl.Series:
    """Return each of the lower-case types `words` in the case of its surface form in `forms`."""
    options = replace(tokenizer.options, numbers="keep")
    cased = normalise(forms, replace(options, keep_case=True), tokenizer.version)
    # A spelling map, a contraction or a line-end hyphen makes a type differ by more than case.
    is_respelled = normalise(forms, options, tokenizer.version) != words
    is_respelled |= cased.str.len_chars() != words.str.len_chars()
    if not len(indices := is_respelled.arg_true()):
        return cased
    pairs = zip(words.gather(indices), cased.gather(indices), strict=True)
    return cased.clone().scatter(indices, [_transfer_case(word, form) for word, form in pairs])


def _transfer_case(word: str, form: str) -> str:
    """Copy the case of `form` to `word` along their common prefix and suffix."""
    if form.isupper() and len(form) > 1:
        return "".join(letter if letter == "ß" else letter.upper() for letter in word)
    lowered = "".join(letter.lower()[0] for letter in form)
    prefix_length = _count_common_prefix(word, lowered)
    suffix_length = _count_common_prefix(word[prefix_length:][::-1], lowered[prefix_length:][::-1])
    middle = word[prefix_length : len(word) - suffix_length]
    if not prefix_length and has_capital(form[:1]):
        middle = middle.capitalize()
    return form[:prefix_length] + middle + form[len(form) - suffix_length :]


def _count_common_prefix(first: str, second: str) -> int:
    max_length = min(len(first), len(second))
    return next((index for index in range(max_length) if first[index] != second[index]), max_length)
