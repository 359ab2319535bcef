"""What every reader yields."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import polars as pl

GIVEN_LAYERS = {"lemma": "lemmas", "tag": "tags", "relation": "relations"}
"""The layers that input can bring, and their names in an annotation and in the store."""
LABEL_COLUMNS = tuple(GIVEN_LAYERS.values())
NO_HEAD = np.iinfo(np.int32).min


class Break(IntEnum):
    """The largest unit that starts at a token. Each implies the smaller ones."""

    NONE = 0
    SENTENCE = 1
    PARAGRAPH = 2
    DOCUMENT = 3


@dataclass(slots=True)
class Passage:
    """A stretch of input: raw `text`, or ready `tokens`.

    Ready tokens are one sentence, unless an `annotation` gives a row to each: its `lemmas`, `tags`,
    `relations` and `heads`, whether it `is_first` in a sentence, and whether it `follows_space`.
    Where `is_first` is null the tokenizer decides. These columns are optional:

    - `opens_paragraph`, for paragraphs within the passage;
    - `sent_id`, the input's name for the sentence;
    - `contraction` and `contraction_size`, on the first of the words that are written as one;
    - `written`, where the text differs from the `form`: `zum` for `zu`, then nothing for `dem`.

    A passage that opens a document carries its `fields` and its `place` in the input. It is
    `divisible` if the input marks no documents, so that `--documents` decides. A row
    `is_numbered` if it had no id, and was given its position.
    """

    opens: Break
    text: str = ""
    tokens: list[str] | None = None
    annotation: pl.DataFrame | None = None
    fields: dict[str, str] | None = None
    place: str = ""
    divisible: bool = False
    is_numbered: bool = False
