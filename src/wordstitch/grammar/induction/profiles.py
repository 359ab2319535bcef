"""A short unit vector for every type, from the classes around it and from its spelling."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import block_diag, csr_array, eye_array, hstack

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.counts.table import marginals, row_shards, rows_of, table_of
from wordstitch.counts.windows import count_contexts, positional_slots
from wordstitch.grammar.induction.spelling import IRREGULAR_WORDS, Spelling
from wordstitch.grammar.sentences import Sentences
from wordstitch.numeric.pca import pca
from wordstitch.numeric.similarity import unit_rows
from wordstitch.parallel.workers import Workers, even_slices
from wordstitch.spectral.product import multiply, multiply_rows

_GUIDING_WORDS = 3000  # The commonest words, which choose the axes.
_GUIDING_COUNT = 200  # Caps a word's weight among them.
_SHARD_TYPES = 1 << 12
_OFFSETS = -2, -1, 1, 2
# These were tuned on the dev files of the treebanks:
_DIM = 48
# Of a context two away, of one rewritten to its coarse group, and of a link.
_FAR_WEIGHT, _COARSE_WEIGHT, _LINK_WEIGHT = 0.65, 0.7, 0.3
_CONTEXT_POWER = 0.25  # A context is divided by its total to this power.
_LEAST_SPELLING = 0.2  # Spelling's share of the commonest words' profiles.
_HALFWAY_COUNT = 3  # The count at which that share is halfway from there to 1.
_AFFIX_PRIOR = 2  # Pseudo-votes that shrink a rare affix towards the mean.
# Of the columns for a word's shape and frequency.
_CAPITAL_WEIGHT, _PUNCTUATION_WEIGHT, _DIGIT_WEIGHT = 0.8, 1.0, 0.6
_LENGTH_WEIGHT, _FREQUENCY_WEIGHT = 0.2, 0.25
_RARE, _COMMON = 5e-5, 1e-3  # The shares of the text between which frequency tells.


@dataclass(frozen=True)
class Profiler:
    """Profiles the types of `text` that `spelling` has a row for, which are the commonest."""

    text: Sentences
    spelling: Spelling
    is_word: Bools
    workers: Workers

    @cached_property
    def counts(self) -> Ints:
        size = len(self.is_word)
        return self.text.total(
            lambda part: np.bincount(part.ids, minlength=size)[:size], self.workers
        )

    def profiles(
        self, contexts: Ints, groups: Ints | None = None, connectors: csr_array | None = None
    ) -> Floats:
        """(n_types, dim) unit vectors of each type's contexts, affixes and shape.

        Args:
            contexts: What each of the commonest types is rewritten to when it is a context. All
                other types share a context.
            groups: (n_contexts,) a coarse group of each context, in which it is counted again.
            connectors: (n_types, n_connectors) counts of each type's links by class.
        """
        workers, size, width = self.workers, len(self.is_word), int(contexts.max()) + 3
        marked, edge = self._marked
        rows, rewritten = np.full(edge + 1, -1), np.full(edge + 1, width - 2)
        rows[:size], rewritten[: len(contexts)], rewritten[edge] = range(size), contexts, width - 1
        slots, whole = positional_slots(_OFFSETS, width), np.array([0, len(marked)])
        table = count_contexts(marked, whole, rows, rewritten, slots, workers)
        nearness = np.where(np.abs(_OFFSETS) > 1, _FAR_WEIGHT, 1)
        weights, totals = np.repeat(nearness, width), marginals(table, workers)[1]
        merging = csr_array((len(totals), 0), dtype=np.float32)
        if groups is not None:
            groups = np.append(groups, groups.max() + np.array([1, 2]))
            one_offset = eye_array(groups.max() + 1, dtype=np.float32, format="csr")[groups]
            merging = block_diag([one_offset] * len(_OFFSETS), "csr")
            weights = np.append(weights, np.repeat(_COARSE_WEIGHT * nearness, one_offset.shape[1]))
        links = csr_array((size, 0), dtype=np.float32) if connectors is None else connectors
        weights = np.append(weights, np.full(links.shape[1], _LINK_WEIGHT))
        totals = np.concatenate([totals, totals @ merging, marginals(links, workers)[1]])
        weights = (weights * (totals + 1) ** -_CONTEXT_POWER).astype(np.float32)

        def features(types: slice) -> csr_array:
            counts = table_of(*rows_of(table, types), table.shape[1])
            wide = hstack([counts, counts @ merging, links[types]], "csr")
            wide.data = np.sqrt(wide.data) * weights[wide.indices]
            return wide

        axes = self._axes(features(slice(0, min(size, _GUIDING_WORDS))))

        def project(types: slice) -> list[Floats]:
            return [unit_rows(multiply_rows(features(types), axes))]

        return self._with_spelling(workers.join(project, row_shards(table), size)[0])

    @cached_property
    def _marked(self) -> tuple[Ints, int]:
        """The ids, with one more type at the ends of sentences, so that they count as contexts."""
        text = self.text
        edge = max(int(text.ids.max()) + 1, len(self.is_word))

        def mark(at: slice) -> list[Ints]:
            bounds = text.bounds[at.start + (at.start > 0) : at.stop + 1] - text.bounds[at.start]
            return [np.insert(text.ids[text.span(at)], bounds, edge)]

        return self.workers.join(mark, text.shards(), len(text) + len(text.bounds))[0], edge

    def _axes(self, table: csr_array) -> Floats:
        """The leading right singular vectors of the commonest words' rows."""
        guide = unit_rows(table.toarray())
        guide *= np.sqrt(self.counts[: len(guide), None].clip(0, _GUIDING_COUNT), dtype=np.float32)
        return np.ascontiguousarray(pca(guide, _DIM, solver="partial").axes[:, ::-1], np.float32)

    def _with_spelling(self, vectors: Floats) -> Floats:
        """Mix in the other words with the same affixes; the rarer a word, the more of them."""
        affixes, counts = self.spelling.affixes, self.counts.astype(np.float32)
        votes = np.sqrt(counts.clip(0, 5))
        votes[:IRREGULAR_WORDS] = 1e-3
        mean = np.einsum("w,wd->d", votes, vectors) / votes.sum()
        shards = even_slices(len(vectors), _SHARD_TYPES)
        (voted,) = self.workers.join(
            lambda at: [(vectors[at] - mean) * votes[at, None]], shards, len(vectors)
        )
        sizes = self._bearers @ votes
        trust = 1 / (sizes + _AFFIX_PRIOR)
        by_affix = multiply(self._bearers, voted, self.workers) * trust[:, None]
        spelled = multiply(affixes, by_affix, self.workers)
        own, spread = affixes @ trust, (affixes @ (trust * sizes)).clip(1) ** 0.7
        rarity = _HALFWAY_COUNT / (_HALFWAY_COUNT + counts)
        shares = _LEAST_SPELLING + (1 - _LEAST_SPELLING) * rarity[:, None]
        shapes = self._shapes

        def mix(at: slice) -> list[Floats]:
            others = (spelled[at] - own[at, None] * voted[at]) / spread[at, None]
            mixed = (1 - shares[at]) * vectors[at] + shares[at] * unit_rows(others + mean)
            return [unit_rows(np.hstack([unit_rows(mixed), shapes[at]]))]

        return self.workers.join(mix, shards, len(vectors))[0]

    @cached_property
    def _bearers(self) -> csr_array:
        return self.spelling.affixes.T.tocsr()

    @cached_property
    def _shapes(self) -> Floats:
        spelling, is_word = self.spelling, self.is_word
        shares = (self.counts / len(self.text)).clip(_RARE, _COMMON)
        columns = [
            _CAPITAL_WEIGHT * spelling.capitalised,
            _PUNCTUATION_WEIGHT * ~is_word,
            _DIGIT_WEIGHT * spelling.numeric,
            _LENGTH_WEIGHT * is_word * np.tanh(spelling.length) * (1 - spelling.numeric),
            _FREQUENCY_WEIGHT * is_word * np.log(shares / _RARE) / np.log(_COMMON / _RARE),
        ]
        return np.column_stack(columns).astype(np.float32)
