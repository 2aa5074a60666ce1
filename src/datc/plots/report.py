"""One HTML page with every plot, which needs no other file and runs no script."""

import base64
import io
import os
import re
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import jinja2
import matplotlib.style
import numpy as np
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

import datc
from datc.data.output import printable, replacing
from datc.plots.clusters import plot_clusters
from datc.plots.doubtful import plot_doubtful
from datc.plots.embedding import plot_embedding
from datc.plots.grouping import Grouping
from datc.plots.history import plot_history
from datc.plots.lanes import MAX_CHANNELS, MAX_CLUSTERS
from datc.plots.panels import colour
from datc.plots.stretches import plot_heatmap
from datc.plots.timeline import MAX_RECORDINGS, plot_timeline
from datc.training.progress import Tracker

_LISTED = 20
_UNEQUAL_SCALES = 2
# Text is left to the browser, which has fonts for every script.
_SVG = {"svg.fonttype": "none", "svg.hashsalt": "datc", "svg.image_inline": True}
_VERTEX = re.compile(rb"([ML] -?\d+\.\d)\d* (-?\d+\.\d)\d* $", re.MULTILINE)


def write_report(
    path: str | os.PathLike, grouping: Grouping, *, title: str = "Time series"
) -> None:
    """Write the plots and tables of a clustering to one self-contained HTML page, atomically.

    Parameters
    ----------
    path : str or path-like
    grouping : Grouping
    title : str, default="Time series"

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from datc import DeepActiveTimeSeriesClustering
    >>> X = np.sin(np.outer([1, 1.02, 1.04, 3, 3.02, 3.04], np.linspace(0, 9, 40)))
    >>> model = DeepActiveTimeSeriesClustering(2, random_state=0).fit(X)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "report.html")
    ...     write_report(path, Grouping(model, X), title="Waves")
    ...     "<h1>Waves</h1>" in path.read_text("utf-8")
    True
    """
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("datc.plots", "."),
        autoescape=True,
        finalize=_as_text,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(count="{:,}".format, percent="{:.0%}".format)
    with replacing(path) as scratch:
        plots = _choose_plots(grouping)
        # Fitted first, as its progress bar and the next would draw over each other.
        heatmap = grouping.heatmap if "heatmap" in plots else None
        drawing = Tracker("auto")(plots.items(), "Drawing", len(plots))
        page = environment.get_template("report.html").render(
            title=title,
            version=datc.__version__,
            grouping=grouping,
            heatmap=heatmap,
            pictures={name: _picture(plot, grouping) for name, plot in drawing},
            colour=colour,
            confidence=np.bincount(grouping.labels, grouping.confidence),
            interviewed=grouping.fitted_here and getattr(grouping.model, "n_queries_", 0) > 0,
            listed=_LISTED,
            max_clusters=MAX_CLUSTERS,
            max_channels=MAX_CHANNELS,
            max_recordings=MAX_RECORDINGS,
        )
        scratch.write_text(page, encoding="utf-8")


def _choose_plots(grouping: Grouping) -> dict[str, Callable[..., Any]]:
    by_shape = _scales_differ(grouping)
    plots: dict[str, Callable[..., Any]] = {"clusters": plot_clusters}
    if by_shape:
        plots["shapes"] = partial(plot_clusters, normalize=True)
    if grouping.data and grouping.data.windows:
        plots["timeline"] = plot_timeline
    plots["embedding"] = plot_embedding
    if len(grouping.clusters) > 1:
        plots["heatmap"] = partial(plot_heatmap, normalize=by_shape)
        plots["doubtful"] = partial(plot_doubtful, normalize=by_shape)
    if grouping.fitted_here and getattr(grouping.model, "history_", None):
        plots["history"] = plot_history
    return plots


def _scales_differ(grouping: Grouping) -> bool:
    """Whether a scale that holds most series would flatten the shape of a usual one."""
    low, high = grouping.ranges
    whole = np.quantile(high, 0.9, axis=0) - np.quantile(low, 0.1, axis=0)
    return bool(np.mean(whole > _UNEQUAL_SCALES * np.median(high - low, axis=0)) >= 0.5)


def _picture(plot: Callable[..., Any], grouping: Grouping) -> str:
    """The plot as a data address. As an image, an SVG can neither run nor load anything."""
    svg = io.BytesIO()
    with matplotlib.style.context(["default", _SVG]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure()
        plot(grouping, ax=figure)
        # Laid out here, as savefig would draw the whole figure once more for it.
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    compact = _VERTEX.sub(rb"\1 \2", svg.getvalue())  # a tenth of a point is finer than a pixel
    return f"data:image/svg+xml;base64,{base64.b64encode(compact).decode()}"


def _as_text(value: object) -> object:
    """A macro's result is the template's own markup. All else is escaped after this."""
    return value if hasattr(value, "__html__") else printable(str(value))
