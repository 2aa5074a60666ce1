"""An outlook put into the user's terms: ids, groups, doubts and progress."""

from typing import Any

import numpy as np
import pandas as pd

from datc.active.learner import Outlook
from datc.active.reports import Doubt, Group, Judgement, Progress
from datc.active.session import Session
from datc.answers.constraints import Answer, Constraints
from datc.answers.record import Record
from datc.data.ids import id_at

_EXAMPLES = 6


def judgement(answer: Answer, ids: pd.Index) -> Judgement:
    return Judgement(id_at(ids, answer.a), id_at(ids, answer.b), answer.same)


class Findings:
    def __init__(
        self,
        session: Session,
        outlook: Outlook,
        record: Record,
        ids: pd.Index,
        n_clusters: int | None,
    ) -> None:
        self._pool, self._outlook, self._record = session.pool, outlook, record
        self._ids, self._n_clusters = ids, n_clusters
        self._believed = session.believed(outlook)
        self._constraints = self.constraints()

    def constraints(self, transitivity: bool = True) -> Constraints:
        return Constraints(self._believed, transitivity, len(self._outlook.centres))

    def doubts(self) -> list[Doubt]:
        def chain(answer: Answer) -> list[Any]:
            links = self._constraints.chain(answer.a, answer.b)
            return [judgement(link, self._ids) for link in links]

        return [Doubt._make([*judgement(one, self._ids), chain(one)]) for one in self._doubted()]

    def accuracy(self) -> float:
        return float(self._outlook.probabilities.max(1).mean())

    def notice(self) -> str | None:
        found, given = self._outlook.n_kinds, self._n_clusters
        if found is None or given is None:
            return None
        if found > given:
            return (
                f"The answers tell {found} kinds apart, but n_clusters={given}. Unless some "
                'answers are wrong, raise it or use n_clusters="auto".'
            )
        return (
            f"The answers show only {found} of the n_clusters={given} kinds; the rest are the "
            'model\'s guess. Answer more, lower it or use n_clusters="auto".'
        )

    def progress(self, budget: int | None) -> Progress:
        return Progress(
            n_queries=len(self._record),
            budget=budget,
            n_groups=len(np.unique(self._outlook.labels)),
            n_must_link=self._constraints.n_must_link,
            n_cannot_link=self._constraints.n_cannot_link,
            n_doubted=len(self._doubted()),
            accuracy=self.accuracy(),
            notice=self.notice(),
        )

    def groups(self) -> list[Group]:
        outlook, labels = self._outlook, self._outlook.labels
        label_of = dict(zip(self._pool.tolist(), labels.tolist(), strict=True))
        names = {label_of.get(row): name for row, name in self._record.names.items()}
        linked = [row for members in outlook.believed.acs for row in members]
        confirmed = np.isin(np.arange(len(labels)), linked)
        groups = []
        for cluster in np.unique(labels).tolist():
            members = np.flatnonzero(labels == cluster)
            order = np.lexsort((outlook.distances_to(cluster)[members], ~confirmed[members]))
            size = round(len(members) * len(self._ids) / len(labels))
            examples = self._pool[members[order[:_EXAMPLES]]].tolist()
            name = names.get(cluster) or None
            groups.append(Group(cluster, name, size, int(confirmed[members].sum()), examples))
        return groups

    def _doubted(self) -> list[Answer]:
        believed = set(self._believed)
        return [answer for answer in self._record.answers if answer not in believed]
