"""Training in fastText, timed in its own process."""

import time
from pathlib import Path
from typing import Any

import fasttext
import numpy as np


def train_vectors(tokens: Path, **options: Any) -> tuple[float, list[str], np.ndarray]:
    """Return the training seconds, words and vectors for a file with a sentence per line."""
    start = time.perf_counter()
    model = fasttext.train_unsupervised(str(tokens), verbose=0, **options)
    return time.perf_counter() - start, model.words, np.array([model[w] for w in model.words])
