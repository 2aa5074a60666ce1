"""What all of datc's estimators share: input, device, prediction, saving."""

import copy
import os
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import torch
from sklearn import get_config
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data
from torch import Tensor

from datc._support.wording import listed, quoted, spell
from datc.answers.standing import MAX_GROUPS
from datc.assessment import Assessment, flattened, is_off
from datc.data.panel import Panel, check_panel, warn_if_one_recording, with_sources
from datc.data.parameters import Options, one_of
from datc.data.series import SeriesData
from datc.default.network import KernelNetwork
from datc.default.views.own import check_unchanged, name_views
from datc.model import file as model_file
from datc.model.folds import FoldClasses, class_codes
from datc.model.forms import PRIVATE_ATTRIBUTES
from datc.model.matching import match, reading_of
from datc.model.settled import Settled, obeying
from datc.model.standalone import StandaloneModel
from datc.networks.clustering import ClusterNetwork
from datc.prediction import (
    Parts,
    blanked,
    corrected,
    frozen,
    infer_by_source,
    read_chances,
    read_chances_and_strangeness,
    read_embedding,
    read_embedding_and_label,
    to_assessment,
)
from datc.training.inference import Reader
from datc.training.preparation import Preparation
from datc.training.run import Listener, Run, Tracker, make_rng, resolve_device
from datc.windows.lasting import MinDuration
from datc.windows.segments import NO_WINDOWS, Segments, windows_of
from datc.windows.smoothing import Smoothing, regular_windows

_SILHOUETTE_SAMPLE = 2000
_UNLIKE_SERIES = 5  # from which a source is called unlike the others, and not only its series


class NoFamiliarityError(ValueError, AttributeError):
    """Also an AttributeError, so that `hasattr` tells scikit-learn which methods there are."""


class _NeedsFamiliarity:
    """Like scikit-learn's `available_if`, whose error would not say why."""

    def __init__(self, method: Callable[..., np.ndarray]) -> None:
        self._method = method

    def __get__(self, model: Any, owner: type | None = None) -> Callable[..., np.ndarray]:
        is_fitted = model is not None and model.__sklearn_is_fitted__()
        if is_fitted and (reason := model.why_no_familiarity()):
            raise NoFamiliarityError(reason)
        return self._method.__get__(model, owner)


