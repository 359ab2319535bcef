"""A CRF tagger with baseline features, and with those of each kind of word representation."""

import json
import lzma
import re
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from common import WIKI, WORDSTITCH, Cost, arguments, measure, print_table, token_lists
from peers import import_peer
from tagging_clusters import brown_clusters

import wordstitch
from wordstitch.corpus.corpus import Corpus
from wordstitch.vectors.tokens import features as recipe
from wordstitch.vectors.tokens.clusters import Clusters

METHODS = ("blend", "cca", "pca", "two-step", "two-step-pca", "lr-mvl", "lsa")
ROWS = ("baseline", "brown", "word2vec", *METHODS)
TASKS = {
    "POS 5k": ("ud/en_ewt-{}.conllu.xz", 5000),
    "POS all": ("ud/en_ewt-{}.conllu.xz", None),
    "UNER": ("ner/uner-ewt-{}.conll", None),
    "WNUT": ("ner/wnut17-{}.conll", None),
}
TRAINER = {"max_iterations": 10}
WORD2VEC = {"sg": 1, "vector_size": 200}
BROWN_WORDS = 50_000

Sentence = tuple[list[str], list[str]]
Featuriser = Callable[[list[str]], list[dict]]


@cache
def read(path: Path) -> list[Sentence]:
    is_conllu = path.suffix == ".xz"
    text = (lzma.decompress if is_conllu else bytes)(path.read_bytes()).decode()
    sentences = []
    for block in re.split(r"\n\s*\n", text):
        rows = [line.split("\t") for line in block.split("\n") if "\t" in line]
        rows = [(row[1], row[3]) for row in rows if row[0].isdigit()] if is_conllu else rows
        if rows:
            sentences.append(([row[0] for row in rows], [row[1] for row in rows]))
    return sentences


def first_tokens(sentences: list[Sentence], tokens: int | None) -> list[Sentence]:
    """Random sentences, about `tokens` long in all."""
    if tokens is None:
        return sentences
    order = np.random.default_rng(0).permutation(len(sentences))
    lengths = np.cumsum([len(sentences[at][0]) for at in order])
    return [sentences[at] for at in order[lengths <= tokens]]


@cache
def spelling(word: str) -> dict[str, str]:
    shape = "".join(
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word
    )
    lower = word.lower()
    affixes = {f"prefix{n}": lower[:n] for n in (1, 2, 3)}
    affixes |= {f"suffix{n}": lower[-n:] for n in (1, 2, 3, 4)}
    return {"bias": "", "word": lower, "shape": re.sub(r"(.)\1+", r"\1", shape), **affixes}


def baseline(words: list[str]) -> list[dict]:
    padded = ["<s>", "<s>", *(word.lower() for word in words), "</s>", "</s>"]
    return [
        spelling(word) | {f"word{offset}": padded[at + 2 + offset] for offset in (-2, -1, 1, 2)}
        for at, word in enumerate(words)
    ]


def entities(tags: list[str]) -> Iterator[tuple[int, int, str]]:
    starts = [
        at
        for at, (before, tag) in enumerate(pairwise(["O", *tags]))
        if not tag.startswith("I-") or before[2:] != tag[2:]
    ]
    for start, stop in pairwise([*starts, len(tags)]):
        if tags[start] != "O":
            yield start, stop, tags[start][2:]


def score(train: list[Sentence], test: list[Sentence], extra: Featuriser) -> tuple[float, float]:
    """Accuracy or entity F1; then the same on what has a word that the training set lacks."""

    def rows(words: list[str]) -> list[dict]:
        return [base | more for base, more in zip(baseline(words), extra(words), strict=True)]

    pycrfsuite = import_peer("python-crfsuite", "pycrfsuite")
    trainer, tagger = pycrfsuite.Trainer("ap", TRAINER, verbose=False), pycrfsuite.Tagger()
    for words, tags in train:
        trainer.append(rows(words), tags)
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/crf")
        trainer.clear()  # The peer's process keeps the trainer alive.
        tagger.open(f"{folder}/crf")
        guesses = [tagger.tag(rows(words)) for words, _ in test]
    seen = {word.lower() for words, _ in train for word in words}
    is_ner = "O" in {tag for _, tags in train for tag in tags}
    tallies = np.zeros((2, 2))
    for (words, tags), guess in zip(test, guesses, strict=True):
        gold, found = (
            set(entities(row)) if is_ner else {(at, at + 1, tag) for at, tag in enumerate(row)}
            for row in (tags, guess)
        )
        for span in [*gold, *found]:
            is_unknown = any(word.lower() not in seen for word in words[span[0] : span[1]])
            tallies[: 1 + is_unknown] += span in gold and span in found, 1
    return tuple((tallies[:, 0] / tallies[:, 1]).tolist())


