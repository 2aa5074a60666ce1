"""What a fitted model says of new series: their clusters, and which it does not know."""

from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

ASPECTS = ("level", "scale", "length", "shape")  # the columns of a network's strangeness
_ROUNDING = 1e-4  # so that a fitted series counts itself as at least as strange

Array = TypeVar("Array", np.ndarray, Tensor)


@dataclass(frozen=True, eq=False)
class Assessment:
    """The result of `model.assess(X)`. Every array has the shape (n_series,).

    Attributes
    ----------
    labels : ndarray of int
        The nearest cluster, as `predict` gives it. -1 for a series with too few values.
    confidence : ndarray of float
        The probability of that cluster; for an unfamiliar series 1 / n_clusters, at most 0.5.
    unfamiliar : ndarray of bool
        As `is_unfamiliar`. All False if the model has no familiarity.
    score : ndarray of float
        As `score_samples`. NaN if the model has no familiarity.
    off : dict of ndarray of bool
        For "level", "scale", "length" and "shape", the series that are unfamiliar in it.
    """

    labels: np.ndarray
    confidence: np.ndarray
    unfamiliar: np.ndarray
    score: np.ndarray
    off: dict[str, np.ndarray]

    def summary(self) -> str | None:
        """How many series are unfamiliar and what is off, or None if there are none."""
        n_unfamiliar = int(self.unfamiliar.sum())
        return describe_unfamiliar(n_unfamiliar, int((self.labels >= 0).sum()), count_off(self.off))


def is_off(strangeness: Array) -> Array:
    """Strangeness is measured in units of the limit beyond which a series is unfamiliar."""
    return strangeness > 1


def count_off(off: dict[str, np.ndarray]) -> dict[str, int]:
    return {aspect: int(mask.sum()) for aspect, mask in off.items()}


def describe_unfamiliar(n_unfamiliar: int, n_series: int, n_off: dict[str, int]) -> str | None:
    if not n_unfamiliar:
        return None
    ranked = sorted(n_off.items(), key=lambda item: -item[1])
    causes = ", ".join(f"{aspect} ({count:,})" for aspect, count in ranked if count)
    verb = "is" if n_unfamiliar == 1 else "are"
    return (
        f"{n_unfamiliar:,} of {n_series:,} series {verb} unlike any group. What is off: {causes}."
    )


def share_as_strange(strangeness: Tensor, fitted: Tensor) -> Tensor:
    """For each strangeness, the share of the fitted ones that reach it; NaN counts as none.

    It falls a little between two of them, and quickly to 0 beyond them all, to keep the order.
    """
    total, fitted = (~fitted.isnan()).sum(), fitted.nan_to_num(-1).sort().values
    reached, top = strangeness * (1 - _ROUNDING), fitted[-1]
    counts = fitted.shape[0] - torch.searchsorted(fitted, reached)
    beyond = (top / reached.maximum(top + 1e-6)) ** 8
    within = counts - _ROUNDING * reached / (top + 1e-6)
    return within.where(counts > 0, beyond * (1 - _ROUNDING)) / total


def unfamiliar_confidence(n_clusters: int) -> float:
    """A guess among the clusters. With only one, it is between that and none."""
    return 1 / max(n_clusters, 2)


def recalibrated(chances: Array, certain: Any, n_clusters: int, correction: float) -> Array:
    """Moved so far towards the `certain` ones, or if the correction is negative, towards a guess.

    The order of a series' clusters stays, and so does that of the series.
    """
    goal = certain if correction > 0 else unfamiliar_confidence(n_clusters)
    return chances + abs(correction) * (goal - chances)


def is_best(chances: Tensor) -> Tensor:
    """1 for each series' likeliest cluster, and 0 for the others."""
    clusters = torch.arange(chances.shape[1], device=chances.device)
    return (chances.argmax(1, keepdim=True) == clusters).to(chances.dtype)


def flattened(chances: Tensor) -> Tensor:
    """Equal chances, but for the last bits, which keep `argmax` at the nearest cluster."""
    return (1 + 2 * torch.finfo(chances.dtype).eps * is_best(chances)) / chances.shape[1]
