"""`Parse`, what any parser says of some sentences, and the parsers that need no learning."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.layers import Layer
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.text.passage import NO_HEAD, Break
lazy from wordstitch.text.tokens import Tokens


@dataclass(frozen=True)
class Parse:
    """Sentences laid end to end.

    Attributes:
        types: (n_tokens,) ids in the corpus's vocabulary, or -1.
        bounds: (n_sentences + 1,).
        heads: (n_tokens,) the offset to each token's head: 0 at a root, `NO_HEAD` if unknown.
        tags: Parts of speech or induced classes, if the parser has any.
        relations: The label of the arc to each token's head, if the parser has any.
        costs: (n_sentences,) bits, if the parser has a probability model.
    """

    types: Ints
    bounds: Ints
    heads: Ints
    tags: Layer | None = None
    relations: Layer | None = None
    costs: Floats | None = None

    def is_attached(self) -> Bools:
        """(n_tokens,) whether each has a head or is a root; where arcs have labels, with one."""
        return (self.heads != NO_HEAD) & (self.relations is None or self.relations.ids >= 0)

    def arcs(self) -> tuple[Ints, Ints]:
        """(n_arcs,) the places of the dependents, in order, and (n_arcs,) those of their heads."""
        dependents = np.flatnonzero(self.is_attached() & (self.heads != 0))
        return dependents, dependents + self.heads[dependents]

    def are_parsed(self) -> Bools:
        """(n_sentences,) whether each has an arc, or is a root alone."""
        is_attached, firsts = self.is_attached(), self.bounds[:-1]
        has_arcs = np.logical_or.reduceat(is_attached & (self.heads != 0), firsts)
        return has_arcs | ((np.diff(self.bounds) == 1) & is_attached[firsts])


class Parser(Protocol):
    """Sentences in; tags, heads and relations out."""

    name: str
    """How reports call it. Models store this."""

    def parse(self, tokens: Tokens) -> Parse:
        """New text."""

    def parse_corpus(self, sentences: Subcorpus) -> Parse:
        """Sentences of the model's corpus, a range each. These are stored, so no kernel runs."""


class GivenParser:
    """The annotation that came with the text: from CoNLL-U, or from spaCy under `--parser`."""

    name = "dependencies"

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def parse(self, tokens: Tokens) -> Parse:
        """The heads, tags and relations that the tokens were read with."""
        types = self._corpus.vocabulary.ids(tokens.types)[tokens.ids]
        heads = np.full(len(types), NO_HEAD) if tokens.heads is None else tokens.heads
        tags, relations = (
            Layer.of_labels(tokens.labels.get(name, [None] * len(types)))
            for name in ("tags", "relations")
        )
        return Parse(types, tokens.bounds(Break.SENTENCE), heads, tags, relations)

    def parse_corpus(self, sentences: Subcorpus) -> Parse:
        """The stored annotation; every head is `NO_HEAD` if the corpus has no relations."""
        corpus, layers = self._corpus, self._corpus.layers
        heads = np.full(len(sentences), NO_HEAD, np.int32)
        if corpus.heads is not None and "relation" in layers:
            heads = sentences.take(corpus.heads)
        tags, relations = (
            layers[n].of(sentences) if n in layers else None for n in ("tag", "relation")
        )
        return Parse(sentences.take(corpus.tokens), sentences.bounds, heads, tags, relations)


class AdjacentParser:
    """Stands in where there is no grammar: each token hangs from the next."""

    name = "adjacent words"

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def parse(self, tokens: Tokens) -> Parse:
        """A chain for each sentence of new text, rooted at its last token."""
        types = self._corpus.vocabulary.ids(tokens.types)[tokens.ids]
        return _chained(types, tokens.bounds(Break.SENTENCE))

    def parse_corpus(self, sentences: Subcorpus) -> Parse:
        """The same chains for sentences of the corpus."""
        return _chained(sentences.take(self._corpus.tokens), sentences.bounds)


class RetaggedParser:
    """The arcs of one parser with the tags of another, for a model that was taught only tags."""

    def __init__(self, linker: Parser, tagger: Parser) -> None:
        self.name = f"{linker.name} with taught tags"
        self._linker, self._tagger = linker, tagger

    def parse(self, tokens: Tokens) -> Parse:
        return replace(self._linker.parse(tokens), tags=self._tagger.parse(tokens).tags)

    def parse_corpus(self, sentences: Subcorpus) -> Parse:
        tags = self._tagger.parse_corpus(sentences).tags
        return replace(self._linker.parse_corpus(sentences), tags=tags)


def _chained(types: Ints, bounds: Ints) -> Parse:
    heads = np.ones(len(types), np.int32)
    heads[bounds[1:] - 1] = 0
    return Parse(types, bounds, heads)
