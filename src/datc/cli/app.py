"""The commands, and how a failure of any of them reaches the user."""

import os
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

import datc
from datc.cli.benchmark import BenchmarkCommand, benchmark
from datc.cli.cluster import cluster
from datc.cli.demo import demo
from datc.cli.export import export
from datc.cli.label import label
from datc.cli.options import Command, flatten_groups
from datc.cli.predict import predict
from datc.cli.terminal import describe_error, note, say, show_warning

_INTERRUPTED = 130  # what a shell reports after Ctrl-C

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


for _command in (demo, cluster, label, predict, export):
    app.command(cls=Command)(flatten_groups(_command))
app.command(cls=BenchmarkCommand)(flatten_groups(benchmark))


@app.callback(invoke_without_command=True)
def _overview(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """Group time series and long recordings the way you mean, from a few answers.

    datc asks which group a few series are in, labels the rest, and measures how accurate that is.
    The saved model then labels new data. For a command's options, run datc COMMAND --help.

    \b
    Examples:
      datc demo
      datc cluster meters.csv --report report.html
      datc label meters.csv --window 1D --save model.datc
      datc predict model.datc more-meters.csv
    """
    if version:
        say(f"datc {datc.__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, by default that of `sys.argv`, and return its exit status.

    Examples
    --------
    >>> main(["--version"])  # doctest: +ELLIPSIS
    datc ...
    0
    """
    try:
        with warnings.catch_warnings():
            warnings.showwarning = show_warning
            status = app(arguments, prog_name="datc", standalone_mode=False) or 0
    except (KeyboardInterrupt, typer.Abort):
        status = _INTERRUPTED
    except Exception as error:
        if os.environ.get("DATC_TRACEBACK"):
            raise
        note(f"error: {describe_error(error)}")
        return getattr(error, "exit_code", 1)
    if status == _INTERRUPTED:
        note("Interrupted.")
    return status
