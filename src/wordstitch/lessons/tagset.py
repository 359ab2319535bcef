"""Whether the lessons' tags cover every kind of token, as a tagger needs: it tags them all."""

import polars as pl

from wordstitch.corpus.corpus import Corpus
from wordstitch.lessons.lessons import read_lesson_table
from wordstitch.lessons.sentences import GIVEN, SENTENCE
from wordstitch.store.part import Part

_MIN_TAG_COUNT = 10  # The traditional parts of speech, with articles and punctuation.
_MIN_TAGGED_TOKENS = 150  # About ten sentences, in which every common tag occurs.


def read_tagged_words(part: Part, corpus: Corpus) -> pl.DataFrame:
    """Return `word, tag, is_class_name` for the tables' rows and the sentences' tagged words."""
    listed = read_lesson_table(part, "tags").select("word", "tag", is_class_name="is_predicted")
    tokens = part.table("sentences").drop_nulls("tags")
    if corpus.tokenizer.options.lemmas:
        tokens = tokens.with_columns(form=pl.coalesce("lemmas", "form"))
    words = corpus.tokenizer.normalise(tokens["form"])
    return pl.concat([listed, tokens.select(word=words, tag="tags", is_class_name=False)])


def is_tagset_complete(part: Part, corpus: Corpus) -> bool:
    """Whether the lessons in `part` should train a tagger.

    Fully tagged running text is complete by construction; beside heads any amount counts, since
    the parser needs the tags. Example words must include punctuation if the corpus has any, and
    either have `_MIN_TAG_COUNT` tags or make up most of the corpus.
    """
    tokens = part.table("sentences")
    tagged_count = len(tokens.filter(GIVEN["tags"].all().over(SENTENCE)))
    if tagged_count >= _MIN_TAGGED_TOKENS or (tagged_count and len(tokens.filter(GIVEN["heads"]))):
        return True
    examples, vocabulary = (
        read_tagged_words(part, corpus).filter(is_class_name=False),
        corpus.vocabulary,
    )
    type_ids = vocabulary.ids(examples["word"].unique())
    type_ids = type_ids[type_ids >= 0]
    if vocabulary.is_word[type_ids].all() and not vocabulary.is_word.all():
        return False
    covers_most_tokens = 2 * vocabulary.counts[type_ids].sum() > len(corpus.tokens)
    return bool(examples["tag"].n_unique() >= _MIN_TAG_COUNT or covers_most_tokens)
