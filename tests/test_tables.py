import html
import re
import zipfile
from pathlib import Path

import polars as pl
import pytest
from markdown_it import MarkdownIt

import wordstitch
from wordstitch.tables import delimited, formatter, latex, markdown
from wordstitch.workbook import workbook

HOSTILE = [
    "=1+1",
    "007",
    "<r><t>x</t></r>",
    "http://a.b",
    "a|b",
    "*c* _d_ `e`",
    "[f](g) &amp; \\",
    "_x0041_",
]


def shown(name, values):
    return [*map(formatter(pl.Series(name, values)), values)]


def test_only_a_probability_is_shown_with_an_exponent():
    assert shown("q", [0.0001, 0.02, None]) == ["1e-04", "0.020", ""]
    assert shown("distance", [-0.0003, 0.0001, -0.25]) == ["0.000", "0.000", "-0.250"]


def test_a_column_shares_its_places():
    assert shown("score", [11.72, 0.26]) == ["11.7", "0.3"]


def test_markdown_shows_text_as_it_is():
    table = markdown(pl.DataFrame({"a_b": HOSTILE, "n": range(len(HOSTILE))}))
    page = MarkdownIt().enable("table").render(table)
    cells = re.findall(r"<t[dh]>(.*?)</t[dh]>", page)
    assert [html.unescape(cell) for cell in cells] == ["a_b", *HOSTILE]
    assert not re.search("<(a|em|code|r)[ >]", page)


def test_latex_has_no_command_from_the_text():
    rows = pl.DataFrame({"a_b": [r"\input{x} 5% & $", "[a]--^~\n#"], "n": [-1.5, None]})
    assert latex(rows).splitlines() == [
        r"\begin{tabular}{lr}",
        r"\hline",
        r"a\_b & n \\",
        r"\hline",
        r"\textbackslash{}input\{x\} 5\% \& \$ & $-$1.500 \\",
        r"{[}a{]}-{}-\textasciicircum{}\textasciitilde{} \# &  \\",
        r"\hline",
        r"\end{tabular}",
    ]


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers(write):
    rows = pl.DataFrame({"word": HOSTILE, "count": range(len(HOSTILE))}).with_columns(
        share=pl.when(pl.col("count") > 0).then(0.25), cues=pl.lit(["a", "b"])
    )
    path = write("rows.xlsx", workbook(rows))
    assert pl.read_excel(path).equals(rows.with_columns(cues=pl.lit("a; b")))
    with zipfile.ZipFile(path) as book:
        assert not re.search(b"<f>|hyperlink", book.read("xl/worksheets/sheet1.xml"))
    assert workbook(rows) == path.read_bytes()
    with pytest.raises(wordstitch.OptionError, match="32,767 characters"):
        workbook(pl.DataFrame({"text": ["a" * 40_000]}))


@pytest.mark.slow
@pytest.mark.parametrize("command", ["lines", "similar", "senses", "history", "frequency"])
def test_any_table_goes_to_a_file(topical_model, run, tmp_path, command):
    asked = command, topical_model.path, "cow"
    assert run(*asked, "-o", tmp_path / "rows.xlsx").out == ""
    printed = pl.read_csv(run(*asked, "--format", "csv").out.encode())
    assert pl.read_excel(tmp_path / "rows.xlsx", drop_empty_cols=False).shape == printed.shape
    run(*asked, "-o", tmp_path / "rows.md")
    assert (tmp_path / "rows.md").read_text("utf-8") == run(*asked, "--format", "markdown").out
    for flags in (("-o", "rows.doc"), ("-o", tmp_path / "rows.csv", "--format", "latex")):
        assert run(*asked, *flags).status == 2


def test_the_citation_file_names_this_release():
    cff = Path(__file__).parents[1].joinpath("CITATION.cff").read_text(encoding="utf-8")
    assert f"\nversion: {wordstitch.__version__}\n" in cff


def test_a_column_name_is_no_formula():
    assert delimited(pl.DataFrame({"=1+1": ["=2"], "n": [-1]})) == "'=1+1,n\n'=2,-1\n"
