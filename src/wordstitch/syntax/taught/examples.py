"""What the lessons say about tags and trees, in the form that training takes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from wordstitch.arrays import Bools, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.layers import Layer
from wordstitch.syntax.taught.batch import Batch
from wordstitch.text.passage import NO_HEAD
lazy from wordstitch.text.tokens import Tokens

ROOT = "root"


@dataclass(frozen=True)
class Examples:
    """Sentences with any part of their annotation, and words with a tag.

    Attributes:
        tags, relations: (n_tokens,) places in `tag_names` and `relation_names`, or -1.
        heads: (n_tokens,) the offset to each token's head: 0 at a root, `NO_HEAD` if not given.
        words, word_tags: The example words, a sentence each, and (n_words,) their tags.
    """

    batch: Batch
    tags: Ints
    heads: Ints
    relations: Ints
    words: Batch
    word_tags: Ints
    tag_names: list[str]
    relation_names: list[str]

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        sentences: Sequence[Tokens] = (),
        words: Iterable[tuple[str, str]] = (),
    ) -> Self:
        """From annotated text, and from `word, tag` pairs whose words are normalised.

        A word may have several tags. Sentences with no annotation are left out.
        """
        pairs = sorted(set(words))
        listed, their_tags = (pl.Series([p[at] for p in pairs], dtype=pl.String) for at in (0, 1))
        batch = Batch.of_tokens(sentences, corpus.vocabulary)
        tags = Layer.of_labels(pl.concat([_column(sentences, "tags"), their_tags]))
        relations = Layer.of_labels(_column(sentences, "relations"))
        given = (np.full(len(t.ids), NO_HEAD) if t.heads is None else t.heads for t in sentences)
        heads = np.concatenate([np.zeros(0, np.int64), *given])
        is_root = np.isin(relations.ids, (relations.names.str.to_lowercase() == ROOT).arg_true())
        heads[is_root & (heads == NO_HEAD)] = 0
        examples = cls(
            batch,
            tags.ids[: len(batch)],
            heads,
            relations.ids,
            Batch.of_words(listed, corpus.vocabulary),
            tags.ids[len(batch) :],
            tags.names.to_list(),
            relations.names.to_list(),
        )
        is_given = (examples.tags >= 0) | (heads != NO_HEAD) | (relations.ids >= 0)
        return examples.select(batch.holding(is_given))

    @property
    def has_tags(self) -> bool:
        return len(self.words) > 0 or bool((self.tags >= 0).any())

    @property
    def has_trees(self) -> bool:
        """Whether some token has a head. Roots alone teach no parser."""
        return bool(((self.heads != NO_HEAD) & (self.heads != 0)).any())

    @property
    def is_empty(self) -> bool:
        """Whether there is neither a tag nor a head to learn from."""
        return not (self.has_tags or self.has_trees)

    def select(self, numbers: Ints) -> Self:
        """Some of the sentences, with all of the words and names."""
        batch, at = self.batch.select(numbers)
        tags, heads, relations = self.tags[at], self.heads[at], self.relations[at]
        return replace(self, batch=batch, tags=tags, heads=heads, relations=relations)

    def drop_tags(self) -> Self:
        """Return the sentences that have a head or a relation, with no tags and no words."""
        no_indices = np.zeros(0, np.int64)
        untagged = replace(
            self,
            tags=np.full_like(self.tags, -1),
            words=self.words.select(no_indices)[0],
            word_tags=no_indices,
            tag_names=[],
        )
        return untagged.select(self.batch.holding((self.heads != NO_HEAD) | (self.relations >= 0)))

    def cut(self, is_mark: Bools) -> Self:
        """As `Batch.cut`. A head in another piece is no longer given, and nor is its relation."""
        batch, known = self.batch.cut(is_mark), np.flatnonzero(self.heads != NO_HEAD)
        lost = known[batch.sentence_of[known] != batch.sentence_of[known + self.heads[known]]]
        heads, relations = self.heads.copy(), self.relations.copy()
        heads[lost], relations[lost] = NO_HEAD, -1
        return replace(self, batch=batch, heads=heads, relations=relations)


def _column(shards: Sequence[Tokens], name: str) -> pl.Series:
    columns = (pl.Series(t.labels.get(name, [None] * len(t.ids)), dtype=pl.String) for t in shards)
    return pl.concat([pl.Series(dtype=pl.String), *columns])
