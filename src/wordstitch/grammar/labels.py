"""Words for people to read in place of codes: labels of classes, and headings of relations."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.grammar.grammar import Grammar
from wordstitch.syntax.dependencies import INVERSE, PREPOSITION, relation_name
from wordstitch.text.tokenizer import are_words

_LABEL_WORDS = 3
_LEAST_SHARE = 0.02  # Of the most typical word's score. A word under it is a stray.
_PARTS_OF_SPEECH = 12  # Sketches merge the classes down to this many. At 8, adjectives join nouns.
_SIDES = {"left": "before it", "right": "after it"}
# What the dependent is to its head, for Universal Dependencies and for spaCy's English labels.
_ROLES = {
    "acl": "describing clause",
    "acomp": "adjective complement",
    "advcl": "adverbial clause",
    "advmod": "adverb",
    "agent": "agent marker",
    "amod": "adjective",
    "appos": "other name",
    "attr": "noun complement",
    "aux": "auxiliary",
    "auxpass": "passive auxiliary",
    "case": "case marker",
    "cc": "conjunction",
    "ccomp": "complement clause",
    "clf": "classifier",
    "compound": "compound modifier",
    "cop": "linking verb",
    "csubj": "subject clause",
    "csubjpass": "passive subject clause",
    "dep": "other dependent",
    "det": "determiner",
    "discourse": "interjection",
    "dislocated": "displaced phrase",
    "dobj": "object",
    "expl": "dummy pronoun",
    "fixed": "fixed continuation",
    "flat": "name continuation",
    "goeswith": "split-off piece",
    "intj": "interjection",
    "iobj": "indirect object",
    "list": "list item",
    "mark": "clause opener",
    "meta": "aside",
    "neg": "negation",
    "nmod": "noun modifier",
    "npadvmod": "adverbial noun",
    "nsubj": "subject",
    "nsubjpass": "passive subject",
    "nummod": "number",
    "obl": "adverbial phrase",
    "oprd": "object complement",
    "orphan": "gapped partner",
    "parataxis": "adjoined clause",
    "pcomp": "prepositional clause",
    "pobj": "prepositional object",
    "poss": "possessor",
    "preconj": "opening conjunction",
    "predet": "predeterminer",
    "prep": "preposition with no noun",
    "prt": "particle",
    "quantmod": "quantity modifier",
    "relcl": "relative clause",
    "reparandum": "false start",
    "vocative": "addressee",
    "xcomp": "open complement",
    PREPOSITION: "preposition",
}
_COORDINATION = {"conj": "and/or, after it", f"conj{INVERSE}": "and/or, before it"}


def class_labels(grammar: Grammar, level: int | None = None) -> list[str]:
    """Typical words of each class of a level, as `the, our, their`; by default the last level."""
    groups = grammar.levels[-1 if level is None else level - 1]
    return [_listed(words) for words in _typical_words(grammar, groups)]


def relation_group(relation: str, grammar: Grammar | None) -> str:
    """One key for the relations under one heading: a side with classes of one part of speech."""
    side, _, tag = relation.partition(":")
    if grammar is None or side not in _SIDES or tag not in grammar.names:
        return relation
    return f"{side}:P{grammar.coarse(_PARTS_OF_SPEECH)[grammar.names.index(tag)]}"


def relation_heading(relation: str, grammar: Grammar | None, words: Sequence[str] = ()) -> str:
    """A relation in plain words: `its subject`, `object of`, `before it: soft, alcoholic`.

    An induced relation has no name, so it is told by the first of `words`, its collocates, or else
    by words typical of its part of speech. An unknown relation is its own heading.
    """
    side, _, tag = relation.partition(":")
    if side not in _SIDES:
        return _dependency_heading(relation)
    if grammar is not None and tag in grammar.names:
        groups = grammar.coarse(_PARTS_OF_SPEECH)
        words = words or _typical_words(grammar, groups)[groups[grammar.names.index(tag)]]
        tag = _listed(list(dict.fromkeys(words))[:_LABEL_WORDS])
    return f"{_SIDES[side]}: {tag}" if tag else _SIDES[side]


def sketch_labels(rows: pl.DataFrame, grammar: Grammar | None) -> pl.Series:
    """The heading of each row of a sketch. Those of one `relation_group` share theirs.

    `rows` has `relation`, `word`, and one or more columns whose names end in `score`.
    """
    keys = {name: relation_group(name, grammar) for name in rows["relation"].unique()}
    groups = rows["relation"].replace_strict(keys, return_dtype=pl.String)
    ranked = rows.with_columns(group=groups).sort(
        -pl.max_horizontal("^.*score$"), nulls_last=True, maintain_order=True
    )
    best = ranked.group_by("group").agg(pl.first("relation"), "word")
    headings = {key: relation_heading(name, grammar, words) for key, name, words in best.rows()}
    return groups.replace_strict(headings, return_dtype=pl.String).alias("label")


def _typical_words(grammar: Grammar, groups: Ints) -> list[list[str]]:
    """For each of the (n_classes,) groups, words that are common in it and mostly used in it."""
    count, score = pl.col("count"), pl.col("score")
    members = grammar.members.with_columns(id=pl.Series(groups).gather(grammar.members["id"]))
    is_word = pl.Series(grammar.corpus.vocabulary.is_word)
    has_words = (count * pl.col("is_word")).sum().over("id") >= count.sum().over("id") / 2
    ranked = (
        members.group_by("id", "type", "word")
        .agg(count.sum().cast(pl.Float64))
        .with_columns(
            score=count * (count / count.sum().over("type")) ** 2,
            is_word=pl.lit(is_word).gather("type"),
        )
        .filter(pl.col("is_word") == has_words)  # A class shows its words, or its punctuation.
        .filter(score >= _LEAST_SHARE * score.max().over("id"))
        .sort(-score, "type")
        .group_by("id")
        .agg(pl.col("word").head(_LABEL_WORDS))
    )
    found = dict(ranked.iter_rows())
    return [found.get(group, []) for group in range(np.max(groups) + 1)]


def _listed(words: Sequence[str]) -> str:
    if words and not are_words(pl.Series(words)).any():
        return f"punctuation {' '.join(words)}"
    return ", ".join(words)


def _dependency_heading(relation: str) -> str:
    name = relation_name(re.sub("(?<!^prep)_of$", INVERSE, relation))
    if name in _COORDINATION:
        return _COORDINATION[name]
    kind, _, subtype = name.removesuffix(INVERSE).partition(":")
    if kind not in _ROLES:
        return relation
    if kind == PREPOSITION and subtype:
        marker = "(another preposition)" if subtype == "other" else subtype
        return f"... {marker} it" if name.endswith(INVERSE) else f"it {marker} ..."
    role = f"{_ROLES[kind]} ({subtype})" if subtype else _ROLES[kind]
    return f"{role} of" if name.endswith(INVERSE) else f"its {role}"
