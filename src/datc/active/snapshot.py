"""An interview at one moment, in its user's terms: groups, members, doubts and progress."""

from collections import Counter
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from datc.active.grouping import Grouping
from datc.active.history import answer_report, chain_report
from datc.active.inheritance import choose_representatives
from datc.active.reports import Answer, Candidate, Doubt, Group, Progress
from datc.active.settings import Settings
from datc.answers import events
from datc.answers.answer import Answers, PairAnswer
from datc.answers.constraints import Constraints
from datc.answers.record import Record
from datc.assessment import unfamiliar_confidence
from datc.data.panel import row_of
from datc.posterior.result import Accuracy
from datc.windows.segments import segment_table

EXAMPLES = 15
GroupLike = Group | Candidate | str | int


class Snapshot:
    """Read-only, worked out on first use, and safe to use while another thread goes on asking.

    Its methods are those of the interview.
    """

    def __init__(
        self, settings: Settings, ids: pd.Index, record: Record, grouping: Grouping
    ) -> None:
        self._settings, self._ids, self._record = settings, ids, record
        self.standing, self.grouping = record.standing, grouping
        self._log_notice = record.notice()
        self._believed: Answers | None = None

    def labels(self, refresh: bool = True) -> np.ndarray:
        return self.grouping.labelling(refresh).labels.copy()

    def confidence(self, refresh: bool = True) -> np.ndarray:
        labels, confidence = self.grouping.labelling(refresh)
        if not self.grouping.is_labelled:  # what is unfamiliar takes the network to tell
            return confidence
        is_guess = self.grouping.unfamiliar()
        is_guess[list(self._confirmed())] = False  # the answers have placed them
        guess = unfamiliar_confidence(len(np.unique(labels[labels >= 0])))
        return np.where(is_guess, np.minimum(confidence, guess), confidence)

    def unfamiliar(self) -> list[Any]:
        return self._ids[self.grouping.unfamiliar()].tolist()

    def cluster_of(self, member: Any) -> int:
        row, pool = row_of(self._ids, member), self.grouping.pool
        if row in pool.position and not self.grouping.is_smoothed:
            return int(self.grouping.pool_labels()[pool.position[row]])
        return int(self.grouping.labelling().labels[row])

    def segments(self) -> pd.DataFrame:
        names = {group.cluster: group.name for group in self.groups() if group.name}
        return segment_table(
            self._settings.panel.data,
            self.labels(),
            self.confidence(),
            names,
            self.grouping.unfamiliar(),
        )

    def excluded(self) -> list[Any]:
        return self._ids[sorted(self.standing.excluded)].tolist()

    def groups(self) -> list[Group]:
        grouping, standing = self.grouping, self.standing
        posterior, rows, labels = grouping.posterior, grouping.pool.rows, grouping.pool_labels()
        is_estimate, sizes = not grouping.is_labelled, grouping.sizes()
        confirmed = self._confirmed()
        in_pool = np.isin(rows, list(confirmed))
        n_confirmed, identities = Counter(confirmed.values()), self.identities()
        groups, accuracies = [], self.cluster_accuracy()
        for cluster in np.unique(labels[labels >= 0]).tolist():
            members = np.flatnonzero(labels == cluster)
            order = np.lexsort((posterior.distances_to(cluster)[members], ~in_pool[members]))
            own = identities.get(cluster, [])
            accuracy = accuracies[cluster] if accuracies else None
            group = Group(
                cluster=cluster,
                name=self.name_of(own),
                size=int(sizes[cluster]),
                n_confirmed=n_confirmed[cluster],
                examples=rows[members[order[:EXAMPLES]]].tolist(),
                id=own[0] if own else None,
                number=standing.numbers[own[0]] if own else None,
                size_is_estimate=is_estimate,
                accuracy=accuracy and accuracy.estimate,
                accuracy_interval=accuracy and accuracy[1:],
            )
            groups.append(group)
        return groups

    def identities(self) -> dict[int, list[str]]:
        """Of each cluster; of several, the one with most answers first, or else the last named."""
        n_answers = Counter(one.group for one in self.grouping.answers.groups)
        recency = {group: at for at, group in enumerate(self.standing.names)}
        clusters, found = self.grouping.posterior.clusters, dict[int, list[str]]()
        for group in sorted(
            clusters, key=lambda one: (-n_answers[one], -recency.get(one, -1), one)
        ):
            found.setdefault(clusters[group], []).append(group)
        return found

    def name_of(self, identities: list[str]) -> str | None:
        """Of a cluster that has these."""
        names = self.standing.names
        return next((names[one] for one in identities if one in names), "") or None

    def representatives(self) -> dict[int, list[np.ndarray]]:
        """Series for a fitted model to keep, of each cluster that has members or carried ones."""
        grouping, settings = self.grouping, self._settings
        pool, posterior = grouping.pool, grouping.posterior
        labels = np.where(pool.in_X, grouping.pool_labels(), posterior.labels)
        confirmed = np.isin(pool.rows, list(self._confirmed())) | ~pool.in_X
        size = settings.preparation.values_per_series(settings.panel)
        chosen = choose_representatives(pool, posterior, labels, confirmed, size)
        return {
            cluster: [np.array(settings.series(row), settings.panel.float_type) for row in rows]
            for cluster, rows in chosen.items()
        }

    def cluster(self, group: GroupLike) -> int | None:
        """The cluster of a group given in any way; None if the group holds no series."""
        posterior, standing = self.grouping.posterior, self.standing
        if isinstance(group, Integral):
            if group not in self.grouping.pool_labels() or group < 0:
                raise ValueError(f"There is no cluster {group}. See groups().")
            return int(group)
        if isinstance(group, Group | Candidate) and group.id is None:
            labels = self.grouping.pool_labels()[np.isin(self.grouping.pool.rows, group.examples)]
            return int(np.bincount(labels[labels >= 0]).argmax()) if (labels >= 0).any() else None
        identity = standing.find(str(getattr(group, "id", group)))[0]
        if identity not in standing.numbers:
            raise ValueError(f"There is no group {group!r}. See groups().")
        return posterior.clusters.get(identity)

    def members(self, group: GroupLike, refresh: bool = True) -> list[Any]:
        if (cluster := self.cluster(group)) is None:
            return []
        labels, confidence = self.grouping.labelling(refresh)
        rows = np.flatnonzero(labels == cluster)
        return self._ids[rows[confidence[rows].argsort(stable=True)]].tolist()

    def doubts(self) -> list[Doubt]:
        doubted, standing, ids = self._doubted(), self.standing, self._ids
        has_pairs = any(isinstance(one, events.Pair) for one in doubted)
        constraints = self.constraints() if has_pairs else Constraints()

        def chain(answer: events.Pair | events.Group) -> list[Answer]:
            links = constraints.chain(*answer.series) if isinstance(answer, events.Pair) else []
            return chain_report(answer.series[0], links, standing, ids)

        return [Doubt._make([*answer_report(one, standing, ids), chain(one)]) for one in doubted]

    def constraints(self, transitivity: bool = True) -> Constraints:
        """From the answers that are believed and learnt from."""
        pairs = (
            self.believed().renumbered({row: row for row in self.grouping.pool.position}).as_pairs()
        )
        return Constraints(pairs, transitivity, len(self.grouping.posterior.centres))

    def progress(self) -> Progress:
        constraints, accuracy = self.constraints(), self.accuracy()
        labels = self.grouping.pool_labels()
        if accuracy:
            self._record.put_note(f"accuracy {len(self.standing.asked)}", list(accuracy))
        return Progress(
            n_queries=len(self.standing.asked),
            budget=self._settings.budget,
            n_groups=len(np.unique(labels[labels >= 0])),
            n_must_link=constraints.n_must_link,
            n_cannot_link=constraints.n_cannot_link,
            n_doubted=len(self._doubted()),
            accuracy=accuracy and accuracy.estimate,
            notice=" ".join(filter(None, [self.notice(), self._log_notice])) or None,
            accuracy_interval=accuracy and accuracy[1:],
        )

    def accuracy(self) -> Accuracy | None:
        """None while the model has only its own guesses to go by."""
        answers = self.grouping.answers
        accuracy = self.grouping.posterior.accuracy if len(answers) > len(answers.guessed) else None
        return accuracy and Accuracy._make(map(float, accuracy))

    def cluster_accuracy(self) -> list[Accuracy] | None:
        each = self.grouping.posterior.cluster_accuracy if self.accuracy() else None
        return each and [Accuracy._make(map(float, one)) for one in each]

    def accuracy_history(self) -> list[tuple[int, Accuracy]]:
        noted = {
            int(name.split()[1]): Accuracy(*value)
            for name, value in self._record.notes().items()
            if name.startswith("accuracy ")
        }
        now = len(self.standing.asked)
        history = [(n, accuracy) for n, accuracy in sorted(noted.items()) if n < now]
        return [*history, (now, accuracy)] if (accuracy := self.accuracy()) else history

    def notice(self) -> str | None:
        found, given = self.grouping.posterior.n_kinds, self._settings.n_clusters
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

    def believed(self) -> Answers:
        """The answers that the posterior rests on, without the model's own stand-ins."""
        if self._believed is None:
            answers, posterior = self.grouping.answers, self.grouping.posterior
            rows = self.grouping.pool.rows.tolist()
            kept = {(rows[a], rows[b], same) for a, b, same, _ in posterior.believed.answers}
            dropped = answers.guessed | {rows[row] for row in posterior.overruled}
            self._believed = Answers(
                tuple(one for one in answers.pairs if one.same is None or one[:3] in kept),
                tuple(one for one in answers.groups if one.row not in dropped),
            )
        return self._believed

    def _doubted(self) -> list[events.Pair | events.Group]:
        answers, believed = self.grouping.answers, self.believed()
        left_out = {*answers.pairs, *answers.groups} - {*believed.pairs, *believed.groups}
        series = {
            frozenset(one[:2] if isinstance(one, PairAnswer) else one[:1]) for one in left_out
        }
        return [step.event for about, step in self.standing.asked.items() if about in series]

    def _confirmed(self) -> dict[int, int]:
        """The cluster of each series that believed answers place."""
        grouping = self.grouping
        posterior, rows, labels = grouping.posterior, grouping.pool.rows, grouping.pool_labels()
        linked = [row for members in posterior.believed.acs for row in members if labels[row] >= 0]
        confirmed = dict(zip(rows[linked].tolist(), labels[linked].tolist(), strict=True))
        for row, group, _ in self.believed().groups:
            if group in posterior.clusters:
                confirmed[row] = posterior.clusters[group]
        return confirmed
