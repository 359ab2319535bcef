"""Histories as a figure for print: frequency, distance and sense shares on one axis."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from wordstitch.arrays import Floats
from wordstitch.change.history import History
from wordstitch.corpus.periods import Periods
from wordstitch.figures.saving import save_figure
from wordstitch.numeric.ragged import spread_sample
from wordstitch.query.frequency import frequency_table, unit_counts
from wordstitch.version import VERSION

# Okabe and Ito's colours, which stay apart for colour-blind readers; and marks, for grey print.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKS = "osD^vP*"
_MOST_LABELS, _MOST_ANNOTATED = 16, 10
_MOST_DOTS = 300  # For a query in one period.
_ALL_SHOWN = 200  # With more dots than this, the highest few must not flatten the rest.
_TYPE: dict[str, Any] = {"fontsize": 8, "parse_math": False}
_SLANT: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}


def plot_history(series: Sequence[History], periods: Periods, path: Path) -> None:
    """Write the figure as PNG, SVG or PDF, by the path's extension."""
    save_figure(history_figure(series, periods), path)


def history_figure(series: Sequence[History], periods: Periods) -> Figure:
    """A lone query also gets its senses and its contexts. Only a timeline is joined up."""
    lone = series[0] if len(series) == 1 else None
    has_senses = bool(lone and lone.sense_shares.any())
    heights = [1.6, 1.2, 0.8][: 2 + has_senses]
    figure = Figure((7, 2 + 1.2 * sum(heights)), layout="constrained")
    panels = list(figure.subplots(len(heights), sharex=True, height_ratios=heights))
    dots = _draw_frequency(panels[0], series, periods)
    _draw_distance(panels[1], series, periods)
    if lone:
        panels[0].set_title(series[0].name, loc="left", style="italic", parse_math=False)
    else:
        _legend(panels[0], panels[0].containers, [one.name for one in series])
    if lone and has_senses:
        _draw_senses(panels[2], lone.sense_shares, lone.sense_names)
    _label_periods(panels[-1], periods.names, lone.rows["contexts"].to_list() if lone else [])
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
        panel.yaxis.label.set(**_TYPE)
        panel.tick_params(axis="y", labelsize=8)
    figure.align_ylabels()
    caption = textwrap.fill(_caption(periods, dots), 135)
    figure.supxlabel(caption, x=0.01, ha="left", fontsize=6.5, color="#444444", parse_math=False)
    return figure


def _caption(periods: Periods, dots: str) -> str:
    units = periods.described(2).removeprefix("2 ")
    return (
        f"Top: uses per million tokens, with 95% intervals that take {units} as independent; the "
        f"dots are the {units}{dots}. Below: the distance between mean context vectors, from the "
        f"first {'group' if periods.field else 'period'} with enough uses, less chance and the "
        "drift of the whole corpus, with copies counted once and 95% intervals cut at 0. "
        f"wordstitch {VERSION}, corpus {periods.corpus.facts['fingerprint'][:16]}."
    )


def _style(number: int, periods: Periods) -> dict[str, Any]:
    line = "-" if periods.field is None else "none"
    colour, mark = _COLOURS[number % len(_COLOURS)], _MARKS[number % len(_MARKS)]
    return {"color": colour, "marker": mark, "linestyle": line, "markersize": 4, "elinewidth": 0.8}


def _places(number: int, count: int, periods: Periods) -> Floats:
    return np.arange(len(periods)) + (number - (count - 1) / 2) * 0.7 / count


