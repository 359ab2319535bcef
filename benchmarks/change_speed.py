"""`changes` on every word, beside the two gensim CBOW models that the Procrustes recipe trains."""

import os
import tempfile
from pathlib import Path

from common import DEBATES, WORDSTITCH, arguments, load_or_learn, measure, print_table, token_lists
from peers import import_peer

import wordstitch


def write_halves(model: wordstitch.Model, folder: Path) -> list[Path]:
    """The sentences of the earlier and the later years, already tokenized."""
    corpus = model._corpus
    years = corpus.fields.citing["year"]
    is_later = (years > years.median()).to_numpy()
    paths = [folder / "earlier.txt", folder / "later.txt"]
    sides = is_later[corpus.containing("documents", corpus.sentences[:-1])]
    with (
        paths[0].open("w", encoding="utf-8") as earlier,
        paths[1].open("w", encoding="utf-8") as later,
    ):
        for words, side in zip(token_lists(corpus, corpus.sentences), sides, strict=True):
            print(*words, file=later if side else earlier)
    return paths


def train_gensim(paths: list[Path]) -> float:
    """Seconds to train at gensim's defaults, on all cores, by its faster file route."""
    gensim = import_peer("gensim", "gensim_tasks")
    return sum(gensim.train_vectors(path, workers=os.cpu_count())[0] for path in paths)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--model", type=Path, help="a model already learned from ungdc")
    given = parser.parse_args()
    model = load_or_learn(given.model, given.data / DEBATES, parts="vectors")
    model.changes(words=model.words()["word"].head(1))  # Compiles the kernel, once per install.
    ours = measure(*WORDSTITCH, "changes", model.path, "--top", 0, "--format", "csv", "--quiet")
    with tempfile.TemporaryDirectory() as folder:
        theirs = train_gensim(write_halves(model, Path(folder)))
    rows = [
        ["`wordstitch changes --top 0`", f"{ours.seconds:.1f}", f"{ours.gigabytes:.2f}"],
        ["gensim, training two CBOW models", f"{theirs:.1f}", ""],
    ]
    print_table(["", "seconds", "peak GB"], rows)


if __name__ == "__main__":
    main()
