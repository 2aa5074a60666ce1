"""`datc predict`: label new series with a saved model."""

from pathlib import Path
from typing import Annotated

import typer

from datc.cli.options import DEFAULT_OUT, Device, File, Out, Reading, Report
from datc.cli.paths import check_paths


def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file written by --save.")],
    file: File,
    *,
    out: Out = DEFAULT_OUT,
    report: Report = None,
    device: Device = "auto",
    reading: Reading,
) -> None:
    """Put the series of a file into the clusters of a saved model.

    \b
    Examples:
      datc predict model.datc more-meters.csv
      datc predict model.datc march.csv --window 1D --out march-labels.csv
    """
    check_paths({"the model": model, "the input": file}, {"--out": out, "--report": report})

    from datc import load
    from datc.cli.inputs import read_input
    from datc.cli.matching import match_model
    from datc.cli.results import write_results

    fitted = load(model).set_params(device=device, verbose="auto")
    source = match_model(read_input(file, reading), fitted)
    write_results(fitted, source, out, report=report, fitted_here=False)
