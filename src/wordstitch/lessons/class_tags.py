"""Tags that are too few for a tagger, applied as names of the induced classes of their words."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.layers import Layer
from wordstitch.grammar.grammar import Grammar


@dataclass(frozen=True)
class ClassTags:
    """An example word has its own tag, another token that of its class, and the rest none.

    Attributes:
        names: The tags.
        word_tags: The index in `names` of each example word that has exactly one tag.
        class_tags: (n_classes + 1,) indices in `names`, or -1. The last is for the class id -1.
    """

    corpus: Corpus
    grammar: Grammar | None
    names: pl.Series
    word_tags: dict[str, int]
    class_tags: Ints

    @classmethod
    def from_examples(cls, examples: pl.DataFrame, corpus: Corpus, grammar: Grammar | None) -> Self:
        """`examples` has the columns `word` (normalised), `tag` and `is_class_name`.

        A row that `is_class_name` does not tag its word's occurrences in other classes.
        """
        tags = Layer.of_labels(examples["tag"])
        examples = examples.with_columns(tag=pl.Series(tags.ids))
        listed = examples.filter(is_class_name=False) if grammar else examples
        listed = listed["word", "tag"].unique()
        word_tags = dict(listed.filter(pl.col("word").is_unique()).iter_rows())
        class_tags = _vote_class_tags(examples, grammar) if grammar else np.array([-1])
        return cls(corpus, grammar, tags.names, word_tags, class_tags)

    def tag_tokens(self, words: pl.Series, class_ids: Ints) -> Layer:
        """Tag new text, from each token's normalised word and its class id or -1."""
        word_tags = self._get_word_tags(words)
        return Layer(np.where(word_tags < 0, self.class_tags[class_ids], word_tags), self.names)

    def tag_corpus(self) -> Layer:
        """Tag the corpus. Outside the grammar's sample a token takes its word's commonest class."""
        corpus, grammar = self.corpus, self.grammar
        word_tags = self._get_word_tags(corpus.vocabulary.words)
        if grammar is None:
            return Layer(word_tags[corpus.tokens], self.names)
        commonest = _find_commonest_classes(grammar)
        type_tags = np.full_like(word_tags, -1)
        type_tags[commonest["type"]] = self.class_tags[commonest["id"]]
        ids = np.where(word_tags < 0, type_tags, word_tags)[corpus.tokens]
        sample_tags = word_tags[grammar.tokens]
        ids[grammar.sample.positions] = np.where(
            sample_tags < 0, self.class_tags[grammar.classes], sample_tags
        )
        return Layer(ids, self.names)

    def _get_word_tags(self, words: pl.Series) -> Ints:
        ids = words.replace_strict(self.word_tags, default=-1, return_dtype=pl.Int32).to_numpy()
        return ids.astype(np.min_scalar_type(-len(self.names) - 1))


def _find_commonest_classes(grammar: Grammar) -> pl.DataFrame:
    """Return the row of `grammar.members` with the highest count for each type."""
    return grammar.members.sort("count", "id").unique("type", keep="last")


def _vote_class_tags(examples: pl.DataFrame, grammar: Grammar) -> Ints:
    """Each example word votes in its commonest class. A class with a tie gets no tag."""
    votes = _find_commonest_classes(grammar).join(examples["word", "tag"].unique(), "word")
    totals = votes.group_by("id", "tag").len()
    winners = totals.filter(pl.col("len") == pl.col("len").max().over("id"))
    winners = winners.filter(pl.col("id").is_unique())
    class_tags = np.full(len(grammar.names) + 1, -1)
    class_tags[winners["id"]] = winners["tag"]
    return class_tags
