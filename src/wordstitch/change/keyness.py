"""Keywords: the words that one group of documents uses more than the others do."""

import math
from dataclasses import replace
from itertools import compress

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.change.comparison import without_copies
from wordstitch.change.options import KeywordOptions
from wordstitch.change.term_counts import MIN_COUNT, TermCounts, count_terms
from wordstitch.change.unit_counts import UnitCounts
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.dividing import divide_corpus
from wordstitch.corpus.periods import LEAST_DOCUMENTS, Periods
from wordstitch.corpus.unit_selection import assign_sampling_unit
from wordstitch.counts.pairs import count_pairs
from wordstitch.errors import InputError, OptionError, counted, inform, some
from wordstitch.numeric.rates import log_ratios
from wordstitch.numeric.statistics import (
    FALSE_DISCOVERIES,
    benjamini_hochberg,
    compute_frequency_weights,
)
from wordstitch.parallel.workers import Workers

_MOST_GROUPS = 300  # Each is a pass over the counts.


def rank_keywords(
    corpus: Corpus, options: KeywordOptions, top: int, workers: Workers
) -> pl.DataFrame:
    """A row for each word and each group that uses it more than the rest, by rising q.

    Rows of a group with too few units have null p and q, and come last, by falling log ratio.
    """
    groups = assign_sampling_unit(keyword_groups(corpus, options), options.unit)
    originals = without_copies(groups)
    if emptied := list(compress(groups.names, originals.home_sizes == 0)):
        raise InputError(
            f"Every document in {emptied[0]} copies an earlier one. Leave that group out."
        )
    documents = np.flatnonzero(groups.homes >= 0)
    terms = count_terms(corpus, documents, options.no_names, workers)
    table = _sum_rows(terms.counts, originals.cells[documents], len(originals.cell_homes))
    is_testable = _find_testable_groups(originals, len(terms.words))
    unit_counts = np.bincount(originals.cell_homes)
    min_units = min(LEAST_DOCUMENTS, int(unit_counts[is_testable | ~is_testable.any()].min()))
    spreads, totals = np.bincount(table.indices, minlength=len(terms.words)), table.sum(axis=0)
    columns = np.flatnonzero((spreads >= min_units) & (totals >= MIN_COUNT))
    if not len(columns):
        raise InputError(
            f"No word has {MIN_COUNT} uses in {groups.described(min_units)}. Give more text."
        )
    counts = UnitCounts(table[:, columns], originals.cell_lengths)
    tables = []
    for group, is_tested in enumerate(is_testable):
        rows = _test_group(counts, originals.cell_homes == group, is_tested, workers)
        term_ids = columns[rows["column"].to_numpy()]
        tables.append(_describe_terms(terms, term_ids, groups, group).hstack(rows))
        workers.report("Testing", group + 1, len(groups))
    rows = pl.concat(tables).filter(~pl.col("is_piece"))
    # Between two groups, a word's two rows would be one test.
    test_count = len(columns) * (int(is_testable.sum()) if len(groups) > 2 else 1)
    rows = _add_q_values(rows, compute_frequency_weights(totals[columns]), test_count)
    inform(_summarise_keywords(rows, originals, is_testable, len(columns)))
    rows = rows.select(
        *("word", "group", "count", "per_million", "other_per_million", "log_ratio", "documents"),
        *("p", "q", "significant"),
    )
    rows = rows.sort("q", "p", -pl.col("log_ratio"), "word", "group", nulls_last=True)
    return rows[: top or None]


def _sum_rows(table: csr_array, target_rows: Ints, height: int) -> csr_array:
    """Add each row of `table` to its entry in `target_rows`, or to none if that is -1."""
    sources = np.flatnonzero(target_rows >= 0)
    return count_pairs(target_rows[sources], sources, (height, len(target_rows))) @ table


def _find_testable_groups(groups: Periods, term_count: int) -> Bools:
    """Return (n_groups,) whether each can be tested against the others.

    Both sides need `LEAST_DOCUMENTS` units, or so many permutations that a lone keyword can show.
    """
    unit_count, sizes = groups.count_units(), np.bincount(groups.cell_homes)
    min_permutations = 2 * max(term_count, 1) * len(groups) / FALSE_DISCOVERIES
    return np.array(
        [
            size >= LEAST_DOCUMENTS or math.comb(unit_count, size) > min_permutations
            for size in np.minimum(sizes, sizes.sum() - sizes).tolist()
        ]
    )


