"""The critical-difference diagram of Demšar (2006)."""

import math

from matplotlib.figure import Figure

from datc.benchmark.figures import plain
from datc.benchmark.ranks import Ranking

_AXIS_INCHES = 4.5
_ROW_INCHES = 0.24
_CHARACTER_INCHES = 0.085


def plot_ranking(ranking: Ranking, measure_name: str) -> Figure:
    if math.isnan(ranking.critical_difference):
        raise ValueError("A critical difference needs at least two methods and two data sets.")
    ranks, cliques = ranking.mean_ranks.sort_values(kind="stable"), ranking.cliques()
    k, half = len(ranks), math.ceil(len(ranks) / 2)
    first_row = 1 + 0.5 * len(cliques)
    sides = ranks.index[:half], ranks.index[half:]
    left, right = (_CHARACTER_INCHES * (max(map(len, names)) + 9) for names in sides)
    width, height = left + _AXIS_INCHES + right, _ROW_INCHES * (first_row + half) + 1
    figure = Figure((width, height))
    axes = figure.add_axes((left / width, 0.1 / height, _AXIS_INCHES / width, 1 - 1 / height))
    axes.set(xlim=(1, k), ylim=(first_row + half - 0.5, 0), xticks=range(1, k + 1), yticks=[])
    axes.xaxis.tick_top()
    axes.spines[["left", "right", "bottom"]].set_visible(False)
    for place, (name, rank) in enumerate(ranks.items()):
        # The outermost ranks take the top rows, so that no two lines cross.
        row, edge, side = (place, 1, -1) if place < half else (k - 1 - place, k, 1)
        end = edge + side * 0.02 * (k - 1), first_row + row
        axes.plot([rank, rank, end[0]], [0, end[1], end[1]], color="0.3", lw=1, clip_on=False)
        style = {"ha": "left" if side > 0 else "right", "va": "center"}
        axes.text(*end, f" {plain(str(name))} ({rank:.2f}) ", style)
    for row, clique in enumerate(cliques):
        span = ranks[[clique[0], clique[-1]]]
        axes.plot(span, [0.6 + 0.5 * row] * 2, color="#0072B2", lw=3.5, clip_on=False)
    axes.set_title(
        f"{measure_name}: mean rank over {ranking.n_datasets} data sets, Friedman p = "
        f"{ranking.p_value:.2g}\nA bar joins methods that do not differ at the 5% level "
        f"(critical difference {ranking.critical_difference:.2f})",
        fontsize=9,
        pad=10,
    )
    return figure
