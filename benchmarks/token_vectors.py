"""Can a linear classifier on contextual vectors tell apart two words that were merged into one?"""

import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
from common import WIKI, arguments, load_or_learn, print_table
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import wordstitch
from wordstitch.corpus.corpus import Corpus

PAIRS = (
    "engine poet, bishop protein, island album, treaty fish, bridge theorem, soldiers molecules, "
    "guitar province, cancer railway, wine senate, planet coach"
)
METHODS = ("blend", "cca", "two-step", "lr-mvl", "lsa")


def accuracy(model: wordstitch.Model, corpus: Corpus, pair: list[str]) -> float:
    """Balanced accuracy on the odd documents, after training on the even ones."""
    ids = [corpus.vocabulary.require(word) for word in pair]
    uses = np.sort(np.concatenate([corpus.index.positions(word) for word in ids]))
    sentences = np.unique(corpus.containing("sentences", uses))
    spans = [np.arange(*corpus.sentences[at : at + 2]) for at in sentences]
    positions = np.concatenate(spans)
    words = corpus.vocabulary.words.gather(corpus.tokens[positions]).to_list()
    texts = [words[a:b] for a, b in pairwise(np.cumsum([0, *map(len, spans)]))]
    rows = model.embed(texts, contextual=True)[np.searchsorted(positions, uses)]
    labels, is_test = corpus.tokens[uses], corpus.containing("documents", uses) % 2 == 1
    classifier = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, class_weight="balanced"))
    classifier.fit(rows[~is_test], labels[~is_test])
    return float(balanced_accuracy_score(labels[is_test], classifier.predict(rows[is_test])))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--methods", nargs="+", default=METHODS)
    parser.add_argument("--model", type=Path, help="a ready model of the unmerged corpus")
    given = parser.parse_args()
    source, pairs = given.data / WIKI, [p.split() for p in PAIRS.split(", ")]
    quick = {"parts": "vectors", "dim": 2, "vocab_size": 100, "window": 1}
    plain = load_or_learn(given.model, source, **quick)
    corpus = plain._corpus
    with tempfile.TemporaryDirectory() as folder:
        merges = Path(folder, "merges.tsv")
        merges.write_text("".join(f"{word}\t{''.join(pair)}\n" for pair in pairs for word in pair))
        merged = wordstitch.learn(source, spelling_map=merges, parts="vectors")

    def row(method: str) -> list[object]:
        model = merged
        if method != "blend":
            model = wordstitch.learn(merged.path, method=method, dim=50, parts="vectors")
        scores = [accuracy(model, corpus, pair) for pair in pairs]
        return [method, float(np.mean(scores)), min(scores), " ".join(pairs[np.argmin(scores)])]

    print_table(["method", "mean", "lowest", "its pair"], map(row, given.methods))


if __name__ == "__main__":
    main()
