import gc

import numpy as np
import polars as pl
import pytest

from wordstitch.corpus.build.columns import NamedColumn
from wordstitch.store.part_writer import PartWriter


@pytest.mark.slow
def test_ids_follow_count_and_spelling_whatever_other_categories_come_and_go(tmp_path, workers):
    rng, writer, written = np.random.default_rng(0), PartWriter(tmp_path / "part", 1, {}), []
    column = NamedColumn(writer, "tokens")
    for shard in range(12):
        others = pl.Series([f"w{n}" for n in range(shard, 90, 7)], dtype=pl.Categorical)
        names = [f"w{n}" for n in rng.integers(0, 60, 20)]
        ids = rng.integers(-1, len(names), 30 * (shard % 4))
        column.write_named(len(written), ids, pl.Series(names))
        written += [names[at] if at >= 0 else None for at in ids]
        del others
        gc.collect()
    words = column.finish(workers).words.to_list()
    assert words == sorted(set(written) - {None}, key=lambda word: (-written.count(word), word))
    assert [words[at] if at >= 0 else None for at in writer.rewritable("tokens")] == written
