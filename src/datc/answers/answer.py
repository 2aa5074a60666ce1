"""The answers that stand, as learners and strategies get them. Series are given by row."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

Pair = tuple[int, int]
Rows = tuple[int, int | None]  # of a question: a pair, or one series and None


class Again(NamedTuple):
    """A group question that is put once more on purpose, as its answer may have been a slip."""

    row: int
    other: None = None


def unordered(a: int, b: int) -> Pair:
    return (a, b) if a < b else (b, a)


def series_of(rows: Rows | None) -> list[int]:
    return [row for row in rows or () if row is not None]


def as_question(series: Sequence[int]) -> Rows:
    return series[0], series[1] if len(series) == 2 else None


class PairAnswer(NamedTuple):
    """Whether two series are of the same kind."""

    a: int
    b: int
    same: bool | None  # None: unsure
    certain: bool = False  # declared beforehand or confirmed afterwards, so never doubted

    @property
    def pair(self) -> Pair:
        return unordered(self.a, self.b)


class GroupAnswer(NamedTuple):
    """Which group a series is in."""

    row: int
    group: str | None  # an identity, not a name, and its text means nothing. None: unsure
    certain: bool = False


@dataclass(frozen=True)
class Answers:
    """All that is known of the series. No answer or exemplar touches an excluded row."""

    pairs: tuple[PairAnswer, ...] = ()  # in the order given
    groups: tuple[GroupAnswer, ...] = ()  # in the order given, at most one for a row
    excluded: frozenset[int] = frozenset()
    # (identity, its surest rows), noted when a cluster that had no identity was given one.
    exemplars: tuple[tuple[str, tuple[int, ...]], ...] = ()
    # Rows whose group answer is a model's own sure guess: fit to learn from, not to judge it by.
    guessed: frozenset[int] = frozenset()
    # Rows that the person picked and put into a group. They are alike, and no fair sample.
    corrected: frozenset[int] = frozenset()
    repeats: tuple[GroupAnswer, ...] = ()  # further answers about rows of `groups`, in order
    # (identity, row): the row's answers came before that group was split off, so it may be in it.
    lumped: frozenset[tuple[str, int]] = frozenset()
    checks: frozenset[Rows] = frozenset()  # the questions whose first series was drawn at random
    # (annotator, answer) for the answers above that were given under a name.
    signed: tuple[tuple[str, PairAnswer | GroupAnswer], ...] = ()
    # (annotator, whether they were right) for each answer to a question that was settled since.
    marked: tuple[tuple[str, bool], ...] = ()

    def __len__(self) -> int:
        return len(self.pairs) + len(self.groups) + len(self.repeats)

    @cached_property
    def asked(self) -> set[Rows]:
        """The questions that have an answer, each pair with its lower row first."""
        pairs: set[Rows] = {(a, b) if a < b else (b, a) for a, b, _, _ in self.pairs}
        return pairs | {(row, None) for row, _, _ in self.groups}

    def followed_by(self, news: "Answers") -> "Answers":
        return replace(
            self,
            pairs=self.pairs + news.pairs,
            groups=self.groups + news.groups,
            repeats=self.repeats + news.repeats,
            checks=self.checks | news.checks,
            signed=self.signed + news.signed,
        )

    def without(self, questions: Collection[Rows]) -> "Answers":
        """As if these had never been asked."""
        return replace(
            self,
            pairs=tuple(one for one in self.pairs if one[:2] not in questions),
            groups=tuple(one for one in self.groups if (one.row, None) not in questions),
            repeats=tuple(one for one in self.repeats if (one.row, None) not in questions),
            checks=self.checks.difference(questions),
        )

    def since(self, earlier: "Answers") -> "Answers | None":
        """The answers to questions since the earlier ones; None if more than that has changed."""
        news = Answers(
            self.pairs[len(earlier.pairs) :],
            self.groups[len(earlier.groups) :],
            repeats=self.repeats[len(earlier.repeats) :],
            checks=self.checks - earlier.checks,
            signed=self.signed[len(earlier.signed) :],
        )
        return (
            news if replace(earlier.followed_by(news), exemplars=self.exemplars) == self else None
        )

    def as_pairs(self) -> list[PairAnswer]:
        """All answers as pairs: each series links to its group's first, and the firsts differ."""
        first: dict[str, GroupAnswer] = {}
        links = []
        for one in sorted(self.groups, key=lambda one: not one.certain):
            if one.group is not None and first.setdefault(one.group, one) is not one:
                links.append(PairAnswer(one.row, first[one.group].row, True, one.certain))
        for a, b in combinations(first.values(), 2):
            links.append(PairAnswer(b.row, a.row, False, a.certain and b.certain))
        return sorted(links, key=lambda link: not link.certain) + list(self.pairs)

    def within(self, n_rows: int) -> "Answers":
        """Those about X, which has so many rows, without those about an earlier model's series."""
        return self.renumbered(range(n_rows))

    def renumbered(self, row: Mapping[int, int] | range) -> "Answers":
        """The answers about the rows in a mapping, with the numbers that it gives them."""

        def kept(rows: frozenset[int]) -> frozenset[int]:
            return frozenset(row[one] for one in rows if one in row)

        def moved(said: tuple[GroupAnswer, ...]) -> tuple[GroupAnswer, ...]:
            return tuple(GroupAnswer(row[one.row], *one[1:]) for one in said if one.row in row)

        def moved_pairs(said: tuple[PairAnswer, ...]) -> tuple[PairAnswer, ...]:
            inside = (one for one in said if one.a in row and one.b in row)
            return tuple(PairAnswer(row[one.a], row[one.b], *one[2:]) for one in inside)

        checks = (series_of(one) for one in self.checks)
        exemplars = (
            (group, tuple(row[one] for one in rows if one in row)) for group, rows in self.exemplars
        )
        return Answers(
            moved_pairs(self.pairs),
            moved(self.groups),
            kept(self.excluded),
            tuple((group, rows) for group, rows in exemplars if rows),
            kept(self.guessed),
            kept(self.corrected),
            moved(self.repeats),
            frozenset((group, row[one]) for group, one in self.lumped if one in row),
            frozenset(
                as_question([row[one] for one in rows])
                for rows in checks
                if all(one in row for one in rows)
            ),
            signed=tuple(
                (annotator, answer)
                for annotator, one in self.signed
                for answer in (
                    moved_pairs((one,)) if isinstance(one, PairAnswer) else moved((one,))
                )
            ),
            marked=self.marked,
        )
