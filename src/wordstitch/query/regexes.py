"""The regular expressions in a query's values, in the syntax of Rust's `regex`."""

import math
import re

import polars as pl

from wordstitch.arrays import Bools
from wordstitch.errors import OptionError
from wordstitch.query.refusals import MOST_REPEATS
from wordstitch.text.casing import has_capital

# Syntax whose letters are not text: a property, a code point, an escape, a group name or flags.
_SYNTAX = re.compile(
    r"\\[pP](?:\{(?P<property>[^}]*)\}|.)|\[:\^?(?P<posix_class>\w+):\]"
    r"|\\(?P<code_point>[xuU]\{[0-9a-fA-F]{1,6}\}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})"
    r"|\\.|\(\?P?<\w+>|\(\?(?P<flags>[a-zA-Z-]+)[:)]",
    re.DOTALL,
)
_CASE_PROPERTY = re.compile(
    r"(?:.*[=:])?(?:is)?(?:l[ult]|(?:upper|lower|title)(?:case)?(?:letter)?)"
)
# With these, ignoring case can exclude a character that the regex would match by case.
_EXCLUSION = re.compile(r"\[:?\^|\\P|!=|--|~~|&&|\(\?\w*-\w*i")


def specifies_case(regex: str) -> bool:
    """Return whether `regex` has a capital letter, or names a case as `\\p{Lu}` does."""
    for syntax in _SYNTAX.finditer(regex):
        name = re.sub("[ _-]", "", syntax["property"] or syntax["posix_class"] or "").lower()
        code_point = int((syntax["code_point"] or "x0")[1:].strip("{}"), 16)
        if (
            _CASE_PROPERTY.fullmatch(name)
            or has_capital(chr(min(code_point, 0x10FFFF)))
            or "i" in (syntax["flags"] or "").partition("-")[2]
        ):
            return True
    return has_capital(_SYNTAX.sub("", regex))


def has_exclusion(regex: str) -> bool:
    """Return whether ignoring case could make `regex` match fewer strings."""
    return bool(_EXCLUSION.search(regex))


def validate_regex(regex: str, source_text: str) -> None:
    """Raise `OptionError`, naming `source_text`, if `regex` is malformed or repeats too much."""
    # The engine takes time in proportion to the expression, with its repetitions written out.
    counts = [int(n) for n in re.findall(r"(?<!\\[pPxuU])\{(?:\d*,)?\s*(\d+)\s*,?\s*\}", regex)]
    if max(counts, default=0) > MOST_REPEATS or math.prod(filter(None, counts)) > MOST_REPEATS**2:
        raise OptionError(
            f"The regular expression in {source_text[:80]} repeats too much: a count can be at "
            f"most {MOST_REPEATS}, and all of them multiplied {MOST_REPEATS**2:,}. Use * or +."
        )
    # Not within a group, where `a)|(b` would compile.
    _search_strings(pl.Series([""]), regex, source_text)


def match_regex(strings: pl.Series, regex: str, ignore_case: bool, source_text: str) -> Bools:
    """Return (n_strings,) whether `regex` matches the whole of each string."""
    return _search_strings(strings, f"(?s{'i' * ignore_case})^(?:{regex})$", source_text)


def _search_strings(strings: pl.Series, regex: str, source_text: str) -> Bools:
    try:
        return strings.str.contains(regex).to_numpy()
    except pl.exceptions.PolarsError as error:
        detail = re.search(r"error: (?!regex)(.*)|exceeds size limit", str(error))
        cause = (detail[1] or "it is too large") if detail else "it is malformed"
        raise OptionError(
            f"The regular expression in {source_text} cannot be read: {cause}. Write one "
            r'like "immigra.*", "colou?r" or "war|peace"; put \ before a sign to find it.'
        ) from None
