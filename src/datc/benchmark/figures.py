"""A score and the constraints against the answers, and the methods' ranks."""

import math
from collections.abc import Iterable
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from datc.benchmark.aggregates import ALPHA, MEASURES, Ranking, curve, with_curve_names

# Okabe and Ito's colours, which colour-blind readers can tell apart; markers serve in print.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osD^vP*X"
_PANEL_INCHES = 3.3, 2.7
_LEGEND_CHARACTERS_PER_INCH = 10
_NAME_INCHES = 0.14  # of a character in the critical-difference diagram


def plot_budgets(runs: pd.DataFrame, measure: str, average: bool) -> Figure:
    runs = with_curve_names(runs)
    styles, names = _styles(runs["entry"]), runs["dataset"].unique()
    parts = {name: runs[runs["dataset"] == name] for name in names}
    if average and len(names) > 1:
        parts = {f"Mean over {len(names)} data sets": runs}
    figure, panels = _panels(parts, "Answers allowed", MEASURES[measure])
    for axes, part in zip(panels, parts.values(), strict=True):
        for entry, own in part.groupby("entry", sort=False):
            points = curve(own, measure, part["dataset"].nunique())
            x, mean, spread = points["answers"], points["mean"], points["spread"]
            colour = styles[entry]["color"]
            if (own["budget"] == "").all():
                axes.axhline(mean.iloc[0], color=colour, ls="--", lw=1.2, label=entry)
            else:
                axes.plot(x, mean, label=entry, **styles[entry])
                axes.fill_between(x, mean - spread, mean + spread, color=colour, alpha=0.15, lw=0)
    return _with_legend(figure)


def plot_constraints(runs: pd.DataFrame, growth: pd.Series) -> Figure:
    runs = with_curve_names(runs)
    styles, runs = _styles(runs["entry"]), runs[growth.str.len() > 0]
    if runs.empty:
        raise ValueError("No run inferred pairs. Add datc or paper, with pair questions.")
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


def plot_ranking(ranking: Ranking, measure_name: str) -> Figure:
    if math.isnan(ranking.critical_difference):
        raise ValueError("A critical difference needs at least two methods and two data sets.")
    ranks = ranking.ranks[ranking.mean_ranks.sort_values(kind="stable").index]
    ranks = ranks.rename(columns=_plain)
    title = f"{measure_name} on {len(ranks)} data sets, p = {ranking.p_value:.2g}"
    if ranks.shape[1] == 2:
        return _wins(ranks, f"{title} by the sign test")
    return _critical_difference(
        ranks,
        f"Mean rank in {title} by Friedman's test\nA bar joins methods that do not differ at the "
        f"{ALPHA:.0%} level (critical difference {ranking.critical_difference:.2f})",
    )


def _wins(ranks: pd.DataFrame, title: str) -> Figure:
    figure = Figure((6, 1.6), layout="constrained")
    axes = figure.add_subplot(xlabel="Data sets on which it is the better one")
    axes.bar_label(axes.barh(ranks.columns, (ranks == 1).sum(), color=_COLOURS[0]), padding=3)
    axes.set_title(title, fontsize=10)
    axes.set(xlim=(0, len(ranks)), xticks=[0, len(ranks)], ylim=(1.6, -0.6))
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def _critical_difference(ranks: pd.DataFrame, title: str) -> Figure:
    """sktime's diagram (Demšar 2006), which takes three methods or more, the best first."""
    from matplotlib import pyplot as plt
    from sktime.benchmarking.critical_difference import plot_critical_difference

    margin = 0.4 + _NAME_INCHES * max(map(len, ranks.columns))
    with np.errstate(invalid="ignore"):  # where all methods tie
        figure, axes = plot_critical_difference(
            ranks.to_numpy(),
            list(ranks.columns),
            alpha=ALPHA,
            width=7 + 2 * margin,
            textspace=margin,
            reverse=False,
            return_fig=True,
        )
    plt.close(figure)
    # sktime draws overlapping cliques at one height, where they would read as a single one.
    bars = [line for line in axes.lines if line.get_linewidth() > 2]
    for place, bar in enumerate(bars):
        height = bar.get_ydata()[0] + (0.09 * place - 0.17) / figure.get_figheight()
        bar.set(ydata=[height, height], color=_COLOURS[0])
    inches = figure.get_figheight()
    figure.set_figheight(inches + 0.6)
    axes.set_position((0, 0, 1, inches / (inches + 0.6)))
    axes.set_title(title)
    return figure


def _plain(text: str) -> str:
    """A name that matplotlib will not take for a formula."""
    return text.replace("$", r"\$")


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
        axes.set_title(_plain(title), fontsize=10)
        axes.set_xlabel(across if place >= len(titles) - columns else "")
        axes.set_ylabel("" if place % columns else up)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 4, 5, 10]))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.92")
    return figure, panels


def _with_legend(figure: Figure) -> Figure:
    lines = {_plain(str(line.get_label())): line for axes in figure.axes for line in axes.lines}
    room = figure.get_figwidth() * _LEGEND_CHARACTERS_PER_INCH
    columns = max(1, int(room // (max(map(len, lines)) + 3)))
    figure.set_figheight(figure.get_figheight() + 0.25 * math.ceil(len(lines) / columns))
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=columns, frameon=False)
    return figure
