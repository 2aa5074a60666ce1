"""The options of the default encoder."""

from dataclasses import dataclass
from typing import Any, ClassVar

from datc.active.encoders.view_learner import ViewLearner
from datc.active.learner import Task
from datc.data.parameters import COUNT, POSITIVE, POSITIVE_COUNT, Options
from datc.data.saveable import saveable
from datc.views.fitting import fit_views


@saveable
@dataclass(repr=False, eq=False)
class Multiscale(Options):
    """Views of the series at many scales, of which the answers choose (`encoder="multiscale"`).

    Parameters
    ----------
    steps : int, default=30
        Of training the head on σ·L1 + (1 − σ)·L2.
    learning_rate : float, default=0.03
        In units of δ.
    pool_size : int, default=5000
        Of more series than this, a sample is trained on and asked about.
    """

    steps: int = 30
    learning_rate: float = 0.03
    pool_size: int = 5000

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "steps": [COUNT],
        "learning_rate": [POSITIVE],
        "pool_size": [POSITIVE_COUNT],
    }

    def pretrain(self, task: Task) -> ViewLearner:
        views = fit_views(task.inputs, task.run)
        return ViewLearner(task, views, self.steps, self.learning_rate)
