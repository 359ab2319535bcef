"""The tokenizer that a model records: its rules, and the one normalisation of corpus and query."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import polars as pl

from wordstitch.errors import ModelError, OptionError
from wordstitch.text.normalisation import UNICODE_VERSION, normalise
from wordstitch.text.options import TokenOptions

_RULES_VERSION = 3
_FILE_OPTIONS = ("phrases", "spelling_map")
_NOT_IN_VERSION_1 = ("language", "sentences")
# No rule changes ASCII that has no capital, entity or odd space, and does not begin as a number.
_NORMAL = re.compile(r"(?![-+.\d])[!-%'-@\[-~]+(?: [!-%'-@\[-~]+)*")


@dataclass(frozen=True)
class Tokenizer:
    """`spellings` maps one token to another; `phrases` maps a run of tokens to one.

    `version` is that of the rules. A model keeps the one that it was learned with, so any change
    to what a text is cut into needs a new version.
    """

    options: TokenOptions = field(default_factory=TokenOptions)
    spellings: dict[str, str] = field(default_factory=dict)
    phrases: dict[tuple[str, ...], str] = field(default_factory=dict)
    version: int = _RULES_VERSION

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle of release 0a1db14 names no version."""
        vars(self).update({"version": 1} | state)

    def normalise(self, forms: pl.Series) -> pl.Series:
        """The type of each written form: its standard spelling and case, then the user's."""
        words = normalise(forms, self.options, self.version)
        return words.replace(*self._spelling_columns) if self.spellings else words

    def keys(self, typed: Sequence[str]) -> list[str]:
        """What each of these words or phrases is called in the vocabulary."""
        if all(map(_NORMAL.fullmatch, typed)):  # Each step of polars takes a while to start.
            words = [self.spellings.get(word, word) for word in typed]
        else:
            # A command line hands over bytes that are not UTF-8 as lone surrogates.
            forms = [word.encode(errors="replace").decode().strip() for word in typed]
            words = self.normalise(pl.Series(forms, dtype=pl.String)).to_list()
        return [
            self.phrases.get(tuple(self.keys(word.split())), word) if " " in word else word
            for word in words
        ]

    def key(self, typed: str) -> str:
        return self.keys([typed])[0]

    def required_key(self, typed: str) -> str:
        """`key`, or an error if what was given is no word."""
        if not isinstance(typed, str) or not typed.strip():
            raise OptionError(f"Give a word as a string that is not blank, not {typed!r}.")
        return self.key(typed)

    def splitting_at_spaces(self) -> Self:
        """The same normalisation, for text that is cut into tokens already."""
        plain: dict[str, Any] = {"tokenizer": "unicode", "word_chars": "", "apostrophes": "keep"}
        rules = replace(self.options, pretokenized=True, parser=None, **plain)
        return replace(self, options=rules, phrases={})

    def record(self) -> dict[str, Any]:
        options = self.options.recorded()
        is_first = self.version == 1
        left_out = _FILE_OPTIONS + (_NOT_IN_VERSION_1 if is_first else ())
        return {
            "version": self.version,
            "unicode": unicodedata.unidata_version if is_first else f"{UNICODE_VERSION}.0",
            "options": {name: options[name] for name in options if name not in left_out},
            "spellings": self.spellings,
            "phrases": [{"tokens": list(run), "word": word} for run, word in self.phrases.items()],
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        if record["version"] > _RULES_VERSION:
            raise ModelError("This model's tokenizer has a newer format. Upgrade wordstitch.")
        phrases = {tuple(phrase["tokens"]): phrase["word"] for phrase in record["phrases"]}
        return cls(
            TokenOptions(**record["options"]), record["spellings"], phrases, record["version"]
        )

    @cached_property
    def _spelling_columns(self) -> tuple[pl.Series, pl.Series]:
        return pl.Series(list(self.spellings)), pl.Series(list(self.spellings.values()))


def are_words(types: pl.Series) -> pl.Series:
    """Whether each type is a word, a number or an emoji, as against punctuation."""
    return types.str.contains(r"[\p{L}\p{N}\p{Co}\p{Emoji_Presentation}\p{Extended_Pictographic}]")
