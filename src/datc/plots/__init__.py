"""Pictures of a clustering, and the page that gathers them.

Make a `Grouping` from a fitted model and its series, and pass it to any of the functions.

Examples
--------
>>> import numpy as np
>>> from datc import DeepActiveTimeSeriesClustering, plots
>>> X = np.sin(np.outer([1, 1.02, 1.04, 3, 3.02, 3.04], np.linspace(0, 9, 40)))
>>> model = DeepActiveTimeSeriesClustering(2, random_state=0).fit(X)
>>> grouping = plots.Grouping(model, X)
>>> [ax.get_title("left") for ax in plots.plot_clusters(grouping)]
['Cluster 0 · 3 series', 'Cluster 1 · 3 series']
>>> len(plots.plot_doubtful(grouping, n=3)), len(plots.plot_heatmap(grouping, ids=[0, 5]))
(3, 2)
>>> plots.plot_embedding(grouping).get_title("left")
'6 series, by principal components'
>>> plots.plot_history(model)[-1].get_xlabel()
'step'

>>> import pathlib, tempfile
>>> with tempfile.TemporaryDirectory() as folder:
...     path = pathlib.Path(folder, "report.html")
...     plots.write_report(path, grouping, title="Waves")
...     "<h1>Waves</h1>" in path.read_text("utf-8")
True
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
