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

_EARLIER = "start_from"  # the log's note of --from, without which a resumed run would lose groups
_GIVEN = "given"  # its note of the other options without which it would give other labels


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

    def recall_earlier(self) -> None:
        """Where they are not given, take `--from`, `--known` and `--min-duration` from the log."""
        if (log := self.answers) is None or not log.is_file():
            return
        with importing():
            from datc.answers.log import AnswerLog

        notes = AnswerLog(log).notes()
        if not self.redetect:
            self._recall_given(notes.get(_GIVEN, {}))
        if self.earlier is not None or (noted := notes.get(_EARLIER)) is None:
            return
        if not Path(noted).is_file():
            raise ValueError(
                f"The answers in {log} go on from the model {noted}, which is gone. Say where it "
                "is now, with --from MODEL."
            )
        note(f"Going on from {noted}, as {log} did.")
        self.earlier = Path(noted)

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
        inherited = {"normalize": self._start.normalize} if self._start else {}
        if self._start and self.data.windows and self.data.windows.stride:
            inherited["min_duration"] = getattr(self._start, "min_duration", None)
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
        if log and self.earlier:
            AnswerLog(log).put_note(_EARLIER, str(self.earlier.resolve()))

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
