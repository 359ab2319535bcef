"""Choosing the form that stands for a group, and laying a lesson over the groups."""

import numpy as np
import polars as pl

from wordstitch.arrays import Floats
from wordstitch.forms.spelling import edit_distances

_BARE, _LESSON = 2, 2  # In choosing a name, beside 1 for its log count and -1 for each letter.
_LONGEST_EDGE = 3  # Letters at a word's end, or its start, that tell whether it is a lemma.
_PRIOR_WORDS = 2
_MOST_TEACHERS = 20  # The commonest taught words of a group, among which the others choose.


def name_groups(rows: pl.DataFrame, links: pl.DataFrame) -> pl.Series:
    """(n_words,) the lemma of each of the rows `word, count, lemma, group, is_bare`.

    `lemma` is the taught one, or null. `is_bare` says that another form is this one and an affix.
    `links` has `lower, upper, chance`: two rows, and the probability that they have one lemma.

    A taught word keeps its lemma, and the rest of its group follow the taught word with the
    likeliest link, or else the nearest spelling. Any other group is named by a form that is short,
    common, bare, and like the taught lemmas.
    """
    rows = rows.with_row_index()
    members = rows.filter(pl.len().over("group") > 1)
    teachers = members.drop_nulls("lemma").group_by("group").head(_MOST_TEACHERS)
    choices = members.filter(pl.col("lemma").is_null()).join(teachers, "group", suffix="_taught")
    ends = pl.col("index", "index_taught").cast(pl.Int64)
    followed = (
        choices.with_columns(edits=edit_distances(choices["word"], choices["word_taught"]))
        .with_columns(lower=pl.min_horizontal(ends), upper=pl.max_horizontal(ends))
        .join(links, ["lower", "upper"], "left")
        .sort(-pl.col("chance").fill_null(0), "edits", "index_taught")
        .unique("index", keep="first")
    )
    members = members.join(teachers, "group", "anti")
    log_odds = _lemma_log_odds(members["word"], rows.drop_nulls("lemma"))
    merit = pl.col("count").log1p() - pl.col("word").str.len_chars() + _BARE * pl.col("is_bare")
    names = (
        members.with_columns(merit=merit + _LESSON * pl.Series(log_odds))
        .sort(-pl.col("merit"), "index")
        .unique("group", keep="first")
    )
    named = members.join(names, "group", suffix="_name")
    lemmas = rows["lemma"].fill_null(rows["word"])
    lemmas.scatter(followed["index"], followed["lemma_taught"])
    return lemmas.scatter(named["index"], named["word_name"])


def _lemma_log_odds(words: pl.Series, taught: pl.DataFrame) -> Floats:
    """(n,) log odds that a taught word which ends, or begins, as these do is its own lemma.

    Each length of edge leans on the one before it. The side is the one that the lesson changes.
    """
    if taught.is_empty():
        return np.zeros(len(words))
    word, is_lemma = pl.col("word"), pl.col("word") == pl.col("lemma")
    inflected = taught.filter(~is_lemma)
    kept = [(edge(word, 1) == edge(pl.col("lemma"), 1)).sum() for edge in (_ending, _beginning)]
    ends, starts = inflected.select(ends=kept[0], starts=kept[1]).row(0)
    edge = _beginning if ends > starts else _ending
    shares = np.full(len(words), 0.5)
    for size in range(1, _LONGEST_EDGE + 1):
        seen = taught.group_by(edge(word, size)).agg(hits=is_lemma.sum(), total=pl.len())
        own = words.to_frame("word").select(edge(word, size))
        found = own.join(seen, "word", "left", maintain_order="left").fill_null(0)
        hits, total = found.select("hits", "total").to_numpy().T
        shares = (hits + _PRIOR_WORDS * shares) / (total + _PRIOR_WORDS)
    shares = shares.clip(0.01, 0.99)
    return np.log(shares / (1 - shares))


def _ending(word: pl.Expr, size: int) -> pl.Expr:
    return word.str.tail(size)


def _beginning(word: pl.Expr, size: int) -> pl.Expr:
    return word.str.head(size)
