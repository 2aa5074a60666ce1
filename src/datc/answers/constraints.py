"""All that follows from a list of answers by transitivity, held as sets and never as pairs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from datc.answers.answer import PairAnswer, unordered


class Constraints:
    """The must-link and cannot-link pairs that answers imply.

    Series are given by their rows in X.

    Parameters
    ----------
    answers : iterable of PairAnswer
        In order. One that contradicts those before it is left out.
    transitivity : bool, default=True
        If False, only the answered pairs count.
    n_clusters : int, optional
        The most annotation cluster sets that single series may open.

    Examples
    --------
    >>> answers = PairAnswer(0, 1, True), PairAnswer(1, 2, True), PairAnswer(2, 3, False)
    >>> constraints = Constraints(answers)
    >>> constraints
    Constraints(3 must-link, 3 cannot-link, from 3 answers)
    >>> constraints.acs, constraints.implied(0, 3)
    ([[0, 1, 2], [3]], False)
    """

    def __init__(
        self,
        answers: Iterable[PairAnswer] = (),
        transitivity: bool = True,
        n_clusters: int | None = None,
    ) -> None:
        self.transitivity = transitivity
        self.n_clusters = n_clusters
        self.answers: list[PairAnswer] = []
        self.n_must_link = 0
        self.n_cannot_link = 0
        self._answered: dict[tuple[int, int], bool | None] = {}
        # A set goes by one of its members.
        self._set_of: dict[int, int] = {}
        self._members: dict[int, list[int]] = {}
        self._apart: dict[int, set[int]] = {}
        for answer in answers:
            self.add(answer)

    def __repr__(self) -> str:
        return (
            f"Constraints({self.n_must_link} must-link, {self.n_cannot_link} cannot-link, "
            f"from {len(self.answers)} answers)"
        )

    def add(self, answer: PairAnswer) -> bool:
        """Take in one answer, unless it contradicts the others. Returns whether it was taken."""
        a, b, same, _ = answer
        known = self.implied(a, b)
        if None not in (known, same) and known != same:
            return False
        self.answers.append(answer)
        for row in (a, b):
            if row not in self._set_of:
                self._set_of[row], self._members[row], self._apart[row] = row, [row], set()
        if same is None or known is not None:
            return True
        self._answered[answer.pair] = same
        if not self.transitivity:
            self.n_must_link += same
            self.n_cannot_link += not same
        elif same:
            self._join(self._set_of[a], self._set_of[b])
        else:
            self._separate(self._set_of[a], self._set_of[b])
        return True

    def implied(self, a: int, b: int) -> bool | None:
        """True for a must-link, False for a cannot-link, None if nothing follows."""
        if a == b:
            return True
        if not self.transitivity:
            return self._answered.get(unordered(a, b))
        if a not in self._set_of or b not in self._set_of:
            return None
        first, second = self._set_of[a], self._set_of[b]
        return True if first == second else False if second in self._apart[first] else None

    @property
    def rows(self) -> list[int]:
        """The series that have a constraint."""
        return sorted({row for pair in self._answered for row in pair})

    @property
    def sets(self) -> list[list[int]]:
        """Every series asked about, with those that must link in one set, oldest set first."""
        return [self._members[name] for name in dict.fromkeys(self._set_of.values())]

    def members(self, row: int) -> list[int]:
        """The series known to be of this one's kind, itself included."""
        return self._members[self._set_of[row]] if row in self._set_of else [row]

    def distinct_sets(self, limit: int | None = None) -> list[list[int]]:
        """Sets that are all known to differ from each other, oldest first."""
        by_age = list(dict.fromkeys(self._set_of.values()))
        chosen: set[int] = set()
        for name in sorted(by_age, key=lambda name: -len(self._members[name])):
            if len(chosen) != limit and chosen <= self._apart[name]:
                chosen.add(name)
        return [self._members[name] for name in by_age if name in chosen]

    @property
    def acs(self) -> list[list[int]]:
        """The annotation cluster sets: each holds series confirmed to be of one kind."""
        distinct = {members[0] for members in self.distinct_sets(self.n_clusters)}
        return [sorted(s) for s in self.sets if len(s) > 1 or s[0] in distinct]

    @property
    def aas(self) -> list[list[int]]:
        """For each set of `acs`, the unplaced series confirmed not to be of its kind."""
        names = [self._set_of[members[0]] for members in self.acs]
        return [sorted(self._apart[name].difference(names)) for name in names]

    def relations(self, rows: Sequence[int]) -> np.ndarray:
        """Among distinct constrained `rows`: 1 for must-link, -1 for cannot-link, else 0."""
        names = [self._set_of[row] for row in rows]
        place = {name: i for i, name in enumerate(dict.fromkeys(names))}
        table = np.eye(len(place), dtype=np.int8)
        for name, i in place.items():
            table[i, [place[other] for other in self._apart[name] if other in place]] = -1
        if not self.transitivity:
            for (a, b), same in self._answered.items():
                if a in place and b in place:
                    table[place[a], place[b]] = table[place[b], place[a]] = 1 if same else -1
        index = [place[name] for name in names]
        return table[np.ix_(index, index)]

    def n_broken(self, labels: np.ndarray) -> int:
        """How many of the constraints these labels break."""
        if not self.transitivity:
            return sum(bool(labels[a] == labels[b]) != s for (a, b), s in self._answered.items())
        size = labels.max() + 1
        count = {name: np.bincount(labels[s], minlength=size) for name, s in self._members.items()}
        split = sum(c.sum() ** 2 - c @ c for c in count.values())
        joined = sum(count[one] @ count[other] for one in count for other in self._apart[one])
        return int(split + joined) // 2

    def chain(self, a: int, b: int) -> list[PairAnswer]:
        """The fewest answers that imply how a and b relate, from a to b. Empty if none do."""
        neighbours = defaultdict(list)
        for answer in self.answers:
            if answer.same is not None:
                neighbours[answer.a].append((answer.b, answer))
                neighbours[answer.b].append((answer.a, answer))
        # Breadth first; a path may cross one "different", since two imply nothing.
        paths: dict[tuple[int, int], list[PairAnswer]] = {(a, 0): []}
        queue = [(a, 0)]
        for row, crossed in queue:
            if row == b:
                return paths[row, crossed]
            for other, answer in neighbours[row]:
                step = (other, crossed + (not answer.same))
                if step[1] <= 1 and step not in paths:
                    paths[step] = [*paths[row, crossed], answer]
                    queue.append(step)
        return []

    def _separate(self, first: int, second: int) -> None:
        self.n_cannot_link += len(self._members[first]) * len(self._members[second])
        self._apart[first].add(second)
        self._apart[second].add(first)

    def _join(self, first: int, second: int) -> None:
        small, large = sorted((second, first), key=lambda name: len(self._members[name]))
        for name in self._apart[small] - self._apart[large]:
            self._separate(large, name)
        gained = sum(len(self._members[name]) for name in self._apart[large] - self._apart[small])
        self.n_cannot_link += gained * len(self._members[small])
        self.n_must_link += len(self._members[small]) * len(self._members[large])
        for name in self._apart.pop(small):
            self._apart[name].remove(small)
        for row in self._members[small]:
            self._set_of[row] = large
        self._members[large] += self._members.pop(small)
