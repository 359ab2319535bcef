import numpy as np
import polars as pl
import pytest

from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.vectors.space import Space, ranked_words


@pytest.mark.parametrize("noise", [0, 1e-4, 1])
def test_the_shortlist_changes_no_answer_even_among_near_ties(noise):
    rng = np.random.default_rng(0)
    vectors = (rng.standard_normal(50) + noise * rng.standard_normal((999, 50))).astype(np.float32)
    space = Space(Vocabulary(pl.Series(map(str, range(999))), np.arange(999)), vectors)
    for row in range(20):
        everything = ranked_words(space.vocabulary, space.cosines(vectors[row]), 0, [row])
        assert space.nearest(vectors[row], 10, [row]).equals(everything[:10])
