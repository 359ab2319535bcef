"""Token features for CRF taggers: clusters, a few axes, and how the corpus writes each word."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from wordstitch.arrays import Floats, Ints
from wordstitch.errors import InputError
from wordstitch.parallel.workers import even_slices
from wordstitch.vectors.tokens.clusters import Clusters
from wordstitch.vectors.word_vectors import WordVectors

Features = dict[str, str | float]

SIZES = (32, 128, 512, 1500)  # The numbers of clusters.
AXES = 24  # Principal axes, each a real-valued feature.
_AXIS_SCALE = 4.0
_NEIGHBOUR_SIZES = (32, 128, 512)  # The clusterings that the adjacent tokens see too.
_CAPITAL_SHARES = (0.03, 0.15, 0.5, 0.85, 0.97)  # Edges of the grades of capitalisation.
_BLOCK_TOKENS = 1 << 20
_MOST_BLOCKS = 32  # Capitals are counted in an even sample of this many blocks.
_MOST_REMEMBERED = 200_000  # Forms in the cache before it is emptied.


@dataclass(frozen=True)
class Entry:
    """What a word gives to its own token, to the one after it, and to the one before it."""

    own: Features
    as_previous: Features
    as_next: Features


def entries(clusters: Clusters, vectors: Floats, notes: Sequence[Features]) -> list[Entry]:
    """An entry for each of (n_words, dim) vectors.

    `notes` are further features of each word, which its neighbours see too.
    """
    found = []
    numbers, places = clusters.describe(vectors)
    places = (places.astype(np.float64) * _AXIS_SCALE).round(3)
    for row, place, note in zip(numbers.tolist(), places.tolist(), notes, strict=True):
        named: Features = {f"cluster{size}": str(n) for size, n in zip(SIZES, row, strict=True)}
        shared = {f"cluster{size}": named[f"cluster{size}"] for size in _NEIGHBOUR_SIZES} | note
        axes: Features = {f"axis{axis}": value for axis, value in enumerate(place)}
        sides = ({f"{side}:{name}": shared[name] for name in shared} for side in ("-1", "+1"))
        found.append(Entry(named | note | axes, *sides))
    return found


def sentence_features(words: Sequence[Entry]) -> list[Features]:
    """Each token's own features, with those that its two neighbours give it."""
    rows = [dict(word.own) for word in words]
    for at in range(1, len(words)):
        rows[at] |= words[at - 1].as_previous
        rows[at - 1] |= words[at].as_next
    return rows


class Featuriser:
    """Clusters a model's words once, and remembers each form that it has described."""

    def __init__(self, word_vectors: WordVectors) -> None:
        self._word_vectors = word_vectors
        self._known: dict[str, Entry] = {}

    def features(self, tokens: Iterable[str]) -> list[Features]:
        """A dict of CRF features for each token of one sentence."""
        given = None if isinstance(tokens, str) or not hasattr(tokens, "__iter__") else list(tokens)
        if given is None or not all(isinstance(token, str) for token in given):
            raise InputError(
                f"Give one sentence as a list of its tokens, not {repr(tokens)[:60]}. "
                "For example: ['The', 'dog', 'ran']."
            )
        if len(self._known) > _MOST_REMEMBERED:
            self._known = {}
        known = self._known
        if forms := [form for form in dict.fromkeys(given) if form not in known]:
            known.update(zip(forms, self._describe(forms), strict=True))
        return sentence_features([known[form] for form in given])

    def _describe(self, forms: list[str]) -> list[Entry]:
        keys = pl.Series(self._word_vectors.tokenizer.keys(forms), dtype=pl.String)
        usage = self._usage
        notes: list[Features] = [
            {"usage": f"{'A' if form[:1].isupper() else 'a'}{usage.get(key, '?')}"}
            for form, key in zip(forms, keys, strict=True)
        ]
        return entries(self._clusters, self._word_vectors.lookup(keys), notes)

    @cached_property
    def _clusters(self) -> Clusters:
        space = self._word_vectors.space
        return Clusters(space.vectors, space.vocabulary.counts, SIZES, AXES)

    @cached_property
    def _usage(self) -> dict[str, int]:
        """For each word a grade of how often it has a capital, away from a sentence's start."""
        if (corpus := self._word_vectors.corpus) is None:
            return dict.fromkeys(self._word_vectors.space.vocabulary.words, 0)
        size = len(corpus.vocabulary)
        tallies: Ints = np.zeros(2 * size, np.int64)
        blocks = even_slices(len(corpus.tokens), _BLOCK_TOKENS)
        for block in blocks[:: -(-len(blocks) // _MOST_BLOCKS)]:
            first, last = np.searchsorted(corpus.sentences, [block.start, block.stop])
            cells = 2 * corpus.tokens[block].astype(np.int64) + (corpus.capitals[block] > 0)
            inner = np.delete(cells, corpus.sentences[first:last] - block.start)
            tallies += np.bincount(inner, minlength=2 * size)
        small, capital = tallies.reshape(size, 2).T
        seen = np.flatnonzero(small + capital)
        grades = np.digitize(capital[seen] / (small + capital)[seen], _CAPITAL_SHARES)
        return dict(zip(corpus.vocabulary.words.gather(seen), grades.tolist(), strict=True))
