"""Opening an input file, compressed, archived or neither, with its failures put into words."""

import codecs
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

lazy from xopen import xopen

from wordstitch.errors import InputError
from wordstitch.readers.archives import archive_holding

STDIN = Path("-")
LONGEST_RECORD = 100_000_000
"""Characters in a line, a field or a sentence that has to be held whole to be read."""
_PIECE_CHARACTERS = 1 << 20
_LARGE_BYTES = 1 << 22
_CHUNK_BYTES = 1 << 18  # After each read, a thread has to queue for the interpreter's lock again.
_COMPRESSED = {".gz", ".bz2", ".xz", ".zst"}


def name_of(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def uncompressed_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path


def extension(path: Path) -> str:
    """The extension under any compression: `.csv` for `a.CSV.gz`."""
    return uncompressed_name(path).suffix.lower()


@contextmanager
def open_text(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Open for reading as text, without a byte-order mark and with any line end as `\\n`."""
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    try:
        with open_binary(path) as file:
            text = io.TextIOWrapper(file, codec)
            text._CHUNK_SIZE = _CHUNK_BYTES  # type: ignore[attr-defined]
            yield text
    except UnicodeError as error:
        raise not_this_encoding(path, encoding) from error


@contextmanager
def open_binary(path: Path) -> Iterator[BinaryIO]:
    """The bytes under any compression, as a stream that may not be seekable."""
    with reading_errors(path):
        if archive := archive_holding(path):
            with archive.open(path) as member, xopen(member, "rb", threads=0) as file:
                yield file
            return
        # A large file is worth unpacking alongside; a small one is not worth starting a process.
        threads = int(path != STDIN and path.stat().st_size > _LARGE_BYTES)
        with xopen("-" if path == STDIN else path, "rb", threads=threads) as file:
            yield file


def whole_bytes(path: Path, limit: int, remedy: str) -> bytes:
    """A file that has to be held whole. One `read(limit)` would reserve the limit for each file."""
    held = io.BytesIO()
    with open_binary(path) as stream:
        while held.write(stream.read(_LARGE_BYTES)):
            if held.tell() > limit:
                raise too_large(name_of(path), limit, remedy)
    return held.getvalue()


@contextmanager
def reading_errors(path: Path) -> Iterator[None]:
    """Turns a failure to open or unpack the file into an `InputError`."""
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"There is no file {path}. Check the path.") from error
    except Exception as error:
        if not _is_read_failure(error):
            raise
        cause = getattr(error, "strerror", None) or f"it is truncated or damaged ({error})"
        raise InputError(f"Cannot read {name_of(path)}: {cause}.") from error


def numbered_lines(path: Path, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Each line with its 1-based number, line end included."""
    return whole_lines(path, line_pieces(path, encoding))


def whole_lines(path: Path, pieces: Iterable[tuple[int, str, bool]]) -> Iterator[tuple[int, str]]:
    held: list[str] = []
    for number, piece, is_last in pieces:
        if is_last and not held:
            yield number, piece
            continue
        held.append(piece)
        if sum(map(len, held)) > LONGEST_RECORD:
            raise too_long(path, number, "line")
        if is_last:
            line, held = "".join(held), []
            yield number, line


def line_pieces(path: Path, encoding: str) -> Iterator[tuple[int, str, bool]]:
    """A line's number, a piece of it, and whether that is its last. Only long lines are cut."""
    number, is_last = 1, True
    with open_text(path, encoding) as file:
        while (piece := file.readline(_PIECE_CHARACTERS)) or not is_last:
            if "\0" in piece:
                raise not_this_encoding(path, encoding)
            is_last = len(piece) < _PIECE_CHARACTERS or piece[-1] == "\n"
            yield number, piece, is_last
            number += is_last


def read_on(file: TextIO, to_blank_line: bool = False) -> str | None:
    """To the end of this line, or of the next blank one; None if that is past `LONGEST_RECORD`."""
    held: list[str] = []
    size = 0
    while size <= LONGEST_RECORD:
        held.append(piece := file.readline(_PIECE_CHARACTERS))
        size += len(piece)
        is_blank = len(held) > 1 and held[-2][-1] == "\n" and piece.isspace()
        if not piece or (piece[-1] == "\n" and (is_blank or not to_blank_line)):
            return "".join(held)
    return None


def too_long(path: Path, line: int, unit: str) -> InputError:
    return InputError(
        f"{name_of(path)}, from line {line}: a {unit} has over {LONGEST_RECORD:,} characters, "
        "which is past the limit. Divide it, or give it as plain text."
    )


def too_large(place: str, limit: int, remedy: str) -> InputError:
    return InputError(f"{place} has over {limit:,} bytes, which is past the limit. {remedy}")


def not_this_encoding(path: Path, encoding: str) -> InputError:
    return InputError(
        f"{name_of(path)} is not {encoding} text. Save it as UTF-8. For a corpus you can instead "
        "give its encoding, such as --encoding cp1252 or --encoding utf-16. That option applies "
        "to every file: if the others differ, convert this one, or `wordstitch add` it apart."
    )


def _is_read_failure(error: Exception) -> bool:
    # Each decompressor that xopen may pick has an error class of its own.
    by_name = {"error", "BadZipFile", "IsalError", "LZMAError", "ZstdError"}
    return isinstance(error, OSError | EOFError) or type(error).__name__ in by_name
