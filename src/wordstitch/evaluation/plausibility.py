"""Head and dependent pairs that people rated for plausibility, as in SP-10K."""

import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from wordstitch.arrays import Floats, Ints
from wordstitch.errors import InputError
from wordstitch.evaluation.scores import Score
from wordstitch.numeric.similarity import top_k
from wordstitch.numeric.statistics import spearman
from wordstitch.readers.files import numbered_lines
from wordstitch.slots.contexts import Slots
from wordstitch.slots.slot_model import SlotModel
from wordstitch.syntax.dependencies import INVERSE
from wordstitch.syntax.parse import GivenParser


class RatedLink(NamedTuple):
    head: str
    dependent: str
    relation: str
    rating: float


def parse_link(line: str) -> RatedLink | None:
    """`head, dependent, relation, rating`, separated by tabs."""
    try:
        head, dependent, relation, written = (cell.strip() for cell in line.strip().split("\t"))
        rating = float(written.replace(",", "."))
    except ValueError:
        return None
    is_whole = head and dependent and relation[:1].isalpha() and math.isfinite(rating)
    return RatedLink(head, dependent, relation, rating) if is_whole else None


def read_links(path: Path) -> list[RatedLink]:
    """The first line may be a header; lines that start with `#` are comments."""
    lines = [row for row in numbered_lines(path) if row[1].strip() and row[1][0] != "#"]
    links = [parse_link(line) for _, line in lines]
    faulty = [number for (number, _), link in zip(lines, links, strict=True) if link is None]
    if faulty[faulty[:1] == [row[0] for row in lines[:1]] :] or not any(links):
        raise InputError(
            f"{path}, line {faulty[-1] if faulty else 1}: expected a head, a dependent, a relation "
            "and a rating, separated by tabs."
        )
    return [link for link in links if link]


def score_links(slots: SlotModel, links: list[RatedLink], name: str) -> list[Score]:
    """For each relation, Spearman's correlation of ratings with p(dependent | relation, head).

    The baseline is the dependent's frequency.
    """
    if slots.part.facts["links"] != GivenParser.name:
        raise InputError(
            f"{name} rates dependency relations, and this model's text has no parse. "
            "Learn from CoNLL-U, or with --parser."
        )
    judge, scores = _Judge(slots), []
    for relation in dict.fromkeys(link.relation for link in links):
        rated = [link for link in links if link.relation == relation]
        heads = slots.corpus.tokenizer.keys([link.head for link in rated])
        dependents = slots.corpus.tokenizer.keys([link.dependent for link in rated])
        path = tuple(slots.relation(step + INVERSE) for step in relation.split("_"))
        rows = []
        for head in dict.fromkeys(heads):
            probabilities = judge.probabilities(head, path)
            for link, own, dependent in zip(rated, heads, dependents, strict=True):
                if (
                    own == head
                    and probabilities is not None
                    and len(forms := judge.forms(dependent))
                ):
                    rows.append(
                        (probabilities[forms].sum(), judge.counts[forms].sum(), link.rating)
                    )
        guesses, counts, ratings = np.array(rows).reshape(-1, 3).T
        figures = spearman(guesses, ratings), spearman(counts, ratings), len(rows) / len(rated)
        scores.append(Score("plausibility", name, f"spearman {relation}", *figures))
    return scores


_MIDDLE_WORDS = 20  # The likeliest words that a path of relations passes through at each step.


class _Judge:
    """Rated words are lemmas, so in a model of forms each stands for all its forms."""

    def __init__(self, slots: SlotModel) -> None:
        self._predictor = slots.by_links
        self.counts = slots.space.vocabulary.counts
        self._rows = _rows_by_lemma(slots)
        self._likeliest = cache(self._likeliest_fillers)

    def forms(self, lemma: str) -> Ints:
        return np.array(self._rows.get(lemma, []), np.int64)

    def probabilities(self, head: str, path: tuple[int, ...]) -> Floats | None:
        """A path such as `nsubj_amod` passes through the likeliest words of each step."""
        words = self.forms(head)
        if not len(words):
            return None
        seen = [self._predictor.fillers.block(word, path[0])[1].sum() for word in words.tolist()]
        weights = np.array(seen) + 0.1
        probabilities = sum(
            w * self._fillers(word, path[0]) for w, word in zip(weights, words, strict=True)
        )
        for relation in path[1:]:
            before, probabilities = np.asarray(probabilities), np.zeros(len(self.counts))
            for word in top_k(before, _MIDDLE_WORDS).tolist():
                fillers, shares = self._likeliest(word, relation)
                probabilities[fillers] += before[word] * shares
        return np.asarray(probabilities / np.sum(probabilities))

    def _fillers(self, word: int, relation: int) -> Floats:
        return np.exp(self._predictor.predict(Slots.single(np.array([relation]), np.array([word]))))

    def _likeliest_fillers(self, word: int, relation: int) -> tuple[Ints, Floats]:
        probabilities = self._fillers(word, relation)
        best = top_k(probabilities, 5000).astype(np.int32)
        return best, probabilities[best]


def _rows_by_lemma(slots: SlotModel) -> dict[str, list[int]]:
    """Each word, and with it the forms that mostly have it as their lemma."""
    corpus, words = slots.corpus, slots.space.vocabulary.words.to_list()
    rows = {word: [row] for row, word in enumerate(words)}
    if (lemmas := corpus.layers.get("lemma")) is None:
        return rows
    ids = corpus.vocabulary.renumbering(slots.part.array("types")[: len(words)])
    uses = pl.DataFrame(
        {"row": ids[slots.sample.take(corpus.tokens)], "lemma": slots.sample.take(lemmas.ids)}
    )
    pairs = uses.filter(pl.min_horizontal(pl.all()) >= 0).group_by(pl.all()).len()
    usual = pairs.filter(2 * pl.col("len") > pl.col("len").sum().over("row")).sort("row")
    for row, lemma in zip(usual["row"], lemmas.names.gather(usual["lemma"]), strict=True):
        if lemma != words[row]:
            rows.setdefault(lemma, []).append(row)
    return rows
