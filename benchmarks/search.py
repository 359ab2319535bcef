"""CQL beside polars-corpus; what the index costs; and a rare word on ten times the text."""

import hashlib
import statistics
import time
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl
from common import WIKI, arguments, fastest, print_table, records, work_folder
from peers import import_peer

import wordstitch
from wordstitch.corpus.build.indexing import write_index
from wordstitch.parallel.workers import start_workers
from wordstitch.store.part_writer import PartWriter

QUERIES = (
    '[word="telegraph"]',
    '[word="civil"] [word="war"]',
    '[word="of"] [word="the"]',
    '[word="immigra.*"]',
    '[word="as"] [] [word="as"]',
    '[word=".*ness"]',
    '[word="not"] [word="only"] []{1,8} [word="but"]',
    '[word="tariff|duty|tax"] [word!="of"]',
    '[word="the"] [word=".*est"] []? [word="in|of"]',
    '([word="north"] | [word="south"]) [word="of"]? [word="the"]? [word="river"]',
)
RARE_WORD = "telegraph"
ROUNDS = 5


def time_peer(model: wordstitch.Model, work: Path) -> list[float]:
    """Return polars-corpus's seconds for each query. It is given no sentence boundaries."""
    corpus, path = model._corpus, work / "tokens.parquet"
    pl.DataFrame({"word": corpus.vocabulary.words.gather(corpus.tokens)}).write_parquet(path)
    return import_peer("polars-corpus", "polars_corpus_tasks").time_queries(path, list(QUERIES))


def compare(model: wordstitch.Model, has_peer: bool, work: Path) -> None:
    ours = [fastest(lambda query=query: model.count(query), ROUNDS) for query in QUERIES]
    theirs = time_peer(model, work) if has_peer else [float("nan")] * len(QUERIES)
    rows = [
        [f"`{query}`".replace("|", r"\|"), f"{count:,}", own * 1e3, peer * 1e3, peer / own]
        for query, (own, count), peer in zip(QUERIES, ours, theirs, strict=True)
    ]
    rows.append(["median", "", *(statistics.median(row[at] for row in rows) for at in (2, 3, 4))])
    print_table(["query", "matches", "ms", "polars-corpus, ms", "times as fast"], rows)


def index_cost(model: wordstitch.Model, learning: float, work: Path) -> None:
    corpus, writer = model._corpus, PartWriter(work / "index", 1, {})
    tokens, start = np.array(corpus.tokens), time.perf_counter()
    with start_workers() as workers:
        write_index(tokens, corpus.vocabulary.counts, corpus.documents, writer, workers)
    files = [data for _, data in writer.finish().files()]
    for data in files:
        hashlib.sha256(data)
    seconds = time.perf_counter() - start
    print_table(
        ["bytes a token", "seconds", "share of `--parts vectors` without it"],
        [[sum(map(len, files)) / len(tokens), seconds, seconds / max(learning - seconds, 1e-9)]],
    )


def first_page(path: Path) -> list[object]:
    """On a model that has read its vocabulary, and none of its text."""
    times = []
    for _ in range(ROUNDS):
        model = wordstitch.load(path)
        model.words(top=1)
        times.append(fastest(lambda model=model: model.lines(RARE_WORD), 1)[0])
    return [f"{model.info()['tokens']:,}", model.count(RARE_WORD), min(times) * 1e3]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--no-peer", action="store_true", help="do not run polars-corpus")
    given = parser.parse_args()
    with work_folder(None) as work:
        tenth = islice(records(given.data / WIKI), 0, None, 10)
        wordstitch.learn(tenth, work / "tenth", parts="vectors")  # This also compiles.
        learning, model = fastest(
            lambda: wordstitch.learn(given.data / WIKI, work / "whole", parts="vectors"), 1
        )
        compare(model, not given.no_peer, work)
        index_cost(model, learning, work)
        pages = [first_page(work / name) for name in ("tenth", "whole")]
        print_table(["tokens", "uses", "first page, ms"], pages)


if __name__ == "__main__":
    main()
