"""Writing the encoded corpus as shards arrive, so that the text is never held whole."""

import hashlib
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.corpus.build import open_hyphens
from wordstitch.corpus.build.documents import (
    ABSENT_FIELDS,
    choose_unit,
    divide,
    document_describer,
    keep_fields,
    list_requested_fields,
    needed_fields,
    note_absent_fields,
)
from wordstitch.corpus.build.indexing import write_index
from wordstitch.corpus.build.merging import ADDED, REPLACED, SKIPPED, Merge, Merger, has_metadata
from wordstitch.corpus.build.outline import Outline
from wordstitch.corpus.build.packing import packed_shards
from wordstitch.corpus.build.plausibility import NOTES, check_plausible
from wordstitch.corpus.build.redaction import redact_report, redact_sources
from wordstitch.corpus.build.scripts import check_segmented
from wordstitch.corpus.build.selecting import EVERY_DOCUMENT, Selection
from wordstitch.corpus.build.token_store import TokenStore
from wordstitch.corpus.copies import find_copies
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.dates import format_date
from wordstitch.corpus.fields import FieldSpool, names_of
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.errors import InputError
from wordstitch.parallel.workers import Workers
from wordstitch.readers.formats import InputOptions
from wordstitch.readers.reading import Reading
from wordstitch.readers.report import Reasons, describe
from wordstitch.store.part_writer import PartWriter

_REPEATED_IDS = "documents that repeat an id"
_COPIES = "copies and near copies of an earlier document"
_KEPT_COPIES = f"{_COPIES}; --repeats drop leaves them out"
_KNOWN_DOCUMENTS = "documents that are in the model already"
_REPLACED_DOCUMENTS = "documents replaced by their edited versions"
_ABSENT_DOCUMENTS = "documents that their file no longer holds, kept in the model"
_RECOMPUTED_REASONS = (
    _REPEATED_IDS, _KEPT_COPIES, _KNOWN_DOCUMENTS, _REPLACED_DOCUMENTS, _ABSENT_DOCUMENTS,
    ABSENT_FIELDS, open_hyphens.JOINED, *NOTES,
)  # fmt: skip
"""The report's rows that describe the whole corpus or one run, which `add` does not inherit."""


@dataclass(frozen=True)
class RunReport:
    """What only the run that read the input can tell.

    Attributes:
        rows: The report's `skipped` and `noted` rows, with the examples that are not stored.
        counts: How many documents were `added`, `replaced` and `skipped`, if text was added.
    """

    rows: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)


def encode_corpus(
    reading: Reading,
    writer: PartWriter,
    workers: Workers,
    earlier: Corpus | None = None,
    selection: Selection = EVERY_DOCUMENT,
) -> RunReport:
    """Read the input and write it as a model's corpus part, merged with any `earlier` corpus."""
    options = reading.options
    if options.fields:  # A condition's field is read, and dropped once it has been tested.
        names = (*list_requested_fields(options), *selection.fields())
        reading = replace(
            reading, options=InputOptions.picked_from(options.values() | {"fields": names})
        )
    needed = needed_fields(options) + selection.fields()
    with closing(FieldSpool(writer.path.parent, needed)) as spool:
        return _Encoder(reading, options, writer, spool, workers, earlier, selection).encode()


