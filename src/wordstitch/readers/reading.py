"""Reading input as a stream of tokenized shards."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Self

import polars as pl

from wordstitch.errors import warn
from wordstitch.parallel.workers import Workers
from wordstitch.readers.batching import batches
from wordstitch.readers.formats import InputOptions, input_options
from wordstitch.readers.misreading import Sample
from wordstitch.readers.portions import Portion, portions
from wordstitch.readers.report import Report, describe
from wordstitch.readers.sources import (
    InputSource,
    check_inherited_encoding,
    find_sources,
    input_items,
)
from wordstitch.readers.spacy_pipeline import parse_batches
from wordstitch.text.cleaning.passages import clean_passages
from wordstitch.text.passage import Break, Passage
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.text.tokens import Tokens, encode_passages

_INHERITED = ("encoding", "text_field", "doc_separator", "documents", "select", "tier")
_SAMPLED_INPUTS = 1000  # Enough to show a mistake, at no cost to a folder of many more.
_HASHED_BYTES = 1 << 18  # At once, since each call gives up the interpreter's lock.


@dataclass
class Reading:
    """One pass over the input. The attributes fill up as its shards are taken.

    Attributes:
        sources: The `file` name and the `sha256` of the text of each input.
        documents_before: How many documents the corpus that this input continues has.
        paths: The path of each regular file, by its name.
        numbered_ids: In a continuation, the ids made for Python objects that had none.
    """

    items: Iterator[Any]
    options: InputOptions
    tokenizer: Tokenizer
    report: Report = field(default_factory=Report)
    sources: list[dict[str, str | None]] = field(default_factory=list)
    documents_before: int = 0
    paths: dict[str, Path] = field(default_factory=dict)
    numbered_ids: list[str] = field(default_factory=list)

    @classmethod
    def like_model(
        cls,
        inputs: Any,
        given: Mapping[str, Any],
        tokenizer: Tokenizer,
        recorded: Mapping[str, Any],
    ) -> Self:
        """New text, read by the `recorded` input options of a model but for those `given`."""
        inherited = {name: recorded[name] for name in _INHERITED if name in recorded}
        options, items = input_options(given, inherited), input_items(inputs)
        if "encoding" not in given:
            items = check_inherited_encoding(items, options)
        is_cut = given.get("pretokenized")
        return cls(items, options, tokenizer.splitting_at_spaces() if is_cut else tokenizer)

    def batches(self, cleans: bool = False) -> Iterator[list[Passage]]:
        """Raw text is left for the workers to clean, unless a parser takes it first."""
        return chain.from_iterable(self.batches_of(one, cleans) for one in self.portions())

    def portions(self) -> Iterator[Portion]:
        sources = find_sources(self.items, self.options, self.report, self.documents_before)
        return portions(map(self._record_path, sources))

    def build_source_table(self) -> pl.DataFrame:
        return pl.DataFrame(self.sources, {"file": pl.String, "sha256": pl.String})

    def batches_of(self, portion: Portion, cleans: bool) -> Iterator[list[Passage]]:
        raw = batches(self._passages(portion), self.tokenizer, self.report)
        if (parser := self.tokenizer.options.parser) is None:
            return raw
        if cleans:
            raw = map(self._cleaned, raw)
        return batches(parse_batches(raw, parser, self.tokenizer), self.tokenizer, self.report)

    def elsewhere(self, portion: Portion) -> tuple[Reading, Portion]:
        """A portion of files for another machine, with a reading for `take_account_of`."""
        files = [file._replace(path=file.path.absolute()) for file in portion.files]
        sources = [
            (number, InputSource.of_plain(file, self.options))
            for (number, _), file in zip(portion.sources, files, strict=True)
        ]
        return Reading(iter(()), self.options, self.tokenizer), Portion(sources, files)

    def take_account_of(self, other: Reading) -> None:
        self.report.skipped.extend(other.report.skipped.rows())
        self.report.noted.extend(other.report.noted.rows())
        self.sources += other.sources

    def tokens(self, workers: Workers | None = None) -> Iterator[Tokens]:
        """The batches tokenized, for commands with no report: what is skipped is a warning."""
        encode = partial(encode_passages, tokenizer=self.tokenizer)
        batches = self.batches()
        yield from workers.stream(encode, batches, "Reading") if workers else map(encode, batches)
        for row in self.report.skipped.rows():
            warn(f"Skipped {describe(row)}.")

    def _record_path(self, source: InputSource) -> InputSource:
        if source.plain:
            self.paths[source.plain.name] = source.plain.path
        return source

    def _cleaned(self, batch: list[Passage]) -> list[Passage]:
        cleaned = clean_passages(batch, self.tokenizer.options)
        self.report.add_cleaning(cleaned.changes(self.tokenizer))
        return cleaned.passages

    def _passages(self, portion: Portion) -> Iterator[Passage]:
        for number, source in portion.sources:
            fingerprint = _Fingerprint()
            is_empty = True
            sample = Sample() if number < _SAMPLED_INPUTS else None
            for passage in source.read(self.report):
                is_empty = False
                if sample and not sample.is_full:
                    sample.add(passage)
                fingerprint.add(passage)
                if passage.opens is Break.DOCUMENT and source.name is not None:
                    passage.fields = {"file": source.name} | (passage.fields or {})
                elif self.documents_before and passage.is_numbered and passage.fields:
                    self.numbered_ids.append(passage.fields["id"])
                yield passage
            if is_empty:
                self.report.skipped.add("empty files", source.name or "")
            if sample and (note := sample.note(self.tokenizer.options)):
                self.report.noted.add(note, *filter(None, [source.name]))
            self.sources.append({"file": source.name, "sha256": fingerprint.value()})


class _Fingerprint:
    """Of the text and where documents start, however they were stored."""

    def __init__(self) -> None:
        self._digest, self._waiting = hashlib.sha256(), bytearray()

    def add(self, passage: Passage) -> None:
        text = passage.text if passage.tokens is None else " ".join(passage.tokens) + "\n"
        self._waiting += b"\0" * (passage.opens is Break.DOCUMENT)
        self._waiting += text.encode(errors="replace")
        if len(self._waiting) >= _HASHED_BYTES:
            self.value()

    def value(self) -> str:
        self._digest.update(self._waiting)
        self._waiting.clear()
        return self._digest.hexdigest()
