"""Uses of words that people sorted into senses, as SemEval-2013 task 13 and DWUG give them."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
lazy from sklearn.metrics import adjusted_rand_score
lazy from sklearn.metrics.cluster import contingency_matrix

from wordstitch.arrays import Array, Ints
from wordstitch.errors import InputError
from wordstitch.evaluation.scores import Score
from wordstitch.readers.files import numbered_lines
from wordstitch.syntax.parse import Parser
from wordstitch.text.passage import NO_HEAD
from wordstitch.text.tokenizer import Tokenizer
lazy from wordstitch.senses.inventory import SenseInventory
lazy from wordstitch.text.tokens import tokenize

_UNSORTED = "-1"  # DWUG's cluster for the uses that its annotators could not judge.


class GoldUse(NamedTuple):
    lemma: str
    left: str
    word: str
    right: str
    sense: str


def parse_use(line: str) -> GoldUse | None:
    """A use in either format. Of several weighted senses, the heaviest counts."""
    try:
        if line.lstrip().startswith("{"):
            row = json.loads(line)
            lemma, text, (start, end) = row["lemma"], row["text"], row["span"]
            sense = row["cluster"]
        else:
            lemma, _, _, start, end, text, senses = line.rstrip("\r\n").split("\t")
            weighted = [label.partition("/") for label in senses.split()]
            sense = max(weighted, key=lambda label: float(label[2] or 1))[0]
        start, end = int(start), int(end)
        use = GoldUse(str(lemma), text[:start], text[start:end], text[end:], str(sense))
        return use if start >= 0 and use.word.strip() else None
    except ValueError, KeyError, TypeError, AttributeError:
        return None


def read_uses(path: Path) -> list[GoldUse]:
    """The uses of a file, a line each as for `parse_use`; `#` starts a comment."""
    uses = []
    for number, line in numbered_lines(path):
        if use := parse_use(line):
            uses.append(use)
        elif line.strip() and line[0] != "#":
            raise InputError(
                f"{path}, line {number}: expected a use of a word, and found "
                f"{line.strip()[:60]!r}. Give JSON with lemma, text, span and cluster, or the "
                "columns lemma, id, word, start, end, text and sense, separated by tabs."
            )
    if all(use.sense == _UNSORTED for use in uses):
        raise InputError(f"{path} holds no use with a sense. Give a file of labelled uses.")
    return uses


def score_uses(
    inventory: SenseInventory,
    tokenizer: Tokenizer,
    uses: Sequence[GoldUse],
    name: str,
    force: bool = True,
) -> list[Score]:
    """Each lemma's uses are divided afresh. Scores are means over lemmas, beside one sense for all.

    Uses of cluster -1, which DWUG's annotators could not judge, are divided but not scored. A
    doubtful use is scored in its likeliest sense; without `force`, those make one more group.
    """
    by_lemma = defaultdict(list)
    for use in uses:
        by_lemma[use.lemma].append(use)
    divisions = []
    for group in by_lemma.values():
        gold = np.array([use.sense for use in group])
        if (is_sorted := gold != _UNSORTED).any():
            found = _divide(inventory, tokenizer, group, force)
            divisions.append((gold[is_sorted], found[is_sorted]))
    coverage = sum(len(gold) for gold, _ in divisions) / len(uses)

    def score(label: str, measure: Callable[[Array, Array], float]) -> Score:
        value = np.mean([measure(gold, found) for gold, found in divisions])
        baseline = np.mean([measure(gold, np.ones_like(found)) for gold, found in divisions])
        return Score("senses", name, label, float(value), float(baseline), coverage)

    return [score("adjusted-rand", adjusted_rand_score), score("b-cubed", b_cubed)]


def b_cubed(gold: Array, found: Array) -> float:
    """The B-cubed F-score of (n_uses,) clusters against gold (Bagga and Baldwin 1998).

    That is the harmonic mean of the uses' mean precision and mean recall.
    """
    counts = contingency_matrix(gold, found)
    precision, recall = (
        np.sum(counts**2 / counts.sum(axis=axis, keepdims=True)) / len(gold) for axis in (0, 1)
    )
    return float(2 * precision * recall / (precision + recall))


def _divide(
    inventory: SenseInventory, tokenizer: Tokenizer, uses: Sequence[GoldUse], force: bool
) -> Array:

    lefts = tokenize([use.left for use in uses], tokenizer).words_by_document()
    rights = tokenize([use.right for use in uses], tokenizer).words_by_document()
    keys = tokenizer.keys([use.word for use in uses])
    texts = [[*left, key, *right] for left, key, right in zip(lefts, keys, rights, strict=True)]
    bounds = np.cumsum([0, *map(len, texts)])
    words = pl.Series([word for text in texts for word in text])
    positions = bounds[:-1] + [len(left) for left in lefts]
    heads = _heads(inventory.parser, tokenizer, uses, bounds) if inventory.parser else None
    return inventory.divide(words, bounds, positions, heads, force)


def _heads(parser: Parser, tokenizer: Tokenizer, uses: Sequence[GoldUse], bounds: Ints) -> Ints:
    """(n_tokens,) offsets, for uses with those `bounds`; none where the word is not one token."""
    tokens = tokenize([f"{use.left} {use.word} {use.right}" for use in uses], tokenizer)
    lengths = np.diff(tokens.document_starts, append=len(tokens.ids))
    is_aligned, heads = lengths == np.diff(bounds), np.full(bounds[-1], NO_HEAD)
    parsed = parser.parse(tokens).heads[is_aligned.repeat(lengths)]
    heads[is_aligned.repeat(np.diff(bounds))] = parsed
    return heads
