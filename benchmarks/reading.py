"""TEI beside the same words as plain text, and one very large XML file within a memory limit."""

import lzma
import re
import time
from itertools import cycle, pairwise
from pathlib import Path

from common import WORDSTITCH, arguments, print_table, watch, work_folder

import wordstitch

NOVELS = "corpora/eltec-eng"
LARGE_BYTES = 10**9
ROUNDS = 3


def seconds_of(folder: Path) -> tuple[float, float]:
    """Until the last text is read and tokenized, and until the vectors are saved."""
    start, reached = time.perf_counter(), {}
    wordstitch.learn(
        folder,
        parts="vectors",
        threads=2,
        progress=lambda event: reached.update({event.stage: time.perf_counter()}),
    )
    return reached["Reading"] - start, time.perf_counter() - start


def write_as_text(tei: Path, plain: Path) -> None:
    corpus = wordstitch.learn(tei, parts="vectors")._corpus
    for number, (first, last) in enumerate(pairwise(corpus.documents)):
        bounds = corpus.paragraphs[(corpus.paragraphs >= first) & (corpus.paragraphs <= last)]
        text = "\n\n".join(corpus.quote(*paragraph) for paragraph in pairwise(bounds.tolist()))
        (plain / f"{number}.txt").write_text(text, encoding="utf-8")


def write_large(tei: Path, path: Path) -> None:
    """The novels over and over, in one `teiCorpus`."""
    novels = cycle(re.findall(rb"(?s)<TEI.*", p.read_bytes())[0] for p in sorted(tei.iterdir()))
    with path.open("wb") as file:
        file.write(b'<teiCorpus xmlns="http://www.tei-c.org/ns/1.0">')
        while file.tell() < LARGE_BYTES:
            file.write(next(novels))
        file.write(b"</teiCorpus>")


def main() -> None:
    data = arguments(__doc__).parse_args().data
    with work_folder(None) as work:
        tei, plain, large = work / "tei", work / "plain", work / "large.xml"
        tei.mkdir()
        plain.mkdir()
        for path in (data / NOVELS).glob("*.xml.xz"):
            (tei / path.stem).write_bytes(lzma.decompress(path.read_bytes()))

        write_large(tei, large)
        options = "--parts=vectors", "--memory=2G", "--quiet"
        seconds, _, peak = watch(*WORDSTITCH, "learn", large, "-o", work / "large", *options)
        tokens = wordstitch.load(work / "large").info()["tokens"]
        print_table(
            ["GB of XML", "tokens", "seconds", "peak GB, less mapped files"],
            [[large.stat().st_size / 1e9, f"{tokens:,}", seconds, peak]],
        )

        write_as_text(tei, plain)
        rounds = [(*seconds_of(plain), *seconds_of(tei)) for _ in range(ROUNDS)]
        best = [min(times) for times in zip(*rounds, strict=True)]
        stages = enumerate(["reading and tokenizing", "all of `--parts vectors`"])
        print_table(
            ["stage", "plain text, seconds", "TEI, seconds", "ratio"],
            ([stage, best[n], best[n + 2], best[n + 2] / best[n]] for n, stage in stages),
        )


if __name__ == "__main__":
    main()
