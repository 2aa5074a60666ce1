"""`datc label`: a person answers, in the browser or in the terminal."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from datc._support.names import check_annotator
from datc._support.output import is_database
from datc.cli.files import default_log
from datc.cli.fit_job import FitJob
from datc.cli.options import in_panel
from datc.cli.startup import importing
from datc.cli.terminal import note

_asking = partial(in_panel, "Asking")

Terminal = Annotated[bool, _asking(None, "Ask in the terminal, not in a browser.", "--terminal")]
Port = Annotated[
    int | None,
    _asking("P", "The page's port on 127.0.0.1; by default a free one.", min=0, max=65535),
]
NoBrowser = Annotated[
    bool, _asking(None, "Print the page's address, but do not open a browser.", "--no-browser")
]
Checks = Annotated[
    int,
    _asking(
        "N", "After --budget questions, ask about N random series to measure the accuracy.", min=0
    ),
]
TargetAccuracy = Annotated[
    float | None,
    _asking("SHARE", "Go on until random checks show at least this accuracy, such as 0.95."),
]
Annotators = Annotated[
    list[str] | None,
    _asking(
        "NAME",
        "The name of who answers. Repeat it to give each person their own page.",
        "--annotator",
    ),
]
Copies = Annotated[
    list[Path] | None,
    _asking("LOG", "Add the answers from a colleague's answer log. It may be repeated.", "--merge"),
]
_MOST_PAGES = 12  # each has a model of its own


def label(
    *,
    terminal: Terminal = False,
    port: Port = None,
    no_browser: NoBrowser = False,
    checks: Checks = 0,
    target_accuracy: TargetAccuracy = None,
    annotators: Annotators = None,
    copies: Copies = None,
    job: FitJob,
) -> None:
    """Say which group a few series are in, and datc labels the rest.

    It opens a page in your browser, where you answer questions and correct the groups. Each answer
    is saved at once in an answer log: for meters.csv, in meters.answers.db. To resume, run the same
    command again. When you press Finish, it writes labels.csv, the model labels-model.datc and the
    report labels-report.html.

    \b
    Examples:
      datc label meters.csv --window 1D
      datc label 200.hea --at peaks --segments beats.csv
      datc label april.csv --from labels-model.datc
      datc label meters.csv --annotator day --annotator night
      datc label meters.csv --terminal --question pair
    """
    if terminal and port is not None:
        raise ValueError("--terminal starts no page, so leave out --port.")
    if checks and job.fitting.budget is None and target_accuracy is None:
        raise ValueError("--checks come after the questions, so give --budget too.")
    if target_accuracy is not None and not 0 < target_accuracy < 1:
        raise ValueError("--target-accuracy is a share above 0 and below 1, such as 0.95.")
    params = {"n_checks": checks, "target_accuracy": target_accuracy}
    names = _check_names(annotators or [], terminal)
    for copy in copies or ():
        if not is_database(copy):
            raise ValueError(
                f"--merge {copy} is not an answer log. Name a file such as x.answers.db."
            )
    job.answers = job.answers or default_log(job.file)
    job.recall_earlier()
    _recall_companions(job)
    outputs, out = job.outputs, job.outputs.out
    job.outputs = replace(outputs, report=outputs.report or out.parent / f"{out.stem}-report.html")
    job.save = job.save or _default_model(job, out)
    job.check()
    try:
        if terminal:
            _ask_in_terminal(job, params, names[0], copies or [])
        else:
            _ask_in_pages(job, params, names, copies or [], port or 0, open_browser=not no_browser)
    except KeyboardInterrupt:
        _note_answers(job.answers)
        raise


def _check_names(annotators: list[str], terminal: bool) -> list[str | None]:
    names = [check_annotator(one) for one in annotators]
    if len(set(names)) < len(names):
        raise ValueError("Each --annotator needs a name of their own.")
    if terminal and len(names) > 1:
        raise ValueError("--terminal asks one person. Let each run it with their own --annotator.")
    if len(names) > _MOST_PAGES:
        raise ValueError(f"One command serves up to {_MOST_PAGES} annotators. Start a second one.")
    return [*names] or [None]


def _recall_companions(job: FitJob) -> None:
    """The files that were written with these labels are written again, or they would disagree."""
    if job.answers is None or not job.answers.is_file():
        return
    with importing():
        from datc.answers.log import AnswerLog

    noted = AnswerLog(job.answers).notes().get(_companions_note(job), {})
    there = {name: Path(path) for name, path in noted.items() if Path(path).is_file()}
    segments, report = job.outputs.segments, job.outputs.report
    if segments is None and (segments := there.get("segments")):
        note(f"Finish also writes {segments} again.")
    job.outputs = replace(job.outputs, segments=segments, report=report or there.get("report"))
    if (model := there.get("save")) and not (job.earlier and model.samefile(job.earlier)):
        job.save = job.save or model


def _write(job: FitJob, fitted: Any) -> list[str]:
    from datc.answers.log import AnswerLog

    paths = {"segments": job.outputs.segments, "report": job.outputs.report, "save": job.save}
    noted = {name: str(path.resolve()) for name, path in paths.items() if path}
    if job.answers:
        with suppress(OSError):  # the results matter more
            AnswerLog(job.answers).put_note(_companions_note(job), noted)
    return job.write(fitted)


def _companions_note(job: FitJob) -> str:
    return f"written with {job.outputs.out.resolve()}"


def _default_model(job: FitJob, out: Path) -> Path:
    """A later month's is named after its file, so that the earlier model stays."""
    if job.earlier is None and job.heritage is None:
        return out.parent / f"{out.stem}-model.datc"
    name = f"{job.file.resolve().stem}-model"
    is_taken = job.earlier and job.earlier.stem == name
    return out.parent / (f"{name}-2.datc" if is_taken else f"{name}.datc")


