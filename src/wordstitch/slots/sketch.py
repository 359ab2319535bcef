"""Word sketches: a query's collocates by relation (Kilgarriff et al. 2004), and their lines."""

from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.corpus.periods import LEAST_DOCUMENTS, Periods
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.corpus.units import unit_codes
from wordstitch.errors import inform, warn
from wordstitch.grammar.labels import sketch_labels
from wordstitch.numeric.ragged import ranges
from wordstitch.options import require_count, require_range
from wordstitch.parallel.workers import even_slices
from wordstitch.query.collocation import log_dice
from wordstitch.query.matches import Matches
from wordstitch.query.word_list import type_counts
from wordstitch.slots.contrast import conservative_log_ratios
from wordstitch.slots.slot_model import SlotModel
from wordstitch.syntax.linking import corpus_links

_DEFAULT_ROWS = 20
_LEAST_RELATIONS = 4  # The top rows are shared among this many relations, if the word has them.
_KEYS = ["relation", "word"]


class Side(NamedTuple):
    """The uses to sketch: all the matches of a query, or those `within` a subcorpus."""

    name: str
    matches: Matches
    within: Subcorpus | None = None


def sketch(
    slots: SlotModel,
    sides: list[Side],
    per_relation: int | None,
    top: int | None,
    contrast: Periods | None = None,
) -> pl.DataFrame:
    """Collocates by relation and logDice. Those of two sides run from the first's to the second's.

    With `contrast`, the rows are those with most evidence of a difference, in that order.
    It holds the compared documents and their sampling unit.
    """
    if per_relation is not None:
        require_count("per_relation", per_relation)
        require_range("per_relation", per_relation, 1)
    if top is None:
        top = 0 if per_relation else _DEFAULT_ROWS
    require_count("top", top)
    found = [None if contrast is None else _Links.of(slots, side) for side in sides]
    rows, *others = map(partial(_collocates, slots), sides, found, strict=True)
    order = pl.col("score")
    for other in others:
        second = other.rename(lambda name: name if name in _KEYS else f"other_{name}")
        rows = rows.join(second, _KEYS, "full", coalesce=True, maintain_order="left_right")
        rows = rows.with_columns(pl.col("count", "other_count").fill_null(0))
        order = order.fill_null(0) - pl.col("other_score").fill_null(0)
    if contrast is not None:
        linked_sides = [links for links in found if links]
        rows = rows.with_columns(difference=_differences(rows, linked_sides, contrast))
        rows = _most_different(rows, [len(links.uses) for links in linked_sides], per_relation, top)
    else:
        size = pl.sum_horizontal(pl.col("^.*count$")).sum().over("relation")
        rows = _strongest(rows.with_columns(size=size), per_relation, top)
        rows = rows.sort(-pl.col("size"), "relation", -order, "word").drop("size")
    rows = rows.with_columns(
        relation=slots.relations["relation"].gather(rows["relation"]),
        word=slots.corpus.vocabulary.words.gather(rows["word"]),
    )
    return rows.with_columns(sketch_labels(rows, slots.grammar))


