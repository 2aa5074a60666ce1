"""The folder of tables and figures that a comparison leaves."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from datc.benchmark.scores import SCORES
from datc.data.output import replacing, spreadsheet_text

if TYPE_CHECKING:
    from datc.benchmark.results import Results

_FIGURE_FORMATS = ("png", "pdf")
_DPI = 150


def write_report(results: "Results", folder: Path, measure: str) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    written = []
    for name, text in _texts(results, measure).items():
        with replacing(folder / name) as scratch:
            scratch.write_text(text, encoding="utf-8", newline="")
        written.append(folder / name)
    for name, draw in _figures(results, measure).items():
        figure = draw and draw()
        for path in (folder / f"{name}.{suffix}" for suffix in _FIGURE_FORMATS):
            if figure is None:  # one from an earlier comparison would pass for this one's
                path.unlink(missing_ok=True)
                continue
            with replacing(path) as scratch:
                figure.savefig(scratch, format=path.suffix[1:], dpi=_DPI)
            written.append(path)
    return written


def _texts(results: "Results", measure: str) -> dict[str, str]:
    runs = results.runs
    safe = runs.map(lambda cell: spreadsheet_text(cell) if isinstance(cell, str) else cell)
    scores = [name for name in SCORES if name != "auc" or runs[name].notna().any()]
    tables = {"Summary": results.summary(first=measure)}
    tables |= {SCORES[name]: results.table(name) for name in scores}
    return {
        "runs.csv": safe.to_csv(index=False),
        "tables.md": "\n".join(f"## {name}\n\n{table}\n" for name, table in tables.items()),
        "tables.tex": "\n".join(f"{table.to_latex()}\n" for table in tables.values()),
    }


def _figures(results: "Results", measure: str) -> dict[str, Callable[[], Figure] | None]:
    runs, ranking = results.runs, results.ranking(measure)
    can_rank = ranking.n_datasets > 1 and len(ranking.mean_ranks) > 1
    has_curves = runs["budget"][runs["budget"] != ""].nunique() > 1
    has_mean_curve = has_curves and runs["dataset"].nunique() > 1
    return {
        "ranks": partial(results.plot_ranks, measure) if can_rank else None,
        "budgets": partial(results.plot_budgets, measure) if has_curves else None,
        "budgets-mean": partial(results.plot_budgets, measure, True) if has_mean_curve else None,
        "constraints": results.plot_constraints if (runs["questions"] > 0).any() else None,
    }
