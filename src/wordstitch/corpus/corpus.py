"""The encoded corpus: token ids in a ragged array, with the text and documents behind them."""

import functools
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from wordstitch.arrays import Bools, Bytes, Ints
from wordstitch.corpus.fields import Fields
from wordstitch.corpus.index import Index
from wordstitch.corpus.layers import Layer
from wordstitch.corpus.recent import Recent
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.corpus.text_blocks import Block, unpack_block
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.corpus.where import chosen_documents
from wordstitch.errors import UnknownWordError
from wordstitch.parallel.workers import start_workers
from wordstitch.store.folder import Folder
from wordstitch.store.part import Part, PartKind
from wordstitch.text.passage import GIVEN_LAYERS
from wordstitch.text.tokenizer import Tokenizer
lazy from wordstitch.corpus.copies import find_copies
lazy from wordstitch.corpus.dates import format_date

CORPUS = PartKind("corpus", 1, "It was made from counts, so it has no text and no quotations.")
CUT_UNITS = ("paragraph", "block")
"""The kinds of document that reading cuts out of a longer text."""
_CACHED_BLOCKS = 64

Unit = Literal["sentences", "paragraphs", "documents"]


class RunningText:
    """All that learning needs of a corpus, or of a part of one.

    Attributes:
        tokens: (n_tokens,) ids in `vocabulary`.
        sentences, paragraphs, documents: Bounds in `tokens`. They nest, and no unit is empty.
    """

    vocabulary: Vocabulary

    def __init__(self, tokens: Ints, sentences: Ints, paragraphs: Ints, documents: Ints) -> None:
        self.tokens = tokens
        self.sentences, self.paragraphs, self.documents = sentences, paragraphs, documents

    def containing(self, unit: Unit, positions: Ints) -> Ints:
        """The number of the sentence, paragraph or document that each position is in."""
        return np.searchsorted(getattr(self, unit), positions, side="right") - 1

    def within(self, subcorpus: Subcorpus) -> RunningText:
        """A subcorpus as a text of its own. It keeps the vocabulary, and counts, of the whole."""
        units = map(subcorpus.cut, (self.sentences, self.paragraphs, self.documents))
        text = RunningText(subcorpus.take(self.tokens), *units)
        text.vocabulary = self.vocabulary
        return text


