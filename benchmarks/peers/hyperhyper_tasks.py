"""Training in hyperhyper, timed in its own process."""

import tempfile
import time
from pathlib import Path

import hyperhyper
import numpy as np


def split_texts(texts: list[str]) -> list[list[str]]:
    return [text.split() for text in texts]


def train_vectors(tokens: Path, dim: int) -> tuple[float, list[str], np.ndarray]:
    """Return the training seconds, words and vectors for a file with a sentence per line."""
    start = time.perf_counter()
    lines = tokens.read_text(encoding="utf-8").splitlines()
    corpus = hyperhyper.Corpus.from_sents(lines, no_below=0, preproc_func=split_texts)
    with tempfile.TemporaryDirectory() as directory:
        bunch = hyperhyper.Bunch(Path(directory, "bunch"), corpus)
        vectors = bunch.svd(dim=dim, keyed_vectors=True, evaluate=False)
    return time.perf_counter() - start, vectors.index_to_key, vectors.vectors
