"""Choosing the sentences to annotate next: the most doubtful, and the most unlike those chosen.

A sentence is worth the common words, endings and sequences of classes that it would add to the
lessons, and more if the model doubts them. What it adds is then worth less in any other, which
makes the choice a greedy one over a submodular function (Kirchhoff and Bilmes 2014). Worth is
divided by length, as the work grows with that.
"""

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Array, Bools, Floats, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.numeric.hashing import find_keys, key_table, template_keys
from wordstitch.numeric.kmeans import kmeans_plus_plus, nearest_centres, spherical_kmeans
from wordstitch.parallel.workers import Workers
from wordstitch.syntax.taught.annotating import guess
from wordstitch.syntax.taught.batch import Batch
from wordstitch.syntax.taught.examples import Examples
from wordstitch.syntax.taught.records import Profiles, Taught
from wordstitch.syntax.taught.words import NEIGHBOURS, PLAIN, Words, describe

SHORTEST, LONGEST = 6, 30  # The tokens of a sentence that a person will gladly annotate.
_CANDIDATES, _CANDIDATES_PER_PICK = 5000, 10
_PLAIN_SHARE = 0.6  # With fewer plain words, a sentence is likely a table or a reference.
_N_CLASSES, _CLASSED_WORDS = 24, 3000
# These were tuned on the dev files of the treebanks:
_COUNT_POWER = 0.5  # A feature is worth its count among the candidates to this power.
_DECAY = 0.5  # Of a feature's worth, for each sentence of the lessons that has it.
_SURE_DOUBT = 0.2  # Added to each doubt, since a model that knows little is also too sure.
_STAGE = "Picking"


def pick_sentences(
    corpus: Corpus,
    profiles: Profiles,
    size: int,
    workers: Workers,
    *,
    taught: Taught | None = None,
    examples: Examples | None = None,
    among: Ints | None = None,
) -> Ints:
    """The numbers of `size` sentences, best first; fewer only if the corpus has no more.

    No two have the same words, and none has those of a sentence of the `examples`. Sentences of an
    awkward length come last.

    Args:
        taught: Supplies the doubts. Without it, coverage alone decides.
        among: The numbers of the sentences to choose from; by default all.
    """
    among = np.arange(len(corpus.sentences) - 1) if among is None else among
    lengths = np.diff(corpus.sentences)[among]
    misfit = np.maximum(SHORTEST - lengths, lengths - LONGEST).clip(0)
    among = among[np.lexsort((np.random.default_rng(0).random(len(among)), misfit))]
    known = None if examples is None or not len(examples.batch) else examples.batch
    wanted = max(_CANDIDATES, _CANDIDATES_PER_PICK * size)
    numbers = _distinct(corpus, among, wanted, known)
    if size <= 0 or not len(numbers):
        return numbers[:0]
    workers.report(_STAGE, 0, 1)
    batch = Batch.of_corpus(corpus, Subcorpus.of_units(corpus.sentences, numbers))
    words, lengths = describe(batch, profiles), np.diff(batch.bounds)
    centres = _class_centres(profiles)
    keys, columns = np.unique(_features(batch, words, centres), return_inverse=True)
    columns = columns.reshape(-1, len(batch))
    counts = np.bincount(columns.ravel())
    worth = (counts - 1.0) ** _COUNT_POWER
    if known is not None:
        seen = _features(known, describe(known, profiles), centres).ravel()
        rows = find_keys(key_table(keys), keys, seen)
        worth *= _DECAY ** np.bincount(rows, minlength=len(keys) + 1)[:-1]
    doubts = np.ones(len(batch)) if taught is None else guess(taught, batch).doubts + _SURE_DOUBT
    worth *= np.bincount(columns.ravel(), np.tile(doubts, len(columns))) / counts

    def means(values: Array) -> Floats:
        return np.bincount(batch.sentence_of, values) / lengths

    cells = np.tile(batch.sentence_of, len(columns)), columns.ravel()
    has = csr_array((np.ones(columns.size, bool), cells)).astype(np.float64)
    is_apt = (lengths >= SHORTEST) & (lengths <= LONGEST)
    is_apt &= means(words.shapes[batch.ids] == PLAIN) >= _PLAIN_SHARE
    chosen = _greedy(has, worth, means(doubts) / lengths, is_apt, size)
    workers.report(_STAGE, 1, 1)
    return numbers[chosen]


def _distinct(corpus: Corpus, among: Ints, wanted: int, known: Batch | None) -> Ints:
    """The first `wanted` sentences that repeat neither another nor one of `known`, sorted."""
    seen = set()
    if known is not None:
        types = known.types[known.ids].astype(np.int64)
        seen = {sentence.tobytes() for sentence in np.split(types, known.bounds[1:-1])}
    found = []
    for number in among:
        start, stop = corpus.sentences[number : number + 2]
        if (key := corpus.tokens[start:stop].astype(np.int64).tobytes()) not in seen:
            seen.add(key)
            found.append(number)
            if len(found) == wanted:
                break
    return np.sort(np.array(found, np.int64))


def _class_centres(profiles: Profiles) -> Floats:
    """(n_classes, dim) rough parts of speech, which need no lesson."""
    vectors = profiles.vectors[:_CLASSED_WORDS, NEIGHBOURS].astype(np.float32)
    weights = np.ones(len(vectors))
    centres = kmeans_plus_plus(vectors, weights, _N_CLASSES, seed=0)
    return spherical_kmeans(vectors, centres, 8, weights)[1]


def _features(batch: Batch, words: Words, centres: Floats) -> Array:
    """(n_templates, n_tokens) keys of what a token would teach."""
    ids = batch.ids
    classes = nearest_centres(words.vectors[:, NEIGHBOURS], centres)[ids] + 1
    before, after = batch.near(classes, -1), batch.near(classes, 1)
    spellings = [(words.keys[ids],), (words.suffixes[2][ids],)]
    return template_keys([*spellings, (classes, after), (before, classes, after)])


def _greedy(has: csr_array, worth: Floats, scales: Floats, is_apt: Bools, size: int) -> Ints:
    """Rows of an (n_sentences, n_features) table in the order of their gains, apt ones first."""
    chosen, is_free = [], np.ones(len(scales), bool)
    for _ in range(min(size, len(scales))):
        is_open = is_free & is_apt if (is_free & is_apt).any() else is_free
        best = int(np.where(is_open, has @ worth * scales, -1).argmax())
        chosen.append(best)
        is_free[best] = False
        worth[has.indices[has.indptr[best] : has.indptr[best + 1]]] *= _DECAY
    return np.array(chosen)
