"""Noticing text in a script without spaces that was not segmented."""

import polars as pl

from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.errors import InputError
from wordstitch.readers.report import Report

# Each group of scripts with a mean token length, in characters, that real words stay under.
_UNSPACED = {
    r"[\p{Han}\p{Hiragana}\p{Katakana}]": 3.0,
    r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]": 9.0,
}
_REFUSED_SHARE = 0.2
_NOTED_SHARE = 0.005


def check_segmented(vocabulary: Vocabulary, report: Report) -> None:
    """Refuse a corpus whose words are whole clauses, and note one that has a few of them."""
    table = vocabulary.table().with_columns(length=pl.col("word").str.len_chars())
    characters = table["length"].dot(table["count"]) or 1
    for script, longest_mean in _UNSPACED.items():
        runs = table.filter(pl.col("word").str.contains(script))
        runs = runs.with_columns(length=pl.col("word").str.count_matches(script))
        in_script = runs["length"].dot(runs["count"]) or 0
        if in_script <= longest_mean * int(runs["count"].sum()):
            continue
        example = runs["word"][runs["length"].arg_max() or 0][:30]
        if in_script >= _REFUSED_SHARE * characters:
            raise InputError(
                f"This text has no spaces between its words, as in {example!r}. Segment it and "
                'give --pretokenized, or install the icu extra (pip install ".[icu]") and give '
                "--tokenizer icu."
            )
        if in_script >= _NOTED_SHARE * characters:
            reason = "tokens in a script without spaces; see --tokenizer icu"
            report.noted.add(reason, example, count=int(runs["count"].sum()))
