"""The options of the default encoder."""

from dataclasses import dataclass
from typing import Any, ClassVar

from datc.active.encoders.conv_lstm import ConvLSTM
from datc.active.encoders.view_learner import ViewLearner
from datc.active.learner import Task
from datc.data.parameters import COUNT, POSITIVE, POSITIVE_COUNT, Options
from datc.default.views.fitting import Views, fit_views
from datc.default.views.own import name_views, plan_encoder, plan_own
from datc.training.inputs import Inputs
from datc.training.run import Run


@dataclass(repr=False, eq=False)
class Multiscale(Options):
    """Views of the series at many scales, of which the answers choose (`encoder="multiscale"`).

    Parameters
    ----------
    steps : int, default=30
        Of training the head on σ·L1 + (1 − σ)·L2. The head shapes `transform`, not the labels.
    learning_rate : float, default=0.03
        In units of δ.
    pool_size : int, default=5000
        Of more series than this, a sample is trained on and asked about.
    views : callable, "conv_lstm" or ConvLSTM, or a list or dict of them, optional
        Your own views, which the answers weigh like the built-in ones. Each gets series of shape
        (n_series, channels, length) in the data's units, a function as a NumPy array and a torch
        module as a tensor, and returns a row of features for each. A module is not trained.
        "conv_lstm" is the published autoencoder, pretrained on the series. A dict's keys are the
        names in `view_weights_`.
    built_in : bool, default=True
        False uses `views` alone.
    """

    steps: int = 30
    learning_rate: float = 0.03
    pool_size: int = 5000
    views: Any = None
    built_in: bool = True

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "steps": [COUNT],
        "learning_rate": [POSITIVE],
        "pool_size": [POSITIVE_COUNT],
        "built_in": ["boolean"],
    }

    def check_parameters(self) -> None:
        super().check_parameters()
        views = self._named_views()
        if not (views or self.built_in):
            raise ValueError("built_in=False leaves no view. Pass your own as views=.")
        for view in views.values():
            if isinstance(view, ConvLSTM):
                view.check_parameters()
            elif not callable(view) or isinstance(view, type):
                raise ValueError(
                    f'A view must be a function, a torch module or "conv_lstm", not {view!r}. Of a '
                    "fitted transformer pass its method `transform`, and of a class an instance."
                )

    def pretrain(self, task: Task) -> ViewLearner:
        views = self._fit_views(task.inputs, task.run)
        return ViewLearner.start(task, views, self.steps, self.learning_rate)

    def _fit_views(self, inputs: Inputs, run: Run) -> Views:
        own = [
            plan_encoder(name, view.pretrain_encoder(inputs, run), inputs.n_channels)
            if isinstance(view, ConvLSTM)
            else plan_own(name, view, inputs, run)
            for name, view in self._named_views().items()
        ]
        return fit_views(inputs, run, own, self.built_in)

    def _named_views(self) -> dict[str, Any]:
        return {
            name: ConvLSTM() if isinstance(view, str) and view == "conv_lstm" else view
            for name, view in name_views(self.views).items()
        }
