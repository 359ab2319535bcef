"""The one table of input formats."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from wordstitch.errors import InputError
from wordstitch.readers.chat import read_chat
from wordstitch.readers.conllu import read_conllu
from wordstitch.readers.docx_text import read_docx
from wordstitch.readers.elan import read_elan
from wordstitch.readers.files import extension
from wordstitch.readers.html_text import read_html
from wordstitch.readers.options import InputFile, ReaderOptions
from wordstitch.readers.pdf_text import read_pdf
from wordstitch.readers.records import TABLE_FORMATS, table_reader
from wordstitch.readers.subtitles import read_subtitles
from wordstitch.readers.tagged import read_tagged
from wordstitch.readers.text import read_text
from wordstitch.readers.vertical import read_vertical
from wordstitch.readers.xml_text import read_xml
from wordstitch.store.manifest import is_stored_folder
from wordstitch.text.passage import Passage


class FileFormat(NamedTuple):
    """A reader imports its library when it runs, so that start-up pays nothing for it."""

    read: Callable[[InputFile], Iterator[Passage]]
    extensions: tuple[str, ...]


FORMATS = {
    "text": FileFormat(read_text, ("", ".txt", ".text", ".md", ".tok")),
    "jsonl": FileFormat(table_reader("jsonl"), (".jsonl", ".ndjson", ".json")),
    "csv": FileFormat(table_reader("csv"), (".csv",)),
    "tsv": FileFormat(table_reader("tsv"), (".tsv", ".tab")),
    "parquet": FileFormat(table_reader("parquet"), (".parquet", ".pq")),
    "conllu": FileFormat(read_conllu, (".conllu", ".conll", ".conllup")),
    "xml": FileFormat(read_xml, (".xml", ".tei")),
    "html": FileFormat(read_html, (".html", ".htm", ".xhtml")),
    "docx": FileFormat(read_docx, (".docx",)),
    "pdf": FileFormat(read_pdf, (".pdf",)),
    "xlsx": FileFormat(table_reader("xlsx"), (".xlsx", ".xls", ".ods")),
    "vertical": FileFormat(read_vertical, (".vrt", ".vert")),
    "subtitles": FileFormat(read_subtitles, (".srt", ".vtt")),
    "elan": FileFormat(read_elan, (".eaf",)),
    "chat": FileFormat(read_chat, (".cha",)),
    "tagged": FileFormat(read_tagged, ()),
}
COUNTED_FORMATS = ("ngrams", "pairs")
"""Not text but counts, which only `learn` reads."""

if TYPE_CHECKING:
    InputFormat = str
else:
    InputFormat = Literal[(*FORMATS, *COUNTED_FORMATS)]


@dataclass(frozen=True, kw_only=True)
class InputOptions(ReaderOptions):
    input_format: InputFormat | None = None
    """Format of the input; by extension unless given."""


def format_of(path: Path) -> str | None:
    """The format that a file's extension stands for."""
    return next((name for name, one in FORMATS.items() if extension(path) in one.extensions), None)


def metadata_tables(options: ReaderOptions) -> list[Path]:
    """The tables of `--metadata`. A folder stands for all those in it."""
    tables = []
    for given in (path.expanduser() for path in options.metadata or ()):
        if not given.is_dir():
            tables.append(given)
            continue
        found = [
            path
            for path in sorted(given.rglob("*"), key=lambda path: path.parts)
            if format_of(path) in TABLE_FORMATS
            and not any(part.startswith((".", "~$")) for part in path.relative_to(given).parts)
            and not any(map(is_stored_folder, path.parents))
        ]
        if not found:
            raise InputError(f"--metadata {given} is a folder with no table. Name a table.")
        tables += found
    return list(dict.fromkeys(tables))


def input_options(given: Mapping[str, Any], inherited: Mapping[str, Any]) -> InputOptions:
    """A model's way of reading, overridden by the input options among those `given`."""
    if "documents" in given or "doc_separator" in given:
        inherited = {n: v for n, v in inherited.items() if n not in ("documents", "doc_separator")}
    return InputOptions.picked_from({**inherited, **given})
