"""An interview at one moment, in its user's terms: groups, members, doubts and progress."""

from collections import Counter
from functools import cached_property
from itertools import count
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from datc._support.looks import colour
from datc.active.checks import Checking
from datc.active.history import answer_report, chain_report, settlement_reports
from datc.active.inheritance import choose_representatives
from datc.active.labelling import Labelling, Shared
from datc.active.reports import Answer, Candidate, Doubt, Group, Progress
from datc.answers import events
from datc.answers.answer import Answers
from datc.answers.constraints import Constraints
from datc.answers.record import Record
from datc.assessment import recalibrated, unfamiliar_confidence
from datc.data.panel import row_of
from datc.posterior.result import Accuracy
from datc.training.threads import all_on_one_thread
from datc.windows.segments import segment_table

EXAMPLES = 15
GroupLike = Group | Candidate | str | int


class Look(NamedTuple):
    """How a cluster appears in a fitted model, and so in every file."""

    number: int
    name: str | None
    colour: str


@all_on_one_thread
class Snapshot:
    """Read-only, worked out on first use, and safe to use while another thread goes on asking.

    Its methods are those of the interview.
    """

    def __init__(self, shared: Shared, record: Record, labelling: Labelling) -> None:
        self._settings, self._accuracies, self._ids = shared.settings, shared.accuracies, record.ids
        self._shared, self._strangers = shared, record.unfamiliar_rows
        self._earlier_groups = record.heritage.groups if record.heritage else []
        self.standing, self.labelling = record.standing, labelling
        self._log_notice = record.notice()
        self._believed: Answers | None = None

    @cached_property
    def checking(self) -> Checking:
        return Checking(self._shared, self.standing, self.labelling)

    def labels(self, refresh: bool = True) -> np.ndarray:
        return self.labelling.of_all(refresh).labels.copy()

    def confidence(self, refresh: bool = True) -> np.ndarray:
        labels, confidence = self.labelling.of_all(refresh)
        n_clusters = len(np.unique(labels[labels >= 0]))
        if correction := self.correction(refresh):
            is_open = self.checking.placed.is_open & (labels >= 0)
            confidence = np.where(
                is_open, recalibrated(confidence, 1, n_clusters, correction), confidence
            )
        if not self.labelling.is_labelled:  # what is unfamiliar takes the network to tell
            return confidence
        is_guess = self.labelling.unfamiliar()
        is_guess[list(self._confirmed())] = False  # the answers have placed them
        guess = np.minimum(confidence, unfamiliar_confidence(n_clusters))
        return np.where(is_guess, guess, confidence)

    def correction(self, refresh: bool = True) -> float:
        """How the checks change the model's confidence, for `recalibrated`."""
        if not self.labelling.answers.checks or not (found := self.checking.measurement):
            return 0.0
        labels, confidence = self.labelling.of_all(refresh)
        doubt = 1 - confidence[self.checking.placed.is_open & (labels >= 0)]
        return found.correction(doubt.mean()) if len(doubt) else 0.0

    def proposed(self, rows: list[int]) -> list[Group]:
        """The group that each of a few series is in now. It does not label all of a large X."""
        groups = {group.cluster: group for group in self.groups()}
        largest = max(groups.values(), key=lambda group: group.size)
        return [groups.get(one, largest) for one in self.labelling.of_rows(np.array(rows, int))]

    def unfamiliar(self) -> list[Any]:
        return self._ids[self.is_unfamiliar()].tolist()

    def is_unfamiliar(self) -> np.ndarray:
        """To this model, or to the one that it goes on from."""
        mask = self.labelling.unfamiliar()
        mask[self._strangers] = True
        return mask & self.labelling.is_counted()

    def cluster_of(self, member: Any) -> int:
        row, pool = row_of(self._ids, member), self.labelling.pool
        if row in pool.position and not self.labelling.is_smoothed:
            return int(self.labelling.pool_labels()[pool.position[row]])
        return int(self.labelling.of_all().labels[row])

    def segments(self) -> pd.DataFrame:
        names = {cluster: look.name for cluster, look in self.looks().items()}
        return segment_table(
            self._settings.panel.data,
            self.labels(),
            self.confidence(),
            names,
            self.labelling.unfamiliar(),
            self._settings.min_duration,
        )

    def answers(self) -> list[Answer]:
        standing = self.standing
        return [answer_report(step.event, standing, self._ids) for step in standing.asked.values()]

    def settlements(self) -> list[Answer]:
        return settlement_reports(self.standing, self._ids)

    def error_rates(self) -> dict[str | None, float]:
        rates = self.labelling.posterior.error_rates
        return {name or None: rates[name] for name in self.standing.annotators if name in rates}

    def excluded(self) -> list[Any]:
        return self._ids[sorted(self.standing.excluded)].tolist()

    def groups(self) -> list[Group]:
        labelling, standing = self.labelling, self.standing
        posterior, rows, labels = labelling.posterior, labelling.pool.rows, labelling.pool_labels()
        is_estimate, sizes = not labelling.is_labelled, labelling.sizes()
        confirmed = self._confirmed()
        in_pool = np.isin(rows, list(confirmed))
        n_confirmed, identities = Counter(confirmed.values()), self.identities()
        groups, accuracies = [], self.cluster_accuracy()
        carried, is_stranger = (
            posterior.labels[~labelling.pool.in_X],
            np.isin(rows, self._strangers),
        )
        for cluster in self._clusters():
            members, earlier = np.flatnonzero(labels == cluster), np.flatnonzero(carried == cluster)
            order = np.lexsort((posterior.distances_to(cluster)[members], ~in_pool[members]))
            own = identities.get(cluster, [])
            accuracy = accuracies[cluster] if accuracies and sizes[cluster] else None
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
                earlier_examples=earlier[:EXAMPLES].tolist(),
                is_new=bool(2 * is_stranger[members].sum() > len(members))
                and not any(one in self._earlier_groups for one in own),
            )
            groups.append(group)
        return groups

    def _clusters(self) -> list[int]:
        """Those with a member, and an earlier model's groups that have none in X."""
        labelling = self.labelling
        labels, carried = labelling.pool_labels(), labelling.posterior.labels[~labelling.pool.in_X]
        old = np.intersect1d(carried, list(labelling.posterior.clusters.values())).astype(int)
        return np.union1d(labels[labels >= 0], old).tolist()

    def identities(self) -> dict[int, list[str]]:
        return self.labelling.identities(self.standing.names)

    def looks(self) -> dict[int, Look]:
        """Of each cluster that a fitted model would keep."""
        labelling, standing, identities = self.labelling, self.standing, self.identities()
        carried = labelling.posterior.labels[~labelling.pool.in_X]
        kept = np.concatenate([np.flatnonzero(labelling.sizes()), labelling.pool_labels(), carried])
        looks, spare = {}, count(len(standing.numbers))
        for number, cluster in enumerate(np.unique(kept[kept >= 0]).tolist()):
            if own := identities.get(cluster):
                name, index = self.name_of(own) or standing.titles[own[0]], standing.numbers[own[0]]
                looks[cluster] = Look(number, name, colour(index - 1))
            else:
                looks[cluster] = Look(number, None, colour(next(spare)))
        return looks

    def name_of(self, identities: list[str]) -> str | None:
        """Of a cluster that has these."""
        names = self.standing.names
        return next((names[one] for one in identities if one in names), "") or None

    def representatives(self) -> dict[int, list[np.ndarray]]:
        """Series for a fitted model to keep, of each cluster that has members or carried ones."""
        labelling, settings = self.labelling, self._settings
        pool, posterior = labelling.pool, labelling.posterior
        labels = np.where(pool.in_X, labelling.pool_labels(), posterior.labels)
        confirmed = np.isin(pool.rows, list(self._confirmed())) | ~pool.in_X
        size = settings.preparation.values_per_series(settings.panel)
        chosen = choose_representatives(pool, posterior, labels, confirmed, size)
        return {
            cluster: [np.array(settings.series(row), settings.panel.float_type) for row in rows]
            for cluster, rows in chosen.items()
        }

    def cluster(self, group: GroupLike) -> int | None:
        """The cluster of a group given in any way; None if the group holds no series."""
        posterior, standing = self.labelling.posterior, self.standing
        if isinstance(group, Integral):
            if group not in self._clusters():
                raise ValueError(f"There is no cluster {group}. See groups().")
            return int(group)
        if isinstance(group, Group | Candidate) and group.id is None:
            labels = self.labelling.pool_labels()[np.isin(self.labelling.pool.rows, group.examples)]
            return int(np.bincount(labels[labels >= 0]).argmax()) if (labels >= 0).any() else None
        identity = standing.find(str(getattr(group, "id", group)))[0]
        if identity not in standing.numbers:
            raise ValueError(f"There is no group {group!r}. See groups().")
        return posterior.clusters.get(identity)

    def members(self, group: GroupLike, refresh: bool = True) -> list[Any]:
        if (cluster := self.cluster(group)) is None:
            return []
        labels, confidence = self.labels(refresh), self.confidence(refresh)
        rows = np.flatnonzero(labels == cluster)
        return self._ids[rows[confidence[rows].argsort(stable=True)]].tolist()

    def settled(self) -> np.ndarray:
        """The rows that were excluded, or put into a group by an answer that is believed."""
        placed = (one.row for one in self.believed().groups if one.group)
        return np.array(sorted({*placed, *self.standing.excluded}), int)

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
            self.believed()
            .renumbered({row: row for row in self.labelling.pool.position})
            .as_pairs()
        )
        return Constraints(pairs, transitivity, len(self.labelling.posterior.centres))

    def progress(self) -> Progress:
        constraints, accuracy = self.constraints(), self.accuracy()
        n_checks, n_unsure_checks = self.standing.count_checks()
        if accuracy:
            self._accuracies[len(self.standing.asked)] = accuracy
        return Progress(
            n_queries=len(self.standing.asked),
            budget=self._settings.budget,
            n_groups=len(self._clusters()),
            n_must_link=constraints.n_must_link,
            n_cannot_link=constraints.n_cannot_link,
            n_doubted=len(self._doubted()),
            accuracy=accuracy and accuracy.estimate,
            notice=" ".join(filter(None, [self.notice(), self._log_notice])) or None,
            accuracy_interval=accuracy and accuracy[1:],
            n_checks=n_checks,
            n_unsure_checks=n_unsure_checks,
            is_enough=self.checking.is_enough,
            should_check=self.checking.should_check,
        )

    def accuracy(self) -> Accuracy | None:
        """None while the model has only its own guesses to go by."""
        found = self.checking.measurement
        return found.overall if found else None

    def cluster_accuracy(self) -> list[Accuracy] | None:
        found = self.checking.measurement
        return found.of_clusters if found else None

    def accuracy_history(self) -> list[tuple[int, Accuracy]]:
        now = len(self.standing.asked)
        history = [
            (n, accuracy) for n, accuracy in sorted(self._accuracies.copy().items()) if n < now
        ]
        return [*history, (now, accuracy)] if (accuracy := self.accuracy()) else history

    def notice(self) -> str | None:
        found, given = self.labelling.posterior.n_kinds, self._settings.n_clusters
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
        """The answers that the posterior rests on, without stand-ins and carried series."""
        if self._believed is None:
            answers, posterior = self.labelling.own_answers, self.labelling.posterior
            rows = self.labelling.pool.rows.tolist()
            kept = {(rows[a], rows[b], same) for a, b, same, _ in posterior.believed.answers}
            dropped = answers.guessed | {rows[row] for row in posterior.overruled}
            self._believed = Answers(
                tuple(one for one in answers.pairs if one.same is None or one[:3] in kept),
                tuple(one for one in answers.groups if one.row not in dropped),
            )
        return self._believed

    def _doubted(self) -> list[events.Pair | events.Group]:
        """An answer from before a split is not doubted for a series that went with the new part."""
        labelling, standing = self.labelling, self.standing
        answers, clusters = labelling.answers, labelling.posterior.clusters
        is_learnt = self._settings.learns_from_checks
        rows, labels = labelling.pool.rows.tolist(), labelling.posterior.labels.tolist()
        label = dict(zip(rows, labels, strict=True))
        split_off = {row for group, row in answers.lumped if label.get(row) == clusters.get(group)}
        believed = {one[:3] for one in self.believed().pairs}
        overruled = {rows[row] for row in labelling.posterior.overruled}
        overruled.update(one.row for one in answers.repeats)

        def is_doubted(answer: events.Pair | events.Group) -> bool:
            said, row = standing.verdict(answer), answer.series[0]
            if said is None or any(one in split_off or one not in label for one in answer.series):
                return False
            if isinstance(answer, events.Pair):
                return (*answer.series, said) not in believed
            return row in overruled and label[row] != clusters.get(said)

        asked = (step.event for step in standing.asked.values())
        asked = (one for one in asked if is_learnt or not one.drawn_from)
        asked = (one for one in asked if frozenset(one.series) not in standing.settled)
        return [one for one in asked if answers.excluded.isdisjoint(one.series) and is_doubted(one)]

    def _confirmed(self) -> dict[int, int]:
        """The cluster of each series that believed answers place."""
        labelling = self.labelling
        posterior, rows, labels = labelling.posterior, labelling.pool.rows, labelling.pool_labels()
        linked = [row for members in posterior.believed.acs for row in members if labels[row] >= 0]
        confirmed = dict(zip(rows[linked].tolist(), labels[linked].tolist(), strict=True))
        for row, group, _ in self.believed().groups:
            if group in posterior.clusters:
                confirmed[row] = posterior.clusters[group]
        return confirmed
