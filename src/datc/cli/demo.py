"""`datc demo`: what a few answers are worth, on real data that needs no download."""

from pathlib import Path
from typing import Annotated, Any

import typer

from datc.cli.options import Budget, Device, Fitting, Report, Seed
from datc.cli.paths import check_paths
from datc.cli.terminal import say

_KINDS = {"1": "gun", "2": "point"}
_SHOWN_QUESTIONS = 20

Csv = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="Write the series as a table, to try the other commands on.",
        rich_help_panel="Writing",
    ),
]


def demo(
    *,
    csv: Csv = None,
    report: Report = None,
    budget: Budget = 20,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Cluster a real data set with and without answers, and compare.

    \b
    Examples:
      datc demo
      datc demo --budget 40 --report report.html
      datc demo --csv gunpoint.csv
    """
    check_paths({}, {"--csv": csv, "--report": report})
    say("GunPoint (UCR archive): a hand's movement as someone draws a gun, or only points.")

    data = _load()
    say(f"{len(data.ids)} series of {data.X.shape[2]} steps. Their true kinds give the answers.")
    fitting = Fitting(n_clusters=len(_KINDS), budget=budget, seed=seed, device=device)
    alone = fitting.model().fit(data.X)
    guided = fitting.model(oracle="labels").fit(data.X, data.y, sample_ids=data.ids)
    _show_questions(guided)
    _show_scores(data.y, {"without answers": alone, f"with {guided.n_queries_} answers": guided})
    if csv is not None:
        _write_table(csv, data)
        say(f"Wrote {csv}.")
    if report is not None:
        from datc.plots import Grouping, write_report

        write_report(report, Grouping(guided, data, fitted_here=True), title="GunPoint")
        say(f"Wrote {report}.")
    say("Next, with a file of your own: datc cluster FILE --report report.html, or datc label FILE")


def _load() -> Any:
    from sktime.datasets import load_gunpoint

    from datc.data.series import SeriesData, channel_names, row_numbers

    X, y = load_gunpoint(return_type="numpy3D")
    kinds = y.astype(object)
    for code, kind in _KINDS.items():
        kinds[y == code] = kind
    return SeriesData(X, row_numbers(len(X)), channel_names(1), kinds)


def _show_questions(model: Any) -> None:
    say()
    for number, (a, b, same) in enumerate(model.answers_[:_SHOWN_QUESTIONS], 1):
        say(f"{number:>4}. Are {a:>3} and {b:>3} of the same kind?  {'yes' if same else 'no'}")
    if model.n_queries_ > _SHOWN_QUESTIONS:
        say(f"      and {model.n_queries_ - _SHOWN_QUESTIONS} more")
    found = model.constraints_
    say()
    say(f"Questions used: {model.n_queries_}")
    say(
        f"Constraints inferred: {found.n_must_link + found.n_cannot_link:,} "
        f"({found.n_must_link:,} must-link, {found.n_cannot_link:,} cannot-link)"
    )


def _show_scores(y: Any, models: dict[str, Any]) -> None:
    from sklearn.metrics import adjusted_rand_score, rand_score

    say()
    say(f"{'':<20}{'Rand index':>10}   adjusted (0 is chance, 1 is perfect)")
    for name, model in models.items():
        plain, adjusted = (score(y, model.labels_) for score in (rand_score, adjusted_rand_score))
        say(f"{name:<20}{plain:>10.2f}{adjusted:>z11.2f}")
    say()


def _write_table(path: Path, data: Any) -> None:
    import pandas as pd

    from datc.data.output import replacing

    table = pd.DataFrame(data.X[:, 0]).add_prefix("t")
    table.insert(0, "label", data.y)
    with replacing(path) as scratch:
        table.to_csv(scratch, index_label="id")
