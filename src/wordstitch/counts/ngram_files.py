"""Reading files of counts: `w1 ... wn count`, and the rows of Google Books Ngrams."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from wordstitch.counts.ngrams import Ngrams
from wordstitch.errors import InputError
from wordstitch.parallel.workers import Workers
from wordstitch.readers.files import name_of, not_this_encoding, open_text, read_on, too_long
from wordstitch.text.tokenizer import Tokenizer

PADDING = ("<s>", "</s>", "<S>", "</S>", "<pad>", "<PAD>", "_START_", "_END_")
CHUNK_CHARACTERS = 1 << 23  # Parsed at once.
# Each layout: what most of a file's lines look like, and where the n-gram and its counts are.
_BY_YEAR = r"^([^\t]+ [^\t]+)\t\d{4}\t([^\t]*)(?:\t.*)?$"
_ALL_YEARS = r"^([^\t]+ [^\t]+)\t(\d{4},[^,\t]*,.*)$"
_PLAIN = r"^(.*\S)\s+(\S+)$"
_EXAMPLES = {
    _BY_YEAR: "an n-gram, a year and a count, separated by tabs",
    _ALL_YEARS: "an n-gram, then year,count,volumes for each year, separated by tabs",
    _PLAIN: "words and then their count, a whole number",
}


def read_ngrams(
    paths: Iterable[Path], encoding: str, tokenizer: Tokenizer, size: int | None, workers: Workers
) -> Ngrams:
    """Entries that are the same once normalised add up. `size` is n, if it is known."""
    types = pl.Series("word", [], pl.String)
    held: list[pl.DataFrame] = []
    for done, (path, rows) in enumerate(_parsed(paths, encoding), 1):
        size = _checked_size(path, rows, size)
        forms = rows["words"].explode()
        distinct = forms.unique(maintain_order=True)
        keys = tokenizer.normalise(distinct).scatter(distinct.is_in(PADDING).arg_true(), None)
        types = pl.concat([types, keys.drop_nulls()]).unique(maintain_order=True)
        numbers = keys.replace_strict(types, np.arange(len(types), dtype=np.int32), default=-1)
        ids = forms.replace_strict(distinct, numbers).to_numpy().astype(np.int32)
        held.append(pl.DataFrame(ids.reshape(-1, size), orient="row").with_columns(rows["count"]))
        # Merged whenever the rows have doubled, so that repeats do not pile up.
        if sum(map(len, held)) >= 2 * len(held[0]):
            held = [_added_up(held)]
        workers.report("Reading", done, None)
    if not held or not len(table := _added_up(held)) or not len(types):
        raise InputError("The input is empty: there are no counts to read. Check the input.")
    ids = table.drop("count").to_numpy(order="fortran").T
    return Ngrams(types, ids, table["count"].to_numpy())


def _added_up(tables: list[pl.DataFrame]) -> pl.DataFrame:
    table = pl.concat(tables).filter(pl.col("count") > 0)
    return table.group_by(table.columns[:-1], maintain_order=True).sum()


def _parsed(paths: Iterable[Path], encoding: str) -> Iterator[tuple[Path, pl.DataFrame]]:
    for path in paths:
        layout = None
        for lines in _chunks(path, encoding):
            layout = layout or next(
                (known for known in _EXAMPLES if 2 * _matching(lines, known) > len(lines)), _PLAIN
            )
            yield path, _parse(path, lines, layout)


def _matching(lines: pl.DataFrame, layout: str) -> int:
    return int(lines["text"].str.contains(layout).sum())


def _chunks(path: Path, encoding: str) -> Iterator[pl.DataFrame]:
    """`line, text` of the lines that are not blank."""
    first = 1
    with open_text(path, encoding) as file:
        while text := file.read(CHUNK_CHARACTERS):
            if (rest := read_on(file)) is None:
                raise too_long(path, first + text.count("\n"), "line")
            lines = (text + rest).removesuffix("\n").split("\n")
            rows = pl.DataFrame({"text": lines}).with_row_index("line", first)
            if rows["text"].str.contains("\0", literal=True).any():
                raise not_this_encoding(path, encoding)
            rows = rows.with_columns(pl.col("text").str.strip_chars()).filter(pl.col("text") != "")
            first += len(lines)
            if len(rows):
                yield rows


def _parse(path: Path, lines: pl.DataFrame, layout: str) -> pl.DataFrame:
    """`line, text, words, count`."""
    fields = lines["text"].str.extract_groups(layout).struct.unnest()
    written = pl.col("2")
    if layout == _ALL_YEARS:
        by_year = written.str.extract_all(r"\S+")
        count = by_year.list.eval(_number(pl.element().str.extract(r"^\d+,([^,]*),")))
        count = pl.when(count.list.len() == count.list.drop_nulls().list.len()).then(
            count.list.sum()
        )
    else:
        count = _number(written.str.strip_chars())
    rows = lines.hstack(fields.select(words=pl.col("1").str.extract_all(r"\S+"), count=count))
    if len(bad := rows.filter(pl.col("count").is_null())):
        raise _malformed(path, bad, _EXAMPLES[layout])
    return rows


_WHOLE_NUMBER = r"^\d{1,15}(?:\.0*)?$"  # Float64 holds 15 digits exactly.


def _number(text: pl.Expr) -> pl.Expr:
    return pl.when(text.str.contains(_WHOLE_NUMBER)).then(text.cast(pl.Float64, strict=False))


_LONGEST = 9  # The most words in an n-gram.


def _checked_size(path: Path, rows: pl.DataFrame, size: int | None) -> int:
    lengths = rows["words"].list.len()
    size = size or int(lengths.mode().sort()[-1])
    if not 2 <= size <= _LONGEST:
        raise _malformed(path, rows.filter(lengths == size), f"2 to {_LONGEST} words and a count")
    if len(bad := rows.filter(lengths != size)):
        raise _malformed(path, bad, f"{size} words and a count")
    return size


def _malformed(path: Path, bad: pl.DataFrame, expected: str) -> InputError:
    line, text = bad.select("line", "text").row(0)
    return InputError(
        f"{name_of(path)}, line {line}: expected {expected}, and found {text[:80]!r}. "
        "Mend or remove the line."
    )
