"""Selection of the sampling unit, on synthetic authors who each have their own word frequencies."""

import warnings

import numpy as np
import polars as pl
import pytest

import wordstitch
from wordstitch.change.usage import Usage, effect_size, scatter
from wordstitch.corpus.dividing import PeriodOptions, divide_corpus
from wordstitch.corpus.fields import FILE_SERIES
from wordstitch.corpus.unit_selection import assign_sampling_unit
from wordstitch.corpus.units import compute_nesting
from wordstitch.errors import collect_notes

WORDS = np.array([f"{first}{second}o" for first in "bcdfghjk" for second in "lmnprstv"])
RUN_COUNT = 20


def generate_text(rng, probabilities):
    return " ".join(" ".join(rng.choice(WORDS, 15, p=probabilities)) + "." for _ in range(10))


def generate_chapters(author_count=20, chapter_count=8, concentration=2.0):
    """Return a row per chapter. Columns `group0`, ... assign the authors to a and b at random."""
    rng = np.random.default_rng(0)
    groups = [rng.permutation(author_count) % 2 for _ in range(RUN_COUNT)]
    rows = []
    for author in range(author_count):
        probabilities = rng.dirichlet(np.full(len(WORDS), concentration))
        fields = {f"group{run}": "ab"[sides[author]] for run, sides in enumerate(groups)}
        for chapter in range(chapter_count):
            text = generate_text(rng, probabilities)
            rows.append({"x": author, "number": chapter, "text": text} | fields)
    return pl.DataFrame(rows)


def select_unit(model, unit=None, **options):
    return assign_sampling_unit(divide_corpus(model._corpus, PeriodOptions(**options)), unit).unit


def count_discoveries(model, **options):
    changes, keywords = model.changes(top=0, **options), model.keywords(top=0, **options)
    is_significant = pl.min_horizontal("q", "frequency_q") < 0.05
    is_finding = is_significant | pl.col("verdict").is_in(["changed", "new", "gone"])
    return len(changes.filter(is_finding)), keywords["significant"].sum()


def write_tei(rows):
    chapters = "".join(f'<div type="chapter"><p>{text}</p></div>' for text in rows["text"])
    title = f"<titleStmt><title>T</title><author>Writer {rows['x'][0]}</author></titleStmt>"
    header = f"<teiHeader><fileDesc>{title}</fileDesc></teiHeader>"
    return f"<TEI>{header}<text><body>{chapters}</body></text></TEI>"


@pytest.fixture(scope="module")
def chapters():
    return generate_chapters()


@pytest.fixture(scope="module")
def table_model(chapters):
    decoys = {"binary": pl.col("x") % 2, "label": np.random.default_rng(1).integers(12, size=160)}
    rows = chapters.with_columns(**decoys, work=pl.col("x") * 2 + pl.col("number") // 4)
    return wordstitch.learn(rows, parts="vectors", dim=8)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("layout", "expected"),
    [("table", "x"), ("directories", "folder"), ("paragraphs", "file"), ("tei", "author")],
)
def test_random_author_groups_give_no_discovery(
    chapters, table_model, learn, write, tmp_path, layout, expected
):
    files = {}
    for (author,), rows in chapters.group_by("x", maintain_order=True):
        if layout == "directories":
            files |= {f"d{author}/{n}.txt": (rows, text) for n, text in enumerate(rows["text"])}
        elif layout == "paragraphs":
            files[f"{author}.txt"] = rows, "\n\n".join(rows["text"])
        elif layout == "tei":
            files |= {f"{author}-{n}.xml": (rows, write_tei(rows[n::2])) for n in (0, 1)}
    model = table_model
    if files:
        for name, (_, content) in files.items():
            write(f"in/{name}", content)
        groups = pl.concat(rows.select("^group.*$")[0] for rows, _ in files.values())
        metadata = write("groups.csv", groups.with_columns(file=pl.Series(list(files))).write_csv())
        options = {"documents": "paragraph"} if layout == "paragraphs" else {}
        model = learn(tmp_path / "in", metadata=metadata, dim=8, **options)
    assert {select_unit(model, by=f"group{run}") for run in range(RUN_COUNT)} == {expected}
    runs = [count_discoveries(model, by=f"group{run}") for run in range(RUN_COUNT)]
    assert min(counts.count(0) for counts in zip(*runs, strict=True)) >= 17
    assert min(count_discoveries(model, by="group0", unit="id")) > 5


