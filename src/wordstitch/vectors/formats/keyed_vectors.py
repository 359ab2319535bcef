"""A space as gensim holds one."""

from importlib import import_module
from typing import Any

import numpy as np

from wordstitch.errors import OptionError
from wordstitch.vectors.space import Space


def keyed_vectors(space: Space) -> Any:
    try:
        gensim_models = import_module("gensim.models")
    except ImportError as error:
        raise OptionError(
            "to_gensim() needs gensim, which cannot be imported in this Python. Write the vectors "
            "with `wordstitch export --to word2vec MODEL -o vectors.txt`, and read that file with "
            "KeyedVectors.load_word2vec_format in a Python that has gensim."
        ) from error
    keyed = gensim_models.KeyedVectors(space.dim)
    words = space.vocabulary.words.to_list()
    keyed.add_vectors(words, np.array(space.vectors))
    for word, count in zip(words, space.vocabulary.counts.tolist(), strict=True):
        keyed.set_vecattr(word, "count", count)
    return keyed
