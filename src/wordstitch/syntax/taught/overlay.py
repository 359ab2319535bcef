"""Gives the corpus's copies of taught sentences the user's annotation, in place of predictions."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.syntax.taught.examples import Examples
from wordstitch.syntax.taught.records import Annotation
from wordstitch.text.passage import NO_HEAD


def overlay_examples(annotation: Annotation, examples: Examples, corpus: Corpus) -> None:
    """Overwrite `annotation` in place wherever a sentence has exactly an example's tokens.

    Heads and relations are copied only from complete trees: a partial one could close a cycle.
    """
    types, bounds = examples.batch.types[examples.batch.ids], examples.batch.bounds
    slices_by_types = defaultdict(list)
    for start, stop in pairwise(bounds.tolist()):
        slices_by_types[tuple(types[start:stop].tolist())].append(slice(start, stop))
    is_candidate = np.isin(
        _hash_sentences(corpus.tokens, corpus.sentences), _hash_sentences(types, bounds)
    )
    for index in np.flatnonzero(is_candidate):
        target = slice(*corpus.sentences[index : index + 2])
        for source in slices_by_types.get(tuple(corpus.tokens[target].tolist()), ()):
            _copy_labels(examples.tags[source], annotation.tags[target])
            if len(annotation.heads) and (examples.heads[source] != NO_HEAD).all():
                annotation.heads[target] = examples.heads[source]
                _copy_labels(examples.relations[source], annotation.relations[target])


def _hash_sentences(types: Ints, bounds: Ints) -> Ints:
    """Return a cheap key for each sentence, from its length and its first and middle types."""
    starts, lengths = bounds[:-1], np.diff(bounds).astype(np.int64)
    first, middle = (types[indices].astype(np.int64) for indices in (starts, starts + lengths // 2))
    return (lengths << 48) ^ (first << 24) ^ middle


def _copy_labels(source: Ints, target: Ints) -> None:
    """Copy the ids other than -1. `target` is empty if its layer was not taught."""
    if len(target):
        target[source >= 0] = source[source >= 0]
