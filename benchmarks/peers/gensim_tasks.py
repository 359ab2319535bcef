"""Training and lookups in gensim, timed in its own process."""

import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec


def train_vectors(tokens: Path, **options: Any) -> tuple[float, list[str], np.ndarray]:
    """Return the training seconds, words and vectors for a file with a sentence per line."""
    start = time.perf_counter()
    model = Word2Vec(corpus_file=str(tokens), **options)
    return time.perf_counter() - start, model.wv.index_to_key, model.wv.vectors


def time_lookups(
    words: list[str], vectors: np.ndarray, queries: dict[str, list[str]], rounds: int
) -> list[float]:
    """Return, for each method name in `queries`, the least seconds to call it on all its words."""
    keyed_vectors = KeyedVectors(vectors.shape[1])
    keyed_vectors.add_vectors(words, vectors)

    def time_method(method: Callable[[str], Any], arguments: list[str]) -> float:
        timer = timeit.Timer(lambda: [method(word) for word in arguments], "import gc; gc.enable()")
        return min(timer.repeat(rounds, number=1))

    return [time_method(getattr(keyed_vectors, name), queries[name]) for name in queries]
