"""The elided articles and clitics of French, Italian and Catalan: `l'`, `dell'`, `'ls`."""

import re

from wordstitch.text.languages import ELIDING, base_language
from wordstitch.text.normalisation import APOSTROPHES
from wordstitch.text.tokenizer import Tokenizer


def compile_form_regex(pattern: str) -> re.Pattern[str]:
    """Compile `pattern` to ignore case, with `'` matching every apostrophe."""
    return re.compile(pattern.replace("'", f"[{APOSTROPHES}]"), re.IGNORECASE)


DISTINCTIVE_PROCLITICS = "l|j|ç|qu|(?:jus|lors|puis|quoi)qu|(?:de|a|da|ne|su|que)ll|quest"
"""These seldom precede an apostrophe and a vowel outside the Romance languages."""
_AMBIGUOUS_PROCLITICS = (
    "[cdmnstv]|ch|gl|(?:de|a|da|ne|su|que)gl|coll|bell|(?:ness|ciasc|alc|qualc)?un|sant|grand"
    "|buon|(?:ne)?anch|cos|com|dov|quand|quant|qual|senz|tutt|mezz|nient|altr|pover|sott|sopr"
    "|vent|trent|cent|(?:quar|cinqu|sess|sett|ott|nov)ant"
)
# The `y` of `d'y` and `d'yeux` is a vowel; that of English `d'you` is not.
_HOST_ONSET = "(?:h?[aeiouàáâäèéêëìíîïòóôöùúûüæœ]|hy|y(?:$|eu|[b-df-hj-np-tv-z]))"

HAS_PROCLITIC = compile_form_regex(
    f"^(?:{DISTINCTIVE_PROCLITICS}|{_AMBIGUOUS_PROCLITICS})'{_HOST_ONSET}"
    r"|^(?:l|(?:de|a|da|ne|su)ll)'(?-i:[A-Z][A-Z])|^j'\w\w"  # l'FBI, j'suis
)
HAS_ENCLITIC = compile_form_regex(r"^\w+[aeiu]'(?:ls?|ns?|[mst])$")
"""Catalan only: `porta'l`, `se'n`."""

_APOSTROPHE = compile_form_regex("'")


def can_split_elisions(tokenizer: Tokenizer) -> bool:
    """Return whether `tokenizer` can split an elision in raw text."""
    options = tokenizer.options
    return (
        tokenizer.version >= 3
        and options.apostrophes == "auto"
        and not options.pretokenized
        and not _APOSTROPHE.search(options.word_chars)
        and (options.language is None or base_language(options.language) in ELIDING)
    )


def split_clitics(form: str) -> list[str]:
    """Split a surface form into its clitics and their host, whatever its context."""
    segments = []
    while HAS_PROCLITIC.search(form) and (apostrophe := _APOSTROPHE.search(form)):
        segments.append(form[: apostrophe.end()])
        form = form[apostrophe.end() :]
    if HAS_ENCLITIC.search(form) and not segments:
        index = max(apostrophe.start() for apostrophe in _APOSTROPHE.finditer(form))
        return [form[:index], form[index:]]
    return [*segments, form]
