"""The slots part of a model, opened for queries."""

from functools import cached_property

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.subcorpus import Subcorpus, sample_sentences
from wordstitch.counts.pairs import TripleCounts
from wordstitch.errors import OptionError, UnknownWordError, suggestion, warn
from wordstitch.grammar.grammar import Grammar
from wordstitch.grammar.parser import parsers_of
from wordstitch.slots.gaps import GapPredictor
from wordstitch.slots.ngrams import Ngrams
from wordstitch.slots.predictor import Predictor
from wordstitch.slots.text import word_ids
from wordstitch.store.part import Part, PartKind
from wordstitch.syntax.dependencies import INVERSE, relation_name
from wordstitch.vectors.space import Space
from wordstitch.vectors.word_vectors import WordVectors
lazy from wordstitch.syntax.taught.parser import TaughtParser

SLOTS = PartKind("slots", 2, "Learn it again from running text, with slots among its --parts.")
_LISTED_PHRASES = 20  # Relations such as `pp:with` that an error lists.


class SlotModel:
    """Each piece is opened on first use."""

    def __init__(
        self,
        part: Part,
        corpus: Corpus,
        vectors: WordVectors,
        grammar: Grammar | None,
        taught: TaughtParser | None = None,
    ) -> None:
        self.part, self.corpus, self.vectors, self.grammar = part, corpus, vectors, grammar
        used = part.facts["links"], part.facts.get("other_links")
        self.parsers = [one for one in parsers_of(corpus, grammar, taught) if one.name in used]
        """Those that gave the links: one, or a given parse and then another for the rest."""

    @cached_property
    def relations(self) -> pl.DataFrame:
        """`relation, count`, commonest first. A relation's id is its row."""
        return self.part.table("relations")

    @cached_property
    def space(self) -> Space:
        """The syntactic space. Its words are those that can be predicted."""
        return Space.from_part(self.part)

    @cached_property
    def collocates(self) -> TripleCounts:
        """Types of the corpus, against the types that they are linked to."""
        return TripleCounts.from_part(self.part, "collocates_", len(self.corpus.vocabulary))

    @cached_property
    def by_links(self) -> Predictor:
        """The predictor whose contexts are a word's links."""
        return Predictor.from_part(self.part, "links_")

    @property
    def reads_sentences(self) -> bool:
        """Whether it has `by_sentence`. Version 1 of the part has `by_neighbours` instead."""
        return self.part.version >= 2

    @cached_property
    def by_sentence(self) -> GapPredictor:
        """The predictor that reads the whole sentence around a gap."""
        return GapPredictor.from_part(self.part, "gaps_")

    @cached_property
    def ngrams(self) -> Ngrams:
        """The corpus, as `by_sentence` searches it."""
        corpus = self.corpus
        return Ngrams(corpus, corpus.index, self.type_ids[:-1], len(self.space.vocabulary))

    @cached_property
    def by_neighbours(self) -> Predictor:
        """The predictor whose contexts are the three tokens on each side of a gap."""
        return Predictor.from_part(self.part, "neighbours_")

    @cached_property
    def sample(self) -> Subcorpus:
        """The sentences that were counted."""
        corpus, facts = self.corpus, self.part.facts
        if "sample_starts" in self.part:
            return Subcorpus.from_part(self.part, "sample_")
        if self.grammar:  # Release 0a1db14 stored only the grammar's, which is the same one.
            return self.grammar.sample
        sample = sample_sentences(corpus.sentences, facts["sample"], facts["seed"])
        if len(sample) < len(corpus.tokens):
            counts = np.bincount(sample.take(corpus.tokens), minlength=len(corpus.vocabulary))
            if not np.array_equal(counts, self.part.array("frequencies")):
                warn(
                    "This model does not hold its sample, and this numpy draws another, so lines "
                    "will not match a sketch's counts. Learn it again to store the sample."
                )
        return sample

    def context_ids(self, keys: list[str]) -> Ints:
        """The predictors' id of each normalised word, or the last id if the corpus lacks it."""
        return np.array([self._context_id(key) for key in keys], np.int64)

    def _context_id(self, key: str) -> int:
        if key in self._common_ids:
            return self._common_ids[key]
        found = self.corpus.vocabulary.find(key)
        return int(self.type_ids[-1 if found is None else found])

    @cached_property
    def _common_ids(self) -> dict[str, int]:
        words = self.corpus.vocabulary.words.gather(self.part.array("types"))
        return {word: number for number, word in enumerate(words.to_list())}

    @cached_property
    def _relation_ids(self) -> dict[str, int]:
        return {name.lower(): number for number, name in enumerate(self.relations["relation"])}

    @cached_property
    def type_ids(self) -> Ints:
        """The predictors' id for each type of the corpus, then one for all other words."""
        types = self.part.array("types")
        if np.bincount(types).max() > 1:
            raise self.part.damaged("types.npy")
        ids = word_ids(self.corpus.vocabulary, types)
        return np.append(ids, len(ids))

    def row(self, word: str) -> int:
        """The word's row in the syntactic space, or an error that says why it has none."""
        row = self.vectors.row(word)
        if row >= len(self.space.vocabulary):
            raise UnknownWordError(
                f"{word!r} is too rare: slots know the {len(self.space.vocabulary):,} commonest "
                "words. See its links with `sketch`."
            )
        return row

    def similar(self, word: str, top: int) -> pl.DataFrame:
        """The word's nearest neighbours in the syntactic space."""
        row = self.row(word)
        if not self.space.vectors[row].any():
            raise UnknownWordError(
                f"{word!r} has no syntactic vector: it shares no link with another word. "
                "Try --space main."
            )
        return self.space.nearest(self.space.vectors[row], top, exclude=[row])

    def relation(self, typed: str) -> int:
        """A relation's id, from its name in either label set."""
        key = relation_name(str(typed))
        if key not in self._relation_ids:
            key = relation_name(self.vectors.tokenizer.key(key))
        if key in self._relation_ids:
            return self._relation_ids[key]
        known = self.relations["relation"].to_list()
        hint = suggestion(key, known)
        if all(name.startswith(("left", "right")) for name in known):
            hint += (
                " Relations such as nsubj need CoNLL-U input or --parser, or `wordstitch teach`; "
                'else give `fill` a sentence with a gap, such as "the dog ___ the man".'
            )
        names = [name for name in known if not name.endswith(INVERSE)]
        plain = sorted(name for name in names if ":" not in name)
        others = [name for name in names if ":" in name]
        more = len(others) - _LISTED_PHRASES
        raise OptionError(
            f"This model has no relation {typed!r}.{hint} The model has: "
            + ", ".join(plain + others[:_LISTED_PHRASES])
            + (f" and {more:,} more like these, which `sketch` shows." if more > 0 else ".")
            + f" Add {INVERSE} to look from the dependent's side." * (len(names) < len(known))
        )
