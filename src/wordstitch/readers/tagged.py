"""Tagged text: a sentence a line, each token as `word_TAG` or `word/TAG`."""

from collections.abc import Iterator

import polars as pl

from wordstitch.errors import InputError
from wordstitch.readers.annotated import line_tables, passages, places
from wordstitch.readers.files import name_of
from wordstitch.readers.options import InputFile
from wordstitch.text.passage import Break, Passage

# The last separator divides, so `1/2/CD` and `New_York_NNP` keep their words.
_PATTERNS = [rf"^(?<form>.+){separator}(?<tags>[^{separator}]+)$" for separator in "_/"]
_TEXT = pl.col("text")


def read_tagged(file: InputFile) -> Iterator[Passage]:
    """A blank line ends a paragraph. Documents are as in plain text."""
    separator = file.options.doc_separator
    pattern, trailing = None, None
    for table in line_tables(file):
        lines = table.with_columns(_TEXT.str.strip_chars())
        lines = lines if trailing is None else pl.concat([trailing, lines])
        words = _words(lines, separator.strip() if separator else "")
        trailing = lines.filter(pl.col("line") > (words["line"].max() or 0))
        if words.is_empty():
            continue
        if pattern is None:
            pattern = _pattern(file, words)
            words[0, "opens_document"] = True
        words = _split(file, words, pattern)
        starts = sorted({0, *words["opens_document"].arg_true()})
        for start, passage in zip(starts, passages(file, words, starts), strict=True):
            if words["opens_document"][start]:
                passage.opens, passage.divisible = Break.DOCUMENT, not separator
                passage.fields = {"id": passage.place if separator else file.name}
            yield passage


def _words(lines: pl.DataFrame, separator: str) -> pl.DataFrame:
    is_blank = _TEXT == ""
    counts = pl.col("opens_paragraph", "opens_document")
    words = (
        lines.with_columns(
            opens_paragraph=is_blank.cum_sum(),
            opens_document=(_TEXT.eq(separator) & ~is_blank).cum_sum(),
        )
        .filter(~is_blank, _TEXT.ne(separator))
        .with_columns(_TEXT.str.extract_all(r"\S+"))
        .explode("text")
    )
    line = pl.col("line")
    return words.with_columns(
        counts > counts.shift(fill_value=0), is_first=line != line.shift(fill_value=0)
    )


def _pattern(file: InputFile, words: pl.DataFrame) -> str:
    """For the separator that most tokens have."""
    count, pattern = max((words["text"].str.contains(one).sum(), one) for one in _PATTERNS)
    if 2 * count <= len(words):
        line, example = words.filter(~_TEXT.str.contains(pattern)).select("line", "text").row(0)
        raise InputError(
            f"{name_of(file.path)}, line {line}: most tokens are not word_TAG or word/TAG, such as "
            f"{example[:40]!r}. For plain text leave out --input-format tagged."
        )
    return pattern


def _split(file: InputFile, words: pl.DataFrame, pattern: str) -> pl.DataFrame:
    words = words.hstack(words["text"].str.extract_groups(pattern).struct.unnest())
    if len(untagged := words.filter(pl.col("tags").is_null())["line"]):
        reason = "tokens without a tag, kept as words"
        file.report.noted.add(reason, *places(file, untagged), count=len(untagged))
    return words.with_columns(form=pl.coalesce("form", "text")).drop("text")
