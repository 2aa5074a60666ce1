"""A score against the budget, and the constraints against the answers (Figures 3 and 4)."""

import math
from collections.abc import Iterable
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from datc.benchmark.cells import MEASURES, entry_names

# Okabe and Ito's colours, which colour-blind readers can tell apart; markers serve in print.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osD^vP*X"
_PANEL_INCHES = 3.3, 2.7
_LEGEND_CHARACTERS_PER_INCH = 10


def plot_budgets(runs: pd.DataFrame, measure: str, average: bool) -> Figure:
    runs = runs.assign(entry=entry_names(runs, by_budget=False))
    styles, names = _styles(runs["entry"]), runs["dataset"].unique()
    parts = {name: runs[runs["dataset"] == name] for name in names}
    if average and len(names) > 1:
        parts = {f"Mean over {len(names)} data sets": runs}
    figure, panels = _panels(parts, "Questions allowed", MEASURES[measure])
    for axes, part in zip(panels, parts.values(), strict=True):
        for entry, own in part.groupby("entry", sort=False):
            points = _points(own, measure, part["dataset"].nunique())
            if (own["budget"] == "").all():
                colour = styles[entry]["color"]
                axes.axhline(points["mean"].iloc[0], color=colour, ls="--", lw=1.2, label=entry)
            else:
                _draw_curve(axes, points, label=entry, **styles[entry])
    return _with_legend(figure)


def plot_constraints(runs: pd.DataFrame, growth: pd.Series) -> Figure:
    runs = runs.assign(entry=entry_names(runs, by_budget=False))
    styles, runs = _styles(runs["entry"]), runs[runs["questions"] > 0]
    if runs.empty:
        raise ValueError("No run asked a question. Add a method such as datc, with a budget.")
    names = runs["dataset"].unique()
    figure, panels = _panels(names, "Answers given", "Constraints")
    for axes, name in zip(panels, names, strict=True):
        part = runs[runs["dataset"] == name]
        for entry, own in part.groupby("entry", sort=False):
            longest = growth[own.index[own["allowed"] == own["allowed"].max()]]
            n_answers = min(map(len, longest))
            counts = np.mean([np.sum(pairs[:n_answers], axis=1) for pairs in longest], axis=0)
            answers = np.arange(1, n_answers + 1)
            if (counts > answers).any():  # the others infer nothing, and lie on the dotted line
                axes.plot(answers, counts, label=entry, markevery=0.15, **styles[entry])
        answers = np.arange(1, part["questions"].max() + 1)
        axes.plot(answers, answers, color="0.4", ls=":", label="Asked, without inference")
        axes.set_yscale("log")
    return _with_legend(figure)


def plain(text: str) -> str:
    """A name that matplotlib will not take for a formula."""
    return text.replace("$", r"\$")


def _points(runs: pd.DataFrame, measure: str, n_datasets: int) -> pd.DataFrame:
    """By budget. One that lacks a run is NaN, and so a gap in the curve."""
    by_seed = runs.groupby(["budget", "seed"])[measure].agg(["mean", "count"])
    values = by_seed["mean"].where(by_seed["count"] == n_datasets).groupby("budget")
    questions = runs.groupby("budget")["allowed"].mean()
    points = {"questions": questions, "mean": values.mean(skipna=False), "spread": values.std()}
    return pd.DataFrame(points).sort_values("questions")


def _draw_curve(axes: Axes, points: pd.DataFrame, **style: Any) -> None:
    x, mean, spread = (points[name] for name in ("questions", "mean", "spread"))
    axes.plot(x, mean, **style)
    axes.fill_between(x, mean - spread, mean + spread, color=style["color"], alpha=0.15, lw=0)


def _styles(entries: pd.Series) -> dict[Any, dict[str, Any]]:
    looks = zip(entries.unique(), cycle(_COLOURS), cycle(_MARKERS), strict=False)
    return {entry: {"color": colour, "marker": mark, "ms": 4} for entry, colour, mark in looks}


def _panels(titles: Iterable[str], across: str, up: str) -> tuple[Figure, list[Axes]]:
    titles = list(titles)
    columns = min(len(titles), 3 if len(titles) <= 9 else 5)
    rows = math.ceil(len(titles) / columns)
    size = max(_PANEL_INCHES[0] * columns, 6), max(_PANEL_INCHES[1] * rows, 3.2)
    figure = Figure(size, layout="constrained")
    panels = [figure.add_subplot(rows, columns, place + 1) for place in range(len(titles))]
    for place, (axes, title) in enumerate(zip(panels, titles, strict=True)):
        axes.set_title(plain(title), fontsize=10)
        axes.set_xlabel(across if place >= len(titles) - columns else "")
        axes.set_ylabel("" if place % columns else up)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 4, 5, 10]))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.92")
    return figure, panels


def _with_legend(figure: Figure) -> Figure:
    lines = {plain(str(line.get_label())): line for axes in figure.axes for line in axes.lines}
    room = figure.get_figwidth() * _LEGEND_CHARACTERS_PER_INCH
    columns = max(1, int(room // (max(map(len, lines)) + 3)))
    figure.set_figheight(figure.get_figheight() + 0.25 * math.ceil(len(lines) / columns))
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=columns, frameon=False)
    return figure
