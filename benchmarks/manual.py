"""Rewrite the measured tables and figures of docs/benchmarks.md from a folder of runs.

    python benchmarks/manual.py results

It runs nothing. The page lists the commands that fill the folder. They take hours, so the folder
may hold only some methods: the others keep the figures that the page has.
"""

import re
import sys
from pathlib import Path

import pandas as pd

from datc.benchmark import Results, Table
from datc.benchmark.aggregates import Ranking
from datc.benchmark.datasets import SUITES
from datc.benchmark.figures import plot_ranking
from datc.benchmark.tables import Best

DOCS = Path(__file__).parents[1] / "docs"
PAGE = DOCS / "benchmarks.md"

ASKING = ["Default", "Published", "ADC", "Rand"]
UCR18 = [*ASKING, "DEC", "DTC", "DTCR", "k-means"]
TIMED = ["Published", "DEC", "IDEC", "DTC", "DTCR", "SDCN", "MDTC", "Auto-CB"]
UEA10 = ["MDTC", "Scaled", "CBAM", "SE", "No attention", "k-means"]
CURVE_SETS = ["MoteStrain", "ProximalPhalanxOutlineAgeGroup", "SwedishLeaf"]
CURVE_BUDGETS = [0, 20, 40, 80, 120, 160, 200]
# As quoted by Li et al. (2023).
USPS_ACC = {
    "Auto-CB": 0.790,
    "None_CB": 0.772,
    "SDCN": 0.781,
    "IDEC dense": 0.762,
    "DEC dense": 0.733,
    "k-means": 0.668,
}
RANK = "Mean rank"


class Page:
    """Its tables as frames of text, each between <!-- name --> and <!-- end -->."""

    def __init__(self) -> None:
        self.text = PAGE.read_text(encoding="utf-8")

    def read(self, name: str) -> pd.DataFrame:
        return cells_of(self._split(name)[1])

    def write(self, name: str, cells: pd.DataFrame) -> None:
        """The caption stays."""
        before, block, after = self._split(name)
        caption = block.strip().partition("\n\n")[2]
        body = [[row, *texts] for row, texts in zip(cells.index, cells.to_numpy(), strict=True)]
        table = Table([self.read(name).index.name, *cells.columns], body, (), caption)
        self.text = f"{before}\n\n{table}\n\n{after}"

    def _split(self, name: str) -> tuple[str, ...]:
        match = re.fullmatch(rf"(.*?<!-- {name} -->)(.*?)(<!-- end -->.*)", self.text, re.S)
        if match is None:
            raise ValueError(f"{PAGE} has no block <!-- {name} -->.")
        return match.groups()


def main(folder: str) -> None:
    results, page = Results.load(folder).select(protocol="pooled", wrong=0, unsure=0), Page()
    ucr18 = complete(results, SUITES["ucr18"], UCR18, "10%")
    ranking = write_by_set(page, "sets", ucr18, "ri", UCR18)
    write_by_set(page, "uea10", complete(results, SUITES["uea10"], UEA10), "nmi", UEA10)

    summary = merged(page.read("summary"), ucr18 and ucr18.summary("ri, ari, nmi"), UCR18)
    quoted = numbers(page.read("quoted")).mean().rename({"DATC-CT": "Published"})
    summary["Paper's RI"] = quoted_beside(summary, quoted)
    summary[RANK] = page.read("sets").loc[RANK]
    page.write("summary", with_best(summary, ["RI", RANK, "ARI", "NMI"]))

    page.write("times", times(page.read("times"), complete(results, SUITES["ucr18"], TIMED, "10%")))

    runs = complete(results, ["USPS"], list(USPS_ACC))
    measured = runs and runs.summary("acc, nmi, ari, f1, cpu_seconds")
    usps = merged(page.read("usps"), measured, list(USPS_ACC))
    usps["Paper's ACC"] = quoted_beside(usps, pd.Series(USPS_ACC))
    page.write("usps", with_best(usps, ["ACC", "NMI", "ARI", "F1"]))
    PAGE.write_text(page.text, encoding="utf-8")

    figures = {"ranks": plot_ranking(ranking, "Rand index")}
    curves = complete(results, CURVE_SETS, ASKING, CURVE_BUDGETS)
    if curves and curves.runs["method"].nunique() == len(ASKING):
        figures |= {"budgets": curves.plot_budgets(), "constraints": curves.plot_constraints()}
    else:
        print(f"The curves stay as they are. They need runs of {', '.join(ASKING)}.")
    for name, figure in figures.items():
        figure.savefig(DOCS / "images" / f"{name}.png", dpi=110)


def complete(results: Results, sets, methods: list[str], budget="") -> Results | None:
    """The runs of those methods that have ended on all of these sets, if there are any."""
    try:
        chosen = results.select(dataset=sets, **{"budget": budget} if budget else {})
    except ValueError:
        return None
    runs = chosen.runs.groupby("method")
    is_whole = (runs["dataset"].nunique() == len(sets)) & runs["status"].agg(set).eq({"ok"})
    found = [method for method in methods if is_whole.get(method)]
    return chosen.select(method=found) if found else None


def cells_of(markdown: str) -> pd.DataFrame:
    lines = [line.replace("**", "") for line in markdown.splitlines() if line.startswith("|")]
    header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return pd.DataFrame(rows, columns=header, dtype=object).set_index(header[0])


def numbers(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.map(lambda cell: float(cell.partition(" ±")[0].replace(",", "")))


def untagged(entry: str) -> str:
    return entry.removesuffix("†")


def merged(old: pd.DataFrame, new: Table | pd.DataFrame | None, order: list[str]) -> pd.DataFrame:
    """A row for each method: the new one, or else the old."""
    new = cells_of(str(new)) if isinstance(new, Table) else new
    both = old if new is None else pd.concat([old, new])[old.columns]
    both = both[~both.index.map(untagged).duplicated(keep="last")]
    return both.loc[[entry for name in order for entry in both.index if untagged(entry) == name]]


def with_best(cells: pd.DataFrame, columns) -> pd.DataFrame:
    """The best figure of each of these columns in bold."""
    cells = cells.astype(object)
    for column, values in numbers(cells[columns]).items():
        for row in values.index[values == (values.min() if column == RANK else values.max())]:
            cells.at[row, column] = Best(cells.at[row, column])
    return cells


def write_by_set(page: Page, name: str, runs: Results | None, measure: str, order) -> Ranking:
    """Ranks are of the figures as printed, which are all that is kept of earlier runs."""
    cells = merged(page.read(name).T, runs and cells_of(str(runs.table(measure))).T, order)
    ranking = Ranking.of(numbers(cells.drop(columns=["Mean", RANK])).T)
    cells[RANK] = ranking.mean_ranks.map("{:.2f}".format)
    page.write(name, with_best(cells, cells.columns).T)
    return ranking


def quoted_beside(cells: pd.DataFrame, quoted: pd.Series) -> list[str]:
    return [quoted.map("{:.3f}".format).get(untagged(entry), "") for entry in cells.index]


def times(old: pd.DataFrame, runs: Results | None) -> pd.DataFrame:
    new = None
    if runs:
        scores, seconds = runs.means().mean(), runs.means("cpu_seconds").sum()
        columns = {"RI": scores.map("{:.3f}".format), "CPU seconds": seconds.map("{:.0f}".format)}
        new = pd.DataFrame(columns).rename(untagged)
    cells = merged(old, new, TIMED)
    seconds = cells["CPU seconds"].astype(float)
    cells["Ratio to Published"] = (seconds / seconds["Published"]).map("{:.2f}".format)
    return cells


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
