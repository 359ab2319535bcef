"""A space as a user asks it: by words as they are typed, with a guess for those it lacks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from wordstitch.arrays import Floats
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.errors import UnknownWordError, counted
from wordstitch.store.folder import Folder
from wordstitch.text.tokenizer import Tokenizer, are_words
from wordstitch.vectors.space import VECTORS, Space, sif_weights
lazy from wordstitch.text.tokens import tokenize
lazy from wordstitch.vectors.spelling import Spelling


def compute_sif_weights(vocabulary: Vocabulary, words: pl.Series) -> Floats:
    """Return the (n_words,) weights of `words` in a text's vector: the commoner, the lower.

    An unknown word weighs as the rarest known one, so that a guess cannot swamp a text.
    """
    rows = vocabulary.ids(words)
    counts = np.where(rows < 0, vocabulary.counts.min(), vocabulary.counts[rows])
    return sif_weights(counts / vocabulary.counts.sum())


@dataclass(frozen=True)
class WordVectors:
    """`options` are those that it was learned with. With a `corpus`, errors can say more."""

    space: Space
    tokenizer: Tokenizer
    options: Mapping[str, Any] = field(default_factory=dict)
    corpus: Corpus | None = None

    @classmethod
    def of(cls, folder: Folder, corpus: Corpus | None = None) -> Self:
        """The main vectors of a stored model or labeller, with its tokenizer."""
        part, tokenizer = folder.part(VECTORS), Tokenizer.from_record(folder.manifest["tokenizer"])
        return cls(Space.from_part(part), tokenizer, part.facts.get("options", {}), corpus)

    def find(self, word: str) -> int | None:
        """The row of a word as it is typed, if it has one."""
        vocabulary = self.space.vocabulary
        # A word of the vocabulary is normalised already, which is slow to tell beyond ASCII.
        is_plain = isinstance(word, str) and word not in self.tokenizer.spellings
        if is_plain and word.isprintable() and (found := vocabulary.find(word)) is not None:
            return found
        return vocabulary.find(self.tokenizer.key(word))

    def is_token(self, text: str) -> bool:
        """Whether it is one type. The corpus's vocabulary is opened only if it has no vector."""
        key = self.tokenizer.key(text)
        return any(
            one is not None and one.vocabulary.find(key) is not None
            for one in (self.space, self.corpus)
        )

    def row(self, word: str) -> int:
        """The word's row in the main space, or an error that says why it has none."""
        key = self.tokenizer.required_key(word)
        found = self.space.vocabulary.find(key)
        if found is not None:
            return found
        if self.corpus is None:
            hint = self.space.vocabulary.suggestion(key)
            raise UnknownWordError(f"{word!r} has no vector.{hint}")
        raise UnknownWordError(f"{word!r} has no vector: {self._why_left_out(self.corpus, word)}")

    def vector(self, typed: str) -> Floats:
        """(dim,) a word's vector. Text that the tokenizer cuts up gets its words' SIF mean."""
        if isinstance(typed, str) and (row := self.find(typed)) is not None:
            return self.space.vectors[row].copy()
        keys = pl.Series([self.tokenizer.required_key(typed)])
        if not keys[0].isalpha():
            tokens = pl.Series(tokenize([typed], self.tokenizer).words(), dtype=pl.String)
            if len(words := tokens.filter(are_words(tokens))):
                keys = words
        self.warn_of_unknown(keys)
        weights = compute_sif_weights(self.space.vocabulary, keys)
        return np.average(self.lookup(keys), axis=0, weights=weights).astype(np.float32)

    def warn_of_unknown(self, keys: pl.Series) -> None:
        """Of the words that have neither a vector nor a piece of spelling to guess one from."""
        keys = keys.filter(self.space.vocabulary.ids(keys) < 0)
        if len(keys := keys.filter(keys.str.contains(r"\pL"))):
            self._spelling.warn_of_unknown(keys)

    def lookup(self, keys: Sequence[str] | pl.Series) -> Floats:
        """(n, dim) vectors of normalised words; by its spelling for one that has none."""
        words = pl.Series(keys, dtype=pl.String)
        rows = self.space.vocabulary.ids(words)
        vectors = self.space.vectors[rows]
        if len(unknown := np.flatnonzero(rows < 0)):
            vectors[unknown] = self._spelling.guess(words.gather(unknown))
        return vectors

    @cached_property
    def _spelling(self) -> Spelling:

        return Spelling(self.space)

    def _why_left_out(self, corpus: Corpus, word: str) -> str:
        options, type_id = self.options, corpus.type_id(word)
        count = int(corpus.vocabulary.counts[type_id])
        seen = f"seen {counted(count, 'time')}"
        if count < options["min_count"]:
            return (
                f"it was {seen}, the minimum is {options['min_count']}. "
                "Read its uses with `lines`, or learn with a lower --min-count."
            )
        if not corpus.vocabulary.is_word[type_id]:
            return "it is punctuation. Read its uses with `lines`."
        return (
            f"it was {seen}, and is not among the {len(self.space.vocabulary):,} commonest words. "
            "Learn with a larger --vocab-size."
        )
