"""The paragraph that a paper needs to say how a table of changes was made."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from wordstitch.change.comparison import comparison
from wordstitch.change.options import ChangeOptions
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.periods import LEAST_DOCUMENTS
from wordstitch.corpus.units import describe_unit
from wordstitch.numeric.statistics import FALSE_DISCOVERIES
from wordstitch.version import VERSION

_MOST_NAMES = 12  # With more periods, only the first and the last are named.
_NEIGHBOURS = "the union of a word's {neighbours} nearest neighbours in each period"
_SCORES = {
    "usage": "this effect",
    "drift": f"the sum, over {_NEIGHBOURS}, of each cosine's standard deviation",
    "relative-cosine": f"the sum, over {_NEIGHBOURS}, of each relative cosine's standard deviation",
    "overlap": "the mean share of a word's {neighbours} nearest neighbours in a period that are "
    "not among those of its average vector",
    "procrustes": "the cosine distance from a word's first period to its last, after factorising "
    "each period and aligning them by orthogonal Procrustes",
}


def methods_paragraph(
    corpus: Corpus, vectors: Mapping[str, Any], options: ChangeOptions, is_listed: bool
) -> str:
    """`vectors` are the options that the model's vectors were learned with."""
    periods = comparison(corpus, replace(options, shuffle=False))
    names = periods.names
    listed = ", ".join(names) if len(names) <= _MOST_NAMES else f"{names[0]} to {names[-1]}"
    kind = f"groups by {periods.field}" if periods.field else "periods"
    dates = f", dated {options.periods}" if periods.field and options.periods else ""
    dates += f", where {' and '.join(options.where)}" if options.where else ""
    sides = "before and after the best date" if not periods.field else "in one group and the rest"
    score = _SCORES[options.measure].format(neighbours=options.neighbours)
    variants = ", log-damped" * options.damping + ", skipping periods that lack it" * options.gaps
    floor = f" (those with {options.min_count:,} or more uses)" if options.min_count else ""
    tested = "the listed words tested" if is_listed else f"all words tested{floor}"
    tested += ", names apart" * options.no_names
    noun = periods.described(2).removeprefix("2 ")
    copies = f"Copies and near copies were left out ({periods.copies:,}). "
    measurement = (
        f"Changes were measured with wordstitch {VERSION} on {(periods.homes >= 0).sum():,} "
        f"documents ({periods.home_sizes.sum():,} tokens{dates}; corpus fingerprint "
        f"{corpus.facts['fingerprint'][:16]}) in {len(names)} {kind} ({listed}). "
        + copies * bool(periods.copies)
        + f"{describe_unit(periods.unit)} "
        + f"As a control, the {noun} were first permuted at random. " * options.shuffle
        + f"One vector space was learned from the whole corpus ({vectors['method']}, "
        f"{vectors['dim']} dimensions, window {vectors['window']}, minimum count "
        f"{vectors['min_count']}), and each use of a word was represented by the weighted sum of "
        "the vectors of the ten tokens on each side. A word's effect is the distance between its "
        f"mean use {sides}, less chance and the shift of the whole corpus. "
    )
    if not periods.is_testable:
        return f"{measurement}{periods.explain_untested()} Words are ranked by {score}{variants}."
    return (
        f"{measurement}Words with "
        f"{LEAST_DOCUMENTS} or more {noun} on each side were tested by sequential Monte Carlo "
        f"permutation of whole {noun} (Besag and Clifford 1991; seed {options.seed}), with the "
        f"Benjamini-Hochberg correction over {tested}, weighted by the square root of each word's "
        "count (Genovese, Roeder and Wasserman 2006). "
        f"A word is called changed if q < {FALSE_DISCOVERIES} and its effect is at least "
        f"{options.least_effect}. Changed words are ranked by {score}{variants}. Frequency was "
        "tested at each word's best split, with Bonferroni's correction for that choice, by the "
        "larger p-value of a log-likelihood test corrected for dispersion and a saddlepoint "
        f"permutation test (Skovgaard 1987), both over {noun}."
    )
