"""How models without the mark of `induction` divide a word's uses. Any change renumbers theirs.

Any word's uses fall into topics, so clusters alone prove nothing. Two groups of uses are different
senses only if they call for unrelated words: `bass` among guitars, and `bass` among perch.
"""

from dataclasses import dataclass

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.corpus.index import Index
from wordstitch.numeric.kmeans import by_size, one_hot, spherical_kmeans
from wordstitch.numeric.similarity import unit_rows
from wordstitch.senses.a_la_carte import ALaCarte
from wordstitch.senses.induction import FEWEST_USES
from wordstitch.senses.uses import ParsedText, Uses
from wordstitch.vectors.tokens.uses import UseFeatures

_SAMPLED_USES = 1000
# Tuned on merged pairs and plain words of Wikipedia: the `dev` lists of benchmarks/senses.py.
# The first clusters: about how many, and the uses that each needs.
_MOST_CELLS, _USES_PER_CELL = 8, 25
_LEAST_SHARE, _LEAST_USES = 0.05, 10  # A sense needs both; a smaller group joins its nearest.
_SAME_SENSE = 0.25  # Groups whose à la carte vectors reach this cosine are one sense.
_CLASS_MARGIN = 0.2  # Taken off that cosine if they share no part of speech.
_ADJACENT_WEIGHT, _CLASS_WEIGHT = 0.15, 0.08  # Beside the topic's 1, in assigning a use to a sense.
_CLUSTERING_ROUNDS = 8  # Of spherical k-means, for the first clusters.
_REFINING_ROUNDS = 2  # Of fitting and assigning again, between merges.
_NOISE_SAMPLE = 50  # About this many uses estimate the sampling variance.


@dataclass(frozen=True)
class _Features:
    """(n_uses, n_features) rows of `sense_features`, and (n_uses,) parts of speech or -1."""

    features: Floats
    classes: Ints


@dataclass(frozen=True)
class _Senses:
    """A linear classifier of uses.

    Attributes:
        directions: (n_senses, n_features).
        offsets: (n_senses,).
        class_scores: (n_senses, n_classes + 1). The last column serves every other class.
    """

    directions: Floats
    offsets: Floats
    class_scores: Floats

    def __len__(self) -> int:
        return len(self.directions)

    def assign(self, uses: _Features) -> Ints:
        """(n_uses,) each use's sense, from 0. A use without any context gets sense 0."""
        classes = np.minimum(uses.classes, self.class_scores.shape[1] - 1)
        scores = uses.features @ self.directions.T + self.offsets + self.class_scores.T[classes]
        return np.where(uses.features.any(axis=1) | (classes >= 0), scores.argmax(axis=1), 0)


@dataclass(frozen=True)
class FirstInducer:
    """`parts_of_speech` is (n_classes + 1,): that of each class, and lastly of no class."""

    features: UseFeatures
    a_la_carte: ALaCarte
    parts_of_speech: Ints

    def samples(self, text: ParsedText, index: Index, words: Ints) -> list[Uses]:
        return [text.at(positions) for positions in index.sample(words, _SAMPLED_USES)]

    def thinned(self, uses: Uses) -> Uses:
        return uses.spread(_SAMPLED_USES)

    def induce(self, uses: Uses) -> _Classifier | None:
        senses = _induce(self.encode(uses), self.a_la_carte)
        return None if senses is None else _Classifier(self, senses)

    def encode(self, uses: Uses) -> _Features:
        return _Features(uses.vectors(self.features), self.parts_of_speech[uses.classes()])


@dataclass(frozen=True)
class _Classifier:
    inducer: FirstInducer
    senses: _Senses

    def __len__(self) -> int:
        return len(self.senses)

    def assign(self, uses: Uses, force: bool = False) -> Ints:
        return self.senses.assign(self.inducer.encode(uses))


