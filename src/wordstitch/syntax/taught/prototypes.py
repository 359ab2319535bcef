"""A tagger from a few example words for each tag (Haghighi and Klein 2006).

The words' tags spread to the types with like profiles. The tagger then learns from a sample of the
corpus in which the surest types are tagged, and works out the other tokens from their contexts.
"""

import numpy as np
from scipy.special import softmax

from wordstitch.arrays import Array, Bools, Floats, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.subcorpus import sample_sentences
from wordstitch.numeric.hashing import find_keys, key_table
from wordstitch.numeric.similarity import unit_rows
from wordstitch.syntax.taught.batch import Batch
from wordstitch.syntax.taught.examples import Examples
from wordstitch.syntax.taught.records import Profiles, Tagger
from wordstitch.syntax.taught.tagger import TaggedText, forbid_tags, tag_features, train_tagger
from wordstitch.syntax.taught.words import (
    MARK,
    MEANING,
    NEIGHBOURS,
    NUMBER,
    PARADIGM,
    Words,
    describe,
)

_SAMPLE_TOKENS = 20_000
# These were tuned on the dev files of the treebanks:
_ENOUGH_TOKENS = 150  # So many tagged tokens teach more without the sample.
_PARADIGM_WEIGHT, _MEANING_WEIGHT, _CAPITAL_WEIGHT, _SHAPE_WEIGHT = 0.4, 0.25, 1.0, 0.8
_UNSEEN_CAPITAL = 0.3  # The share of capitals of a word that only ever opens a sentence.
_CONCENTRATION = 18.0  # Log odds for each unit of cosine.
_SIZE_POWER, _RARITY_POWER = 0.8, 0.8  # Of a tag's types so far, and of its examples' count.
_TRUSTED_COUNT = 50  # Examples this common have profiles as good as any.
_EXAMPLE_WEIGHT = 15.0  # In its tag's centroid; a type whose tag is a guess has at most 1.
_SHARPENING = 1.5
_FIRST_BAND, _BAND_GROWTH = 20, 1.3
_UNSURE_SHARE = 0.4  # Of each tag's types, those that are left to their contexts.


def train_from_words(
    examples: Examples,
    text: TaggedText,
    corpus: Corpus,
    profiles: Profiles,
    rng: np.random.Generator,
) -> Tagger:
    """From the example words, and the `text` of any sentences.

    An example word only ever gets a tag that the table or a sentence gave it.
    """
    listed, words = describe(examples.words, profiles), describe(examples.batch, profiles)
    is_tagged = examples.tags >= 0
    rows = examples.batch.ids[is_tagged]
    keys, firsts, numbers = np.unique(
        np.append(listed.keys, words.keys[rows]), return_index=True, return_inverse=True
    )
    given = np.zeros((len(keys), len(examples.tag_names)), bool)
    given[numbers, np.append(examples.word_tags, examples.tags[is_tagged])] = True
    allowed = given[numbers[: len(listed.keys)]]
    alone = TaggedText(tag_features(examples.words, listed), examples.words.bounds, allowed)
    texts = [text, alone]
    if len(rows) < _ENOUGH_TOKENS:
        points = np.vstack([_points(listed), _points(words)[rows]])[firsts]
        types = np.append(examples.words.types, examples.batch.types[rows])[firsts]
        texts.append(_tagged_sample(keys, points, types, given, corpus, profiles))
    tagger = train_tagger(TaggedText.joined(texts), rng)
    forbid_tags(tagger, listed.keys, allowed)
    return tagger


def _tagged_sample(
    keys: Array, points: Floats, types: Ints, given: Bools, corpus: Corpus, profiles: Profiles
) -> TaggedText:
    """From the keys, points, ids in the corpus and (n_examples, n_tags) tags of the examples."""
    batch = Batch.of_corpus(corpus, sample_sentences(corpus.sentences, _SAMPLE_TOKENS, seed=0))
    words, n_tags = describe(batch, profiles), given.shape[1]
    rows = find_keys(key_table(keys), keys, words.keys)
    allowed = np.vstack([given, np.ones(n_tags, bool)])[rows]
    others = np.flatnonzero(rows == len(keys))  # In the order of their ids, so commonest first.
    counts = np.where(types < 0, 1, corpus.vocabulary.counts[types])
    shares = spread_tags(_points(words)[others], points, given, counts)
    best, sureness = shares.argmax(axis=1), shares.max(axis=1)
    for tag in np.unique(best):
        is_sure = (best == tag) & (sureness >= np.quantile(sureness[best == tag], _UNSURE_SHARE))
        allowed[others[is_sure]] = np.arange(n_tags) == tag
    return TaggedText(tag_features(batch, words), batch.bounds, allowed[batch.ids])


def spread_tags(points: Floats, examples: Floats, given: Bools, counts: Ints) -> Floats:
    """(n_types, n_tags) the probabilities of tags for (n_types, dim) points, commonest first.

    Each band of types goes by the tags' centroids and then joins them. Example words are mostly
    common, and so the centroids drift towards the rare words before those are asked.

    Args:
        examples, given, counts: (n_examples, dim), (n_examples, n_tags) and (n_examples,).
    """
    weights = given.astype(np.float32)
    # A tag whose examples are rare would otherwise take every word with a vague profile.
    log_counts = np.log((counts @ weights + 1) / weights.sum(axis=0).clip(1))
    prior = _RARITY_POWER * log_counts.clip(max=min(np.median(log_counts), np.log(_TRUSTED_COUNT)))
    sums, sizes = _EXAMPLE_WEIGHT * weights.T @ examples, _EXAMPLE_WEIGHT * weights.sum(axis=0)
    shares, start = np.zeros((len(points), len(sizes)), np.float32), 0
    while start < len(points):
        band = slice(start, start := max(int(start * _BAND_GROWTH), start + _FIRST_BAND))
        scores = _CONCENTRATION * points[band] @ unit_rows(sums).T + prior
        shares[band] = softmax(_SHARPENING * (scores + _SIZE_POWER * np.log(sizes + 1e-9)), axis=1)
        sums += shares[band].T @ points[band]
        sizes += shares[band].sum(axis=0)
    return shares


def _points(words: Words) -> Floats:
    """(n_words, dim) unit vectors, near each other for words of one part of speech."""
    columns = [
        words.vectors[:, NEIGHBOURS],
        words.vectors[:, PARADIGM] * _PARADIGM_WEIGHT,
        words.vectors[:, MEANING] * _MEANING_WEIGHT,
        np.where(words.capitalised < 0, _UNSEEN_CAPITAL, words.capitalised) * _CAPITAL_WEIGHT,
        (words.shapes[:, None] == [MARK, NUMBER]) * _SHAPE_WEIGHT,
    ]
    return unit_rows(np.column_stack(columns).astype(np.float32))