AUTHOR, CHAPTER = pl.col("x"), pl.col("number")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("author_count", "columns", "by", "expected"),
    [
        (8, {"who": "w" + AUTHOR.cast(str), "year": 1800 + 12 * AUTHOR + CHAPTER}, None, "who"),
        (12, {"year": 1800 + 8 * AUTHOR}, None, "year"),
        (12, {"who": AUTHOR // 2, "side": AUTHOR % 2}, "side", "who"),
        (12, {"id": AUTHOR, "side": AUTHOR % 2}, "side", "id"),
        (
            12,
            {
                "file": pl.format(
                    "{}_{}.txt", AUTHOR.replace_strict(dict(enumerate(WORDS))), CHAPTER
                ),
                "side": AUTHOR % 2,
            },
            "side",
            FILE_SERIES,
        ),
    ],
    ids=["successive authors", "one year each", "numbered in each group", "in id", "in file names"],
)
def test_select_unit_finds_authors_that_no_nested_column_names(
    learn, author_count, columns, by, expected
):
    model = learn(generate_chapters(author_count, 12).select("text", **columns), dim=8)
    options = {"by": by} if by else {"periods": "1800..1847,1848..1899"}
    assert select_unit(model, **options) == expected
    assert count_discoveries(model, **options) == (0, 0)
    assert min(count_discoveries(model, unit="id", **options)) > 5


def test_select_unit_ignores_fields_that_are_not_clusters(learn):
    """Word frequencies change in 1930; nothing else ties documents together."""
    rng = np.random.default_rng(0)
    early, late = rng.dirichlet(np.full(len(WORDS), 2.0), 2)
    rows = [
        {
            "text": generate_text(rng, late if year >= 1930 else early),
            "year": year,
            "side": "ab"[year >= 1930],
            "binary": "yn"[year >= 1930],
            "session": f"Session {year - 1899}",
            "decade": f"{year // 10}0s",
            "era": ("early", "middle", "late", "last")[(year - 1900) // 15],
            "label": rng.integers(15),
        }
        for year in np.repeat(np.arange(1900, 1960), 4).tolist()
    ]
    model = learn(rows, dim=4)
    for options in ({}, {"width": 5}, {"periods": "1900..1929,1930..1959"}, {"by": "side"}):
        assert select_unit(model, **options) is None, options


def test_select_unit_takes_documents_when_authors_are_in_every_group(table_model):
    assert select_unit(table_model, by="number") is None
    assert select_unit(table_model, by="label") is None


def test_assign_sampling_unit_skips_coarser_fields_and_obeys_option(table_model):
    assert select_unit(table_model, by="work") is None
    assert select_unit(table_model, "ID", by="group0") is None
    assert select_unit(table_model, "number", by="group0") == "number"


def test_select_unit_finds_authors_in_a_sample(learn, monkeypatch):
    monkeypatch.setattr("wordstitch.corpus.unit_selection._SAMPLE_SIZE", 60)
    assert select_unit(learn(generate_chapters(100, 4), dim=2), by="group0") == "x"


def test_compute_nesting_equals_anova_estimate():
    rng = np.random.default_rng(0)
    clusters = rng.integers(10, size=200)
    periods = (clusters // 4 + rng.integers(2, size=200)).astype(np.int32)
    for is_timeline, values in ((True, periods[:, None]), (False, np.eye(4)[periods])):
        within = sum(values[clusters == n].var(0).sum() * (clusters == n).sum() for n in range(10))
        expected = 1 - within / 190 / values.var(0, ddof=1).sum()
        assert compute_nesting(clusters, periods, is_timeline) == pytest.approx(expected)


@pytest.fixture(scope="module")
def serial_model(chapters):
    """Each author writes for eight years, and those from 1980 on use `cat` beside other words."""
    contexts = pl.when(pl.col("x") >= 10).then(pl.lit(" blo blo cat blo blo."))
    rows = chapters.select(
        "x",
        text=pl.col("text") + contexts.otherwise(pl.lit(" kvo kvo cat kvo kvo.")),
        year=1900 + pl.int_range(pl.len()),
    )
    return wordstitch.learn(rows, parts="vectors", dim=8)


def test_changes_permutes_serial_units_whole_in_narrow_periods(serial_model):
    rows = serial_model.changes(width=2, top=0)
    assert rows.filter(word="cat")["verdict", "when"].row(0) == ("changed", "1980..1981")
    assert (rows["frequency_q"] < 0.05).sum() <= 2  # `blo` and `kvo`


def test_shuffle_keeps_each_unit_together(serial_model):
    periods = assign_sampling_unit(serial_model._periods({"width": 2}), None)
    homes = periods.shuffled(0).homes.reshape(20, 8)
    assert (np.ptp(homes, axis=1) == 3).all()
    assert not np.array_equal(homes.ravel(), periods.homes)


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments", [["changes"], ["history", "blo"], ["keywords"], ["frequency", "blo"]]
)
def test_commands_print_one_unit_line_and_no_warning(table_model, run, arguments):
    command = arguments[0], table_model.path, *arguments[1:], "--by", "group0"
    lines = run(*command).err.splitlines()
    expected = "Sampling unit: x. Documents with the same x count as one observation."
    assert lines.count(expected) == 1
    assert not [line for line in lines if line.startswith("warning")]
    assert run(*command, "--quiet").err == ""


def test_library_is_silent_about_the_unit(table_model, capsys):
    with warnings.catch_warnings(action="error"):
        count_discoveries(table_model, by="group0")
        table_model.frequency("blo", by="group0")
        table_model.history("blo", by="group0")
    assert tuple(capsys.readouterr()) == ("", "")
    with collect_notes() as notes:
        paragraph = table_model.changes_method(by="group0")
    assert notes[0] in paragraph


def test_too_few_units_give_effect_sizes_and_no_test(chapters, learn, write, run, tmp_path):
    for author in range(8):
        write(f"in/{'ab'[author % 2]}/{author}.txt", "\n\n".join(chapters.filter(x=author)["text"]))
    model = learn(tmp_path / "in", dim=8)
    changes, keywords = model.changes(by="folder", top=0), model.keywords(by="folder", top=0)
    assert changes["p"].count() == changes["q"].count() == changes["frequency_q"].count() == 0
    assert changes["score"].count() == len(WORDS) and changes["score"].is_sorted(descending=True)
    assert set(changes["verdict"]) == {"too-few"}
    assert keywords["p"].count() == keywords["q"].count() == keywords["significant"].sum() == 0
    assert keywords["log_ratio"].is_sorted(descending=True)
    for command in ("changes", "keywords"):
        outcome = run(command, model.path, "--by", "folder")
        assert outcome.out.startswith("Nothing was tested.")
        assert "a test needs 5 files on each side, and a has 4, b has 4." in outcome.err


def test_effect_size_is_unbiased_with_few_units_and_corpus_drift():
    """Units vary mostly along the corpus drift, and the word also shifts across it."""
    rng, is_later = np.random.default_rng(0), np.arange(10) >= 5
    drift, shift, centre = np.eye(20)[:3] * [[0.4], [0.15], [0.3]]
    scores = []
    for _ in range(200):
        loadings = is_later + rng.normal(0, 0.3, 10)
        means = centre + np.outer(loadings, drift) + np.outer(is_later, shift)
        means = (means + rng.normal(0, 0.02, (10, 20))).astype(np.float32)
        usage = Usage(np.arange(10), means, np.full(10, 1000, np.float32))
        scores.append(effect_size(usage, ~is_later, is_later, drift, scatter(usage)).score)
    excess = shift @ shift / (2 * (centre @ centre + 0.03))
    assert np.mean(scores) == pytest.approx(excess / (1 + excess), rel=0.1)


def test_absence_is_no_finding_unless_frequency_is_significant(learn):
    """Of 300 words in eight random documents each, some fall on one side by chance."""
    rng = np.random.default_rng(0)
    texts = [[generate_text(rng, None)] for _ in range(60)]
    for number in range(300):
        for document in rng.choice(60, 8, replace=False):
            texts[document].append(f"{WORDS[number % 64]}{WORDS[number // 64]}")
    texts[0][0] += " zed"
    for document in range(1, 8):
        texts[document].append("zed")
    rows = [{"text": " ".join(text), "year": 1900 + n // 30} for n, text in enumerate(texts)]
    model = learn(rows, dim=4)
    assert not model.changes(top=0)["verdict"].is_in(["new", "gone"]).any()
    assert model.changes(words=["zed"])["verdict"].to_list() == ["gone"]
