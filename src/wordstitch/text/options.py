"""How text is cut into tokens."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from wordstitch.errors import OptionError
from wordstitch.options import Options


@dataclass(frozen=True, kw_only=True)
class TokenOptions(Options):
    language: str | None = None
    """A language code such as de or tr: its casing, abbreviations, ordinals and month names."""
    sentences: Literal["auto", "line"] = "auto"
    """`line` takes each line as a sentence."""
    pretokenized: bool = False
    """Split at white space only, and take each line as a sentence."""
    tokenizer: Literal["unicode", "icu"] = "unicode"
    """`icu` also segments Chinese, Japanese, Thai and other scripts without spaces."""
    keep_case: bool = False
    """Keep `Bill` and `bill` apart."""
    apostrophes: Literal["auto", "keep", "split"] = "auto"
    """`auto` splits French, Italian and Catalan elisions such as l'école, and leaves don't and
    k'iche' whole; `keep` splits no word at an apostrophe, and `split` every word."""
    numbers: Literal["keep", "merge"] = "keep"
    """`merge` reads every number as the one word `<num>`."""
    word_chars: str = ""
    """Characters to treat as letters, such as a hyphen."""
    phrases: Path | None = None
    """A file of phrases, one a line, each read as one token."""
    spelling_map: Path | None = None
    """A file of two columns: a spelling, and the spelling to read it as."""
    lemmas: bool = False
    """Learn from the lemmas of CoNLL-U, vertical text, TEI or --parser, in place of the forms."""
    parser: str | None = None
    """A spaCy pipeline, by name or folder, that tokenizes and parses raw text."""

    def check(self) -> None:
        if self.pretokenized and self.tokenizer == "icu":
            raise OptionError("Give --pretokenized or --tokenizer icu, not both.")
        has_own_rules = self.word_chars or self.apostrophes == "split"
        if has_own_rules and (self.pretokenized or self.tokenizer == "icu"):
            raise OptionError(
                "--word-chars and --apostrophes adjust the unicode tokenizer; they cannot be "
                "combined with --pretokenized or --tokenizer icu."
            )
        if self.parser is not None and (has_own_rules or self.tokenizer == "icu"):
            raise OptionError(
                "--parser brings its own tokenizer, so --tokenizer, --word-chars and "
                "--apostrophes cannot apply. Leave them out."
            )
        if self.parser is not None and self.sentences == "line" and not self.pretokenized:
            raise OptionError(
                "--parser finds its own sentences, so --sentences line cannot apply. Leave it "
                "out, or give --pretokenized, which also takes each line as a sentence."
            )
        if any(character.isspace() for character in self.word_chars):
            raise OptionError("--word-chars cannot hold white space. To join words: --phrases.")