@dataclass
class _Encoder:
    """One run's state. `_given` and `_hyphens` point into `_store`, and change with it."""

    reading: Reading
    options: InputOptions
    writer: PartWriter
    spool: FieldSpool
    workers: Workers
    earlier: Corpus | None
    selection: Selection
    _store: TokenStore = field(init=False)
    _vocabulary: Vocabulary = field(init=False)
    _given: Outline = field(init=False)
    _hyphens: pl.DataFrame | None = None

    def encode(self) -> RunReport:
        stored_count = self._store_documents()
        merge = self._merge_documents(stored_count)
        counts = self._select_documents(merge)
        self._drop_fields()
        self._settle_tokens()
        outline, unit = self._divide_documents()
        self._check_corpus(outline)
        return RunReport(self._write_corpus(outline, unit, merge.is_superseding), counts)

    def _store_documents(self) -> int:
        """Store the earlier corpus and then the input. Return the former's number of documents."""
        self._store, earlier = TokenStore(self.writer, self.workers), self.earlier
        outlines, tables = [], []
        if earlier:
            self.reading.documents_before = earlier.facts["documents"]
            self._store.take_over(earlier)
            outlines.append(Outline.as_given(earlier.part, self.spool))
            if open_hyphens.TABLE in earlier.part:
                tables.append(earlier.part.table(open_hyphens.TABLE))
        if not self.selection.adds_no_text:
            outline, new_tables = _read(self.reading, self._store, self.spool, self.workers)
            outlines.append(outline)
            tables += new_tables
        self._given = outlines[0].followed_by(*outlines[1:])
        self._hyphens = pl.concat(tables) if tables else None
        self._vocabulary = self._store.finish()
        return len(outlines[0].fields) if earlier else 0

    def _merge_documents(self, stored_count: int) -> Merge:
        given, report = self._given, self.reading.report
        if not self.earlier or self.selection.adds_no_text:
            return Merge.from_concatenation(given.fields, stored_count)
        merge = Merger(
            self.earlier, stored_count, self.reading, given, self._store, self._vocabulary,
            self.spool, self.workers, self.writer.path.parent,
        ).plan_merge()  # fmt: skip
        if not merge.outcomes.is_in([ADDED, REPLACED]).any():
            raise InputError("Nothing was added: every document is in the model already.")
        if not np.array_equal(merge.order, np.arange(len(given.fields))):
            self._keep_units(given.documents, merge.order, merge.fields)
        ids = merge.fields["id"]
        skipped_ids = [*ids.filter(merge.outcomes == SKIPPED), *merge.duplicate_ids]
        for reasons, reason, examples in (
            (report.skipped, _KNOWN_DOCUMENTS, skipped_ids),
            (report.noted, _REPLACED_DOCUMENTS, ids.filter(merge.outcomes == REPLACED).to_list()),
            (report.noted, _ABSENT_DOCUMENTS, merge.absent_ids),
        ):
            if examples:
                reasons.add(reason, *examples[:3], count=len(examples))
        return merge

    def _select_documents(self, merge: Merge) -> dict[str, int]:
        """Apply `--where`. Return the counts of `RunReport`."""
        selection, outcomes = self.selection, merge.outcomes
        is_new = outcomes.is_in([ADDED, REPLACED]).to_numpy()
        is_kept = selection.select_documents(self._given.fields, is_new, self.reading.report)
        counts = {
            ADDED: int((outcomes.filter(is_kept) == ADDED).sum()),
            REPLACED: int((outcomes == REPLACED).sum()),
            SKIPPED: int((outcomes == SKIPPED).sum()) + len(merge.duplicate_ids),
        }
        if not (is_kept.any() and (selection.adds_no_text or counts[ADDED] or counts[REPLACED])):
            raise InputError(
                "Nothing was added: no new document meets this model's conditions, "
                f"--where {' --where '.join(selection.where)}. Check that they have those fields."
            )
        if not is_kept.all():
            self._keep_units(self._given.documents, np.flatnonzero(is_kept))
        return counts if self.earlier and not selection.adds_no_text else {}

    def _drop_fields(self) -> None:
        if not self.options.fields:
            return
        fields, earlier = self._given.fields, self.earlier
        if self.selection.adds_no_text:  # Otherwise reading has noted them.
            note_absent_fields(fields, self.options, self.reading.report)
        stored = earlier.fields.names if earlier and not self.selection.drops_stored_fields else ()
        self._given = replace(self._given, fields=keep_fields(fields, self.options, stored))

    def _settle_tokens(self) -> None:
        rules = self.reading.tokenizer.options
        if rules.tokenizer == "unicode" and not rules.pretokenized:
            check_segmented(self._vocabulary, self.reading.report)
        if self._hyphens is not None:
            self._hyphens, self._vocabulary, self._given = open_hyphens.settle_hyphens(
                self._hyphens, self._store, self._vocabulary, self._given
            )

    def _divide_documents(self) -> tuple[Outline, str]:
        """Cut the documents by `--documents`, and drop or record their copies."""
        report, unit = self.reading.report, choose_unit(self._given, self.options)
        outline = divide(self._given, unit)
        are_pieces, words = outline.divisible & (unit != "file"), self._vocabulary.words
        firsts = find_copies(
            self._store.tokens(), words, outline.documents, are_pieces, self.workers
        )
        is_copy = firsts != np.arange(len(firsts))
        if is_copy.any() and self.options.repeats == "drop":
            _count_copies(report.skipped, _COPIES, outline, np.flatnonzero(is_copy), firsts)
            self._keep_units(outline.documents, np.flatnonzero(~is_copy))
            outline = divide(self._given, unit)
        elif is_copy.any():
            _count_copies(report.noted, _KEPT_COPIES, outline, np.flatnonzero(is_copy), firsts)
            self.writer.array("first_copies", firsts)
        return outline, unit

    def _keep_units(self, bounds: Ints, indices: Ints, fields: pl.DataFrame | None = None) -> None:
        """Reduce the store, and all that points into it, to these units of `bounds`, in order."""
        starts, stops = bounds[indices], bounds[indices + 1]
        self._vocabulary = self._store.rewrite(lambda stream: stream.gather_ranges(starts, stops))
        self._given = self._given.gather_ranges(starts, stops, fields)
        if self._hyphens is not None:
            self._hyphens = open_hyphens.gather_hyphens(self._hyphens, starts, stops)

    def _check_corpus(self, outline: Outline) -> None:
        report, hyphens, ids = self.reading.report, self._hyphens, outline.fields["id"]
        if hyphens is not None and len(joined := hyphens["whole"].filter(hyphens["is_joined"])):
            report.noted.add(open_hyphens.JOINED, *joined[:3], count=len(joined))
        check_plausible(self._vocabulary, outline, report)
        if len(repeated := ids.filter(~ids.is_first_distinct())):
            report.noted.add(_REPEATED_IDS, *repeated[:3], count=len(repeated))

    def _write_corpus(
        self, outline: Outline, unit: str, is_superseding: bool
    ) -> dict[str, list[dict[str, Any]]]:
        """Finish the part. Return the report's rows before redaction."""
        writer, vocabulary, where = self.writer, self._vocabulary, self.selection.where
        inherited = None if is_superseding else self.earlier
        sources, rows = self.reading.build_source_table(), {}
        if inherited:
            stored = inherited.part.table("sources")
            sources = pl.concat(
                [stored, sources.join(stored, sources.columns, "anti", maintain_order="left")]
            )
        is_filtered = bool(where or self.options.fields)
        for name, reasons in vars(self.reading.report).items():
            combined = Reasons()
            stored_rows = inherited.facts[name] if inherited else []
            combined.extend(
                [row for row in stored_rows if row["reason"] not in _RECOMPUTED_REASONS]
            )
            combined.extend(reasons.rows())
            rows[name] = combined.rows()
        if self._hyphens is not None and len(self._hyphens):
            writer.table(open_hyphens.TABLE, self._hyphens)
        write_index(
            self._store.tokens(), vocabulary.counts, outline.documents, writer, self.workers
        )
        outline.write(writer, self._given, self.spool)
        writer.table("vocabulary", vocabulary.table())
        writer.table(
            "sources", redact_sources(sources, self._given.fields) if is_filtered else sources
        )
        uses_metadata = self.options.metadata or (self.earlier and has_metadata(self.earlier))
        writer.finish(
            documents=len(outline.fields),
            sentences=len(outline.sentences) - 1,
            tokens=int(vocabulary.counts.sum()),
            words=int(vocabulary.counts[vocabulary.is_word].sum()),
            types=len(vocabulary),
            **_date_range(outline.fields),
            document_unit=unit,
            fields=names_of(outline.fields),
            fingerprint=hashlib.sha256("".join([*sources["sha256"], *where]).encode()).hexdigest(),
            **{name: redact_report(entries, is_filtered) for name, entries in rows.items()},
            options=self.options.recorded(),
            **({"where": list(where)} if where else {}),
            **({"has_metadata": True} if uses_metadata else {}),
        )
        return rows


