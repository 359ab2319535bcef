"""The table of changed words, for any periods or groups; and one query's own test."""

from functools import partial
from typing import Any

import polars as pl

from wordstitch.change.summary import VERDICTS
from wordstitch.corpus.periods import LEAST_DOCUMENTS
from wordstitch.errors import OptionError
from wordstitch.model import Model, changes_with_summary, is_token
from wordstitch.options import require_choice
from wordstitch.query.concordance import quotations
from wordstitch.text.collation import compute_collation_ranks
from wordstitch.web.explorer import call_key
from wordstitch.web.layout import Choice, Content, Field, Link, Page, Panel, Row, Whole
from wordstitch.web.periods import chosen_groups, for_test, halves, tested
from wordstitch.web.pickers import comparison_fields
from wordstitch.web.visit import COMPARISON, Visit, comma_list
lazy from wordstitch.change.ranking import Changes

_ROWS = 50
_SORTABLE = ["word", "score", "q", "verdict", "when", "count"]
_QUOTED_TOKENS, _QUOTED_LINES = 10, 2


def form(visit: Visit) -> list[Field]:
    verdicts = [Choice("", "any"), *(Choice(name, name) for name in VERDICTS)]
    return [
        *comparison_fields(visit),
        Field("verdict", "select", choices=verdicts),
        Field("q", "query"),
        Field("min_count", example="5", is_minor=True),
        Field("no_names", "flag", is_minor=True),
    ]


def page(visit: Visit) -> Page:
    visit = for_test(visit)
    require_sides(visit)
    panels = [Panel("changes", "All words", partial(_table, visit), is_wide=True, is_slow=True)]
    if visit.query:
        build = _queried if is_token(visit.model, visit.query) else before_and_after
        panels.insert(0, Panel("query", visit.query, partial(build, visit), True, is_slow=True))
    sides = f"between the groups of {visit.text('by')}" if visit.texts("by") else "over time"
    lead = f"Words ranked by how far their usage differs {sides}."
    return Page("Changes", lead, panels)


def require_sides(visit: Visit) -> None:
    if "by" in visit.comparison and len(chosen_groups(visit)) == 1:
        raise OptionError(
            f"Only one group is picked, {chosen_groups(visit)[0]!r}. Pick another in “Groups” to "
            "compare it with, or none for all of them."
        )


def every_word(visit: Visit) -> Changes:
    return visit.explorer.heavy(_ranked, visit.model, **_options(visit))


def _ranked(model: Model, **options: Any) -> Changes:
    return changes_with_summary(model, None, 0, None, options)


def _options(visit: Visit) -> dict[str, Any]:
    names = {"no_names": True} if visit.texts("no_names") else {}
    return visit.options(*COMPARISON, "min_count") | names | {"where": visit.where}


def links(visit: Visit) -> dict[str, Link]:
    def lines(row: Row, near: str | None = None) -> str | None:
        return visit.comparing("/lines", q=row["word"], near=near, tested="changes")

    return {
        "word": visit.to_word,
        "count": lambda row, _: lines(row),
        "gained": lines,
        "lost": lines,
    }


def side_columns(visit: Visit) -> list[str]:
    """Between two groups there is no `when` to give."""
    are_two = visit.texts("by") and len(tested(visit, "changes")) == 2
    return ["gained", "lost"] if are_two else ["when", "gained", "lost"]


def headings(visit: Visit) -> dict[str, str]:
    periods = tested(visit, "changes")
    if not periods.field:
        return {}
    if len(periods) == 2:
        return {
            "lost": f"typical of {periods.names[0]}",
            "gained": f"typical of {periods.names[1]}",
        }
    return {
        "when": f"{periods.field} that differs",
        "gained": f"typical of that {periods.field}",
        "lost": "typical of the others",
    }


def _shown(visit: Visit, rows: pl.DataFrame, **more: Any) -> Content:
    columns = ["word", "score", "q", "verdict", "count", *side_columns(visit), "caution"]
    most = {"gained": 3, "lost": 3}
    return Content(rows, columns, links(visit), headings=headings(visit), most=most, **more)


def _queried(visit: Visit) -> Content:
    rows = every_word(visit).rows.filter(word=visit.explorer.key(visit.query))
    return _shown(visit, rows, empty="It is too rare to be in the table, or was left out of it.")


