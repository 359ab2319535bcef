import random
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array
from scipy.stats import chi2, hypergeom

import wordstitch
from wordstitch import OptionError
from wordstitch.change.rate_test import dealing_tails
from wordstitch.change.unit_counts import UnitCounts
from wordstitch.numeric.rates import count_interval


def tail(rates, is_inside):
    table = csr_array(np.array([rates], float))
    cells = table.indptr.astype(np.int64), table.indices, table.data
    return dealing_tails(*cells, np.array([0]), np.array(is_inside))[0]


@pytest.mark.parametrize("dealt", [3, 8])
def test_the_tail_is_near_that_of_every_deal(dealt):
    rng, ratios = np.random.default_rng(0), []
    deals = np.array(list(combinations(range(16), dealt)))
    is_inside = np.arange(16) < dealt
    for _ in range(200):
        rates = rng.gamma(2, 1 + 2 * is_inside) * (rng.random(16) < rng.choice([0.6, 1]))
        exact = np.mean(rates[deals].sum(axis=1) >= rates[:dealt].sum() - 1e-9)
        if exact < 0.05:
            ratios.append(tail(rates, is_inside) / exact)
    assert len(ratios) > 50
    assert min(ratios) > 0.45
    assert 0.95 < np.median(ratios) < 1.6


@pytest.mark.parametrize(("inside", "outside"), [(2, 1), (4, 0), (9, 30), (20, 2)])
def test_the_far_tail_of_a_small_group_is_hypergeometric(inside, outside):
    rates = np.zeros(5000)
    rates[:inside] = rates[4000 : 4000 + outside] = 1
    exact = hypergeom.sf(inside - 1, 5000, inside + outside, 50)
    assert 1 <= tail(rates, np.arange(5000) < 50) / exact < 6  # It errs on the safe side.


def novel(rng, number):
    """Each has words of its own in abundance. Women say `tea`, and every fourth man `rum`."""
    gender = "FM"[number % 2]
    words = [f"w{int(rng.paretovariate(0.5)) % 60}" for _ in range(rng.randint(200, 500))]
    words += ["tea"] * rng.randint(*((6, 12) if gender == "F" else (0, 2)))
    words += ["whale"] * (400 if number == 1 else 1) + ["Emma"] * 9 * (gender == "F")
    rng.shuffle(words)
    fields = {"gender": gender, "year": 1800 + number, "lot": rng.choice("xy"), "shelf": number % 3}
    return fields | {"author": f"a{number % 4}", "text": " ".join(words)}


@pytest.fixture(scope="module")
def rows():
    rng = random.Random(0)
    return [novel(rng, number) for number in range(60)]


@pytest.fixture(scope="module")
def novels(rows):
    return wordstitch.learn(rows, parts="vectors", dim=2)


def discoveries(table):
    return set(table.filter(pl.col("q") < 0.05).select("word", "group").rows())


def test_a_habit_of_a_group_is_a_keyword_and_one_novel_is_not(novels, rows):
    table = novels.keywords(by="gender", top=0)
    assert discoveries(table) == {("tea", "F"), ("emma", "F")}
    assert table["q"].is_sorted()
    own, other = ([row["text"].split() for row in rows[at::2]] for at in (0, 1))
    rates = [sum(t.count("tea") for t in texts) / sum(map(len, texts)) for texts in (own, other)]
    assert table.row(by_predicate=pl.col("word") == "tea")[2:7] == pytest.approx(
        (
            sum(t.count("tea") for t in own),
            *np.multiply(rates, 1e6),
            np.log2(rates[0] / rates[1]),
            30,
        ),
        abs=1e-3,
    )
    assert table.row(by_predicate=pl.col("word") == "whale", named=True)["log_ratio"] > 3
    assert discoveries(novels.keywords(by="gender", no_names=True, top=0)) == {("tea", "F")}


