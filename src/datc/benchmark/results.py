"""The runs of a comparison, and the tables and figures that are made from them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from datc._support.output import replacing, spreadsheet_text
from datc.benchmark import figures
from datc.benchmark.aggregates import MEASURES, Cells, Ranking, check_measure
from datc.benchmark.by_name import LabelByName
from datc.benchmark.notation import Budget, as_list
from datc.benchmark.scores import SCORES
from datc.benchmark.store import Row, Store
from datc.benchmark.tables import Table, by_dataset, drawing_level, summary

_COLUMNS = (
    *("dataset", "method", "budget", "question", "seed", "status", *SCORES),
    *("allowed", "questions", "group_questions", "wrong_answers", "unsure_answers"),
    *("constraints", "must_link", "cannot_link", "seconds", "cpu_seconds", "peak_memory_mb"),
    *("n_series", "n_classes", "n_clusters", "protocol", "wrong", "unsure", "tuned_with_labels"),
    *("error", "warnings", "parameters", "versions", "data_hash", "key"),
)
SUMMARY, LEVEL = "Summary", "Answers to draw level"
_SUMMARISED = ("ri", "ari", "nmi", "acc", "f1", "questions", "cpu_seconds")
_FIGURE_FORMATS = ("png", "pdf")
_DPI = 150


class Results:
    """What `compare` returns. Printing it gives the summary.

    A measure is one of "ri", "ari", "nmi", "acc", "f1", "majority_f1", "auc", "questions",
    "constraints", "seconds", "cpu_seconds" and "peak_memory_mb".

    Attributes
    ----------
    runs : DataFrame
        One row for each run, with its `status`: "ok", "failed" or "unfinished".

    Examples
    --------
    >>> from datc.benchmark import compare
    >>> print(compare("GunPoint", "kmeans", seeds=1).summary("ri").to_markdown())
    | Method   |   Seeds |    RI |
    |:---------|--------:|------:|
    | kmeans   |       1 | 0.497 |
    <BLANKLINE>
    On GunPoint. Protocol: pooled.
    """

    def __init__(self, rows: Iterable[Row]) -> None:
        self._rows = list(rows)
        self.runs = pd.DataFrame([{"question": ""} | row for row in self._rows], columns=_COLUMNS)
        self.runs["constraints"] = self.runs["must_link"] + self.runs["cannot_link"]

    def __str__(self) -> str:
        return str(self.summary())

    @classmethod
    def load(cls, folder: str | os.PathLike) -> "Results":
        """All that any comparison has put in this folder, without running anything.

        Where several ran a method of one label on the same data and terms, the last one counts.
        """
        if not (rows := Store(Path(folder).expanduser()).rows()):
            raise ValueError(f"{folder} holds no benchmark. Give the `out` folder of one.")
        return cls(rows)

    def select(self, **chosen: Any) -> "Results":
        """The runs with these values in these columns. Sets and methods take the order given.

        For instance `select(method=["datc", "dec"], budget="10%")`. A method that asks nothing
        matches every budget, every kind of question, and every share of wrong or unsure answers.
        """
        rows = self._rows
        for column, given in chosen.items():
            rows = _matching(rows, column, given)
        if not rows:
            raise ValueError(f"No run has {chosen}. See `runs` for the values that there are.")
        return type(self)(rows)

    @property
    def failures(self) -> pd.DataFrame:
        """The runs that failed, with their errors."""
        failed = self.runs[self.runs["status"] == "failed"]
        return failed[["dataset", "method", "budget", "seed", "error"]]

    def means(self, measure: str = "ri") -> pd.DataFrame:
        """The mean over seeds, by data set and method; NaN where any seed is not "ok"."""
        return Cells(self.runs, measure).mean

    def ranking(self, measure: str = "ri") -> Ranking:
        """The mean ranks over the data sets, with Friedman's test and the critical difference."""
        return Cells(self.runs, measure).ranking()

    def table(self, measure: str = "ri") -> Table:
        """Data sets by methods, with the mean and the mean rank below."""
        return by_dataset(self.runs, measure)

    def summary(
        self, measures: str | Sequence[str] = _SUMMARISED, first: str | None = None
    ) -> Table:
        """Methods by measures, averaged over the data sets, with the mean rank in the first."""
        chosen = dict.fromkeys(as_list([first or [], measures]))
        return summary(self.runs, list(chosen))

    def draw_level(self, measure: str = "ri", rival: str | None = None) -> Table:
        """How many answers a rival needs to reach each other method's score at each budget.

        `rival` is a method's label, by default that of `LabelByName`. It needs two budgets or more.
        """
        chosen = rival or self._rival() or "by-name"
        return drawing_level(self.runs, check_measure(measure, SCORES), chosen)

    def tables(self, measure: str = "ri") -> dict[str, Table]:
        """By title, the summary, the answers to draw level if there is a rival, and each score."""
        titled = {SUMMARY: self.summary(first=check_measure(measure))}
        with suppress(ValueError):  # the runs do not allow it
            if (level := self.draw_level(measure)).body:
                titled[LEVEL] = level
        scores = [name for name in SCORES if name != "auc" or self.runs[name].notna().any()]
        return titled | {SCORES[name]: self.table(name) for name in scores}

    def plot_ranks(self, measure: str = "ri") -> Figure:
        """The critical-difference diagram; of two methods, how often each is the better."""
        return figures.plot_ranking(self.ranking(measure), MEASURES[measure])

    def plot_budgets(self, measure: str = "ri", average: bool = False) -> Figure:
        """The measure against the budget, on each data set or on their `average`.

        A band is one standard deviation between seeds. A method that asks nothing is dashed.
        """
        return figures.plot_budgets(self.runs, check_measure(measure), average)

    def plot_constraints(self) -> Figure:
        """The pairs that the answers imply, answer by answer, at each method's largest budget."""
        return figures.plot_constraints(self.runs, self._growth())

    def write(self, folder: str | os.PathLike, measure: str = "ri") -> list[Path]:
        """Write the runs as CSV, all tables, and each figure that the runs allow.

        The figures show `measure`. Returns the paths.
        """
        folder = Path(folder).expanduser()
        tables, drawn = self.tables(measure), self._figures(measure)
        folder.mkdir(parents=True, exist_ok=True)
        written = []
        for name, text in _texts(self.runs, tables).items():
            with replacing(folder / name) as scratch:
                scratch.write_text(text, encoding="utf-8", newline="")
            written.append(folder / name)
        for name, figure in drawn.items():
            for path in (folder / f"{name}.{suffix}" for suffix in _FIGURE_FORMATS):
                if figure is None:  # one from an earlier comparison would pass for this one's
                    path.unlink(missing_ok=True)
                    continue
                with replacing(path) as scratch:
                    figure.savefig(scratch, format=path.suffix[1:], dpi=_DPI)
                written.append(path)
        return written

    def _growth(self) -> pd.Series:
        return pd.Series([row.get("growth", []) for row in self._rows])

    def _rival(self) -> str | None:
        mark = f'{{"{LabelByName.__name__}"'
        labels = (row["method"] for row in self._rows if row.get("parameters", "").startswith(mark))
        return next(labels, None)

    def _figures(self, measure: str) -> dict[str, Figure | None]:
        """By file name; None for those that the runs do not allow."""
        runs, ranking = self.runs, self.ranking(measure)
        can_rank = ranking.n_datasets > 1 and len(ranking.mean_ranks) > 1
        has_curves = runs["budget"][runs["budget"] != ""].nunique() > 1
        has_mean_curve = has_curves and runs["dataset"].nunique() > 1
        return {
            "ranks": self.plot_ranks(measure) if can_rank else None,
            "budgets": self.plot_budgets(measure) if has_curves else None,
            "budgets-mean": self.plot_budgets(measure, average=True) if has_mean_curve else None,
            "constraints": self.plot_constraints() if any(self._growth()) else None,
        }


