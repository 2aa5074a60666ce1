"""The default model: from views and a set of answers to labels, their confidence and a network."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import torch

from datc.answers.answer import Answers
from datc.answers.constraints import Constraints
from datc.default import constants as c
from datc.default.calibration import Calibration, credit
from datc.default.corrections import find_groups
from datc.default.embedding import Embedding
from datc.default.evidence import Evidence
from datc.default.groups import Groups, Problem, chances, corners, log_odds
from datc.default.network import KernelNetwork
from datc.default.search import closed, followed, obeyed, refitted
from datc.default.student import Student
from datc.default.views.fitting import Views
from datc.posterior.result import Posterior, locate_groups
from datc.training.threads import all_on_one_thread


def fit(
    problem: Problem, answers: Answers, warm: "Model | None" = None, guess: bool = True
) -> "Model":
    """The model for a set of answers, whatever their order.

    Given `warm`, the model for all but the last few answers, it goes on from that one's groups.
    That is quick enough to do after every answer, but the result depends on the way there.
    Without `guess`, clusters of the data that no answer has touched are no groups.
    """
    if warm is None or (news := warm.leads_to(answers)) is None:
        groups, moved = find_groups(problem, answers, guess)
        return Model(answers, groups, c.GROWTH * groups.evidence.n_answers + 1, moved)
    if not len(news):
        return warm
    last = warm.groups.evidence
    evidence = Evidence(last.answers.followed_by(news), last.worth)
    groups = obeyed(followed(warm.groups, evidence), c.QUICK_MOVES)
    # Once the weights are fitted to a sample, a refit is not worth the wait for it.
    is_due = evidence.n_answers >= warm.refit_at and len(evidence) <= c.WEIGHED_ROWS
    if is_due or len(groups.regression.support) > c.MAX_SUPPORT + c.SPARE_SUPPORT:
        return Model(
            answers, refitted(groups, guess), c.GROWTH * evidence.n_answers + 2, warm.moved
        )
    return Model(answers, groups, warm.refit_at, warm.moved)


@all_on_one_thread
class Model(Posterior):
    """A posterior whose parts are worked out on first use. Threads may share it.

    Each series has the label of the nearest centre, unless the answers place it elsewhere.
    """

    def __init__(
        self, answers: Answers, groups: Groups, refit_at: float, moved: dict[int, str]
    ) -> None:
        self.answers, self.groups, self.problem = answers, groups, groups.hyper.problem
        self.refit_at = refit_at  # the number of answers at which a model that follows it refits
        self.moved = moved  # the rows that went with a part that was split off after their answer

    def leads_to(self, answers: Answers) -> Answers | None:
        """The new answers among these, if they are few enough for a warm start."""
        news = answers.since(self.answers)
        return None if news is None or len(news) > c.MOST_NEW else news

    @property
    def embedding(self) -> np.ndarray:
        return self.head.scale * self.head.scores

    @property
    def centres(self) -> np.ndarray:
        return self.head.scale * corners(len(self._closed))

    @cached_property
    def trained(self) -> Embedding:
        return Embedding(self._closed)

    @cached_property
    def head(self) -> Embedding | Student:
        """What labels the series, and so what the network is made of."""
        views, weights = self.problem.views, self.groups.hyper.kernel.weights
        if isinstance(views, Views) and views.source_views and weights @ views.each.uses_source:
            return Student(self._closed, self.trained, views, views.source_views)
        return self.trained

    @cached_property
    def placed(self) -> dict[int, int]:
        rows, places = self._answered
        placed = dict(zip(rows.tolist(), _decided(self._closed)[places].tolist(), strict=True))
        return placed | self._certain

    @property
    def by_values(self) -> np.ndarray:
        calibration, scores = self.calibration, self.head.scores.astype(float)
        return chances(scores, calibration.sharpness, calibration.atypical)

    @cached_property
    def probabilities(self) -> np.ndarray:
        calibration, (rows, places) = self.calibration, self._answered
        probabilities = self.by_values
        probabilities[rows] = calibration.of_asked()[places]
        probabilities[list(self._certain)] = np.eye(len(self._closed))[list(self._certain.values())]
        return probabilities

    @property
    def confidence(self) -> np.ndarray:
        confidence = super().confidence
        if len(self._closed) == 1:  # the doubt is then about a kind that has no column
            is_open = ~np.isin(np.arange(len(confidence)), list(self.placed))
            confidence[is_open] = self.calibration.expected
        return confidence

    @cached_property
    def believed(self) -> Constraints:
        labels, pairs = self.labels, self.answers.pairs
        return Constraints(
            one for one in pairs if one.same in (None, labels[one.a] == labels[one.b])
        )

    @cached_property
    def clusters(self) -> dict[str, int]:
        return locate_groups(self.labels, replace(self.answers, groups=())) | self._columns

    @cached_property
    def overruled(self) -> frozenset[int]:
        said, columns = self.answers.groups, self._columns
        return frozenset(
            r for r, group, _ in said if group and self.labels[r] != columns.get(group)
        )

    @cached_property
    def n_kinds(self) -> int | None:
        groups, given = self.groups, self.problem.n_clusters or 0
        shown, evidence = len(groups) - len(groups.unasked), groups.evidence
        if 0 < given < shown:  # groups that were never compared may still be one kind
            label = dict(zip(evidence.rows.tolist(), groups.labels.tolist(), strict=True))
            pairs = (one for one in evidence.answers.as_pairs() if one.same is not None)
            believed = Constraints(
                one for one in pairs if one.same == (label[one.a] == label[one.b])
            )
            told_apart = max(len(believed.distinct_sets()), len(evidence.identities))
            return told_apart if told_apart > given else None
        # Finding fewer proves nothing until there has been time to look.
        return shown if shown < given and evidence.n_answers >= c.TIME_TO_LOOK * given else None

    @property
    def view_weights(self) -> dict[str, float]:
        return self.groups.hyper.kernel.by_view()

    @property
    def error_rates(self) -> dict[str, float]:
        hyper, evidence = self.groups.hyper, self.groups.evidence
        return dict(zip(evidence.annotators, hyper.rates_in(evidence).tolist(), strict=True))

    @cached_property
    def credit(self) -> float:
        return credit(self.groups)

    @property
    def chance_same(self) -> np.ndarray:
        return self._closed.chance_same

    def network(self, views: Views) -> KernelNetwork:
        """The torch module that gives any series this model's embedding and chances."""
        head, calibration, included = self.head, self.calibration, self.groups.hyper.included
        # The network's kernel has no constant, so the centres take over its share of z.
        scale, constant = head.scale, head.constant
        modules, kept = views.pruned(head.weights)
        by_source = head.by_source(kept) if isinstance(head, Student) else None
        return KernelNetwork(
            modules,
            head.weights[kept].tolist(),
            torch.cat([views.codes[at][views.tensor(head.support)] for at in kept], 1),
            views.tensor(scale * head.coefficients),
            views.tensor(self.centres - scale * constant),
            views.tensor(log_odds(np.eye(len(constant)) / scale, calibration.sharpness)),
            views.tensor(log_odds(constant, calibration.sharpness)),
            calibration.atypical,
            views.familiarity(head.weights, np.flatnonzero(included)),
            by_source,
        )

    def likeliest(self, row: int) -> list[tuple[str | None, list[int], float]]:
        """For one series, each answered group's identity, surest rows and chance, best first."""
        groups, identities = self.groups, self.groups.evidence.identities
        odds = chances(groups.scores[row], groups.hyper.sharpness, groups.hyper.atypical)
        answered = np.setdiff1d(np.arange(len(groups)), groups.unasked)
        return [
            (
                identities[group] if group < len(identities) else None,
                groups.exemplars(group).tolist(),
                float(odds[group]),
            )
            for group in answered[(-odds[answered]).argsort(stable=True)].tolist()
        ]

    @cached_property
    def _closed(self) -> Groups:
        return closed(self.groups)

    @cached_property
    def calibration(self) -> Calibration:
        return Calibration(self._closed, self.head.scores)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {identity: at for at, identity in enumerate(self.groups.evidence.identities)}

    @cached_property
    def _certain(self) -> dict[int, int]:
        """The cluster of each series that the person placed, whether it is learnt from or not."""
        groups, columns = self.answers.groups, self._columns
        said = {row: self.moved.get(row, group) for row, group, certain in groups if certain}
        return {row: columns[group] for row, group in said.items() if group in columns}

    @cached_property
    def _answered(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows that answers speak of, copies too, and their places in the evidence."""
        evidence, original = self.groups.evidence, self.problem.original
        place = np.full(len(original), -1)
        place[original[evidence.rows]] = np.arange(len(evidence))
        place = place[original]
        place[evidence.rows] = np.arange(len(evidence))
        return np.flatnonzero(place >= 0), place[place >= 0]


def _decided(groups: Groups) -> np.ndarray:
    """One group for each row of the evidence. The likeliest for each could break a sure answer."""
    evidence, log_membership = groups.evidence, np.log(groups.membership[:, :-1] + 1e-300)
    labels, node = log_membership.argmax(1), evidence.node
    weights = evidence.signs * groups.hyper.answer_weight
    for _ in range(c.SWEEPS):
        broken = (labels[evidence.a] == labels[evidence.b]) != evidence.same
        broken &= groups.marginals.wrong_pair < 0.5
        for one in np.unique(node[[evidence.a[broken], evidence.b[broken]]]):
            at_a, at_b = node[evidence.a] == one, node[evidence.b] == one
            others = labels[np.where(at_a, evidence.b, evidence.a)[at_a != at_b]]
            votes = np.bincount(others, weights[at_a != at_b], len(groups))
            labels[node == one] = (log_membership[(node == one).argmax()] + votes).argmax()
    return labels
