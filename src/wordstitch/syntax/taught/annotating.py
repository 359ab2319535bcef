"""Running the taught tagger and parser over some sentences, or over the whole corpus."""

from typing import NamedTuple

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.parallel.workers import Workers, balanced_slices
from wordstitch.syntax.taught.batch import Batch
from wordstitch.syntax.taught.linear import linear_scores
from wordstitch.syntax.taught.records import Annotation, Taught
from wordstitch.syntax.taught.relations import arc_features
from wordstitch.syntax.taught.tagger import tag_features, tag_posteriors
from wordstitch.syntax.taught.trees import best_trees, token_features
from wordstitch.syntax.taught.words import MARK, describe

_SHARD_TOKENS = 1 << 16  # These share the work on their words' spellings.
_TOKENS_AT_ONCE = 1 << 12  # Few enough that their features stay in the cache.
_NETWORK_WEIGHT = 1.5  # Of the network's vote on a relation; the labeller's has 1.


class Guesses(NamedTuple):
    """`doubts` is (n_tokens,): how many of each token's tag and head are expected to be wrong."""

    annotation: Annotation
    doubts: Floats


def annotate_corpus(taught: Taught, corpus: Corpus, workers: Workers) -> Annotation:
    """The annotation of every token, in four bytes each unless there are over 127 labels."""
    bounds = corpus.sentences

    def work(shard: slice) -> Annotation:
        sentences = Subcorpus.of_units(bounds, np.arange(shard.start, shard.stop))
        return guess(taught, Batch.of_corpus(corpus, sentences)).annotation

    whole, shards = _blank(taught, len(corpus.tokens)), balanced_slices(bounds, _SHARD_TOKENS)
    for shard, piece in zip(shards, workers.stream(work, shards, "Annotating"), strict=True):
        for column, values in zip(whole, piece, strict=True):
            column[bounds[shard.start] : bounds[shard.stop]] = values
    return whole


def guess(taught: Taught, batch: Batch) -> Guesses:
    """The best tags and trees. The caller holds BLAS to one thread.

    A long sentence is parsed in pieces, and the root of each hangs from that of the one before.
    """
    found, doubts = _blank(taught, len(batch)), np.zeros(len(batch), np.float32)
    if not len(batch):
        return Guesses(found, doubts)
    words = describe(batch, taught.profiles)
    pieces = batch.cut(words.shapes == MARK)
    opens_sentence = np.isin(pieces.bounds, batch.bounds)
    for some in balanced_slices(pieces.bounds, _TOKENS_AT_ONCE):
        part, at = pieces.select(np.arange(some.start, some.stop))
        tags = np.ones((len(at), 1), np.float32)
        if taught.tags:
            tags = tag_posteriors(taught.tagger, tag_features(part, words), part.bounds)
            found.tags[at], doubts[at] = tags.argmax(axis=1), 1 - tags.max(axis=1)
        if not taught.has_trees:
            continue
        trees = best_trees(taught.network, token_features(part, words, tags), part.bounds)
        found.heads[at] = trees.heads
        doubts[at] += 1 - trees.confidence
        if taught.relations:
            features = arc_features(part, words, tags, trees.heads)
            scores = linear_scores(taught.labeller.classifier, features)
            scores += _NETWORK_WEIGHT * trees.relation_scores
            is_root = (trees.heads == 0) & opens_sentence[some][part.sentence_of]
            scores[~taught.labeller.allowed[is_root.astype(int)]] = -np.inf
            found.relations[at] = scores.argmax(axis=1)
    roots = np.flatnonzero(found.heads == 0)
    is_later = np.diff(batch.sentence_of[roots]) == 0
    found.heads[roots[1:][is_later]] = -np.diff(roots)[is_later]
    return Guesses(found, doubts)


def _blank(taught: Taught, n_tokens: int) -> Annotation:
    def ids(names: list[str]) -> Ints:
        return np.zeros(n_tokens if names else 0, np.min_scalar_type(-len(names) - 1))

    heads = np.zeros(n_tokens if taught.has_trees else 0, np.int16)
    return Annotation(ids(taught.tags), heads, ids(taught.relations))