def _matching(rows: list[Row], column: str, given: Any) -> list[Row]:
    if column not in _COLUMNS:
        raise ValueError(f"There is no column {column!r}. Use {', '.join(_COLUMNS)}.")
    values = list(given) if pd.api.types.is_list_like(given) else [given]
    if column in ("dataset", "method"):
        there = dict.fromkeys(row[column] for row in rows)
        if absent := [value for value in values if value not in there]:
            raise ValueError(f"No run has {column}={absent[0]!r}. There are {', '.join(there)}.")
        return [row for value in values for row in rows if row[column] == value]
    if column == "budget":
        values = ["", *(str(Budget.parse(value)) for value in values)]
    of_answers = column in ("question", "wrong", "unsure")
    return [row for row in rows if row.get(column) in values or (of_answers and not row["allowed"])]


def _texts(runs: pd.DataFrame, tables: Mapping[str, Table]) -> dict[str, str]:
    safe = runs.map(lambda cell: spreadsheet_text(cell) if isinstance(cell, str) else cell)
    return {
        "runs.csv": safe.to_csv(index=False),
        "tables.md": "\n".join(f"## {name}\n\n{table}\n" for name, table in tables.items()),
        "tables.tex": "\n".join(f"{table.to_latex()}\n" for table in tables.values()),
    }
