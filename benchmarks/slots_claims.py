"""Claims about objectives and preprocessing, tested on the network alone with fixed vectors."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import arguments, print_table, token_lists, work_folder
from peers import Proxy, import_peer
from slots_heldout import documents, learned, links_and_targets, rank_of

import wordstitch
from wordstitch.corpus.subcorpus import sample_sentences
from wordstitch.parallel.workers import Workers, start_workers
from wordstitch.slots.contexts import LinkSlots
from wordstitch.slots.learner import Learner
from wordstitch.slots.objectives import OBJECTIVES
from wordstitch.slots.preprocessing import preprocess
from wordstitch.slots.text import TrainingText
from wordstitch.slots.training import Plan
from wordstitch.vectors.space import Space

WORDS, TOKENS, EXAMPLES, WIDTH, QUESTIONS = 5000, 1_000_000, 100_000, 128, 4000
PAIRS = ["doctor hospital", "teacher school", "priest church", "doctor teacher", "hospital school"]


class Run(NamedTuple):
    """`curve` is the mean reciprocal rank after each eighth of the training."""

    curve: list[float]
    seconds: float
    frequent: float
    explained: np.ndarray


class Trial:
    """Guessing the commonest nouns and verbs from two or more contexts."""

    def __init__(self, model: wordstitch.Model, skip_gram: Proxy, workers: Workers) -> None:
        corpus, main = model._corpus, model._vectors.space
        vocabulary, peer_words = main.vocabulary, skip_gram.key_to_index
        rows = [row for row, word in enumerate(vocabulary.words) if word in peer_words][:WORDS]
        space = Space(vocabulary.subset(np.array(rows)), main.vectors[rows])
        sample = sample_sentences(corpus.sentences, TOKENS, 0)
        self.text, self.workers = TrainingText.of(corpus, sample, space, 0, workers), workers
        links, is_asked = links_and_targets(corpus, sample)
        self.links = LinkSlots.of(self.text.words, links)
        self.vectors = {"spectral": space.vectors, "word2vec": skip_gram[[*space.vocabulary.words]]}
        is_asked &= self.links.slots(np.arange(len(sample))).sizes() >= 2
        positions = np.flatnonzero(is_asked & self.text.is_held_out & (self.text.words < WORDS))
        positions = np.random.default_rng(0).permutation(positions)[:QUESTIONS]
        self.slots = self.links.slots(positions)
        self.targets = self.text.words[positions]

    def run(self, kind: str, objective: str, steps: str, examples: int | None = None) -> Run:
        words = self.vectors[kind]
        contexts = np.vstack([words, np.zeros((len(self.text.types) + 1 - WORDS, words.shape[1]))])
        vectors = preprocess(words, contexts, steps.split(","), self.workers)
        plan = Plan(objective, examples or EXAMPLES, WIDTH, seed=0, tunes_vectors=False)
        trainer = Learner(self.text, self.links, vectors, plan, self.workers).trainer
        curve, seconds = [], 0.0
        while not trainer.is_done:
            start = time.process_time()
            trainer.run_round()
            seconds += time.process_time() - start
            if len(curve) < 2 or trainer.is_done:
                scores = trainer.network().scores(self.slots)
                curve.append(
                    np.mean([1 / rank for rank in map(rank_of, scores, self.targets, strict=True)])
                )
        truth = vectors[0][self.targets]
        errors = trainer.network().forward(self.slots).predictions - truth
        explained = 1 - np.square(errors).mean(axis=0) / truth.var(axis=0)
        return Run(curve, seconds, np.median(scores.argmax(axis=1)) + 1, explained)


def objectives(trial: Trial) -> None:
    trial.run("word2vec", "mse", "scale", examples=1000)  # Loads the kernels.
    runs = {name: trial.run("word2vec", name, "rotate,scale") for name in OBJECTIVES}
    print(f"\nThe true words have median frequency rank {np.median(trial.targets) + 1:.0f}.")
    print_table(
        ["objective", "MRR", "CPU time, cosine = 1", "median frequency rank of its guesses"],
        (
            [name, run.curve[-1], f"{run.seconds / runs['cosine'].seconds:.1f}", int(run.frequent)]
            for name, run in runs.items()
        ),
    )
    bands = [(0, 5), (5, 20), (20, 50), (50, 100), (100, 200)]
    print_table(
        ["components", *(f"{low + 1}-{high}" for low, high in bands)],
        [
            [
                "variance that `mse` explains",
                *(float(runs["mse"].explained[a:b].mean()) for a, b in bands),
            ]
        ],
    )


def preprocessing(trial: Trial) -> Iterator[list[object]]:
    for kind, objective, steps in [
        *(("word2vec", o, s) for o in ("sampled-softmax", "cosine") for s in _STEPS),
        *(("spectral", "sampled-softmax", s) for s in _STEPS[:3]),
    ]:
        yield [kind, objective, steps, *trial.run(kind, objective, steps).curve]


_STEPS = ("scale", "rotate,scale", "standardise", "rotate,standardise")


def similarity(model: wordstitch.Model) -> Iterator[list[object]]:
    for pair in PAIRS:
        first, second = map(model._vectors.row, pair.split())
        spaces = model._vectors.space, model._slots.space
        cosines = [space.cosines(space.vectors[first]) for space in spaces]
        yield [pair, *(f"{c[second]:.2f} ({int(rank_of(c, second)) - 1:,})" for c in cosines)]


def load_skip_gram(model: wordstitch.Model, path: Path | None) -> Proxy:
    """Return gensim's `KeyedVectors` from `path`, or else trained on the corpus of `model`."""
    gensim = import_peer("gensim", "gensim.models")
    if path:
        return gensim.KeyedVectors.load(str(path))
    sentences = list(token_lists(model._corpus, model._corpus.sentences))
    return gensim.Word2Vec(sentences, vector_size=200, sg=1).wv


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--work", type=Path, help="a folder in which models are kept and reused")
    parser.add_argument("--skip-gram", type=Path, help="gensim KeyedVectors; else they are trained")
    given = parser.parse_args()
    with work_folder(given.work) as work, start_workers() as workers:
        model = learned(
            work / "parsed", lambda: documents(given.data, work, 0, 95), parts="vectors,slots"
        )
        trial = Trial(model, load_skip_gram(model, given.skip_gram), workers)
        objectives(trial)
        header = ["vectors", "objective", "preprocessing", "MRR at 1/8", "at 2/8", "at the end"]
        print_table(header, preprocessing(trial))
        print_table(["pair", "window: cosine (rank)", "syntactic"], similarity(model))


if __name__ == "__main__":
    main()
