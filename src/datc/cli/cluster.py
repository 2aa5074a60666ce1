"""`datc cluster`: from a file to labels, with no person at the keyboard."""

from dataclasses import replace
from typing import Annotated

import typer

from datc.cli.options import DEFAULT_OUT, Answers, File, Fitting, Out, Reading, Report, Save
from datc.cli.paths import check_paths
from datc.cli.terminal import note, say

OracleColumn = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Answer the questions from this column of labels, by default for 10% of the series.",
        rich_help_panel="Clustering",
    ),
]


def cluster(
    file: File,
    *,
    out: Out = DEFAULT_OUT,
    save: Save = None,
    report: Report = None,
    fitting: Fitting,
    oracle_column: OracleColumn = None,
    answers: Answers = None,
    reading: Reading,
) -> None:
    """Cluster the series of a file, and write a label for each.

    It asks you nothing: answers come from a log that datc label kept, or from a column.

    \b
    Examples:
      datc cluster meters.csv --report report.html
      datc cluster meters.csv --window 1D -k 4 --save model.datc
      datc cluster gestures.csv --oracle-column kind --budget 30
    """
    check_paths(
        {"the input": file},
        {"--answers": answers, "--out": out, "--save": save, "--report": report},
    )
    if oracle_column is not None:
        if reading.label_column not in (None, oracle_column):
            raise ValueError("--oracle-column names the labels, so leave out --label-column.")
        reading = replace(reading, label_column=oracle_column)
    elif answers is not None and not answers.exists():
        raise ValueError(f"There is no answer log {answers}. datc label starts one.")
    elif fitting.budget:
        note(
            "warning: --budget has no effect without --oracle-column. To be asked, use datc label."
        )

    from datc.cli.inputs import check_enough_series, read_input

    source = read_input(file, reading)
    check_enough_series(source, fitting.n_clusters)
    series = source.series
    if oracle_column is not None and series.y is None:
        raise ValueError(f"{file}: It has no labels for --oracle-column to answer from.")

    from datc.cli.results import write_results
    from datc.data.wording import counted

    model = fitting.model(oracle=None if oracle_column is None else "labels")
    model.fit(series.X, series.y, sample_ids=series.ids, log=answers)
    if oracle_column is not None or answers is not None:
        say(f"Used {counted(model.n_queries_, 'answer')}.")
    write_results(model, source, out, save, report)
