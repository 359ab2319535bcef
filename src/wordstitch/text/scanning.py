"""Finding the tokens of UTF-8 text, as byte spans, and numbering the distinct ones."""

import numpy as np
import polars as pl

from wordstitch.arrays import Bytes, Ints
from wordstitch.errors import import_extra
from wordstitch.parallel.instructions import eight_bytes
from wordstitch.parallel.kernel import kernel
from wordstitch.text.characters import character_tables
from wordstitch.text.entities import unescape_text
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.text.word_breaks import scan

NO_GAP, SPACE_GAP, LINE_GAP, BLANK_LINE_GAP = range(4)
_TOKENS_PER_FORM = 8  # In a batch of most languages, at least.
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_MIX = np.uint64(0x9E3779B97F4A7C15)


def find_tokens(text: Bytes, tokenizer: Tokenizer) -> tuple[Ints, Ints]:
    """The start and end of every token."""
    if tokenizer.version == 1 or tokenizer.options.pretokenized:
        return _spans(text, tokenizer)
    plain, entity_ends, saved = unescape_text(text)
    starts, ends = _spans(plain, tokenizer)
    if len(entity_ends):
        for offsets in (starts, ends):
            places = np.searchsorted(offsets, entity_ends)
            offsets += np.repeat(saved, np.diff(places, prepend=0, append=len(offsets)))
    return starts, ends


def number_forms(text: Bytes, starts: Ints, ends: Ints) -> tuple[Ints, pl.Series]:
    """An id for each token, in order of first use, and the written form of each id."""
    padded = np.concatenate([text, np.zeros(16, np.uint8)])
    ids, joined = np.empty(len(starts), np.int32), np.empty(len(padded) + len(starts), np.uint8)
    # A table that fits in the cache is nearly always enough.
    for most in (len(starts) // _TOKENS_PER_FORM + 1000, len(starts)):
        slots = np.zeros(2 << most.bit_length(), np.int32)
        keys, spans = np.empty((most + 1, 2), np.uint64), np.empty((most + 1, 2), np.int32)
        if (size := _intern(padded, starts, ends, slots, keys, spans, ids, joined)) >= 0:
            break
    forms = pl.Series([joined[:size].tobytes().decode()]).str.split("\0").explode()
    return ids, forms.head(-1)


def _spans(text: Bytes, tokenizer: Tokenizer) -> tuple[Ints, Ints]:
    options, version = tokenizer.options, tokenizer.version
    if options.tokenizer == "icu":
        return _icu_tokens(text)
    starts, ends = np.empty((2, len(text)), np.int32)
    classes, traits = character_tables(version, options.word_chars)
    splits = options.apostrophes == "split"
    found = scan(text, classes, traits, version, options.pretokenized, splits, starts, ends)
    return starts[:found].copy(), ends[:found].copy()


def _icu_tokens(text: Bytes) -> tuple[Ints, Ints]:
    breaker = import_extra("icu4py.breakers", "icu").WordBreaker(text.tobytes().decode(), "und")
    pieces = pl.Series(list(breaker), dtype=pl.String)
    lengths = pieces.str.len_bytes().to_numpy().astype(np.int32)
    ends = np.cumsum(lengths, dtype=np.int32)
    visible = pieces.str.contains(r"[^\s\p{Cc}\p{Cf}]").to_numpy()
    return (ends - lengths)[visible], ends[visible]


def gaps_before(text: Bytes, starts: Ints, ends: Ints, version: int) -> Bytes:
    """What lies before each token: nothing, a space, a line end or a blank line."""
    gaps = np.empty(len(starts), np.uint8)
    _find_gaps(text, starts, ends, version, gaps)
    return gaps


@kernel
def _find_gaps(text: Bytes, starts: Ints, ends: Ints, version: int, gaps: Bytes) -> None:
    for token in range(len(starts)):
        previous = ends[token - 1] if token else 0
        lines = 0
        for at in range(previous, starts[token]):
            lines += text[at] == 10 or (text[at] == 13 and text[at + 1] != 10)
            if text[at] >= 0xC2 and version > 1:
                if text[at] == 0xC2:  # U+0085, next line
                    lines += text[at + 1] == 0x85
                elif text[at] == 0xE2 and text[at + 1] == 0x80:  # U+2028, line; U+2029, paragraph
                    lines += (text[at + 2] == 0xA8) + 2 * (text[at + 2] == 0xA9)
        gaps[token] = SPACE_GAP + min(lines, 2) if starts[token] > previous else NO_GAP


@kernel
def _intern(
    text: Bytes,
    starts: Ints,
    ends: Ints,
    slots: Ints,
    keys: Ints,
    spans: Ints,
    ids: Ints,
    joined: Bytes,
) -> int:
    """Fill `ids`, and `joined` with each form and a zero byte; return its size, or -1 if full.

    `slots` hold an id plus 1, which is the row of the form's first use in `spans`, and of its first
    15 bytes and its length in `keys`.
    """
    last_slot, distinct, size = np.uint64(len(slots) - 1), 0, 0
    for token in range(len(starts)):
        start, length = starts[token], ends[token] - starts[token]
        head = eight_bytes(text, start) & _FIRST_BYTES[np.uint64(min(length, 8))]
        tail = eight_bytes(text, start + 8) & _FIRST_BYTES[np.uint64(min(max(length - 8, 0), 7))]
        tail |= np.uint64(length) << np.uint64(56)
        code = head * _MIX + tail
        for at in range(start + 15, start + length):
            code = code * _MIX + np.uint64(text[at])
        slot = ((code ^ code >> np.uint64(32)) * _MIX >> np.uint64(32)) & last_slot
        while slots[slot]:
            row = np.uint32(slots[slot])
            if keys[row, 0] == head and keys[row, 1] == tail:
                if length < 16:
                    break
                same = 15 if spans[row, 1] == length else length + 1
                while same < length and text[spans[row, 0] + same] == text[start + same]:
                    same += 1
                if same == length:
                    break
            slot = (slot + np.uint64(1)) & last_slot
        if not slots[slot]:
            distinct += 1
            if distinct == len(keys):
                return -1
            slots[slot], keys[distinct, 0], keys[distinct, 1] = distinct, head, tail
            spans[distinct, 0], spans[distinct, 1] = start, length
            for at in range(length):
                joined[size + at] = text[start + at]
            joined[size + length] = 0
            size += length + 1
        ids[token] = slots[slot] - 1
    return size
