"""The links of a whole sample, read a shard at a time and kept within the memory budget."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np

from wordstitch.arrays import Ints
from wordstitch.corpus.streaming import sample_shards
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.parallel.memory import Spool
from wordstitch.parallel.workers import Workers
from wordstitch.slots.contexts import LinkSlots
from wordstitch.syntax.dependencies import common_phrases, prepositions_of
from wordstitch.syntax.linking import corpus_links
from wordstitch.syntax.links import Links
from wordstitch.syntax.parse import Parser


def link_sample(
    parsers: Sequence[Parser],
    sample: Subcorpus,
    words: Ints,
    vocabulary: Vocabulary,
    workers: Workers,
) -> tuple[LinkSlots, Ints, dict[str, float]]:
    """The links that `corpus_links` gives the (n_tokens,) `words` of a sample.

    Returns:
        The links, with the commonest relation first; (n_relations,) how many each has; and for
        each parser that is used, the share of the tokens that it links.
    """
    shards = sample_shards(sample)
    shares, known = _survey(parsers, shards, vocabulary, workers)
    used = [parser for parser in parsers if parser.name in shares]

    def read(shard: Subcorpus) -> tuple[Links, Ints, Ints]:
        links = corpus_links(used, shard, vocabulary, known)
        ends = np.cumsum(np.bincount(links.owners, minlength=len(shard)))
        return links, ends, np.bincount(links.relations, minlength=len(links.names))

    numbers: dict[str, int] = {}
    counts: Counter[str] = Counter()
    starts = workers.memory.empty(len(sample) + 1, np.int64)
    relations, partners = (Spool(workers.memory, np.int32, 2 * len(sample)) for _ in range(2))
    first = starts[0] = 0
    for links, ends, uses in workers.stream(read, shards, "Linking slots"):
        own = np.array([numbers.setdefault(name, len(numbers)) for name in links.names], np.int32)
        counts.update(dict(zip(links.names, uses.tolist(), strict=True)))
        relations.append(own.take(links.relations))
        partners.append(words[first:].take(links.partners))
        np.add(ends, starts[first], out=starts[first + 1 :][: len(ends)])
        first += len(ends)
    names = sorted(+counts, key=lambda name: (-counts[name], name))
    ranks = np.zeros(len(numbers), np.int32)
    ranks[[numbers[name] for name in names]] = range(len(names))
    found = LinkSlots(words, names, starts, relations.finish(), partners.finish())
    for at in found.shards():
        entries = found.relations[starts[at.start] : starts[at.stop]]
        entries[:] = ranks.take(entries)
    return found, np.array([counts[name] for name in names], np.int64), shares


def _survey(
    parsers: Sequence[Parser], shards: Sequence[Subcorpus], vocabulary: Vocabulary, workers: Workers
) -> tuple[dict[str, float], list[str]]:
    """The parsers' shares, and the prepositions that get a relation of their own."""
    tokens, prepositions = Counter[str](), np.zeros((len(parsers), len(vocabulary)), np.int64)
    for linked, markers in workers.stream(partial(_survey_shard, parsers), shards):
        tokens.update(linked)
        for number, types in markers.items():
            np.add.at(prepositions[number], types, 1)
    total = sum(map(len, shards))
    shares = {one.name: tokens[one.name] / total for one in parsers if one.name in tokens}
    return shares, [name for own in prepositions for name in common_phrases(own, vocabulary)]


def _survey_shard(
    parsers: Sequence[Parser], shard: Subcorpus
) -> tuple[dict[str, int], dict[int, Ints]]:
    tokens, markers, is_left = {}, {}, np.ones(len(shard.starts), bool)
    for number, parser in enumerate(parsers):
        parse, is_last = parser.parse_corpus(shard), number == len(parsers) - 1
        is_own = is_left if is_last else is_left & parse.are_parsed()
        if is_own.any() if is_last else len(parse.arcs()[0]):
            tokens[parser.name] = int(shard.lengths[is_own].sum())
            is_left = is_left & ~is_own
        if parse.relations is not None:
            markers[number] = prepositions_of(parse)
    return tokens, markers
