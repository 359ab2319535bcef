"""Word pairs that people rated for similarity."""

import math
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from wordstitch.errors import InputError
from wordstitch.evaluation.scores import Score
from wordstitch.numeric.similarity import unit_rows
from wordstitch.numeric.statistics import spearman
from wordstitch.readers.files import numbered_lines
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.vectors.space import Space


class RatedPair(NamedTuple):
    first: str
    second: str
    rating: float


def parse_pair(line: str) -> RatedPair | None:
    """`word word rating`, separated by tabs, semicolons, commas or spaces."""
    separator = next((mark for mark in "\t;," if line.count(mark) >= 2), r"\s+")
    cells = [cell.strip(' "') for cell in re.split(separator, line.strip().rstrip(",;"))]
    try:
        first, second, written = cells
        rating = float(written.replace(",", "."))
    except ValueError:
        return None
    return RatedPair(first, second, rating) if first and second and math.isfinite(rating) else None


def read_pairs(path: Path) -> list[RatedPair]:
    """The first line may be a header; lines that start with `#` are comments."""
    lines = [row for row in numbered_lines(path) if row[1].strip(" \t\n,;") and row[1][0] != "#"]
    pairs = []
    for number, line in lines:
        if pair := parse_pair(line):
            pairs.append(pair)
        elif number != lines[0][0]:
            raise InputError(
                f"{path}, line {number}: expected two words and a rating, separated by tabs, "
                f"and found {line.strip()[:80]!r}."
            )
    if not pairs:
        raise InputError(f"{path} holds no rated pairs. Each line needs two words and a rating.")
    return pairs


def score_pairs(space: Space, tokenizer: Tokenizer, pairs: list[RatedPair], name: str) -> Score:
    """Spearman's correlation of cosines with ratings, over the pairs that have both vectors."""
    words = pl.Series(tokenizer.keys([word for pair in pairs for word in pair[:2]]))
    rows = space.vocabulary.ids(words).reshape(-1, 2)
    known = (rows >= 0).all(axis=1)
    cosines = unit_rows(space.vectors[rows[known]]).prod(axis=1).sum(axis=1)
    ratings = np.array([pair.rating for pair in pairs])[known]
    return Score("similarity", name, "spearman", spearman(cosines, ratings), 0.0, known.mean())