def under_headings(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows of a sketch with those of one `label` together, in the order of a relation's."""
    order = pl.col("score").fill_null(0)
    if "other_score" in rows:
        order -= pl.col("other_score").fill_null(0)
    first = pl.col("index").min().over("label")
    return rows.with_row_index().sort(first, -order, maintain_order=True).drop("index")


class _Links(NamedTuple):
    """Some uses, and `document, relation, word` for each of their links."""

    uses: Matches
    rows: pl.DataFrame

    @classmethod
    def of(cls, slots: SlotModel, side: Side) -> _Links:
        uses = side.matches.within(side.within).within(slots.sample)
        owners, relations, partners = links_of(slots, uses)
        words = slots.corpus.tokens[partners].astype(np.int64)
        columns = {"document": uses.documents[owners], "relation": relations, "word": words}
        return cls(uses, pl.DataFrame(columns))


def _differences(rows: pl.DataFrame, links: list[_Links], periods: Periods) -> pl.Series:
    """Return the conservative log ratios, which are null if a side has too few units."""
    codes = unit_codes(periods.corpus, periods.unit)
    numbered = rows.select(_KEYS).with_row_index("cell")
    placed = [own.rows.join(numbered, _KEYS, maintain_order="left") for own in links]
    cells = [own["cell"].to_numpy() for own in placed]
    units = [codes[own["document"].to_numpy()] for own in placed]
    sizes = np.array([np.bincount(codes[own.uses.documents], None, len(codes)) for own in links])
    first_count, second_count = np.count_nonzero(sizes, axis=1)
    if min(first_count, second_count) < LEAST_DOCUMENTS:
        inform(
            f"Nothing was tested: a test needs uses in {periods.described(LEAST_DOCUMENTS)} on "
            f"each side, and there are {first_count:,} and {second_count:,}. Rows run by effect "
            "size."
        )
        return pl.repeat(None, len(rows), dtype=pl.Float64, eager=True)
    return pl.Series(conservative_log_ratios(cells, units, sizes, len(rows)).round(6))


def _collocates(slots: SlotModel, side: Side, links: _Links | None) -> pl.DataFrame:
    """`relation, word, count, score` with ids for names, in their order."""
    corpus, type_id = slots.corpus, side.matches.type_id
    frequencies = slots.part.array("frequencies")
    is_word = type_id is not None and len(side.matches) == corpus.vocabulary.counts[type_id]
    if type_id is not None and is_word and side.within is None and links is None:
        relations, words, counts = slots.collocates.row(type_id)
        rows = pl.DataFrame({"relation": relations, "word": words, "count": counts})
        own = frequencies[type_id]
    else:
        links = links or _Links.of(slots, side)
        rows = links.rows.group_by(_KEYS).agg(count=pl.len().cast(pl.Int64)).sort(_KEYS)
        own = len(links.uses)
        if side.within is not None:
            inside = np.flatnonzero(side.within.locate(slots.sample.starts) >= 0)
            frequencies = type_counts(corpus, slots.sample.select(inside))[0]
    if rows.is_empty():
        warn(f"{side.name} is linked to no word in the text that slots were learned from.")
    scores = log_dice(rows["count"].to_numpy(), own, frequencies[rows["word"].to_numpy()])
    rows = rows.insert_column(3, pl.Series("score", scores.round(6), pl.Float64))
    return rows.cast(dict.fromkeys(_KEYS, pl.Int64))


def _strongest(rows: pl.DataFrame, per_relation: int | None, top: int) -> pl.DataFrame:
    """The best rows of each word, without letting one relation crowd out the others."""
    if not top and not per_relation:
        return rows
    place = pl.min_horizontal(pl.col("^.*score$").rank("ordinal", descending=True))
    rows = rows.sort(place, maintain_order=True)
    within = pl.int_range(pl.len()).over("relation")
    if per_relation:
        return rows.filter(within < per_relation)[: top or None]
    return rows.sort(within >= -(-top // _LEAST_RELATIONS), maintain_order=True)[:top]


def _most_different(
    rows: pl.DataFrame, sizes: list[int], per_relation: int | None, top: int
) -> pl.DataFrame:
    """The two sides take turns to supply the rows, which then run from one's to the other's."""
    difference = pl.col("difference").fill_null(0)
    lean = pl.col("count") / max(sizes[0], 1) - pl.col("other_count") / max(sizes[1], 1)
    rows = rows.sort(-difference.abs(), -lean.abs(), *_KEYS)
    turn = pl.int_range(pl.len()).over(lean > 0)
    rows = rows.sort(difference == 0, turn, maintain_order=True)
    if per_relation:
        rows = rows.filter(pl.int_range(pl.len()).over("relation") < per_relation)
    return rows[: top or None].sort(-difference, -lean, *_KEYS)


_SENTENCES_AT_ONCE = 1 << 17  # Linked at once, which bounds the memory.


def links_of(slots: SlotModel, matches: Matches) -> tuple[Ints, Ints, Ints]:
    """Each link from a token of a match to a token outside it, in the order of the matches.

    Links are not stored: they are read again from the sentences that hold the matches.

    Returns:
        (n_links,) each: the number of the match, the relation's id, and the partner's position.
    """
    sample, names = slots.sample, slots.relations["relation"].to_list()
    numbers, ids = sample.holding(matches.starts), {name: at for at, name in enumerate(names)}
    found = [np.empty((3, 0), np.int64)]
    for at in even_slices(len(numbers), _SENTENCES_AT_ONCE):
        sentences = sample.select(numbers[at])
        links = corpus_links(slots.parsers, sentences, slots.corpus.vocabulary, names)
        places = sentences.locate(matches.starts)
        uses = np.flatnonzero(places >= 0)
        spans = places[uses], places[uses] + matches.lengths[uses]
        owners, entries = ranges(*(np.searchsorted(links.owners, ends) for ends in spans))
        partners = links.partners[entries]
        relations = np.array([ids.get(name, -1) for name in links.names], np.int64)
        relations = relations[links.relations[entries]]
        is_kept = ((partners < spans[0][owners]) | (partners >= spans[1][owners])) & (
            relations >= 0
        )
        found.append(np.array([uses[owners], relations, sentences.positions[partners]])[:, is_kept])
    uses, relations, partners = np.hstack(found)
    return uses, relations, partners


def linked(
    slots: SlotModel, matches: Matches, relation: str | None, partners: Matches | None
) -> Matches:
    """Each match, once for each of its links of that kind, as a sketch counts it."""
    wanted = None if relation is None else slots.relation(relation)
    if partners is not None:
        sentences = slots.sample.select(slots.sample.holding(partners.starts))
        matches = matches.within(sentences)
    uses, relations, positions = links_of(slots, matches)
    is_kept = np.ones(len(uses), bool) if wanted is None else relations == wanted
    if partners is not None:
        is_kept &= np.isin(positions, ranges(partners.starts, partners.stops)[1])
    return matches[uses[is_kept]]
