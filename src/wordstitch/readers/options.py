"""What the readers are told."""

import codecs
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from wordstitch.errors import OptionError
from wordstitch.options import Options
from wordstitch.readers.report import Report


@dataclass(frozen=True, kw_only=True)
class ReaderOptions(Options):
    LISTS = ("columns", "tier", "fields")

    encoding: str = "utf-8"
    """Character encoding of the input, such as cp1252 or utf-16."""
    text_field: str = "text"
    """The column or key that holds the text."""
    date_field: str | None = None
    """The column or key that holds the date: `date`, else `year`. `file` reads the file name."""
    id_field: str | None = None
    """The column or key that names a document: `id`, else `doc_id`, unless given."""
    metadata: tuple[Path, ...] | None = None
    """A table of further fields, joined on the file name or the id. Repeat it for several,
    or name a folder of them."""
    documents: Literal["auto", "file", "paragraph", "line"] = "auto"
    """What a document is in plain text. `auto` takes files where there are many, else
    paragraphs, else blocks of sentences."""
    doc_separator: str | None = None
    """A line that separates documents in plain text."""

    select: str | None = None
    """What is a document, with its attributes as fields: an XPath; in vertical text, an element."""
    columns: str | None = None
    """The columns of vertical text (word,tag,lemma unless given), or of a table with no header."""
    tier: str | None = None
    """The tiers or speakers of a transcript to read, separated by commas."""
    fields: str | None = None
    """The only fields to keep, separated by commas."""
    date_order: Literal["dmy", "mdy"] | None = None
    """The order of 03/04/1861; without it, the order that the column itself proves."""
    no_clean: bool = False
    """Keep line-end hyphens, running heads and e-book licences, which are otherwise mended."""
    repeats: Literal["keep", "drop"] = "keep"
    """What to do with copies and near copies of a document, which are always reported."""

    def check(self) -> None:
        try:
            "".encode(codecs.lookup(self.encoding).name)
        except LookupError:
            raise OptionError(
                f"--encoding {self.encoding!r} is not known. Try utf-8, cp1252 or utf-16."
            ) from None
        if self.doc_separator is not None and self.documents != "auto":
            raise OptionError("Give --documents or --doc-separator, not both.")
        if self.doc_separator is not None and not self.doc_separator.strip():
            raise OptionError("--doc-separator is blank. For blank lines: --documents paragraph.")


@dataclass(frozen=True)
class InputFile:
    """A file to read. `name` is its path within the input, and starts its documents' ids."""

    path: Path
    name: str
    options: ReaderOptions
    report: Report


@dataclass(frozen=True, kw_only=True)
class NewTextOptions(Options):
    pretokenized: bool = False
    """Split at white space only, and take each line as a sentence."""
