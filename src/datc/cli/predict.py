"""`datc predict`: label new series with a saved model."""

from pathlib import Path
from typing import Annotated

import typer

from datc.cli.files import check_paths
from datc.cli.options import FORMATS, Device, Jobs, Outputs, Reading, Redetect, Scheduler
from datc.cli.startup import importing
from datc.cli.terminal import note, say


def predict(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A model from datc label or --save.")
    ],
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help=FORMATS)],
    *,
    outputs: Outputs,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    device: Device = "auto",
    reading: Reading,
    redetect: Redetect = False,
) -> None:
    """Label the series of new files with a saved model.

    Each file is read and cut into windows in the same way as the file that the model was fitted
    on. A series that is unlike any of the model's groups gets no group.

    \b
    Examples:
      datc predict model.datc more-meters.csv
      datc predict model.datc march.csv april.csv --out spring.csv --jobs 4
      datc predict model.datc walk.csv --segments stretches.csv
    """
    files = list(dict.fromkeys(files))
    if outputs.report and len(files) > 1:
        raise ValueError("A report is about one file. Give one, or leave out --report.")
    inputs = {f"the input {file}": file for file in files}
    check_paths({"the model": model, **inputs}, outputs.by_option)

    with importing():
        from datc import load
        from datc._support.wording import as_options, as_word
        from datc.cli.inputs import Reader
        from datc.cli.prediction import Prediction
        from datc.cli.tables import open_tables

        fitted = load(model).set_params(device=device, verbose=False)
    if reason := fitted.why_no_familiarity():
        note(f"warning: {reason}")
    reader = Reader(reading, redetect, fitted, model)
    with open_tables(outputs) as tables:
        prediction = Prediction(fitted, model.name, files, reader, outputs, tables)
        prediction.label(jobs, scheduler)
        prediction.write()
    if strange := prediction.strangest_file():
        options = {"from": model, **reading.given} | ({"redetect": True} if redetect else {})
        say("To give them groups, going on from this model's answers and names:")
        say(f"  datc label {as_word(strange)} {as_options(options)}")
    if failed := prediction.failed:
        raise ValueError(f"{len(failed):,} of {len(files):,} files are not in {outputs.out}.")
