"""`datc benchmark`: compare methods on labelled data, and write a paper's tables and figures."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from datc.cli.options import Command, Device, Jobs, Reading, Scheduler, in_panel
from datc.cli.terminal import note, say

_LISTS = ("--methods", "--budgets")


_comparing, _running = partial(in_panel, "Comparing"), partial(in_panel, "Running")

Data = Annotated[
    list[str],
    typer.Argument(
        metavar="DATA...",
        help="Files with true labels, folders of them, names of UCR or UEA data sets, or a suite: "
        "bundled (five sets that need no download), ucr18 or uea10.",
    ),
]
Methods = Annotated[
    list[str] | None,
    _comparing(
        "M...",
        "datc, by-name, paper, rand, adc, dec, idec, dtc, dtcr, sdcn, mdtc, autocb, kmeans, or a "
        "scikit-learn or sktime clusterer. To set parameters, write 'name(parameter=value)'; a|b "
        "tries both values, and 'Label=name(...)' sets the name in the tables. "
        "By default: datc paper dec kmeans.",
    ),
]
Budgets = Annotated[
    list[str] | None,
    _comparing(
        "B...",
        "Numbers of questions, each a count (30), a share of the series (10%) or "
        "'max(30, 10%)'. By default 10%.",
    ),
]


class BenchmarkCommand(Command):
    """Takes `--methods a b` for `--methods a --methods b`, once DATA has been given."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not args or args[0].startswith("-"):
            return super().parse_args(ctx, args)
        spelled: list[str] = []
        option = ""
        for word in args:
            if word.startswith("-"):
                option = word.partition("=")[0]
            elif option in _LISTS and spelled[-1] != option:
                spelled.append(option)
            spelled.append(word)
        return super().parse_args(ctx, spelled)


def benchmark(
    data: Data,
    *,
    methods: Methods = None,
    budgets: Budgets = None,
    seeds: Annotated[int, _comparing("N", "Repeat each run with this many seeds.", min=1)] = 3,
    question: Annotated[
        Literal["group", "pair"] | None,
        _comparing(
            "KIND", "What datc asks: pair (the default) or group. by-name always asks group."
        ),
    ] = None,
    protocol: Annotated[
        str,
        _comparing("P", "pooled (fit and score all series) or train-test (score held-out series)."),
    ] = "pooled",
    wrong: Annotated[
        float, _comparing("SHARE", "The share of answers that are wrong, such as 0.1.")
    ] = 0.0,
    unsure: Annotated[float, _comparing("SHARE", 'The share of answers that are "unsure".')] = 0.0,
    score: Annotated[
        str,
        _comparing("S", "The score to print and plot: ri, ari, nmi, acc, f1, majority_f1 or auc."),
    ] = "ri",
    out: Annotated[
        Path, _running("DIR", "The folder for tables and figures. Runs saved in it are reused.")
    ] = Path("benchmark"),
    fresh: Annotated[
        bool, _running(None, "Repeat the runs that are already saved in --out.", "--fresh")
    ] = False,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    device: Device = "auto",
    reading: Reading,
) -> None:
    """Compare clustering methods on data with true labels.

    It writes tables and figures for a paper. Each run is saved as it ends, so after an interruption
    the same command goes on where it stopped.

    \b
    Examples:
      datc benchmark GunPoint
      datc benchmark bundled --methods datc dec dtc TimeSeriesKMeans --jobs 4
      datc benchmark gestures.csv --label-column class --budgets 0 10 20 40
      datc benchmark OSULeaf --question group --methods datc by-name --budgets 10 20 40 80
      datc benchmark BasicMotions --methods 'mdtc(attention=none|se|cbam|mcbam)'
    """
    from datc.benchmark import compare, load_datasets
    from datc.benchmark.aggregates import check_measure
    from datc.benchmark.comparison import DEFAULT_BUDGET, DEFAULT_METHODS
    from datc.benchmark.results import LEVEL, SUMMARY
    from datc.benchmark.scores import SCORES

    check_measure(score, SCORES)
    datasets = load_datasets(data, **reading.given)
    if score == "auc" and all(dataset.n_classes != 2 for dataset in datasets):
        raise ValueError("AUC is for two classes, and no data set has two. Use another --score.")
    results = compare(
        datasets,
        methods or DEFAULT_METHODS,
        budgets or DEFAULT_BUDGET,
        seeds,
        question=question,
        protocol=protocol,
        wrong=wrong,
        unsure=unsure,
        out=out,
        fresh=fresh,
        n_jobs=jobs,
        scheduler=scheduler,
        device=device,
        on_run=lambda row, done, total: note(f"[{done}/{total}] {_describe(row, score)}"),
    )
    written = results.write(out, score)
    tables = results.tables(score)
    by_dataset = [SCORES[score]] if results.runs["dataset"].nunique() > 1 else []
    for title in filter(tables.__contains__, [*by_dataset, SUMMARY, LEVEL]):
        for line in ["", *str(tables[title]).splitlines()]:
            say(line)
    say()
    say(f"Wrote to {out}: {', '.join(path.name for path in written)}")
    if n_failed := len(results.failures):
        note(f"error: {n_failed} of {len(results.runs)} runs failed. runs.csv has each error.")
        raise typer.Exit(1)


def _describe(row: dict[str, Any], score: str) -> str:
    budget = f", budget {row['budget']}" if row["budget"] else ""
    run = f"{row['dataset']}, {row['method']}{budget}, seed {row['seed']}"
    if row["status"] != "ok":
        return f"{run}: FAILED. {' '.join(row['error'].split())}"
    warned = f" (warning: {row['warnings']})" if row["warnings"] else ""
    return f"{run}: {score.upper()} {row[score]:.3f} in {row['seconds']:.1f} s{warned}"
