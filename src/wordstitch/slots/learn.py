"""From a corpus and its parsers to the counts of its links and the two slot predictors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from wordstitch.arrays import Floats, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.counts.pairs import TripleCounts
from wordstitch.counts.sorting import count_in_shards
from wordstitch.errors import warn
from wordstitch.numeric.similarity import unit_rows
from wordstitch.parallel.workers import Workers
from wordstitch.slots.contexts import LinkSlots
from wordstitch.slots.gap_learner import GapLearner
from wordstitch.slots.gaps import GapPredictor
from wordstitch.slots.learner import Learner, NothingToLearn, train_together
from wordstitch.slots.options import SlotOptions
from wordstitch.slots.predictor import Predictor
from wordstitch.slots.preprocessing import preprocess
from wordstitch.slots.sample_links import link_sample
from wordstitch.slots.syntactic import syntactic_space
from wordstitch.slots.text import TrainingText, word_ids
from wordstitch.slots.training import Plan
from wordstitch.store.records import StoredAs
from wordstitch.syntax.parse import GivenParser, Parser
from wordstitch.syntax.taught.parser import TaughtParser
from wordstitch.vectors.space import Space

# The axes that a rotation keeps of the starting vectors. Few examples do better with fewer.
_DIM_FOR_PARSE, _DIM = 128, 96
WIDTH = 256  # Of the hidden layer, at most.
# Training examples: so many a token, up to a limit. The links of a parse repay the most, and those
# of a learned grammar the least.
_FOR_PARSE, _FOR_OTHER_LINKS, _FOR_GAPS = (1.0, 3_000_000), (0.02, 400_000), (0.15, 600_000)
_GAP_BATCH, _GAP_RATE = 1024, 0.07
_LEAST_EXAMPLES = 200_000
_SKIPPED = "Skipping slots: no word that has a vector is linked to another. Give more text."


@dataclass(frozen=True)
class LearnedSlots:
    """What `SlotModel` reads. `shares` says how much of the sample each parser linked."""

    types: Annotated[Ints, StoredAs("types")]
    frequencies: Annotated[Ints, StoredAs("frequencies")]
    collocates: Annotated[TripleCounts, StoredAs("collocates_")]
    by_links: Annotated[Predictor, StoredAs("links_")]
    by_sentence: Annotated[GapPredictor, StoredAs("gaps_")]
    relations: pl.DataFrame
    space: Space
    shares: dict[str, float]


def learn_slots(
    corpus: Corpus,
    sample: Subcorpus,
    space: Space,
    parsers: Sequence[Parser],
    options: SlotOptions,
    seed: int,
    workers: Workers,
    function_words: Sequence[str] = (),
) -> LearnedSlots | None:
    """The counts and predictors of some sentences; or a warning that they have no links.

    `function_words` are those that a grammar found.
    """
    text = TrainingText.of(corpus, sample, space, seed, workers)
    links, uses, shares = link_sample(parsers, sample, text.words, corpus.vocabulary, workers)
    if not any(_has_contexts(links, at, len(text.vocabulary)) for at in links.shards()):
        warn(_SKIPPED)
        return None

    ids = word_ids(corpus.vocabulary, text.types)
    table = _count_links(links, np.argsort(ids).astype(np.int32), workers)
    collocates = TripleCounts.of_table(table, len(ids), workers.memory)
    syntactic = syntactic_space(table, text, space.dim, seed, workers)
    del table
    both = np.hstack([unit_rows(space.vectors[: len(text.vocabulary)]), syntactic.vectors])
    labelled = sum(shares.get(parser.name, 0) for parser in (GivenParser, TaughtParser))
    effort, dim = (_FOR_PARSE, _DIM_FOR_PARSE) if labelled >= 0.5 else (_FOR_OTHER_LINKS, _DIM)
    vectors = starting_vectors(text, both, options, seed, workers, dim)
    del both
    closed = text.vocabulary.ids(pl.Series(function_words, dtype=pl.String))
    try:
        of_links = Learner(text, links, vectors, _plan(text, options, seed, effort), workers)
        of_gaps = GapLearner(text, vectors, gap_plan(text, options, seed), closed[closed >= 0])
    except NothingToLearn:
        warn(_SKIPPED)
        return None
    del vectors
    train_together([of_gaps.trainer, of_links.trainer], workers)
    workers.report("Counting slots", 0, 2)
    by_links, relations = of_links.finish(), pl.DataFrame({"relation": links.names, "count": uses})
    del of_links, links
    workers.report("Counting slots", 1, 2)
    by_sentence = of_gaps.finish(workers)
    workers.report("Counting slots", 2, 2)
    return LearnedSlots(
        text.types,
        text.counts[ids],
        collocates,
        by_links,
        by_sentence,
        relations,
        syntactic,
        shares,
    )


def _has_contexts(links: LinkSlots, tokens: slice, n_words: int) -> bool:
    return bool(
        (links.words[tokens][links.contexts_among(links.links(tokens)).owners] < n_words).any()
    )


def _count_links(links: LinkSlots, types: Ints, workers: Workers) -> csr_array:
    """`count_triples` of each type, relation and partner, from the (n_types,) type of each id."""

    def pairs(tokens: slice) -> tuple[Ints, Ints]:
        own = links.links(tokens)
        columns = own.relations.astype(np.int64) * len(types) + types[own.words]
        return types[links.words[tokens]][own.owners], columns

    shape = len(types), len(links.names) * len(types)
    return count_in_shards(pairs, links.shards(), shape, len(links.partners), workers)


def starting_vectors(
    text: TrainingText,
    vectors: Floats,
    options: SlotOptions,
    seed: int,
    workers: Workers,
    dim: int = _DIM,
) -> tuple[Floats, Floats]:
    """The preprocessed lexicon and context vectors, from (n_words, any dim) word vectors."""
    return preprocess(*text.starting_vectors(vectors, seed), options.steps(), workers, dim)


def gap_plan(text: TrainingText, options: SlotOptions, seed: int) -> Plan:
    """The training of the network that reads sentences."""
    return replace(_plan(text, options, seed, _FOR_GAPS), batch=_GAP_BATCH, rate=_GAP_RATE)


def _plan(text: TrainingText, options: SlotOptions, seed: int, effort: tuple[float, int]) -> Plan:
    """Training sized to the text. `effort` is examples per token, and the most in all."""
    examples = int(np.clip(effort[0] * len(text.words), _LEAST_EXAMPLES, effort[1]))
    return Plan(options.objective, examples, min(WIDTH, 32 + len(text.vocabulary) // 16), seed)
