"""Where the words are: of one type, of many at once, or a sample of each."""

import itertools
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NoReturn

import numpy as np

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.numeric.ragged import bounds_of, group_by_key, ranges
from wordstitch.parallel.workers import Share, balanced_slices, even_slices, in_turn
from wordstitch.store.part import Part

POSITIONS, DOCUMENT_COUNTS = "positions", "document_counts"
"""The optional files of a corpus part that hold its index."""
_SHARD_TOKENS = 1 << 21
_SCANNED_SHARE = 0.05  # Types with more of the tokens are found sooner by a scan than by sorting.
_SCANS_BEFORE_INDEXING = 60  # About what indexing every type costs.
_MOST_INDEXED = 1 << 27  # Tokens. The index then takes half a gigabyte.
_BATCH_POSITIONS = 1 << 25
_LOTS = 1_000_003  # A prime, so that the lots do not repeat in step with the text.


class Index:
    """The positions of the types in (n_tokens,) `tokens`, which have (n_types,) `counts`.

    If their `part` has no stored index, the tokens are scanned; and sorted once asked often.
    """

    def __init__(self, tokens: Ints, counts: Ints, part: Part | None = None) -> None:
        self._tokens, self._counts = tokens, counts
        self._part = part if part and POSITIONS in part else None
        self._searches = itertools.count()

    def positions(self, type_id: int) -> Ints:
        """(n_uses,) int64, in order."""
        if not self._is_sorted():
            return self._scan(lambda tokens: tokens == type_id, _SHARD_TOKENS)
        bounds, positions = self._whole
        found = positions[bounds[type_id] : bounds[type_id + 1]].astype(np.int64)
        self._check(found, lambda tokens: tokens == type_id)
        return found

    def positions_of(self, type_ids: Ints) -> Ints:
        """The positions of any of some distinct types, in order."""
        if len(type_ids) < 2:
            return self.positions(type_ids[0]) if len(type_ids) else np.empty(0, np.int64)
        is_wanted = np.zeros(len(self._counts), bool)
        is_wanted[type_ids] = True
        is_common = self._counts[type_ids].sum() > _SCANNED_SHARE * len(self._tokens)
        if is_common or not self._is_sorted():
            return self._scan(is_wanted.take, _SHARD_TOKENS)
        bounds, positions = self._whole
        found = positions[ranges(bounds[type_ids], bounds[type_ids + 1])[1]]
        found.sort()
        self._check(found, is_wanted.take)
        return found.astype(np.int64)

    def _is_sorted(self) -> bool:
        return bool(self._part) or (
            next(self._searches) >= _SCANS_BEFORE_INDEXING and len(self._tokens) <= _MOST_INDEXED
        )

    def _check(self, found: Ints, is_right: Callable[[Ints], Bools]) -> None:
        """The two ends tell cheaply if a stretch of the stored index is lost."""
        if not self._part or not len(found):
            return
        first, last = int(found[0]), int(found[-1])
        is_inside = first + len(found) - 1 <= last < len(self._tokens)
        if not is_inside or not is_right(self._tokens.take((first, last))).all():
            self._raise_damaged()

    def _check_ends(self, ends: Ints, sizes: Ints, is_right: Callable[[Ints], Bools]) -> None:
        """`ends` are (2, n) the first and last positions of stretches of those `sizes`."""
        first, last = ends.astype(np.int64)
        is_inside = ends.max(initial=0) < len(self._tokens) and (last - first >= sizes - 1).all()
        if not is_inside or not is_right(self._tokens[ends]).all():
            self._raise_damaged()

    def _raise_damaged(self) -> NoReturn:
        assert self._part
        self._part.verify()
        raise self._part.damaged(f"{POSITIONS}.npy")

    def each(self, type_ids: Ints, share: Share = in_turn) -> Iterator[Ints]:
        """Yield the positions of each of some distinct types, holding one batch at a time."""
        if self._part and len(type_ids) > 1:
            bounds, positions = self._whole
            starts, stops = bounds[type_ids], bounds[type_ids + 1]
            seen = np.flatnonzero(stops > starts)
            ends = positions[np.array([starts[seen], stops[seen] - 1])]
            self._check_ends(ends, (stops - starts)[seen], lambda tokens: tokens == type_ids[seen])
            for start, stop in zip(starts.tolist(), stops.tolist(), strict=True):
                yield positions[start:stop].astype(np.int64)
            return
        if len(type_ids) < 2:
            yield from map(self.positions, type_ids.tolist())
            return
        counts = self._counts
        for batch in balanced_slices(bounds_of(counts[type_ids]), _BATCH_POSITIONS):
            is_wanted = np.zeros(len(counts), bool)
            is_wanted[type_ids[batch]] = True
            yield from self._by_type(
                self._scan(is_wanted.take, _SHARD_TOKENS, share), type_ids[batch]
            )

    def sample(self, type_ids: Ints, about: int) -> list[Ints]:
        """For each type about that many of its positions, whichever others are asked for."""
        rates = np.zeros(len(self._counts), np.float32)
        rates[type_ids] = about / self._counts[type_ids]
        lots = self._lots
        if self._part and self._counts[type_ids].sum() <= _SCANNED_SHARE * len(self._tokens):
            found = zip(self.each(type_ids), rates[type_ids], strict=True)
            return [at[lots[at % _LOTS] < rate] for at, rate in found]
        drawn = self._scan(lambda tokens: lots[: len(tokens)] < rates.take(tokens), _LOTS)
        return self._by_type(drawn, type_ids)

    @cached_property
    def _lots(self) -> Floats:
        return np.random.default_rng(0).random(min(_LOTS, len(self._tokens)), np.float32)

    @cached_property
    def _whole(self) -> tuple[Ints, Ints]:
        if self._part:
            return bounds_of(self._counts), self._part.array(POSITIONS)
        return group_by_key(self._tokens, len(self._counts))

    def _scan(self, test: Callable[[Ints], Bools], size: int, share: Share = in_turn) -> Ints:
        shards = even_slices(len(self._tokens), size)
        return np.concatenate(
            share(lambda at: np.flatnonzero(test(self._tokens[at])) + at.start, shards)
        )

    def _by_type(self, positions: Ints, type_ids: Ints) -> list[Ints]:
        bounds, order = group_by_key(self._tokens[positions], len(self._counts))
        positions = positions[order]
        return [positions[bounds[one] : bounds[one + 1]] for one in type_ids.tolist()]
