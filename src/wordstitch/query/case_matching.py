"""Matching by case on a model whose types are in lower case, from the verbatim text."""

from collections.abc import Callable
from itertools import batched

import numpy as np
import polars as pl

from wordstitch.arrays import Bools, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.surface_forms import get_block_bounds, read_surface_forms
from wordstitch.numeric.ragged import ranges
from wordstitch.query.terms import Term, Types
from wordstitch.text.casing import restore_case

_BATCH_BLOCKS = 64


def filter_by_case(candidates: Term | Types, predicate: Callable[[pl.Series], Bools]) -> Term:
    """Return a term for the `candidates` whose type, in its written case, passes `predicate`.

    A block of text is decompressed once, when a candidate in it is first tested.
    """
    corpus = candidates.corpus
    block_bounds = get_block_bounds(corpus)
    is_block_read = np.zeros(len(block_bounds) - 1, bool)
    is_match = np.zeros(len(corpus.tokens), bool)

    def test_positions(positions: Ints) -> Bools:
        candidate_positions = positions[candidates.test(positions)]
        blocks = np.unique(block_bounds.searchsorted(candidate_positions, side="right") - 1)
        for batch in batched(blocks[~is_block_read[blocks]], _BATCH_BLOCKS, strict=False):
            indices = np.array(batch)
            block_positions = ranges(block_bounds[indices], block_bounds[indices + 1])[1]
            block_positions = block_positions[candidates.test(block_positions)]
            is_match[block_positions] = _test_cased_types(corpus, block_positions, predicate)
            is_block_read[indices] = True
        return is_match[positions]

    return Term(corpus, test_positions, within=candidates)


def _test_cased_types(
    corpus: Corpus, positions: Ints, predicate: Callable[[pl.Series], Bools]
) -> Bools:
    """Apply `predicate` once to each distinct pair of type and surface form."""
    forms = read_surface_forms(corpus, positions)
    tokens = pl.DataFrame({"type_id": corpus.tokens[positions], "form": forms})
    pairs = tokens.unique()
    words = corpus.vocabulary.words.gather(pairs["type_id"])
    pairs = pairs.with_columns(
        is_match=predicate(restore_case(words, pairs["form"], corpus.tokenizer))
    )
    return tokens.join(pairs, ["type_id", "form"], maintain_order="left")["is_match"].to_numpy()
