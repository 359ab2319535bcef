"""Other tools' word vectors, each at its defaults, from text that is already tokenized."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl
from peers import import_peer

from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.vectors.space import Space

DIM = 200
THREADS = 2
# For each system, the peer that trains it and the options of that peer's `train_vectors`.
PEERS = {
    "skip-gram": ("gensim", {"sg": 1, "vector_size": DIM, "workers": THREADS}),
    "cbow": ("gensim", {"sg": 0, "vector_size": DIM, "workers": THREADS}),
    "cbow-50": ("gensim", {"sg": 0, "vector_size": 50, "workers": THREADS}),
    "fasttext": ("fasttext", {"dim": DIM, "thread": THREADS}),
    "hyperhyper": ("hyperhyper", {"dim": DIM}),
}


def write_tokens(corpus: Corpus, path: Path) -> None:
    """A line per paragraph, without punctuation: the text that wordstitch's own windows see."""
    words = np.array(corpus.vocabulary.words.to_list(), object)
    with path.open("w", encoding="utf-8") as file:
        for start, stop in pairwise(corpus.paragraphs):
            ids = corpus.tokens[start:stop]
            print(*words[ids[corpus.vocabulary.is_word[ids]]], file=file)


def train_peer(system: str, tokens: Path) -> tuple[float, Space]:
    """Return the training seconds and the vectors of `system`, a key of `PEERS`."""
    peer, options = PEERS[system]
    seconds, words, vectors = import_peer(peer, f"{peer}_tasks").train_vectors(tokens, **options)
    vocabulary = Vocabulary(pl.Series(words), np.zeros(len(words), int))
    return seconds, Space(vocabulary, np.asarray(vectors, np.float32))
