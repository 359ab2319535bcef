"""Role labelling on real sentences, on the published constructions, and on the 90k."""

import random
import resource
from dataclasses import replace

import numpy as np
from common import arguments, peak_gigabytes, print_table

from wordstitch.numeric.ragged import at_offsets
from wordstitch.numeric.ridge import FOLDS, RidgeRegression
from wordstitch.parallel.workers import even_slices, start_workers
from wordstitch.roles.batch import Batch
from wordstitch.roles.features import ArgumentPairs
from wordstitch.roles.options import RoleOptions
from wordstitch.roles.reading import labelled_sentences
from wordstitch.roles.scoring import fold_splits, scored_splits, scores
from wordstitch.roles.sentences import Frame, role_names
from wordstitch.roles.sources import WordSource
from wordstitch.roles.trained import Trained

LOCALIST = WordSource.open(None)
WORD, FINAL = RoleOptions(), RoleOptions(scheme="construction")
CONTINUOUS = replace(FINAL, learning="continuous")
TEST_FOLDS = 10


def permuted(sentences):
    """Each sentence with the nouns swapped among themselves."""

    def nouns(one):
        # Not `open_class`, which in the inflected set also lists the auxiliary "did".
        return one.bearers() - {frame.predicate for frame in one.frames}

    rng = random.Random(0)
    known = sorted({one.tokens[at] for one in sentences for at in nouns(one)})
    result = []
    for one in sentences:
        swaps, places = dict(zip(known, rng.sample(known, len(known)), strict=True)), nouns(one)
        tokens = [swaps[token] if at in places else token for at, token in enumerate(one.tokens)]
        result.append(replace(one, tokens=tokens))
    return result


def scrambled(sentences):
    """Each sentence with its words in a random order, each keeping its roles."""
    rng, result = random.Random(0), []
    for one in sentences:
        places = rng.sample(range(len(one.tokens)), len(one.tokens))
        tokens = [token for _, token in sorted(zip(places, one.tokens, strict=True))]
        frames = [frame.renumbered(places) for frame in one.frames]
        result.append(replace(one, tokens=tokens, frames=frames, open_class=None))
    return result


def errors(splits, source, options, workers):
    """Sentence error with predicates found. A split is a training set and some test sets."""
    gold, guessed = ([[] for _ in splits[0][1:]] for _ in range(2))
    for training, *tests in splits:
        trained = Trained.on(Batch.of(training, source), source, options, workers)
        for number, test in enumerate(tests):
            gold[number] += test
            guessed[number] += trained.label(Batch.of(test, source), given=False, strict=False)
    pairs = zip(gold, guessed, strict=True)
    return [f"{scores(*pair, options is not WORD)['sentence_error']:.1%}" for pair in pairs]


def splits_of(sentences, folds):
    splits = fold_splits(Batch.of(sentences, LOCALIST), folds, seed=0)
    return [(training.sentences, test.sentences) for training, test in splits]


def constructions(data, vectors, workers):
    generated = splits_of(labelled_sentences(data / "hinaut462-inflected.jsonl"), TEST_FOLDS)
    typed = splits_of(labelled_sentences(data / "hinaut373.jsonl"), TEST_FOLDS)
    systems = [
        ("construction, vectors", vectors, FINAL),
        ("construction, vectors, continuous", vectors, CONTINUOUS),
        ("construction, localist", LOCALIST, FINAL),
        ("word scheme, vectors", vectors, WORD),
    ]

    def row(name, source, options):
        def run(splits):
            return errors(splits, source, options, workers)

        def changed(change, splits):
            return run([tuple(map(change, split)) for split in splits[:2]])

        return (
            name,
            *run([(training, test, permuted(test)) for training, test in generated]),
            *changed(permuted, generated),
            *changed(scrambled, generated),
            *run(typed),
            *changed(scrambled, typed),
        )

    header = ["462", "test nouns permuted", "all nouns permuted", "scrambled", "373", "scrambled"]
    print_table(["system", *header], (row(*system) for system in systems))


def large(data, vectors, workers):
    splits = splits_of(labelled_sentences(data / "hinaut90k.jsonl.xz"), 2)
    whole = errors(splits, vectors, FINAL, workers)
    peak = peak_gigabytes(resource.getrusage(resource.RUSAGE_SELF))
    print_table(["90k, 2-fold", "peak GB"], [[*whole, f"{peak:.1f}"]])
    training, test = (random.Random(0).sample(part, len(part)) for part in splits[0])

    def row(name, source, options, size, change=list):
        split = change(training[:size]), change(test[:1500]), change(permuted(test[:1500]))
        return name, f"{size:,}", *errors([split], source, options, workers)

    systems = [
        ("construction, vectors", vectors, FINAL, 4000),
        ("construction, localist", LOCALIST, FINAL, 4000),
        ("construction, vectors, scrambled", vectors, FINAL, 4000, scrambled),
        ("word scheme, vectors", vectors, WORD, 1500),
    ]
    header = ["system", "training sentences", "error", "test nouns permuted"]
    print_table(header, (row(*system) for system in systems))


