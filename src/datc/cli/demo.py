"""`datc demo`: what a few answers are worth, on real data that needs no download."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from datc.cli.files import check_paths, write_files
from datc.cli.options import Budget, Device, Fitting, Question, Report, Seed, in_panel
from datc.cli.startup import importing
from datc.cli.terminal import say

_KINDS = {"1": "gun", "2": "point"}
_SHOWN_QUESTIONS = 20
_N_STRANGERS = 20

Csv = Annotated[
    Path | None,
    in_panel("Writing", "FILE", "Write the demo's data as CSV, to try the other commands on."),
]


def demo(
    *,
    csv: Csv = None,
    report: Report = None,
    budget: Budget = 20,
    question: Question = "group",
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Group a real data set with and without answers, and compare.

    \b
    Examples:
      datc demo
      datc demo --question pair --budget 40 --report report.html
      datc demo --csv gunpoint.csv
    """
    check_paths({}, {"--csv": csv, "--report": report})
    say("GunPoint (UCR archive): a hand's movement as someone draws a gun, or only points.")

    with importing():
        from datc.cli.results import say_fitted, write_report_of
        from datc.plots.grouping import Grouping

        data = _load()
    say(f"{len(data)} series of {data.X.shape[2]} steps. Their true kinds give the answers.")
    fitting = Fitting(budget=budget, question=question, seed=seed, device=device)
    alone = fitting.model().set_params(n_clusters=len(_KINDS)).fit(data)
    guided = fitting.model(oracle="labels").fit(data)
    _show_questions(guided)
    grouping = Grouping(guided, data, fitted_here=True)
    say_fitted(grouping)
    _show_scores(data.y, {"without answers": alone, f"with {guided.n_queries_} answers": guided})
    _show_strangers(guided, data.X, seed)
    write_files(
        (csv, partial(_write_table, data)),
        (report, partial(write_report_of, Path("GunPoint"), grouping)),
    )
    say("Next, with a file of your own: datc label FILE, and then datc predict for new ones.")


def _load() -> Any:
    import numpy as np
    from sktime.datasets import load_gunpoint

    from datc.data.series import SeriesData, channel_names, row_numbers

    X, y = load_gunpoint(return_type="numpy3D")
    kinds = np.array([_KINDS[code] for code in y], object)
    return SeriesData(X, row_numbers(len(X)), channel_names(1), kinds)


def _show_questions(model: Any) -> None:
    say()
    for number, (a, b, answer) in enumerate(model.answers_[:_SHOWN_QUESTIONS], 1):
        if b is None:
            say(f"{number:>4}. Which group is {a:>3} in?  {answer}")
        else:
            say(
                f"{number:>4}. Are {a:>3} and {b:>3} of the same kind?  {'yes' if answer else 'no'}"
            )
    if model.n_queries_ > _SHOWN_QUESTIONS:
        say(f"      and {model.n_queries_ - _SHOWN_QUESTIONS} more")
    found = model.constraints_
    say()
    say(f"Questions used: {model.n_queries_}")
    say(
        f"Constraints inferred: {found.n_must_link + found.n_cannot_link:,} "
        f"({found.n_must_link:,} must-link, {found.n_cannot_link:,} cannot-link)"
    )
    say()


def _show_scores(y: Any, models: dict[str, Any]) -> None:
    from sklearn.metrics import adjusted_rand_score, rand_score

    say()
    say(f"{'Against the truth':<20}{'Rand index':>10}   adjusted (0 is chance, 1 is perfect)")
    for name, model in models.items():
        plain, adjusted = (score(y, model.labels_) for score in (rand_score, adjusted_rand_score))
        say(f"{name:<20}{plain:>10.2f}{adjusted:>z11.2f}")
    say()


def _show_strangers(model: Any, X: Any, seed: int) -> None:
    import numpy as np

    noise = np.random.default_rng(seed).normal(size=(_N_STRANGERS, *X.shape[1:]))
    say(f"Given white noise as new data: {model.assess(noise).summary() or 'all get a cluster.'}")
    say()


def _write_table(data: Any, path: Path) -> None:
    import pandas as pd

    table = pd.DataFrame(data.X[:, 0]).add_prefix("t")
    table.insert(0, "label", data.y)
    table.to_csv(path, index_label="id")
