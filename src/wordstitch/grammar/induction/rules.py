"""Subclasses by one of Vepštas's rules, in place of k-means."""

import numpy as np
from scipy.sparse import hstack

from wordstitch.arrays import Floats, Ints
from wordstitch.counts.pairs import count_keys
from wordstitch.grammar.disjuncts import Connectors
from wordstitch.grammar.hmm import HMM, MOST_MEMBERSHIPS, one_class_each
from wordstitch.grammar.induction.merging import merge_words
from wordstitch.grammar.options import GrammarOptions
from wordstitch.grammar.sentences import Sentences
from wordstitch.numeric.kmeans import group_sums, nearest_centres
from wordstitch.numeric.similarity import unit_rows
from wordstitch.parallel.workers import Workers

_MERGED_WORDS, _MERGED_CONTEXTS = 1000, 3000  # Bound the dense table that the rules merge.


def stitched_counts(text: Sentences, heads: Ints, classes: Ints, n_types: int) -> Floats:
    """The commonest words against the commonest disjuncts and cross-connectors of classes."""
    links = Connectors.of(heads, text.is_word)
    disjuncts = count_keys(text.ids[text.words], links.disjuncts(classes)[text.words], n_types)
    crosses = count_keys(text.ids[links.others], links.crosses(classes, classes), n_types)
    table = hstack([disjuncts, crosses], "csr")[:_MERGED_WORDS]
    return table[:, np.argsort(-table.sum(axis=0), kind="stable")[:_MERGED_CONTEXTS]].toarray()


def merge_by_rule(
    text: Sentences,
    counts: Floats,
    subclasses: Ints,
    profiles: Floats,
    options: GrammarOptions,
    workers: Workers,
) -> HMM:
    """Merge the words that have `stitched_counts`; all others join the nearest by profile."""
    merged, _ = merge_words(counts, options)
    given = np.zeros((len(counts), len(merged) + 1))
    for number, group in enumerate(merged):
        given[list(group.members), number] = list(group.members.values())
    # A common word that merged with nothing stays with the others of its subclass.
    own = len(merged) + subclasses[: len(given)].astype(np.int64)
    names, mains = np.unique(
        np.where(given.any(axis=1), given.argmax(axis=1), own), return_inverse=True
    )
    centres = group_sums(profiles[: len(mains)], np.ones(len(mains)), mains, len(names))
    subclasses = nearest_centres(profiles, unit_rows(centres))
    subclasses[: len(mains)] = mains
    hmm = one_class_each(text, subclasses, workers)
    given = given[:, names[names < len(merged)]]
    for word in np.flatnonzero((given > 0).sum(axis=1) > 1):
        joined = np.argsort(-given[word], kind="stable")[:MOST_MEMBERSHIPS]
        joined = joined[given[word, joined] > 0]
        hmm.members[word, : len(joined)] = joined
        hmm.shares[word, : len(joined)] = given[word, joined] / given[word, joined].sum()
    return hmm
