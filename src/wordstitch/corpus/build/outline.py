"""Where the sentences, paragraphs and documents of a run of tokens start."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from wordstitch.arrays import Bools, Ints
from wordstitch.corpus.fields import FieldSpool
from wordstitch.numeric.ragged import bounds_of, gather_offsets
from wordstitch.store.part import Part
from wordstitch.store.part_writer import PartWriter

_UNITS = ("sentences", "paragraphs", "documents")


@dataclass(frozen=True)
class Outline:
    """Each array of offsets ends with the number of tokens.

    `fields` has a row per document, and `divisible` says whether `--documents` may cut it further.
    """

    sentences: Ints
    paragraphs: Ints
    documents: Ints
    fields: pl.DataFrame
    divisible: Bools

    @property
    def length(self) -> int:
        return int(self.sentences[-1])

    def followed_by(self, *later: Outline) -> Outline:
        outlines = [self, *later]
        starts = np.cumsum([0, *(outline.length for outline in outlines)])

        def joined(unit: str) -> Ints:
            moved = (getattr(one, unit)[:-1] + starts[at] for at, one in enumerate(outlines))
            return np.concatenate([*moved, starts[-1:]])

        sentences, paragraphs, documents = map(joined, _UNITS)
        fields = pl.concat([outline.fields for outline in outlines], how="diagonal_relaxed")
        divisible = np.concatenate([outline.divisible for outline in outlines])
        return Outline(sentences, paragraphs, documents, fields, divisible)

    def moved(self, moved: Callable[[Ints], Ints]) -> Outline:
        """The outline with new offsets for the old, less the units that this leaves empty."""
        remains = np.diff(moved(self.documents)) > 0
        sentences, paragraphs, documents = (np.unique(moved(getattr(self, u))) for u in _UNITS)
        fields = self.fields.filter(remains)
        return Outline(sentences, paragraphs, documents, fields, self.divisible[remains])

    def gather_ranges(
        self, starts: Ints, stops: Ints, fields: pl.DataFrame | None = None
    ) -> Outline:
        """Return the outline of these ranges of tokens, in this order.

        A range lies in one document, and the ranges of one document are consecutive. `fields` has
        a row for each document that remains; by default, the row that it had.
        """
        parents = np.searchsorted(self.documents, starts, side="right") - 1
        is_first, bounds = np.diff(parents, prepend=-1) != 0, bounds_of(stops - starts)
        documents = bounds[np.append(is_first, True)]
        sentences, paragraphs = (
            np.union1d(gather_offsets(offsets, starts, stops)[1], documents)
            for offsets in (self.sentences, self.paragraphs)
        )
        rows = parents[is_first]
        fields = self.fields[rows] if fields is None else fields
        return Outline(sentences, paragraphs, documents, fields, self.divisible[rows])

    def write(self, writer: PartWriter, given: Outline, spool: FieldSpool) -> None:
        """Also keeps the outline as `given` by the input, as more text may divide it otherwise."""
        for unit in _UNITS:
            writer.array(unit, getattr(self, unit).astype(np.int64))
        spool.write(writer, "fields", self.fields)
        writer.array("given_divisible", given.divisible)
        if len(given.fields) < len(self.fields):
            writer.array("given_paragraphs", given.paragraphs.astype(np.int64))
            writer.array("given_documents", given.documents.astype(np.int64))
            spool.write(writer, "given_fields", given.fields)

    @classmethod
    def as_given(cls, part: Part, spool: FieldSpool) -> Self:
        prefix = "given_" if "given_fields" in part else ""
        return cls(
            part.array("sentences"),
            part.array(f"{prefix}paragraphs"),
            part.array(f"{prefix}documents"),
            spool.taken_over(part, f"{prefix}fields"),
            part.array("given_divisible"),
        )
