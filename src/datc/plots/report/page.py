"""Choose what the page shows, and write it."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import jinja2
import numpy as np

import datc
from datc._support.output import printable, replacing
from datc._support.wording import counted, estimate, how_checked, interval, percent, shortened
from datc.plots.embedding import plot_embedding
from datc.plots.grouping import MAX_DRAWN_ANSWERS, Grouping
from datc.plots.history import plot_history
from datc.plots.lanes import MAX_CHANNELS, MAX_CLUSTERS
from datc.plots.panels import INK, Cards
from datc.plots.report import shares, tables
from datc.plots.report.pictures import Picture, draw, png_address
from datc.plots.report.tables import MAX_NAMED, list_members
from datc.plots.series import plot_clusters, plot_doubtful, plot_heatmap, plot_unfamiliar
from datc.plots.timeline import Strips
from datc.training.run import Tracker

_LIMITS = {
    "clusters": MAX_CLUSTERS,
    "channels": MAX_CHANNELS,
    "answers": MAX_DRAWN_ANSWERS,
    "named": MAX_NAMED,
    "listed": 10,  # rows of a table in view,
    "folded": 1000,  # and of one that opens on a click
    "sources_listed": 30,
    "sources": shares.MAX_SOURCES,
    "columns_listed": 4,
    "columns": shares.MAX_COLUMNS,
    "across": 8,  # clusters that each get a column of a table
}
_UNEQUAL_SCALES = 2
_STRIP_DEPTH = 16  # pixels
_INK_IN_THE_DARK = "#e8eaee"


def write_report(
    path: str | os.PathLike,
    grouping: Grouping,
    *,
    title: str = "Time series",
    model_name: str | None = None,
) -> None:
    """Write the plots and tables of a clustering to one self-contained HTML page, atomically.

    Parameters
    ----------
    path : str or path-like
    grouping : Grouping
    title : str, default="Time series"
    model_name : str, optional
        How a report of predictions refers to their model, such as the name of its file.
    """
    model = grouping.model
    with replacing(path) as scratch:
        plots = _choose_plots(grouping)
        # Fitted first, as its progress bar and the next would draw over each other.
        heatmap = grouping.heatmap if "heatmap" in plots else None
        strips = Strips(grouping) if grouping.data and grouping.data.windows else None
        page = _template(grouping).render(
            title=title,
            version=datc.__version__,
            model_name=model_name,
            model_class=type(model).__name__,
            n_fitted=len(getattr(model, "labels_", ())),
            n_answers=getattr(model, "n_queries_", None),
            accuracy=_accuracy(model),
            what_is_off=grouping.describe_unfamiliar(),
            grouping=grouping,
            heatmap=heatmap,
            pictures=_draw_all(grouping, plots),
            strips=strips,
            strip_rows=strips and _strip_rows(strips),
            periods=shares.by_period(grouping),
            sources=shares.by_source(grouping, _LIMITS["sources_listed"]),
            metadata=shares.by_metadata(grouping),
            members=list_members(grouping),
        )
        scratch.write_text(page, encoding="utf-8")


def _template(grouping: Grouping) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("datc.plots.report", "."),
        autoescape=True,
        finalize=_as_text,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(count="{:,}".format, percent=percent)
    environment.globals.update(tables=tables, shares=shares, limits=_LIMITS, counted=counted)
    environment.globals.update(tag=partial(tables.tag, grouping))
    return environment.get_template("page.html")


def _accuracy(model: Any) -> tuple[str, str, str] | None:
    """An estimate is shown only with its interval, which older models lack."""
    if not (ends := getattr(model, "accuracy_interval_", None)):
        return None
    checked = how_checked(model.n_checks_, model.n_unsure_checks_)
    return estimate(model.estimated_accuracy_), interval(*ends), checked


def _choose_plots(grouping: Grouping) -> dict[str, Callable[..., Any]]:
    plots: dict[str, Callable[..., Any]] = {}
    if grouping.unfamiliar.any():
        plots["unfamiliar"] = plot_unfamiliar
    if not grouping.clusters:
        return plots
    plots |= {"clusters": plot_clusters, "embedding": plot_embedding}
    if by_shape := not grouping.spectra and _scales_differ(grouping):
        plots["shapes"] = partial(plot_clusters, normalize=True)
    if len(grouping.clusters) > 1:
        plots["heatmap"] = partial(plot_heatmap, normalize=by_shape)
        plots["doubtful"] = partial(plot_doubtful, normalize=by_shape)
    if grouping.fitted_here and getattr(grouping.model, "history_", None):
        plots["history"] = plot_history
    return plots


def _scales_differ(grouping: Grouping) -> bool:
    """Whether a scale that holds most series would flatten the shape of a usual one."""
    low, high = grouping.ranges[:, grouping.usual_labels[grouping.sample] >= 0]
    whole = np.quantile(high, 0.9, axis=0) - np.quantile(low, 0.1, axis=0)
    return bool(np.mean(whole > _UNEQUAL_SCALES * np.median(high - low, axis=0)) >= 0.5)


def _draw_all(grouping: Grouping, plots: dict[str, Callable[..., Any]]) -> dict[str, Picture]:
    special = {
        "embedding": Cards(width=4.4, height=3.2),
        "unfamiliar": Cards(share_scales=False),
        "history": Cards(height=1.7, share_scales=False),
    }
    return {
        name: draw(name, partial(plot, grouping), special.get(name) or Cards())
        for name, plot in Tracker("auto")(plots.items(), "Drawing", len(plots))
    }


def _strip_rows(strips: Strips) -> list[tuple[str, str, str | None]]:
    """Each recording's name and image, with another for the dark where that differs."""

    def image(recording: int, ink: str) -> str:
        pixels = strips.pixels(recording, _STRIP_DEPTH, ink)
        return png_address(pixels[:1] if (pixels == pixels[0]).all() else pixels)

    return [
        (
            name,
            image(one, INK),
            image(one, _INK_IN_THE_DARK) if strips.has_unfamiliar[one] else None,
        )
        for one, name in zip(strips.recordings, shortened(strips.names), strict=True)
    ]


def _as_text(value: object) -> object:
    """A macro's result is the template's own markup. All else is escaped after this."""
    return value if hasattr(value, "__html__") else printable(str(value))
