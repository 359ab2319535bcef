"""Corpora and comparisons that many tests share."""

import ctypes
import os
import random
import subprocess
import sys
import textwrap
from itertools import pairwise

import numpy as np
import polars as pl
import pytest

from wordstitch.corpus.corpus import Corpus
from wordstitch.store.folder import open_folder

TOPICS = {
    "farm": (["cow", "goat", "sheep", "horse"], ["eats", "chews"], ["hay", "grass", "oats"]),
    "port": (["ship", "barge", "ferry", "sloop"], ["carries", "loads"], ["coal", "salt", "wool"]),
    "court": (
        ["judge", "clerk", "lawyer", "juror"],
        ["reads", "signs"],
        ["writs", "deeds", "wills"],
    ),
}


def topical_documents(count=120, seed=0):
    """Dated documents in which the words of one list of `TOPICS` are used alike."""
    rng = random.Random(seed)
    documents = []
    for number in range(count):
        topic = list(TOPICS)[number % len(TOPICS)]
        sentences = ["The {} {} the {}.".format(*map(rng.choice, TOPICS[topic])) for _ in range(8)]
        fields = {"id": f"d{number}", "date": str(1850 + number // 4), "topic": topic}
        documents.append(fields | {"text": " ".join(sentences)})
    return documents


def zipfian_texts(count=300):
    rng = np.random.default_rng(0)
    return [" ".join(f"w{n % 5000}" for n in rng.zipf(1.2, 700)) for _ in range(count)]


def corpus_of(model):
    return Corpus.of(open_folder(model.path))


def units(model, unit="sentences"):
    """The corpus as lists of words."""
    corpus = corpus_of(model)
    words = corpus.vocabulary.words.gather(corpus.tokens).to_list()
    return [words[start:stop] for start, stop in pairwise(getattr(corpus, unit))]


def assert_same_arrays(first, second, ignore=("text", "block_bytes", "block_tokens")):
    """Two models hold identical arrays, apart from how their verbatim text is packed."""
    names = {path.relative_to(first.path) for path in first.path.rglob("*.npy")}
    assert names == {path.relative_to(second.path) for path in second.path.rglob("*.npy")}
    for name in names:
        if name.stem not in ignore:
            left, right = np.load(first.path / name), np.load(second.path / name)
            np.testing.assert_array_equal(left, right, err_msg=str(name))
    for name in (path.relative_to(first.path) for path in first.path.rglob("words.parquet")):
        assert pl.read_parquet(first.path / name).equals(pl.read_parquet(second.path / name))


def reported(model, kind="skipped"):
    return {row["reason"]: row["count"] for row in model.info()[kind]}


COMMAND = [sys.executable, "-m", "wordstitch"]
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc or /dev/full")
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes, limits or signals")

_IS_WINE = os.name == "nt" and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")
needs_dask = pytest.mark.skipif(_IS_WINE, reason="Dask waits for Windows's coarse clock to repeat")


def run_script(script, *arguments):
    command = [sys.executable, "-W", "ignore", "-c", textwrap.dedent(script), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
