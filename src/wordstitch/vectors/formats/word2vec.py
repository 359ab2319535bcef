"""Reading vectors that another tool wrote: word2vec as text or binary, fastText `.vec`, GloVe."""

import io
from collections.abc import Iterator
from itertools import chain, count, islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl
from xopen import xopen

from wordstitch.arrays import Floats
from wordstitch.corpus.vocabulary import OOV, Vocabulary
from wordstitch.errors import InputError, warn
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.vectors.space import Space

_LONGEST_LINE = 1 << 20  # In bytes; so a file of another kind is not read whole as one line.
_REMEDY = "Give a wordstitch model, or vectors in word2vec's text or binary format."

Entries = Iterator[tuple[bytes, Floats]]


def read_word2vec(path: Path, tokenizer: Tokenizer | None = None, most: int | None = None) -> Space:
    """The first `most` words, as `tokenizer` spells them. SWELL's `<OOV>` row is for all others.

    Files list common words first, so the first of several spellings of a word is kept.
    """
    try:
        with xopen(path, "rb", threads=0) as file:
            entries = list(islice(_entries(file, path), most and most + 1))
    except (OSError, EOFError) as error:
        cause = getattr(error, "strerror", None) or "it is truncated or damaged"
        raise InputError(f"Cannot read {path}: {cause}.") from error
    if not entries:
        raise InputError(f"{path} holds no vectors. {_REMEDY}")
    if most and len(entries) > most:
        entries.pop()
        warn(f"Only the first {most:,} words of {path} are read; others go by spelling.")
    # The original tool cuts long words in the middle of a character.
    words = pl.Series("word", [word.decode(errors="replace") for word, _ in entries])
    oov = None if tokenizer or OOV not in words else entries[words.index_of(OOV) or 0][1]
    words = tokenizer.normalise(words) if tokenizer else words
    firsts = (words.is_first_distinct() & ((words != OOV) | (oov is None))).arg_true()
    if firsts.is_empty():
        raise InputError(f"{path} holds no vectors. {_REMEDY}")
    vectors = np.stack([entries[row][1] for row in firsts])
    if not np.isfinite(vectors).all():
        word = words[firsts[int(np.isfinite(vectors).all(axis=1).argmin())]]
        raise InputError(f"{path}: the vector of {word!r} is not finite. Remove or mend it.")
    return Space(Vocabulary(words.gather(firsts), np.zeros(len(firsts), np.int64)), vectors, oov)


def _entries(file: BinaryIO, path: Path) -> Entries:
    first = file.readline(_LONGEST_LINE).removeprefix(b"\xef\xbb\xbf")
    lines = iter(lambda: file.readline(_LONGEST_LINE), b"")
    cells = first.split()
    if len(cells) != 2 or not all(cell.isdigit() for cell in cells):
        yield from _text(chain([first], lines), len(cells) - 1, 1, path)
        return
    promised, dim = map(int, cells)
    second = file.readline(_LONGEST_LINE)
    is_text = _text_entry(second, dim) is not None
    rest = _text(chain([second], lines), dim, 2, path) if is_text else _binary(second, file, dim)
    found = 0
    for entry in islice(rest, promised):
        found += 1
        yield entry
    if found < promised:
        raise InputError(
            f"{path} is truncated or damaged: it promises {promised:,} words and holds {found:,}. "
            "Fetch or write it again."
        )


def _text(lines: Iterator[bytes], dim: int, first_number: int, path: Path) -> Entries:
    for number, line in zip(count(first_number), lines):
        if entry := _text_entry(line, dim):
            yield entry
        elif line.strip():
            raise InputError(f"{path}, line {number}: expected a word and its numbers. {_REMEDY}")


def _text_entry(line: bytes, dim: int) -> tuple[bytes, Floats] | None:
    cells = line.rsplit(None, max(dim, 0))
    try:
        return (cells[0], np.array(cells[1:], np.float32)) if len(cells) == dim + 1 > 1 else None
    except ValueError:
        return None


def _binary(start: bytes, file: BinaryIO, dim: int) -> Entries:
    data, at = start, 0
    while dim:
        space = data.find(b" ", at)
        end = space + 1 + 4 * dim
        if space >= 0 and end <= len(data):
            yield data[at:space].lstrip(b"\n"), np.frombuffer(data[space + 1 : end], "<f4")
            at = end
        elif len(data) - at > _LONGEST_LINE:
            return
        elif more := file.read(16 * io.DEFAULT_BUFFER_SIZE):
            data, at = data[at:] + more, 0
        else:
            return
