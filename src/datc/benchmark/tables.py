"""The tables of a comparison.

A `Table` holds text cells, and writes them as Markdown or LaTeX. `by_dataset` makes that of one
measure on every data set, `summary` that of all measures on average, and `drawing_level` that of
the answers that a rival needs.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd
from tabulate import LATEX_ESCAPE_RULES, tabulate

from datc._support.output import printable
from datc.benchmark.aggregates import (
    COSTS,
    MEASURES,
    Cells,
    answers_needed,
    curve,
    entry_names,
    mistakes_of,
    with_curve_names,
)
from datc.benchmark.scores import SCORES

_LATEX = str.maketrans(
    LATEX_ESCAPE_RULES
    | {"±": r"$\pm$", "†": r"$^\dagger$", "δ": r"$\delta$", "σ": r"$\sigma$", "≤": r"$\leq$"}
    | {"|": r"\textbar{}", "[": "{[}"}  # a row's first [ would be an argument of the line break
)
_FLOAT = r"""% Needs \usepackage{{booktabs,adjustbox}}
\begin{{table}}
\centering
\caption{{{caption}}}
\begin{{adjustbox}}{{max width=\linewidth}}
{tabular}\end{{adjustbox}}
\end{{table}}"""
_NOT_RUN = "–"
_HEADINGS = {name: name.upper() for name in SCORES} | {
    "majority_f1": "Majority F1",
    "questions": "Questions",
    "constraints": "Constraints",
    "seconds": "Seconds",
    "cpu_seconds": "CPU s",
    "peak_memory_mb": "Peak MB",
}


class Best(str):
    """A cell that is set in bold."""


@dataclass(frozen=True)
class Table:
    """A finished table. Printing it gives Markdown.

    Attributes
    ----------
    header : list of str
    body, footer : list of list of str
    caption : str
    """

    header: Sequence[str]
    body: Sequence[Sequence[str]]
    footer: Sequence[Sequence[str]] = ()
    caption: str = ""

    def __str__(self) -> str:
        return self.to_markdown()

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def to_markdown(self) -> str:
        """Aligned, so that it also reads well on a terminal."""
        header, *rows = self._cells(_markdown, "**{}**")
        sides = ["left"] + ["right"] * (len(header) - 1)
        grid = tabulate(rows, header, "pipe", colalign=sides if rows else (), disable_numparse=True)
        return f"{grid}\n\n{_markdown(self.caption)}" if self.caption else grid

    def to_latex(self) -> str:
        """A `table` that needs the packages booktabs and adjustbox."""
        header, *rows = self._cells(_latex, r"\textbf{{{}}}")
        if self.footer:
            first = rows[len(self.body)]
            first[0] = f"\\midrule\n{first[0]}"
        sides = "l" + "r" * (len(header) - 1)
        tabular = pd.DataFrame(rows, columns=header).to_latex(index=False, column_format=sides)
        return _FLOAT.format(caption=_latex(self.caption), tabular=tabular)

    def _cells(self, escape: Callable[[str], str], bold: str) -> list[list[str]]:
        return [
            [(bold if isinstance(cell, Best) else "{}").format(escape(cell)) for cell in row]
            for row in (self.header, *self.body, *self.footer)
        ]


def _markdown(text: str) -> str:
    # An underscore between letters is no emphasis, and parameter names are full of them.
    return re.sub(r"[\\|*`<\[]|(?<!\w)_", r"\\\g<0>", printable(text))


def _latex(text: str) -> str:
    return printable(text).translate(_LATEX)


def by_dataset(runs: pd.DataFrame, measure: str) -> Table:
    cells = Cells(runs, measure)
    body = [
        [name, *_figures(cells, cells.mean.loc[name], cells.deviation.loc[name], [name])]
        for name in cells.datasets
    ]
    footer = [["Mean", *_overall(cells)], ["Mean rank", *_ranks(cells)]]
    caption = f"{MEASURES[measure]}. {_conditions(runs)}"
    return Table(["Data set", *cells.mean.columns], body, footer, caption)


def summary(runs: pd.DataFrame, measures: Sequence[str]) -> Table:
    first, *others = (Cells(runs, measure) for measure in measures)
    seeds = runs["seed"].groupby(entry_names(runs)).nunique()
    columns = {
        "Method": list(first.mean.columns),
        "Seeds": [str(seeds[entry]) for entry in first.mean.columns],
        _HEADINGS[first.measure]: _overall(first),
        "Mean rank": _ranks(first),
        **{_HEADINGS[cells.measure]: _overall(cells) for cells in others},
    }
    if runs["dataset"].nunique() == 1:
        del columns["Mean rank"]
    caption = f"{_scope(runs)}. {_conditions(runs)}"
    return Table(list(columns), list(zip(*columns.values(), strict=True)), (), caption)


def drawing_level(runs: pd.DataFrame, measure: str, rival: str) -> Table:
    asking = with_curve_names(runs)[runs["budget"] != ""]
    curves = {
        entry: curve(own, measure, runs["dataset"].nunique())
        for entry, own in asking.groupby("entry", sort=False)
    }
    own = asking["entry"][asking["method"] == rival].unique()
    if len(own) != 1 or len(curves[own[0]]) < 2:
        raise ValueError(
            f"Drawing level needs one curve of the method {rival!r}. Run it with two budgets or "
            "more, and select one protocol and one share of wrong answers."
        )
    theirs, body = curves.pop(own[0]), []
    for entry, points in curves.items():
        for budget, answers, mean in points[["answers", "mean"]].itertuples():
            bound, needed = answers_needed(theirs, mean)
            cells = [
                _number("{:,.0f}", answers),
                _number("{:.3f}", mean),
                _number("{:.3f}", theirs["mean"].get(budget, math.nan)),
                _number(bound + "{:,.0f}", needed),
                _number(bound + "{:.2f}", needed / answers if answers else math.nan),
            ]
            body.append([str(entry), budget, *cells])
    name = _HEADINGS[measure]
    header = ["Method", "Budget", "Answers", name, f"{name} of {rival}", f"{rival} needs", "Ratio"]
    caption = (
        f"The answers that {rival} needs for the same score, interpolated between its budgets. "
        f"{_scope(runs)}."
    )
    return Table(header, body, (), caption)


def _number(form: str, value: float) -> str:
    return _NOT_RUN if math.isnan(value) else form.format(value)


def _scope(runs: pd.DataFrame) -> str:
    names = runs["dataset"].unique()
    return f"On {names[0]}" if len(names) == 1 else f"Means over {len(names)} data sets"


def _overall(cells: Cells) -> list[str]:
    return _figures(cells, *cells.overall(), list(cells.datasets))


def _figures(cells: Cells, means: pd.Series, spreads: pd.Series, datasets: list[str]) -> list[str]:
    digits = 3 if cells.measure in SCORES else int("seconds" in cells.measure)
    figures = []
    for entry, mean in means.items():
        if math.isnan(mean):
            figures.append(_gap(cells, datasets, str(entry)))
            continue
        text = f"{mean:,.{digits}f}"
        if cells.measure not in COSTS:
            text += "" if math.isnan(spreads[entry]) else f" ± {spreads[entry]:.{digits}f}"
            is_best = len(means) > 1 and round(mean, digits) == round(means.max(), digits)
            text = Best(text) if is_best else text
        figures.append(text)
    return figures


def _gap(cells: Cells, datasets: list[str], entry: str) -> str:
    """Why there is no figure."""
    total = cells.n_runs.loc[datasets, entry].sum()
    for word, counts in (("failed", cells.n_failed), ("unfinished", cells.n_unfinished)):
        if count := counts.loc[datasets, entry].sum():
            return f"{count} of {total} {word}"
    return _NOT_RUN


def _ranks(cells: Cells) -> list[str]:
    ranks = cells.ranking().mean_ranks
    texts = [_number("{:.2f}", rank) for rank in ranks]
    is_best = (ranks == ranks.min()) & (len(ranks) > 1)
    return [Best(text) if best else text for text, best in zip(texts, is_best, strict=True)]


def _conditions(runs: pd.DataFrame) -> str:
    """What all runs share, and so is not in the names of the entries."""
    asking = runs[runs["allowed"] > 0]
    shared = {
        "Protocol: {}.": runs["protocol"],
        "Budget: {}.": runs["budget"][runs["budget"] != ""],
        "Questions: {}.": runs["question"][runs["question"] != ""],
        "Answers: {}.": mistakes_of(asking).astype(str).str.removeprefix(", "),
    }
    notes = [
        form.format(values.iloc[0])
        for form, values in shared.items()
        if values.nunique() == 1 and values.iloc[0]
    ]
    if runs["seed"].nunique() > 1:
        notes.append("± is the standard deviation between seeds.")
    if runs["tuned_with_labels"].any():
        notes.append("† δ was chosen for each set with its labels.")
    if (runs["status"] == "failed").any():
        notes.append("A method ranks last where it failed.")
    return " ".join(notes)
