"""What all of datc's estimators share: input, device, prediction, saving."""

import copy
import os
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import torch
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data
from torch import Tensor

from datc import model_file
from datc.data.panel import Panel, check_panel
from datc.data.parameters import Options, one_of
from datc.data.preparation import Preparation
from datc.networks.clustering import ClusterNetwork
from datc.training.device import resolve_device
from datc.training.inputs import infer
from datc.training.progress import Listener, Tracker
from datc.training.run import Run, make_rng

MAX_CLUSTERS = 500
_SILHOUETTE_SAMPLE = 2000


class SeriesClusterer(ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, Options):
    """Base of the estimators. A subclass's `fit` calls `_start`, trains, and calls `_publish`."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "normalize": ["boolean"],
        "device": [str, torch.device],
        "random_state": ["random_state"],
        "verbose": ["boolean", int, one_of("auto")],
    }

    n_clusters: Any
    normalize: bool
    device: str | torch.device
    random_state: int | np.random.RandomState | None
    verbose: bool | str

    def fit_predict(self, X: Any, y: Any = None, **fit_params: Any) -> np.ndarray:
        """Fit, and return `labels_`. Unlike scikit-learn's own, this passes `y` on to `fit`."""
        return self.fit(X, y, **fit_params).labels_

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each series, of shape (n_series,). X may have new lengths."""
        check_is_fitted(self)
        return self._infer(self._check_new(X), partial(_best_cluster, self._clusters))

    def predict_proba(self, X: Any) -> np.ndarray:
        """How likely each series is in each cluster, of shape (n_series, n_clusters)."""
        check_is_fitted(self)
        return self._infer(self._check_new(X), partial(_probabilities, self._clusters))

    def transform(self, X: Any) -> np.ndarray:
        """The embedding, of shape (n_series, d): the space of `cluster_centers_`."""
        return self._infer(self._check_new(X), _embedding)

    def score(self, X: Any, y: Any = None) -> float:
        """The adjusted Rand index of `predict(X)` against y.

        Without y, the silhouette of the embedding (on at most 2,000 series), or -1 where that is
        undefined.
        """
        if y is not None:
            return float(adjusted_rand_score(np.ravel(y), self.predict(X)))
        panel = self._check_new(X)
        sample = panel.take(np.random.default_rng(0).permutation(len(panel))[:_SILHOUETTE_SAMPLE])
        z = self._infer(sample, _embedding)
        with torch.no_grad():
            labels = _best_cluster(self._clusters, self._network, torch.from_numpy(z)).numpy()
        return float(silhouette_score(z, labels)) if 1 < len(set(labels)) < len(z) else -1.0

    def save(self, path: str | os.PathLike) -> None:
        """Write the fitted model to one file, atomically; `datc.load` reads it.

        A callable oracle is not saved, and the loaded model has `device="auto"`.
        """
        check_is_fitted(self)
        portable = copy.copy(self)
        portable.device = "auto"
        for name, value in self.get_params(deep=False).items():
            if callable(value) or isinstance(value, np.random.RandomState):
                setattr(portable, name, None)
        model_file.write(path, {"estimator": portable, "state": self._fitted_state()})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.three_d_array = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "labels_")

    @property
    def _n_features_out(self) -> int:
        return self.cluster_centers_.shape[1]

    def _start(self, X: Any, listener: Listener | None = None) -> tuple[Panel, Run]:
        """Check the parameters and the data, before any training."""
        self.check_parameters()
        device = resolve_device(self.device)
        panel = check_panel(X)
        if self.n_clusters != "auto" and self.n_clusters > min(len(panel), MAX_CLUSTERS):
            raise ValueError(
                f"n_clusters={self.n_clusters} is too many: X has n_samples={len(panel)} series, "
                f"and datc takes up to {MAX_CLUSTERS} clusters. Lower n_clusters."
            )
        self._forget()
        self._fitted_on_table = panel.is_table
        if panel.is_table:
            validate_data(self, X, skip_check_array=True)
        else:
            self.n_features_in_ = panel.n_channels
        self._preparation = Preparation.fit(panel, bool(self.normalize))
        dtype = getattr(torch, panel.float_type)
        return panel, Run(
            device, dtype, make_rng(self.random_state), Tracker(self.verbose, listener)
        )

    def _publish(
        self, network: ClusterNetwork, labels: np.ndarray, confidence: np.ndarray, run: Run
    ) -> Self:
        """Set the fitted attributes from a trained network and its clusters for the series."""
        self._network = _frozen(network)
        self._clusters, self.labels_ = np.unique(labels, return_inverse=True)
        self.confidence_ = confidence.astype(np.float32)
        self.n_clusters_ = len(self._clusters)
        self.cluster_centers_ = self._network.centres.flatten(1).numpy()[self._clusters]
        self.history_ = list(run.history)
        if self.n_clusters != "auto" and self.n_clusters_ < self.n_clusters:
            warnings.warn(
                f"Only {self.n_clusters_} of the {self.n_clusters} clusters have members. The "
                "data may hold fewer kinds; try a lower n_clusters or another random_state.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def _assign(
        self, network: ClusterNetwork, panel: Panel, run: Run
    ) -> tuple[np.ndarray, np.ndarray]:
        """A trained network's cluster for each series, as `predict` finds it, and its chance."""
        found = infer(_frozen(network), _choice, panel, self._preparation, run.device, run.track)
        return found[:, 0].astype(int), found[:, 1]

    def _fitted_state(self) -> dict[str, Any]:
        own = ("_network", "_preparation", "_clusters", "_fitted_on_table")
        return {name: value for name, value in vars(self).items() if name[-1] == "_" or name in own}

    def _forget(self) -> None:
        for name in self._fitted_state():
            delattr(self, name)

    def _check_new(self, X: Any) -> Panel:
        check_is_fitted(self)
        panel, fitted = check_panel(X), self._preparation
        if panel.n_channels != fitted.n_channels:
            raise ValueError(
                f"X has {panel.n_channels} channels, but the model was fitted on "
                f"{fitted.n_channels}. Pass (n_series, {fitted.n_channels}, length), or fit again."
            )
        if panel.is_table and self._fitted_on_table:
            try:
                validate_data(self, X, reset=False, skip_check_array=True)
            except ValueError as error:
                fix = "For series of another length, pass a list or (n_series, 1, length)."
                raise ValueError(f"{error} {fix}") from None
        return panel.with_channels(fitted.channels) if fitted.channels else panel

    def _infer(self, panel: Panel, read: Callable[[Any, Tensor], Tensor]) -> np.ndarray:
        device = resolve_device(self.device)
        return infer(self._network, read, panel, self._preparation, device, Tracker(self.verbose))


