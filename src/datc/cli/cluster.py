"""`datc cluster`: from a file to labels, with no person at the keyboard."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from datc.cli.options import Answers, File, Fitting, Outputs, Reading, Redetect, Save
from datc.cli.paths import check_paths, default_log
from datc.cli.spelling import as_options
from datc.cli.startup import importing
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
    outputs: Outputs,
    save: Save = None,
    fitting: Fitting,
    oracle_column: OracleColumn = None,
    answers: Answers = None,
    reading: Reading,
    redetect: Redetect = False,
) -> None:
    """Cluster the series of a file, and write a label for each.

    It asks you nothing: answers come from a log that datc label kept, or from a column.

    \b
    Examples:
      datc cluster meters.csv --report report.html
      datc cluster meters.csv --window 1D -k 4 --save model.datc
      datc cluster gestures.csv --oracle-column kind --question group --budget 30
    """
    check_paths({"the input": file}, {"--answers": answers, **outputs.by_option, "--save": save})
    if oracle_column is not None:
        if reading.label_column not in (None, oracle_column):
            raise ValueError("--oracle-column names the labels, so leave out --label-column.")
        reading = replace(reading, label_column=oracle_column)
    else:
        _check_answers(file, answers, fitting)

    with importing():
        from datc.cli.inputs import Reader, check_for_fit

    data = Reader.of(reading, redetect, answers).read(file)
    check_for_fit(data, file, fitting.n_clusters, outputs)
    if oracle_column is not None and data.y is None:
        raise ValueError(f"{file}: It has no labels for --oracle-column to answer from.")

    with importing():
        from datc.cli.results import write_results
        from datc.data.wording import counted

        model = fitting.model(oracle=None if oracle_column is None else "labels")
    model.fit(data, log=answers)
    if oracle_column is not None or answers is not None:
        say(f"Used {counted(model.n_queries_, 'answer')}.")
    write_results(model, data, file, outputs, save)


def _check_answers(file: Path, answers: Path | None, fitting: Fitting) -> None:
    """Where no column answers."""
    if answers is not None and not answers.exists():
        raise ValueError(f"There is no answer log {answers}. datc label starts one.")
    if answers is None and (log := default_log(file)).exists():
        note(f"To use the answers that datc label kept, add {as_options({'answers': log})}")
    if fitting.budget or fitting.question:
        option = "--budget" if fitting.budget else "--question"
        note(
            f"warning: {option} has no effect without --oracle-column. To be asked, use datc label."
        )
