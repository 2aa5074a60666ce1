"""Group time series the way you mean, from a few same-or-different questions."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Resolved on first use, so that `import datc` and `datc --help` do not wait for torch.
_HOME = {
    "DeepActiveTimeSeriesClustering": "datc.estimator",
    "Interview": "datc.active.interview",
    "AnswerLog": "datc.answers.log",
    "StopAsking": "datc.answers.oracles",
    "BrowserOracle": "datc.labelling.oracles",
    "TerminalOracle": "datc.labelling.oracles",
    "InterviewWidget": "datc.labelling.widget",
    "as_panel": "datc.data.frames",
    "load": "datc.base",
    "read_series": "datc.readers",
}
__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'datc' has no attribute {name!r}")
    return getattr(import_module(_HOME[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