class Corpus(RunningText):
    """A model's text, read-only and mapped from disk, with the tokenizer that cut it."""

    def __init__(self, part: Part, tokenizer: Tokenizer) -> None:
        tokens = part.array("tokens")
        units = ("sentences", "paragraphs", "documents")
        super().__init__(tokens, *(part.offsets(unit, len(tokens)) for unit in units))
        self.part, self.tokenizer = part, tokenizer
        self.facts: dict[str, Any] = part.facts
        self.capitals: Bytes = part.array("capitals")
        self.fields = Fields(part)
        self.recent = Recent()
        self._block_tokens = part.offsets("block_tokens", len(tokens))
        self._block = functools.lru_cache(_CACHED_BLOCKS)(functools.partial(_read_block, part))

    @classmethod
    def of(cls, folder: Folder) -> Self:
        return cls(folder.part(CORPUS), Tokenizer.from_record(folder.manifest["tokenizer"]))

    @cached_property
    def vocabulary(self) -> Vocabulary:  # type: ignore[override]
        """Every type seen, however rare."""
        return Vocabulary.from_table(self.part.table("vocabulary"))

    @cached_property
    def index(self) -> Index:
        return Index(self.tokens, self.vocabulary.counts, self.part)

    @cached_property
    def layers(self) -> dict[str, Layer]:
        """Those of `lemma`, `tag` and `relation` that the input had."""
        return {
            name: Layer(self.part.array(stored), self.part.table(stored)["word"])
            for name, stored in GIVEN_LAYERS.items()
            if stored in self.part
        }

    @cached_property
    def first_copies(self) -> Ints:
        """(n_docs,) for each document the first of its copies and near copies, or itself."""
        if "first_copies" in self.part:
            return self.part.array("first_copies")
        if "repeats" in self.facts["options"]:
            return np.arange(len(self.documents) - 1)

        # A corpus that records no `repeats` option was stored without looking for copies.
        are_pieces = np.full(len(self.documents) - 1, self.facts["document_unit"] in CUT_UNITS)
        words = self.vocabulary.words
        with start_workers() as workers:
            return find_copies(self.tokens, words, self.documents, are_pieces, workers)

    @property
    def heads(self) -> Ints | None:
        """For each token the offset to its head: 0 at a root, `NO_HEAD` where it is unknown."""
        return self.part.array("heads") if "heads" in self.part else None

    def type_id(self, word: str) -> int:
        """The id of a word as a user typed it, however rare it is."""
        found = self.vocabulary.find(self.tokenizer.required_key(word))
        if found is None:
            raise UnknownWordError(self.absence(word))
        return found

    def absence(self, word: str) -> str:
        """What to say of a word that the corpus lacks."""
        key = self.tokenizer.key(word)
        if len(key) > 1 and any(mark in key for mark in " -"):
            return (
                f"{word!r} is not in the corpus as one token. `lines` finds it as a phrase; to "
                "make it one token, list it in a --phrases file and learn again."
            )
        hint = self.vocabulary.suggestion(key)
        if self.layers:
            hint += " A contraction is found by its words: `in dem` for `im`."
        return f"{word!r} is not in the corpus.{hint}"

    def chosen(self, where: Sequence[str] | None) -> Bools:
        """(n_docs,) whether each document meets the conditions of `--where`."""
        if not where:
            return np.ones(len(self.documents) - 1, bool)
        return chosen_documents(where, self.fields.names, self.fields.column)

    def subcorpus(self, where: Sequence[str] | None) -> Subcorpus | None:
        """The documents that `--where` chooses; None if it is not given."""
        if not where:
            return None
        return Subcorpus.of_units(self.documents, np.flatnonzero(self.chosen(where)))

    def dates(self, documents: Ints) -> list[str | None]:

        return [format_date(*row[1:]) for row in self.fields.citing[documents].iter_rows()]

    def quote(self, start: int, stop: int) -> str:
        """The text from the start of token `start` to the end of token `stop - 1`, verbatim."""
        return self._between(self._edge(start, is_end=False), self._edge(stop - 1, is_end=True))

    def quote_around(self, start: int, inner: tuple[int, int], stop: int) -> tuple[str, str, str]:
        """`quote(start, stop)` in three pieces, with the `inner` start and stop in the middle."""
        first, last = self._edge(start, is_end=False), self._edge(stop - 1, is_end=True)
        opening, closing = self._edge(inner[0], is_end=False), self._edge(inner[1] - 1, is_end=True)
        spans = (first, opening), (opening, closing), (closing, last)
        left, word, right = (self._between(*span) for span in spans)
        return left, word, right

    def _edge(self, token: int, is_end: bool) -> tuple[int, int]:
        """The block and the byte within it where a token starts or ends."""
        number = int(np.searchsorted(self._block_tokens, token, side="right")) - 1
        block, within = self._block(number), int(token - self._block_tokens[number])
        if not is_end and token and within in block.sharing:
            return self._edge(token - 1, is_end)
        return number, int((block.ends if is_end else block.starts)[within])

    def _between(self, start: tuple[int, int], stop: tuple[int, int]) -> str:
        texts = [self._block(number).text for number in range(start[0], stop[0] + 1)]
        texts[-1] = texts[-1][: stop[1]]
        texts[0] = texts[0][start[1] :]
        return b"".join(texts).decode()


def _read_block(part: Part, number: int) -> Block:
    start, stop = part.array("block_bytes")[number : number + 2]
    return unpack_block(part.array("text")[start:stop])
