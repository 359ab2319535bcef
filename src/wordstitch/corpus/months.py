"""The names of the months: English always, and those of `--language` from CLDR, through babel."""

import functools
import re
import unicodedata

lazy from babel import Locale, UnknownLocaleError

_ENGLISH = [
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
]  # fmt: skip
_ACCENTS = re.compile("[\u0300-\u036f]")


def named_months(text: str) -> list[int]:
    """The months that a text in lower case names in English, in full or cut short."""
    words = re.findall(r"[^\W\d_]{3,}", text)
    return [n for word in words for n, name in enumerate(_ENGLISH, 1) if name.startswith(word)]


def with_english_months(text: str, language: str | None) -> str:
    """The text with the language's month names put into English."""
    if language is None or (names := _month_names(language)) is None:
        return text
    pattern, numbers = names
    return pattern.sub(lambda name: _ENGLISH[numbers[name[0]] - 1], _folded(text))


@functools.cache
def _month_names(language: str) -> tuple[re.Pattern[str], dict[str, int]] | None:
    """Every form, as Russian has март alone and марта in a date. None if CLDR has none."""
    try:
        months = Locale.parse(language.replace("-", "_")).months
    except UnknownLocaleError, ValueError:
        return None
    meanings: dict[str, set[int]] = {}
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            for number, written in months[context][width].items():
                name = _folded(written).rstrip(".")
                if name[0].isdigit():
                    continue  # 3月 is read as a number.
                # Catalan's `de març` and `d’abril` count without their preposition too.
                name = re.sub(r"^d(e |’)", "", name)
                cut = [name[:length] for length in range(3, len(name))] if name.isalpha() else []
                for form in (name, *cut):
                    meanings.setdefault(form, set()).add(number)
    numbers = {name: min(found) for name, found in meanings.items() if len(found) == 1}
    if not numbers:
        return None
    names = sorted(numbers, key=len, reverse=True)
    # `tháng 1` must not match the start of `tháng 1861`.
    forms = (re.escape(name) + r"(?!\d)" * name[-1].isdigit() for name in names)
    return re.compile(rf"(?<![^\W\d_])(?:{'|'.join(forms)})(?![^\W\d_])"), numbers


def _folded(text: str) -> str:
    """Without case and accents, which capitals and typists drop: `FEVRIER`, `MAYIS`."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold()))
    return unicodedata.normalize("NFC", bare).replace("ı", "i")