def _induce(uses: _Features, a_la_carte: ALaCarte) -> _Senses | None:
    """The senses, commonest first, or None if the uses are all of one kind or too few to tell."""
    is_usable = uses.features.any(axis=1)
    if is_usable.sum() < FEWEST_USES:
        return None
    uses = _Features(uses.features[is_usable], uses.classes[is_usable])
    step = max(len(uses.classes) // _NOISE_SAMPLE, 1)
    noise = float(a_la_carte.vectors(uses.features[::step]).var(axis=0).sum())
    labels = _merge(uses, _first_cells(uses), a_la_carte, noise)
    while count := labels.max():
        for _ in range(_REFINING_ROUNDS):
            labels = by_size(_fit(uses, labels).assign(uses))
        labels = _merge(uses, labels, a_la_carte, noise)
        if labels.max() == count:
            return _fit(uses, labels)
    return None


def _first_cells(uses: _Features) -> Ints:
    """More groups than there can be senses: topics, within each common part of speech."""
    topics = np.ascontiguousarray(uses.features[:, : uses.features.shape[1] // 3])
    counts = np.bincount(uses.classes + 1)
    is_common = counts[uses.classes + 1] >= _least(len(topics))
    groups = np.where(is_common, uses.classes, counts.argmax() - 1)
    labels = np.zeros(len(topics), np.int64)
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        cells = min(round(_MOST_CELLS * len(members) / len(topics)), len(members) // _USES_PER_CELL)
        labels[members] = labels.max() + 1 + _topic_clusters(topics[members], max(cells, 2))
    return by_size(labels)


def _topic_clusters(topics: Floats, count: int) -> Ints:
    centres = topics[np.random.default_rng(0).permutation(len(topics))[:count]]
    return spherical_kmeans(topics, centres, _CLUSTERING_ROUNDS)[0]


def _merge(uses: _Features, labels: Ints, a_la_carte: ALaCarte, noise: float) -> Ints:
    """Join the groups whose à la carte vectors are nearest, until all are distinct and large."""
    members = one_hot(labels)
    sizes = members.sum(axis=1)
    vectors = a_la_carte.vectors(members @ uses.features / sizes[:, None])
    class_counts = _class_counts(uses, members)
    groups = np.eye(len(members), dtype=np.float32)
    while len(groups) > 1:
        totals = groups @ sizes
        similarity = _cosines((groups * sizes) @ vectors / totals[:, None], noise / totals)
        similarity -= _CLASS_MARGIN * _class_contrast(groups @ class_counts)
        np.fill_diagonal(similarity, -np.inf)
        kept, joined = np.unravel_index(similarity.argmax(), similarity.shape)
        if similarity[kept, joined] < _SAME_SENSE:
            joined = totals.argmin()
            if totals[joined] >= _least(len(labels)):
                break
            kept = similarity[joined].argmax()
        groups[kept] += groups[joined]
        groups = np.delete(groups, joined, axis=0)
    return by_size(groups.argmax(axis=0)[labels])


def _cosines(means: Floats, errors: Floats) -> Floats:
    """Sampling error lengthens a mean, which would make a small group look unlike any other."""
    products = means @ means.T
    squares = products.diagonal()
    lengths = np.sqrt(np.maximum(squares - errors, 0.1 * squares) + 1e-12)
    return products / np.outer(lengths, lengths)


def _class_contrast(counts: Floats) -> Floats:
    """For each two groups: 0 if they have the same parts of speech, up to 1 if they share none."""
    totals = counts.sum(axis=1, keepdims=True)
    roots = np.sqrt(counts / np.maximum(totals, 1))
    return np.where(totals * totals.T > 0, 1 - roots @ roots.T, 0)


def _fit(uses: _Features, labels: Ints) -> _Senses:
    """Topics compete by cosine, adjacent words by distance, and classes by log probability."""
    members = one_hot(labels)
    means = members @ uses.features / members.sum(axis=1, keepdims=True)
    topics, adjacent = np.split(means, [means.shape[1] // 3], axis=1)
    counts = _class_counts(uses, members)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    scores = _CLASS_WEIGHT * np.log1p(100 * shares)
    return _Senses(
        np.hstack([unit_rows(topics), _ADJACENT_WEIGHT * adjacent]),
        -_ADJACENT_WEIGHT / 2 * np.square(adjacent).sum(axis=1),
        np.pad(scores, [(0, 0), (0, 1)]),
    )


def _class_counts(uses: _Features, members: Floats) -> Floats:
    return members @ one_hot(uses.classes + 1)[1:].T


def _least(uses: int) -> float:
    return max(_LEAST_USES, _LEAST_SHARE * uses)
