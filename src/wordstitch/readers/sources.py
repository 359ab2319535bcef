"""Turning what the user named into sources of passages, in a fixed order."""

import codecs
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from wordstitch.errors import InputError, warn
from wordstitch.options import split_list
from wordstitch.readers.archives import archive_holding
from wordstitch.readers.files import extension, open_binary, reading_errors
from wordstitch.readers.folders import NOT_TEXT, NamedFile, named_files
from wordstitch.readers.formats import COUNTED_FORMATS, FORMATS, InputOptions, format_of
from wordstitch.readers.header import field_name
from wordstitch.readers.objects import items_of, read_objects
from wordstitch.readers.options import InputFile
from wordstitch.readers.report import Report
from wordstitch.text.passage import Break, Passage

_OWN_ENCODING = ("parquet", "xlsx", "docx", "pdf", "elan", "xml", "html")
_SAMPLE_BYTES = 1 << 16


@dataclass(frozen=True)
class InputSource:
    """One file, or one run of Python objects. `name` is its path within the input, if any."""

    name: str | None
    read: Callable[[Report], Iterator[Passage]]
    plain: NamedFile | None = None
    """A regular file outside any archive, which another machine may be able to open."""

    @classmethod
    def of_plain(cls, file: NamedFile, options: InputOptions) -> InputSource:
        return cls(file.name, partial(_read_file, file, True, options), file)


def is_path(item: object) -> bool:
    return isinstance(item, os.PathLike)


def input_items(inputs: Any) -> Iterator[Any]:
    """The paths and documents in whatever was given as input."""
    if isinstance(inputs, str) or is_path(inputs):
        return iter([Path(inputs)])
    if isinstance(inputs, list | tuple) and inputs and all(map(_names_a_file, inputs)):
        raise InputError(
            f"These strings name files ({inputs[0]!r}, ...), but a string in a list is read as a "
            "text. Use Path: [pathlib.Path(name) for name in names]."
        )
    return iter(items_of(inputs))


def list_input_paths(inputs: Any) -> list[Path]:
    """Return the paths among `inputs`, without consuming an iterator."""
    if isinstance(inputs, str) or is_path(inputs):
        return [Path(inputs)]
    return [Path(item) for item in inputs if is_path(item)] if isinstance(inputs, Sequence) else []


def check_inherited_encoding(items: Iterator[Any], options: InputOptions) -> Iterator[Any]:
    """Yield `items`, but refuse a UTF-8 file, which a model's legacy encoding would garble.

    Most encodings decode any bytes without an error. A pipe cannot be sampled, so it only warns.
    """
    reading = f"Reading as {options.encoding}, as this model did last"
    for item in items:
        is_checked = is_path(item) and not codecs.lookup(options.encoding).name.startswith("utf")
        for file in named_files([Path(item).expanduser()], options, Report()) if is_checked else ():
            if (options.input_format or format_of(file.path)) in _OWN_ENCODING:
                continue
            if not (file.path.is_file() or archive_holding(file.path)):
                warn(f"{reading}. For other text give --encoding.")
            elif _is_utf8_instead(file.path, options.encoding):
                raise InputError(
                    f"{reading}, would garble {file.path}, which is valid UTF-8. Give --encoding."
                )
        yield item


def check_omitted_columns(
    items: Iterator[Any], options: InputOptions, columns: str, file_names: Iterable[str | None]
) -> Iterator[Any]:
    """Yield `items`, but refuse a file that may need the `--columns` of the model's `file_names`.

    Plain and vertical text would be read without an error, and with the wrong columns. A name
    that the model does not store may have had any extension.
    """
    extensions = {name and extension(Path(name)) for name in file_names}
    for item in items:
        for file in (
            named_files([Path(item).expanduser()], options, Report()) if is_path(item) else ()
        ):
            format = options.input_format or format_of(file.path) or "text"
            if extensions & {None, extension(file.path)} and format in ("text", "vertical"):
                raise InputError(
                    f"This model read files like {file.path} with --columns {columns}. Repeat "
                    'that option, or give --columns "" if this file has the default layout.'
                )
        yield item


def _names_a_file(item: object) -> bool:
    # os.path.exists answers False for a string too long to be a path, where Path.exists raises.
    return isinstance(item, str) and bool(item.strip("./")) and os.path.exists(item)  # noqa: PTH110


def find_sources(
    items: Iterator[Any], options: InputOptions, report: Report, before: int = 0
) -> Iterator[InputSource]:
    """Paths are read in the order given, and a folder's files in order of name.

    Python objects are numbered, following the documents that came `before`.
    """
    for are_paths, run in groupby(enumerate(items, before + 1), lambda item: is_path(item[1])):
        if not are_paths:
            yield InputSource(None, partial(_read_run, run, options))
            continue
        paths = [Path(path).expanduser() for _, path in run]
        for file in named_files(paths, options, report):
            with reading_errors(file.path):
                archive = archive_holding(file.path)  # Held, so it stays open for the next member.
            if archive is None and file.path.is_file():
                yield InputSource.of_plain(file, options)
            else:
                is_file = archive is not None
                yield InputSource(file.name, partial(_read_file, file, is_file, options))


def naming_fields(options: InputOptions) -> list[str]:
    """The fields that name and date a document, or join it to its metadata."""
    named = map(field_name, filter(None, (options.id_field, options.date_field)))
    return ["id", "file", "xmlid", "date", "year", "month", "day", *named]


def _read_run(
    run: Iterator[tuple[int, Any]], options: InputOptions, _: Report
) -> Iterator[Passage]:
    return _with_fields(read_objects(run, field_name(options.text_field)), "", options)


def _read_file(
    file: NamedFile, is_file: bool, options: InputOptions, report: Report
) -> Iterator[Passage]:
    path = file.path
    if not options.input_format and extension(path) in NOT_TEXT:
        raise InputError(f"{path} is not a text format. Unpack it, or save it as text or CSV.")
    format = options.input_format or format_of(path) or "text"
    if format in COUNTED_FORMATS:
        raise InputError(f"Only `learn` reads --input-format {format}. Give running text.")
    if format == "text" and options.columns:
        format = "tsv"
    if is_file and format not in _OWN_ENCODING and _is_utf8_instead(path, options.encoding):
        reason = f"files read as {options.encoding} that look like UTF-8; `add` them apart"
        report.noted.add(reason, file.name)
    passages = FORMATS[format].read(InputFile(path, file.name, options, report))
    return _with_fields(passages, file.folder, options)


def _is_utf8_instead(path: Path, encoding: str) -> bool:
    """Text in another encoding is hardly ever valid UTF-8, unless it is all ASCII."""
    if codecs.lookup(encoding).name.startswith("utf"):
        return False
    with open_binary(path) as file:
        sample = file.read(_SAMPLE_BYTES)
    try:
        return not codecs.getincrementaldecoder("utf-8")().decode(sample).isascii()
    except UnicodeDecodeError:
        return False


def _with_fields(
    passages: Iterator[Passage], folder: str, options: InputOptions
) -> Iterator[Passage]:
    """Gives documents their `folder`, and rids them of the fields that `--fields` leaves out."""
    if not (folder or options.fields):
        return passages
    kept = {*map(field_name, split_list(options.fields or "")), *naming_fields(options)}

    def described(passage: Passage) -> Passage:
        if passage.opens is Break.DOCUMENT:
            fields = ({"folder": folder} if folder else {}) | (passage.fields or {})
            if options.fields:
                fields = {name: value for name, value in fields.items() if name in kept}
            passage.fields = fields
        return passage

    return map(described, passages)
