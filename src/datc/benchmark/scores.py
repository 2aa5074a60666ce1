"""How well clusters agree with classes."""

import math

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn import metrics

SCORES = {
    "ri": "Rand index",
    "ari": "Adjusted Rand index",
    "nmi": "Normalised mutual information",
    "acc": "Accuracy",
    "f1": "Macro F1",
    "majority_f1": "Macro F1 by majority",
    "auc": "Two-class AUC",
}
_COMMON = 10  # the F1 of a class with fewer series is mostly luck


def score(y: np.ndarray, labels: np.ndarray, leaning: np.ndarray | None = None) -> dict[str, float]:
    """All of `SCORES`. `leaning` is the probability of one of two clusters, where there is one.

    >>> scores = score(np.array([0, 0, 1, 1]), np.array([1, 1, 1, 0]))
    >>> scores["ri"], scores["acc"], scores["auc"]
    (0.5, 0.75, 0.75)
    """
    table = metrics.cluster.contingency_matrix(y, labels)
    classes, clusters = linear_sum_assignment(table, maximize=True)
    matched = table[classes, clusters]
    f1 = 2 * matched / (table.sum(1)[classes] + table.sum(0)[clusters])
    auc = math.nan
    if len(table) == 2 and table.shape[1] <= 2:
        auc = metrics.roc_auc_score(y, labels if leaning is None else leaning)
    return {
        "ri": float(metrics.rand_score(y, labels)),
        "ari": float(metrics.adjusted_rand_score(y, labels)),
        "nmi": float(metrics.normalized_mutual_info_score(y, labels)),
        "acc": float(matched.sum() / len(y)),
        "f1": float(f1.sum() / len(table)),  # a class without a cluster counts as 0
        "majority_f1": _majority_f1(table),
        "auc": float(max(auc, 1 - auc)),
    }


def _majority_f1(table: np.ndarray) -> float:
    """Each cluster takes the class of most of its members, so a class may have several."""
    confusion = table @ np.eye(len(table))[table.argmax(0)]
    sizes = table.sum(1)
    f1 = 2 * confusion.diagonal() / (sizes + confusion.sum(0))
    return float(f1[sizes >= min(_COMMON, sizes.max())].mean())
