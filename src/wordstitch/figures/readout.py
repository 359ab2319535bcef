"""A role labeller's guesses word by word, which shows it revising them."""

import os
from pathlib import Path

import polars as pl
from matplotlib.figure import Figure

from wordstitch.figures.saving import save_figure
from wordstitch.figures.svg import FAINT, colour

__all__ = ["plot_readout", "readout_figure"]

_MOST_PANELS, _MOST_LINES, _WIDEST = 8, 10, 40


def plot_readout(rows: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write the figure of a `Labeller.readout` table as PNG, SVG or PDF."""
    save_figure(readout_figure(rows), Path(path).expanduser())


def readout_figure(rows: pl.DataFrame) -> Figure:
    """A panel for each predicate and a line for each guess, dashed if it ends up rejected."""
    heard = rows.unique("step").sort("step")
    frames = rows.partition_by("predicate")
    shown = frames[:_MOST_PANELS]
    size = min(3.5 + 0.4 * len(heard), _WIDEST), 1 + 2 * max(len(shown), 1)
    figure = Figure(size, layout="constrained")
    if len(shown) < len(frames) or not frames:
        note = f"The first {len(shown)} of {len(frames)} predicates" if frames else "No role found"
        figure.suptitle(note)
    if not frames:
        return figure
    panels = figure.subplots(len(shown), sharex=True, squeeze=False)[:, 0]
    for panel, frame in zip(panels, shown, strict=True):
        guesses = frame.partition_by("word", "role")
        guesses.sort(key=lambda guess: -guess["score"][-1])
        lines, names = [], []
        for number, guess in enumerate(guesses[:_MOST_LINES]):
            style = "o-" if guess["score"][-1] > 0.5 else "o--"
            lines += panel.plot(guess["step"], guess["score"], style, color=colour(number), ms=3)
            names.append(f"{guess['word'][0]}: {guess['role'][0]}")
        legend = panel.legend(
            lines, names, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=8
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
        panel.axhline(0.5, color=FAINT, linewidth=0.5)
        panel.set(ylim=(-0.05, 1.05), ylabel="Score")
        panel.set_title(frame["predicate"][0], loc="left", style="italic", parse_math=False)
        panel.spines[["top", "right"]].set_visible(False)
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    panels[-1].set_xticks(heard["step"], heard["heard"].to_list(), parse_math=False, **slant)
    return figure
