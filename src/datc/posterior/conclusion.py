"""What is reported of the best solution."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from datc.answers.constraints import Constraints
from datc.posterior.calibration import Calibration
from datc.posterior.closing import close, decide
from datc.posterior.model import chances
from datc.posterior.result import Posterior, locate_groups
from datc.posterior.solution import Solution


@dataclass(frozen=True)
class Conclusion:
    solution: Solution
    calibration: Calibration
    posterior: Posterior

    @classmethod
    def of(cls, found: Solution) -> Self:
        solution = close(found)
        evidence, model, count = solution.evidence, solution.model, solution.n_groups
        answers, calibration = evidence.answers, Calibration(solution)
        probabilities = chances(
            solution.scores.astype(float), calibration.sharpness, calibration.atypical
        )
        labels = probabilities.argmax(1)

        # A series that was asked about passes its label on to its copies.
        original = model.problem.original
        place = np.full(len(original), -1)
        place[original[evidence.rows]] = np.arange(len(evidence))
        place = place[original]
        place[evidence.rows] = np.arange(len(evidence))
        rows = np.flatnonzero(place >= 0)
        labels[rows] = decide(solution)[place[rows]]
        probabilities[rows] = calibration.of_asked()[place[rows]]

        column = {identity: at for at, identity in enumerate(evidence.identities)}
        believed = [
            one
            for one in answers.pairs
            if one.same is None or (labels[one.a] == labels[one.b]) == one.same
        ]
        overruled = (evidence.group >= 0) & (labels[evidence.rows] != evidence.group)
        accuracy, cluster_accuracy = (
            calibration.accuracy(labels, probabilities) if len(evidence) else (None, None)
        )
        posterior = Posterior(
            embedding=solution.scores,
            centres=np.eye(count) - 1 / max(count, 2),
            probabilities=probabilities,
            believed=Constraints(believed),
            placed=dict(zip(rows.tolist(), labels[rows].tolist(), strict=True)),
            n_kinds=_kinds_shown(found),
            view_weights=model.problem.kernels.by_view(model.weights),
            clusters=locate_groups(labels, answers) | column,
            overruled=frozenset(evidence.rows[overruled].tolist()),
            accuracy=accuracy,
            cluster_accuracy=cluster_accuracy,
        )
        return cls(solution, calibration, posterior)


def _kinds_shown(solution: Solution) -> int | None:
    """If the answers disagree with a given number."""
    given, shown = solution.model.problem.n_clusters, solution.n_groups - len(solution.unasked)
    # Finding fewer proves nothing until there has been time to look.
    if given and (shown > given or (shown < given and solution.evidence.n_answers >= 5 * given)):
        return shown
    return None
