"""The document table: ids, dates, and what counts as a document in unmarked text."""

from collections.abc import Callable, Collection

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.corpus.build.dating import date_documents
from wordstitch.corpus.build.metadata import join_metadata, read_metadata
from wordstitch.corpus.build.outline import Outline
from wordstitch.corpus.fields import CITING, names_of, required_field
from wordstitch.options import split_list
from wordstitch.readers.formats import InputOptions
from wordstitch.readers.header import field_name
from wordstitch.readers.report import Report
from wordstitch.readers.sources import naming_fields

ABSENT_FIELDS = "names in --fields that no document has"
MANY_FILES = 10
MANY_PARAGRAPHS = 20
LONGEST_MEAN_PARAGRAPH = 5000
BLOCK_SENTENCES = 20


def needed_fields(options: InputOptions) -> list[str]:
    """The fields whose values `document_describer` reads. The others wait on disk."""
    return naming_fields(options)


def document_describer(
    options: InputOptions, language: str | None, report: Report
) -> Callable[[pl.DataFrame], pl.DataFrame]:
    """A function that names and dates documents. A fault in the metadata shows now, at once."""
    metadata = read_metadata(options, report)

    def describe(fields: pl.DataFrame) -> pl.DataFrame:
        fields = name_documents(fields, options)
        if metadata:
            fields = join_metadata(fields, metadata, options, report)
        fields = date_documents(fields, options, language, report)
        note_absent_fields(fields, options, report)
        return keep_fields(fields, options) if options.fields else fields

    return describe


def name_documents(fields: pl.DataFrame, options: InputOptions) -> pl.DataFrame:
    if options.id_field is None:
        return fields
    column = required_field(fields, options.id_field, "--id-field")
    return fields.with_columns(id=pl.coalesce(fields[column], "id"))


def keep_fields(
    fields: pl.DataFrame, options: InputOptions, others: Collection[str] = ()
) -> pl.DataFrame:
    """Return only the id, the date, the columns that `--fields` names, and `others`."""
    dropped = set(names_of(fields)) - {*list_requested_fields(options), *CITING, *others}
    return pl.DataFrame([column for column in fields if column.name not in dropped])


def note_absent_fields(fields: pl.DataFrame, options: InputOptions, report: Report) -> None:
    if absent := [name for name in list_requested_fields(options) if name not in fields]:
        report.noted.add(ABSENT_FIELDS, *absent, count=len(absent))


def list_requested_fields(options: InputOptions) -> list[str]:
    return [field_name(name) for name in split_list(options.fields or "")]


def choose_unit(outline: Outline, options: InputOptions) -> str:
    """What `--documents` comes to: `file`, `paragraph`, `line`, `block`, or `given`."""
    divisible = outline.divisible
    if not divisible.any():
        return "line" if options.documents == "line" else "given"
    if options.documents != "auto":
        return options.documents
    describes_files = options.metadata or field_name(options.date_field) == "file"
    if describes_files or divisible.sum() >= MANY_FILES:
        return "file"
    paragraphs = np.diff(np.searchsorted(outline.paragraphs, outline.documents))[divisible].sum()
    tokens = np.diff(outline.documents)[divisible].sum()
    is_paragraphed = paragraphs >= MANY_PARAGRAPHS and tokens <= LONGEST_MEAN_PARAGRAPH * paragraphs
    return "paragraph" if is_paragraphed else "block"


def divide(outline: Outline, unit: str) -> Outline:
    """Cut the divisible documents into units, which inherit their fields and number their ids."""
    divisible = outline.divisible
    if unit == "file" or not divisible.any():
        return outline
    starts = (outline.paragraphs if unit == "paragraph" else outline.sentences)[:-1]
    parents, ranks = _place_in_document(outline.documents, starts)
    step = BLOCK_SENTENCES if unit == "block" else 1
    starts = starts[(ranks == 0) | (divisible[parents] & (ranks % step == 0))]
    parents, ranks = _place_in_document(outline.documents, starts)
    is_divided = pl.Series(np.bincount(parents)[parents] > 1)
    numbered = pl.format("{}#{}", "id", pl.Series(ranks + 1))
    fields = outline.fields[parents].with_columns(
        id=pl.when(is_divided).then(numbered).otherwise("id")
    )
    documents = np.append(starts, outline.documents[-1])
    paragraphs = np.union1d(outline.paragraphs, documents)
    return Outline(outline.sentences, paragraphs, documents, fields, divisible[parents])


def _place_in_document(documents: Ints, starts: Ints) -> tuple[Ints, Ints]:
    parents = np.searchsorted(documents, starts, side="right") - 1
    return parents, np.arange(len(starts)) - np.searchsorted(starts, documents)[parents]
