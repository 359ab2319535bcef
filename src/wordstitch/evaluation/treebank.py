"""Scoring word classes, links, and taught tags and trees against a CoNLL-U treebank."""

from pathlib import Path

import numpy as np
import polars as pl

from wordstitch.arrays import Bools, Ints
from wordstitch.corpus.layers import Layer
from wordstitch.errors import InputError, counted, warn
from wordstitch.evaluation.scores import Score
from wordstitch.grammar.parser import InducedParser
from wordstitch.lessons.sentences import SENTENCE, TEXT
from wordstitch.numeric.ragged import crosstab
from wordstitch.readers.formats import InputOptions
from wordstitch.readers.reading import Reading
from wordstitch.syntax.parse import GivenParser, Parse
from wordstitch.syntax.taught.accuracy import Analysis, hits, neighbour_heads, without_subtypes
from wordstitch.syntax.taught.parser import TaughtParser
from wordstitch.text.passage import NO_HEAD
from wordstitch.text.tokenizer import are_words
from wordstitch.text.tokens import Tokens, encode_passages

# Short sentences such as "Thanks" recur in any two texts, and move no score.
_TOLERATED_OVERLAP = 0.01  # Sentences such as "Thanks." recur in independent texts.


def score_treebank(
    parser: InducedParser | None,
    path: Path,
    name: str,
    taught: TaughtParser | None = None,
    lessons: pl.DataFrame | None = None,
) -> list[Score]:
    """The induced parser's classes and links, and then `upos`, `uas` and `las` of a taught one.

    The baselines give each of the commonest words a class, give every word the treebank's commonest
    tag, and link each word to the next by the relation that is right most often. `lessons` are
    the words of the taught sentences, which are left out of the taught scores.
    """
    corpus = parser.grammar.corpus if parser else taught.corpus if taught else None
    assert corpus is not None
    reading = Reading(iter([path]), InputOptions(input_format="conllu"), corpus.tokenizer)
    pieces, taught_pieces, words = [], [], []
    for passages in reading.batches():
        shard = encode_passages(passages, reading.tokenizer)
        gold = GivenParser(corpus).parse(shard)
        if parser:
            pieces.append(_induced_rows(parser.parse(shard), gold, shard))
        if taught:
            taught_pieces.append(_taught_rows(taught.parse(shard), gold))
            words += [
                p.annotation["form", "is_first"] for p in passages if p.annotation is not None
            ]
    scores = []
    if parser and pieces:
        tokens = pl.concat(pieces)
        scores = _class_scores(tokens, len(parser.grammar.names), name) + _link_scores(tokens, name)
    if taught_pieces:
        tokens = pl.concat(taught_pieces)
        unseen = (
            tokens if lessons is None else _drop_taught(tokens, pl.concat(words), lessons, path)
        )
        scores += _taught_scores(unseen, name, len(tokens)) if len(unseen) else []
    if not scores:
        raise InputError(f"{path} has no UPOS tags and no links to score. Give a treebank.")
    return scores


def many_to_one(classes: Ints, tags: Ints) -> float:
    """The accuracy of (n_tokens,) classes if each stands for its commonest gold tag."""
    return float(_crossed(classes, tags).max(axis=1).sum() / len(tags))


def v_measure(classes: Ints, tags: Ints) -> float:
    """The V-measure of (n_tokens,) classes against gold tags (Rosenberg and Hirschberg 2007).

    That is twice their mutual information over the sum of their entropies.
    """
    shares = _crossed(classes, tags) / len(tags)
    parts = shares.sum(axis=0), shares.sum(axis=1), shares
    first, second, joint = (-(p[p > 0] * np.log(p[p > 0])).sum() for p in parts)
    return float(2 * (first + second - joint) / (first + second)) if first + second else 1.0


def _drop_taught(
    tokens: pl.DataFrame, gold_words: pl.DataFrame, lessons: pl.DataFrame, path: Path
) -> pl.DataFrame:
    """Return the scored `tokens` of the gold sentences that are not among `lessons`."""
    tested, known = (
        rows.group_by(SENTENCE).agg(pl.len(), text=TEXT) for rows in (gold_words, lessons)
    )
    shared = tested.join(known, "text", "semi")
    if (fraction := int(shared["len"].sum()) / len(gold_words)) <= _TOLERATED_OVERLAP:
        return tokens
    warn(
        f"{path}: the model was taught {counted(len(shared), 'sentence')} of this file, with "
        f"{fraction:.0%} of its tokens. The taught scores leave them out."
    )
    return tokens.filter(~SENTENCE.is_in(shared["sentence"].implode()))


