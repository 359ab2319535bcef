"""The lists from which periods, groups and a subcorpus are picked, each entry with its size."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import polars as pl

from wordstitch.corpus.dates import year_of
from wordstitch.corpus.dividing import resolve_groups
from wordstitch.errors import WordstitchError, collecting_warnings, counted
from wordstitch.options import split_list
from wordstitch.web.layout import Choice, Content, Field, Panel
from wordstitch.web.periods import chosen_groups, even_periods
from wordstitch.web.visit import Visit, comma_list

_MOST_LISTED = 300
_YEARS = re.compile(r"year=(-?\d*)\.\.(-?\d*)")
_TICKED = "in."  # Before a field's name, in the subcorpus form.


def comparison_fields(visit: Visit, *, divides: bool = True) -> list[Field]:
    """Periods and groups. Unless they `divide` the text, they only filter it."""
    explorer, fields = visit.explorer, []
    if explorer.is_dated or visit.texts("periods"):
        fields.append(_periods(visit))
    if explorer.fields or visit.texts("by"):
        sizes = {name: counted(len(explorer.values(name)), "value") for name in explorer.fields}
        choices = [Choice(name, name, size) for name, size in sizes.items()]
        fields.append(Field("by", "select", choices=[Choice("", "nothing"), *choices]))
    if visit.texts("by"):
        fields.append(_groups(visit))
    if divides and (explorer.is_dated or visit.texts("width")):
        fields.append(Field("width", example="10", is_minor=True))
        fields.append(Field("step", example="as many", is_minor=True))
    if divides and explorer.fields:
        units = [Choice(name, name) for name in explorer.fields]
        units = [Choice("", "automatic"), Choice("id", "document"), *units]
        fields.append(Field("unit", "select", choices=units, is_minor=True))
    return fields


def picker_panels(visit: Visit) -> list[Panel]:
    """Every page has these, which are fetched when they are needed."""
    return [
        Panel("subcorpus", "Choose a subcorpus", partial(_subcorpus, visit), is_wide=True),
        Panel("groups", "Groups", lambda: Content(style="list", extra={"field": _groups(visit)})),
    ]


def chosen_subcorpus(visit: Visit) -> str | None:
    """The address that the subcorpus form asks for, with its boxes turned into conditions."""
    where, boxes = [*visit.where], [name for name in visit.parameters if name.startswith(_TICKED)]
    if visit.texts("from") or visit.texts("to"):
        where.append(f"year={visit.text('from')}..{visit.text('to')}")
    where += [f"{name.removeprefix(_TICKED)}={comma_list(visit.texts(name))}" for name in boxes]
    return visit.again(**dict.fromkeys([*boxes, "from", "to", "choose", "skip"]), where=where)


def _subcorpus(visit: Visit) -> Content:
    explorer, others, fields = visit.explorer, [*visit.where], []
    documents = explorer.size(())[0]
    if explorer.is_dated:
        years = next(filter(None, map(_YEARS.fullmatch, others)), None)
        others = [one for one in others if not years or one != years[0]]
        for at, (name, end) in enumerate({"from": "first_date", "to": "last_date"}.items(), 1):
            example, value = str(year_of(explorer.info[end])), years[at] if years else ""
            fields.append(Field(name, example=example, value=value, title=f"{name.title()} year"))
    for name in explorer.fields:
        values, ticked = explorer.values(name), []
        if len(values) < 2 or len(values) == documents > _MOST_LISTED:
            continue
        for condition in (one for one in others if one.startswith(f"{name}=")):
            listed = resolve_groups(condition.removeprefix(f"{name}="), values["value"].to_list())
            if listed and all(value in values["value"] for value in listed):
                ticked, others = listed, [one for one in others if one != condition]
                break
        choices = _sized(values, ticked)
        title = name + f", the largest of {len(values):,}" * (len(choices) < len(values))
        fields.append(Field(_TICKED + name, "list", choices=choices, ticked=ticked, title=title))
    example = f"{(explorer.fields or ['id'])[0]}!=…"
    fields += [
        Field("where", "long", example, value=one, title="Condition") for one in [*others, ""]
    ]
    note = "A document must meet all that you choose. A list with nothing ticked is no condition."
    return Content(style="subcorpus", note=note, extra={"fields": fields})


def _periods(visit: Visit) -> Field:
    typed = split_list(visit.text("periods"))
    sizes: dict[str, Choice] = {}
    with collecting_warnings():
        for periods in (*typed[:_MOST_LISTED], None):
            options = {"periods": periods} if periods else _offered_periods(visit)
            with suppress(WordstitchError):
                rows = visit.explorer.once(visit.model.periods, where=visit.where, **options)
                sizes |= {one.value: one for one in _sized(rows.rename({"period": "value"}))}
    choices = sorted(sizes.values(), key=lambda one: year_of(one.value.partition("..")[0]))
    choices = [one._replace(label=one.value.replace("..", "–")) for one in choices]
    own = ",".join(one for one in typed if one not in sizes)
    example = ",".join(one.value for one in choices[:1] + choices[1:][-1:]) or "1946..1969"
    return Field("periods", "list", example, choices, own, typed)


def _offered_periods(visit: Visit) -> dict[str, int]:
    """Round ones, about a dozen."""
    width = even_periods(visit.explorer.info).get("width")
    return {"width": {1: 2, 2: 10, 5: 20}.get(width, 2 * width + width // 2)} if width else {}


def _groups(visit: Visit) -> Field:
    ticked, field = chosen_groups(visit), visit.text("by")
    values = pl.DataFrame(schema={"value": pl.String, "documents": pl.Int64, "tokens": pl.Int64})
    if field in visit.explorer.fields:
        with suppress(WordstitchError):
            values = visit.explorer.values(field, visit.where)
    choices = _sized(values, ticked)
    is_whole = 0 < len(choices) == len(values)
    known = {one.value for one in choices}
    choices += [Choice(one, one, "no document") for one in ticked if one not in known]
    return Field("groups", "list", "" if is_whole else "another value", choices, "", ticked)


def _sized(values: pl.DataFrame, ticked: Sequence[str] = ()) -> list[Choice]:
    """Those that are ticked come first, where they can be seen."""
    is_large = pl.col("tokens").rank("ordinal", descending=True) <= _MOST_LISTED
    values = values.sort(~pl.col("value").is_in(ticked), maintain_order=True)
    return [
        Choice(value, value, f"{counted(documents, 'document')}, {counted(tokens, 'token')}")
        for value, documents, tokens in values.filter(
            is_large | pl.col("value").is_in(ticked)
        ).rows()
    ]