def _read(
    reading: Reading, store: TokenStore, spool: FieldSpool, workers: Workers
) -> tuple[Outline, list[pl.DataFrame]]:
    """Store the tokens. Return their units, with documents named and dated, and open hyphens."""
    options, report = reading.options, reading.report
    describe_documents = document_describer(options, reading.tokenizer.options.language, report)
    outlines, open_tables = [], []
    for done, (packed, outline, cleaned, hyphens) in enumerate(packed_shards(reading, workers), 1):
        workers.report("Reading", done, None)
        report.add_cleaning(cleaned)
        if hyphens is not None and len(hyphens):
            open_tables.append(hyphens.with_columns(pl.col("position") + store.length))
        store.append(packed)
        outlines.append(replace(outline, fields=spool.lightened(outline.fields)))
    if not any(outline.length for outline in outlines):
        raise _no_text(reading)
    outline = outlines[0].followed_by(*outlines[1:])

    has_text = np.diff(outline.documents) > 0
    if len(empty := outline.fields["id"].filter(~has_text)):
        report.skipped.add("empty documents", *empty[:3], count=len(empty))
    outline = replace(
        outline,
        documents=np.unique(outline.documents),
        fields=describe_documents(outline.fields.filter(has_text)),
        divisible=outline.divisible[has_text],
    )
    return outline, open_tables


def _count_copies(
    reasons: Reasons, reason: str, outline: Outline, copies: Ints, firsts: Ints
) -> None:
    ids = outline.fields["id"]
    examples = [f"{ids[int(copy)]} of {ids[int(firsts[copy])]}" for copy in copies[:3]]
    reasons.add(reason, *examples, count=len(copies))


def _date_range(fields: pl.DataFrame) -> dict[str, Any]:
    dates = fields.select("year", "month", "day").drop_nulls("year")
    known = dates.unique().sort(pl.all())
    first, last = (format_date(*known.row(at)) if len(known) else None for at in (0, -1))
    return {"first_date": first, "last_date": last, "undated": len(fields) - len(dates)}


def _no_text(reading: Reading) -> InputError:
    if reading.documents_before:
        return InputError("Nothing was added: the input is empty.")
    files = [source["file"] for source in reading.sources if source["file"]]
    skipped = [row for row in reading.report.skipped.rows() if "empty" not in row["reason"]]
    details = f" Skipped {'; '.join(map(describe, skipped))}." if skipped else ""
    what = f"{files[0]} is" if len(files) == 1 else "The input is"
    return InputError(f"{what} empty: there is no text to read.{details} Check the input.")
