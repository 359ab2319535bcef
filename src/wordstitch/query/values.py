"""Comparing a test's value with strings, under its rules for case and diacritics."""

import re
import unicodedata
from dataclasses import replace

import polars as pl

from wordstitch.arrays import Bools
from wordstitch.query.pattern import Test
from wordstitch.query.regexes import match_regex, validate_regex
from wordstitch.text.casing import has_capital, restore_case
from wordstitch.text.diacritics import strip_diacritics
from wordstitch.text.normalisation import normalise
from wordstitch.text.tokenizer import Tokenizer

# Escapes and character classes are passed over. The group is a letter that normalising may change.
_REGEX_LETTER = re.compile(r"\\[pP]\{[^}]*\}|\\.|\[(?:\\.|[^\]])*\]|([^\0-HJ-\x7f])")


def match_labels(test: Test, labels: pl.Series) -> Bools:
    """Return (n_labels,) whether each tag, relation, class or sense passes `test`."""
    value = _standardise_value(test.value)
    return _match_value(test, value, labels, ignore_case=test.case != "exact")


def match_words(test: Test, words: pl.Series, tokenizer: Tokenizer) -> Bools:
    """Return (n_words,) whether each type or lemma passes `test`.

    With `test.case == "exact"`, `words` must be in their written case.
    """
    keeps_case = tokenizer.options.keep_case
    if test.kind == "regex":
        regex = normalise_regex(test, tokenizer)
        return _match_value(test, regex, words, ignore_case=test.case == "any")
    key = tokenizer.key(test.value)
    if test.case == "exact" and not keeps_case:
        key = restore_case(pl.Series([key]), pl.Series([test.value]), tokenizer).item()
    elif test.case == "any" and keeps_case:
        lowering = Tokenizer(replace(tokenizer.options, keep_case=False), version=tokenizer.version)
        key, words = lowering.key(key), lowering.normalise(words)
    return _match_value(test, key, words, ignore_case=False)


def normalise_regex(test: Test, tokenizer: Tokenizer) -> str:
    """Return the regex of `test`, with each letter also matching its normalised form: ſ or s."""
    regex = _standardise_value(test.value)
    if regex.isascii() and "I" not in regex:
        return regex

    def add_normalised_form(regex_match: re.Match[str]) -> str:
        letter = regex_match[1]
        if not letter or not letter.isalpha():
            return regex_match[0]
        keep_case = test.case != "any" and (tokenizer.options.keep_case or has_capital(letter))
        options = replace(tokenizer.options, keep_case=keep_case)
        normalised = normalise(pl.Series([letter]), options, tokenizer.version).item()
        return letter if normalised == letter else f"(?:{letter}|{normalised})"

    return _REGEX_LETTER.sub(add_normalised_form, regex)


def _standardise_value(value: str) -> str:
    return unicodedata.normalize("NFC", value).replace("’", "'")


def _match_value(test: Test, value: str, strings: pl.Series, ignore_case: bool) -> Bools:
    """`value` is the normalised value of `test`."""
    if test.kind == "regex":
        validate_regex(test.value, test.written)

    def match_strings(value: str, strings: pl.Series) -> Bools:
        if test.kind == "regex":
            return match_regex(strings, value, ignore_case, test.written)
        if ignore_case:
            return (strings.str.to_lowercase() == value.lower()).to_numpy()
        return (strings == value).to_numpy()

    is_match = match_strings(value, strings)
    if not test.ignore_diacritics:
        return is_match
    stripped_value = strip_diacritics(pl.Series([value])).item()
    if test.kind == "regex":
        # Stripping the ends of a range, as in [à-ÿ], would change or reverse it.
        parts = re.split(r"((?:\\.|.)-(?:\\.|[^\]]))(?=[^\[]*\])", value)
        parts[::2] = strip_diacritics(pl.Series(parts[::2])).to_list()
        stripped_value = "".join(parts)
    return is_match | match_strings(stripped_value, strip_diacritics(strings))
