"""Grouping passages into the batches that become shards. Long documents are cut between tokens."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from wordstitch.errors import InputError
from wordstitch.readers.report import Report
from wordstitch.text.passage import Break, Passage
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.text.tokens import encode_passages

SHARD_CHARACTERS = 1 << 22
LONGEST_TOKEN = 1_000_000
_CHARACTERS_PER_READY_TOKEN = 16  # Ready tokens are Python strings, so their shards are smaller.
_CHARACTERS_PER_PASSAGE = 40


def batches(
    passages: Iterable[Passage], tokenizer: Tokenizer, report: Report
) -> Iterator[list[Passage]]:
    """Each batch holds one kind of passage: raw text, plain tokens or annotated tokens."""
    batch: list[Passage] = []
    size = fields_size = 0
    for passage in _resized(passages, tokenizer):
        is_rest = passage.tokens is None and passage.opens is not Break.DOCUMENT
        is_full = max(size, fields_size) >= SHARD_CHARACTERS
        if batch and (is_full or is_rest or _kind(passage) != _kind(batch[0])):
            yield _checked(batch, report)
            batch, size, fields_size = [], 0, 0
        batch.append(passage)
        if passage.fields:
            fields_size += sum(map(len, passage.fields.values()))
        size += _CHARACTERS_PER_PASSAGE + len(passage.text)
        size += _CHARACTERS_PER_READY_TOKEN * len(passage.tokens or ())
    if batch:
        yield _checked(batch, report)


def _kind(passage: Passage) -> tuple[bool, bool]:
    return passage.tokens is None, passage.annotation is None


def _checked(batch: list[Passage], report: Report) -> list[Passage]:
    if batch[0].tokens is None or batch[0].annotation is not None:
        return batch
    tokens = spaced = 0
    for passage in batch:
        given = passage.tokens or []
        passage.tokens = [token for token in given if token.strip() and "\0" not in token]
        if len(passage.tokens) < len(given):
            dropped = len(given) - len(passage.tokens)
            report.skipped.add("tokens that are blank or hold NUL", passage.place, count=dropped)
        tokens += len(passage.tokens)
        spaced += sum(" " in token.strip() for token in passage.tokens)
    if 2 * spaced > tokens:
        example = next(word for one in batch for word in one.tokens or () if " " in word.strip())
        raise InputError(
            f"These tokens look like sentences, such as {example[:60]!r}. Give each text as a "
            "plain string, or as a list of its words."
        )
    return batch


def _resized(passages: Iterable[Passage], tokenizer: Tokenizer) -> Iterator[Passage]:
    """Join the pieces that a reader cut anywhere, and cut again where no token is harmed."""
    held: Passage | None = None
    pieces: list[str] = []
    size = 0
    for passage in passages:
        if passage.opens is not Break.NONE:
            if held:
                held.text = "".join(pieces)
                yield held
            held, pieces, size = passage, [], 0
        pieces.append(passage.text)
        size += len(passage.text)
        if held and size > SHARD_CHARACTERS + LONGEST_TOKEN:
            text, start = "".join(pieces), 0
            while len(text) - start > SHARD_CHARACTERS + LONGEST_TOKEN:
                stop, opens = _next_cut(text, start + SHARD_CHARACTERS, tokenizer, held.place)
                yield replace(held, text=text[start:stop])
                held, start = Passage(opens, place=held.place), stop
            pieces, size = [text[start:]], len(text) - start
    if held:
        held.text = "".join(pieces)
        yield held


def _next_cut(text: str, near: int, tokenizer: Tokenizer, place: str) -> tuple[int, Break]:
    """A token's start soon after `near`, at the largest unit that starts there."""
    for reach in (LONGEST_TOKEN // 64, LONGEST_TOKEN):
        sample = Passage(Break.NONE, text[near : near + reach], place=place)
        shard = encode_passages([sample], tokenizer)
        # The tokens at the sample's edges may be fragments.
        inner = shard.breaks[3:-3]
        if inner.any() or (len(inner) and reach == LONGEST_TOKEN):
            token = 3 + int(np.argmax(inner))
            before = shard.text[: shard.starts[token]].tobytes().decode()
            return near + len(before), Break(shard.breaks[token])
    raise InputError(
        f"{place} has about {LONGEST_TOKEN:,} characters in a row with no break between words, "
        "which is past the limit. Check that it is text."
    )
