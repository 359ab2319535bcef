"""Analogy questions in the format of Mikolov et al. (2013)."""

from pathlib import Path

import numpy as np
import polars as pl

from wordstitch.arrays import Floats, Ints
from wordstitch.errors import InputError
from wordstitch.evaluation.scores import Score
from wordstitch.numeric.similarity import top_k_cosine, unit_rows
from wordstitch.parallel.workers import Workers, even_slices
from wordstitch.readers.files import numbered_lines
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.vectors.space import Space

CANDIDATES = 30_000  # The commonest words; a question with any other word is not asked.
_SHARD_QUESTIONS = 512


def read_questions(path: Path) -> list[list[str]]:
    """Lines of `a b c d`. A line that starts with `:` names a section, and `#` a comment."""
    questions = []
    for number, line in numbered_lines(path):
        if line.isspace() or line[0] in ":#":
            continue
        words = line.strip().split("\t") if line.strip().count("\t") == 3 else line.split()
        if len(words) != 4:
            raise InputError(
                f"{path}, line {number}: expected the four words of an analogy, and found "
                f"{line.strip()[:80]!r}."
            )
        questions.append(words)
    if not questions:
        raise InputError(f"{path} holds no analogies. Each line needs four words.")
    return questions


def score_questions(
    space: Space, tokenizer: Tokenizer, questions: list[list[str]], name: str, workers: Workers
) -> Score:
    """3CosAdd accuracy among the commonest words. The baseline answers with c's neighbour."""
    words = pl.Series(tokenizer.keys([word for question in questions for word in question]))
    rows = space.vocabulary.ids(words).reshape(-1, 4)
    known = ((rows >= 0) & (rows < CANDIDATES)).all(axis=1)
    asked = rows[known]
    if not len(asked):
        return Score("analogy", name, "accuracy", None, None, 0.0)
    candidates = unit_rows(space.vectors[:CANDIDATES])
    shards = even_slices(len(asked), _SHARD_QUESTIONS)
    right = np.sum(workers.map(lambda at: _count_right(candidates, asked[at]), shards), axis=0)
    accuracy, baseline = right / len(asked)
    return Score("analogy", name, "accuracy", accuracy, baseline, known.mean())


def _count_right(candidates: Floats, questions: Ints) -> list[int]:
    a, b, c = candidates[questions[:, :3].T]
    answers = (top_k_cosine(asked, candidates, 1, questions[:, :3])[0] for asked in (b - a + c, c))
    return [int((found == questions[:, 3:]).sum()) for found in answers]
