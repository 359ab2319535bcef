"""Which words each period has, and so which can be a query's neighbours in it."""

from dataclasses import dataclass

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.corpus.periods import Periods
from wordstitch.numeric.similarity import dot_products, top_k, unit_rows
from wordstitch.query.collocation import Collocates, weighted_pmi
from wordstitch.vectors.space import Space
from wordstitch.vectors.tokens.uses import SIFEncoder

_TOKENS = 2_000_000  # Sampled over all periods.
_LEAST_USES = 2  # In that sample, for a word to be one of a period's neighbours.


@dataclass(frozen=True)
class Census:
    """An even sample of each period. It is the same for every query, so the corpus keeps it.

    Attributes:
        rows: (n_types,) each type's row in the `space`, or -1.
        samples: For each period, the types that were drawn and their counts.
        candidates: For each period, (n,) the types that can be neighbours, and (n, dim) their
            centred unit vectors.
    """

    space: Space
    encoder: SIFEncoder
    rows: Ints
    samples: list[Collocates]
    candidates: list[tuple[Ints, Floats]]

    @classmethod
    def of(cls, space: Space, periods: Periods) -> Census:
        corpus = periods.corpus

        def take() -> Census:
            encoder = SIFEncoder.of_space(space)
            rows = space.vocabulary.ids(corpus.vocabulary.words)
            drawn = (one.spread(_TOKENS // len(periods)) for one in periods.subcorpora)
            samples = [Collocates.count(corpus.tokens[positions]) for positions in drawn]
            types = [s.words[(s.counts >= _LEAST_USES) & (rows[s.words] >= 0)] for s in samples]
            candidates = [(own, unit_rows(encoder.centred[rows[own]])) for own in types]
            return cls(space, encoder, rows, samples, candidates)

        return corpus.recent.get("census", (id(space), periods.key), take)

    def neighbours(self, period: int, collocates: Collocates, own: Ints, count: int) -> list[str]:
        """The words of a period, but for the types in `own`, that best fit some collocates."""
        sample, encoder, known = self.samples[period], self.encoder, self.rows[collocates.words]
        expected = (sample.counts_of(collocates.words) + 1) / max(int(sample.counts.sum()), 1)
        weights = weighted_pmi(np.sqrt(collocates.counts), collocates.shares, expected)
        if not (weights := weights * (known >= 0)).any():
            return []
        # Without the mean of the text, its blandest words would be nearest to everything.
        query = np.einsum("w,wd->d", weights * encoder.weights[known], encoder.centred[known])
        types, vectors = self.candidates[period]
        excluded = np.flatnonzero(np.isin(types, own)).tolist()
        best = top_k(dot_products(vectors, query.astype(vectors.dtype)), count, excluded)
        return self.space.vocabulary.words[self.rows[types[best]]].to_list()
