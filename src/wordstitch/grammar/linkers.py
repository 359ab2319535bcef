"""One planar tree for each sentence, by either of the two kinds of linker that a grammar stores."""

from functools import partial
from typing import Annotated, NamedTuple

import numpy as np

from wordstitch.arrays import Ints
from wordstitch.grammar.links import LinkWeights, Words, least_risk_offsets
from wordstitch.grammar.pairs import PairPMI
from wordstitch.grammar.sentences import Sentences
from wordstitch.parallel.workers import Workers, balanced_slices
from wordstitch.store.part import Part
from wordstitch.store.records import StoredAs, read_record
from wordstitch.syntax.eisner import ArcScores, Chain, best_trees

_SHARD_TOKENS = 1 << 19  # Linked by one task, at most.
_LEAST_SHARDS = 2  # Of a text that is not tiny. More would leave more SIMD lanes spare.


class LeaningLinker(NamedTuple):
    """The default."""

    weights: Annotated[LinkWeights, StoredAs("links_")]

    def offsets(self, text: Sentences, tags: Ints, endings: Ints) -> Ints:
        return least_risk_offsets(Words.of(text, tags, endings), self.weights)


class PairLinker(NamedTuple):
    """The tree of most word-pair information. Grammars of format 1 add scores for subclasses."""

    arc_scores: Annotated[ArcScores, StoredAs("weights_")]
    pairs: Annotated[PairPMI, StoredAs("pairs_")]

    @classmethod
    def of(cls, pairs: PairPMI, size: int) -> PairLinker:
        shapes = (2, size, size), (size,), (2, size, 2), (2, size, 2), (1,), (1,)
        return cls(ArcScores(*(np.zeros(shape) for shape in shapes)), pairs)

    def offsets(self, text: Sentences, tags: Ints, endings: Ints) -> Ints:
        affinity = self.pairs.affinity(text.ids[text.words])
        chain = Chain(text.runs(), tags[text.words], text.clauses, affinity)
        return best_trees(chain, self.arc_scores)


Linker = LeaningLinker | PairLinker


def stored_linker(part: Part) -> Linker:
    if "links_pairs" in part:
        return read_record(LeaningLinker, part)
    return read_record(PairLinker, part)


def link_all(text: Sentences, tags: Ints, endings: Ints, linker: Linker, workers: Workers) -> Ints:
    """(n_tokens,) as `link`, from (n_types,) endings, with the sentences shared among workers."""
    size = np.clip(len(text) // _LEAST_SHARDS + 1, _SHARD_TOKENS // 16, _SHARD_TOKENS)
    shards = balanced_slices(text.bounds, int(size))
    work = partial(_link_shard, text, tags, endings, linker)
    return workers.remote().join(work, shards, len(text), "Linking")[0]


def _link_shard(
    text: Sentences, tags: Ints, endings: Ints, linker: Linker, at: slice
) -> list[Ints]:
    part = text.part(at)
    return [link(part, tags[text.span(at)], endings[part.ids], linker)]


def link(text: Sentences, tags: Ints, endings: Ints, linker: Linker) -> Ints:
    """(n_tokens,) offsets to heads, from (n_tokens,) subclasses and `ending_keys`."""
    words, offsets = text.words, linker.offsets(text, tags, endings)
    sentences = np.repeat(np.arange(len(text.bounds) - 1), np.diff(text.bounds))
    heads = _hosts(text, sentences)
    heads[words] = words[np.arange(len(words)) + offsets]
    roots = words[offsets == 0]
    continues = sentences[roots[1:]] == sentences[roots[:-1]]
    heads[roots[1:][continues]] = roots[:-1][continues]
    return (heads - np.arange(len(text))).astype(np.int32)


def _hosts(text: Sentences, sentences: Ints) -> Ints:
    """Where punctuation hangs: on the word before, else the first word, else the first token."""
    before = np.maximum.accumulate(np.where(text.is_word, np.arange(len(text)), -1))
    firsts = np.append(text.words, len(text))[text.word_bounds[:-1]]
    firsts = np.where(firsts < text.bounds[1:], firsts, text.bounds[:-1])
    return np.maximum(before, firsts[sentences])
