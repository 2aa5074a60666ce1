"""`datc label`: a person answers, in the browser or in the terminal."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from datc.cli.options import DEFAULT_OUT, Answers, File, Fitting, Out, Reading, Report, Save
from datc.cli.paths import check_paths
from datc.cli.terminal import note


def _asking(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Asking", **more)


Terminal = Annotated[bool, _asking("Ask in the terminal, not in a browser.", "--terminal")]
Port = Annotated[
    int | None,
    _asking("The page's port on 127.0.0.1; by default a free one.", metavar="P", min=0, max=65535),
]
NoBrowser = Annotated[bool, _asking("Only print the page's address.", "--no-browser")]


def label(
    file: File,
    *,
    terminal: Terminal = False,
    port: Port = None,
    no_browser: NoBrowser = False,
    out: Out = DEFAULT_OUT,
    save: Save = None,
    report: Report = None,
    fitting: Fitting,
    answers: Answers = None,
    reading: Reading,
) -> None:
    """Answer same-or-different questions until the groups look right.

    Each answer is saved at once, by default for meters.csv in meters.answers.db, and the same
    command resumes. Finish writes the labels and, by default named after them, the model and the
    report: labels.csv, labels-model.datc and labels-report.html.

    \b
    Examples:
      datc label meters.csv
      datc label meters.csv --window 1D -k 4 --save model.datc
      datc label meters.csv --terminal
    """
    if terminal and port is not None:
        raise ValueError("--terminal starts no page, so leave out --port.")
    answers = answers or Path(f"{file.resolve().stem}.answers.db")
    save = save or out.parent / f"{out.stem}-model.datc"
    report = report or out.parent / f"{out.stem}-report.html"
    check_paths(
        {"the input": file},
        {"--answers": answers, "--out": out, "--save": save, "--report": report},
    )
    job = _Job(file, reading, fitting, answers, out, save, report)
    try:
        if terminal:
            _ask_in_terminal(job)
        else:
            _ask_in_page(job, port or 0, open_browser=not no_browser)
    except KeyboardInterrupt:
        if answers.exists():
            note(f"Your answers are in {answers}. Run the same command to go on.")
        raise


@dataclass
class _Job:
    """The steps from the file to the results, which both front ends take in this order."""

    file: Path
    reading: Reading
    fitting: Fitting
    answers: Path
    out: Path
    save: Path
    report: Path

    def read(self) -> None:
        from datc.cli.inputs import check_enough_series, read_input

        self._source = read_input(self.file, self.reading)
        check_enough_series(self._source, self.fitting.n_clusters)

    def open_desk(self, deliver: Callable[[Any], list[str]] | None, on_progress: Any = None) -> Any:
        from datc import Interview
        from datc.data.wording import counted
        from datc.labelling.interview_desk import InterviewDesk

        series, model = self._source.series, self.fitting.model(budget=None)
        interview = Interview(model, series.X, series.ids, self.answers, on_progress=on_progress)
        self.interview = interview
        if interview.n_queries:
            note(f"Resuming from {counted(interview.n_queries, 'answer')} in {self.answers}.")
        else:
            note(f"Each answer is saved in {self.answers}.")
        title = self.file.resolve().name
        return InterviewDesk(
            interview, deliver, channels=series.channels, times=series.times, title=title
        )

    def deliver(
        self, fitted: Any, announce: Callable[[str], None] = lambda phase: None
    ) -> list[str]:
        from datc.cli.results import write_results

        announce("Writing the labels, the model and the report")
        write_results(fitted, self._source, self.out, self.save, self.report)
        files = {"Labels": self.out, "Model": self.save, "Report": self.report}
        return [f"{what}: {path.resolve()}" for what, path in files.items()]


def _ask_in_page(job: _Job, port: int, open_browser: bool) -> None:
    from datc.labelling.page.server import Page

    with Page(port) as page:
        page.report(f"Reading {job.file.name}")
        note(page.invitation)
        job.read()
        if open_browser:  # not before, or a file that cannot be read would leave a dead tab
            page.open_browser()
        page.report("Loading the model")
        page.serve(job.open_desk(lambda fitted: job.deliver(fitted, page.report), page.report))


def _ask_in_terminal(job: _Job) -> None:
    from datc.labelling.terminal.console import check_terminal, serve_in_terminal

    check_terminal()
    job.read()
    # The results are written once the screen is given back, so that what is said stays on it.
    serve_in_terminal(job.open_desk(deliver=None))
    job.deliver(job.interview.finish())
