"""The class of every token of a corpus that is larger than its grammar's sample."""

from dataclasses import dataclass

import numpy as np

from wordstitch.arrays import Ints
from wordstitch.corpus.layers import Layer
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.grammar.analysing import Analyser
from wordstitch.grammar.grammar import Grammar
from wordstitch.parallel.workers import balanced_slices

_BATCH_TOKENS = 1 << 20
_UNTAGGED = -1


@dataclass(frozen=True, kw_only=True)
class LazyClassLayer(Layer):
    """Tags a sentence outside the sample when one of its tokens is first read."""

    grammar: Grammar
    analyser: Analyser

    @classmethod
    def from_grammar(cls, grammar: Grammar) -> LazyClassLayer:
        def allocate_ids() -> Ints:
            ids = np.full(len(grammar.corpus.tokens), _UNTAGGED, np.int16)
            ids[grammar.sample.positions] = grammar.classes
            return ids

        # Shared between queries, so that no sentence is tagged twice.
        ids = grammar.corpus.recent.get("class_ids", (), allocate_ids)
        return cls(ids, grammar.layer.names, grammar=grammar, analyser=Analyser(grammar))

    def at(self, positions: Ints) -> Ints:
        corpus = self.grammar.corpus
        untagged_positions = positions[self.ids[positions] == _UNTAGGED]
        if not len(untagged_positions):
            return self.ids[positions]
        sentence_ids = np.unique(corpus.containing("sentences", untagged_positions))
        sentences = Subcorpus.of_units(corpus.sentences, sentence_ids)
        for batch_slice in balanced_slices(sentences.bounds, _BATCH_TOKENS):
            batch = sentences.select(np.arange(batch_slice.start, batch_slice.stop))
            words = corpus.vocabulary.words.gather(batch.take(corpus.tokens))
            self.ids[batch.positions] = self.analyser.predict_classes(
                words, batch.take(corpus.capitals), batch.bounds
            )
        return self.ids[positions]
