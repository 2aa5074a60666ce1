"""Write what a fit came to: the labels, the model itself, the stretches and the report."""

from functools import partial
from pathlib import Path
from typing import Any

from datc.cli.options import Outputs
from datc.cli.startup import importing
from datc.cli.summary import Tally, say_fitted
from datc.cli.tables import label_columns, open_tables, segment_columns
from datc.cli.writing import write_files
from datc.data.series import SeriesData
from datc.plots.grouping import Grouping


def write_results(
    model: Any, data: SeriesData, file: Path, outputs: Outputs, save: Path | None
) -> list[str]:
    """The most valuable first. Returns the lines that say where older files went."""
    grouping = Grouping(model, data, fitted_here=True)
    say_fitted(model, Tally.of(grouping))
    with open_tables(outputs.out) as (labels, segments):
        labels.add(label_columns(grouping))
        if outputs.segments:
            segments.add(segment_columns(grouping))
        return write_files(
            [
                (outputs.out, labels.write),
                (save, model.save),
                (outputs.segments, segments.write),
                (outputs.report, partial(write_report_of, file, grouping)),
            ]
        )


def write_report_of(file: Path, grouping: Grouping, path: Path, **more: Any) -> None:
    with importing():
        from datc.plots import write_report

    write_report(path, grouping, title=file.resolve().name, **more)
