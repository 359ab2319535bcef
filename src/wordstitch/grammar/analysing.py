"""Tagging, linking and costing new sentences with a stored grammar."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from wordstitch.arrays import Bools, Bytes, Floats, Ints
from wordstitch.corpus.layers import Layer
from wordstitch.grammar.dmv import DMV, dependents_on
from wordstitch.grammar.grammar import Grammar
from wordstitch.grammar.hmm import HMM
from wordstitch.grammar.linkers import link, stored_linker
from wordstitch.grammar.links import ending_keys
from wordstitch.grammar.options import Membership
from wordstitch.grammar.sentences import CAPITAL, SMALL, Sentences, cases_of
from wordstitch.store.records import read_record
from wordstitch.syntax.eisner import LEFT, RIGHT
from wordstitch.syntax.parse import Parse
from wordstitch.text.affixes import incidence, spelling_features
from wordstitch.text.tokenizer import are_words

_GUESSES = 12  # The subclasses that an unseen word may have.
_MODEL_WORDS = 50_000  # An even sample of at most this many types tells what a spelling suggests.


class Analyser:
    """A stored grammar at work: its HMM tags, its linker links, and its DMV costs."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._vocabulary = grammar, grammar.corpus.vocabulary
        self._types, self._class_of = grammar.part.array("types"), grammar.part.array("class_of")
        self._rows = np.append(self._vocabulary.renumbering(self._types), np.int32(-1))
        self._hmm = read_record(HMM, grammar.part, "tagger_")
        self._linker = stored_linker(grammar.part)
        self._dmv = read_record(DMV, grammar.part, "valence_")

    def analyse(
        self, words: pl.Series, capitals: Bytes, bounds: Ints, membership: Membership = "likelihood"
    ) -> Parse:
        """The classes, heads and costs of sentences, none of which is empty.

        Args:
            words: (n_tokens,) normalised.
            capitals: (n_tokens,) not 0 where a token has a capital.
            bounds: (n_sentences + 1,).
            membership: How the cost of a word in its class is measured.
        """
        ids, names = self._vocabulary.ids(words), self._grammar.layer.names
        if not len(ids):
            return Parse(ids, bounds, ids, Layer(ids, names), costs=np.zeros(0))
        is_word = are_words(words).to_numpy()
        text = Sentences(self._rows[ids], cases_of(capitals, bounds), is_word, bounds)
        tags = self._tag(text, words)
        classes, heads = self._class_of[tags], link(text, tags, ending_keys(words), self._linker)
        if membership == "likelihood":
            bits = self._membership_bits(text, tags)
        else:
            bits = self._grammar.spaces.membership_bits(membership, ids, classes) * is_word
        bits += self._disjunct_bits(text, tags, heads)
        costs = np.add.reduceat(bits, bounds[:-1])
        return Parse(ids, bounds, heads, Layer(classes, names), costs=costs)

    def predict_classes(self, words: pl.Series, capitals: Bytes, bounds: Ints) -> Ints:
        """Return (n_tokens,) the classes that `analyse` gives, without linking the tokens."""
        rows, is_word = self._rows[self._vocabulary.ids(words)], are_words(words).to_numpy()
        text = Sentences(rows, cases_of(capitals, bounds), is_word, bounds)
        return self._class_of[self._tag(text, words)]

    def _tag(self, text: Sentences, words: pl.Series) -> Ints:
        members = np.full((len(text), _GUESSES), -1, np.int16)
        shares = np.zeros(members.shape, np.float32)
        known = slice(self._hmm.members.shape[1])
        members[:, known] = self._hmm.members[text.ids]
        shares[:, known] = self._hmm.shares[text.ids]
        if len(unseen := np.flatnonzero(text.ids < 0)):
            odds = self._guess(words.gather(unseen), text.cases[unseen] == CAPITAL)
            best = np.argsort(-odds, axis=1, kind="stable")[:, :_GUESSES]
            members[unseen], shares[unseen] = -1, 0
            members[unseen, : best.shape[1]] = best
            shares[unseen, : best.shape[1]] = np.take_along_axis(odds, best, axis=1)
        hmm = self._hmm._replace(members=members, shares=shares)
        return hmm.tag(replace(text, ids=np.arange(len(text))))

    def _guess(self, words: pl.Series, is_capitalised: Bools) -> Floats:
        """The odds of each subclass, from the rare words that are spelled like each word."""
        features, subclasses = self._rare_words
        asked = spelling_features(words, is_capitalised)
        needed = asked["ngram"].unique().sort()
        votes = (incidence(features, needed, subclasses.shape[0]).T @ subclasses).toarray()
        odds = incidence(asked, needed, len(words)) @ (votes / (votes.sum(axis=1)[:, None] + 2))
        return odds**2 + 1e-9

    @cached_property
    def _rare_words(self) -> tuple[pl.DataFrame, csr_array]:
        rows = np.arange(len(self._types))[:: len(self._types) // _MODEL_WORDS + 1]
        tags, casing = self._hmm.members[rows, 0], self._hmm.casing
        words = self._vocabulary.words.gather(self._types[rows])
        features = spelling_features(words, (casing[CAPITAL] > casing[SMALL])[tags])
        cells = np.arange(len(rows)), tags
        return features, csr_array((np.ones(len(rows)), cells), (len(rows), len(self._class_of)))

    @cached_property
    def _uses(self) -> tuple[Floats, Floats]:
        """How often each type, and all types, are used in each of their subclasses."""
        uses = self._hmm.shares * self._vocabulary.counts[self._types, None]
        members = self._hmm.members.clip(0).ravel()
        return uses, np.bincount(members, uses.ravel(), len(self._class_of)) + 1.0

    def _membership_bits(self, text: Sentences, tags: Ints) -> Floats:
        """-log2 p(word | subclass), with an unseen word as half a use."""
        uses, totals = self._uses
        own = (uses[text.ids] * (self._hmm.members[text.ids] == tags[:, None])).sum(axis=1)
        return np.log2(totals[tags] / np.where(text.ids < 0, 0.5, own))

    def _disjunct_bits(self, text: Sentences, tags: Ints, heads: Ints) -> Floats:
        """-log2 p of each word's subclass given its head's, and of where its dependents stop."""
        dmv, totals = self._dmv, self._uses[1]
        sides, parents = np.where(heads < 0, RIGHT, LEFT), np.arange(len(text)) + heads
        odds = np.where(heads == 0, dmv.root[tags], dmv.attach[sides, tags[parents], tags])
        bits = -np.log2(odds)
        for side in (LEFT, RIGHT):
            taken = dependents_on(side, text, heads)
            first, later = dmv.stop[side, tags].T
            some = np.log2((1 - first) * later) + (taken - 1) * np.log2(1 - later)
            bits -= np.where(taken > 0, some, np.log2(first))
        return np.where(text.is_word, bits, np.log2(totals.sum() / totals[tags]))
