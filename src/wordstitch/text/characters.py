"""The class and the traits of every code point, by which the scanner cuts text."""

import functools
import threading
import unicodedata

import numpy as np
import polars as pl

from wordstitch.arrays import Bytes, Ints
from wordstitch.text import word_breaks as wb
from wordstitch.text.normalisation import APOSTROPHES, UNICODE_VERSION

_CODE_POINTS = 0x110000
_TABULATED = 0x20000  # Above lie only ideographs, tags and private use.
_UNASSIGNED = rf"\P{{Age={UNICODE_VERSION}}}"
_ALPHABETIC = r"[\p{WB=ALetter}\p{WB=Hebrew_Letter}--\p{Extended_Pictographic}]"
# A later line overrides an earlier one. Private-use and unassigned characters are most often the
# letters of a rare script, except in the blocks that are reserved for emoji.
_CLASSES = (
    (rf"\p{{L}}\p{{Nl}}\p{{Co}}\p{{WB=Katakana}}{_ALPHABETIC}", wb.LETTER),
    (r"\p{M}", wb.MARK),
    (r"\p{Z}\p{Cc}", wb.SPACE),
    (r"\p{Cf}", wb.FORMAT),
    (r"\p{Nd}", wb.DIGIT),
    (r"\p{Pc}", wb.LINK),
    (_UNASSIGNED, wb.LETTER),
    (rf"{_UNASSIGNED}&&[\U0001F000-\U0001FFFF]", wb.SYMBOL),
)
_TRAITS = (
    (_ALPHABETIC, wb.ALPHABETIC),
    (r"\p{Lu}\p{Lt}", wb.CAPITAL),
    (r"\p{WB=Hebrew_Letter}", wb.HEBREW),
    (r"\p{Mongolian}&&\p{L}", wb.MONGOLIAN),
    (r"\p{WB=MidLetter}--·", wb.MID_LETTER),
    # Semicolons and the wide comma part the numbers of a list far more often than they join one.
    (r"[\p{WB=MidNum}\p{WB=MidNumLet}'\u202f]--[;\u037e\ufe54\uff1b\uff0c]", wb.MID_NUMBER),
    ('"”״', wb.GERSHAYIM),
    (r"#@\uff03\uff20", wb.OPENS_TAG),
)


_TABULATING = threading.Lock()  # Or every thread would make its own.


def character_tables(version: int, word_chars: str) -> tuple[Bytes, Bytes]:
    """(n_code_points,) classes and traits under one version of the rules."""
    with _TABULATING:
        return _tables(version, word_chars)


@functools.cache
def _tables(version: int, word_chars: str) -> tuple[Bytes, Bytes]:
    classes = np.full(_CODE_POINTS, wb.LETTER, np.uint8)
    traits = np.zeros(_CODE_POINTS, np.uint8)
    if version == 1:
        classes[:_TABULATED] = _classes_by_python()
        apostrophes, links = APOSTROPHES, "·״"
    else:
        points = np.r_[:0xD800, 0xE000:_TABULATED].astype("<u4")
        everything = pl.Series([points.tobytes().decode("utf-32-le")])
        classes[:_TABULATED] = wb.SYMBOL
        for pattern, kind in _CLASSES:
            classes[_members(pattern, everything)] = kind
        for pattern, trait in _TRAITS:
            traits[_members(pattern, everything)] |= trait
        traits[_members(_UNASSIGNED, everything)] = 0
        apostrophes, links = APOSTROPHES + "׳", "·"
    classes[0xE0000:0xF0000] = wb.FORMAT
    classes[0x1F3FB:0x1F400] = wb.MARK  # Skin tones.
    classes[0x1F1E6:0x1F200] = wb.FLAG
    if any(character in apostrophes for character in word_chars):
        word_chars += apostrophes
    for characters, kind in [
        (apostrophes.replace("ʼ", ""), wb.APOSTROPHE),
        (".", wb.DOT),
        (",٫٬", wb.COMMA),
        (links, wb.LINK),
        ("\u200b", wb.SPACE),
        (word_chars, wb.LETTER),
    ]:
        classes[[ord(character) for character in characters]] = kind
    return classes, traits


def _members(character_class: str, everything: pl.Series) -> Ints:
    """By the Unicode tables of polars, which unlike Python's are the same under every Python."""
    found = "".join(everything.str.extract_all(f"[{character_class}]+").item())
    return np.frombuffer(found.encode("utf-32-le"), "<i4")


def _classes_by_python() -> list[int]:
    by_initial = {"L": wb.LETTER, "M": wb.MARK, "Z": wb.SPACE}
    by_category = {"Cc": wb.SPACE, "Cf": wb.FORMAT, "Nd": wb.DIGIT, "Pc": wb.LINK}
    by_category |= dict.fromkeys(("Nl", "Co", "Cn"), wb.LETTER)
    categories = list(map(unicodedata.category, map(chr, range(_TABULATED))))
    known = {
        name: by_category.get(name, by_initial.get(name[0], wb.SYMBOL)) for name in {*categories}
    }
    return list(map(known.__getitem__, categories))