def learned(name: str, corpus: Path, work: Path) -> tuple[Path, Cost]:
    """The default model, or a spectral method's at 50 dimensions. Kept between runs."""
    model, record = work / f"{name}.model", work / f"{name}.json"
    if not record.exists():
        options = () if name == "blend" else ("--method", name, "--dim", 50)
        fixed = ("--parts", "vectors", "--force", "--quiet")
        cost = measure(*WORDSTITCH, "learn", corpus, "-o", model, *fixed, *options)
        record.write_text(json.dumps(cost))
    return model, Cost(*json.loads(record.read_text()))


def brown_features(corpus: Corpus, forms: list[str], work: Path) -> Featuriser:
    if not (path := work / "brown.npy").exists():
        np.save(path, brown_clusters(corpus.tokens, BROWN_WORDS))
    ids = dict(zip(corpus.vocabulary.words[:BROWN_WORDS], range(BROWN_WORDS), strict=True))
    classes, known = np.load(path), {}
    for form, key in zip(forms, corpus.tokenizer.keys(forms), strict=True):
        levels = list(enumerate(classes[ids.get(key, BROWN_WORDS)]))
        sides = ({f"{side}brown{n}": str(c) for n, c in levels} for side in ("", "-1", "+1"))
        known[form] = recipe.Entry(*sides)
    return lambda words: recipe.sentence_features([known[word] for word in words])


def word2vec_features(corpus: Corpus, forms: list[str], path: Path) -> Featuriser:
    """Skip-gram vectors, through the clusters and axes that `Model.features` makes of its own."""
    gensim = import_peer("gensim", "gensim.models")
    if not path.exists():
        text = list(token_lists(corpus, corpus.paragraphs))
        gensim.Word2Vec(text, **WORD2VEC).wv.save(str(path))
    keyed_vectors = gensim.KeyedVectors.load(str(path))
    vectors, word_rows = keyed_vectors.vectors, keyed_vectors.key_to_index
    clusters = Clusters(vectors, keyed_vectors.expandos["count"], recipe.SIZES, recipe.AXES)
    rare = vectors[-1000:].mean(axis=0)
    keys = corpus.tokenizer.keys(forms)
    found = np.array([vectors[word_rows[key]] if key in word_rows else rare for key in keys])
    known = dict(zip(forms, recipe.entries(clusters, found, [{}] * len(forms)), strict=True))
    return lambda words: recipe.sentence_features([known[word] for word in words])


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--work", type=Path, default=Path("build/tagging"), help="keeps models")
    parser.add_argument("--word2vec", type=Path, help="ready gensim KeyedVectors of the corpus")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    source = given.data / WIKI
    # First, because a child's peak memory is never under its parent's.
    models = {n: learned(n, source, given.work) for n in METHODS if n in ("blend", *given.rows)}
    corpus = wordstitch.load(models["blend"][0])._corpus
    sets = [
        (first_tokens(read(given.data / name.format("train")), size), read(test))
        for name, size in (TASKS[task] for task in given.tasks)
        for test in [given.data / name.format(given.split)]
    ]
    forms = sorted({word for pair in sets for part in pair for words, _ in part for word in words})

    def row(name: str) -> list[object]:
        costs = ["", ""]
        if name == "baseline":
            extra: Featuriser = lambda words: [{}] * len(words)  # noqa: E731
        elif name == "brown":
            extra = brown_features(corpus, forms, given.work)
        elif name == "word2vec":
            extra = word2vec_features(corpus, forms, given.word2vec or given.work / "word2vec.kv")
        else:
            path, cost = models[name]
            extra, costs = wordstitch.load(path).features, [f"{n:.1f}" for n in cost]
            extra(forms)  # Describing every form at once is quicker than a sentence at a time.
        return [name, *(figure for pair in sets for figure in score(*pair, extra)), *costs]

    columns = [column for task in given.tasks for column in (task, "unknown")]
    print_table(["features", *columns, "seconds to learn", "GB"], map(row, given.rows))


if __name__ == "__main__":
    main()