def _test_group(
    counts: UnitCounts, is_inside: Bools, is_tested: bool, workers: Workers
) -> pl.DataFrame:
    """Return `column, log_ratio, p` for the columns whose rate is higher in the units inside."""
    columns, inside, outside, p = counts.screen(is_inside)
    size, rest = (counts.sizes[side].sum(dtype=float) for side in (is_inside, ~is_inside))
    p = counts.confirm(columns, p, is_inside, workers) if is_tested else np.full(len(p), np.nan)
    ratios = log_ratios(inside, size, outside, rest).round(6)
    return pl.DataFrame({"column": columns, "log_ratio": ratios, "p": p}).fill_nan(None)


def _describe_terms(terms: TermCounts, term_ids: Ints, groups: Periods, group: int) -> pl.DataFrame:
    """Return the counts and rates of some terms in a group, copies included, as `lines` has them.

    `is_piece` marks a term that owes most of its count or of its excess to hyphenated words.
    """
    is_inside = groups.homes[groups.homes >= 0] == group
    size, rest = groups.sizes[group], groups.sizes.sum() - groups.sizes[group]
    (inside, outside), (pieces_inside, pieces_outside) = (
        [(side.astype(np.float64) @ table)[term_ids] for side in (is_inside, ~is_inside)]
        for table in (terms.counts, terms.piece_counts)
    )
    excess = inside / size - outside / rest
    piece_excess = pieces_inside / size - pieces_outside / rest
    document_counts = np.bincount(terms.counts[is_inside].indices, minlength=len(terms.words))
    return pl.DataFrame(
        {
            "word": terms.words.gather(term_ids),
            "group": pl.repeat(groups.names[group], len(term_ids), eager=True),
            "count": inside.astype(np.int64),
            "per_million": (inside / size * 1e6).round(3),
            "other_per_million": (outside / rest * 1e6).round(3),
            "documents": document_counts[term_ids],
            "is_piece": (2 * pieces_inside > inside) | (2 * piece_excess > np.abs(excess)),
        }
    )


def _add_q_values(rows: pl.DataFrame, weights: Floats, test_count: int) -> pl.DataFrame:
    """Add `q` and `significant`, given (n_columns,) `weights`."""
    tested, untested = rows.drop_nulls("p"), rows.filter(pl.col("p").is_null())
    q = benjamini_hochberg(tested["p"].to_numpy(), test_count, weights[tested["column"].to_numpy()])
    rows = pl.concat([tested.with_columns(q=q), untested], how="diagonal")
    return rows.with_columns(significant=(pl.col("q") < FALSE_DISCOVERIES).fill_null(False))


def _summarise_keywords(
    rows: pl.DataFrame, groups: Periods, is_testable: Bools, term_count: int
) -> str:
    if not is_testable.any():
        return f"{groups.explain_untested()} Rows run by effect size."
    summary = (
        f"Keywords at q < {FALSE_DISCOVERIES}: {rows.filter('significant')['word'].n_unique():,} "
        f"of {counted(term_count, 'tested word')}, across {groups.described(groups.count_units())}."
    )
    if untested := some(list(compress(groups.names, ~is_testable))):
        summary += f" Not tested, with under {groups.described(LEAST_DOCUMENTS)}: {untested}."
    return summary


def keyword_groups(corpus: Corpus, options: KeywordOptions) -> Periods:
    """Two or more that share no document. One alone is set against all other documents."""
    periods = divide_corpus(corpus, options)
    if sum(map(len, periods.members)) > np.count_nonzero(periods.homes >= 0):
        raise OptionError("Keywords need periods that do not overlap. Give other --periods.")
    if len(periods) > _MOST_GROUPS:
        raise OptionError(
            f"There are {len(periods):,} groups, and keywords compares at most {_MOST_GROUPS}. "
            "Choose some with --groups, or give wider periods."
        )
    if len(periods) > 1:
        return periods
    is_other = corpus.chosen(options.where) & (periods.homes < 0)
    if options.by and options.periods:
        is_other &= divide_corpus(corpus, replace(options, by=None, groups=None)).homes >= 0
    if not is_other.any():
        raise OptionError(
            f"Every document is in {periods.names[0]}, so there is nothing to compare it with. "
            "Give another --by or other --periods."
        )
    members = [*periods.members, np.flatnonzero(is_other)]
    return replace(periods, names=[*periods.names, f"not {periods.names[0]}"], members=members)
