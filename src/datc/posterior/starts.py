"""First guesses at the group of each series in the evidence."""

import numpy as np

from datc.posterior.evidence import Evidence
from datc.posterior.geometry import sums_by, unit

# The cosine to every group below which a set opens its own, unless answers decide.
RESOLUTIONS = 0.5, 0.9, 0.0
_VOTE = 1.5  # one answer, as a difference in cosine


def from_linked_sets(
    evidence: Evidence, points: np.ndarray, most: int, resolution: float, order: np.ndarray
) -> np.ndarray:
    """Sets of series that are said to be the same go, in turn, to the group that fits them best.

    `points` are those of the evidence's rows, and `order` scales the sets' priority.
    """
    sets = evidence.linked_sets(evidence.same)
    n_sets, n_named = sets.max() + 1, len(evidence.identities)
    means = unit(sums_by(sets, points, n_sets))
    ends = (
        np.append(sets[evidence.a], sets[evidence.b]),
        np.append(sets[evidence.b], sets[evidence.a]),
    )
    signs = np.tile(evidence.signs, 2)
    group = np.full(n_sets, -1)
    named = evidence.group >= 0
    group[sets[named]] = evidence.group[named]
    centres = list(unit(sums_by(evidence.group[named], points[named], n_named)))
    size = np.bincount(sets, 1 + 0.3 * evidence.degree) * order[:n_sets]
    for one in (-size).argsort(stable=True).tolist():
        if group[one] >= 0:
            continue
        touching = ends[0] == one
        votes = np.bincount(group[ends[1][touching]] + 1, signs[touching], len(centres) + 1)[1:]
        fit = _VOTE * votes + np.reshape(centres, (-1, points.shape[1])) @ means[one]
        if len(centres) < most and fit.max(initial=-np.inf) < resolution:
            group[one] = len(centres)
            centres.append(means[one])
        else:
            group[one] = fit.argmax()
    return group[sets]
