"""What a query can ask of a token, from whichever part of a model knows it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.layers import Layer
from wordstitch.errors import OptionError
from wordstitch.grammar.grammar import Grammar
lazy from wordstitch.grammar.class_layer import LazyClassLayer
lazy from wordstitch.senses.inventory import SenseInventory


@dataclass(frozen=True)
class ModelAttributes:
    """A model's part is opened only if a query needs it."""

    corpus: Corpus
    grammar: Callable[[], Grammar]
    inventory: Callable[[], SenseInventory]
    lemmas: Callable[[], Layer]
    taught: Callable[[str], Layer | None]

    def layer(self, name: str) -> Layer:
        if name == "class":
            return self._classes()
        if name == "lemma":
            return self.lemmas()
        if (layer := self.taught(name) or self.corpus.layers.get(name)) is None:
            raise OptionError(
                f"This model has no {name} for its tokens. Give it some with `wordstitch teach`; "
                "learn from annotated text, such as CoNLL-U, or with --parser; or ask by `class`."
            )
        return layer

    def senses(self, positions: Ints) -> Layer:
        return self.inventory().layer_at(positions)

    def _classes(self) -> Layer:
        grammar = self.grammar()
        if len(grammar.sample) == len(self.corpus.tokens):
            return Layer(grammar.classes, grammar.layer.names)
        return LazyClassLayer.from_grammar(grammar)