def test_one_prolific_unit_does_not_hide_a_keyword(workers):
    sizes, is_inside = np.array([200_000] + [10_000] * 29), np.arange(30) >= 15
    rates = np.where(is_inside, 0.02, 0.01) * np.random.default_rng(0).gamma(50, 1 / 50, 30)
    rates[0] = 0.022
    counts = UnitCounts(csr_array(np.rint(rates * sizes)[:, None]), sizes)
    excess = counts.screen(is_inside)
    assert excess.counts.tolist() == [np.rint(rates * sizes)[15:].sum()]
    assert counts.confirm(excess.words, excess.p, is_inside, workers)[0] < 1e-4


def test_groups_dealt_at_random_have_no_keywords(novels):
    for options in ({"by": "lot"}, {"by": "shelf"}, {"periods": "1800..1829,1830..1859"}):
        assert not discoveries(novels.keywords(top=0, **options))


def test_one_group_is_set_against_the_rest_of_the_chosen_documents(novels):
    options = {"by": "gender", "where": "year=1810..", "top": 0}
    lone, both = novels.keywords(groups="F", **options), novels.keywords(**options)
    assert set(lone["group"]) == {"F", "not F"}
    assert lone.drop("group").equals(both.drop("group"))
    with pytest.raises(OptionError, match="overlap"):
        novels.keywords(periods="1800..1830,1830..1859")
    with pytest.raises(OptionError, match="nothing to compare"):
        novels.keywords(by="gender", where="gender=F")


def test_the_parts_of_one_work_are_not_independent(novels, rows, learn, write):
    assert not discoveries(novels.keywords(by="gender", unit="author"))
    for author in range(4):
        path = write(
            f"in/{'FM'[author % 2]}/{author}.txt", "\n\n".join(r["text"] for r in rows[author::4])
        )
    cut = learn(path.parent.parent, documents="paragraph", dim=2)
    assert cut.keywords(by="folder")["p"].count() == 0
    assert ("tea", "F") in discoveries(cut.keywords(by="folder", unit="id"))


def test_frequency_counts_and_its_interval_follows_the_bursts(novels, rows):
    whale = novels.frequency("whale", by="gender")
    assert whale["period", "count", "documents"].rows() == [("F", 30, 30), ("M", 429, 30)]
    tokens = novels.periods(by="gender")["tokens"]
    poisson = chi2.ppf([0.025, 0.975], [60, 62]) / 2 / tokens[0] * 1e6
    assert whale["low", "high"].row(0) == pytest.approx(poisson, rel=0.01)
    assert whale["low"][1] < whale["per_million"][0] < whale["per_million"][1] < whale["high"][1]
    assert novels.frequency("whale", periods="1801")["low", "high"].row(0) == (None, None)


def test_the_interval_covers_the_rate_of_a_bursty_word():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(400):
        sizes = rng.integers(500, 5000, 30)
        counts = rng.poisson(sizes * 0.002 * rng.gamma(0.5, 2, 30))
        low, high = count_interval(counts, sizes)
        covered += low < 0.002 * sizes.sum() < high
    assert 0.92 < covered / 400 < 0.99


@pytest.mark.slow
@pytest.mark.parametrize("rate", [0.0005, 0.002, 0.02])
def test_count_interval_covers_very_bursty_rate_in_few_units(rate):
    rng, covered = np.random.default_rng(0), 0
    for unit_count in rng.integers(5, 16, 1000):
        sizes = rng.integers(500, 5000, unit_count)
        counts = rng.poisson(sizes * rate * rng.gamma(0.3, 1 / 0.3, unit_count))
        low, high = count_interval(counts, sizes)
        covered += low <= rate * sizes.sum() <= high
    assert 930 <= covered <= 990


def test_undated_text_has_one_frequency(learn):
    model = learn(["a b a", "b c"], dim=2)
    assert model.frequency("a").row(0)[:4] == ("all", 2, 400_000, 1)
