"""Merging the documents given to `add` with those of the model: add, replace or skip each one.

The store holds the model's documents and then the new ones. A merge reorders it so that a file
that is given again reads as it does now, and nothing that the model had is lost.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.corpus.build.field_merging import NAME_FIELDS, FieldMerger
from wordstitch.corpus.build.matching import DocumentKey, DocumentMatcher
from wordstitch.corpus.build.outline import Outline
from wordstitch.corpus.build.source_names import identify_documents, map_file_names
from wordstitch.corpus.build.token_store import TokenStore
from wordstitch.corpus.copies import find_copies, hash_words, is_revision
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.fields import FieldSpool
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.parallel.workers import Workers
from wordstitch.readers.reading import Reading
from wordstitch.text.passage import LABEL_COLUMNS

ADDED, REPLACED, SKIPPED, KEPT = "added", "replaced", "skipped", "kept"
"""What became of a document. `KEPT` is a stored one that the input does not hold."""


@dataclass(frozen=True)
class Merge:
    """The merged corpus, as documents of the store.

    Attributes:
        order: (n_documents,) the store's index of each document to keep.
        fields: A row for each of them.
        outcomes: (n_documents,) `ADDED`, `REPLACED`, `SKIPPED` or `KEPT`.
        duplicate_ids: The incoming documents that were skipped and are not in `order`.
        absent_ids: The stored documents that a file given again does not hold.
        is_superseding: Whether the input holds every stored document's file again.
    """

    order: Ints
    fields: pl.DataFrame
    outcomes: pl.Series
    duplicate_ids: list[str]
    absent_ids: list[str]
    is_superseding: bool

    @classmethod
    def from_concatenation(cls, fields: pl.DataFrame, stored_count: int) -> Self:
        """Return the merge that keeps every document where it is."""
        outcomes = pl.Series([KEPT] * stored_count + [ADDED] * (len(fields) - stored_count))
        return cls(np.arange(len(fields)), fields, outcomes, [], [], False)


class _Match(NamedTuple):
    """The stored version of an incoming document. A file's new version counts as the same file."""

    stored_index: int
    is_same_file: bool
    is_edited: bool


