"""The `paths` file of Brown clustering: `bits TAB word TAB count`."""

from pathlib import Path

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.grammar.grammar import Grammar
from wordstitch.store.output import write_file


def bit_paths(merges: Ints) -> list[str]:
    """Each class's way down from the root, in an (n_classes, n_classes) `merge_order`."""
    paths = [""] * len(merges)
    for coarse, fine in zip(merges[:0:-1], merges[-2::-1], strict=True):
        kept = coarse[np.argmax(coarse != fine)]
        for member in np.flatnonzero(coarse == kept):
            paths[member] += "0" if fine[member] == kept else "1"
    return [path or "0" for path in paths]


def write_brown(grammar: Grammar, target: Path) -> None:
    """Each word is listed once, under its commonest class."""
    words = grammar.members.group_by("type", maintain_order=True).agg(
        pl.first("id", "word"), pl.sum("count")
    )
    paths = pl.Series("path", bit_paths(grammar.part.array("merges"))).gather(words["id"])
    rows = words.select(paths, "word", "count").sort("path", maintain_order=True)
    with write_file(target) as file:
        file.write(
            rows.write_csv(separator="\t", include_header=False, quote_style="never").encode()
        )