def load(path: str | os.PathLike) -> SeriesClusterer:
    """Read a model that `save` wrote, ready to predict. No code from the file is run.

    Parameters
    ----------
    path : str or path-like
    """
    content = model_file.read(path)
    vars(content["estimator"]).update(content["state"])
    return content["estimator"]


def _frozen(network: ClusterNetwork) -> ClusterNetwork:
    """A copy on the CPU, so that a pickled model opens on any machine."""
    frozen = copy.deepcopy(network).cpu().eval().requires_grad_(False)
    for tensor in *frozen.parameters(), *frozen.buffers():
        # Laid out as a loaded model's are, or the two would round differently.
        tensor.data = tensor.data.clone(memory_format=torch.contiguous_format)
    return frozen


def _embedding(network: ClusterNetwork, z: Tensor) -> Tensor:
    return z.flatten(1)


def _best_cluster(clusters: Any, network: ClusterNetwork, z: Tensor) -> Tensor:
    return network.log_confidence(z)[:, clusters].argmax(1)


def _choice(network: ClusterNetwork, z: Tensor) -> Tensor:
    scores = network.log_confidence(z)
    return torch.stack([scores.argmax(1), scores.softmax(1).amax(1)], 1)


def _probabilities(clusters: Any, network: ClusterNetwork, z: Tensor) -> Tensor:
    return network.log_confidence(z)[:, clusters].softmax(1)
