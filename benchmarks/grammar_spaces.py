"""Kinds of context at equal weighting, against rated pairs; with --raw, the paper's counts."""

import lzma
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl
from common import WIKI, arguments, load_or_learn, print_table, records
from scipy.sparse import hstack
from scipy.stats import spearmanr

from wordstitch.counts.pairs import count_keys
from wordstitch.counts.windows import bag_slots, count_contexts, positional_slots
from wordstitch.grammar.induction.stitched_space import factorised, word_connectors
from wordstitch.grammar.options import SPACES
from wordstitch.grammar.sentences import Sentences
from wordstitch.grammar.similarity import similarities
from wordstitch.grammar.spaces import contexts
from wordstitch.numeric.similarity import top_k_cosine
from wordstitch.parallel.workers import start_workers

RARE = 50  # Uses.
TAGGED_QUERIES, NEIGHBOURS = 2000, 10
LEAST_CONTEXT = 5  # Uses, for a context to be factorised.


class Gold:
    """Rated pairs and parts of speech, by the rows of a model's stitched space."""

    def __init__(self, data, model):
        self.words = words = model._grammar.stitched.vocabulary
        self.sets = {
            path.stem: self._pairs(path) for path in sorted((data / "similarity").iterdir())
        }
        seen = defaultdict(Counter)
        with lzma.open(data / "ud/en_ewt-train.conllu.xz", "rt", encoding="utf-8") as lines:
            for row in (line.split("\t") for line in lines):
                if row[0].isdigit() and row[1].isalpha():
                    seen[row[1].lower()][row[3]] += 1
        self.tags = np.array(
            [seen[w].most_common(1)[0][0] if w in seen else "" for w in words.words]
        )

    def _pairs(self, path):
        lines = [line.lower().split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
        *pair, ratings = zip(*(line for line in lines if len(line) == 3), strict=True)
        rows = np.column_stack([self.words.ids(pl.Series(own)) for own in pair])
        is_known = (rows >= 0).all(axis=1)
        return rows[is_known], np.array(ratings, float)[is_known]

    def correlations(self, score, keep=lambda rows: slice(None)):
        """For each set, Spearman's rho and the number of pairs, over those that `keep` picks."""
        for rows, ratings in self.sets.values():
            rows, ratings = rows[keep(rows)], ratings[keep(rows)]
            yield spearmanr(score(rows), ratings)[0] if len(rows) > 2 else 0.0, len(rows)

    def of_vectors(self, vectors):
        """The sets, their mean, pairs with a rare word, SimLex by tag, and tags of neighbours."""

        def cosines(rows):
            return vectors[rows].prod(axis=1).sum(axis=1)

        whole = [rho for rho, _ in self.correlations(cosines)]
        rare = self.correlations(cosines, lambda rows: self.words.counts[rows].min(axis=1) < RARE)
        rhos, sizes = np.array(list(rare)).T
        by_tag = [
            dict(zip(self.sets, self.correlations(cosines, self._tagged(tag)), strict=True))
            for tag in ("NOUN", "VERB", "ADJ")
        ]
        tagged = np.flatnonzero(self.tags != "")
        asked = np.arange(len(tagged))[:: -(-len(tagged) // TAGGED_QUERIES)]
        found, _ = top_k_cosine(vectors[tagged[asked]], vectors[tagged], NEIGHBOURS, asked[:, None])
        agreement = (self.tags[tagged[found]] == self.tags[tagged[asked], None]).mean()
        rare_mean = rhos @ sizes / max(sizes.sum(), 1)
        return [
            *whole,
            np.mean(whole),
            rare_mean,
            *(own["simlex999"][0] for own in by_tag),
            agreement,
        ]

    def _tagged(self, tag):
        return lambda rows: (self.tags[rows] == tag).all(axis=1)

    @property
    def header(self):
        return [*self.sets, "mean", "rare", "nouns", "verbs", "adjectives", "same tag"]


def context_tables(model, workers):
    """Each kind of context's counts, with a row for each type."""
    grammar, height = model._grammar, len(model._corpus.vocabulary)
    text = Sentences(grammar.tokens, grammar.tokens, grammar.is_word, grammar.sample.bounds)
    every = np.arange(height)
    windows = {
        "window of 5": bag_slots(5, height),
        "positions": positional_slots([-2, -1, 1, 2], height),
    }
    for name, slots in windows.items():
        yield name, count_contexts(text.ids, text.bounds, every, every, slots, workers)
    for name in ("skipgram", "disjunct"):
        found = contexts(name, text, grammar.heads, grammar.classes)
        yield (
            name,
            hstack([_common(count_keys(text.ids[at], keys, height)) for at, keys in found], "csr"),
        )
    yield "word connectors", word_connectors(text, grammar.heads, height, workers)


def _common(table):
    return table[:, np.flatnonzero(table.sum(axis=0) >= LEAST_CONTEXT)].astype(np.float32)


def dense_rows(model, gold):
    stitched, rows = model._grammar.stitched, model._corpus.vocabulary.ids(gold.words.words)
    yield "main", *gold.of_vectors(model._vectors.lookup(gold.words.words))
    with start_workers() as workers:
        for name, table in context_tables(model, workers):
            yield name, *gold.of_vectors(factorised(_common(table)[rows], stitched.dim, 0, workers))
    yield "stitched", *gold.of_vectors(stitched.vectors)


def raw_rows(model, gold):
    types = model._corpus.vocabulary.ids(gold.words.words)
    asked = np.unique(np.concatenate([rows for rows, _ in gold.sets.values()]))
    for space in (name for name in SPACES if name != "stitched"):
        parts = model._grammar.spaces.subspaces(space)
        for metric in ["cosine", *["mean-cosine"] * (space == "stitched-counts"), "mi"]:
            table = np.array([similarities(parts, metric, w)[types[asked]] for w in types[asked]])
            found = gold.correlations(lambda rows, table=table: table[*asked.searchsorted(rows.T)])
            rhos = [rho for rho, _ in found]
            yield space, metric, *rhos, np.mean(rhos)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--articles", type=int, help="wiki articles to learn from (default: all)")
    parser.add_argument("--model", type=Path, help="a ready model with a grammar, in their place")
    parser.add_argument("--raw", action="store_true", help="score the paper's raw counts instead")
    given = parser.parse_args()
    texts = (article["text"] for article in islice(records(given.data / WIKI), given.articles))
    model = load_or_learn(given.model, texts, parts="grammar")
    print(model.info()["grammar"]["summary"])
    gold = Gold(given.data, model)
    if given.raw:
        print_table(["space", "metric", *gold.sets, "mean"], raw_rows(model, gold))
    else:
        print_table(["contexts", *gold.header], dense_rows(model, gold))


if __name__ == "__main__":
    main()
