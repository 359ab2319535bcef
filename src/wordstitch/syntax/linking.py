"""From parsers to the links of some sentences of the corpus."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from wordstitch.arrays import Bools
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.syntax.dependencies import dependency_links
from wordstitch.syntax.links import Links
from wordstitch.syntax.parse import Parse, Parser


def corpus_links(
    parsers: Sequence[Parser],
    sentences: Subcorpus,
    vocabulary: Vocabulary,
    known: Sequence[str] | None = None,
) -> Links:
    """The links between words, by their places. A sentence takes those of its first parser.

    `known` are the relations that a model has, which decides what rare prepositions are called.
    """
    pieces: list[Links] = []
    is_left: Bools = np.ones(len(sentences.starts), bool)
    for parser in parsers:
        parse = parser.parse_corpus(sentences)
        links = links_of(parse, vocabulary, known)
        if pieces:
            links = links.keeping(np.repeat(is_left, sentences.lengths)[links.owners])
        pieces.append(links)
        is_left &= ~parse.are_parsed()
    return reduce(Links.joined, pieces)


def links_of(parse: Parse, vocabulary: Vocabulary, known: Sequence[str] | None = None) -> Links:
    """Named by relation; or, where arcs have no labels, by side and by the tag at the other end.

    A learned grammar knows which words belong together better than which of them governs.
    """
    if parse.relations is not None:
        return dependency_links(parse, vocabulary, known)
    names, tags = ["left", "right"], np.zeros(len(parse.types), np.int32)
    if parse.tags is not None:
        names = [f"{side}:{tag}" for side in names for tag in parse.tags.names]
        tags = parse.tags.ids.astype(np.int32)
    dependents, heads = parse.arcs()
    is_word = vocabulary.is_word[parse.types]
    are_words = is_word[dependents] & is_word[heads]
    dependents, heads = dependents[are_words], heads[are_words]
    lefts, rights = np.minimum(dependents, heads), np.maximum(dependents, heads)
    return Links.both_ways(names, (lefts, len(names) // 2 + tags[rights]), (rights, tags[lefts]))
