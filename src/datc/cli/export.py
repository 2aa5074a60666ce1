"""`datc export`: write a saved model as ONNX."""

from pathlib import Path
from typing import Annotated

import typer

from datc.cli.files import check_paths, write_files
from datc.cli.startup import importing
from datc.cli.terminal import note, say


def export(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A model from datc label or --save.")
    ],
    out: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="By default the model's name, with the suffix .onnx."),
    ] = None,
) -> None:
    """Write a saved model as an ONNX file, which runs without datc and without Python.

    The file takes raw series of shape (series, channels, steps), in the units of the fitted file.
    It gives label, probabilities, score and unfamiliar.

    \b
    Examples:
      datc export labels-model.datc
      datc export labels-model.datc meters.onnx
    """
    out = out or model.with_suffix(".onnx")
    check_paths({"the model": model}, {"FILE": out})
    if out.suffix.lower() != ".onnx":
        raise ValueError(f"{out} is not the name of an ONNX file. End it with .onnx.")
    with importing():
        from datc import load
        from datc._support.wording import counted, listed

        fitted = load(model)
    about = fitted.to_torch().metadata
    note("Exporting, which can take a minute.")
    write_files((out, fitted.export_onnx))
    channels = f"the channels {listed(about['channels'])}" if about["channels"] else "its channels"
    say(f"It takes X with {channels}, and was fitted on {counted(about['length'], 'step')}.")
    if about["left_out"]:
        say(f"It leaves out {listed(about['left_out'])}.")
