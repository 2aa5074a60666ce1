"""The options that the commands share, each declared once.

A command takes a whole group by naming its dataclass as the type of one parameter, and so may
another group. `flatten_groups` spells them out for typer, and `Command` lists them in the help.
"""

import inspect
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass, is_dataclass
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperArgument, TyperCommand, TyperOption

FORMATS = (
    "CSV or other text, Excel, Parquet, JSON, NumPy, MATLAB, HDF5, NetCDF, TDMS, WAV, WFDB, EDF, "
    ".ts, .arff, or a folder."
)
ANNOTATION_SUFFIXES = (".edf", ".atr", ".ann", ".qrs")
VIEWER_SUFFIXES = (*ANNOTATION_SUFFIXES, ".json")
_NOT_CSV = (".xlsx", ".xls", ".ods", ".parquet", ".json", ".html", ".npy", ".npz", ".tsv", ".gz")


def _clusters(text: str) -> int | str:
    if text.lower() == "auto":
        return "auto"
    if text.isdecimal() and int(text) > 0:
        return int(text)
    raise typer.BadParameter(f"{text!r} is neither a whole number from 1 nor auto.")


def _budget(given: str | float) -> float:
    text = str(given)  # a command's default comes through here too
    if text.isdecimal():
        return int(text)
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = 0
    if 0 < share <= 1:
        return share
    raise typer.BadParameter(
        f"{text!r} is neither a number of answers, such as 30, nor a share of the series, "
        "such as 0.1 or 10%."
    )


def _csv_path(path: Path | None) -> Path | None:
    if path and path.suffix.lower() in (*_NOT_CSV, *VIEWER_SUFFIXES, ".bdf", ".hea"):
        raise typer.BadParameter(f"The table is written as CSV, so name it {path.stem}.csv.")
    return path


def _segments_path(path: Path | None) -> Path | None:
    return path if path and path.suffix.lower() in VIEWER_SUFFIXES else _csv_path(path)


def in_panel(panel: str, metavar: str | None, text: str, *names: str, **more: Any) -> Any:
    """An option that the help lists under this heading."""
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel, **more)


_writing = partial(in_panel, "Writing", "FILE")
_fitting = partial(in_panel, "Clustering")
_reading = partial(in_panel, "Reading the file (detected unless given)")
_cutting = partial(in_panel, "Cutting recordings")

File = Annotated[Path, typer.Argument(metavar="FILE", help=FORMATS)]
Save = Annotated[Path | None, _writing("Save the model, for datc predict.")]
Report = Annotated[Path | None, _writing("Write an HTML report with plots of the groups.")]
Answers = Annotated[
    Path | None, _fitting("LOG", "The answer log: the file in which datc label saves your answers.")
]
Earlier = Annotated[
    Path | None,
    _fitting(
        "MODEL",
        "Start from this model's groups, names and answers. Series that it finds unfamiliar "
        "are asked about first.",
        "--from",
    ),
]
Known = Annotated[
    Path | None,
    _fitting(
        "FILE",
        "Stretches that you have already labelled, as a table or an annotation file. To use "
        "the input file's own labels, name that file.",
    ),
]
Budget = Annotated[
    float | None,
    _fitting(
        "B",
        "The most questions to ask: a number, or a share of the series, such as 10%.",
        parser=_budget,
    ),
]
Seed = Annotated[
    int,
    _fitting("S", "The random seed. The same seed gives the same result.", min=0, max=2**32 - 1),
]
Device = Annotated[str, _fitting("D", "Where to compute: auto, cpu, cuda or cuda:N.")]
Jobs = Annotated[int, in_panel("Running", "N", "The number of worker processes; -1 for all cores.")]
Scheduler = Annotated[
    str | None, in_panel("Running", "ADDRESS", "Run on the Dask cluster with this address.")
]
Question = Annotated[
    Literal["group", "pair"] | None,
    _fitting("KIND", 'Ask "which group is this?" (group) or "do these two go together?" (pair).'),
]
Redetect = Annotated[
    bool, _reading(None, "Ignore the reading options stored in the model or the log.", "--redetect")
]


@dataclass(frozen=True)
class Outputs:
    """Where the results go. An older file there is kept under another name."""

    out: Annotated[
        Path, _writing("Write each series' group and confidence here, as CSV.", callback=_csv_path)
    ] = Path("labels.csv")
    segments: Annotated[
        Path | None,
        _writing(
            "Write a recording's labelled stretches of time, or its events, as .csv, .edf, .ann "
            "(WFDB) or .json (Label Studio).",
            callback=_segments_path,
        ),
    ] = None
    steps: Annotated[
        Path | None,
        _writing(
            "Write the time and group of each reading of a recording, as CSV.", callback=_csv_path
        ),
    ] = None
    report: Report = None

    @property
    def by_option(self) -> dict[str, Path | None]:
        return {f"--{name}": path for name, path in vars(self).items()}


