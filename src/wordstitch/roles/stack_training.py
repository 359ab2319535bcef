"""Training the stacked classifier on held-out scores, and cross-validating it in its turn."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.parallel.workers import Workers
from wordstitch.roles.batch import Batch
from wordstitch.roles.evidence import Evidence
from wordstitch.roles.skeleton import Reading
from wordstitch.roles.stacking import Calibration, Stacker, likeliest_roles, train_stacker
from wordstitch.syntax.taught.linear import Features

_JUDGED_ARGUMENTS = 2000  # Folds are held out until they have this many arguments.
_LEAST_CONFIDENCE = 0.25  # A less probable role is never given.


class Candidates(NamedTuple):
    """Some candidate arguments.

    Attributes:
        classes, folds, predicates: (n,) 0 or 1 + its true role; its fold; its predicate's word.
        wanted: (n_folds, n_roles) the true arguments, also those that are no candidates.
    """

    features: Features
    cues: Floats
    classes: Ints
    folds: Ints
    predicates: Ints
    wanted: Ints

    @classmethod
    def of(
        cls,
        found: Evidence,
        reading: Reading,
        targets: Floats,
        folds: Ints,
        n_folds: int,
        arguments: Ints,
    ) -> Self:
        """From (n_pairs, n_roles) targets, (n_tokens,) folds, and rows `predicate, head, role`."""
        own, predicates = targets[found.rows], reading.pairs.predicates[found.rows]
        classes = np.where(own.any(axis=1), own.argmax(axis=1) + 1, 0)
        wanted = np.zeros((n_folds, targets.shape[1]), np.int64)
        arguments = np.unique(arguments, axis=0)  # A frame may be listed twice.
        np.add.at(wanted, (folds[arguments[:, 0]], arguments[:, 2]), 1)
        words = reading.batch.ids[predicates]
        return cls(found.features, found.cues, classes, folds[predicates], words, wanted)


class Stack(NamedTuple):
    """A classifier, and what its held-out guesses say. `worst_f1` is that of the hardest role."""

    stacker: Stacker
    calibration: Calibration
    threshold: float
    f1: float
    worst_f1: float


def train_stack(
    pieces: Sequence[Candidates], batch: Batch, copies: int, seed: int, workers: Workers
) -> Stack:
    """Train on all candidates of the batch's sentences, and again without each of some folds.

    Args:
        copies: How many variants of each sentence the candidates come from.
    """
    features = Features.joined([piece.features for piece in pieces])
    _, *columns, wanted_by_piece = zip(*pieces, strict=True)
    cues, classes, folds, predicates = map(np.concatenate, columns)
    by_fold = np.sum(wanted_by_piece, axis=0)
    n_judged = min(
        len(by_fold), 1 + int(np.searchsorted(by_fold.sum(axis=1).cumsum(), _JUDGED_ARGUMENTS))
    )

    def without(fold: int) -> Stacker:
        kept, rng = np.flatnonzero(folds != fold), np.random.default_rng(seed)
        return train_stacker(features.at(kept), cues[kept], classes[kept], rng)

    stacker, *others = workers.map(without, range(-1, n_judged))
    parts = []
    for fold, other in enumerate(others):
        held = np.flatnonzero(folds == fold)
        is_new = ~np.isin(predicates[held], predicates[folds != fold])
        logs = other.log_probabilities(features.at(held), cues[held])
        parts.append((*likeliest_roles(logs), is_new, classes[held]))
    roles, probabilities, is_new, truths = map(np.concatenate, zip(*parts, strict=True))
    is_right = truths == roles + 1
    known = [batch.words[word] for word in np.unique(predicates)]
    calibration = Calibration.fit(probabilities, is_new, is_right, known, copies)
    chances, wanted = calibration(probabilities, is_new), by_fold[:n_judged].sum(axis=0)

    def f1s(threshold: float) -> tuple[float, float]:
        count, is_made = partial(np.bincount, minlength=len(wanted)), chances > threshold
        hits, tries = count(roles[is_made & is_right]), count(roles[is_made]) + wanted
        overall, by_role = (
            2 * hits.sum() / np.maximum(tries.sum(), 1),
            2 * hits / np.maximum(tries, 1),
        )
        return float(overall), float(by_role.min())

    # The guesses that raise F1 are those likelier than half of it.
    threshold = max(_LEAST_CONFIDENCE, f1s(_LEAST_CONFIDENCE)[0] / 2)
    return Stack(stacker, calibration, threshold, *f1s(threshold))
