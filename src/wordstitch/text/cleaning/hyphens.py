"""Words broken at the end of a line, judged by how their document spells them elsewhere."""

import re
from collections import Counter
from itertools import chain, pairwise
from typing import NamedTuple

import polars as pl

from wordstitch.text.cleaning.cuts import Cut

_HYPHENS = "-\u2010\u2011=\u2e17\u058a"  # With Fraktur's double hyphen, and OCR's = for it.
_BREAK_MARKS = "\u00ad\u00ac"  # These never stand in a compound.
SIGN = rf"[{_HYPHENS}{_BREAK_MARKS}][ \t]*[\r\n\f]\s*\pL|[{_BREAK_MARKS}] \pL"
"""What any text with a broken word holds, as a pattern for polars."""

_BREAK = re.compile(
    rf"[{_HYPHENS}{_BREAK_MARKS}](?:[ \t]*[\r\n\f]\s*|(?<=[{_BREAK_MARKS}]) )(?=[^\W\d_])"
)
_WORD = r"[\pL\pM]+"
_LONGEST_HALF = 40
_FUNCTION_WORD_SHARE = 0.004


class _Broken(NamedTuple):
    gap: re.Match[str]
    left: str
    right: str


class Guess(NamedTuple):
    """A broken word that its document spells nowhere else, which a corpus may know better."""

    start: int
    stop: int
    left: str
    right: str
    joins: bool


def find_hyphens(text: str) -> tuple[list[Cut], list[Guess]]:
    """The hyphen and white space inside each broken word. A compound keeps its hyphen."""
    broken = _broken_words(text)
    if not broken:
        return [], []
    words, compounds, total = _spellings(text, broken)
    # Positive where the word is mostly written whole elsewhere, negative where with a hyphen.
    halves = [(word.left.lower(), word.right.lower()) for word in broken]
    votes = [words[left + right] - compounds[left, right] for left, right in halves]
    # Text that was wrapped and not typeset breaks only compounds.
    proven = sum(vote > 0 for vote in votes)
    is_typeset = proven >= sum(vote < 0 for vote in votes)
    first_parts = {left for left, _ in compounds}
    as_half = Counter(chain.from_iterable(halves))  # OCR leaves a few fragments loose.
    cuts, guesses = [], []
    for word, (left, right), vote in zip(broken, halves, votes, strict=True):
        gap = word.gap[0]
        if word.right[0].isupper() and not (word.left + word.right).isupper():
            joins = vote > 0 and word.left[0].isupper()  # Mc-Donald, but not Anglo-Saxon
        elif vote or words[left + right]:
            joins = vote >= 0
        elif gap[0] in _BREAK_MARKS or gap[0] == "\u2e17":
            joins = True
        else:
            is_suspended = words[right] >= max(3, _FUNCTION_WORD_SHARE * total)  # pre- and post-war
            are_words = all(
                len(half) > 2 and words[half] >= as_half[half] for half in (left, right)
            )
            is_compound = are_words or (left in first_parts and min(len(left), len(right)) > 3)
            is_apart = gap.count("\n") > 1 and "\f" not in gap
            is_apart &= bool(words[left] or words[right] or not proven)
            is_doubtful = is_suspended or is_compound or is_apart or gap[0] == "="
            joins = is_typeset and not is_doubtful
            if gap[0] == "-" and word.left[1:] + word.right == left[1:] + right:
                start, stop = word.gap.start() - len(word.left), word.gap.end() + len(word.right)
                guesses.append(Guess(start, stop, word.left, word.right, joins))
        if joins:
            cuts.append(Cut(*word.gap.span(), word.left + word.right))
    return cuts, guesses


def _broken_words(text: str) -> list[_Broken]:
    gaps = list(_BREAK.finditer(text))
    before = [text[max(gap.start() - _LONGEST_HALF, 0) : gap.start()] for gap in gaps]
    after = [text[gap.end() : gap.end() + _LONGEST_HALF] for gap in gaps]
    # Python's own patterns know no combining marks, which most Indic words have.
    lefts = pl.Series(before, dtype=pl.String).str.extract(f"{_WORD}$", 0)
    rights = pl.Series(after, dtype=pl.String).str.extract(f"^{_WORD}", 0)
    found = zip(gaps, lefts, rights, strict=True)
    return [_Broken(gap, left, right) for gap, left, right in found if left and right]


def _spellings(
    text: str, broken: list[_Broken]
) -> tuple[Counter[str], Counter[tuple[str, str]], int]:
    """Away from the breaks: counts of the words at issue and of compounds, and of all words."""
    pattern = f"{_WORD}(?:[{_HYPHENS}]{_WORD})*"
    spelt = pl.Series([text.lower()]).str.extract_all(pattern).explode().drop_nulls()
    is_compound = spelt.str.contains(f"[{_HYPHENS}]")
    compounds: Counter[tuple[str, str]] = Counter()
    for compound in spelt.filter(is_compound):
        parts = re.split(f"[{_HYPHENS}]", compound)
        compounds.update(pairwise(parts))
    halves = [half.lower() for word in broken for half in (word.left, word.right)]
    wanted = [*halves, *map(str.__add__, halves[::2], halves[1::2], strict=True)]
    words = Counter(dict(spelt.filter(spelt.is_in(wanted)).value_counts().iter_rows()))
    words -= Counter(halves)
    return words, compounds, len(spelt)
