"""Choosing the next "which group is this?"."""

import math
from collections.abc import Iterator

import numpy as np

from datc.active.inquiry import Rows
from datc.active.strategies.selection import Selection

_SUSPECT = 0.5  # the chance of being wrong from which an answer is checked


def group_questions(selection: Selection) -> Iterator[Rows]:
    """The series that are worth asking about now, best first."""
    for row in _rows(selection):
        if selection.showable[row] and not selection.inquiry.was_asked(row):
            yield row, None


def _rows(selection: Selection) -> Iterator[int]:
    solution, fresh = selection.solution, selection.fresh
    evidence = solution.evidence
    # A cluster that pair answers or the data made is asked its name.
    unnamed = solution.anchors[len(evidence.identities) :]
    yield from unnamed[selection.n_unsure[unnamed] == 0].tolist()
    yield from _checks(selection)
    # Questions about overlapping windows already keep to the middle of a stretch.
    may_check = selection.inquiry.overlapping is None and not selection.is_clear
    yield from selection.most_informative(fresh, may_check and _is_spot_check(evidence.n_answers))
    yield from evidence.rows[solution.membership.max(1).argsort(stable=True)].tolist()


def _is_spot_check(n_answers: int) -> bool:
    """Answers on a boundary are coin flips whether it is real or not, so only sure series test it.

    These checks grow with the root of the answers: 3 of the first 30, and 10 of the first 100.
    """
    return n_answers > 8 and math.isqrt(2 * n_answers) > math.isqrt(2 * (n_answers - 1))


def _checks(selection: Selection) -> Iterator[int]:
    """The nearest neighbour of the last series, if its answer is in doubt, shows who is right."""
    solution, answers = selection.solution, selection.inquiry.answers.groups
    if not answers or answers[-1].group is None:
        return
    row, regression = answers[-1].row, solution.regression
    wrong = solution.marginals.wrong_group[np.searchsorted(solution.evidence.rows, row)]
    if wrong > _SUSPECT and selection.fresh.any():
        yield int(np.where(selection.fresh, regression.distances(np.array([row])), 9).argmin())