@dataclass(frozen=True)
class Fitting:
    """The settings of the model."""

    n_clusters: Annotated[
        Any,
        _fitting(
            "N", "The number of groups, or auto to find it.", "--clusters", "-k", parser=_clusters
        ),
    ] = "auto"
    budget: Budget = None
    question: Question = None
    normalize: Annotated[
        bool | None,
        _fitting(
            None,
            "Z-normalise each series (the default). Level and scale then count only if your "
            "answers depend on them.",
        ),
    ] = None
    min_duration: Annotated[
        str | None,
        _fitting("SPAN", "With --window: the shortest stretch, in steps or as a duration like 5s."),
    ] = None
    seed: Seed = 0
    device: Device = "auto"

    def model(self, **params: Any) -> Any:
        """The estimator. `params` are the command's own, such as its default budget."""
        from datc import DeepActiveTimeSeriesClustering

        given: dict[str, Any] = {
            "budget": self.budget,
            "question": self.question,
            "normalize": self.normalize,
        }
        given["min_duration"] = self.min_duration
        params |= {name: value for name, value in given.items() if value is not None}
        return DeepActiveTimeSeriesClustering(
            self.n_clusters, random_state=self.seed, device=self.device, **params
        )


@dataclass(frozen=True)
class Reading:
    """The options of `read_series`, as typed."""

    window: Annotated[
        str | None,
        _cutting(
            "SPAN",
            "Cut into windows of this length: steps, or a duration like 2s, 6h, 1D, 1W or 1M. "
            "Around events, the lengths before and after, such as 90,162.",
        ),
    ] = None
    stride: Annotated[
        str | None,
        _cutting("SPAN", "Start a new window this often. By default, windows do not overlap."),
    ] = None
    at: Annotated[
        str | None,
        _cutting(
            "EVENTS",
            "Cut a window around each event (peaks or annotations), or cut out each run of a "
            "machine (cycles).",
        ),
    ] = None
    rate: Annotated[
        float | None, _cutting("HZ", "The sampling rate, if the file has no times.")
    ] = None
    min_coverage: Annotated[
        float | None,
        _cutting(
            "SHARE",
            "Skip a window that has fewer values than this share of the fullest window; by "
            "default 0.5.",
        ),
    ] = None
    layout: Annotated[
        str | None,
        _reading(
            "KIND",
            "rows (one series in each row), columns (one in each column) or long (one reading "
            "in each row).",
        ),
    ] = None
    id_column: Annotated[
        str | None,
        _reading(
            "NAME",
            "The column of series ids. Give any column by name or position, and several as a,b.",
        ),
    ] = None
    time_column: Annotated[str | None, _reading("NAME", "The column of times.")] = None
    value_columns: Annotated[str | None, _reading("NAMES", "The columns of values.")] = None
    label_column: Annotated[
        str | None, _reading("NAME", "The column of true labels, which is not used as values.")
    ] = None
    source_column: Annotated[
        str | None, _reading("NAME", "The column with each series' subject, machine or meter.")
    ] = None
    missing: Annotated[
        str | None,
        _reading(
            "TEXT",
            "Further codes for a missing value, such as -1,off. With none, even codes such as "
            "-9999 are kept as values.",
        ),
    ] = None
    step: Annotated[
        str | None,
        _reading("SPAN", "The sampling interval, such as 15min. Readings within one are averaged."),
    ] = None
    align: Annotated[
        str | None,
        _reading(
            "HOW",
            "Line the series up by time (one shared time axis), start (each from its own start) "
            "or order (ignore the spacing of the readings).",
        ),
    ] = None
    repeats: Annotated[
        str | None, _reading("mean", "Average readings with the same id and time.")
    ] = None
    day_first: Annotated[bool | None, _reading(None, "Whether 01/02/2024 is in February.")] = None
    timezone: Annotated[
        str | None, _reading("ZONE", "The time zone in which to cut days, such as Europe/Paris.")
    ] = None
    sheet: Annotated[
        str | None, _reading("NAME", "The sheet of a workbook, by name or position.")
    ] = None
    header: Annotated[bool | None, _reading(None, "Whether the first row names the columns.")] = (
        None
    )
    skip_rows: Annotated[int | None, _reading("N", "The number of rows above the table.")] = None
    separator: Annotated[
        str | None, _reading("CHAR", "The column separator: a character, or the word tab or space.")
    ] = None
    decimal: Annotated[str | None, _reading("CHAR", "The decimal mark: . or ,")] = None
    encoding: Annotated[
        str | None, _reading("NAME", "The text encoding, such as utf-8 or cp1252.")
    ] = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


def flatten_groups(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command as typer needs it, with the fields of each group as options of its own."""
    own = inspect.signature(command, eval_str=True).parameters
    groups = {
        name: flatten_groups(parameter.annotation)
        for name, parameter in own.items()
        if is_dataclass(parameter.annotation) and isinstance(parameter.annotation, type)
    }
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command, updated=())
    def flat(**given: Any) -> Any:
        for name, group in groups.items():
            given[name] = group(**{field: given.pop(field) for field in fields[name]})
        return command(**given)

    parameters = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name in own
        for parameter in (fields[name].values() if name in groups else [own[name]])
    ]
    flat.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flat


class Command(TyperCommand):
    """Lists each option under its `rich_help_panel`. Rich's tables take twice as long and crowd."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (one for one in self.get_params(ctx) if isinstance(one, TyperArgument))
        names = (f"{one.metavar}" if one.required else f"[{one.metavar}]" for one in arguments)
        return [*names, "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict(list)
        for parameter in sorted(self.get_params(ctx), key=lambda one: isinstance(one, TyperOption)):
            usual, record = "Options", parameter.get_help_record(ctx)
            if isinstance(parameter, TyperArgument):  # without the Python type that typer adds
                usual, record = "Arguments", (f"{parameter.metavar}", parameter.help or "")
            if record:
                sections[getattr(parameter, "rich_help_panel", None) or usual].append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=24)
