"""What sets a query's uses in one period apart from its uses in the others."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.special import rel_entr

from wordstitch.arrays import Floats, Ints
from wordstitch.corpus.periods import Periods
from wordstitch.numeric.ragged import spread_sample, window_offsets
from wordstitch.numeric.similarity import dot_products
from wordstitch.query.collocation import WINDOW, Collocates, strongest
from wordstitch.query.concordance import quotations
from wordstitch.query.matches import Matches
from wordstitch.vectors.space import sif_weights

_MAX_SAMPLED_MATCHES = 50_000
_MAX_QUOTATION_CANDIDATES = 200
_CONTEXT_COUNT, _QUOTATION_COUNT = 5, 2
_QUOTED_TOKENS = 10  # On each side of a match.
_MIN_RATIO = 2  # Of a context's rate to its rates in the other periods and in the whole corpus.


class PeriodContrast:
    """Finds each period's distinctive contexts, and quotations that show them.

    Args:
        matches: The uses of the query.
        periods: The periods or groups, without copies of documents.
        encode_matches: Returns an (n_matches, dim) vector of each match's context.
    """

    def __init__(
        self, matches: Matches, periods: Periods, encode_matches: Callable[[Matches], Floats]
    ) -> None:
        is_compared = periods.homes[matches.documents] >= 0
        self._sample = matches[np.flatnonzero(is_compared)].spread(_MAX_SAMPLED_MATCHES)
        self._periods, self._encode_matches = periods, encode_matches

    def describe_period(self, period: int) -> tuple[list[str], list[str]]:
        """Return the distinctive contexts of `period`, strongest first, and its quotations."""
        matches = self._sample.within(self._periods.subcorpora[period])
        if not len(matches):
            return [], []
        contexts = self._find_contexts(matches)
        words = matches.corpus.vocabulary.words.gather(contexts).to_list()
        return words, quotations(self._select_examples(matches, contexts), _QUOTED_TOKENS)

    @cached_property
    def _document_ids(self) -> Ints:
        return np.arange(len(self._periods.homes))

    @cached_property
    def _all_collocates(self) -> Collocates:
        return Collocates.around(self._sample, self._document_ids)

    def _find_contexts(self, matches: Matches) -> Ints:
        """Return the types that most exceed their rate near the query in other periods.

        They are counted once a document. The score is the log-likelihood ratio (Dunning 1993)
        times the mean of 1 / distance and the SIF weight, since a near, uncommon word says most.
        A type that a single sampling unit supplies is omitted, unless the period has no other.
        """
        corpus, units = matches.corpus, self._periods.units
        inside = Collocates.around(matches, self._document_ids)
        counts, total = inside.counts, inside.counts.sum()
        corpus_rates = corpus.vocabulary.counts[inside.words] / corpus.facts["words"]
        other_counts = self._all_collocates.counts_of(inside.words) - counts
        other_total = self._all_collocates.counts.sum() - total
        if other_total:
            rates = (counts + other_counts) / (total + other_total)
            scores = rel_entr(counts, rates * total) + rel_entr(other_counts, rates * other_total)
        else:  # No other period has a use, so the whole corpus is the reference.
            scores = rel_entr(counts, corpus_rates * total)
        windows = matches.around(WINDOW)
        is_counted = np.isin(windows, inside.words)
        indices = np.searchsorted(inside.words, windows[is_counted])
        weights = np.broadcast_to(1 / np.abs(window_offsets(WINDOW)), windows.shape)[is_counted]
        token_counts = np.bincount(indices)
        scores *= np.bincount(indices, weights) / token_counts * sif_weights(corpus_rates)
        min_unit_count = min(2, len(np.unique(units[matches.documents])))
        is_distinctive = (
            (
                inside.shares
                > _MIN_RATIO * np.maximum(corpus_rates, other_counts / (other_total or 1))
            )
            & (token_counts > 1)
            & (Collocates.around(matches, units).counts >= min_unit_count)
        )
        return inside.words[strongest(scores * is_distinctive, _CONTEXT_COUNT)]

    def _select_examples(self, matches: Matches, contexts: Ints) -> Matches:
        """Return a typical match for each leading context, each from another document.

        If the contexts run out, a match typical of the whole period is taken.
        """
        windows, is_available = matches.around(WINDOW), np.ones(len(matches), bool)
        selected: list[int] = []
        for context in [*contexts.tolist(), *[None] * _QUOTATION_COUNT]:
            has_context = context is None or (windows == context).any(axis=1)
            candidates: Ints = np.flatnonzero(is_available & has_context)
            # A context that is quoted already would only repeat that phrase.
            if (
                len(candidates)
                and len(selected) < _QUOTATION_COUNT
                and context not in windows[selected]
            ):
                candidates = spread_sample(candidates, _MAX_QUOTATION_CANDIDATES)
                vectors = self._encode_matches(matches[candidates])
                selected.append(
                    int(candidates[dot_products(vectors, vectors.mean(axis=0)).argmax()])
                )
                is_available &= matches.documents != matches.documents[selected[-1]]
        return matches[np.sort(selected)]
