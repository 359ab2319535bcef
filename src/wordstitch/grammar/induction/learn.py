"""From a corpus to its grammar."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl

from wordstitch.arrays import Array, Bools, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.streaming import count_types, sample_shards
from wordstitch.corpus.subcorpus import Subcorpus, sample_sentences
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.counts.sorting import count_in_shards
from wordstitch.errors import warn
from wordstitch.grammar.dmv import DMV
from wordstitch.grammar.grammar import LEAST_TOKENS
from wordstitch.grammar.hmm import HMM
from wordstitch.grammar.induction.clustering import merge_order
from wordstitch.grammar.induction.guidance import Guidance
from wordstitch.grammar.induction.leanings import link_weights
from wordstitch.grammar.induction.stitched_space import stitched_vectors, word_connectors
from wordstitch.grammar.induction.stitching import Stitcher
from wordstitch.grammar.induction.traits import are_closed
from wordstitch.grammar.linkers import LeaningLinker, Linker, link_all
from wordstitch.grammar.options import GrammarOptions
from wordstitch.grammar.sentences import LONGEST_RUN, Sentences, cases_of
from wordstitch.numeric.kmeans import group_sums
from wordstitch.parallel.workers import Workers
from wordstitch.store.records import StoredAs
from wordstitch.syntax.taught.examples import Examples
from wordstitch.vectors.space import Space

_MODELLED_TOKENS = 2_000_000  # Enough for the DMV, and to tell the closed classes.


@dataclass(frozen=True)
class LearnedGrammar:
    """What a grammar stores. `Grammar` says what the arrays hold."""

    sample: Annotated[Subcorpus, StoredAs("sample_")]
    types: Annotated[Ints, StoredAs("types")]
    classes: Annotated[Ints, StoredAs("classes")]
    heads: Annotated[Ints, StoredAs("heads")]
    class_of: Annotated[Ints, StoredAs("class_of")]
    merges: Annotated[Ints, StoredAs("merges")]
    is_closed: Annotated[Bools, StoredAs("is_closed")]
    hmm: Annotated[HMM, StoredAs("tagger_")]
    dmv: Annotated[DMV, StoredAs("valence_")]
    linker: Linker
    stitched: Space
    memberships: pl.DataFrame
    rounds: list[dict[str, float]]
    cut_sentences: int


def learn_grammar(
    corpus: Corpus,
    main: Space,
    options: GrammarOptions,
    most_tokens: int,
    seed: int,
    workers: Workers,
    lessons: Examples | None = None,
) -> LearnedGrammar | None:
    """The grammar of a sample of the corpus; or a warning that the text is too small for one.

    Its stitched space has the words and the dimensions of the `main` one.
    """
    sample = sample_sentences(corpus.sentences, most_tokens, seed)
    text, types, vocabulary = sampled_text(corpus, sample, workers)
    words = text.column(lambda part: np.diff(part.word_bounds), workers)
    if obstacle := _obstacle(text, words, vocabulary, len(corpus.tokens)):
        warn(f"{obstacle} The model has no grammar.")
        return None
    guidance = None if lessons is None or lessons.is_empty else Guidance.of(lessons, vocabulary)
    stitcher = Stitcher(text, vocabulary, options, seed, workers, guidance)
    found = stitcher.stitch()
    tags, linker = found.hmm.tag_all(text, workers), found.linker
    if guidance and options.link_score == "grammar":
        leanings = guidance.leanings(found.traits, found.hmm, vocabulary)
        linker = LeaningLinker(link_weights(found.traits, leanings))
    heads = link_all(text, tags, stitcher.endings, linker, workers)
    # Classes are numbered from the commonest down.
    spans = [*map(text.span, text.shards())]
    uses = sum(np.bincount(tags[at], minlength=len(found.classes)) for at in spans)
    sizes = np.bincount(found.classes, uses)
    class_of = np.argsort(np.argsort(-sizes, kind="stable")).astype(np.int16)[found.classes]
    classes, size = workers.join(lambda at: [class_of[tags[at]]], spans, len(text))[0], len(sizes)
    if options.classes and size < options.classes:
        warn(f"The words of this text fall into only {size} classes, not {options.classes}.")
    modelled = sample_sentences(text.bounds, _MODELLED_TOKENS, seed)
    counted = text.sampled(modelled)
    return LearnedGrammar(
        sample,
        types,
        classes,
        heads,
        class_of,
        merge_order(group_sums(found.subclasses.sums, np.ones(len(class_of)), class_of, size)),
        are_closed(counted, modelled.take(classes), size),
        found.hmm,
        DMV.of(counted, modelled.take(tags), modelled.take(heads), len(class_of)),
        linker,
        _stitched_space(text, heads, vocabulary, found.hmm, main, seed, workers),
        _memberships(text, classes, types, workers),
        stitcher.history,
        int((words > LONGEST_RUN).sum()),
    )


def _stitched_space(
    text: Sentences,
    heads: Ints,
    vocabulary: Vocabulary,
    hmm: HMM,
    main: Space,
    seed: int,
    workers: Workers,
) -> Space:
    connectors = word_connectors(text, heads, len(vocabulary), workers)
    rows = vocabulary.ids(main.vocabulary.words)
    kept = np.flatnonzero((rows >= 0) & (np.diff(connectors.indptr)[rows] > 0))
    vectors = np.zeros((0, main.dim), np.float32)
    if len(kept):
        vectors = stitched_vectors(
            connectors, hmm.members[:, 0], rows[kept], main.dim, seed, workers
        )
    return Space(main.vocabulary.subset(kept), vectors)


def sampled_text(
    corpus: Corpus, sample: Subcorpus, workers: Workers
) -> tuple[Sentences, Ints, Vocabulary]:
    """The sample with ids of its own, commonest first; their corpus ids; and their words."""
    counts = count_types(corpus, sample, workers)
    types = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].astype(np.int32)
    vocabulary = Vocabulary(corpus.vocabulary.words.gather(types), counts[types])
    numbers, is_word = corpus.vocabulary.renumbering(types), vocabulary.is_word

    def read(part: Subcorpus) -> list[Array]:
        ids = numbers[part.take(corpus.tokens)]
        return [ids, cases_of(part.take(corpus.capitals), part.bounds), is_word[ids]]

    ids, cases, are_words = workers.join(read, sample_shards(sample), len(sample))
    return Sentences(ids, cases, are_words, sample.bounds), types, vocabulary


_LEAST_WORDS = 1000  # Links between words, without which no grammar is learned.
_LEAST_TYPES = 4  # Likewise, distinct words.


def _obstacle(
    text: Sentences, words: Ints, vocabulary: Vocabulary, corpus_tokens: int
) -> str | None:
    """`words` counts those of each sentence."""
    needs = f"too small for a grammar, which needs {LEAST_TOKENS:,}"
    if corpus_tokens < LEAST_TOKENS:
        return f"A corpus of {corpus_tokens:,} tokens is {needs}."
    if len(text) < LEAST_TOKENS:
        return f"A sample of {len(text):,} tokens is {needs}; raise --sample."
    links = words.sum() - np.count_nonzero(words)
    if links < _LEAST_WORDS or vocabulary.is_word.sum() < _LEAST_TYPES:
        return "This text has too few sentences of several different words to link."
    return None


def _memberships(text: Sentences, classes: Ints, types: Ints, workers: Workers) -> pl.DataFrame:
    def pairs(shard: slice) -> tuple[Ints, Ints]:
        return text.ids[text.span(shard)], classes[text.span(shard)]

    shape = len(types), int(classes.max()) + 1
    table = count_in_shards(pairs, text.shards(), shape, len(text), workers)
    numbers, uses = table.indices.astype(classes.dtype), table.data.astype(np.int64)
    rows = pl.DataFrame({"type": types.repeat(np.diff(table.indptr)), "id": numbers, "count": uses})
    return rows.sort("type", "count", "id", descending=[False, True, False])
