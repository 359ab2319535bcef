"""Writing a space in the formats that other tools read."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from wordstitch.arrays import Floats
from wordstitch.corpus.vocabulary import OOV
from wordstitch.errors import ModelError, warn
from wordstitch.parallel.workers import even_slices
from wordstitch.store.output import write_file, write_files
from wordstitch.store.part_writer import write_npy
from wordstitch.vectors.space import Space

_BLOCK_ROWS = 10_000


def spaceless_keys(words: pl.Series) -> list[str]:
    """Keys for formats that split at spaces: `new york` is `new_york`, unless that is a word."""
    keys = words.to_list()
    taken = set(keys)
    for row in words.str.contains(r"\s").arg_true():
        joint = "_"
        while (key := joint.join(keys[row].split())) in taken:
            joint += "_"
        if joint != "_":
            warn(f"{keys[row]!r} is written as {key!r}, as the shorter key is another word.")
        taken.add(key)
        keys[row] = key
    return keys


def text_rows(keys: list[str] | None, vectors: np.ndarray, separator: str = " ") -> Iterator[bytes]:
    """Lines of a key and its row of (n, dim) vectors, a block of lines at a time.

    Each number is the shortest that reads back as the same float32.
    """
    for block in even_slices(len(vectors), _BLOCK_ROWS):
        rows = pl.DataFrame(vectors[block], orient="row")
        if keys is not None:
            rows.insert_column(0, pl.Series("key", keys[block]))
        yield rows.write_csv(
            separator=separator, include_header=False, quote_style="never"
        ).encode()


def _shape_line(space: Space) -> bytes:
    return f"{len(space.vocabulary)} {space.dim}\n".encode()


def _write_word2vec(space: Space, path: Path) -> None:
    with write_file(path) as file:
        file.write(_shape_line(space))
        file.writelines(text_rows(spaceless_keys(space.vocabulary.words), space.vectors))


def _write_word2vec_binary(space: Space, path: Path) -> None:
    with write_file(path) as file:
        file.write(_shape_line(space))
        for key, vector in zip(spaceless_keys(space.vocabulary.words), space.vectors, strict=True):
            file.write(key.encode() + b" " + vector.astype("<f4").tobytes() + b"\n")


def _write_glove(space: Space, path: Path) -> None:
    with write_file(path) as file:
        file.writelines(text_rows(spaceless_keys(space.vocabulary.words), space.vectors))


def _write_npy(space: Space, path: Path) -> None:
    with write_files([path, path.with_suffix(".words.txt")]) as (file, words):
        write_npy(file, space.vectors)
        words.writelines(f"{word}\n".encode() for word in space.vocabulary.words)


def _write_projector(space: Space, directory: Path) -> None:
    embedding = {
        "tensorName": "wordstitch",
        "tensorShape": space.vectors.shape,
        "tensorPath": "vectors.tsv",
        "metadataPath": "metadata.tsv",
    }
    paths = [directory / name for name in ("vectors.tsv", "metadata.tsv", "config.json")]
    with write_files(paths) as (vectors, metadata, config):
        vectors.writelines(text_rows(None, space.vectors, "\t"))
        table = space.vocabulary.table()
        metadata.write(table.write_csv(separator="\t", quote_style="never").encode())
        config.write(json.dumps({"embeddings": [embedding]}, indent=1).encode())


def scaled_to_largest(rows: Floats) -> Floats:
    """(n, dim) rows, each divided by its largest absolute value."""
    largest = np.abs(rows).max(axis=1, keepdims=True)
    return rows / np.where(largest > 0, largest, 1)


def swell_rows(oov: Floats, vectors: Floats, scaled: bool = True) -> Floats:
    """(n_words + 1, dim) `oov`, then the vectors, `scaled_to_largest` if `scaled`.

    A word that never had a context, such as one that only starts lines, gets `oov` too.
    """
    rows = np.vstack([oov, vectors])
    rows[~rows.any(axis=1)] = oov
    return scaled_to_largest(rows) if scaled else rows


def write_dictionary(words: pl.Series, blocks: Iterable[Floats], path: Path) -> None:
    """Blocks of (n_words + 1, dim) `swell_rows`, one under another, each row after its word."""
    keys = [OOV, *spaceless_keys(words)]
    with write_file(path) as file:
        for rows in blocks:
            file.writelines(text_rows(keys, rows))


def _write_swell(space: Space, path: Path) -> None:
    write_dictionary(space.vocabulary.words, [swell_rows(space.oov_vector, space.vectors)], path)


def _write_swell_contexts(space: Space, path: Path) -> None:
    if space.contexts is None:
        raise ModelError(
            "This model has no context vectors. "
            "Learn it with --method cca, pca, two-step or two-step-pca."
        )
    rows = space.contexts.vectors.reshape(len(space.contexts.vectors), -1)
    write_dictionary(space.contexts.vocabulary.words, [swell_rows(rows[-1], rows[:-1])], path)


WRITERS: dict[str, Callable[[Space, Path], None]] = {
    "word2vec": _write_word2vec,
    "word2vec-binary": _write_word2vec_binary,
    "glove": _write_glove,
    "npy": _write_npy,
    "projector": _write_projector,
    "swell": _write_swell,
    "swell-contexts": _write_swell_contexts,
}
