"""The test of `changes` on the UN debates with their years shuffled: alone, and with plants."""

import sys
import warnings
from pathlib import Path

import numpy as np
import polars as pl
from common import DEBATES, arguments, load_or_learn, print_table
from scipy.stats import spearmanr

import wordstitch
from wordstitch.corpus.corpus import Corpus
from wordstitch.vectors.word_vectors import WordVectors

PLANTS, SHARE = 20, 0.3
FEWEST_USES, MOST_USES = 200, 2000
FIRST_YEAR, LAST_YEAR = 1965, 2000
MOST_COSINE = 0.2


def shuffles(model: wordstitch.Model, count: int) -> None:
    clean, shares, correlations = 0, [], []
    for seed in range(count):
        tested = model.changes(shuffle=True, seed=seed, top=0).drop_nulls("p").sort("count", "word")
        clean += tested["q"].min() >= 0.05
        shares.append([np.mean(p < 0.05) for p in np.array_split(tested["p"].to_numpy(), 3)])
        correlations.append(spearmanr(tested["score"], tested["count"])[0])
        print(seed, tested["q"].min(), *shares[-1], correlations[-1], file=sys.stderr)
    rows = [["shuffles with no q < .05", f"{clean} of {count}", ""]]
    for third, found in zip(("rarest", "middle", "commonest"), np.transpose(shares), strict=True):
        span = f"{found.min():.1%} to {found.max():.1%}"
        rows.append([f"p < .05, {third} third of words", f"{found.mean():.1%}", span])
    span = f"{min(correlations):.3f} to {max(correlations):.3f}"
    rows.append(["Spearman of score with frequency", f"{np.mean(correlations):.3f}", span])
    print_table(["", "all shuffles", "range"], rows)


def plant(
    corpus: Corpus, vectors: WordVectors, seed: int, years: np.ndarray | None = None
) -> tuple[pl.DataFrame, dict[str, int], list[str]]:
    """Shuffled documents; the words that change, with their years; and those that only get rarer.

    From its year on, a word loses 30% of its uses and takes as many from an unrelated word.
    A word that gets rarer loses three quarters of its uses from the same year on.
    `years`, one for each document, take the place of the shuffle.
    """
    rng = np.random.default_rng(seed)
    vocabulary, tokens = corpus.vocabulary, np.array(corpus.tokens)
    if years is None:
        years = rng.permutation(corpus.fields.citing["year"].to_numpy())
    is_middling = (vocabulary.counts >= FEWEST_USES) & (vocabulary.counts <= MOST_USES)
    pool = rng.permutation(np.flatnonzero(is_middling & vocabulary.is_word)).tolist()

    def uses_from(word: int, year: int) -> np.ndarray:
        positions = corpus.index.positions(word)
        return rng.permutation(positions[years[corpus.containing("documents", positions)] >= year])

    def is_donor(other: int, word: int) -> bool:
        first, second = vectors.lookup(vocabulary.words.gather([word, other]))
        return (
            vocabulary.counts[other] >= vocabulary.counts[word] / 2 and first @ second < MOST_COSINE
        )

    def remove_sentences(positions: np.ndarray) -> None:
        """Removing the word alone would change the contexts of the words around it."""
        for sentence in corpus.containing("sentences", positions):
            tokens[corpus.sentences[sentence] : corpus.sentences[sentence + 1]] = -1

    changed, rarer = {}, []
    for _ in range(PLANTS):
        word, year = pool.pop(), int(rng.integers(FIRST_YEAR, LAST_YEAR + 1))
        pool.remove(donor := next(other for other in pool if is_donor(other, word)))
        own = uses_from(word, year)
        taken = round(SHARE * len(own))
        remove_sentences(own[:taken])
        tokens[uses_from(donor, year)[:taken]] = word
        changed[vocabulary.words[word]] = year
        own = uses_from(word := pool.pop(), year)
        remove_sentences(own[len(own) // 4 :])
        rarer.append(vocabulary.words[word])
    return pl.DataFrame({"year": years, "text": texts(corpus, tokens)}), changed, rarer


def texts(corpus: Corpus, tokens: np.ndarray) -> list[str]:
    """Each document's tokens with spaces between, and a blank line between paragraphs."""
    words = np.array([*corpus.vocabulary.words, ""], object)
    paragraphs = np.array(
        [" ".join(words[ids]) for ids in np.split(tokens, corpus.paragraphs[1:-1])], object
    )
    firsts = np.searchsorted(corpus.paragraphs, corpus.documents[1:-1])
    return ["\n\n".join(document) for document in np.split(paragraphs, firsts)]


def plants(model: wordstitch.Model, count: int) -> None:
    rows = []
    for seed in range(count):
        documents, changed, rarer = plant(model._corpus, model._vectors, seed)
        planted = wordstitch.learn(documents, pretokenized=True, parts="vectors")
        found = dict(planted.changes(top=0).filter(verdict="changed").select("word", "when").rows())
        periods = planted.periods()["period"].to_list()
        starts = [int(period.split("..")[0]) for period in periods]
        hits = found.keys() & changed.keys()
        dated = sum(
            abs(periods.index(found[word]) - np.searchsorted(starts, changed[word], "right") + 1)
            <= 1
            for word in hits
        )
        rows.append([seed, len(hits), len(found) - len(hits), dated, len(found.keys() & rarer)])
        print(*rows[-1], sorted(found.keys() - hits), file=sys.stderr)
    rows.append(["all", *np.sum(rows, axis=0)[1:]])
    header = ["seed", f"found, of {PLANTS}", "false discoveries", "dated within a period"]
    print_table([*header, f"frequency plants reported, of {PLANTS}"], rows)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--model", type=Path, help="a model already learned from ungdc")
    parser.add_argument("--shuffles", type=int, default=20)
    parser.add_argument("--seeds", type=int, default=5, help="planted corpora")
    given = parser.parse_args()
    warnings.simplefilter("ignore", wordstitch.WordstitchWarning)
    model = load_or_learn(given.model, given.data / DEBATES, parts="vectors")
    if given.shuffles:
        shuffles(model, given.shuffles)
    if given.seeds:
        plants(model, given.seeds)


if __name__ == "__main__":
    main()
