"""The table of `changes`."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from wordstitch.arrays import Floats, Ints
from wordstitch.change.batch import WordUses
from wordstitch.change.comparison import comparison
from wordstitch.change.evidence import Evidence
from wordstitch.change.findings import Finding, examine_words, frequency_ratios, map_words
from wordstitch.change.frequency_change import frequency_changes
from wordstitch.change.options import ChangeOptions
from wordstitch.change.shifts import frequency_shift, sense_shifts
from wordstitch.change.summary import VERDICTS, summarise_changes
from wordstitch.change.targets import ABSENT, Targets, Words, listed_queries
from wordstitch.change.usage import UsageReader
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.names import are_names
from wordstitch.corpus.periods import Periods
from wordstitch.errors import OptionError, warn
from wordstitch.numeric.statistics import FALSE_DISCOVERIES
from wordstitch.options import require_count
from wordstitch.parallel.workers import Workers
from wordstitch.query.matches import Matches
from wordstitch.senses.inventory import SenseInventory
from wordstitch.vectors.word_vectors import WordVectors
lazy from wordstitch.change.measures import score_words
lazy from wordstitch.change.windows import factorised_windows, projected_windows

_TOP = 20
_DESCRIBED_ROWS = 50  # The first rows get their senses, and their contexts whatever the verdict.
_SENSE_USES = 3000
_SCHEMA: dict[str, Any] = {
    "word": pl.String,
    **dict.fromkeys(["score", "low", "high", "p", "q"], pl.Float64),
    "verdict": pl.String,
    "when": pl.String,
    "count": pl.Int64,
    "frequency_ratio": pl.Float64,
    "gained": pl.List(pl.String),
    "lost": pl.List(pl.String),
    "caution": pl.String,
    "frequency_q": pl.Float64,
    "shifts": pl.List(pl.String),
}
Row = dict[str, Any]


class Changes(NamedTuple):
    """The rows that were asked for, and a sentence on all that were tested."""

    rows: pl.DataFrame
    summary: str


def rank_changes(
    corpus: Corpus,
    vectors: WordVectors,
    options: ChangeOptions,
    words: Words | None,
    top: int | None,
    search: Callable[[str], Matches],
    senses: SenseInventory,
    workers: Workers,
) -> Changes:
    """The words in order of the evidence: changed in use, changed in frequency, and the rest."""
    top = (_TOP if words is None else 0) if top is None else top
    require_count("top", top)
    if words is not None and (options.min_count or options.no_names):
        other = "--min-count" if options.min_count else "--no-names"
        raise OptionError(f"--words and {other} both choose the words to test. Give one.")
    typed = None if words is None else listed_queries(words)
    periods, targets = comparison(corpus, options), Targets(corpus)
    if typed is None:
        ids = _chosen(corpus, vectors, options)
        typed = corpus.vocabulary.words.gather(ids).to_list()
    else:
        ids = targets.enter(typed, search)
    known = np.unique(ids[ids >= 0])
    reader = UsageReader.of(vectors.space, periods)
    score_rare = words is not None or not periods.is_testable
    found = examine_words(reader, targets, known, options.seed, workers, score_rare)
    findings = dict(zip(known.tolist(), found, strict=True))
    absent: Row = {"verdict": "too-few", "count": 0, "caution": ABSENT, "shifts": []}

    def ranked() -> list[tuple[str, int]]:
        named = zip(typed, ids.tolist(), strict=True)
        return sorted(named, key=lambda pair: _rank(rows.get(pair[1], absent), options))[
            : top or None
        ]

    # The test of frequency is mostly serial, and does not alter which changed words lead.
    with ThreadPoolExecutor(1) as aside:
        frequencies = aside.submit(frequency_changes, found, periods, workers)
        ratios = frequency_ratios(found, np.array([one.split or 0 for one in found], int), periods)
        tests = zip(findings.items(), ratios.tolist(), strict=True)
        rows = {word: _row(one, ratio, periods, options) for (word, one), ratio in tests}
        if options.measure != "usage":
            _rescore(list(rows.values()), known, vectors, periods, options, workers)
        first = {word for _, word in ranked()[:_DESCRIBED_ROWS] if word >= 0}
        changed = np.array(sorted(w for w in first if rows[w]["verdict"] == "changed"), np.int64)
        senses.prepare(changed[changed < len(corpus.vocabulary)], workers)
    for row, change in zip(rows.values(), frequencies.result(), strict=True):
        if change:
            row |= {"frequency_q": change.q, "frequency_p": change.p}
            row["shifts"] += [frequency_shift(change, periods)] * bool(change.q < FALSE_DISCOVERIES)
        # An absence is one of many tests, so it is a finding only if the frequency test agrees.
        if row["verdict"] in ("new", "gone") and row.get("frequency_q", 1) >= FALSE_DISCOVERIES:
            row |= {"verdict": "too-few", "when": None}
    plain = {name: kind for name, kind in _SCHEMA.items() if kind != pl.List}
    columns = {name: [row.get(name) for row in rows.values()] for name in plain}
    summary = summarise_changes(pl.DataFrame(columns, plain), periods)
    shown, rows[-1] = ranked(), absent

    evidence, leading = Evidence(periods), {word for _, word in shown[:_DESCRIBED_ROWS]}
    described = np.unique([word for _, word in shown if word >= 0]).astype(np.int64)
    described = described[[findings[word].split is not None for word in described.tolist()]]

    def describe(shard: list[int], uses: WordUses) -> list[Row]:
        splits = np.array([findings[word].split for word in shard])
        wanted = [
            words is not None or w in leading or rows[w]["verdict"] in ("changed", "new", "gone")
            for w in shard
        ]
        return evidence.describe(uses, splits, np.array(wanted))

    found_evidence = map_words(describe, targets, described, workers, "Reading contexts")
    for word, more in zip(described.tolist(), found_evidence, strict=True):
        rows[word] |= more
    for word, uses in zip(changed.tolist(), targets.each(changed, workers), strict=True):
        rows[word]["shifts"][:0] = _senses(uses, periods, senses)
    faults = {name: {"caution": fault} for name, fault in targets.faults.items()}
    empty: Row = {"gained": [], "lost": []}
    table = [empty | rows[word] | {"word": name} | faults.get(name, {}) for name, word in shown]
    return Changes(pl.DataFrame(table, _SCHEMA), summary)


def _chosen(corpus: Corpus, vectors: WordVectors, options: ChangeOptions) -> Ints:
    ids = _candidates(corpus, vectors, options.punctuation)
    if options.no_names:
        ids = ids[~are_names(corpus)[ids]]
    if options.min_count:
        ids = ids[corpus.vocabulary.counts[ids] >= options.min_count]
        if not len(ids):
            raise OptionError(f"No word has {options.min_count:,} uses. Lower --min-count.")
    return ids


def _candidates(corpus: Corpus, vectors: WordVectors, punctuation: bool) -> Ints:
    vocabulary = corpus.vocabulary
    ids = vocabulary.ids(vectors.space.vocabulary.words)
    marks = ~vocabulary.is_word & (vocabulary.counts >= vectors.options["min_count"]) & punctuation
    return np.union1d(ids[ids >= 0], np.flatnonzero(marks))


def _row(finding: Finding, ratio: float, periods: Periods, options: ChangeOptions) -> Row:
    row: Row = {"score": None, "verdict": finding.reason, "shifts": []}
    row["count"] = int(finding.cell_counts.sum())
    if finding.effect:
        row |= {name: round(value, 6) for name, value in finding.effect._asdict().items()}
        if not periods.is_testable:
            row |= {"low": None, "high": None}
    if finding.outcome and finding.q is not None:
        row |= {"p": finding.outcome.p, "q": finding.q, "verdict": "stable"}
        if finding.q < FALSE_DISCOVERIES:
            row["verdict"] = "changed" if row["score"] >= options.least_effect else "slight"
    if finding.split is not None:
        row["frequency_ratio"] = None if math.isinf(ratio) else round(ratio, 6)
        if row["verdict"] not in ("stable", "too-few"):
            row["when"] = periods.names[finding.split]
    return row


def _rank(row: Row, options: ChangeOptions) -> tuple[float, ...]:
    """Another measure is asked for to rank by, so it orders all the words that it scores."""
    score, is_usage = row.get("score"), options.measure == "usage"
    if score is not None and (row["verdict"] == "changed" or not is_usage):
        return 0, row["verdict"] != "changed", -score
    if row.get("frequency_q", 1) < FALSE_DISCOVERIES:
        return 1, row["frequency_p"]
    if score is not None:
        return 2, row.get("q", 2), row.get("p", 2), -score
    return 3, VERDICTS.index(row["verdict"]), -row["count"]


def _senses(uses: Matches, periods: Periods, inventory: SenseInventory) -> list[str]:
    corpus = uses.corpus
    if uses.type_id is not None:  # A word's senses are its own, whichever uses are asked about.
        if not corpus.vocabulary.is_word[uses.type_id]:
            return []
        uses = uses[periods.homes[uses.documents] >= 0].spread(_SENSE_USES)
    senses, cells = inventory.senses_of(uses) - 1, periods.cells[uses.documents]
    names = inventory.labels_of(uses, "sense ")
    if not inventory.names_of(uses):
        names = names[: senses.max() + 1]
    return sense_shifts(senses[cells >= 0], cells[cells >= 0], names, periods)


def _rescore(
    rows: list[Row],
    ids: Ints,
    vectors: WordVectors,
    periods: Periods,
    options: ChangeOptions,
    workers: Workers,
) -> None:
    scores, is_word = np.full(len(ids), np.nan), ids < len(periods.corpus.vocabulary)
    if is_word.any():
        scores[is_word] = _other_scores(vectors, periods, ids[is_word], options, workers)
    if not is_word.all():
        warn(f"--measure {options.measure} scores only single words. The test is of all.")
    for row, score in zip(rows, scores.tolist(), strict=True):
        is_scored = row["score"] is not None and not np.isnan(score)
        row |= {"score": round(score, 6) if is_scored else None, "low": None, "high": None}


def _other_scores(
    vectors: WordVectors,
    periods: Periods,
    ids: Ints,
    options: ChangeOptions,
    workers: Workers,
) -> Floats:

    words = np.union1d(_candidates(periods.corpus, vectors, options.punctuation), ids)
    space, least = vectors.space, vectors.options["min_count"]
    if options.measure == "procrustes":
        windows = factorised_windows(periods, space, words, least, options.seed, workers)
    else:
        windows = projected_windows(periods, space, words, least, workers)
    return score_words(windows, np.searchsorted(words, ids), options, workers)
