"""Sampling units: the documents, or the works or authors, that a test takes as independent."""

import numpy as np

from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.numeric.ragged import count_distinct

DATE_FIELDS = ("date", "year", "month", "day")
STRONG_NESTING = 0.6
"""From this `compute_nesting` on, a field's values are taken to lie within periods or groups."""


def unit_codes(corpus: Corpus, field: str | None) -> Ints:
    """(n_docs,) each one's unit, from 0. With no value, a document is one with its copies."""
    codes = corpus.first_copies
    if field is not None:
        values = corpus.fields.codes(field).astype(np.int64)
        codes = np.where(values > 0, len(codes) + values, codes)
    return np.unique(codes, return_inverse=True)[1]


def compute_nesting(cluster_ids: Ints, period_ids: Ints, is_timeline: bool) -> float:
    """Return the intraclass correlation of `period_ids` within `cluster_ids`, both of shape (n,).

    It is 1 if every cluster lies in one period or group, and about 0 if clusters are spread over
    them at random, in which case they do not bias a test by document. On a timeline, adjacent
    periods count as similar. It is 0 if no cluster has two members.
    """
    _, cluster_ids, sizes = np.unique(cluster_ids, return_inverse=True, return_counts=True)
    count = len(cluster_ids)
    if len(sizes) == count:
        return 0.0
    if is_timeline:
        means = np.bincount(cluster_ids, period_ids) / sizes
        within, total = np.sum((period_ids - means[cluster_ids]) ** 2), count * period_ids.var()
    else:
        cells, cell_sizes = count_distinct(cluster_ids << 32 | period_ids)
        within = count - np.sum(cell_sizes**2 / sizes[cells >> 32])
        total = count - np.sum(np.bincount(period_ids) ** 2) / count
    return float(1 - within / (count - len(sizes)) / (total / (count - 1))) if total else 1.0


def describe_unit(field: str | None) -> str:
    """Return the sentence that states the sampling unit; `field` is None for documents."""
    if field is None:
        return "Sampling unit: document. Each document counts as one observation."
    return f"Sampling unit: {field}. Documents with the same {field} count as one observation."
