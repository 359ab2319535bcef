"""Speed and quality on Wikipedia, beside other tools in the same run. Use a quiet machine."""

import shlex
import statistics
import tempfile
from functools import partial, reduce
from pathlib import Path

import numpy as np
from common import WIKI, WORDSTITCH, Cost, arguments, fastest, measure, print_table
from peer_vectors import DIM, PEERS, THREADS, train_peer, write_tokens
from peers import import_peer

import wordstitch
from wordstitch.evaluation.analogies import read_questions, score_questions
from wordstitch.evaluation.similarity import read_pairs, score_pairs
from wordstitch.parallel.workers import start_workers
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.vectors.space import Space

SIMILARITY = ["men3000", "mturk287", "simlex999", "ws353"]
ANALOGY = ["google", "msr"]
REPEATS = 3
LOOKED_UP = 2000
LOOKUP_ROUNDS = 3


def learn(corpus: Path, model: Path, *options: str) -> Cost:
    fixed = "--force", "--quiet", f"--threads={THREADS}"
    return measure(*WORDSTITCH, "learn", corpus, "-o", model, *fixed, *options)


def median_cost(costs: list[Cost]) -> Cost:
    seconds, gigabytes = zip(*costs, strict=True)
    return Cost(statistics.median(seconds), max(gigabytes))


def on_shared_words(spaces: dict[str, Space]) -> dict[str, Space]:
    """Each space cut to the words that all know, in the first one's order."""
    first, *others = (space.vocabulary for space in spaces.values())
    known = reduce(np.logical_and, (other.ids(first.words) >= 0 for other in others))
    shared = first.subset(np.flatnonzero(known))
    return {
        name: Space(shared, space.vectors[space.vocabulary.ids(shared.words)])
        for name, space in spaces.items()
    }


def quality(space: Space, data: Path) -> list[float]:
    """Each similarity set, their mean, and each analogy set."""
    plain = Tokenizer()
    pairs = (read_pairs(data / "similarity" / f"{name}.tsv") for name in SIMILARITY)
    questions = (read_questions(data / "analogy" / f"{name}.txt") for name in ANALOGY)
    scores = [score_pairs(space, plain, each, "").value for each in pairs]
    with start_workers() as workers:
        answers = [score_questions(space, plain, each, "", workers).value for each in questions]
    return [*scores, statistics.mean(scores), *answers]


def lookups(model: wordstitch.Model) -> list[float]:
    """The time of `vector` and of `similar`, each as a multiple of gensim's."""
    words = model.words()["word"].to_list()
    queries = {"get_vector": words[:LOOKED_UP], "most_similar": words[:LOOKED_UP:20]}
    methods = {"get_vector": model.vector, "most_similar": partial(model.similar, top=10)}

    def time_method(method, arguments):
        return fastest(lambda: [method(word) for word in arguments], LOOKUP_ROUNDS)[0]

    gensim = import_peer("gensim", "gensim_tasks")
    peer_seconds = gensim.time_lookups(words, model.vectors, queries, LOOKUP_ROUNDS)
    return [
        time_method(methods[name], queries[name]) / seconds
        for name, seconds in zip(queries, peer_seconds, strict=True)
    ]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=["skip-gram", "cbow"])
    parser.add_argument("--also", action="append", default=[], help="more learn options to time")
    given = parser.parse_args()
    corpus = given.data / WIKI
    with tempfile.TemporaryDirectory() as name:
        model, tokens = Path(name, "model"), Path(name, "tokens.txt")
        seconds, memory, spaces = {}, {}, {}
        for method in ("blend", "ppmi"):
            options = "--parts=vectors", f"--dim={DIM}", f"--method={method}"
            # The median also discards a first run that compiles the kernels.
            runs = [learn(corpus, model, *options) for _ in range(REPEATS)]
            seconds[method], memory[method] = median_cost(runs)
            spaces[method] = wordstitch.load(model)._vectors.space
        query = median_cost([measure(*WORDSTITCH, "similar", model, "liberty") for _ in range(9)])
        # Before the peers run, because a child's peak memory is never under its parent's.
        other = Path(name, "other")
        costs = [(more, learn(corpus, other, *shlex.split(more))) for more in given.also]
        write_tokens(wordstitch.load(model)._corpus, tokens)
        for peer in given.peers:
            seconds[peer], spaces[peer] = train_peer(peer, tokens)

        def speed(own: float) -> list[str]:
            return [f"{own:.1f}", *(f"{seconds[peer] / own:.1f}" for peer in given.peers)]

        ratios = [f"times as fast as {peer}" for peer in given.peers]
        print_table(
            ["system", "seconds", *ratios, "peak GB", *SIMILARITY, "mean", *ANALOGY],
            (
                [n, *speed(seconds[n]), f"{memory.get(n, np.nan):.1f}", *quality(space, given.data)]
                for n, space in on_shared_words(spaces).items()
            ),
        )
        print(f"\n`similar` as a whole process: {query.seconds:.2f} s", flush=True)
        ratios_to_gensim = (f"{ratio:.1f}" for ratio in lookups(wordstitch.load(model)))
        print("`vector` and `similar` take {} and {} times gensim's time".format(*ratios_to_gensim))
        print_table(
            ["learn options", "seconds", *ratios, "peak GB"],
            ([f"`{more}`", *speed(cost.seconds), f"{cost.gigabytes:.1f}"] for more, cost in costs),
        )


if __name__ == "__main__":
    main()
