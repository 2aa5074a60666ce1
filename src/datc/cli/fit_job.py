"""The steps from a file to a fit's results, which `datc cluster` and `datc label` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datc.cli.files import check_paths
from datc.cli.options import Fitting, Outputs, Reading
from datc.cli.startup import importing
from datc.cli.terminal import note

_EARLIER = "start_from"  # the log's note of --from, without which a resumed run would lose groups


def earlier_model(given: Path | None, log: Path | None) -> Path | None:
    """The model to go on from: that of `--from`, or else the one that the log went on from."""
    if given is not None or log is None or not log.is_file():
        return given
    with importing():
        from datc.answers.log import AnswerLog

    if (noted := AnswerLog(log).notes().get(_EARLIER)) is None:
        return None
    if not Path(noted).is_file():
        raise ValueError(
            f"The answers in {log} go on from the model {noted}, which is gone. Say where it is "
            "now, with --from MODEL."
        )
    note(f"Going on from {noted}, as {log} did.")
    return Path(noted)


@dataclass
class FitJob:
    """Making one checks its paths. Then `read`, fit or interview, and `write`."""

    file: Path
    reading: Reading
    redetect: bool
    fitting: Fitting
    earlier: Path | None
    log: Path | None
    outputs: Outputs
    save: Path | None

    def __post_init__(self) -> None:
        check_paths(
            {"the input": self.file, "--from": self.earlier},
            {"--answers": self.log, **self.outputs.by_option, "--save": self.save},
        )

    def read(self) -> None:
        with importing():
            import datc
            from datc.cli.inputs import Reader, check_for_fit

            self._start = self.earlier and datc.load(self.earlier)
        reader = Reader.of(self.reading, self.redetect, self.log, self._start, self.earlier)
        self.data = reader.read(self.file)
        check_for_fit(self.data, self.file, self.fitting.n_clusters, self.outputs)

    def model(self, **params: Any) -> Any:
        inherited = {"normalize": self._start.normalize} if self._start else {}
        with importing():
            return self.fitting.model(**inherited | params)

    def interview(self, **options: Any) -> Any:
        model = self.model(budget=None)

        from datc import AnswerLog, Interview

        interview = Interview(model, self.data, log=self.log, start_from=self._start, **options)
        if self.log and self.earlier:
            AnswerLog(self.log).put_note(_EARLIER, str(self.earlier.resolve()))
        return interview

    def write(self, fitted: Any) -> list[str]:
        """Returns lines that say where the results are, and where older ones went."""
        with importing():
            from datc.cli.results import write_results

        outputs = self.outputs
        moves = write_results(fitted, self.data, self.file, outputs, self.save)
        files = {
            "Labels": outputs.out,
            "Stretches": outputs.segments,
            "Model": self.save,
            "Report": outputs.report,
        }
        return [f"{what}: {path.resolve()}" for what, path in files.items() if path] + moves
