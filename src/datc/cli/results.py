"""Write what a fitted model says about a file: labels, the model itself and the report."""

from pathlib import Path
from typing import Any

from datc.cli.inputs import Input
from datc.cli.label_table import write_labels
from datc.cli.matching import remember_channels
from datc.cli.terminal import say
from datc.data.wording import counted
from datc.plots.grouping import Grouping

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
    write_labels(out, source.everything, grouping)
    _summarise(source, grouping)
    say(f"Wrote {out}" + (f" and {save}." if save else "."))
    if report is not None:
        from datc.plots import write_report

        write_report(report, grouping, title=source.path.resolve().name)
        say(f"Wrote {report}.")


def _summarise(source: Input, grouping: Grouping) -> None:
    clusters = grouping.clusters
    say(f"{len(grouping.labels):,} series in {counted(len(clusters), 'cluster')}:")
    for cluster in clusters[:_LISTED_CLUSTERS]:
        say(f"  {grouping.title(cluster)}: {grouping.sizes[cluster]:,} series")
    if len(clusters) > _LISTED_CLUSTERS:
        say(f"  and {len(clusters) - _LISTED_CLUSTERS} more")
    if n_left := len(source.everything.ids) - len(grouping.labels):
        say(f"  No cluster, for want of values: {n_left:,} series")
