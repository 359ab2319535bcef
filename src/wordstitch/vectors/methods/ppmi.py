"""The classic baseline: positive pointwise mutual information, then SVD."""

import numpy as np

from wordstitch.counts.windows import bag_slots
from wordstitch.spectral.svd import Operator, truncated_svd
from wordstitch.spectral.weighting import weigh_ppmi
from wordstitch.vectors.methods.training import Training
from wordstitch.vectors.space import Space


def ppmi(training: Training) -> Space:
    """Vectors U S^0.5, with contexts smoothed as in Levy, Goldberg and Dagan (2015)."""
    workers = training.workers
    table = training.count(bag_slots(training.window, training.contexts))
    weigh_ppmi(table, workers)
    table.eliminate_zeros()
    factors = truncated_svd(Operator.of_table(table, workers), training.dim, training.seed, workers)
    return Space(training.vocabulary, factors.left * np.sqrt(factors.values))
