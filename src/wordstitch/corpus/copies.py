"""Copies and near copies of documents.

One-permutation MinHash over runs of three tokens proposes a few earlier documents for each one,
and the tokens themselves decide. So the time is linear in the tokens and in the documents.
"""

from functools import partial

import numpy as np
import polars as pl

from wordstitch.arrays import Array, Bools, Bytes, Ints, read_only
from wordstitch.parallel.kernel import kernel
from wordstitch.parallel.workers import Workers, balanced_slices

TOKENS_PER_EDIT = 10
LONGEST_ALIGNED = 5000
_CONTAINED_RUN = 16  # Tokens. Formulaic texts share shorter runs without being related.
SHORTEST_PIECE = 10  # Tokens. A novel's every "Yes." is no copy of its first.
_BINS = 24  # Each pair is a band. One more column holds a hash of the whole document.
_LONG_BINS = 6  # A band each, of runs of 16: formulaic texts all have the same runs of three.
_LEAST_AGREEING = 6
_RUN_CELLS = 1 << 17
_SHARD_TOKENS = 1 << 21
_EMPTY = 0xFFFFFFFF
_MIX = np.uint64(0x9E3779B97F4A7C15)


def find_copies(
    tokens: Ints, words: pl.Series, documents: Ints, are_pieces: Bools, workers: Workers
) -> Ints:
    """(n_docs,) for each document the first of its group of copies, which may be itself.

    A document is only compared with the firsts of groups, so later text never changes a group.
    A short one is not compared if it is among those that `are_pieces` of a longer text.
    """
    documents = documents.astype(np.int64)
    compared = ~are_pieces | (np.diff(documents) >= SHORTEST_PIECE)
    codes = hash_words(words)
    tokens, shards = read_only(tokens), balanced_slices(documents, _SHARD_TOKENS)
    sign = partial(_signatures, tokens, codes, documents)
    (signatures,) = workers.remote().join(sign, shards, len(compared))
    tables = workers.memory.empty((_BINS // 2 + 1 + _LONG_BINS, 2 * len(compared) + 1), np.int32)
    tables.fill(-1)
    firsts = np.arange(len(compared))
    (slots, proposed), room = np.empty((2, len(tables)), np.int64), np.empty(_RUN_CELLS, np.int32)
    _group(tokens, codes, documents, compared, signatures, tables, slots, proposed, room, firsts)
    return firsts


def hash_words(words: pl.Series) -> Array:
    """Return (n_words,) uint64 hashes of spellings, which unlike ids stay as a corpus grows."""
    spellings = (words + "\0").str.join("").cast(pl.Binary).item()
    codes = np.empty(len(words), np.uint64)
    _hash_words(np.frombuffer(spellings, np.uint8), words.str.len_bytes().to_numpy(), codes)
    return codes


def is_revision(first: Ints, second: Ints, codes: Array) -> bool:
    """Whether one token sequence is a near copy of the other, or that with passages added.

    `codes` is the `hash_words` of the vocabulary. Even a short text may differ by one token.
    """
    shorter, longer = sorted((first, second), key=len)
    scratch = np.empty(_RUN_CELLS, np.int32)
    if _is_copy(shorter, longer, codes, scratch):
        return True
    if len(shorter) > 2 and within_edits(shorter, longer, 1, scratch):
        return True
    length = min(_CONTAINED_RUN, len(shorter))
    runs, other_runs = (_hash_runs(codes[tokens], length) for tokens in (shorter, longer))
    return len(shorter) > 2 and 3 * int(np.isin(runs, other_runs).sum()) >= 2 * len(runs)


def _hash_runs(codes: Array, length: int) -> Array:
    hashes = np.zeros(len(codes) - length + 1, np.uint64)
    for offset in range(length):
        hashes = hashes * _MIX + codes[offset : offset + len(hashes)]
    return hashes


def _signatures(tokens: Ints, codes: Array, documents: Ints, shard: slice) -> list[Array]:
    signatures = np.empty((shard.stop - shard.start, _BINS + 1 + _LONG_BINS), np.uint32)
    _sign(tokens, codes, documents[shard.start :], signatures)
    return [signatures]


@kernel
def _mixed(code: np.uint64) -> np.uint64:
    code = (code ^ (code >> np.uint64(32))) * _MIX
    return code ^ (code >> np.uint64(29))


@kernel
def _hash_words(spellings: Bytes, lengths: Ints, codes: Array) -> None:
    at = 0
    for word in range(len(lengths)):
        code = _MIX
        for _ in range(lengths[word] + 1):
            code = _mixed(code + np.uint64(spellings[at]))
            at += 1
        codes[word] = code


@kernel
def _sign(tokens: Ints, codes: Array, documents: Ints, signatures: Array) -> None:
    for document in range(len(signatures)):
        signature = signatures[document]
        for column in range(len(signature)):
            signature[column] = _EMPTY
        first = second = whole = window = np.uint64(0)
        for at in range(documents[document], documents[document + 1]):
            third = codes[tokens[at]]
            code = _mixed(first * np.uint64(9) + second * np.uint64(3) + third)
            cell = (code >> np.uint64(32)) * np.uint64(_BINS) >> np.uint64(32)
            signature[cell] = min(signature[cell], np.uint32(code))
            window = (window << np.uint64(4)) + third
            long = _mixed(window)
            drawn = (long >> np.uint64(32)) * np.uint64(_LONG_BINS) >> np.uint64(32)
            place = _BINS + 1 + np.int64(drawn)
            signature[place] = min(signature[place], np.uint32(long))
            first, second, whole = second, third, whole * _MIX + code
        signature[_BINS] = np.uint32(whole >> np.uint64(32))


@kernel
def _group(
    tokens: Ints,
    codes: Array,
    documents: Ints,
    compared: Bools,
    signatures: Array,
    tables: Ints,
    slots: Ints,
    proposed: Ints,
    room: Ints,
    firsts: Ints,
) -> None:
    """`tables` has a hash table per band, from its values to the first document that had them."""
    size = tables.shape[1]
    for document in range(len(signatures)):
        if not compared[document]:
            continue
        own = signatures[document]
        for band in range(len(tables)):
            one, two = min(2 * band, _BINS // 2 + band), min(2 * band + 1, _BINS // 2 + band)
            code = _mixed(np.uint64(own[one]) << np.uint64(32) | np.uint64(own[two]))
            slot = np.int64(code % np.uint64(size))
            while tables[band, slot] >= 0:
                other = tables[band, slot]
                if signatures[other, one] == own[one] and signatures[other, two] == own[two]:
                    break
                slot = slot + 1 if slot + 1 < size else np.int64(0)
            slots[band], proposed[band] = slot, tables[band, slot]
        text = tokens[documents[document] : documents[document + 1]]
        for band in range(len(tables)):
            other = proposed[band]
            is_new = 0 <= other < firsts[document]
            for earlier in range(band):
                is_new &= proposed[earlier] != other
            if is_new and _agree(own, signatures[other]):
                original = tokens[documents[other] : documents[other + 1]]
                if _is_copy(text, original, codes, room):
                    firsts[document] = other
        if firsts[document] == document:
            for band in range(len(tables)):
                if proposed[band] < 0:
                    tables[band, slots[band]] = document


@kernel
def _agree(first: Array, second: Array) -> bool:
    """Whether enough of the bins that either fills are equal to be worth reading the tokens."""
    filled = equal = 0
    for column in range(_BINS):
        if first[column] != _EMPTY or second[column] != _EMPTY:
            filled += 1
            equal += first[column] == second[column]
    return equal * _BINS >= _LEAST_AGREEING * filled


@kernel
def _is_copy(first: Ints, second: Ints, codes: Array, room: Ints) -> bool:
    longer = max(len(first), len(second))
    edits = longer // TOKENS_PER_EDIT
    if abs(len(first) - len(second)) > edits:
        return False
    if longer <= LONGEST_ALIGNED:
        return within_edits(first, second, edits, room)
    # Aligning takes time as the square of the edits, so long documents compare runs of tokens.
    return _share_runs(first, second, codes, room)


@kernel
def _share_runs(first: Ints, second: Ints, codes: Array, surplus: Ints) -> bool:
    """Whether two thirds of the runs of eight tokens are shared, in a sample chosen by hash."""
    rate = np.uint64(len(first) // LONGEST_ALIGNED + 1)
    for cell in range(_RUN_CELLS):
        surplus[cell] = 0
    sampled = 0
    for tokens, sign in ((first, 1), (second, -1)):
        window = np.uint64(0)
        for token in tokens:
            window = (window << np.uint64(8)) + codes[token]  # The ninth token back shifts out.
            code = _mixed(window)
            if (code >> np.uint64(32)) % rate == 0:
                surplus[code % np.uint64(_RUN_CELLS)] += sign
                sampled += 1
    unshared = 0
    for cell in range(_RUN_CELLS):
        unshared += abs(int(surplus[cell]))
    return 3 * unshared <= sampled


@kernel
def within_edits(first: Ints, second: Ints, most: int, reach: Ints) -> bool:
    """Whether the Levenshtein distance is at most `most`, by Ukkonen's furthest diagonals.

    `reach` is room for 2 * `most` + 3 numbers.
    """
    middle, goal = most + 1, len(second) - len(first)
    for diagonal in range(2 * most + 3):
        reach[diagonal] = -2
    reach[middle] = -1
    for edits in range(most + 1):
        lowest = max(-edits, -len(first))
        below = reach[middle + lowest - 1]
        for diagonal in range(lowest, min(edits, len(second)) + 1):
            here = reach[middle + diagonal]
            row = max(here + 1, below, reach[middle + diagonal + 1] + 1)
            last = min(len(first), len(second) - diagonal)
            row = min(row, last)
            while row < last and first[row] == second[row + diagonal]:
                row += 1
            if diagonal == goal and row == len(first):
                return True
            below, reach[middle + diagonal] = here, row
    return False
