"""UPOS, UAS and LAS as in the CoNLL 2018 task: punctuation counts, and subtypes do not."""

from typing import NamedTuple, Self

import numpy as np
import polars as pl

from wordstitch.arrays import Bools, Ints
from wordstitch.corpus.layers import Layer
from wordstitch.text.passage import NO_HEAD


class Analysis(NamedTuple):
    """Each token's tag, head offset and relation. Any of the three may be missing as a whole."""

    tags: Layer | None
    heads: Ints | None
    relations: Layer | None

    @classmethod
    def of_ids(
        cls, tags: Ints, tag_names: list[str], heads: Ints, relations: Ints, names: list[str]
    ) -> Self:
        """Labels without names are missing, and so are empty `heads`."""
        return cls(
            Layer(tags, pl.Series(tag_names)) if tag_names else None,
            heads if len(heads) else None,
            Layer(relations, pl.Series(names)) if names else None,
        )


def hits(found: Analysis, gold: Analysis) -> dict[str, Bools]:
    """For each measure that both allow, whether each token with a gold value is right."""
    right = {}
    if found.tags and gold.tags:
        right["upos"] = _agree(found.tags, gold.tags)[gold.tags.ids >= 0]
    if found.heads is not None and gold.heads is not None:
        is_right, is_given = found.heads == gold.heads, gold.heads != NO_HEAD
        right["uas"] = is_right[is_given]
        if found.relations and gold.relations:
            is_right &= _agree(without_subtypes(found.relations), without_subtypes(gold.relations))
            right["las"] = is_right[is_given & (gold.relations.ids >= 0)]
    return {measure: values for measure, values in right.items() if len(values)}


def without_subtypes(relations: Layer) -> Layer:
    """With `nsubj` for `nsubj:pass`."""
    bases = Layer.of_labels(relations.names.str.replace(":.*", ""))
    return Layer(np.append(bases.ids, -1)[relations.ids], bases.names)


def neighbour_heads(bounds: Ints, step: int) -> Ints:
    """(n_tokens,) a baseline: each token hangs from the next if `step` is 1, else the previous."""
    heads = np.full(bounds[-1], step)
    heads[bounds[1:] - 1 if step == 1 else bounds[:-1]] = 0
    return heads


def _agree(found: Layer, gold: Layer) -> Bools:
    places = {name: at for at, name in enumerate(gold.names)}
    return np.array([*(places.get(name, -2) for name in found.names), -2])[found.ids] == gold.ids
