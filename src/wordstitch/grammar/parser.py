"""The learned grammar as a `Parser`."""

from functools import cached_property

import numpy as np

from wordstitch.corpus.layers import Layer
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.grammar.grammar import Grammar
from wordstitch.grammar.options import Membership
from wordstitch.syntax.parse import AdjacentParser, GivenParser, Parse, Parser, RetaggedParser
from wordstitch.text.passage import NO_HEAD, Break
lazy from wordstitch.corpus.corpus import Corpus
lazy from wordstitch.grammar.analysing import Analyser
lazy from wordstitch.syntax.taught.parser import TaughtParser
lazy from wordstitch.text.tokens import Tokens


class InducedParser:
    """Its tags are the classes, and its arcs have no labels."""

    name = "the learned grammar"

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar

    def parse(self, tokens: Tokens, membership: Membership = "likelihood") -> Parse:
        """Tag and link new text. Each sentence gets a cost in bits."""
        words, bounds = tokens.types.gather(tokens.ids), tokens.bounds(Break.SENTENCE)
        return self._analyser.analyse(words, tokens.capitals, bounds, membership)

    def parse_corpus(self, sentences: Subcorpus) -> Parse:
        """A sentence outside the sample that the grammar learned from has no tags and no heads."""
        grammar = self.grammar
        starts, lengths = sentences.starts, sentences.lengths
        firsts, lasts = (grammar.sample.locate(ends) for ends in (starts, starts + lengths - 1))
        firsts[lasts < 0] = -1
        offsets = np.where(firsts < 0, -len(sentences), firsts - sentences.bounds[:-1])
        places = np.maximum(offsets.repeat(lengths) + np.arange(len(sentences)), -1)
        heads = np.where(places < 0, NO_HEAD, grammar.heads[places])
        tags = Layer(np.where(places < 0, -1, grammar.classes[places]), grammar.layer.names)
        return Parse(sentences.take(grammar.corpus.tokens), sentences.bounds, heads, tags)

    @cached_property
    def _analyser(self) -> Analyser:

        return Analyser(self.grammar)


def unlabelled_parser(corpus: Corpus, grammar: Grammar | None) -> Parser:
    """The learned grammar's parser; with no grammar, one that links adjacent words."""
    return InducedParser(grammar) if grammar else AdjacentParser(corpus)


def parsers_of(
    corpus: Corpus, grammar: Grammar | None, taught: TaughtParser | None = None
) -> list[Parser]:
    """The parsers of a model, best first. The last can link any sentence of the sample."""
    last = unlabelled_parser(corpus, grammar)
    if taught:
        last = taught if taught.taught.has_trees else RetaggedParser(last, taught)
    return [GivenParser(corpus), last]
