"""Write what a fitted model says about a file: labels, the model itself and the report."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from datc.cli.inputs import Input
from datc.cli.matching import remember_channels
from datc.cli.terminal import say
from datc.data.output import replacing, spreadsheet_text
from datc.plots.grouping import Grouping
from datc.readers.result import counted

_LISTED_CLUSTERS = 12


def write_results(
    model: Any,
    source: Input,
    out: Path,
    save: Path | None = None,
    report: Path | None = None,
    *,
    fitted_here: bool = True,
) -> None:
    """Write the files that were asked for, the most valuable first, and say what is in them.

    `fitted_here` says that the model was fitted on `source.series`, so that its `labels_` apply.
    """
    if save is not None:
        remember_channels(model, source)
        model.save(save)
    grouping = Grouping(model, source.series, fitted_here=fitted_here)
    _write_labels(out, source, grouping)
    _summarise(source, grouping)
    say(f"Wrote {out}" + (f" and {save}." if save else "."))
    if report is not None:
        from datc.plots import write_report

        write_report(report, grouping, title=source.path.resolve().name)
        say(f"Wrote {report}.")


def _write_labels(path: Path, source: Input, grouping: Grouping) -> None:
    def for_every_row(values: np.ndarray) -> list[Any]:
        cells = np.full(len(source.usable), None)
        cells[source.usable] = values
        return cells.tolist()

    ids = [spreadsheet_text(name) for name in source.all_ids.tolist()]
    names = [spreadsheet_text(name or "") for name in grouping.names]
    columns: dict[str, Iterable[Any]] = {
        "id": ids,
        "cluster": for_every_row(grouping.labels),
        "confidence": for_every_row(grouping.confidence.astype(float).round(4)),
    }
    if any(names):
        columns["name"] = for_every_row(np.array(names, dtype=object)[grouping.labels])
    if not source.usable.all():
        columns["reason"] = (None if usable else "no values" for usable in source.usable)
    text = "".join(ids + names)
    # Excel needs the mark to see UTF-8, and in many countries it ends a bare cell at a semicolon.
    encoding = "utf-8" if text.isascii() else "utf-8-sig"
    quoted = ";" in text or "\t" in text
    with replacing(path) as scratch, scratch.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerow(columns)
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC if quoted else csv.QUOTE_MINIMAL)
        writer.writerows(zip(*columns.values(), strict=True))


def _summarise(source: Input, grouping: Grouping) -> None:
    clusters = grouping.clusters
    say(f"{len(grouping.labels):,} series in {counted(len(clusters), 'cluster')}:")
    for cluster in clusters[:_LISTED_CLUSTERS]:
        say(f"  {grouping.title(cluster)}: {grouping.sizes[cluster]:,} series")
    if len(clusters) > _LISTED_CLUSTERS:
        say(f"  and {len(clusters) - _LISTED_CLUSTERS} more")
    if n_empty := np.count_nonzero(~source.usable):
        say(f"  no cluster, for want of values: {n_empty:,} series")
