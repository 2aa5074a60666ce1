"""What a command says of its result, from a `Tally` of the series, and its report."""

from collections import Counter
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from datc._support.looks import cluster_title
from datc._support.wording import counted, estimate, how_checked, interval
from datc.assessment import count_off, describe_unfamiliar
from datc.cli.startup import importing
from datc.cli.terminal import say
from datc.plots.grouping import Grouping

_LISTED_CLUSTERS = 12
_FALSE_ALARMS = 0.02  # at most this share of series of known kinds is taken for unfamiliar
_WITHOUT_CLUSTER = {
    "no values": "for want of values",
    "too few values": "for want of values",
    "excluded": "as excluded",
    "unlike any group": "as unlike any group",
}


@dataclass
class Tally:
    """Counts of series, which add up over the pieces of a file and over files."""

    sizes: Counter[int] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    off: Counter[str] = field(default_factory=Counter)
    n_judged: int = 0
    n_unfamiliar: int = 0

    @classmethod
    def of(cls, grouping: Grouping) -> "Tally":
        return cls(
            Counter(dict(enumerate(grouping.sizes.tolist()))),
            Counter(_WITHOUT_CLUSTER[reason] for reason in grouping.reasons[grouping.labels < 0]),
            Counter(count_off(grouping.off)),
            int((grouping.nearest >= 0).sum()),
            int(grouping.unfamiliar.sum()),
        )

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    @property
    def has_many_unfamiliar(self) -> bool:
        """Whether there are more than false alarms would account for."""
        expected = _FALSE_ALARMS * self.n_judged
        return self.n_unfamiliar > expected + 2 * expected**0.5


def say_fitted(grouping: Grouping) -> None:
    model, tally = grouping.model, Tally.of(grouping)
    _say_sizes(model, tally, model.cluster_accuracy_)
    if tally.n_unfamiliar:
        say(f"Odd within their cluster: {tally.n_unfamiliar:,} series, marked as unfamiliar.")
    if model.accuracy_interval_:
        accuracy = _describe_accuracy(model.estimated_accuracy_, *model.accuracy_interval_)
        checked = how_checked(model.n_checks_, model.n_unsure_checks_)
        say(f"Estimated accuracy: {accuracy}; {checked}.")


def say_predicted(model: Any, tally: Tally) -> None:
    _say_sizes(model, tally)
    if tally.has_many_unfamiliar:
        say(str(describe_unfamiliar(tally.n_unfamiliar, tally.n_judged, tally.off)))
        if tally.off["scale"] > tally.n_judged / 2:
            say("Check that the file has the units that the model's had.")


def _describe_accuracy(likeliest: float, low: float, high: float) -> str:
    return f"{estimate(likeliest)}, likely {interval(low, high)}"


def _say_sizes(model: Any, tally: Tally, accuracies: Any = None) -> None:
    names = getattr(model, "cluster_names_", None)
    clusters = sorted(+tally.sizes)
    heading = f"{tally.sizes.total():,} series in {counted(len(clusters), 'cluster')}"
    say(f"{heading if clusters else 'No series is in a cluster'}:")
    for cluster in clusters[:_LISTED_CLUSTERS]:
        accuracy = f"; accuracy {_describe_accuracy(*accuracies[cluster])}" if accuracies else ""
        title = cluster_title(cluster, names and names[cluster])
        say(f"  {title}: {tally.sizes[cluster]:,} series{accuracy}")
    if len(clusters) > _LISTED_CLUSTERS:
        say(f"  and {len(clusters) - _LISTED_CLUSTERS} more")
    for reason, count in tally.left_out.items():
        say(f"  No cluster, {reason}: {count:,} series")


def write_report_of(file: Path, grouping: Grouping, path: Path, **more: Any) -> None:
    with importing():
        from datc.plots import write_report

    write_report(path, grouping, title=file.resolve().name, **more)
