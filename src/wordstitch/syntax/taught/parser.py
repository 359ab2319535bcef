"""The taught tagger and parser as a `Parser`."""

from functools import cached_property

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.layers import Layer
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.parallel.blas import one_blas_thread
from wordstitch.syntax.parse import Parse
from wordstitch.syntax.taught.batch import Batch
from wordstitch.syntax.taught.records import Annotation, Taught
from wordstitch.text.passage import NO_HEAD
lazy from wordstitch.syntax.taught.annotating import guess
lazy from wordstitch.text.tokens import Tokens


class TaughtParser:
    """Its tags and relations have the lessons' names. If no head was taught, all are `NO_HEAD`."""

    name = "the taught parser"

    def __init__(
        self, taught: Taught, corpus: Corpus, annotation: Annotation | None = None
    ) -> None:
        self.taught, self.corpus, self._annotation = taught, corpus, annotation

    def parse(self, tokens: Tokens) -> Parse:
        """Tag and parse new text. Any annotation that it has is ignored."""
        return self._guessed(Batch.of_tokens([tokens], self.corpus.vocabulary))

    def parse_sentences(self, sentences: Subcorpus) -> Parse:
        """Tag and parse sentences of the corpus afresh."""
        return self._guessed(Batch.of_corpus(self.corpus, sentences))

    def parse_corpus(self, sentences: Subcorpus) -> Parse:
        """From the corpus's annotation, if the parser was given it."""
        if self._annotation is None:
            return self.parse_sentences(sentences)
        columns = (sentences.take(ids) if len(ids) else ids for ids in self._annotation)
        types = sentences.take(self.corpus.tokens)
        return self._as_parse(types, sentences.bounds, Annotation(*columns))

    @cached_property
    def layers(self) -> dict[str, Layer]:
        """Those of `tag` and `relation` that were taught; none without the corpus's annotation."""
        return {} if self._annotation is None else self._layers(self._annotation)

    def _guessed(self, batch: Batch) -> Parse:

        with one_blas_thread():
            found = guess(self.taught, batch).annotation
        return self._as_parse(batch.types[batch.ids], batch.bounds, found)

    def _layers(self, found: Annotation) -> dict[str, Layer]:
        columns = {
            "tag": (found.tags, self.taught.tags),
            "relation": (found.relations, self.taught.relations),
        }
        return {key: Layer(ids, pl.Series(names)) for key, (ids, names) in columns.items() if names}

    def _as_parse(self, types: Ints, bounds: Ints, found: Annotation) -> Parse:
        # The stored ids are narrow, and would overflow in a caller's arithmetic.
        found = Annotation(*(column.astype(np.int32) for column in found))
        heads = found.heads if self.taught.has_trees else np.full(len(types), NO_HEAD, np.int32)
        layers = self._layers(found)
        return Parse(types, bounds, heads, layers.get("tag"), layers.get("relation"))
