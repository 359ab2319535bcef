"""Character references such as `&amp;`, which text from the web keeps: each is its character."""

import functools
import html
import re
from html.entities import html5

import numpy as np
import polars as pl

from wordstitch.arrays import Bytes, Ints

# Text that was escaped twice has `&amp;lt;`.
_ENTITY = r"&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
_IN_FORM, _IN_TEXT = re.compile(_ENTITY), re.compile(_ENTITY.encode())


def unescape_forms(forms: pl.Series) -> pl.Series:
    places = forms.str.contains(";", literal=True).arg_true()
    if not len(places):
        return forms
    plain = [_IN_FORM.sub(lambda m: _character(m[1]) or m[0], f) for f in forms.gather(places)]
    return forms.clone().scatter(places, plain)


def unescape_text(text: Bytes) -> tuple[Bytes, Ints, Ints]:
    """The plain text, where each reference ends in it, and the bytes saved up to there.

    An offset `at` of the plain text is `at + saved[searchsorted(ends, at, "right")]` in `text`.
    """
    written = text.tobytes()
    pieces, ends, saved, done = [], [], [0], 0
    for match in _IN_TEXT.finditer(written) if b"&" in written else ():
        if character := _character(match[1].decode()).encode():
            pieces += [written[done : match.start()], character]
            done = match.end()
            saved.append(saved[-1] + len(match[0]) - len(character))
            ends.append(done - saved[-1])
    plain = np.frombuffer(b"".join([*pieces, written[done:]]), np.uint8) if pieces else text
    return plain, np.array(ends, np.int32), np.array(saved, np.int32)


@functools.lru_cache(maxsize=4096)
def _character(name: str) -> str:
    """The one character that a name or a number stands for, or nothing."""
    meant = html.unescape(f"&{name};") if name[0] == "#" else html5.get(f"{name};", "")
    return meant if len(meant) == 1 else ""
