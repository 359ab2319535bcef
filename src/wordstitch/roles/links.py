"""A taught parser as a labeller holds it, and the paths between words in its trees."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from wordstitch.arrays import Array, Bytes, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.lessons.applied import taught_parser
from wordstitch.numeric.hashing import template_keys
from wordstitch.store.folder import Folder
from wordstitch.store.part import PartKind
from wordstitch.store.records import read_record, write_record
from wordstitch.store.writing import FolderWriter
from wordstitch.syntax.taught.batch import Batch as ParserBatch
from wordstitch.syntax.taught.records import Taught
lazy from wordstitch.syntax.taught.annotating import guess

_PARSER = PartKind("parser", 1, "Train it again with `wordstitch roles train`.")
_LONGEST_CLIMB = 3  # The arcs from either end of a path up to its top.


class Paths(NamedTuple):
    """(n,) arcs up from the first word and down to the second, and a key for their relations.

    Words with no common ancestor in reach have -1 and -1.
    """

    ups: Ints
    downs: Ints
    keys: Array


class Trees(NamedTuple):
    """(n_tokens,) each head's place or -1, and ids of tags and relations, all 0 if not taught."""

    heads: Ints
    tags: Ints
    relations: Ints

    def paths(self, firsts: Ints, seconds: Ints) -> Paths:
        """The shortest way between each of (n,) pairs of tokens."""
        ups, downs = np.full((2, len(firsts)), -1)
        keys = np.zeros(len(firsts), np.uint64)
        descents = self._climbs(seconds)
        for up, (top, rising) in enumerate(self._climbs(firsts)):
            for down, (other, falling) in enumerate(descents):
                meets = (ups < 0) & (top >= 0) & (top == other)
                ups[meets], downs[meets] = up, down
                keys[meets] = template_keys([(rising[meets], falling[meets])])[0]
        return Paths(ups, downs, keys)

    def _climbs(self, tokens: Ints) -> list[tuple[Ints, Array]]:
        """Ever higher ancestors, or -1, each with a key for the relations on the way."""
        climbs = [(tokens, np.zeros(len(tokens), np.uint64))]
        for _ in range(_LONGEST_CLIMB):
            at, keys = climbs[-1]
            heads = np.where(at < 0, -1, self.heads[at])
            climbs.append((heads, template_keys([(keys, self.relations[at])])[0]))
        return climbs


@dataclass(frozen=True)
class Linker:
    """The parser of a taught model, with the words that it has profiles of but no corpus."""

    taught: Taught
    vocabulary: Vocabulary

    @classmethod
    def of_model(cls, folder: Folder) -> Self | None:
        """None unless the model was taught trees."""
        parser = taught_parser(folder, Corpus.of(folder)) if "taught" in folder.parts else None
        if parser is None or not parser.taught.has_trees:
            return None
        profiled = np.arange(len(parser.taught.profiles.vectors))
        return cls(parser.taught, parser.corpus.vocabulary.subset(profiled))

    @classmethod
    def of_labeller(cls, folder: Folder) -> Self | None:
        """What `write` stored, if anything."""
        if _PARSER.name not in folder.parts:
            return None
        part = folder.part(_PARSER)
        return cls(read_record(Taught, part), Vocabulary.from_table(part.table("words")))

    def write(self, folder: FolderWriter) -> None:
        writer = folder.part(_PARSER)
        writer.table("words", self.vocabulary.table())
        summary = f"{len(self.taught.tags)} tags, {len(self.taught.relations)} relations"
        writer.finish(summary=summary, fields=write_record(self.taught, writer))

    def parse(self, words: list[str], ids: Ints, capitals: Bytes, bounds: Ints) -> Trees:
        """Parse sentences with these `bounds`, whose (n_tokens,) `ids` are places in `words`."""
        used, ids = np.unique(ids, return_inverse=True)
        spelled = pl.Series([words[word] for word in used], dtype=pl.String)
        batch = ParserBatch(spelled, self.vocabulary.ids(spelled), ids, capitals, bounds)
        tags, offsets, relations = (
            column.astype(np.int64) if len(column) else np.zeros(len(ids), np.int64)
            for column in guess(self.taught, batch).annotation
        )
        return Trees(np.where(offsets == 0, -1, np.arange(len(ids)) + offsets), tags, relations)
