"""An earlier dictionary, whose vectors stand in for context words."""

from pathlib import Path

import numpy as np

from wordstitch.arrays import Floats
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.errors import InputError, warn
from wordstitch.numeric.similarity import unit_rows
from wordstitch.store.folder import open_folder
from wordstitch.vectors.formats.word2vec import read_word2vec
from wordstitch.vectors.space import VECTORS, Space


def look_up(path: Path, words: Vocabulary) -> Floats:
    """(n_words + 1, dim) unit vectors, the last for OOV, from a model or a file of vectors."""
    path = path.expanduser()
    space = (
        Space.from_part(open_folder(path).part(VECTORS)) if path.is_dir() else read_word2vec(path)
    )
    rows = space.vocabulary.ids(words.words)
    share = words.counts[rows >= 0].sum() / words.counts.sum()
    if not share:
        raise InputError(f"{path} has none of this text's words. Give another dictionary.")
    if share < 0.5:
        warn(f"{path} covers only {share:.0%} of this text. Are both in the same letter case?")
    return unit_rows(np.vstack([space.vectors, space.oov_vector])[np.append(rows, -1)])
