"""The files that the inputs name: folders and ZIP archives are listed in order of name."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wordstitch.errors import InputError
from wordstitch.readers.archives import archive_holding, is_archive, open_archive
from wordstitch.readers.files import STDIN, extension, reading_errors, uncompressed_name
from wordstitch.readers.formats import InputOptions, format_of, metadata_tables
from wordstitch.readers.report import HIDDEN_FILES, NESTED_MODELS, UNKNOWN_FILES, Report
from wordstitch.store.manifest import is_stored_folder

NOT_TEXT = {
    ".doc", ".epub", ".gif", ".jpeg", ".jpg", ".npy", ".odt", ".png",
    ".rtf", ".tar", ".tgz", ".tif", ".tiff", ".zip",
}  # fmt: skip
_ABOUT_THE_CORPUS = re.compile(
    r"[\d_]*(read[-_ ]?me([-_.].*)?|(licen[cs]e|copying|citation|changelog)(\.\w+)?)"
    r"|(?-i:LICEN[CS]E)[-_.].*",
    re.IGNORECASE,
)


class NamedFile(NamedTuple):
    """`name` tells it from the other files; `folder` is where it lies below the inputs, if so."""

    path: Path
    name: str
    folder: str


def named_files(paths: list[Path], options: InputOptions, report: Report) -> list[NamedFile]:
    """Every file with the shortest name that tells it from the files of the other inputs."""
    files: dict[Path, tuple[Path, str]] = {}
    tops = []
    tables = {table.resolve() for table in metadata_tables(options)}
    for given in paths:
        _check_input(given)
        is_folder = given.is_dir() or is_archive(given)
        if given != STDIN:
            tops.append(_whole(given if is_folder else given.parent))
        for path in _files_in(given, report) if is_folder else [given]:
            name = path.relative_to(given).as_posix() if is_folder else path.name
            if is_folder and tables and Path(os.path.realpath(path)) in tables:
                continue
            if is_folder and not _is_to_be_read(path, options, report):
                continue
            if path.absolute() in files:
                report.skipped.add("files named twice", name)
            files.setdefault(path.absolute(), (path, "stdin" if path == STDIN else name))
    if len({name for _, name in files.values()}) < len(files):
        root = _shared_folder(list(files))
        files = {whole: (path, _below(root, whole)) for whole, (path, _) in files.items()}
    top = _shared_folder(tops)
    return [
        NamedFile(path, name, "" if path == STDIN else _below(top, _whole(path.parent)))
        for path, name in files.values()
    ]


def _check_input(given: Path) -> None:
    if given != STDIN and not os.path.exists(given):  # noqa: PTH110
        with reading_errors(given):
            archive = archive_holding(given)
        if archive and given in archive.members:
            return
        is_prose = " " in str(given) and not given.suffix[1:].isalnum()
        hint = " To give a text itself, pipe it to -, or in Python put it in a list." * is_prose
        raise InputError(f"There is no file or folder {str(given)[:200]!r}. Check the path.{hint}")
    if is_stored_folder(given):
        raise InputError(f"{given} is a model, which can only be the first input of learn.")


def _is_to_be_read(path: Path, options: InputOptions, report: Report) -> bool:
    if not (format_of(path) or (options.input_format and extension(path) not in NOT_TEXT)):
        report.skipped.add(UNKNOWN_FILES, path.name)
        return False
    if _ABOUT_THE_CORPUS.fullmatch(uncompressed_name(path).name):
        if options.columns or options.input_format not in (None, "text"):
            report.skipped.add("files about the corpus, such as a README", path.name)
            return False
        reason = "files that seem to be about the corpus, read as part of it; move them out"
        report.noted.add(reason, path.name)
    return True


def _files_in(folder: Path, report: Report) -> Iterator[Path]:
    if is_archive(folder):
        yield from _members_of(folder, report)
        return
    try:
        paths = sorted(folder.iterdir(), key=lambda path: path.name)
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from error
    for path in paths:
        if path.name.endswith((".partial", ".lock")) and path.name.startswith("."):
            continue  # The model being written, when it goes inside the folder being read.
        if _is_hidden(path.name):
            report.skipped.add(HIDDEN_FILES, path.name)
        elif is_stored_folder(path):
            report.skipped.add(NESTED_MODELS, path.name)
        elif path.is_dir() and folder.resolve().is_relative_to(path.resolve()):
            report.skipped.add("links to an enclosing folder", path.name)
        elif path.is_dir() or is_archive(path):
            yield from _files_in(path, report)
        else:
            yield path


def _members_of(path: Path, report: Report) -> Iterator[Path]:
    with reading_errors(path):
        archive = open_archive(path)
    for member in sorted(archive.members, key=lambda member: member.parts):
        if any(map(_is_hidden, member.relative_to(path).parts)):
            report.skipped.add(HIDDEN_FILES, member.name)
        elif is_archive(member):
            yield from _members_of(member, report)
        else:
            yield member


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("Thumbs.db", "desktop.ini", "__MACOSX")


def _whole(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))  # Not resolve(): a link keeps its own name.


def _shared_folder(paths: list[Path]) -> Path | None:
    """None for paths on several drives."""
    return Path(os.path.commonpath(paths)) if len({path.anchor for path in paths}) == 1 else None


def _below(root: Path | None, path: Path) -> str:
    return "" if path == root else (path.relative_to(root) if root else path).as_posix()
