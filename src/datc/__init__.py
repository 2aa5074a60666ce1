"""Group time series and long recordings the way you mean, from a few answers.

datc asks which group a few series are in, labels the rest, and measures how accurate that is. The
model then labels new data, and flags series that are unlike any it knows. Start with
`DeepActiveTimeSeriesClustering`; `read_series` reads a file for it.
"""

from datc._support.lazy import resolve_lazily

__version__ = "0.4.0"

# Resolved on first use, so that `import datc` and `datc --help` do not wait for torch.
_HOME = {
    "DeepActiveTimeSeriesClustering": "datc.estimator",
    "Interview": "datc.interview",
    "Multiscale": "datc.active.encoders.multiscale",
    "AnswerLog": "datc.answers.log",
    "StopAsking": "datc.answers.oracles",
    "BrowserOracle": "datc.labelling.oracles",
    "TerminalOracle": "datc.labelling.oracles",
    "InterviewWidget": "datc.labelling.widget",
    "as_panel": "datc.data.frames",
    "cut_windows": "datc.windows.cutting",
    "load": "datc.model.base",
    "read_series": "datc.readers",
    "read_stretches": "datc.readers",
}
__all__ = sorted(_HOME)
__getattr__ = resolve_lazily(__name__, _HOME)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