def _crossed(classes: Ints, tags: Ints) -> Ints:
    return crosstab(classes, tags, (int(classes.max()) + 1, int(tags.max()) + 1))


def _induced_rows(parse: Parse, gold: Parse, shard: Tokens) -> pl.DataFrame:
    assert parse.tags is not None
    found = {"type": parse.types, "class": parse.tags.ids, "head": parse.heads, "gold": gold.heads}
    given = {"tag": shard.labels["tags"], "is_word": are_words(shard.types)[shard.ids]}
    return pl.DataFrame(found | given)


def _taught_rows(parse: Parse, gold: Parse) -> pl.DataFrame:
    columns: dict[str, pl.Series | Ints] = {"next": neighbour_heads(gold.bounds, 1)}
    columns["is_first"] = pl.Series(np.isin(np.arange(len(gold.heads)), gold.bounds))
    for prefix, own in (("", parse), ("gold_", gold)):
        columns[f"{prefix}head"] = own.heads
        for column, layer in (("tag", own.tags), ("relation", own.relations)):
            if layer:
                # The id -1 takes the null at the end.
                columns[prefix + column] = layer.names.extend_constant(None, 1).gather(layer.ids)
    return pl.DataFrame(columns)


def _taught_scores(tokens: pl.DataFrame, name: str, token_count: int) -> list[Score]:
    """Over all tokens, with punctuation and without the subtypes of relations."""

    def analysis(prefix: str) -> Analysis:
        tags, relations = (
            Layer.of_labels(tokens[column]) if column in tokens else None
            for column in (f"{prefix}tag", f"{prefix}relation")
        )
        heads = tokens[f"{prefix}head"].to_numpy()
        return Analysis(tags, heads if (heads != NO_HEAD).any() else None, relations)

    def commonest(layer: Layer, is_counted: Bools | bool) -> Layer:
        counts = np.bincount(layer.ids[is_counted & (layer.ids >= 0)], minlength=1)
        return Layer(np.full(len(tokens), counts.argmax()), layer.names)

    gold, chain = analysis("gold_"), tokens["next"].to_numpy()
    assert gold.tags
    assert gold.relations
    relations = commonest(without_subtypes(gold.relations), chain == gold.heads)
    simple = hits(Analysis(commonest(gold.tags, True), chain, relations), gold)
    return [
        Score("taught", name, m, float(own.mean()), float(simple[m].mean()), len(own) / token_count)
        for m, own in hits(analysis(""), gold).items()
    ]


def _class_scores(tokens: pl.DataFrame, size: int, name: str) -> list[Score]:
    tagged = tokens.drop_nulls("tag")
    if tagged.is_empty():
        return []
    tags, types = tagged["tag"].rank("dense").to_numpy(), tagged["type"].to_numpy()
    found, simple = tagged["class"].to_numpy(), np.where(types < 0, size, types).clip(0, size - 1)
    coverage = len(tagged) / len(tokens)
    return [
        Score("classes", name, measure, score(found, tags), score(simple, tags), coverage)
        for measure, score in (("many-to-one", many_to_one), ("v-measure", v_measure))
    ]


def _link_scores(tokens: pl.DataFrame, name: str) -> list[Score]:
    """Over the gold links between two words; punctuation is left out."""
    is_word: Bools = tokens["is_word"].to_numpy()
    gold, found = tokens["gold"].to_numpy(), tokens["head"].to_numpy()
    words = np.flatnonzero(is_word & (gold != NO_HEAD))
    coverage = len(words) / max(int(is_word.sum()), 1)
    words = words[(gold[words] != 0) & is_word[words + gold[words]]]
    if not len(words):
        return []
    heads, ranks = words + gold[words], np.cumsum(is_word)
    is_right, is_reversed = found[words] == gold[words], heads + found[heads] == words
    gaps = ranks[heads] - ranks[words]
    measures = {
        "undirected-attachment": (is_right | is_reversed, np.abs(gaps) == 1),
        "directed-attachment": (is_right, gaps == 1),
    }
    return [
        Score("links", name, measure, float(right.mean()), float(simple.mean()), float(coverage))
        for measure, (right, simple) in measures.items()
    ]
