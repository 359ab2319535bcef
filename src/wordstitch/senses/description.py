"""What a dictionary entry says of a sense: its cue words, and its attributes by connector."""

from typing import NamedTuple

import numpy as np
import polars as pl

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.numeric.ragged import ranges
from wordstitch.query.collocation import Collocates, strongest, weighted_pmi
from wordstitch.query.matches import Matches
from wordstitch.syntax.parse import Parser

_CUES = 10  # Shown for each sense.
_LONGEST_LINK = 10  # In tokens.


class UseLinks(NamedTuple):
    """An entry per link: which use has it, to which word id, and on which side.

    `kinds` tells apart links that fill different places on one side, such as a head and a modifier.
    """

    uses: Ints
    words: Ints
    is_right: Bools
    kinds: Ints


class _Alternatives(NamedTuple):
    place: tuple[bool, int]
    uses: set[int]
    names: list[str]

    def admits(self, place: tuple[bool, int], uses: list[int]) -> bool:
        return place == self.place and self.uses.isdisjoint(uses)


def cue_words(around: Ints, others: Ints, places: Ints, vocabulary: Vocabulary) -> list[str]:
    """Words much commoner in the windows `around` than in `others` and in the corpus at large.

    A word counts once for each of `places`, so that one repetitive passage supplies no cue.

    Args:
        around, others: (n_uses, width) and (n_other_uses, width) word ids, or -1.
        places: (n_uses,) such as each use's paragraph.
    """
    seen, elsewhere = Collocates.count(around, places), Collocates.count(others)
    rates = vocabulary.counts[seen.words] / vocabulary.counts.sum()
    rates = np.maximum(rates, elsewhere.shares_of(seen.words))
    best = _strongest(seen.counts, rates * seen.counts.sum(), _CUES)
    return vocabulary.words.gather(seen.words[best]).to_list()


def links_at(parser: Parser, matches: Matches, kinds: Ints) -> UseLinks:
    """The short links that leave some matches, which are in order.

    `kinds` is (n_tags + 1,): it groups the tags, and lastly no tag.
    """
    corpus = matches.corpus
    sentences = Subcorpus.of_units(
        corpus.sentences, np.unique(corpus.containing("sentences", matches.starts))
    )
    parse, uses = parser.parse_corpus(sentences), np.full(len(sentences), -1)
    numbers, positions = ranges(matches.starts, matches.stops)
    uses[sentences.locate(positions)] = numbers
    dependents, heads = parse.arcs()
    owners, others = np.append(dependents, heads), np.append(heads, dependents)
    is_kept = (uses[owners] >= 0) & (uses[owners] != uses[others])
    is_kept &= np.abs(others - owners) <= _LONGEST_LINK
    owners, others = owners[is_kept], others[is_kept]
    tags = np.full(len(others), -1) if parse.tags is None else parse.tags.ids[others]
    return UseLinks(uses[owners], parse.types[others], others > owners, kinds[tags])


_CANDIDATES = 40  # The strongest connectors, from which attribute sets are made.
_SETS, _SET_SIZE = 4, 5  # The most sets that are shown, and words in each.


def attribute_sets(links: UseLinks, vocabulary: Vocabulary) -> list[str]:
    """The words linked to a sense far more often than chance, as `floats+ or drifts+`.

    The words of one set take the same kind of link, and no use has two of them.
    """
    table = pl.DataFrame(links._asdict()).filter(vocabulary.is_word[links.words])
    connectors = (
        table.group_by("words", "is_right")
        .agg(pl.col("uses").unique(), pl.col("kinds").mode().min())
        .sort("words", "is_right")
    )
    rates = vocabulary.counts[connectors["words"].to_numpy()] / vocabulary.counts.sum()
    counts = connectors["uses"].list.len().to_numpy()
    best = _strongest(counts, rates * len(table) / 2, _CANDIDATES)
    sets: list[_Alternatives] = []
    for word, is_right, uses, kind in connectors[best].iter_rows():
        place, name = (is_right, kind), vocabulary.words[word] + "-+"[is_right]
        home = next((each for each in sets if each.admits(place, uses)), None)
        if home is None:
            sets.append(_Alternatives(place, set(uses), [name]))
        elif len(home.names) < _SET_SIZE:
            home.uses.update(uses)
            home.names.append(name)
    sets.sort(key=lambda each: len(each.names) == 1)
    return [" or ".join(each.names) for each in sets[:_SETS]]


_LEAST_LIFT = 3  # This many times its expected count puts a word far above chance.


def _strongest(counts: Ints, expected: Floats, top: int) -> Ints:
    """By local MI, among the words far above chance if there are any."""
    scores = weighted_pmi(counts * (counts > 1), counts, expected)
    clear = np.where(counts >= _LEAST_LIFT * expected, scores, 0)
    return strongest(clear if clear.any() else scores, top)
