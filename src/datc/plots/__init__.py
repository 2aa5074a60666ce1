"""Pictures of a clustering, and the page that gathers them.

Make a `Grouping` from a fitted model and its series, and pass it to any of the functions.
"""

from datc._support.lazy import resolve_lazily

# Resolved on first use, so that writing labels does not wait for matplotlib.
_HOME = {
    "Grouping": ".grouping",
    "Heatmap": ".heatmap",
    "plot_clusters": ".series",
    "plot_doubtful": ".series",
    "plot_embedding": ".embedding",
    "plot_heatmap": ".series",
    "plot_history": ".history",
    "plot_timeline": ".timeline",
    "plot_unfamiliar": ".series",
    "write_report": ".report",
}
__all__ = sorted(_HOME)
__getattr__ = resolve_lazily(__name__, _HOME)


def __dir__() -> list[str]:
    return __all__
