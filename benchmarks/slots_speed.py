"""Learning from the parsed corpus as a whole process, and `fill` on the loaded model."""

import statistics
import tempfile
import time
from pathlib import Path

from common import PARSED_WIKI, WORDSTITCH, arguments, measure, print_table

import wordstitch

RANKS = slice(100, 2100, 10)
QUERIES = {
    "relations": lambda word: [f"nsubj={word}", "dobj=man", "pp:with=teeth"],
    "a sentence": lambda word: f"the {word} ___ the man",
}


def milliseconds(model: wordstitch.Model, query: str | list[str]) -> float:
    start = time.perf_counter()
    model.fill(query)
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    corpus = arguments(__doc__).parse_args().data / PARSED_WIKI
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "model")
        cost = measure(*WORDSTITCH, "learn", corpus, "-o", path, "--quiet")
        print_table(["seconds to learn", "peak GB"], [[f"{value:.1f}" for value in cost]])
        model = wordstitch.load(path)
        words = model.words()["word"][RANKS]
        times = {
            kind: [milliseconds(model, ask(w)) for w in words] for kind, ask in QUERIES.items()
        }
    print_table(
        ["`fill` from", "first call, ms", "median", "slowest of the rest"],
        (
            [kind, *(f"{value:.1f}" for value in (first, statistics.median(rest), max(rest)))]
            for kind, (first, *rest) in times.items()
        ),
    )


if __name__ == "__main__":
    main()
