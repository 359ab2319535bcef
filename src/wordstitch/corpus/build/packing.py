"""Turning the input into shards that are ready to store, on threads or on a cluster."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
import polars as pl

from wordstitch.arrays import Bytes, Ints
from wordstitch.corpus.build.metadata import fields_table
from wordstitch.corpus.build.outline import Outline
from wordstitch.corpus.text_blocks import BLOCK_TOKENS, pack_blocks
from wordstitch.errors import OptionError
from wordstitch.numeric.ragged import bounds_of
from wordstitch.parallel.workers import Workers
from wordstitch.readers.portions import Portion
from wordstitch.readers.reading import Reading
from wordstitch.text.cleaning.passages import Changes, Cleaned, clean_passages
from wordstitch.text.passage import NO_HEAD, Break, Passage
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.text.tokens import encode_passages


@dataclass(frozen=True)
class PackedTokens:
    """Tokens ready to store. `named` maps a column to its ids and the names that they index."""

    named: dict[str, tuple[Ints, pl.Series]]
    capitals: Bytes
    heads: Ints | None
    text: Bytes
    block_bytes: Ints
    block_tokens: Ints


class PackedShard(NamedTuple):
    tokens: PackedTokens
    outline: Outline
    cleaned: Changes
    open_hyphens: pl.DataFrame | None


def pack_shard(passages: list[Passage], tokenizer: Tokenizer, cleans: bool) -> PackedShard:
    """All that a worker can do towards storing a batch."""
    if tokenizer.options.lemmas and passages[0].annotation is None:
        raise OptionError("--lemmas needs CoNLL-U input, other annotated text, or --parser.")
    cleaned = clean_passages(passages, tokenizer.options) if cleans else Cleaned(passages)
    shard = cleaned.verbatim(encode_passages(cleaned.passages, tokenizer))
    named = {"tokens": (shard.ids, shard.types)}
    for column, values in shard.labels.items():
        if len(names := values.drop_nulls().unique()):
            ids = values.replace_strict(names, np.arange(len(names)), default=-1)
            named[column] = ids.to_numpy(), names
    has_heads = shard.heads is not None and (shard.heads != NO_HEAD).any()
    length = len(shard.ids)
    outline = Outline(
        np.append(np.flatnonzero(shard.breaks >= Break.SENTENCE.value), length),
        np.append(np.flatnonzero(shard.breaks >= Break.PARAGRAPH.value), length),
        np.append(shard.document_starts, length),
        fields_table([opener.fields or {} for opener in shard.openers]),
        np.array([opener.divisible for opener in shard.openers], bool),
    )
    packed = PackedTokens(
        named,
        shard.capitals,
        shard.heads if has_heads else None,
        *packed_text(shard.text, shard.starts, shard.ends),
    )
    return PackedShard(packed, outline, *cleaned.account(shard, tokenizer))


def packed_text(text: Bytes, starts: Ints, ends: Ints) -> tuple[Bytes, Ints, Ints]:
    """The blocks in a row, and their bounds in bytes and in tokens."""
    blocks = pack_blocks(text, starts, ends)
    return (
        np.frombuffer(b"".join(blocks), np.uint8),
        np.cumsum([0, *map(len, blocks)]),
        np.append(np.arange(0, len(starts), BLOCK_TOKENS), len(starts)),
    )


def packed_shards(reading: Reading, workers: Workers) -> Iterator[PackedShard]:
    """The whole input in order. A cluster's workers read for themselves the files that they see."""
    cleans, remote = not reading.options.no_clean, workers.remote()
    pack = partial(pack_shard, tokenizer=reading.tokenizer, cleans=cleans)

    def can_send(portion: Portion) -> bool:
        if not (workers.cluster and portion.files) or reading.tokenizer.options.parser:
            return False
        return workers.cluster.all_see([file.path for file in portion.files])

    for are_sent, portions in groupby(reading.portions(), can_send):
        if are_sent:
            for shards, done in remote.stream(_pack_portion, map(reading.elsewhere, portions)):
                reading.take_account_of(done)
                yield from shards
        else:
            batches = chain.from_iterable(reading.batches_of(one, cleans) for one in portions)
            yield from remote.stream(pack, batches)


def _pack_portion(task: tuple[Reading, Portion]) -> tuple[list[PackedShard], Reading]:
    reading, portion = task
    cleans = not reading.options.no_clean
    shards = (pack_shard(b, reading.tokenizer, cleans) for b in reading.batches_of(portion, cleans))
    alike = groupby(shards, lambda shard: ([*shard.tokens.named], shard.tokens.heads is None))
    return [_merged(list(run)) for _, run in alike], reading


def _merged(shards: list[PackedShard]) -> PackedShard:
    """One shard of several that have the same columns, in which each name occurs once."""
    parts = [shard.tokens for shard in shards]
    starts = bounds_of(np.array([shard.outline.length for shard in shards]))[:-1].tolist()
    heads = [part.heads for part in parts if part.heads is not None]
    tokens = PackedTokens(
        {name: _merged_column([part.named[name] for part in parts]) for name in parts[0].named},
        np.concatenate([part.capitals for part in parts]),
        np.concatenate(heads) if heads else None,
        np.concatenate([part.text for part in parts]),
        bounds_of(np.concatenate([np.diff(part.block_bytes) for part in parts])),
        bounds_of(np.concatenate([np.diff(part.block_tokens) for part in parts])),
    )
    cleaned = Changes()
    for shard in shards:
        cleaned.extend(shard.cleaned)
    hyphens = [
        shard.open_hyphens.with_columns(pl.col("position") + start)
        for shard, start in zip(shards, starts, strict=True)
        if shard.open_hyphens is not None and len(shard.open_hyphens)
    ]
    outline = shards[0].outline.followed_by(*(shard.outline for shard in shards[1:]))
    return PackedShard(tokens, outline, cleaned, pl.concat(hyphens) if hyphens else None)


def _merged_column(pieces: list[tuple[Ints, pl.Series]]) -> tuple[Ints, pl.Series]:
    names = pl.concat([own.alias("") for _, own in pieces]).unique()
    kind = pl.Enum(names)
    numbers = (own.cast(kind).to_physical().to_numpy().astype(np.int32) for _, own in pieces)
    ids = [
        np.append(new, np.int32(-1)).take(old)
        for new, (old, _) in zip(numbers, pieces, strict=True)
    ]
    return np.concatenate(ids), names
