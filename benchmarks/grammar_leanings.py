"""Fit the strengths of the grammar's leanings on dev files, and try them on unseen languages."""

import warnings
from itertools import islice

import numpy as np
from common import WIKI, arguments, print_table, records

import wordstitch
from wordstitch.corpus.subcorpus import sample_sentences
from wordstitch.grammar.induction.fitting import Trees, fit_leanings
from wordstitch.grammar.induction.leanings import LEANINGS, link_weights
from wordstitch.grammar.induction.learn import sampled_text
from wordstitch.grammar.induction.stitching import Stitcher
from wordstitch.grammar.links import Words, least_risk_offsets
from wordstitch.grammar.options import GrammarOptions
from wordstitch.parallel.workers import start_workers
from wordstitch.readers.formats import InputOptions
from wordstitch.readers.reading import Reading

# A treebank, and so many documents of raw text to learn with it, as most users have far more.
CORPORA = [
    *((name, None, 0) for name in ("en_ewt", "de_gsd", "fi_tdt", "tr_boun", "zh_gsd", "sl_ssj")),
    ("en_ewt", WIKI, 4000),
    ("sl_ssj", "corpora/novels_slv.jsonl.xz", 30),
]
FITTED_TOKENS, PENALTY, STEPS = 6000, 0.005, 60


def tokens_in(path, corpus):
    reading = Reading(iter([path]), InputOptions(), corpus.tokenizer)
    return sum(len(passage.annotation) for batch in reading.batches() for passage in batch)


def prepare(data, treebank, raw, documents, workers):
    """`Trees` of a sample of the dev file, and of the whole test file if there is one."""
    files = sorted((data / "ud").glob(f"{treebank}-*"))  # dev, test, train
    texts = [one["text"] for one in islice(records(data / raw), documents)] if raw else []
    inputs = [*files[: 2 if raw else 3], *texts]
    corpus = wordstitch.learn(inputs, parts="vectors", dim=2, vocab_size=100)._corpus
    text, _, vocabulary = sampled_text(
        corpus, sample_sentences(corpus.sentences, 10**9, 0), workers
    )
    stitcher = Stitcher(text, vocabulary, GrammarOptions(classes=17), 0, workers)
    found, start, trees = stitcher.stitch(), 0, []
    for path, most in zip(files, (FITTED_TOKENS, 10**9), strict=False):
        stop = start + tokens_in(path, corpus)
        part = text.part(slice(*text.bounds.searchsorted([start, stop])))
        chosen = sample_sentences(part.bounds, most, 0)
        part, heads = part.sampled(chosen), chosen.take(corpus.heads[start:stop])
        words = Words.of(part, found.hmm.tag(part), stitcher.endings[part.ids])
        trees.append(Trees.of(found.traits, part, words, heads))
        start = stop
    return trees


def attachment(trees, leanings):
    """Undirected and directed, of the links between two words."""
    places, gold = np.arange(len(trees.heads)), trees.heads
    found = places + least_risk_offsets(trees.words, link_weights(trees.traits, leanings))
    is_link = (gold >= 0) & (gold != places)
    return ((found == gold) | (found[gold] == places))[is_link].mean(), (found == gold)[
        is_link
    ].mean()


def main():
    parser = arguments(__doc__)
    parser.add_argument("--fit", action="store_true", help="print the strengths, fitted anew")
    given = parser.parse_args()
    warnings.simplefilter("ignore", wordstitch.WordstitchWarning)
    with start_workers() as workers:
        samples = {corpus: prepare(given.data, *corpus, workers) for corpus in CORPORA}

    def fitted(without):
        dev = [trees[0] for (name, *_), trees in samples.items() if name != without]
        return fit_leanings(dev, dict.fromkeys(LEANINGS, 0.0), PENALTY, STEPS)

    if given.fit:
        print_table(["leaning", "strength"], fitted(None).items())
        return
    rows = {
        name: [*attachment(trees[1], LEANINGS), *attachment(trees[1], fitted(name))]
        for (name, raw, _), trees in samples.items()
        if len(trees) > 1 and not raw
    }
    rows["mean"] = np.mean(list(rows.values()), axis=0)
    header = ["treebank", "undirected", "directed", "unseen: undirected", "unseen: directed"]
    print_table(header, ([name, *row] for name, row in rows.items()))


if __name__ == "__main__":
    main()
