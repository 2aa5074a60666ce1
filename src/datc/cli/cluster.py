"""`datc cluster`: from a file to labels, with no person at the keyboard."""

from dataclasses import replace
from typing import Annotated

from datc.cli.files import default_log
from datc.cli.fit_job import FitJob
from datc.cli.options import in_panel
from datc.cli.terminal import note, say

OracleColumn = Annotated[
    str | None,
    in_panel(
        "Clustering",
        "NAME",
        "Simulate a person: answer from this column of true labels. Unless you give --budget, "
        "there is one question for every ten series.",
    ),
]


def cluster(job: FitJob, oracle_column: OracleColumn = None) -> None:
    """Group the series of a file without asking you anything.

    It writes a label for each series. To guide it, give it the answers that datc label saved
    (--answers), or a column of true labels (--oracle-column).

    \b
    Examples:
      datc cluster meters.csv --report report.html
      datc cluster meters.csv --window 1D -k 4 --save model.datc
      datc cluster gestures.csv --oracle-column class --question group --budget 30
    """
    if oracle_column is None:
        _check_answers(job)
        job.recall_earlier()
    elif job.earlier is not None:
        raise ValueError("--from goes on from a person's answers, so leave out --oracle-column.")
    elif job.reading.label_column not in (None, oracle_column):
        raise ValueError("--oracle-column names the labels, so leave out --label-column.")
    else:
        job.reading = replace(job.reading, label_column=oracle_column)

    job.check()
    job.read()
    if oracle_column is not None and job.data.y is None:
        raise ValueError(f"{job.file}: It has no labels for --oracle-column to answer from.")
    if job.earlier is not None:
        model = job.interview().finish()
    else:
        model = job.model(oracle=None if oracle_column is None else "labels")
        model.fit(job.data, log=job.answers, known_labels=job.known_labels)
        if oracle_column is None:
            job.note_options()
    if oracle_column is not None or job.answers is not None:
        from datc._support.wording import counted

        say(f"Used {counted(model.n_queries_, 'answer')}.")
    job.write(model)


def _check_answers(job: FitJob) -> None:
    """Where no column answers."""
    answers, fitting = job.answers, job.fitting
    if answers is not None and not answers.exists():
        raise ValueError(f"There is no answer log {answers}. datc label starts one.")
    if answers is None and (log := default_log(job.file)).exists():
        from datc._support.wording import as_options

        note(f"To use the answers that datc label kept, add {as_options({'answers': log})}")
    if fitting.budget or fitting.question:
        option = "--budget" if fitting.budget else "--question"
        note(
            f"warning: {option} has no effect without --oracle-column. To be asked, use datc label."
        )
