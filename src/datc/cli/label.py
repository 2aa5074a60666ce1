"""`datc label`: a person answers, in the browser or in the terminal."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from datc.cli.options import Answers, File, Fitting, Outputs, Reading, Redetect, Save
from datc.cli.paths import check_paths, default_log
from datc.cli.startup import importing
from datc.cli.terminal import describe_error, note


def _asking(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Asking", **more)


Terminal = Annotated[bool, _asking("Ask in the terminal, not in a browser.", "--terminal")]
Port = Annotated[
    int | None,
    _asking("The page's port on 127.0.0.1; by default a free one.", metavar="P", min=0, max=65535),
]
NoBrowser = Annotated[bool, _asking("Only print the page's address.", "--no-browser")]
Earlier = Annotated[
    Path | None,
    _asking(
        "Go on from this model's groups and names, with the series that are unlike them first.",
        "--from",
        metavar="MODEL",
    ),
]


def label(
    file: File,
    *,
    terminal: Terminal = False,
    port: Port = None,
    no_browser: NoBrowser = False,
    earlier: Earlier = None,
    outputs: Outputs,
    save: Save = None,
    fitting: Fitting,
    answers: Answers = None,
    reading: Reading,
    redetect: Redetect = False,
) -> None:
    """Say which group a few series are in, and correct the groups until they are right.

    Each answer is saved at once, by default for meters.csv in meters.answers.db, and the same
    command resumes. Finish writes the labels and, by default named after them, the model and the
    report: labels.csv, labels-model.datc and labels-report.html.

    \b
    Examples:
      datc label meters.csv --window 1D
      datc label 200.hea --at peaks --segments beats.csv
      datc label april.csv --from labels-model.datc
      datc label meters.csv --terminal --question pair
    """
    if terminal and port is not None:
        raise ValueError("--terminal starts no page, so leave out --port.")
    out, answers = outputs.out, answers or default_log(file)
    outputs = replace(outputs, report=outputs.report or out.parent / f"{out.stem}-report.html")
    save = save or _default_model(file, out, earlier)
    check_paths(
        {"the input": file, "--from": earlier},
        {"--answers": answers, **outputs.by_option, "--save": save},
    )
    job = _Job(file, reading, redetect, fitting, earlier, answers, outputs, save)
    try:
        if terminal:
            _ask_in_terminal(job)
        else:
            _ask_in_page(job, port or 0, open_browser=not no_browser)
    except KeyboardInterrupt:
        if answers.exists():
            note(f"Your answers are in {answers}. Run the same command to go on.")
        raise


def _default_model(file: Path, out: Path, earlier: Path | None) -> Path:
    """Never the model to go on from, which the same command needs again to resume."""
    if earlier is None:
        return out.parent / f"{out.stem}-model.datc"
    name = f"{file.resolve().stem}-model"
    return out.parent / (f"{name}-2.datc" if earlier.stem == name else f"{name}.datc")


@dataclass
class _Job:
    """The steps from the file to the results, which both front ends take in this order."""

    file: Path
    reading: Reading
    redetect: bool
    fitting: Fitting
    earlier: Path | None
    answers: Path
    outputs: Outputs
    save: Path

    def read(self) -> None:
        with importing():
            import datc
            from datc.cli.inputs import Reader, check_for_fit

            self._start = self.earlier and datc.load(self.earlier)
        reader = Reader.of(self.reading, self.redetect, self.answers, self._start, self.earlier)
        self._data = reader.read(self.file)
        check_for_fit(self._data, self.file, self.fitting.n_clusters, self.outputs)

    def open_desk(self, deliver: Callable[[Any], list[str]] | None, on_progress: Any = None) -> Any:
        with importing():
            from datc import Interview
            from datc.data.wording import counted
            from datc.labelling.interview_desk import InterviewDesk

        inherited = {"normalize": self._start.normalize} if self._start else {}
        self.interview = Interview(
            self.fitting.model(budget=None, **inherited),
            self._data,
            log=self.answers,
            start_from=self._start,
            who="person",
            on_progress=on_progress,
        )
        if n_answers := self.interview.n_queries:
            note(f"Resuming from {counted(n_answers, 'answer')} in {self.answers}.")
        else:
            note(f"Each answer is saved in {self.answers}.")
        return InterviewDesk(self.interview, deliver, title=self.file.resolve().name)

    def deliver(
        self, fitted: Any, announce: Callable[[str], None] = lambda phase: None
    ) -> list[str]:
        from datc.cli.results import write_results

        announce("Writing the labels, the model and the report")
        outputs = self.outputs
        try:
            moves = write_results(fitted, self._data, self.file, outputs, self.save)
        except OSError as error:
            raise OSError(
                f"{describe_error(error)} Your answers are safe in {self.answers}."
            ) from error
        files = {
            "Labels": outputs.out,
            "Stretches": outputs.segments,
            "Model": self.save,
            "Report": outputs.report,
        }
        return [f"{what}: {path.resolve()}" for what, path in files.items() if path] + moves


def _ask_in_page(job: _Job, port: int, open_browser: bool) -> None:
    with importing():
        from datc.labelling.page.server import Page

    with Page(port) as page:
        page.report(f"Reading {job.file.name}")
        note(page.invitation)
        job.read()
        if open_browser:  # not before, or a file that cannot be read would leave a dead tab
            page.open_browser()
        page.report("Loading the model")
        desk = job.open_desk(lambda fitted: job.deliver(fitted, page.report), page.report)
        note(page.invitation)  # again, as the notes above may have buried it
        page.serve(desk)


def _ask_in_terminal(job: _Job) -> None:
    from datc.labelling.terminal.console import check_terminal, serve_in_terminal

    check_terminal()
    job.read()
    # The results are written once the screen is given back, so that what is said stays on it.
    serve_in_terminal(job.open_desk(deliver=None))
    job.deliver(job.interview.finish())