def _begin(job: FitJob, interview: Any, copies: list[Path]) -> None:
    from datc._support.wording import counted

    for copy in copies:
        note(f"Took in {counted(interview.import_answers(copy), 'new answer')} from {copy}.")
    if interview.n_queries:
        note(f"Resuming from {counted(interview.n_queries, 'answer')} in {job.answers}.")
    else:
        note(f"Each answer is saved in {job.answers}.")


def _open_desk(job: FitJob, interview: Any, deliver: Callable[[Any], list[str]] | None) -> Any:
    with importing():
        from datc.labelling.interview_desk import InterviewDesk

    return InterviewDesk(interview, deliver, title=job.file.resolve().name)


def _ask_in_pages(
    job: FitJob,
    params: dict[str, Any],
    names: list[str | None],
    copies: list[Path],
    port: int,
    open_browser: bool,
) -> None:
    """Each Finish writes the results from all answers so far. The last one ends the command."""
    with importing():
        from datc.labelling.page import Page

    def deliver(page: Page, fitted: Any) -> list[str]:
        page.report("Writing the labels, the model and the report")
        return _write(job, fitted)

    def invite() -> None:
        for name, page in pages.items():
            note(f"For {name} alone: {page.address}" if len(pages) > 1 else page.invitation)

    def report(phase: str) -> None:
        for page in pages.values():
            page.report(phase)

    with ExitStack() as stack:
        pages = {
            name: stack.enter_context(Page(port and port + at)) for at, name in enumerate(names)
        }
        report(f"Reading {job.file.name}")
        invite()
        job.read()
        # Not before, or a file that cannot be read would leave a dead tab.
        if open_browser and len(pages) == 1:
            pages[names[0]].open_browser()
        report("Loading the model")
        desks: dict[Page, Any] = {}
        for name, page in pages.items():
            interview = job.interview(params, who="person", annotator=name, on_progress=page.report)
            if not desks:
                _begin(job, interview, copies)
            desks[page] = _open_desk(job, interview, partial(deliver, page))
        invite()  # again, as the notes above may have buried it
        Page.serve_all(desks)


def _ask_in_terminal(
    job: FitJob, params: dict[str, Any], name: str | None, copies: list[Path]
) -> None:
    with importing():
        from datc.labelling.terminal.console import check_terminal, serve_in_terminal

    check_terminal()
    job.read()
    interview = job.interview(params, who="person", annotator=name)
    _begin(job, interview, copies)
    # The results are written once the screen is given back, so that what is said stays on it.
    serve_in_terminal(_open_desk(job, interview, deliver=None))
    try:
        _write(job, interview.finish())
    except OSError:
        _note_answers(job.answers)
        raise


def _note_answers(log: Path | None) -> None:
    if log and log.exists():
        note(f"Your answers are in {log}. Run the same command to go on.")
