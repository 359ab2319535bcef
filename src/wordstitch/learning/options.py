"""Everything that `learn` can be told."""

import typing
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from wordstitch.corpus.corpus import CORPUS
from wordstitch.corpus.subcorpus import DEFAULT_SAMPLE
from wordstitch.corpus.where import WhereOptions
from wordstitch.errors import OptionError
from wordstitch.grammar.options import GrammarOptions
from wordstitch.options import Options, reject_unknown, require_choice, require_range
from wordstitch.parallel.options import RunOptions
from wordstitch.readers.formats import InputOptions, input_options
from wordstitch.slots.options import SlotOptions
from wordstitch.store.folder import Folder
from wordstitch.text.options import TokenOptions
from wordstitch.vectors.options import VectorOptions

PARTS = ("vectors", "grammar", "slots")
# Wrongly inherited, these would misread other files without an error.
NOT_RECORDED = {"no_clean": True}
"""How a model was read if it records no choice: release 0a1db14 did not clean."""
_PER_FILE = ("input_format", "metadata", "columns", "date_order")


@dataclass(frozen=True, kw_only=True)
class PartOptions(Options):
    LISTS = ("parts",)

    parts: str | None = None
    """What to learn, separated by commas; by default all that the input allows."""
    sample: int = DEFAULT_SAMPLE
    """Most tokens that grammar and slots learn from, taken as random sentences."""
    seed: int = 0
    """Seed of every random choice."""

    def check(self) -> None:
        require_range("sample", self.sample, 1, 2**30)
        require_range("seed", self.seed, 0, 2**32 - 1)
        for part in self.wanted():
            require_choice("parts", part, PARTS)

    def wanted(self) -> list[str]:
        return [*PARTS] if self.parts is None else [p.strip() for p in self.parts.split(",")]


@dataclass(frozen=True)
class LearnOptions:
    input: InputOptions
    choice: WhereOptions
    tokens: TokenOptions
    parts: PartOptions
    vectors: VectorOptions
    grammar: GrammarOptions
    slots: SlotOptions
    run: RunOptions

    @classmethod
    def groups(cls) -> dict[str, type[Options]]:
        return typing.get_type_hints(cls)

    @classmethod
    def names(cls) -> list[str]:
        return [name for group in cls.groups().values() for name in group.names()]

    @classmethod
    def from_keywords(cls, given: Mapping[str, Any]) -> Self:
        reject_unknown(given, cls.names())
        groups: dict[str, Any] = {n: group.picked_from(given) for n, group in cls.groups().items()}
        return cls(**groups)

    @classmethod
    def for_adding(cls, model: Folder, given: Mapping[str, Any]) -> Self:
        """The options that a model was learned with, and those for reading the new input."""
        reject_unknown(given, InputOptions.names() + RunOptions.names())
        if "context_dictionary" in model.manifest["options"]:
            raise OptionError(
                "This model was learned with a --context-dictionary, which it does not hold. Run "
                f"`wordstitch learn {model.path} NEW_INPUT -o NEW_MODEL` with its options instead."
            )
        reading = model.part(CORPUS).facts["options"]
        inherited = {name: value for name, value in reading.items() if name not in _PER_FILE}
        reading = input_options(given, NOT_RECORDED | inherited).values()
        return cls.from_keywords(model.manifest["options"] | dict(given) | reading)

    def list_paths(self) -> list[Path]:
        """Return the files and directories that the options name."""
        return [path for group in vars(self).values() for path in group.list_paths()]

    def learning_choices(self) -> dict[str, Any]:
        """What the user chose about learning. Defaults are left out, to follow a growing corpus."""
        others = (self.input, self.choice, self.tokens, self.run)
        groups = [group for group in vars(self).values() if group not in others]
        return {name: group.recorded()[name] for group in groups for name in group.changed()}
