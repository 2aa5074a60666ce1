"""Rewrite the measured tables and figures of docs/benchmarks.md from a folder of runs.

    python benchmarks/manual.py results

It runs nothing. The page lists the commands that fill the folder.
"""

import re
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd

from datc.benchmark import Results, Table
from datc.benchmark.datasets import SUITES

DOCS = Path(__file__).parents[1] / "docs"
PAGE = DOCS / "benchmarks.md"

ASKING = ["Published", "ADC", "Rand"]
UCR18 = [*ASKING, "DEC", "DTC", "DTCR", "k-means"]
TIMED = ["Published", "DEC", "IDEC", "DTC", "DTCR", "SDCN", "MDTC", "Auto-CB"]
ATTENTION = ["MCBAM", "CBAM", "SE", "No attention", "MCBAM unscaled", "k-means"]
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


def main(folder: str) -> None:
    results, page = Results.load(folder), PAGE.read_text(encoding="utf-8")
    results = results.select(protocol="pooled", wrong=0, unsure=0)
    at_a_tenth = results.select(dataset=SUITES["ucr18"], budget="10%")
    ucr18, quoted = at_a_tenth.select(method=UCR18), quoted_table(page)
    usps = results.select(dataset="USPS", method=list(USPS_ACC))
    quoted_means = quoted.mean().rename({"DATC-CT": "Published"}).to_dict()
    blocks = {
        "summary": beside(ucr18.summary("ri, ari, nmi"), "Paper's RI", quoted_means),
        "sets": ucr18.table(),
        "times": times(at_a_tenth.select(method=TIMED)),
        "uea10": results.select(dataset=SUITES["uea10"], method=ATTENTION).table("nmi"),
        "usps": beside(usps.summary("acc, nmi, ari, f1, cpu_seconds"), "Paper's ACC", USPS_ACC),
    }
    for name, content in blocks.items():
        before, _, after = split(page, name)
        page = f"{before}\n\n{content}\n\n{after}"
    PAGE.write_text(page, encoding="utf-8")
    curves = results.select(dataset=CURVE_SETS, method=["Default", *ASKING], budget=CURVE_BUDGETS)
    figures = {
        "budgets": curves.plot_budgets(),
        "constraints": curves.plot_constraints(),
        "ranks": ucr18.plot_ranks(),
    }
    for name, figure in figures.items():
        figure.savefig(DOCS / "images" / f"{name}.png", dpi=110)


def split(page: str, name: str) -> tuple[str, ...]:
    """What stands before, within and after the block of this name."""
    match = re.fullmatch(rf"(.*?<!-- {name} -->)(.*?)(<!-- end -->.*)", page, re.S)
    if match is None:
        raise ValueError(f"{PAGE} has no block <!-- {name} -->.")
    return match.groups()


def quoted_table(page: str) -> pd.DataFrame:
    """The paper's scores, which only the page holds."""
    lines = split(page, "quoted")[1].strip().splitlines()
    header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return pd.DataFrame(rows, columns=header).set_index(header[0]).astype(float)


def untagged(entry: str) -> str:
    return entry.removesuffix("†")


def beside(table: Table, heading: str, quoted: dict[str, float]) -> Table:
    """The summary with a quoted figure after each method's first measure."""

    def row(cells: list[str], cell: str) -> list[str]:
        return [*cells[:3], cell, *cells[3:]]

    texts = {name: f"{value:.3f}" for name, value in quoted.items()}
    body = [row(cells, texts.get(untagged(cells[0]), "")) for cells in table.body]
    return replace(table, header=row(table.header, heading), body=body)


def times(results: Results) -> Table:
    seconds = results.means("cpu_seconds").rename(columns=untagged).sum(skipna=False)
    scores = results.means().rename(columns=untagged).mean(skipna=False)
    body = [
        [method, f"{scores[method]:.3f}", f"{own:.0f}", f"{own / seconds['Published']:.2f}"]
        for method, own in seconds.items()
    ]
    return Table(["Method", "RI", "CPU seconds", "Ratio to Published"], body)


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
