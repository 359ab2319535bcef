"""From written forms to types: one spelling for each word, and never one for two words."""

import polars as pl

from wordstitch.text.entities import unescape_forms
from wordstitch.text.languages import DOTLESS_I, base_language
from wordstitch.text.options import TokenOptions

APOSTROPHES = "'’‘ʼ´＇"
UNICODE_VERSION = "16.0"
"""From version 2 on, later characters are unassigned, so that no upgrade moves a word's bounds."""

_NUMBER = {1: r"^[-+]?\.?\d+(?:[-.,/:]\d+)*$", 2: r"^[-+]?\.?\d+(?:[-.,/:' ٫٬⁄]\d+)*$"}
_INVISIBLE = r"\p{Cf}\p{Variation_Selector}"
# Joiners change the spelling of Persian and Indic words, so they stay inside a word.
_JOINERS = r"\u200c\u200d"
_MONGOLIAN_SELECTORS = r"\u180b-\u180f"
# Raised and lowered signs tell words apart (tʰa, ma³⁵, nº), and NFKC would level them.
# Characters after `UNICODE_VERSION` are exempt too: the installed NFKC tables may be newer.
_RAISED = (
    r"[\p{Lm}--[\uff70\uff9e\uff9f]]ªº²³¹\u2070-\u209f™℠\u3192-\u319f\U0001F16A-\U0001F16C"
    rf"\P{{Age={UNICODE_VERSION}}}"
)
_ELONGATION = r"[\u0640\u07fa]"  # The tatweel, and its like in N'Ko.
# Letters that have a code point of their own, and an older spelling with a virama and a joiner.
_JOINED_LETTERS = {
    **{f"{old}\u0d4d\u200d": new for old, new in zip("ണനരലളക", "ൺൻർൽൾൿ", strict=True)},
    "ত\u09cd\u200d": "ৎ",
}
_AFTER_NFKC = {
    "ʼ": "'",
    "׳": "'",
    "״": '"',
    "\u0e4d\u0e32": "\u0e33",  # NFKC takes the Thai and Lao vowel am apart.
    "\u0ecd\u0eb2": "\u0eb3",
}
# Version 2 replaces ß with ss, except in these words.
_NEEDS_SHARP_S = r"^(?:.*maße|maßen|bußen?|rußen?|floß|schoß|aß)$"


def normalise(forms: pl.Series, options: TokenOptions, version: int) -> pl.Series:
    """The type of each form. Only the few that are not plain ASCII need more than lower case."""
    words = unescape_forms(forms) if version > 1 else forms
    unusual = words.str.contains(r"[^!-~]").arg_true()
    if len(unusual):
        fold = _fold if version > 1 else _fold_version_1
        folded = fold(words.gather(unusual)).str.replace_all(r"[\s\x00-\x1f]+", " ")
        words = words.clone().scatter(unusual, folded.str.strip_chars().replace("", "\ufffd"))
    if not options.keep_case:
        words = _lower(words, unusual, base_language(options.language), version)
    if options.numbers == "merge":
        words = words.str.replace(_NUMBER[min(version, 2)], "<num>")
    return words


def _lower(words: pl.Series, unusual: pl.Series, language: str, version: int) -> pl.Series:
    if language in DOTLESS_I:
        words = words.str.replace_all("I", "ı", literal=True)
    elif language == "ga":  # ár nAthair is ár n-athair, our father; nathair is a snake.
        words = words.str.replace(r"^([nt])([AEIOUÁÉÍÓÚ])", "${1}-${2}")
    lower = words.str.to_lowercase()
    if not len(unusual):
        return lower
    # Unicode's own lower case of İ is i plus a dot, which nobody types.
    some = words.gather(unusual).str.replace_all("İ", "i", literal=True).str.to_lowercase()
    if version == 2 and some.str.contains("ß", literal=True).any():
        levelled = some.str.replace_all("ß", "ss", literal=True)
        some = some.zip_with(some.str.contains(_NEEDS_SHARP_S), levelled)
    return lower.scatter(unusual, some)


def _fold_version_1(forms: pl.Series) -> pl.Series:
    visible = forms.str.replace_all(f"[[{_INVISIBLE}]--[{_JOINERS}]]|[{_JOINERS}]+$", "")
    return visible.str.replace_all(f"[{APOSTROPHES}]", "'").str.normalize("NFKC")


def _fold(forms: pl.Series) -> pl.Series:
    visible = (
        pl.first()
        .str.replace_all(f"[[{_INVISIBLE}]--[{_JOINERS}{_MONGOLIAN_SELECTORS}]]", "")
        .str.replace_many(_JOINED_LETTERS)
        .str.replace(rf"(\u0d4d\u200d)?[{_JOINERS}]*$", "${1}")
        .str.replace_all(f"[{APOSTROPHES}]", "'")
    )
    forms = forms.to_frame().select(visible).to_series()
    folded = forms.str.normalize("NFKC")
    raised = forms.str.contains(f"[{_RAISED}]").arg_true()
    if len(raised):
        run = pl.element()
        kept = pl.when(run.str.contains(f"[{_RAISED}]")).then(run)
        runs = forms.gather(raised).str.extract_all(f"[{_RAISED}]+|[^{_RAISED}]+")
        folded.scatter(
            raised, runs.list.eval(kept.otherwise(run.str.normalize("NFKC"))).list.join("")
        )
    spelled = (
        pl.first()
        .str.replace_many(_AFTER_NFKC)
        .str.replace_all(r"(\p{Hebrew})”", '${1}"')
        .str.replace_all(_ELONGATION, "")
        .str.normalize("NFC")
    )
    # A rule drawn with tatweels is still a token.
    return (
        folded.to_frame()
        .select(pl.when(spelled == "").then(pl.first().str.head(1)).otherwise(spelled))
        .to_series()
    )
