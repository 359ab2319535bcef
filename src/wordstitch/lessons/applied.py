"""What the lessons of a stored model say, in the form that each learner takes."""

import numpy as np
import polars as pl

from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.layers import Layer
from wordstitch.lessons.lessons import LESSONS, PREDICTED, places, read_lesson_table
from wordstitch.store.folder import Folder
from wordstitch.store.part import PartKind
from wordstitch.store.records import read_record
lazy from wordstitch.grammar.grammar import Grammar
lazy from wordstitch.lessons.class_tags import ClassTags
lazy from wordstitch.lessons.sentences import as_tokens, clear_columns
lazy from wordstitch.lessons.tagset import is_tagset_complete, read_tagged_words
lazy from wordstitch.senses.taught import Example
lazy from wordstitch.syntax.taught.examples import Examples
lazy from wordstitch.syntax.taught.parser import TaughtParser
lazy from wordstitch.syntax.taught.records import Annotation, Taught

TAUGHT = PartKind("taught", 1, "Give it annotated sentences or tags with `wordstitch teach`.")
"""The tagger and parser that the lessons trained, with their annotation of the corpus."""


def taught_parser(folder: Folder, corpus: Corpus) -> TaughtParser | None:
    if TAUGHT.name not in folder.parts:
        return None

    part = folder.part(TAUGHT)
    return TaughtParser(read_record(Taught, part), corpus, read_record(Annotation, part))


def syntax_examples(folder: Folder, corpus: Corpus, *, has_predictions: bool = True) -> Examples:
    """The annotated sentences and the example words of tags; none if there are no lessons.

    Unless `has_predictions`, the sentences' unedited predictions are left out.
    """
    if LESSONS.name not in folder.parts:
        return Examples.of(corpus)
    part = folder.part(LESSONS)
    words = read_lesson_table(part, "sentences")
    if not has_predictions:
        words = clear_columns(words, {name: pl.col(flag) for name, flag in PREDICTED.items()})
    sentences = [as_tokens(words, corpus.tokenizer)] if len(words) else []
    return Examples.of(corpus, sentences, part.table("tags")["word", "tag"].rows())


def load_training_examples(
    folder: Folder, corpus: Corpus, *, has_predictions: bool = True
) -> Examples:
    """As `syntax_examples`, but without tags unless they form a complete tagset."""
    examples = syntax_examples(folder, corpus, has_predictions=has_predictions)
    if examples.has_tags and not is_tagset_complete(folder.part(LESSONS), corpus):
        return examples.drop_tags()
    return examples


def load_class_tags(folder: Folder, corpus: Corpus, grammar: Grammar | None) -> ClassTags | None:
    """Return the lessons' tags as names of classes; None if they trained a tagger, or are none."""
    parser = taught_parser(folder, corpus)
    if LESSONS.name not in folder.parts or (parser and parser.taught.tags):
        return None
    examples = read_tagged_words(folder.part(LESSONS), corpus)
    return ClassTags.from_examples(examples, corpus, grammar) if len(examples) else None


def taught_sentences(folder: Folder) -> pl.DataFrame | None:
    """A row for each word of the annotated sentences, if the model has lessons."""
    return folder.part(LESSONS).table("sentences") if LESSONS.name in folder.parts else None


def sense_examples(folder: Folder) -> dict[str, list[Example]]:
    """For each word that was taught senses, their quotations and cues."""
    found: dict[str, list[Example]] = {}
    if LESSONS.name in folder.parts:
        part = folder.part(LESSONS)
        rows = part.table("senses")
        rows = rows.select("word", "sense", "text", pl.Series("place", places(part, rows)))
        for word, sense, text, place in rows.iter_rows():
            found.setdefault(word, []).append(Example(sense, text, place))
    return found


def taught_layers(
    parser: TaughtParser | None, corpus: Corpus, class_tags: ClassTags | None = None
) -> dict[str, Layer]:
    """`tag` and `relation`, as far as they were taught. What came with the text comes first."""
    layers = dict(parser.layers) if parser else {}
    if class_tags:
        layers["tag"] = class_tags.tag_corpus()
    for name in layers.keys() & corpus.layers.keys():
        given, taught = corpus.layers[name], layers[name]
        spellings = {label.lower(): label for label in given.names}
        taught_names = [spellings.get(label.lower(), label) for label in taught.names]
        both = Layer.of_labels([*given.names, *taught_names])
        taught_ids = np.append(both.ids[len(given.names) :], -1)[taught.ids]
        layers[name] = Layer(np.where(given.ids < 0, taught_ids, both.ids[given.ids]), both.names)
    return layers
