"""The stages after the corpus: each runs a trainer on the parts so far, and stores its result."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.subcorpus import sample_sentences
from wordstitch.errors import counted, warn
from wordstitch.grammar.grammar import GRAMMAR, Grammar
from wordstitch.grammar.sentences import LONGEST_RUN
from wordstitch.learning.budget import check_sample_fits, check_vectors_fit
from wordstitch.learning.options import LearnOptions
from wordstitch.lessons.applied import TAUGHT, load_training_examples, taught_parser
from wordstitch.parallel.workers import Workers
from wordstitch.senses.induction import METHOD as SENSE_METHOD
from wordstitch.store.part_writer import PartWriter
from wordstitch.store.records import write_record
from wordstitch.store.writing import FolderWriter
from wordstitch.vectors.methods.training import learn_space
from wordstitch.vectors.options import VectorOptions
from wordstitch.vectors.space import VECTORS, Space
lazy from wordstitch.grammar.induction.learn import learn_grammar
lazy from wordstitch.grammar.parser import parsers_of
lazy from wordstitch.slots.learn import learn_slots
lazy from wordstitch.slots.slot_model import SLOTS
lazy from wordstitch.syntax.taught.annotating import annotate_corpus
lazy from wordstitch.syntax.taught.overlay import overlay_examples
lazy from wordstitch.syntax.taught.profiles import learn_profiles
lazy from wordstitch.syntax.taught.training import train


def _vectors(corpus: Corpus, model: FolderWriter, options: LearnOptions, workers: Workers) -> None:
    check_vectors_fit(corpus, options.vectors, workers)
    check_sample_fits(corpus, options, workers)
    settings = options.vectors.resolved(corpus.facts["words"])
    space = learn_space(corpus, settings, options.parts.seed, workers)
    store_space(space, settings, corpus.facts["words"], model.part(VECTORS))


def _grammar(corpus: Corpus, model: FolderWriter, options: LearnOptions, workers: Workers) -> None:

    parts, folder = options.parts, model.so_far()
    main, lessons = Space.from_part(folder.part(VECTORS)), load_training_examples(folder, corpus)
    grammar = learn_grammar(
        corpus, main, options.grammar, parts.sample, parts.seed, workers, lessons
    )
    if grammar is None:
        return
    writer, size = model.part(GRAMMAR), len(grammar.is_closed)
    write_record(grammar, writer)
    write_record(grammar.linker, writer)
    grammar.stitched.write(writer)
    writer.table("memberships", grammar.memberships)
    costs = ", ".join(f"{kept['bits_per_word']:.2f}" for kept in grammar.rounds)
    writer.finish(
        summary=f"{size} classes from {grammar.sample.describe(len(corpus.tokens))}; "
        f"bits per word by round: {costs}; "
        f"{counted(grammar.cut_sentences, 'sentence')} cut at {LONGEST_RUN} words",
        classes=size,
        tokens=len(grammar.sample),
        rounds=grammar.rounds,
        longest_sentence=LONGEST_RUN,
        cut_sentences=grammar.cut_sentences,
        options=options.grammar.recorded(),
    )


def _taught(corpus: Corpus, model: FolderWriter, options: LearnOptions, workers: Workers) -> None:
    folder = model.so_far()
    if (examples := load_training_examples(folder, corpus)).is_empty:
        return

    profiles = learn_profiles(corpus, Space.from_part(folder.part(VECTORS)), workers)
    taught = train(examples, corpus, profiles, workers, seed=options.parts.seed)
    annotation, writer = annotate_corpus(taught, corpus, workers), model.part(TAUGHT)
    overlay_examples(annotation, examples, corpus)
    learned = [f"a tagger of {counted(len(taught.tags), 'tag')}"] * bool(taught.tags)
    learned += [f"a parser of {counted(len(taught.relations), 'relation')}"] * taught.has_trees
    writer.finish(
        summary=f"{' and '.join(learned)}, run on all {len(corpus.tokens):,} tokens",
        fields=write_record(taught, writer) | write_record(annotation, writer),
    )


def _slots(corpus: Corpus, model: FolderWriter, options: LearnOptions, workers: Workers) -> None:

    folder, seed = model.so_far(), options.parts.seed
    grammar = Grammar(folder.part(GRAMMAR), corpus) if GRAMMAR.name in folder.parts else None
    sample = sample_sentences(corpus.sentences, options.parts.sample, seed)
    space = Space.from_part(folder.part(VECTORS))
    parsers = parsers_of(corpus, grammar, taught_parser(folder, corpus))
    closed = grammar.closed_words() if grammar else []
    slots = learn_slots(corpus, sample, space, parsers, options.slots, seed, workers, closed)
    if slots is None:
        return
    writer = model.part(SLOTS)
    write_record(slots, writer)
    if len(sample) < len(corpus.tokens):
        write_record(sample, writer, "sample_")
    writer.table("relations", slots.relations)
    slots.space.write(writer)
    source, *others = slots.shares
    if others:
        source += f" ({slots.shares[source]:.1%} of the text) and {others[0]} (the rest)"
    writer.finish(
        summary=f"{int(slots.relations['count'].sum()) // 2:,} links in {len(slots.relations):,} "
        f"relations from {source}, on {sample.describe(len(corpus.tokens))}",
        **dict(zip(("links", "other_links"), slots.shares, strict=False)),
        sample=options.parts.sample,
        seed=seed,
        options=options.slots.recorded(),
    )


STAGES: dict[str, Callable[[Corpus, FolderWriter, LearnOptions, Workers], None]] = {
    "vectors": _vectors,
    "grammar": _grammar,
    "taught": _taught,
    "slots": _slots,
}


def store_space(
    space: Space,
    options: VectorOptions,
    running_words: int,
    writer: PartWriter,
    origin: str = "",
    **facts: Any,
) -> None:
    """`options` are resolved, and `origin` ends the summary."""
    words, dim = len(space.vocabulary), cast(int, options.dim)
    options.warn_if_small(running_words)
    if space.dim < dim:
        warn(f"The text fills only {counted(space.dim, 'dimension')}, not {dim}; using those.")
    space.write(writer)
    writer.finish(
        summary=f"{counted(words, 'word')} seen {options.min_count} or more times, "
        f"{counted(space.dim, 'dimension')} ({options.method}){origin}",
        words=words,
        senses=SENSE_METHOD,
        options=replace(options, dim=space.dim).recorded(),
        **facts,
    )
