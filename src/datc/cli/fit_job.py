"""The steps from a file to a fit's results, which `datc cluster` and `datc label` share."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from datc.cli.files import check_paths, write_files
from datc.cli.options import (
    Answers,
    Earlier,
    File,
    Fitting,
    Known,
    Outputs,
    Reading,
    Redetect,
    Save,
)
from datc.cli.startup import importing
from datc.cli.terminal import note

_GIVEN = "given"  # the log's note of the options without which it would give other labels


@dataclass(kw_only=True)
class FitJob:
    """The options of both commands, and the steps: `check`, `read`, fit or interview, `write`."""

    file: File
    outputs: Outputs
    save: Save = None
    fitting: Fitting
    answers: Answers = None
    known: Known = None
    earlier: Earlier = None
    reading: Reading
    redetect: Redetect = False
    heritage = None  # what the log took in from an earlier model

    def recall_earlier(self) -> None:
        """Take `--known` and `--min-duration` from the log, and from one of format 2 `--from`."""
        if self.answers is None or not self.answers.is_file():
            return
        with importing():
            from datc.answers.log import AnswerLog
            from datc.interview import earlier_model

        log = AnswerLog(self.answers)
        if not self.redetect:
            self._recall_given(log.notes().get(_GIVEN, {}))
        self.heritage = log.heritage()
        if self.earlier is None and (found := earlier_model(log)):
            self.earlier = found[0]
            note(f"Going on from {self.earlier}, as {self.answers} did.")
        elif self.heritage and self.earlier and not self.earlier.exists():
            note(f"{self.earlier} is gone, but {self.answers} holds its groups and answers.")
            self.earlier = None
        elif self.earlier and not log.transactions():
            self.heritage = None  # nothing rests on it yet, so the given model takes its place

    def _recall_given(self, noted: dict[str, str]) -> None:
        recalled = {name: noted[name] for name in noted if name not in self._given()}
        if self.reading.at:  # windows around events have no shortest stretch
            recalled.pop("min_duration", None)
        if "min_duration" in recalled:
            self.fitting = replace(self.fitting, min_duration=recalled["min_duration"])
        if "known" in recalled:
            self.known = Path(recalled["known"])
            if not self.known.exists():
                raise ValueError(
                    f"The answers in {self.answers} go with the known stretches of {self.known}, "
                    "which is gone. Say where it is now, with --known FILE, or go on without it, "
                    "with --redetect."
                )
        if recalled:
            from datc._support.wording import as_options

            note(f"From {self.answers}: {as_options(recalled)}")

    def _given(self) -> dict[str, str]:
        given = {"known": self.known and self.known.resolve()}
        return {
            name: str(value)
            for name, value in (given | {"min_duration": self.fitting.min_duration}).items()
            if value is not None
        }

    def check(self) -> None:
        check_paths(
            {"the input": self.file, "--from": self.earlier, "--known": self.known},
            {"--answers": self.answers, **self.outputs.by_option, "--save": self.save},
        )

    def read(self) -> None:
        with importing():
            import datc
            from datc.cli.inputs import Reader, check_for_fit
            from datc.cli.known import read_known

            self._start = self.earlier and datc.load(self.earlier)
        reader = Reader(self.reading, self.redetect, self._start, self.earlier, self.answers)
        self.data = reader.read(self.file)
        check_for_fit(self.data, self.file, self.fitting.n_clusters, self.outputs)
        self.known_labels = self.known and read_known(self.known, self.file, self.data)

    def model(self, **params: Any) -> Any:
        earlier = (
            self.heritage.options if self.heritage else vars(self._start) if self._start else {}
        )
        is_strided = self.data.windows and self.data.windows.stride
        names = ["normalize", "min_duration"] if is_strided else ["normalize"]
        inherited = {name: earlier[name] for name in names if name in earlier}
        with importing():
            return self.fitting.model(**inherited | params)

    def interview(self, params: dict[str, Any] | None = None, **options: Any) -> Any:
        """`params` are further ones of the model, and `options` those of the interview."""
        model, log = self.model(budget=None, **params or {}), self.answers

        from datc import Interview

        options |= {"known_labels": self.known_labels, "start_from": self._start}
        interview = Interview(model, self.data, log=log, **options)
        self.note_options()
        return interview

    def note_options(self) -> None:
        """For `recall_earlier`, once the log has been opened."""
        from datc import AnswerLog

        if log := self.answers:
            AnswerLog(log).put_note(_GIVEN, self._given())

    def write(self, fitted: Any) -> list[str]:
        """Returns lines that say where the results are, and where older ones went."""
        with importing():
            from datc.cli.results import say_fitted, write_report_of
            from datc.cli.tables import open_tables
            from datc.plots.grouping import Grouping

        outputs, grouping = self.outputs, Grouping(fitted, self.data, fitted_here=True)
        say_fitted(grouping)
        with open_tables(outputs) as tables:
            tables.add(grouping, self.file)
            labels, *others = tables.files()
            moves = write_files(  # the most valuable first
                labels,
                (self.save, fitted.save),
                *others,
                (outputs.report, partial(write_report_of, self.file, grouping)),
            )
        files = {
            "Labels": outputs.out,
            "Stretches": outputs.segments,
            "Steps": outputs.steps,
            "Model": self.save,
            "Report": outputs.report,
        }
        return [f"{what}: {path.resolve()}" for what, path in files.items() if path] + moves