def window_rows(batch, roles):
    """For each predicate and word: the vectors of both and of two words each side, and flags."""
    starts = zip(batch.bounds, batch.sentences, strict=False)
    frames = [(start, frame) for start, one in starts for frame in one.frames]
    table = np.vstack([batch.vectors, np.zeros_like(batch.vectors[:1])])
    for at in even_slices(len(frames), 250):
        pairs = ArgumentPairs.of(
            batch, np.array([start + one.predicate for start, one in frames[at]]), 20
        )
        window = table[at_offsets(batch.rows, batch.bounds, pairs.tokens, np.arange(-2, 3))]
        predicates = table[batch.rows[pairs.tokens - pairs.distances]]
        flags = np.eye(17, dtype=np.float32)[pairs.distances.clip(-8, 8) + 8]
        targets = np.zeros((len(flags), len(roles)), np.float32)
        for first, (start, frame) in zip(pairs.bounds, frames[at], strict=False):
            for role, head in frame.arguments():
                if role in roles and abs(head - frame.predicate) <= 20:
                    targets[first + start + head - pairs.tokens[first], roles.index(role)] = 1
        yield pairs, np.hstack([window.reshape(len(flags), -1), predicates, flags]), targets


def window_f1(splits, workers):
    """One ridge on a plain window. Its no-role threshold is the best on held-out training rows."""
    gold, guessed = [], []
    for training, test in splits:
        roles, folds = role_names(training.sentences), training.folds(FOLDS, 0)
        folds = folds.repeat(training.lengths)
        regression = RidgeRegression(6 * training.vectors.shape[1] + 17, len(roles))
        for pairs, features, targets in window_rows(training, roles):
            regression.add(features, targets, folds[pairs.tokens])
        fit = regression.fit([0.1, 0.4, 1.5, 6, 25, 100], workers)
        parts = [
            (fit.held_out(features, folds[pairs.tokens]), targets)
            for pairs, features, targets in window_rows(training, roles)
        ]
        held, wanted = map(np.vstack, zip(*parts, strict=True))
        order = np.argsort(-held.max(axis=1))
        hits = wanted[order, held.argmax(axis=1)[order]].cumsum()
        threshold = held[order[np.argmax(hits / (np.arange(len(hits)) + 1 + wanted.sum()))]].max()

        labelled = [[Frame(frame.predicate) for frame in one.frames] for one in test.sentences]
        waiting = [frame for frames in labelled for frame in frames]
        for pairs, features, _ in window_rows(test, roles):
            found = features @ fit.weights
            for row in np.flatnonzero(found.max(axis=1) >= threshold):
                frame = waiting[pairs.frames[row]]
                frame.add(roles[found[row].argmax()], frame.predicate + pairs.distances[row], 1)
            del waiting[: len(pairs.bounds) - 1]
        gold += test.sentences
        guessed += labelled
    return scores(gold, guessed, is_ordered=False)["f1"]


def real(data, vectors, workers):
    def batch(name):
        return Batch.of(labelled_sentences(data / name), vectors)

    def row(name, splits):
        given, found = scored_splits(splits, vectors, WORD, workers).rows(named=True)
        return name, given["f1"], found["f1"], found["predicate_f1"], window_f1(splits, workers)

    sets = [
        (f"HuRIC, {TEST_FOLDS}-fold", fold_splits(batch("huric.jsonl"), TEST_FOLDS, seed=0)),
        ("UP-EWT, dev to test", [(batch("up-ewt-dev.jsonl.xz"), batch("up-ewt-test.jsonl.xz"))]),
    ]
    header = ["predicates given", "predicates found", "predicate F1", "window ridge, given"]
    print_table(["set", *header], (row(*one) for one in sets))


def main():
    tables = {"real": real, "constructions": constructions, "large": large}
    parser = arguments(__doc__)
    parser.add_argument("model", help="a model learned from the wiki corpus")
    parser.add_argument("--only", choices=tables)
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    with start_workers(given.threads) as workers:
        for name in [given.only] if given.only else tables:
            tables[name](given.data / "roles", WordSource.open(given.model), workers)


if __name__ == "__main__":
    main()