def _table(visit: Visit) -> Content:
    rows, summary = every_word(visit)
    if chosen := visit.text("verdict"):
        rows = rows.filter(verdict=chosen)
    sort = visit.text("sort")
    column, is_descending = sort.removeprefix("-"), sort.startswith("-")
    if sort:
        require_choice("sort", column, _SORTABLE)
        key: str | pl.Series = column
        if column == "word":
            language = visit.explorer.corpus.tokenizer.options.language
            key = pl.Series(compute_collation_ranks(rows["word"], language))
        rows = rows.sort(key, descending=is_descending, nulls_last=True, maintain_order=True)

    def sorting(name: str) -> tuple[str | None, str | None]:
        if name != column:
            first = f"-{name}" if name in ("score", "count") else name
            return visit.again(sort=first, skip=None), None
        turned, state = (name, "descending") if is_descending else (f"-{name}", "ascending")
        return visit.again(sort=turned, skip=None), state

    shown, pager = visit.paging(len(rows), _ROWS)
    periods = tested(visit, "changes")
    note = f"Rows {shown.start + 1:,} to {shown.stop:,} of {len(rows):,}." * bool(len(rows))
    if periods.field and len(periods) == 2:
        note += " A word that is gone is used only in {}, and a new one only in {}.".format(
            *periods.names
        )
    return _shown(
        visit,
        rows[shown],
        whole=Whole.of(rows),
        finding=summary,
        note=note,
        footnote=visit.explorer.once(visit.model.changes_method, **_options(visit)),
        more=pager,
        sorting={name: sorting(name) for name in _SORTABLE},
        bars="score",
    )


def verdict(visit: Visit) -> tuple[Row, str, str]:
    """The query's test on its own, a sentence on it, and how that differs from the table's."""
    require_sides(visit)
    rows = visit.model.changes(words=[visit.query], where=visit.where, **visit.comparison)
    row = rows.row(0, named=True)
    caution = f" Caution: {row['caution']}." if row["caution"] else ""
    if row["verdict"] == "too-few":
        periods = tested(visit, "changes")
        if not periods.is_testable:
            return row, f"{periods.explain_untested()}{caution}", ""
        sides = f"{periods.described(LEAST_DOCUMENTS)} with the word on each side"
        return row, f"Verdict: too few uses to test, which takes {sides}.{caution}", ""
    if row["p"] is None:
        place = "in" if visit.texts("by") else "from"
        return row, f"Verdict: {row['verdict']} {place} {row['when']}.{caution}", ""
    sizes = (max(row[name], 0) for name in ("score", "low", "high"))
    effect = "effect {:.2f} ({:.2f} to {:.2f})".format(*sizes)
    shifts = "".join(
        f" {'It is ' * shift[0].isdigit()}{shift[0].upper()}{shift[1:]}." for shift in row["shifts"]
    )
    note = (
        "This tests it alone, as is right for a word that you chose beforehand. The table of "
        "changes tests all words at once, so it asks for stronger evidence"
    )
    table = visit.explorer.tables.peek(call_key(_ranked, visit.model, **_options(visit)))
    there = table.rows.filter(word=visit.explorer.key(visit.query)) if table else None
    if there is not None and len(there):
        note += f": there it is {there['verdict'][0]}"
    elif row["verdict"] == "changed":
        note += ", and may call it stable"
    return (
        row,
        f"Verdict: {row['verdict']}; {effect}, p = {row['p']:.2g}.{shifts}{caution}",
        f"{note}.",
    )


def before_and_after(visit: Visit) -> Content:
    """The two sides of a query's change, each with the words that mark it."""
    row, finding, note = verdict(visit)
    if row["verdict"] != "changed":
        return Content(finding=finding, note=note, empty="")
    sides, rows = _sides(visit, row["when"]), []
    for (name, filters), contexts in zip(sides.items(), (row["lost"], row["gained"]), strict=True):
        uses = partial(visit.explorer.uses, visit.query, where=visit.where, **filters)
        typical = uses(near=tuple(contexts[:2])) if contexts else uses()
        quoted = quotations(typical.spread(_QUOTED_LINES), _QUOTED_TOKENS)
        rows.append(
            {"period": name, "count": len(uses()), "contexts": contexts, "examples": quoted}
        )
    links: dict[str, Link] = {
        "count": lambda row, _: visit.lines(visit.query, **sides[row["period"]]),
        "contexts": lambda row, near: visit.lines(visit.query, near=near, **sides[row["period"]]),
    }
    pair = {} if visit.texts("by") else {"periods": ",".join(sides), "width": None, "step": None}
    lists = dict.fromkeys(["contexts", "examples"], pl.List(pl.String))
    return Content(
        pl.DataFrame(rows, schema_overrides=lists),
        ["period", "count", "contexts"],
        links,
        "cards",
        finding=finding,
        footnote=note,
        more={"Compare the sides": visit.comparing("/compare", q=visit.query, **pair)},
    )


def _sides(visit: Visit, when: str) -> dict[str, dict[str, str]]:
    """The name of each side of a split, with the filters of its lines. That of `when` is last."""
    names = tested(visit, "changes").names
    if field := visit.text("by"):
        others = [name for name in names if name != when]
        sides = {others[0] if len(others) == 1 else f"not {when}": others, when: [when]}
        dates = visit.text("periods") or None
        return {
            name: {"by": field, "groups": comma_list(own)} | ({"periods": dates} if dates else {})
            for name, own in sides.items()
        }
    turn = names.index(when)
    spans = halves(names, turn)
    chosen = [",".join(names[:turn]), ",".join(names[turn:])] if visit.texts("periods") else spans
    return {span: {"periods": own} for span, own in zip(spans, chosen, strict=True)}