@dataclass
class Merger:
    """Plans a merge. `outline` describes the finished `store`, and starts with `earlier`."""

    earlier: Corpus
    stored_count: int
    reading: Reading
    outline: Outline
    store: TokenStore
    vocabulary: Vocabulary
    spool: FieldSpool
    workers: Workers
    scratch_directory: Path

    def plan_merge(self) -> Merge:
        count, keys = self.stored_count, self._build_keys()
        if not _may_overlap(keys[:count], keys[count:]):
            return Merge.from_concatenation(self.outline.fields, count)
        with FieldMerger.open(
            self.outline.fields, count, self.spool, self._keeps_fields, self.scratch_directory
        ) as field_merger:
            matches = self._match_documents(keys, field_merger)
            pairs = {new: match.stored_index for new, match in matches.items()}
            # A file given again, or input that holds the whole model, fixes the order.
            anchors = {
                new for new, match in matches.items() if match.is_same_file or len(pairs) == count
            }
            unchanged = {new for new, match in matches.items() if not match.is_edited}
            duplicates = (unchanged - anchors) | self._find_known(keys, pairs)
            order = _order_documents(count, len(keys), pairs, anchors, duplicates)
            # The copy in another file may supply the tokens, but not the name or the fields.
            rows = [
                pairs[i] if i in unchanged and not matches[i].is_same_file else i for i in order
            ]
            fields = field_merger.merge_rows(rows, pairs, self._find_renamed(pairs))
        outcomes = pl.Series(
            KEPT if i < count else SKIPPED if i in unchanged else REPLACED if i in pairs else ADDED
            for i in order
        )
        reread = {match.stored_index for match in matches.values() if match.is_same_file}
        reread_files, paired = {keys[index].file for index in reread} - {None}, set(pairs.values())
        absent = [k.index for k in keys[:count] if k.file in reread_files and k.index not in paired]
        ids = self.outline.fields["id"]
        return Merge(
            np.array(order),
            fields,
            outcomes,
            ids.gather(sorted(duplicates)).to_list(),
            ids.gather(absent).to_list(),
            is_superseding=len(reread) == count and not self._renamed_files,
        )

    @cached_property
    def _stored_sources(self) -> pl.DataFrame:
        return self.earlier.part.table("sources")

    @cached_property
    def _identities(self) -> pl.DataFrame:
        """`file` and `explicit_id` of every document, with the files under their own names."""
        fields, count = self.outline.fields, self.stored_count
        incoming = identify_documents(fields[count:], self.reading.build_source_table()["file"])
        is_numbered = pl.col("file").is_null() & pl.col("explicit_id").is_in(
            self.reading.numbered_ids
        )
        incoming = incoming.with_columns(explicit_id=pl.when(~is_numbered).then("explicit_id"))
        stored = identify_documents(fields[:count], self._stored_sources["file"])
        return pl.concat([stored, incoming])

    @cached_property
    def _renamed_files(self) -> dict[str, str]:
        paths = {name: path.absolute().as_posix() for name, path in self.reading.paths.items()}
        return map_file_names(paths, set(self._stored_sources["file"].drop_nulls()))

    @cached_property
    def _keeps_fields(self) -> bool:
        """Whether stored values may come from `--metadata` tables that are not given again."""
        return has_metadata(self.earlier) and not self.reading.options.metadata

    def _build_keys(self) -> list[DocumentKey]:
        bounds = self.outline.documents
        digests, lengths = self.store.map_stream().hash_texts(bounds), np.diff(bounds).tolist()
        dates, keys = self.outline.fields.select("year", "month", "day").rows(), []
        for index, (file, explicit_id) in enumerate(self._identities.iter_rows()):
            name = file if index < self.stored_count else self._renamed_files.get(file, file)
            keys.append(
                DocumentKey(
                    index, explicit_id, name, digests[index], 0, dates[index], lengths[index]
                )
            )
        return keys

    def _match_documents(
        self, keys: list[DocumentKey], field_merger: FieldMerger
    ) -> dict[int, _Match]:
        """Return the stored version of each incoming document that has one, by its index."""
        tokens, bounds, words = self.store.tokens(), self.outline.documents, self.vocabulary.words
        is_fragment, codes = np.zeros(len(keys), bool), hash_words(words)
        group_copies = cache(partial(find_copies, tokens, words, bounds, is_fragment, self.workers))

        def compare_documents(*indices: int) -> bool:
            first, second = (tokens[bounds[index] : bounds[index + 1]] for index in indices)
            return is_revision(first, second, codes)

        shared_digests = field_merger.hash_rows(field_merger.shared_columns)
        keys = [replace(key, field_digest=shared_digests[key.index]) for key in keys]
        stored, incoming = keys[: self.stored_count], keys[self.stored_count :]
        matcher = DocumentMatcher(stored, incoming, compare_documents, lambda i: group_copies()[i])
        field_digests, matches = field_merger.hash_rows(field_merger.incoming_columns), {}
        for new_index, old_index in matcher.find_pairs().items():
            old, new = keys[old_index], keys[new_index]
            is_same_file = (old.file, new.file) in matcher.revised_files or (
                old.file is not None and old.file == new.file
            )
            # A copy in an unrelated file says nothing about the stored fields or annotation.
            is_version = is_same_file or (old.explicit_id and old.explicit_id == new.explicit_id)
            is_edited = old.text_digest != new.text_digest or any(
                digests[old_index] != digests[new_index]
                for digests in (field_digests, self._annotation_digests)
                if digests and is_version
            )
            matches[new_index] = _Match(old_index, is_same_file, is_edited)
        return matches

    @cached_property
    def _annotation_digests(self) -> list[bytes]:
        """A digest of each document's lemmas, tags and trees; empty if the corpus has none."""
        columns = self.store.map_stream().columns
        layers = [columns[name] for name in (*LABEL_COLUMNS, "heads") if name in columns]
        return [
            hashlib.sha256(b"".join(layer[start:stop].data for layer in layers)).digest()
            for start, stop in (pairwise(self.outline.documents.tolist()) if layers else ())
        ]

    def _find_known(self, keys: list[DocumentKey], pairs: dict[int, int]) -> set[int]:
        """Return the unpaired documents of files whose whole text the model has read before.

        Such a file is a copy of a stored one, or else these documents were left out: by
        `--repeats drop`, or by `--where` with metadata that is absent now.
        """
        sources = self.reading.build_source_table()
        is_known = sources["sha256"].is_in(self._stored_sources["sha256"].implode())
        known_files, files = set(sources["file"].filter(is_known)), self._identities["file"]
        stored_texts = {key.text_digest for key in keys[: self.stored_count]}
        were_omitted = self._keeps_fields or self.reading.options.repeats == "drop"
        return {
            key.index
            for key, file in zip(keys[self.stored_count :], files[self.stored_count :], strict=True)
            if key.index not in pairs
            and file in known_files
            and (were_omitted or (key.text_digest in stored_texts and not key.explicit_id))
        }

    def _find_renamed(self, pairs: dict[int, int]) -> dict[int, tuple[str, ...]]:
        """Return, by incoming document, the fields that keep the fuller name that the model has."""
        renamed: dict[int, tuple[str, ...]] = {}
        for index, (file, explicit_id) in enumerate(self._identities.iter_rows()):
            is_abridged = file is None or len(self._renamed_files.get(file, "")) > len(file)
            if index in pairs and is_abridged:
                renamed[index] = NAME_FIELDS[1:] if explicit_id else NAME_FIELDS
        return renamed


def has_metadata(corpus: Corpus) -> bool:
    """Whether any of the runs that made `corpus` was given `--metadata`."""
    return bool(corpus.facts.get("has_metadata") or corpus.facts["options"].get("metadata"))


def _may_overlap(stored: list[DocumentKey], incoming: list[DocumentKey]) -> bool:
    def list_values(keys: Iterable[DocumentKey]) -> set[object]:
        return {value for key in keys for value in (key.explicit_id, key.file, key.text_digest)}

    return bool(list_values(stored) & list_values(incoming) - {None})


def _order_documents(
    stored_count: int, total: int, pairs: dict[int, int], anchors: set[int], duplicates: set[int]
) -> list[int]:
    """Return the store's indices in their merged order.

    The `anchors` fill the positions of their stored versions in the order of the input, and each
    is preceded by the new documents that precede it there. Other new documents go last. Any other
    paired document takes the position of its stored version, unless it is among `duplicates`.
    """
    slots = [[index] for index in range(stored_count)]
    anchor_slots = iter(sorted(pairs[index] for index in anchors))
    pending: list[int] = []
    for index in range(stored_count, total):
        if index in anchors:
            slots[next(anchor_slots)], pending = [*pending, index], []
        elif index not in duplicates and index in pairs:
            slots[pairs[index]] = [index]
        elif index not in duplicates:
            pending.append(index)
    return [index for slot in slots for index in slot] + pending
