"""What a reader needs to judge a change: the contexts that came and went, and who supplies them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.change.batch import WordUses
from wordstitch.corpus.periods import Periods
from wordstitch.corpus.units import DATE_FIELDS
from wordstitch.numeric.ragged import bounds_of, count_distinct, runs
from wordstitch.query.collocation import WINDOW, Collocates, weighted_pmi

_SAMPLE = 400  # Uses whose collocates are counted.
_SOURCE_SAMPLE = 2000  # Uses whose sources are checked.
_SHOWN = 5  # Contexts in a list.
_LEAST_RATIO = 2  # How many times commoner than elsewhere a context, or a source, must be.
_COMMON_RATE = 0.002  # Words more frequent than this say little.
_MOST_OF_USES = 0.5  # A source with more than this share of the uses earns a caution.
_PASSAGE_WINDOW = 6  # Tokens on each side that two uses must share.
_HASHING = np.random.default_rng(0).integers(1 << 62, size=2 * _PASSAGE_WINDOW)
_WORD_HASH = 0x5851F42D4C957F2D  # Keeps one word's passages from another's.
_LEAST_SHARED, _SHARED_SHARE = 4, 0.25  # So many such uses earn one too.


@dataclass(frozen=True)
class Evidence:
    """Finds the collocates and the sources of words' uses in some periods, for many at once."""

    periods: Periods
    _values: dict[tuple[str, int], object] = field(default_factory=dict)

    def describe(self, uses: WordUses, splits: Ints, has_contexts: Bools) -> list[dict[str, Any]]:
        """Each word's `caution`, and if it `has_contexts` those `gained` and `lost` at its split.

        `splits` and `has_contexts` are (n_words,).
        """
        periods = self.periods
        sides = np.array([periods.side(split) for split in splits.tolist()])
        homes = periods.homes[uses.documents]
        is_later = sides[uses.owners, homes]
        names = [periods.names[split] for split in splits.tolist()]
        sources, passages, collocates = [], [], []
        for later, word, grouped in (True, "after", "in"), (False, "before", "outside"):
            places = [f"{grouped} {name}" if periods.field else word for name in names]
            own = uses.at(np.flatnonzero((homes >= 0) & (is_later == later)))
            sources.append(self._sources_of(own.spread(_SOURCE_SAMPLE), sides == later, places))
            sample = own.spread(_SAMPLE)
            around = sample.around(_PASSAGE_WINDOW)
            passages.append(_shared_passages(sample, around, places))
            windows = around[:, _PASSAGE_WINDOW - WINDOW : _PASSAGE_WINDOW + WINDOW]
            collocates.append(self._counted(sample, windows, has_contexts[sample.owners]))
        after, before = collocates
        gained, lost = self.marks(after, before, len(uses)), self.marks(before, after, len(uses))
        cautions = ("; ".join(filter(None, own)) for own in zip(*sources, *passages, strict=True))
        return [
            {"caution": caution or None, "gained": gained[at], "lost": lost[at]}
            for at, caution in enumerate(cautions)
        ]

    def collocates(self, uses: WordUses) -> Collocates:
        """The words near a sample of each word's uses, each counted once a unit.

        Type `t` near word `i` has the id `i * n_types + t`.
        """
        sample = uses.spread(_SAMPLE)
        return self._counted(sample, sample.around(WINDOW), slice(None))

    def marks(self, seen: Collocates, other: Collocates, n_words: int) -> list[list[str]]:
        """For each word, the contexts typical of it in `seen`, and much rarer in `other`."""
        corpus = self.periods.corpus
        vocabulary, repeated = corpus.vocabulary, np.flatnonzero(seen.counts > 1)
        owners, types = np.divmod(seen.words[repeated], len(vocabulary))

        def shares_in(found: Collocates, counts: Ints) -> Floats:
            edges = found.words.searchsorted(np.arange(n_words + 1) * len(vocabulary))
            totals = np.diff(bounds_of(found.counts)[edges])
            return counts / totals.clip(1)[owners]

        shares = shares_in(seen, seen.counts[repeated])
        elsewhere = shares_in(other, other.counts_of(seen.words[repeated]))
        expected = vocabulary.counts[types] / len(corpus.tokens)
        scores = weighted_pmi(shares - elsewhere, shares, expected) / (1 + expected / _COMMON_RATE)
        best = np.flatnonzero((scores > 0) & (shares > _LEAST_RATIO * elsewhere))
        best = best[np.lexsort((-scores[best], owners[best]))]
        best = best[np.arange(len(best)) - np.searchsorted(owners[best], owners[best]) < _SHOWN]
        marks: list[list[str]] = [[] for _ in range(n_words)]
        for owner, word in zip(
            owners[best].tolist(), vocabulary.words.gather(types[best]), strict=True
        ):
            marks[owner].append(word)
        return marks

    def _counted(self, uses: WordUses, windows: Ints, chosen: Bools | slice) -> Collocates:
        """The `collocates` of the chosen uses, from the (n_uses, width) types around all."""
        corpus, windows = self.periods.corpus, windows[chosen]
        is_other = windows != corpus.tokens[uses.matches.starts[chosen], None]
        is_counted = (windows >= 0) & is_other & corpus.vocabulary.is_word.take(windows)
        firsts = (uses.owners[chosen, None] * len(corpus.vocabulary)).astype(np.int32)
        units = self.periods.units[uses.documents[chosen]]
        return Collocates.count(np.where(is_counted, windows + firsts, -1), units)

    def _sources_of(self, uses: WordUses, sides: Bools, places: list[str]) -> list[str | None]:
        """Names a document, or a value of a field, that supplies most of a word's uses on one side.

        Args:
            uses: Those on that side, in order.
            sides: (n_words, n_periods) mask of its periods.
            places: What each word's message calls it.
        """
        found: list[str | None] = [None] * len(uses)
        if not len(documents := uses.documents):
            return found
        # A value that holds most places also holds the middle one.
        middles = (uses.bounds[:-1] + uses.sizes // 2).clip(max=len(documents) - 1)
        ids = self.periods.corpus.fields.citing["id"]
        shares = uses.shares(documents == documents[middles][uses.owners])
        is_open = uses.sizes > 1
        for at in np.flatnonzero(is_open & (shares > _MOST_OF_USES)).tolist():
            source = ids[int(documents[middles[at]])]
            found[at] = f"document {source} has {shares[at]:.0%} of the uses {places[at]}"
            is_open[at] = False
        for name, (codes, tokens) in self._sources.items():
            values = np.sort(uses.owners << 32 | codes[documents])
            shares = uses.shares(values == values[middles][uses.owners])
            for at in np.flatnonzero(is_open & (shares > _MOST_OF_USES)).tolist():
                code, side = int(values[middles[at]]) & 0xFFFFFFFF, sides[at]
                of_text = _row_total(tokens, code, side) / (self.periods.home_sizes @ side)
                if code and shares[at] > _LEAST_RATIO * of_text:
                    source = f"{name} {self._value(name, code)}"
                    found[at] = f"{source} has {shares[at]:.0%} of the uses {places[at]}"
                    is_open[at] = False
        return found

    def _value(self, name: str, code: int) -> object:
        if (name, code) not in self._values:
            fields = self.periods.corpus.fields
            self._values[name, code] = fields.value(
                name, int(np.argmax(fields.codes(name) == code))
            )
        return self._values[name, code]

    @cached_property
    def _sources(self) -> dict[str, tuple[Ints, csr_array]]:
        """For each field that may name a speaker: a code per document, 0 for none, and the tokens
        of each code in each period."""
        periods, sources = self.periods, {}
        used = np.flatnonzero(periods.homes >= 0)
        fields = periods.corpus.fields
        for name in fields.names:
            if periods.unit not in (None, name) or name in ("id", periods.field, *DATE_FIELDS):
                continue
            codes = fields.codes(name)
            if 1 < len(np.unique(codes)) < len(codes):
                cells = periods.lengths[used], (codes[used], periods.homes[used])
                sources[name] = codes, csr_array(cells, (codes.max() + 1, len(periods)))
        return sources


def _shared_passages(uses: WordUses, around: Ints, places: list[str]) -> list[str | None]:
    """Says so if many of a word's uses stand in the same words as a use in another document."""
    found: list[str | None] = [None] * len(uses)
    whole = np.flatnonzero(np.count_nonzero(around >= 0, axis=1) >= 1.5 * _PASSAGE_WINDOW)
    passages = (around @ _HASHING + uses.owners * _WORD_HASH)[whole]
    order = np.argsort(passages)
    starts, lengths = runs(passages[order])
    documents, owners = uses.documents[whole[order]], uses.owners[whole[order]]
    is_shared = np.minimum.reduceat(documents, starts) != np.maximum.reduceat(documents, starts)
    is_shared = np.repeat(is_shared, lengths)
    shared = np.bincount(owners[is_shared], minlength=len(uses))
    pairs, _ = count_distinct((owners << 32 | documents)[is_shared])
    sharing = np.bincount(pairs >> 32, minlength=len(uses))
    for at in np.flatnonzero(shared >= np.maximum(_LEAST_SHARED, _SHARED_SHARE * uses.sizes)):
        share = f"{shared[at] / uses.sizes[at]:.0%} of the uses {places[at]}"
        found[at] = f"passages that {sharing[at]:,} documents share have {share}"
    return found


def _row_total(table: csr_array, row: int, columns: Bools) -> int:
    cells = slice(table.indptr[row], table.indptr[row + 1])
    return table.data[cells] @ columns[table.indices[cells]]
