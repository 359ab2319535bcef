"""64-bit keys for features, and a table to find them in.

Models store these keys, so the arithmetic here is a file format: it is the same on every machine,
and must never change.
"""

import numpy as np
import polars as pl

from wordstitch.arrays import Array, Bytes, Ints
from wordstitch.parallel.kernel import kernel

_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2 ** 64 over the golden ratio.
_FNV_BASIS, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
_HALF = np.uint64(32)


def string_keys(strings: pl.Series) -> Array:
    """(n,) uint64 FNV-1a hashes of the UTF-8 of (n,) strings."""
    text = np.frombuffer(strings.str.join("").cast(pl.Binary).item(), np.uint8)
    return _fnv(text, strings.str.len_bytes().to_numpy().astype(np.int64))


def template_keys(templates: list[tuple[Array, ...]]) -> Array:
    """(n_templates, n) uint64 keys, none of them 0, of each template's tuple of (n,) integers."""
    keys = np.empty((len(templates), len(templates[0][0])), np.uint64)
    for number, (row, parts) in enumerate(zip(keys, templates, strict=True)):
        row[:] = number + 1
        for part in parts:
            _mix_in(row, part if part.dtype == np.uint64 else part.astype(np.uint64))
    return keys


def key_table(keys: Array) -> Ints:
    """An open-addressing table over (n,) distinct keys: in each slot a key's place, or -1."""
    return _table(np.array(keys), np.full(4 << len(keys).bit_length(), -1, np.int32))


def find_keys(table: Ints, keys: Array, asked: Array) -> Ints:
    """The place of each of (...,) `asked` among the `keys` of a table; `len(keys)` if absent."""
    return _find(table, np.array(keys), asked.ravel()).reshape(asked.shape)


@kernel
def _fnv(text: Bytes, lengths: Ints) -> Array:
    keys, start = np.empty(len(lengths), np.uint64), 0
    for number in range(len(lengths)):
        key = _FNV_BASIS
        for at in range(start, start + lengths[number]):
            key = (key ^ np.uint64(text[at])) * _FNV_PRIME
        keys[number] = key
        start += lengths[number]
    return keys


@kernel
def _mix_in(keys: Array, part: Array) -> None:
    for at in range(len(keys)):
        key = (keys[at] * _ODD + part[at]) * _ODD
        keys[at] = (key ^ (key >> _HALF)) | (np.uint64(1) << np.uint64(63))


@kernel
def _table(keys: Array, table: Ints) -> Ints:
    mask = len(table) - 1
    for place in range(len(keys)):
        slot = np.int64(keys[place]) & mask
        while table[slot] >= 0:
            slot = (slot + 1) & mask
        table[slot] = place
    return table


@kernel
def _find(table: Ints, keys: Array, asked: Array) -> Ints:
    mask, places = len(table) - 1, np.empty(len(asked), np.int32)
    for at in range(len(asked)):
        slot = np.int64(asked[at]) & mask
        while table[slot] >= 0 and keys[table[slot]] != asked[at]:
            slot = (slot + 1) & mask
        places[at] = table[slot] if table[slot] >= 0 else len(keys)
    return places
