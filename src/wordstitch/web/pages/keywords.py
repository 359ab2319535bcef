"""The words that one period or group uses more than the others do."""

from functools import partial

import polars as pl

from wordstitch.errors import counted
from wordstitch.numeric.statistics import select_significant
from wordstitch.web.layout import Content, Field, Link, Page, Panel, Piece, Whole
from wordstitch.web.periods import for_test, halves, is_divided, tested
from wordstitch.web.pickers import comparison_fields
from wordstitch.web.visit import Visit

_GROUPS, _EACH, _ROWS = 12, 12, 50
_COLUMNS = ["word", "count", "per_million", "other_per_million", "log_ratio", "documents", "q"]
_HEADINGS = {"other_per_million": "elsewhere"}


def form(visit: Visit) -> list[Field]:
    return [*comparison_fields(visit), Field("no_names", "flag"), Field("q", "query")]


def page(visit: Visit) -> Page:
    visit = compared(visit)
    side = visit.text("side")
    title, build = (side, _one_side) if side else ("The surest of each", _overview)
    panels = [Panel("keywords", title, partial(build, visit), is_wide=True, is_slow=True)]
    if visit.query:
        panels.insert(0, Panel("query", visit.query, partial(_queried, visit), True, is_slow=True))
    kind = visit.text("by") or "period"
    lead = f"The words that each {kind} uses more than the others do, the surest first."
    filters = [Piece(f"only {side}", visit.again(side=None, skip=None))] if side else []
    return Page("Keywords", lead, panels, filters=filters)


def compared(visit: Visit) -> Visit:
    """With the text's two halves, or its main groups, unless others are chosen."""
    visit = for_test(visit)
    if is_divided(visit):
        return visit
    names = visit.explorer.once(visit.model.periods, where=visit.where)["period"].to_list()
    return visit.changed(periods=",".join(halves(names, len(names) // 2)))


def every_keyword(visit: Visit) -> pl.DataFrame:
    options = visit.comparison | {"where": visit.where, "no_names": bool(visit.texts("no_names"))}
    return visit.explorer.heavy(visit.model.keywords, top=0, **options)


def _links(visit: Visit) -> dict[str, Link]:
    return {
        "word": visit.to_word,
        "group": lambda _, name: visit.again(side=name, skip=None),
        "count": lambda row, _: visit.comparing(
            "/lines", q=row["word"], tested="keywords", side=row["group"]
        ),
    }


def _select_keywords(rows: pl.DataFrame) -> tuple[pl.DataFrame, str]:
    """Return the significant rows, or all if there is none, and a sentence that says which."""
    rows, caveat = select_significant(rows, pl.col("significant"), "q", "word")
    return rows, caveat or f"Beyond chance: {counted(rows['word'].n_unique(), 'keyword')}."


def _overview(visit: Visit) -> Content:
    rows, names = every_keyword(visit), tested(visit, "keywords").names
    selected, finding = _select_keywords(rows)
    names = [name for name in names if name in selected["group"]] or names
    shown, pager = visit.paging(len(names), _GROUPS)
    best = pl.concat(selected.filter(group=name).head(_EACH) for name in names[shown])
    return Content(
        best,
        ["group", "word", "count", "log_ratio", "q"],
        _links(visit),
        "groups",
        Whole.of(rows),
        finding=finding,
        note="A log ratio of 1 is twice as frequent, and of 2 four times. A heading opens all.",
        more=pager,
        bars="log_ratio",
    )


def _one_side(visit: Visit) -> Content:
    rows = every_keyword(visit).filter(group=visit.text("side"))
    selected, finding = _select_keywords(rows)
    shown, pager = visit.paging(len(selected), _ROWS)
    return Content(
        selected[shown],
        _COLUMNS,
        _links(visit),
        whole=Whole.of(rows),
        finding=finding,
        more=pager,
        headings=_HEADINGS,
        bars="log_ratio",
    )


def _queried(visit: Visit) -> Content:
    forms = visit.model.words(visit.query, where=visit.where)["word"]
    forms = forms.str.replace_all(r" (\p{Pd}) ", "$1")  # Hyphenated words are listed unspaced.
    rows = every_keyword(visit).filter(pl.col("word").is_in(forms.implode()))
    return Content(
        rows.head(_EACH),
        ["group", *_COLUMNS, "significant"],
        _links(visit),
        whole=Whole.of(rows),
        empty="Keywords are single words, and the query matches none that was tested.",
        more={"Its frequency in each": visit.comparing("/word", q=visit.query)},
        headings=_HEADINGS,
    )
