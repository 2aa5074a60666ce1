"""Which checks are open, and whether a question or a check comes next. By rows of X."""

from collections.abc import Callable
from itertools import takewhile
from numbers import Integral

from datc.active.checks import SCREEN, draw_checks, in_drawn_order
from datc.active.labelling import Labelling, Shared
from datc.active.snapshot import Snapshot
from datc.answers.answer import Rows, series_of
from datc.answers.claims import Claims
from datc.answers.record import Record

_LOOKS_APART = 5  # answers between two looks at whether the target is reached
Tested = Callable[[], Labelling]  # gives what new checks are to test


class Agenda:
    """It does not hold its interview, whose claims must end as soon as it is dropped."""

    def __init__(self, shared: Shared, record: Record, claims: Claims) -> None:
        self._shared, self._settings, self._record = shared, shared.settings, record
        self._claims = claims
        self.open: set[Rows] = set()  # the checks that were drawn, and not yet answered
        self._due: list[Rows] = []

    @property
    def due(self) -> list[Rows]:
        """The open checks that come before any other question."""
        return [rows for rows in self._due if self._is_open(rows)]

    @property
    def n_questions(self) -> int:
        standing = self._record.standing
        return len(standing.asked) - standing.count_checks()[0]

    @property
    def n_final_checks(self) -> int:
        """Those that `n_checks` still calls for, once the questions are over."""
        return max(self._settings.n_checks - self._n_last_checks(), 0)

    def question_budget(self, budget: int | None) -> int | None:
        if budget is None or self._settings.target_accuracy is None:
            return budget
        return max(budget - len(self._record.standing.asked), 0) + self.n_questions

    def plan(
        self, budget: int | None, snapshot: Callable[[], Snapshot], is_batch: bool
    ) -> tuple[int, int]:
        """For how many questions the budget and the target leave room, and for how many checks."""
        budget, n_questions = self.question_budget(budget), self.n_questions
        n_left = len(self._settings.panel) if budget is None else budget - n_questions
        if self._settings.target_accuracy is None or n_left <= 0:
            return n_left, 0
        # A look takes a fit, so there are about ten while the answers double.
        doublings = (len(self._record.standing.asked) // (20 * _LOOKS_APART)).bit_length()
        if n_questions % (_LOOKS_APART * 2**doublings) and not (is_batch or self._n_last_checks()):
            return n_left, 0
        checking = snapshot().checking
        return n_left * (not checking.is_enough), min(SCREEN, n_left) * checking.should_check

    def draw(self, tested: Tested, question: str, count: int, own: list[Rows]) -> list[Rows]:
        """Checks about other series than those of `own`."""
        if not isinstance(count, Integral) or count < 0:
            raise ValueError(f"The number of checks must be 0 or more, not {count!r}.")
        if not count:
            return []
        given = self._shared, tested(), question

        def draw(others: list[Rows] | None) -> list[Rows]:
            taken = {rows[0] for rows in (*own, *(others or ()))}
            return draw_checks(*given, count, taken, self._record.annotator)

        drawn = self._claims.take("checks", own, draw)
        self.open.update(drawn)
        return drawn

    def waiting(self, tested: Tested, question: str, count: int) -> list[Rows]:
        """A series that was assigned since it was drawn stays, or that would hide an error.

        Pairs are drawn again, as the second series must be of the first one's present group.
        """
        if due := self.due:
            return due[:count]
        kept = []
        if count and question == "group":
            paired = {row for row, _ in self._record.standing.answers.checks}
            single = (rows for rows in self.open if rows[1] is None)
            left = (rows for rows in single if rows[0] not in paired and self._is_open(rows))
            kept = in_drawn_order(self._shared, left, self._record.annotator)[: max(count, 0)]
        return kept + self.draw(tested, question, count - len(kept), kept)

    def make_due(self, tested: Tested, question: str, count: int) -> None:
        self._due = []
        self._due = self.waiting(tested, question, count)

    def reopen(self, checks: list[Rows]) -> None:
        """Their answers were taken back."""
        self._due = checks + self.due
        self.open.update(checks)

    def _n_last_checks(self) -> int:
        """Those since the last other answer."""
        latest = (step.event for step in reversed(self._record.standing.asked.values()))
        return sum(1 for _ in takewhile(lambda one: one.drawn_from, latest))

    def _is_open(self, rows: Rows) -> bool:
        standing, series = self._record.standing, series_of(rows)
        is_settled = standing.answers_about(series) or standing.excluded.keys() & series
        return rows in self.open and not is_settled
