"""Where the time of a default `learn` goes, and how far its main stages are from their limits."""

import lzma
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import numpy as np
from common import WIKI, arguments, fastest, print_table

import wordstitch
from wordstitch.counts.windows import SKIP, bag_slots, count_contexts
from wordstitch.grammar.sentences import Sentences
from wordstitch.learning.stages import STAGES
from wordstitch.parallel.workers import Workers, start_workers
from wordstitch.slots.sentence_network import SentenceNetwork
from wordstitch.slots.training import _RIVALS, Trainer
from wordstitch.spectral.product import multiply
from wordstitch.syntax.posteriors import circuit
from wordstitch.vectors.methods.training import MOST_CONTEXTS

THREADS = 2
DIM = 200
STREAMED_FLOATS = 1 << 27  # For each thread: far more than any cache holds.
SQUARE = 2000
# By part, the progress events that end a stage, and its name. None is the end of the part.
NAMES = {
    "corpus": {"Reading": "reading and tokenizing", None: "copies and the index"},
    "vectors": {"Counting": "counting", "Factorising": "factorising", None: "projecting, spelling"},
    "grammar": {"Stitching": "word classes", "Linking": "linking", None: "the stitched space"},
    "slots": {
        "Factorising": "links and the syntactic space",
        "Learning slots": "training the networks",
        None: "fillers, saving",
    },
}


def timed_learning(corpus: Path) -> tuple[wordstitch.Model, dict[str, float], int]:
    """The model, each stage's seconds, and the arithmetic of the networks' training."""
    part, ends, operations = "corpus", defaultdict(float, start=time.perf_counter()), []

    def note(stage: str | None) -> None:
        if name := NAMES[part].get(stage):
            ends[name] = time.perf_counter()

    def opening(name, stage):
        def run(*given):
            nonlocal part
            note(None)
            part = name
            stage(*given)

        return run

    def counted_round(trainer, share, run_round=Trainer.run_round):
        examples = trainer._round_steps * trainer._batch
        operations.append(examples * example_operations(trainer._network))
        run_round(trainer, share)

    stages = {name: opening(name, stage) for name, stage in STAGES.items() if name in NAMES}
    with patch.dict(STAGES, stages), patch.object(Trainer, "run_round", counted_round):
        model = wordstitch.learn(corpus, threads=THREADS, progress=lambda event: note(event.stage))
    note(None)
    seconds = {name: ends[name] - ends[earlier] for earlier, name in pairwise(ends)}
    return model, seconds, sum(operations)


def example_operations(network) -> int:
    """At least these, forwards and twice backwards: one context, the output and the rivals."""
    weights = network.transforms[0].size + network.output.size + _RIVALS * network.output.shape[1]
    if isinstance(network, SentenceNetwork):
        weights += sum(one.size for one in vars(network.recurrence).values())
    return 6 * weights


def linking_operations(model: wordstitch.Model) -> int:
    """Each step of the circuit runs forwards, twice backwards, and once for the best tree."""
    grammar = model._grammar
    text = Sentences(grammar.tokens, grammar.tokens, grammar.is_word, grammar.sample.bounds)
    lengths, counts = np.unique(np.diff(text.runs()), return_counts=True)
    return 8 * int(counts @ [circuit(int(n)).steps[:, 3].sum(dtype=int) for n in lengths])


def machine(workers: Workers) -> tuple[float, float]:
    """Bytes read from main memory, and BLAS's float32 operations, in a second on all threads."""
    large = np.ones((THREADS, STREAMED_FLOATS), np.float32)
    squares = np.ones((THREADS, SQUARE, SQUARE), np.float32)
    reading, _ = fastest(lambda: workers.map(np.max, large))
    multiplying, _ = fastest(lambda: workers.map(lambda square: square @ square, squares))
    return large.nbytes / reading, 2 * THREADS * SQUARE**3 / multiplying


def main() -> None:
    corpus = arguments(__doc__).parse_args().data / WIKI
    model, seconds, training = timed_learning(corpus)
    total = sum(seconds.values())
    print_table(
        ["stage", "seconds", "share"],
        ([name, f"{own:.1f}", f"{own / total:.0%}"] for name, own in seconds.items()),
    )

    encoded = model._corpus
    rows = encoded.vocabulary.renumbering(encoded.vocabulary.frequent(5))
    slots, contexts = bag_slots(10, MOST_CONTEXTS), np.where(rows < 0, SKIP, rows)
    with start_workers(THREADS) as workers:
        bandwidth, blas = machine(workers)
        text = encoded.tokens, encoded.paragraphs
        counting, table = fastest(lambda: count_contexts(*text, rows, contexts, slots, workers))
        dense = np.ones((MOST_CONTEXTS, DIM), np.float32)
        product, _ = fastest(lambda: multiply(table, dense, workers))
        peer, _ = fastest(lambda: table @ dense)
    unpacking, _ = fastest(lambda: len(lzma.decompress(corpus.read_bytes())))
    # A token is read, written to the stream and the index, and read back with its window.
    moved = len(encoded.tokens) * 4 * (4 + len(slots)) + 8 * table.nnz
    limits = [
        ("reading and tokenizing", None, "xz, on one core", unpacking),
        ("counting a window", counting, "memory traffic", moved / bandwidth),
        ("one sparse product", product, "BLAS", 2 * table.nnz * DIM / blas),
        ("linking", None, "BLAS", linking_operations(model) / blas),
        ("training the networks", None, "BLAS", training / blas),
    ]
    print_table(
        ["stage", "seconds", "limit", "its seconds", "times the limit"],
        (
            [name, f"{own:.2f}", limit, f"{least:.2f}", f"{own / least:.3g}"]
            for name, timed, limit, least in limits
            for own in [timed or seconds[name]]
        ),
    )
    print_table(
        ["memory read, GB/s", "BLAS, GFLOP/s", "the product, times as fast as scipy's"],
        [[f"{value:.1f}" for value in (bandwidth / 1e9, blas / 1e9, peer / product)]],
    )


if __name__ == "__main__":
    main()
