"""Selects the sampling unit of a comparison from the data.

A test by document is invalid if some field's values are both nested in the compared periods or
groups and shared by similar documents (the two factors of the design effect). Candidates are the
nested fields. From the finest to the coarsest, a candidate replaces the current unit if the units
that share its values are significantly similar.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import CUT_UNITS, Corpus
from wordstitch.corpus.document_similarity import (
    compute_clustering_z,
    compute_neighbour_contrast,
    compute_profiles,
    compute_type_rates,
    is_similarity_within_cells,
    sum_pair_similarities,
)
from wordstitch.corpus.fields import FILE_SERIES
from wordstitch.corpus.periods import LEAST_DOCUMENTS, Periods
from wordstitch.corpus.units import (
    DATE_FIELDS,
    STRONG_NESTING,
    compute_nesting,
    describe_unit,
)
from wordstitch.corpus.where import known_field
from wordstitch.errors import counted, inform, warn
from wordstitch.readers.header import field_name

_SAMPLE_SIZE = 10_000  # Documents sampled from the comparison, and as many from the whole corpus.
_MANY_VALUES = 2 * LEAST_DOCUMENTS  # Enough for a test.
_MIN_NESTING = 0.1
_MIN_Z = 3.0
_MIN_NEIGHBOUR_CONTRAST = 0.05  # For a field that only divides the timeline.
_YEARS_PER_STRATUM = 10


class _Candidate(NamedTuple):
    """A nested field.

    Attributes:
        cluster_ids: (n_sampled,) from 0. A document with no value is a cluster of its own.
        timeline_ids: (n_sampled,) the values' order in time, if the field restates the date.
        value_ids: (n_sampled,) if the field crosses the groups; the clusters are then its values
            within each group. Authors who are numbered from 1 in every group are such a field.
    """

    name: str | None
    cluster_ids: Ints
    nesting: float
    timeline_ids: Ints | None = None
    value_ids: Ints | None = None


def assign_sampling_unit(periods: Periods, unit: str | None) -> Periods:
    """Return `periods` with the unit that `--unit` names, or else one selected from the data.

    The unit is reported through `inform`. That of `--unit id` is None, the documents.
    """
    corpus = periods.corpus
    if unit is None:
        select = partial(_select_field, periods)
        field = corpus.recent.get("sampling unit", (periods.key, periods.field), select, 16)
    elif (field := known_field(field_name(unit), corpus.fields.names, "--unit")) == "id":
        field = None
    elif missing := np.count_nonzero(corpus.fields.codes(field)[periods.homes >= 0] == 0):
        warn(f"With no {field}, and so a unit each: {counted(int(missing), 'document')}.")
    inform(describe_unit(field))
    return replace(periods, unit=field)


def _select_field(periods: Periods) -> str | None:
    documents = _sample_documents(periods)
    years = periods.corpus.fields.citing["year"].gather(documents)
    stratum_ids = _build_strata(periods, documents, years)
    candidates = list(_iter_candidates(periods, documents, years, stratum_ids))
    get_rates = cache(partial(compute_type_rates, periods.corpus, documents))
    one_stratum, dates = np.zeros_like(stratum_ids), years.fill_null(0).to_numpy()
    get_profiles = cache(lambda: compute_profiles(get_rates(), stratum_ids))
    # Strata of years may coincide with a field that restates the date, and cancel its effect.
    get_pooled_profiles = cache(lambda: compute_profiles(get_rates(), one_stratum))

    def compute_covariance(candidate: _Candidate) -> float:
        return candidate.nesting * sum_pair_similarities(get_profiles(), candidate.cluster_ids)

    def should_replace(current: _Candidate, candidate: _Candidate) -> bool:
        cluster_ids, unit_ids = candidate.cluster_ids, current.cluster_ids
        # A field that splits the current units must explain more of the design effect.
        is_coarser = _is_constant_within(cluster_ids, unit_ids)
        if not (is_coarser or compute_covariance(candidate) > compute_covariance(current)):
            return False
        if candidate.timeline_ids is not None:
            profiles, strata = get_pooled_profiles(), one_stratum
            contrast = compute_neighbour_contrast(profiles, candidate.timeline_ids, dates)
            is_eligible = contrast > _MIN_NEIGHBOUR_CONTRAST
        else:
            profiles, strata, value_ids = get_profiles(), stratum_ids, candidate.value_ids
            is_eligible = value_ids is None or is_similarity_within_cells(
                profiles, value_ids, cluster_ids
            )
        return (
            is_eligible and compute_clustering_z(profiles, cluster_ids, unit_ids, strata) > _MIN_Z
        )

    # Files that reading cut into documents come first and need no evidence from the text.
    cut_field = _get_cut_field(periods.corpus)
    candidates.sort(key=lambda field: (field.name != cut_field, -field.cluster_ids.max()))
    selected = _Candidate(None, np.arange(len(documents)), 0.0)
    for candidate in candidates:
        if candidate.name == cut_field or should_replace(selected, candidate):
            selected = candidate
    return selected.name


def _sample_documents(periods: Periods) -> Ints:
    """Return sorted document indices. Those outside the comparison show which fields matter."""
    rng = np.random.default_rng(0)
    pools = np.flatnonzero(periods.homes >= 0), np.arange(len(periods.homes))
    samples = [rng.choice(pool, min(len(pool), _SAMPLE_SIZE), replace=False) for pool in pools]
    return np.union1d(*samples)


def _build_strata(periods: Periods, documents: Ints, years: pl.Series) -> Ints:
    """Return (n_sampled,) ids of the compared field's values, or else of spans of years."""
    if periods.field is not None:
        return periods.corpus.fields.codes(periods.field)[documents].astype(np.int64)
    ranks = years.rank("dense").fill_null(0).to_numpy().astype(np.int64)
    stratum_count = np.clip(ranks.max() // _YEARS_PER_STRATUM, 1, 8)
    return -(-ranks * stratum_count // max(ranks.max(), 1))


def _iter_candidates(
    periods: Periods, documents: Ints, years: pl.Series, stratum_ids: Ints
) -> Iterator[_Candidate]:
    fields, period_ids = periods.corpus.fields, periods.homes[documents]
    is_compared, is_timeline = period_ids >= 0, periods.field is None
    names = [name for name in fields.names if name not in (periods.field, *DATE_FIELDS)]
    names += ["year"] * (years.n_unique() >= _MANY_VALUES and periods.field != "year")
    names += [FILE_SERIES] * ("file" in fields.names)
    for name in names:  # Of two fields that divide the documents alike, the first is selected.
        values = fields.gather_keys(name, documents)
        codes = values.rank("dense").fill_null(0).to_numpy().astype(np.int64)
        value_count = int(codes.max())
        keys = np.where(codes > 0, codes, value_count + 1 + np.arange(len(codes)))
        cluster_ids = np.unique(keys, return_inverse=True)[1]
        nesting = compute_nesting(cluster_ids[is_compared], period_ids[is_compared], is_timeline)
        # A field with few values is usually an attribute, such as gender or genre.
        has_few_values = value_count < _MANY_VALUES
        if name == _get_cut_field(periods.corpus):
            is_nested = value_count > 1 and nesting >= _MIN_NESTING
        elif has_few_values:
            is_nested = value_count > 2 and len(periods) > 1 and nesting >= STRONG_NESTING
        else:
            is_nested = nesting >= _MIN_NESTING
        if not is_nested:
            if not is_timeline and value_count > 2 and name not in ("year", FILE_SERIES):
                cell_ids = np.unique(cluster_ids << 32 | stratum_ids, return_inverse=True)[1]
                min_cell_count = max(cluster_ids.max() + 2, 2 * len(np.unique(stratum_ids)))
                if min_cell_count <= cell_ids.max() + 1 < len(cell_ids):
                    yield _Candidate(name, cell_ids, 1.0, value_ids=cluster_ids)
        elif is_timeline:
            yield _Candidate(name, cluster_ids, nesting, _order_by_date(values, years))
        # A field that is constant within every group restates the compared field.
        elif not _is_constant_within(codes, stratum_ids):
            yield _Candidate(name, cluster_ids, nesting)


def _is_constant_within(codes: Ints, cluster_ids: Ints) -> bool:
    return len(np.unique(cluster_ids << 32 | codes)) == len(np.unique(cluster_ids))


def _order_by_date(values: pl.Series, years: pl.Series) -> Ints | None:
    """Return (n,) the rank in time of each value, or None unless the field restates the date.

    It does if its values are consecutive spans of years, and are either few (an era) or numbered
    in order (a session, a decade).
    """
    rows = pl.DataFrame({"value": values, "year": years})
    number = pl.col("value").str.extract("([0-9]+)").cast(pl.Float64)
    spans = (
        rows.drop_nulls()
        .group_by("value")
        .agg(first=pl.min("year"), last=pl.max("year"))
        .with_columns(number=number)
        .sort("first", "last", "number", "value")
    )
    if (
        not 1 < len(spans) <= 2 * years.n_unique()
        or (spans["first"][1:] < spans["last"][:-1]).any()
    ):
        return None
    is_numbered = not spans["number"].has_nulls() and spans["number"].is_sorted()
    if not is_numbered and len(spans) >= _MANY_VALUES:
        return None
    ranks = values.replace_strict(spans["value"], range(len(spans)), default=len(spans))
    return ranks.to_numpy()


def _get_cut_field(corpus: Corpus) -> str | None:
    """Return `file` if reading cut files into paragraphs, blocks or TEI chapters."""
    is_tei = "chapter" in corpus.fields.names and "select" in corpus.facts["options"]
    return "file" if is_tei or corpus.facts["document_unit"] in CUT_UNITS else None
