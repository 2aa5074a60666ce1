"""Pictures of a clustering, and the page that gathers them.

Make a `Grouping` from a fitted model and its series, and pass it to any of the functions.
"""

from importlib import import_module
from typing import Any

# Resolved on first use, so that writing labels does not wait for matplotlib.
_HOME = {
    "Grouping": "grouping",
    "Heatmap": "heatmap",
    "plot_clusters": "clusters",
    "plot_doubtful": "doubtful",
    "plot_embedding": "embedding",
    "plot_heatmap": "stretches",
    "plot_history": "history",
    "plot_timeline": "timeline",
    "write_report": "report",
}
__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'datc.plots' has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
