"""How well each measure of change agrees with people: SemEval-2020 task 1 and DWUG."""

import warnings
from pathlib import Path

import numpy as np
from common import arguments, print_table, records
from scipy.stats import spearmanr

import wordstitch

MEASURES = ("usage", "drift", "overlap", "relative-cosine", "procrustes")
SETS = ("semeval_en", "semeval_de", "dwug_en", "dwug_de")
RESAMPLES = 1000


def learn_semeval(folder: Path) -> tuple[wordstitch.Model, str]:
    files = sorted(folder.glob("corpus*"))
    return wordstitch.learn(files, pretokenized=True, documents="line", parts="vectors"), "file"


def learn_dwug(folder: Path) -> tuple[wordstitch.Model, str]:
    """Each annotated use is a document, with its target replaced by the lemma that is scored."""
    documents = []
    for use in records(folder / "uses.jsonl.xz"):
        start, stop = use["span"]
        text = f"{use['text'][:start]} {use['lemma']} {use['text'][stop:]}"
        documents.append({"text": text, "period": str(use["period"])})
    return wordstitch.learn(documents, word_chars="_", parts="vectors"), "period"


def agreement(model: wordstitch.Model, field: str, gold: Path, measure: str) -> tuple[float, str]:
    """Spearman's correlation, and as text with its interval. Unscored words get the median."""
    graded = dict(line.split("\t") for line in gold.read_text(encoding="utf-8").splitlines())
    rows = model.changes(by=field, words=list(graded), measure=measure)
    ours = rows["score"].fill_null(rows["score"].median()).to_numpy()
    theirs = np.array([float(graded[word]) for word in rows["word"]])
    draws = np.random.default_rng(0).integers(len(ours), size=(RESAMPLES, len(ours)))
    low, high = np.quantile([spearmanr(ours[at], theirs[at])[0] for at in draws], [0.025, 0.975])
    value = spearmanr(ours, theirs)[0]
    scored = f"{rows['score'].count()}/{len(rows)}"
    return value, f"{value:.2f} ({low:.2f} to {high:.2f}), {scored}"


def main() -> None:
    data = arguments(__doc__).parse_args().data / "change"
    warnings.simplefilter("ignore", wordstitch.WordstitchWarning)
    models = {
        name: (learn_dwug if name.startswith("dwug") else learn_semeval)(data / name)
        for name in SETS
    }
    rows = []
    for measure in MEASURES:
        values, cells = zip(
            *(agreement(*models[name], data / name / "graded.tsv", measure) for name in SETS),
            strict=True,
        )
        rows.append([f"`{measure}`", *cells[:2], f"{np.mean(values[:2]):.2f}", *cells[2:]])
    print_table(["measure", *SETS[:2], "SemEval mean", *SETS[2:]], rows)


if __name__ == "__main__":
    main()