def _draw_frequency(panel: Axes, series: Sequence[History], periods: Periods) -> str:
    """Returns what the caption must say of the dots."""
    rng, clouds, highest, is_sampled = np.random.default_rng(0), [], 0.0, False
    for number, one in enumerate(series):
        places, style = _places(number, len(series), periods), _style(number, periods)
        table = frequency_table(one.matches, periods).select("per_million", "low", "high")
        rate, low, high = table.to_numpy().T
        panel.errorbar(places, rate, np.abs([rate - low, high - rate]), zorder=3, **style)
        highest = max(highest, float(np.nanmax([rate, high])))
        for place, (counts, sizes) in zip(places, unit_counts(one.matches, periods), strict=True):
            shown = spread_sample(np.arange(len(sizes)), _MOST_DOTS)
            is_sampled |= len(shown) < len(sizes)
            jitter = rng.uniform(-0.25, 0.25, len(shown)) / len(series)
            clouds.append((place + jitter, counts[shown] / sizes[shown] * 1e6, style["color"]))
    rates = np.concatenate([cloud[1] for cloud in clouds])
    top = rates.max() if len(rates) <= _ALL_SHOWN else np.quantile(rates, 0.99)
    top = max(top, highest, 1e-9) * 1.05
    for across, up, colour in clouds:
        size = 12 if len(rates) <= _ALL_SHOWN else 5
        panel.scatter(across, up.clip(max=top), size, colour, alpha=0.35, lw=0, clip_on=False)
    panel.set(ylim=(0, top), ylabel="Uses per\nmillion tokens")
    sample = f", at most {_MOST_DOTS} to a period" * is_sampled
    return sample + f", of which {np.sum(rates > top):,} lie above the top" * bool(
        rates.max() > top
    )


def _draw_distance(panel: Axes, series: Sequence[History], periods: Periods) -> None:
    starts: set[str] = set()
    for number, one in enumerate(series):
        rows = one.rows
        distance, low, high = rows.select("distance", "low", "high").to_numpy().T
        places, errors = _places(number, len(series), periods), (distance - low, high - distance)
        panel.errorbar(places, distance, errors, clip_on=False, **_style(number, periods))
        starts.update(rows.drop_nulls("distance")["period"][:1])
    start = min(starts).replace("..", "–") if len(starts) == 1 else "its first period"
    panel.set_ylabel(f"Distance from\n{start}" if starts else "Too few texts\nfor a distance")
    panel.set_ylim(0, max(panel.get_ylim()[1], 0.1))


def _draw_senses(panel: Axes, shares: Floats, names: Sequence[str]) -> None:
    bottom, present = np.zeros(len(shares)), np.flatnonzero(shares.any(axis=0))
    for number, sense in enumerate(present):
        heights, colour = 100 * shares[:, sense], _COLOURS[(4 + number) % len(_COLOURS)]
        panel.bar(np.arange(len(shares)), heights, 0.7, bottom, color=colour)
        bottom += heights
    panel.set(ylim=(0, 100), ylabel="Share of uses")
    panel.yaxis.set_major_formatter(PercentFormatter())
    _legend(panel, panel.containers, [names[n][0].upper() + names[n][1:] for n in present.tolist()])


def _legend(panel: Axes, handles: Sequence[Any], names: list[str]) -> None:
    place: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "frameon": False}
    columns = max(70 // (max(map(len, names)) + 8), 1)
    legend = panel.legend(handles, ["x"] * len(names), ncols=columns, fontsize=8, **place)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)  # As a label, `_x` would be hidden and `$` be maths.


def _label_periods(panel: Axes, periods: list[str], contexts: list[list[str]]) -> None:
    """The periods' names; and under them, where there is room, their typical contexts."""
    names = [name.replace("..", "–") for name in periods]
    places = range(0, len(names), -(-len(names) // _MOST_LABELS))
    is_roomy = len(names) <= _MOST_ANNOTATED and max(map(len, names)) * len(names) <= 90
    panel.set_xticks(
        places, [names[place] for place in places], **_TYPE, **({} if is_roomy else _SLANT)
    )
    for place, words in enumerate(contexts if is_roomy else []):
        panel.annotate(
            "\n".join(words[:4]),
            (place, 0),
            (0, -20),
            ("data", "axes fraction"),
            "offset points",
            ha="center",
            va="top",
            style="italic",
            fontsize=7,
            parse_math=False,
        )
