"""Finding a user's phrases in a run of tokens."""

import numpy as np
import polars as pl

from wordstitch.arrays import Bytes, Ints


def match_phrases(
    ids: Ints, types: pl.Series, breaks: Bytes, phrases: dict[tuple[str, ...], str]
) -> list[tuple[int, int, str]]:
    """Start, stop and name of each match: leftmost, then longest, and within one sentence."""
    openings = pl.DataFrame([run[:2] for run in phrases], ["first", "second"], orient="row")
    words = types.gather(ids)
    pairs = pl.DataFrame({"first": words.head(-1), "second": words.tail(-1)}).with_row_index()
    candidates = pairs.join(openings, on=["first", "second"], how="semi")["index"].sort()
    longest = max(map(len, phrases))
    names = types.to_list()
    matches = []
    free = 0
    for start in candidates:
        if start < free:
            continue
        ends = np.flatnonzero(breaks[start + 1 : start + longest])
        reach = int(ends[0]) + 1 if len(ends) else longest
        run = tuple(names[word] for word in ids[start : start + reach].tolist())
        for length in range(len(run), 1, -1):
            if run[:length] in phrases:
                free = start + length
                matches.append((start, free, phrases[run[:length]]))
                break
    return matches
