"""The rows of `classes`, and of `similar` in the grammar's spaces."""

import typing

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.errors import UnknownWordError
from wordstitch.grammar.grammar import Grammar
from wordstitch.grammar.labels import class_labels
from wordstitch.grammar.options import SPACES, Metric
from wordstitch.numeric.ragged import spread_sample
from wordstitch.options import require_choice, require_count, require_range
from wordstitch.vectors.space import ranked_words
from wordstitch.vectors.word_vectors import WordVectors
lazy from wordstitch.grammar.similarity import similarities

_FRAMED_TOKENS = 2_000_000  # An even sample of this many tokens supplies the classes' frames.
_WORD_LISTS = pl.List(pl.String)


def class_table(
    grammar: Grammar, word: str | None, level: int | None, words: int, top: int
) -> pl.DataFrame:
    """A row for each class of a level, or for each that a word is used in."""
    require_count("top", top)
    require_count("members", words)
    level = len(grammar.levels) if level is None else level
    require_count("level", level)
    require_range("level", level, 1, len(grammar.levels))
    groups = grammar.levels[level - 1]
    members = (
        grammar.members.with_columns(id=pl.Series(groups).gather(grammar.members["id"]))
        .group_by("id", "type", "word")
        .agg(pl.sum("count"))
        .sort("count", "type", descending=[True, False])
    )
    rows = members.group_by("id").agg(
        size=pl.len().cast(pl.Int64),
        count=pl.sum("count"),
        words=pl.col("word").head(words or len(members)),
    )
    names = _names(grammar, level)
    firsts = dict(rows.select("id", pl.col("words").list.first()).iter_rows())
    labels = [f"{names[group]}({firsts.get(group, '')})" for group in groups]
    if word is None:
        rows = rows.sort("id")
        uses = spread_sample(np.arange(len(grammar.classes)), _FRAMED_TOKENS)
    else:
        type_id = grammar.sampled_type(word)
        own = members.filter(pl.col("type") == type_id).select("id", uses="count")
        rows = own.join(rows, "id", maintain_order="left").with_columns(
            share=pl.col("uses") / pl.col("uses").sum(),
            cost=(pl.col("count") / pl.col("uses")).log(2),
        )
        uses = np.flatnonzero(grammar.tokens == type_id)
    rows = rows[: top or None]
    ids, used_as = rows["id"].to_list(), groups[grammar.classes[uses]]
    affixes, parents = _affixes(members), _parents(grammar, level)
    return rows.select(
        pl.Series("class", names).gather(ids),
        pl.Series("parent", parents, pl.String).gather(ids),
        "size",
        "count",
        *([] if word is None else ["share", "cost"]),
        "words",
        pl.Series("frames", [grammar.frames(uses[used_as == n], labels) for n in ids], _WORD_LISTS),
        pl.Series("affixes", [affixes.get(n, []) for n in ids], _WORD_LISTS),
        pl.Series("label", class_labels(grammar, level)).gather(ids),
    )


def similar_words(
    grammar: Grammar, vectors: WordVectors, word: str, space: str, metric: str, top: int
) -> pl.DataFrame:
    """The words with a vector that share contexts with a word, the most alike first."""
    require_choice("space", space, SPACES)
    require_choice("metric", metric, typing.get_args(Metric))
    row, vocabulary = vectors.row(word), vectors.space.vocabulary
    if (space, metric) == ("stitched", "cosine") and (dense := grammar.stitched):
        if (own := dense.vocabulary.find(vocabulary.words[row])) is None:
            grammar.sampled_type(word)
            raise UnknownWordError(f"{word!r} is linked to no other word. Try --space main.")
        return dense.nearest(dense.vectors[own], top, [own])

    own, others = grammar.sampled_type(word), grammar.corpus.vocabulary.ids(vocabulary.words)
    scores = similarities(grammar.spaces.subspaces(space), metric, own)[others]
    rows = ranked_words(vocabulary, scores, top, [row])
    rows = rows.filter(pl.col("score") > (-np.inf if metric == "mi" else 0))
    if rows.is_empty():
        raise UnknownWordError(
            f"{word!r} shares no context with another word in the {space} space. Try --space main."
        )
    return rows


def _names(grammar: Grammar, level: int) -> list[str]:
    if level == len(grammar.levels):
        return grammar.names
    return [f"L{level}.{group}" for group in range(grammar.levels[level - 1].max() + 1)]


def _parents(grammar: Grammar, level: int) -> list[str | None]:
    firsts: Ints = np.unique(grammar.levels[level - 1], return_index=True)[1]
    if level == 1:
        return [None] * len(firsts)
    names = _names(grammar, level - 1)
    return [names[group] for group in grammar.levels[level - 2][firsts]]


_SHOWN_AFFIXES = 4
# To be shown, an affix needs this many words, and this ratio to chance.
_LEAST_BEARERS, _LEAST_LIFT = 5, 2


def _affixes(members: pl.DataFrame) -> dict[int, list[str]]:
    """Beginnings and endings that many more of a class's words have than chance would give."""
    word = pl.col("word")
    members = members.filter(word.str.contains(r"^[\pL\pM]+$"))
    kinds = [(n, "-" + word.str.tail(n)) for n in (1, 2, 3, 4)]
    kinds += [(n, word.str.head(n) + "-") for n in (2, 3)]
    sized = members.with_columns(size=pl.len().over("id"))
    bearers = pl.concat(
        sized.filter(word.str.len_chars() > n + 1).select("id", "size", affix=affix)
        for n, affix in kinds
    )
    count = pl.col("len")
    lift = count / pl.col("size") / (count.sum().over("affix") / len(members))
    ranked = (
        bearers.group_by("id", "size", "affix")
        .len()
        .with_columns(lift=lift, score=(count * lift.log()).round(6))
        .filter(count >= _LEAST_BEARERS, pl.col("lift") >= _LEAST_LIFT)
        .sort("score", pl.col("affix").str.len_chars(), "affix", descending=[True, True, False])
    )
    found: dict[int, list[str]] = {}
    for group, affix in ranked.select("id", "affix").iter_rows():
        shown = found.setdefault(group, [])
        if len(shown) < _SHOWN_AFFIXES and not any(_overlap(affix, other) for other in shown):
            shown.append(affix)
    return found


def _overlap(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    if short[0] == long[0] == "-":
        return long.endswith(short[1:])
    return short[-1] == long[-1] == "-" and long.startswith(short[:-1])


def main_classes(grammar: Grammar, words: pl.Series) -> pl.Series:
    """The class that each word is used in most; null for a word outside the grammar's sample."""
    mains = grammar.members.sort("count", descending=True, maintain_order=True)
    mains = mains.unique("word", keep="first")
    names = pl.Series(grammar.names).gather(mains["id"])
    return words.replace_strict(mains["word"], names, default=None).alias("class")
