"""A solution that follows the answers one by one, to choose questions by. It is never reported."""

from collections.abc import Callable

import numpy as np

from datc.answers.answer import Answers
from datc.answers.standing import MAX_GROUPS
from datc.posterior.evidence import MAX_SUPPORT, Evidence
from datc.posterior.model import Model, Problem
from datc.posterior.search import Search
from datc.posterior.solution import WEIGHED_ROWS, Solution, infer, merged, opened

_GROWTH = 1.25  # of the answers, between two fits of the views' weights
_TRIES = 6  # of moves, after such a fit
_MOST_NEW = 8  # answers at once; more are solved afresh
_SAME_KIND = 2.0  # log odds from the answers at which two groups are merged


class WarmStart:
    def __init__(self, problem: Problem, solve: Callable[[Answers], Solution]) -> None:
        self._problem, self._solve = problem, solve
        self._solution: Solution | None = None
        self._guess = False
        self._refit_at = 0.0

    def follow(self, answers: Answers, guess: bool) -> Solution:
        """With `guess`, clusters of the data are groups too, as pair questions need."""
        last = self._solution if guess == self._guess else None
        if last and last.evidence.answers == answers:
            return last
        evidence = Evidence(answers)
        rng = np.random.default_rng([self._problem.seed, len(answers)])
        if last and _extends(answers, last.evidence.answers):
            found = _regrouped(_with_evidence(last, evidence))
        else:
            self._refit_at = _GROWTH * evidence.n_answers + 1
            if guess or len(evidence):
                found = self._solve(answers)
            else:
                model = Model.prior(self._problem, answers.excluded, 0)
                found = Search(model, evidence, rng, guess).settle(evidence.group)
        # Once the weights are fitted to a sample, a refit is not worth the wait for it.
        is_due = evidence.n_answers >= self._refit_at and len(evidence) <= WEIGHED_ROWS
        if is_due or len(found.regression.support) > MAX_SUPPORT + MAX_GROUPS + 256:
            self._refit_at = _GROWTH * evidence.n_answers + 2
            found = Search(found.refitted(), evidence, rng, guess).best([found.labels], _TRIES)
        self._solution, self._guess = found, guess
        return found


def _extends(new: Answers, old: Answers) -> bool:
    return (
        len(new) <= len(old) + _MOST_NEW
        and new.excluded == old.excluded
        and new.pairs[: len(old.pairs)] == old.pairs
        and new.groups[: len(old.groups)] == old.groups
    )


def _with_evidence(last: Solution, evidence: Evidence) -> Solution:
    """The same groups, and one for each new identity. A group whose anchor was named joins it."""
    old = last.evidence
    was = dict(zip(old.identities, range(last.n_groups), strict=False))
    told = dict(zip(evidence.rows.tolist(), evidence.group.tolist(), strict=True))
    column = {identity: at for at, identity in enumerate(evidence.identities)}
    anchors = [
        last.anchors[was[identity]] if identity in was else evidence.rows[evidence.group == at][0]
        for identity, at in column.items()
    ]
    heirs = [column[identity] for identity in old.identities]
    for anchor in last.anchors[len(heirs) :].tolist():
        heirs.append(told.get(anchor, -1))
        if heirs[-1] < 0:
            heirs[-1] = len(anchors)
            anchors.append(anchor)
    count = len(anchors)
    membership = np.eye(count + 1)[evidence.group]
    membership[evidence.group < 0] = 1 / (count + 1)
    kept = np.searchsorted(evidence.rows, old.rows)
    membership[kept] = last.membership @ np.eye(count + 1)[[*heirs, count]]
    regression = last.regression.extended(np.delete(evidence.rows, kept))
    return infer(last.model, evidence, regression, np.array(anchors), membership, rounds=1)


def _regrouped(solution: Solution) -> Solution:
    """Merge groups that the answers join, and open one for a series that fits none."""
    for _ in range(3 if len(solution.evidence.a) else 0):
        anchors, membership, odds = solution.anchors, solution.membership, solution.log_odds_same
        if odds.max() > _SAME_KIND:
            pair = np.sort(np.unravel_index(odds.argmax(), odds.shape))
            if pair[0] >= len(solution.evidence.identities):
                pair = pair[(-membership[:, pair].sum(0)).argsort(stable=True)]
            solution = merged(solution, *pair)
        elif membership[:, -1].max() > 0.5 and len(anchors) < MAX_GROUPS:
            solution = opened(solution, solution.evidence.rows[membership[:, -1].argmax()])
        else:
            break
    return solution
