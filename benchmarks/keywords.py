"""`keywords` between random sets of speeches, where any discovery is false, beside pooled G^2."""

import statistics
import warnings

import numpy as np
import polars as pl
from common import DEBATES, arguments, print_table, records
from scipy.stats import chi2

import wordstitch
from wordstitch.numeric.rates import log_likelihood_ratios
from wordstitch.numeric.statistics import benjamini_hochberg

DRAWS = 20
SHARES = {"halves": 0.5, "a fiftieth against the rest": 0.02}


def discoveries(model: wordstitch.Model, field: str) -> tuple[int, int]:
    """Ours, and those of the log-likelihood test on the same words' pooled counts."""
    rows = model.keywords(by=field, top=0)
    tokens = dict(model.periods(by=field)["period", "tokens"].rows())
    sizes = rows["group"].replace_strict(tokens, return_dtype=pl.Float64).to_numpy()
    rest = sum(tokens.values()) - sizes
    others = (rows["other_per_million"].to_numpy() * rest / 1e6).round()
    pooled = chi2.sf(log_likelihood_ratios(rows["count"].to_numpy(), sizes, others, rest), 1)
    return int((rows["q"] < 0.05).sum()), int((benjamini_hochberg(pooled) < 0.05).sum())


def main() -> None:
    speeches = list(records(arguments(__doc__).parse_args().data / DEBATES))
    rng = np.random.default_rng(0)
    for number, share in enumerate(SHARES.values()):
        for draw in range(DRAWS):
            is_drawn = rng.permutation(len(speeches)) < max(share * len(speeches), 2)
            for speech, side in zip(speeches, is_drawn.tolist(), strict=True):
                speech[f"draw{number}_{draw}"] = "ab"[side]
    model, rows = wordstitch.learn(speeches, parts="vectors", dim=8), []
    warnings.simplefilter("ignore", wordstitch.WordstitchWarning)
    for number, name in enumerate(SHARES):
        found = [discoveries(model, f"draw{number}_{draw}") for draw in range(DRAWS)]
        tests = zip(["`keywords`", "pooled log-likelihood"], zip(*found, strict=True), strict=True)
        rows += [
            [name, test, own.count(0), f"{statistics.median(own):,.0f}"] for test, own in tests
        ]
    print_table(["draw", "test", f"no discovery, of {DRAWS}", "median discoveries"], rows)


if __name__ == "__main__":
    main()