class SeriesClusterer(ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, Options):
    """Base of the estimators. A subclass's `fit` calls `_start`, trains, and calls `_publish`."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "normalize": ["boolean", one_of("auto")],
        "device": [str, torch.device],
        "random_state": ["random_state"],
        "verbose": ["boolean", int, one_of("auto")],
    }

    n_clusters: Any
    normalize: bool | str
    device: str | torch.device
    random_state: int | np.random.RandomState | None
    verbose: bool | str
    _settled: Settled | None = None
    _fold: FoldClasses | None = None
    _correction = 0.0  # of the confidence, by the checks

    def fit_predict(self, X: Any, y: Any = None, **fit_params: Any) -> np.ndarray:
        """Fit, and return `labels_`. Unlike scikit-learn's own, this passes `y` on to `fit`."""
        return self.fit(X, y, **fit_params).labels_

    def fit_transform(self, X: Any, y: Any = None, **fit_params: Any) -> np.ndarray:
        """Fit, and return the embedding. Unlike scikit-learn's own, this keeps the `sources`."""
        return self.fit(X, y, **fit_params).transform(X, fit_params.get("sources"))

    def predict(self, X: Any, sources: Any = None) -> np.ndarray:
        """The nearest cluster of each series, of shape (n_series,). X may have new lengths.

        A series of a `SeriesData` that is not `usable` gets -1. A fitted series that was put into a
        group keeps it, and one that was excluded gets -1. `sources` are as in `fit`, and may be
        left out or be new ones.
        """
        if sources is not None:  # it takes familiarity to notice a source that is unlike the rest
            labels = self.assess(X, sources).labels
        else:
            panel, parts = self._new_chances(X, None, read_chances)
            labels = blanked(np.concatenate([one.argmax(1) for one, *_ in parts]), panel, -1)
        return self._fold.labels(labels) if self._fold else labels

    def predict_proba(self, X: Any, sources: Any = None) -> np.ndarray:
        """How likely each series is in each cluster, of shape (n_series, n_clusters).

        An unfamiliar series is equally likely in all.
        """
        panel, parts = self._new_chances(X, sources, read_chances_and_strangeness)
        chances, strangeness = map(np.concatenate, zip(*parts, strict=True))
        chances, unfamiliar = chances.astype(panel.float_type), is_off(strangeness).max(1)
        _warn_of_unlike_sources(panel, unfamiliar)
        chances /= chances.sum(1, keepdims=True)  # they may have been computed in a narrower type
        chances[unfamiliar] = flattened(torch.from_numpy(chances[unfamiliar])).numpy()
        return blanked(self._fold.chances(chances) if self._fold else chances, panel, np.nan)

    @property
    def classes_(self) -> np.ndarray:
        """The label that `predict` gives for each column of `predict_proba`."""
        check_is_fitted(self)
        return self._fold.classes if self._fold else np.arange(self.n_clusters_)

    def predict_segments(self, X: Any) -> pd.DataFrame:
        """The stretches of new recordings, as in `segments_`.

        X is windows, or whole recordings, which are then cut as the fitted ones were.
        """
        return self._new_segments(self._cut_alike(X)).table(self._names())

    def label_steps(self, X: Any) -> list[np.ndarray]:
        """For each recording, the cluster of each of its steps, or -1 outside any stretch.

        X is as for `predict_segments`. The recordings that were fitted get the labels of
        `segments_`, which keep the answers.
        """
        data, segments = self._cut_alike(X), self._segments
        is_fitted = (
            len(data) == len(self.labels_) and check_panel(data).checksum() == self.checksum_
        )
        if segments is None or not is_fitted:
            segments = self._new_segments(data)
        return segments.by_step(windows_of(data).source.lengths)

    def _new_segments(self, data: SeriesData) -> Segments:
        found, least = self.assess(data), self.min_duration_
        return Segments.find(data, found.labels, found.confidence, found.unfamiliar, least)

    def _cut_alike(self, X: Any) -> SeriesData:
        from datc.windows.cutting import cut_alike  # slow to import

        check_is_fitted(self)
        return cut_alike(X, self.reading_["options"] if self.reading_ else {})

    @property
    def segments_(self) -> pd.DataFrame:
        """After a fit on windows, a row for each stretch of a recording that is in one cluster.

        The columns are recording, start, end (exclusive), cluster, name and confidence.
        """
        check_is_fitted(self)
        if self._segments is None:
            raise AttributeError(f"This model has no segments_. {NO_WINDOWS}")
        return self._segments.table(self._names())

    @property
    def min_duration_(self) -> MinDuration | None:
        """The least length of a stretch, as its `steps` at the fitted `rate`, or None."""
        check_is_fitted(self)
        return self._smoothing.least if self._smoothing else None

    def assess(self, X: Any, sources: Any = None) -> Assessment:
        """Labels, confidence, familiarity and what is off, from one pass over the series."""
        panel, parts = self._new_chances(X, sources, read_chances_and_strangeness)
        found = to_assessment(self._network, panel, parts)
        _warn_of_unlike_sources(panel, found.unfamiliar)
        return found

    @_NeedsFamiliarity
    def score_samples(self, X: Any) -> np.ndarray:
        """From 0 to 1: the share of the fitted series that are at least as strange as each."""
        return self.assess(X).score

    @_NeedsFamiliarity
    def is_unfamiliar(self, X: Any) -> np.ndarray:
        """True for each series that is unlike all that were fitted."""
        return self.assess(X).unfamiliar

    def why_no_familiarity(self) -> str | None:
        """Why this fitted model cannot tell unfamiliar series, or None if it can."""
        check_is_fitted(self)
        if self._network.pool_strangeness is not None:
            return None
        if isinstance(self._network, KernelNetwork):
            return (
                "This model was saved by datc 0.2, so it has no familiarity and cannot tell "
                "unfamiliar series. Fit it again; its answer log spares you the questions."
            )
        return (
            "This model has no familiarity, so it cannot tell unfamiliar series. Only "
            'DeepActiveTimeSeriesClustering with encoder="multiscale" can.'
        )

    def transform(self, X: Any, sources: Any = None) -> np.ndarray:
        """The embedding, of shape (n_series, d): the space of `cluster_centers_`."""
        panel, preparation = self._check_new(X, sources)
        z = np.concatenate([z for (z,) in self._infer(panel, preparation, read_embedding)])
        z = blanked(z.astype(panel.float_type, copy=False), panel, np.nan)
        # scikit-learn would give a frame the index of X, which may have a row for each step.
        chosen = getattr(self, "_sklearn_output_config", {})
        is_frame = chosen.get("transform", get_config()["transform_output"]) == "pandas"
        return pd.DataFrame(z, panel.index) if is_frame else z

    def score(self, X: Any, y: Any = None, sources: Any = None) -> float:
        """The adjusted Rand index of `predict(X)` against y, over the usable, labelled series.

        Without y, the silhouette of the embedding (on at most 2,000 series), or -1 where that is
        undefined.
        """
        from sklearn.metrics import adjusted_rand_score, silhouette_score  # slow to import

        if y is not None:
            labels, classes = self.predict(X, sources), class_codes(y)
            check_consistent_length(labels, classes)
            if not (counts := (labels >= 0) & (classes >= 0)).any():
                raise ValueError("No usable series of X has a label in y. Score some that have.")
            return float(adjusted_rand_score(classes[counts], labels[counts]))
        panel, preparation = self._check_new(X, sources)
        rows = np.random.default_rng(0).permutation(np.flatnonzero(panel.usable))
        if not len(rows):
            return -1.0
        read = partial(read_embedding_and_label, self._clusters)
        parts = self._infer(panel.take(rows[:_SILHOUETTE_SAMPLE]), preparation, read)
        z, labels = map(np.concatenate, zip(*parts, strict=True))
        return float(silhouette_score(z, labels)) if 1 < len(set(labels)) < len(z) else -1.0

    def save(self, path: str | os.PathLike) -> None:
        """Write the fitted model to one file, atomically; `datc.load` reads it.

        No code is saved: not a callable oracle, and of your own views only the weights. The
        loaded model has `device="auto"`.
        """
        check_is_fitted(self)
        portable = copy.copy(self)
        portable.device = "auto"
        for name, value in self.get_params(deep=False).items():
            if callable(value) or isinstance(value, np.random.RandomState):
                setattr(portable, name, None)
        model_file.write(path, portable, self._fitted_state())

    def to_torch(self) -> StandaloneModel:
        """The model as a torch module, from raw series of shape (n_series, channels, steps).

        `module(X)` gives `(label, probabilities, score, unfamiliar)`, as `predict`,
        `predict_proba`, `score_samples` and `is_unfamiliar` do for an array without sources.
        `torch.export` takes the module. A view that is a Python function is refused.
        """
        check_is_fitted(self)
        found, reading = self._preparation, self.reading_ or {}
        is_used = {
            "the smoothing over neighbouring windows": self._smoothing is not None,
            "the adjustment for each source": getattr(self._network, "by_source", None) is not None,
        }
        metadata = {
            "names": [self._names().get(cluster) for cluster in range(self.n_clusters_)],
            "channels": reading.get("channels") or found.channels,
            "units": reading.get("units"),
            "length": found.length,
            "step": reading.get("step"),
            "reading": reading.get("options"),
            "left_out": [step for step, used in is_used.items() if used],
        }
        parts = self._network, found, self._clusters, self._settled, self._correction
        return StandaloneModel(*parts, copy.deepcopy(metadata))

    def export_onnx(self, path: str | os.PathLike) -> None:
        """Write `to_torch()` as one ONNX file, atomically. It needs `pip install "datc[onnx]"`.

        The input is "X", and the outputs are "label", "probabilities", "score" and "unfamiliar".
        The module's `metadata` are in the file's, each as JSON.
        """
        from datc.model import onnx_file  # slow to import

        onnx_file.write(self.to_torch(), path)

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

    def _start(
        self, X: Any, listener: Listener | None = None, sources: Any = None
    ) -> tuple[Panel, Run]:
        """Check the parameters and the data, before any training."""
        self.check_parameters()
        device = resolve_device(self.device)
        panel = with_sources(check_panel(X), sources)
        warn_if_one_recording(panel)
        n_usable = int(panel.usable.sum())
        if not n_usable:
            raise ValueError(
                "No series of X has enough values. Check how it was read, or lower "
                f"{spell('min_coverage', 'SHARE')}."
            )
        if self.n_clusters != "auto" and self.n_clusters > min(n_usable, MAX_GROUPS):
            raise ValueError(
                f"n_clusters={self.n_clusters} is too many: X has n_samples={n_usable} series, "
                f"and datc takes up to {MAX_GROUPS} clusters. Lower n_clusters."
            )
        if panel.data is not None and panel.data.description:
            from datc.readers.doubts import warn_of_doubts  # slow to import

            warn_of_doubts(panel.data)
        self._forget()
        self._fitted_on_table = panel.is_table
        if panel.is_table:
            validate_data(self, X, skip_check_array=True)
        else:
            self.n_features_in_ = panel.n_channels
        self._preparation = Preparation.fit(panel, self._normalization())
        self.reading_ = reading_of(panel.data)
        self.checksum_ = panel.checksum()
        dtype = getattr(torch, self._preparation.float_type)
        return panel, Run(
            device, dtype, make_rng(self.random_state), Tracker(self.verbose, listener)
        )

    def _normalization(self) -> bool | str:
        return self.normalize

    def _publish(
        self,
        network: ClusterNetwork,
        labels: np.ndarray,
        confidence: np.ndarray,
        unfamiliar: np.ndarray,
        run: Run,
        data: SeriesData | None,
        smoothing: Smoothing | None = None,
        kept: Iterable[int] = (),
    ) -> Self:
        """Set the fitted attributes from a trained network and its clusters, or -1, for X.

        Clusters without a member are dropped, unless they are `kept`.
        """
        self._network = frozen(network)
        self._clusters = np.union1d(labels[labels >= 0], np.fromiter(kept, int))
        self.labels_ = np.where(labels >= 0, np.searchsorted(self._clusters, labels), -1)
        self.unfamiliar_ = None if network.pool_strangeness is None else unfamiliar
        self.confidence_ = confidence.astype(np.float32)
        self.n_clusters_ = len(self._clusters)
        self.cluster_centers_ = self._network.centres.flatten(1).numpy()[self._clusters]
        self.history_ = list(run.history)
        self._smoothing = smoothing and smoothing.of_clusters(self._clusters)
        is_cut = data is not None and data.windows is not None
        self._segments = (
            Segments.find(
                data, self.labels_, self.confidence_, self.unfamiliar_, self.min_duration_
            )
            if is_cut
            else None
        )
        if self.n_clusters != "auto" and self.n_clusters_ < self.n_clusters:
            warnings.warn(
                f"Only {self.n_clusters_} of the {self.n_clusters} clusters have members. The "
                "data may hold fewer kinds; try a lower n_clusters or another random_state.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def _names(self) -> dict[int, Any]:
        return dict(enumerate(getattr(self, "cluster_names_", None) or []))

    def _fitted_state(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if name[-1] == "_" or name in PRIVATE_ATTRIBUTES
        }

    def _forget(self) -> None:
        for name in self._fitted_state():
            delattr(self, name)
        self._fold = None

    def _check_new(self, X: Any, sources: Any = None) -> tuple[Panel, Preparation]:
        check_is_fitted(self)
        panel = with_sources(check_panel(X), sources)
        matched = match(panel, self._preparation, self.reading_)
        if panel.is_table and self._fitted_on_table:
            try:
                validate_data(self, X, reset=False, skip_check_array=True)
            except ValueError as error:
                fix = "For series of another length, pass a list or (n_series, 1, length)."
                raise ValueError(f"{error} {fix}") from None
        return matched

    def _new_chances(
        self, X: Any, sources: Any, read: Callable[..., list[Tensor]]
    ) -> tuple[Panel, Parts]:
        """For runs of new series, the chance of each cluster and whatever else `read` gives."""
        panel, preparation = self._check_new(X, sources)
        parts = self._infer(panel, preparation, partial(read, self._clusters))
        smoothing = self._smoothing if regular_windows(panel) else None
        rows, labels = self._settled.find(panel) if self._settled else np.empty((2, 0), int)
        if smoothing is None and not len(rows):
            return panel, ([self._recalibrated(chances), *rest] for chances, *rest in parts)
        results = list(map(np.concatenate, zip(*parts, strict=True)))
        results[0] = self._recalibrated(smoothing(results[0], panel) if smoothing else results[0])
        given = results[0][rows], results[-1][rows], labels
        for result, obeyed in zip(results, obeying(*map(torch.tensor, given)), strict=False):
            result[rows] = obeyed.numpy()
        unlabelled = np.union1d(panel.unusable, rows[labels < 0])
        return replace(panel, unusable=unlabelled), iter([results])

    def _recalibrated(self, chances: np.ndarray) -> np.ndarray:
        return corrected(torch.from_numpy(chances), self._correction).numpy()

    def _infer(self, panel: Panel, preparation: Preparation, read: Reader) -> Parts:
        track = Tracker(self.verbose)
        return infer_by_source(self._network, read, panel, preparation, self.device, track)


def _warn_of_unlike_sources(panel: Panel, unfamiliar: np.ndarray) -> None:
    sources = panel.sources and panel.sources.take(np.flatnonzero(panel.usable))
    if names := sources and sources.mostly(unfamiliar[panel.usable], _UNLIKE_SERIES):
        which = f"source{'s' * (len(names) > 1)} {listed(list(map(quoted, names)))}"
        warnings.warn(
            f"Most series of the {which} are unlike all that the model was fitted on, so their "
            "labels are guesses. Check the units and how the sensor sits, or answer a few "
            "questions about them: Interview(model, X, start_from=model), or datc label --from.",
            stacklevel=3,
        )


def load(path: str | os.PathLike, views: Any = None) -> SeriesClusterer:
    """Read a model that `save` wrote, ready to predict. No code from the file is run.

    Parameters
    ----------
    path : str or path-like
    views : optional
        For a model with your own views, those again, as `Multiscale(views=...)` got them. A torch
        module gets its weights from the file.
    """
    model = model_file.read(path, name_views(views))
    model._network.eval().requires_grad_(False)
    check_unchanged(model._network, model._preparation.length)
    return model
