"""Senses taught by a few quotations or cue words, scored on CoarseWSD-20."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
from common import WIKI, arguments, load_or_learn, print_table, records

from wordstitch.numeric.ragged import bounds_of
from wordstitch.parallel.workers import start_workers
from wordstitch.senses.a_la_carte import fit_a_la_carte, sense_features
from wordstitch.senses.taught import DOUBTFUL, Example, teach_senses
from wordstitch.text.tokens import tokenize

USES = "senses/coarsewsd-dev.jsonl.xz"
TUNING = ["apple", "bow", "deck", "mole", "spring"]  # Settings were chosen on these alone.
DRAWS = 20
QUOTATIONS = [1, 3, 10]
# Model-labelled, in the order of the senses' numbers, and not tuned.
CUES = {
    "apple": ["computer software company", "fruit tree juice"],
    "bank": ["money loan financial", "river shore water"],
    "bow": ["ship stern hull", "arrow archer weapon", "violin string instrument"],
    "club": ["members society association", "night dance music", "weapon wooden spear"],
    "deck": ["ship hull guns", "house wooden floor"],
    "hood": ["comics hero character", "car engine grille", "head cloak wear"],
    "mole": [
        "animal burrow species",
        "spy agent secret",
        "unit gas molecules",
        "sauce mexican dish",
        "harbour pier breakwater",
    ],
    "pound": ["weight ounce kilogram", "currency sterling money"],
    "spring": ["water hot river", "summer autumn season", "coil steel mechanism"],
    "trunk": ["tree bark branches", "car rear luggage", "body limbs muscles"],
}
MEASURES = ["forced", "doubtful counted wrong", "share doubtful", "on the others"]


class GoldWord:
    """The labelled uses of a word, as one text with a unit for each."""

    def __init__(self, word, uses, corpus):
        self.word, self.texts = word, [use["text"] for use in uses]
        self.senses = np.array([use["cluster"] for use in uses])
        lefts = [use["text"][: use["span"][0]] for use in uses]
        rights = [use["text"][use["span"][1] :] for use in uses]
        lefts, rights = (tokenize(t, corpus.tokenizer).words_by_document() for t in (lefts, rights))
        units = [[*left, word, *right] for left, right in zip(lefts, rights, strict=True)]
        self.tokens = corpus.vocabulary.ids(pl.Series([one for unit in units for one in unit]))
        self.bounds = bounds_of([len(unit) for unit in units])
        self.positions = self.bounds[:-1] + [len(left) for left in lefts]

    def draw(self, count, seed):
        """Uses of each sense at random, but for those that are only the word and a stop."""
        rng, senses = np.random.default_rng(seed), self.senses
        has_context = np.diff(self.bounds) > 2
        groups = (np.flatnonzero((senses == sense) & has_context) for sense in np.unique(senses))
        return np.concatenate([rng.choice(group, count, replace=False) for group in groups])

    def scores(self, taught, shown=()):
        """The `MEASURES` over the uses that were not shown. Accuracies are balanced."""
        rest = np.setdiff1d(np.arange(len(self.senses)), shown)
        text, right = (self.tokens, self.bounds, self.positions[rest]), self.senses[rest]
        numbers = np.array([int(name) for name in taught.names])
        is_right = numbers[taught.assign(*text, force=True)] == right
        is_sure = taught.assign(*text) != DOUBTFUL
        weights = 1 / np.bincount(right)[right]
        forced, strict, sure = (
            np.average(hits, weights=weights) for hits in (is_right, is_right & is_sure, is_sure)
        )
        return forced, strict, 1 - is_sure.mean(), strict / max(sure, 1e-9)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--model", type=Path, help="a ready model of wiki.jsonl.xz")
    given = parser.parse_args()
    model = load_or_learn(given.model, given.data / WIKI, parts="vectors")
    corpus, by_word = model._corpus, defaultdict(list)
    for use in records(given.data / USES):
        by_word[use["lemma"]].append(use)
    words = [GoldWord(word, uses, corpus) for word, uses in by_word.items()]
    features = sense_features(corpus, model._vectors.space)
    with start_workers(1) as workers:
        learned = corpus, features, fit_a_la_carte(corpus, features, workers)

    def quoted(gold, count, seed):
        shown = gold.draw(count, seed)
        examples = [Example(str(gold.senses[at]), gold.texts[at]) for at in shown]
        return gold.scores(teach_senses(gold.word, examples, *learned), shown)

    def cued(gold):
        examples = [Example(str(sense), text) for sense, text in enumerate(CUES[gold.word])]
        return [gold.scores(teach_senses(gold.word, examples, *learned))]

    # Each lesson's scores are (n_words, n_draws, n_measures).
    found = {
        count: np.array([[quoted(gold, count, seed) for seed in range(DRAWS)] for gold in words])
        for count in QUOTATIONS
    }
    rows = [
        (gold.word, len(set(gold.senses)), *scores.mean(axis=0))
        for gold, scores in zip(words, found[3], strict=True)
    ]
    print_table(["word", "senses", *MEASURES], rows)
    lessons = {f"quotations: {count}": scores for count, scores in found.items()}
    lessons["cue words: 3"] = np.array([cued(gold) for gold in words])
    is_tuning = np.isin(list(by_word), TUNING)
    halves = {"tuning": is_tuning, "held out": ~is_tuning, "all": slice(None)}
    rows = [
        (lesson, half, *scores[at].mean(axis=(0, 1)), scores[at, :, 0].mean(axis=0).min())
        for lesson, scores in lessons.items()
        for half, at in halves.items()
    ]
    print_table(["for each sense", "words", *MEASURES, "forced, worst draw"], rows)


if __name__ == "__main__":
    main()
