"""`Periods`: the periods or groups that are compared, and the independent units in them."""

import hashlib
import re
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from typing import Self

import numpy as np
import polars as pl

from wordstitch.arrays import Bools, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.corpus.units import STRONG_NESTING, compute_nesting, unit_codes
from wordstitch.errors import counted, some, warn
from wordstitch.numeric.ragged import group_by_key, ranges, runs

LEAST_DOCUMENTS = 5
"""On each side of a test, in sampling units. Five against five have 252 permutations."""


@dataclass(frozen=True)
class Periods:
    """Periods in order of time or, with `field`, groups. Only periods may share documents.

    A test counts *cells*: the documents of one `unit`, such as an author, in one period. `copies`
    is how many documents were left out as copies.
    """

    corpus: Corpus
    names: list[str]
    members: list[Ints]
    field: str | None = None
    unit: str | None = None
    copies: int = 0

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def key(self) -> bytes:
        """Equal for periods of the same documents."""
        arrays = [np.array([len(self), *map(len, self.members)]), *self.members]
        return hashlib.sha256(np.concatenate(arrays).astype(np.int64).data).digest()

    @property
    def is_ordered(self) -> bool:
        """Whether there is a before and an after, as there also is for two groups."""
        return self.field is None or len(self) == 2

    @cached_property
    def homes(self) -> Ints:
        """For each document the last period that holds it, or -1."""
        homes = np.full(len(self.corpus.documents) - 1, -1, np.int32)
        for period, documents in enumerate(self.members):
            homes[documents] = period
        return homes

    def side(self, split: int) -> Bools:
        """(n_periods,) the later side of a split: that period and all after it, or that group."""
        numbers = np.arange(len(self))
        return numbers >= split if self.is_ordered else numbers == split

    def later(self, values: Ints) -> Ints:
        """(n_periods,) for each split, the total of (n_periods,) values on its later side."""
        return values[::-1].cumsum()[::-1] if self.is_ordered else values

    @cached_property
    def units(self) -> Ints:
        """(n_docs,) the unit of each."""
        return unit_codes(self.corpus, self.unit) if self.unit else np.arange(len(self.homes))

    @cached_property
    def cell_documents(self) -> Ints:
        """(n_cells,) the first document of each, in order."""
        used = np.flatnonzero(self.homes >= 0)
        return np.sort(used[np.unique(self._cell_keys[used], return_index=True)[1]])

    @cached_property
    def cells(self) -> Ints:
        """(n_docs,) the cell of each, or -1."""
        keys = self._cell_keys[self.cell_documents]
        order = np.argsort(keys)
        places = np.searchsorted(keys[order], self._cell_keys).clip(max=len(keys) - 1)
        return np.where(self.homes >= 0, order[places], -1).astype(np.int32)

    @cached_property
    def cell_homes(self) -> Ints:
        return self.homes[self.cell_documents]

    @cached_property
    def cell_units(self) -> Ints:
        return self.units[self.cell_documents]

    @cached_property
    def cell_lengths(self) -> Ints:
        return np.bincount(self.cells + 1, self.lengths)[1:].astype(np.int64)

    @cached_property
    def _cell_keys(self) -> Ints:
        return self.units * len(self) + self.homes

    def count_units(self, cells: Ints | slice = slice(None)) -> int:
        """How many units some distinct cells belong to; all, by default."""
        units = self.cell_units[cells]
        return int(np.count_nonzero(np.bincount(units))) if self.unit else len(units)

    def smaller_sides(self, cells: Ints | slice = slice(None)) -> Ints:
        """(n_periods,) for each split, the units of some cells on its side that has fewer."""
        homes, tally = self.cell_homes[cells], partial(np.bincount, minlength=len(self))
        later = self.later(tally(homes))
        if not self.unit or not len(homes):
            return np.minimum(later, len(homes) - later)
        units = self.cell_units[cells]
        order = np.lexsort((homes, units))
        starts, lengths = runs(units[order])
        firsts, lasts = homes[order][starts], homes[order][starts + lengths - 1]
        if self.is_ordered:
            return np.minimum(self.later(tally(lasts)), len(starts) - self.later(tally(firsts)))
        return np.minimum(later, len(starts) - tally(firsts[lengths == 1]))

    def described(self, units: int) -> str:
        """`33 authors`, `1 document`."""
        noun = self.unit or "document"
        is_plain = re.fullmatch("[a-z]{3,}[a-rtw]", noun)
        return counted(units, noun) if is_plain else f"{units:,} values of {noun}"

    @cached_property
    def lengths(self) -> Ints:
        """The tokens of each document."""
        return np.diff(self.corpus.documents)

    @cached_property
    def sizes(self) -> Ints:
        """The tokens of each period."""
        return np.array([self.lengths[documents].sum() for documents in self.members])

    @cached_property
    def home_sizes(self) -> Ints:
        """The tokens of each period, with every document counted in its home alone."""
        return np.bincount(self.homes + 1, self.lengths, len(self) + 1)[1:].astype(np.int64)

    @cached_property
    def subcorpora(self) -> list[Subcorpus]:
        return [Subcorpus.of_units(self.corpus.documents, own) for own in self.members]

    @property
    def whole(self) -> Subcorpus:
        """The documents that are in any period."""
        return Subcorpus.of_units(self.corpus.documents, np.flatnonzero(self.homes >= 0))

    def table(self) -> pl.DataFrame:
        documents = [len(members) for members in self.members]
        return pl.DataFrame({"period": self.names, "documents": documents, "tokens": self.sizes})

    def shuffled(self, seed: int) -> Self:
        """The same periods with their cells permuted; by whole units if `has_serial_units`."""
        rng, cell_count = np.random.default_rng(seed), len(self.cell_documents)
        permutation = rng.permutation(cell_count)
        if self.has_serial_units:
            unit_ranks = rng.permutation(self.units.max() + 1)[self.cell_units]
            by_period = np.argsort(self.cell_homes, kind="stable")
            permutation[by_period] = np.lexsort((self.cell_homes, unit_ranks))
        bounds, order = group_by_key(self.cells + 1, cell_count + 1)
        chosen = (np.unique(permutation[self.cells[own]]) + 1 for own in self.members)
        members = [np.sort(order[ranges(bounds[own], bounds[own + 1])[1]]) for own in chosen]
        return replace(self, members=members)

    @cached_property
    def has_serial_units(self) -> bool:
        """Whether units follow one another in time, as presidents do, and some span periods.

        Such a unit is permuted whole. Otherwise, and between just two periods, a unit that is in
        several is compared with itself.
        """
        if self.field is not None or len(self) < 3 or self.count_units() == len(self.cell_homes):
            return False
        is_used = self.homes >= 0
        return compute_nesting(self.units[is_used], self.homes[is_used], True) >= STRONG_NESTING

    @cached_property
    def is_testable(self) -> bool:
        """Whether each side of some date, or each of two groups, has `LEAST_DOCUMENTS` units."""
        if self.field is None:
            return bool(self.smaller_sides().max() >= LEAST_DOCUMENTS)
        return bool(np.count_nonzero(np.bincount(self.cell_homes) >= LEAST_DOCUMENTS) >= 2)

    def drop_small_groups(self) -> Self:
        """Return the groups of `LEAST_DOCUMENTS` units or more; or all, if too few would stay."""
        is_large = np.bincount(self.cell_homes, minlength=len(self)) >= LEAST_DOCUMENTS
        if self.field is None or is_large.all() or not self.is_testable:
            return self
        small = some(list(compress(self.names, ~is_large)))
        warn(f"Left out, with under {self.described(LEAST_DOCUMENTS)} each: {self.field} {small}.")
        names = list(compress(self.names, is_large))
        members = list(compress(self.members, is_large))
        return replace(self, names=names, members=members)

    def explain_untested(self) -> str:
        """Return the sentence that says why too few units allow no test."""
        counts = np.bincount(self.cell_homes, minlength=len(self))
        listed = some([f"{name} has {n:,}" for name, n in zip(self.names, counts, strict=True)])
        return (
            f"Nothing was tested: a test needs {self.described(LEAST_DOCUMENTS)} on each side, and "
            f"{listed}."
        )
