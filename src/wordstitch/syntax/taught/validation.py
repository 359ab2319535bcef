"""How good a lesson's tagger and parser are, by cross-validation over its own sentences."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.numeric.ragged import crosstab
from wordstitch.parallel.workers import Workers
from wordstitch.syntax.taught.accuracy import Analysis, hits, neighbour_heads
from wordstitch.syntax.taught.annotating import guess
from wordstitch.syntax.taught.examples import Examples
from wordstitch.syntax.taught.records import Profiles
from wordstitch.syntax.taught.training import train

_FOLDS = 4
_ENOUGH_TOKENS = 5000  # Once so many are scored, the other folds would change little.
_FEWEST_SENTENCES = 2


class Accuracy(NamedTuple):
    """`measure` is `upos`, `uas` or `las`, and `count` the held-out tokens that it is over."""

    measure: str
    value: float
    baseline: float
    count: int  # type: ignore[assignment]


def cross_validate(
    examples: Examples, corpus: Corpus, profiles: Profiles, workers: Workers, seed: int = 0
) -> list[Accuracy]:
    """Each measure that the sentences can score; none if there is only one sentence, or none.

    Each fold learns from three quarters of the sentences, so the figures are a little low. The
    baseline gives a word the tag and the relation that it had most often, and attaches every
    token to the next one or to the one before, whichever was right more often.
    """
    n_sentences = len(examples.batch.bounds) - 1
    if n_sentences < _FEWEST_SENTENCES:
        return []
    order = np.random.default_rng(seed).permutation(n_sentences)
    folds = np.array_split(order, min(_FOLDS, n_sentences))
    folds = folds[: -(-_ENOUGH_TOKENS * len(folds) // len(examples.batch))]
    quiet = replace(workers, listener=None)

    def score(fold: Ints) -> dict[str, Ints]:
        known, held = examples.select(np.setdiff1d(order, fold)), examples.select(fold)
        if known.is_empty:
            return {}
        taught = train(known, corpus, profiles, quiet, seed)
        found = guess(taught, held.batch).annotation
        ours = Analysis.of_ids(
            found.tags, taught.tags, found.heads, found.relations, taught.relations
        )
        gold = _analysis(held, held.tags, held.heads, held.relations)
        plain = hits(_baseline(known, held), gold)
        return {
            measure: np.array([right.sum(), plain[measure].sum(), len(right)])
            for measure, right in hits(ours, gold).items()
        }

    totals: dict[str, Ints] = {}
    for counts in workers.stream(score, folds, "Cross-validating"):
        totals |= {measure: totals.get(measure, 0) + own for measure, own in counts.items()}
    return [
        Accuracy(measure, float(right / count), float(plain / count), int(count))
        for measure, (right, plain, count) in totals.items()
    ]


def _baseline(known: Examples, held: Examples) -> Analysis:
    n_words = len(known.batch.words)  # The two share their vocabulary.

    def commonest(labels: Ints) -> Ints:
        at = np.flatnonzero(labels >= 0)
        table = crosstab(known.batch.ids[at], labels[at], (n_words, labels.max(initial=0) + 1))
        return (table + table.sum(axis=0) / (len(at) + 1)).argmax(axis=1)[held.batch.ids]

    step = 1 if (known.heads == 1).sum() >= (known.heads == -1).sum() else -1
    heads = neighbour_heads(held.batch.bounds, step)
    return _analysis(held, commonest(known.tags), heads, commonest(known.relations))


def _analysis(named: Examples, tags: Ints, heads: Ints, relations: Ints) -> Analysis:
    return Analysis.of_ids(tags, named.tag_names, heads, relations, named.relation_names)
