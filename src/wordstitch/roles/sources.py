"""Where a labeller's knowledge of words comes from: a model, a word2vec file or a word list."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from wordstitch.arrays import Floats, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.errors import InputError, OptionError
from wordstitch.readers.files import numbered_lines
from wordstitch.roles.links import Linker
from wordstitch.store.folder import Folder, open_folder
from wordstitch.store.writing import FolderWriter
from wordstitch.text.tokenizer import Tokenizer, are_words
from wordstitch.vectors.formats.word2vec import read_word2vec
from wordstitch.vectors.space import VECTORS
from wordstitch.vectors.word_vectors import WordVectors
lazy from wordstitch.grammar.grammar import GRAMMAR, Grammar
lazy from wordstitch.vectors.tokens.contextual import contextual_vectors

_MOST_WORDS = 500_000  # A labeller stores them all, and rarer words do as well by spelling.
_COMMON_WORDS = 150  # About this many of a corpus's commonest words are function words.


@dataclass(frozen=True)
class WordSource:
    """With no `word_vectors` the input is localist. A `linker` is from a taught model."""

    tokenizer: Tokenizer
    word_vectors: WordVectors | None = None
    is_contextual: bool = False
    linker: Linker | None = None

    @classmethod
    def open(cls, vectors: Any, is_contextual: bool = False) -> Self:
        """`vectors` is None, a path, or a Model, which lies in a layer above this one."""
        if vectors is None:
            if is_contextual:
                raise OptionError("--contextual needs word vectors. Add --vectors.")
            return cls(Tokenizer())
        path = path_of(vectors, "--vectors")
        if path.is_dir():
            word_vectors = WordVectors.of(folder := open_folder(path))
            return cls(word_vectors.tokenizer, word_vectors, is_contextual, Linker.of_model(folder))
        if not path.exists():
            raise InputError(f"There is no model or word2vec file {path}. Check the path.")
        plain = Tokenizer()
        return cls(
            plain, WordVectors(read_word2vec(path, plain, _MOST_WORDS), plain), is_contextual
        )

    @classmethod
    def of_labeller(cls, folder: Folder, is_contextual: bool) -> Self:
        """The tokenizer, the vectors and the parser that `write` stored with a labeller."""
        word_vectors = WordVectors.of(folder) if VECTORS.name in folder.parts else None
        tokenizer = Tokenizer.from_record(folder.manifest["tokenizer"])
        return cls(tokenizer, word_vectors, is_contextual, Linker.of_labeller(folder))

    def write(self, folder: FolderWriter) -> None:
        """The whole space goes along, for the words that training never saw."""
        folder.facts["tokenizer"] = self.tokenizer.record()
        if self.word_vectors:
            space, writer = self.word_vectors.space, folder.part(VECTORS)
            space.write(writer)
            writer.finish(summary=f"{len(space.vocabulary):,} words, {space.dim} dimensions")
        if self.linker:
            self.linker.write(folder)

    def rarity(self, words: pl.Series) -> Floats:
        """(n_words,) near 0 for the corpus's commonest words, and 1 for rare or unknown ones."""
        if not self.word_vectors:
            return np.ones(len(words))
        ranks = self.word_vectors.space.vocabulary.ids(words) + 1.0
        return np.where(ranks > 0, ranks**3 / (ranks**3 + _COMMON_WORDS**3), 1)

    def vectors(self, words: pl.Series, ids: Ints, bounds: Ints) -> tuple[Floats, Ints]:
        """An (n_rows, dim) table of vectors, and (n_tokens,) each token's row in it.

        `ids` are (n_tokens,) places in `words`, and `bounds` those of the sentences. Punctuation
        has zeros. Contextual vectors have a row for each token.
        """
        if not self.word_vectors:
            return np.zeros((len(words), 0), np.float32), ids
        table = np.zeros((len(words), self.word_vectors.space.dim), np.float32)
        is_word = are_words(words)
        table[is_word.to_numpy()] = self.word_vectors.lookup(words.filter(is_word))
        if not self.is_contextual:
            return table, ids

        return contextual_vectors(self.word_vectors.space, table, ids, bounds), np.arange(len(ids))


def path_of(given: Any, name: str) -> Path:
    path = given if isinstance(given, str | os.PathLike) else getattr(given, "path", None)
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"{name} takes a model or a path, not a {type(given).__name__}.")
    return Path(path).expanduser()


def closed_words(path: Path, tokenizer: Tokenizer) -> list[str]:
    """The function words of a model's grammar, or the words of a file."""
    if path.is_dir():
        folder = open_folder(path)
        listed = Grammar(folder.part(GRAMMAR), Corpus.of(folder)).closed_words()
    else:
        listed = [word for _, line in numbered_lines(path) for word in line.split()]
        listed = [word.strip(',;"') or word for word in listed]
    if not listed:
        raise InputError(f"{path} holds no closed-class words. Give a file with one word a line.")
    return sorted(set(tokenizer.keys(listed)))
