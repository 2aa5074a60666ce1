"""The desk for a whole interview: questions, groups, progress and history."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from datc.data.wording import counted
from datc.labelling.desk import Desk, Json, card, stamped
from datc.labelling.drawing.catalogue import Catalogue

if TYPE_CHECKING:
    from datc.estimator import Interview

_PEERS = 4
_GROUP_SKETCHES = 3
_LONGEST_NAME = 80


class InterviewDesk(Desk):
    """On Finish, `deliver` gets the fitted model and returns lines that say where it went.

    Without it, fitting is left to the caller.
    """

    def __init__(
        self,
        interview: "Interview",
        deliver: Callable[[Any], list[str]] | None = None,
        *,
        channels: Sequence[str] | None = None,
        times: Any = None,
        title: str = "",
    ) -> None:
        panel = interview.panel
        channels = panel.channels if channels is None else channels
        super().__init__(Catalogue(panel, interview.ids, channels, times))
        self._interview, self._deliver, self._title = interview, deliver, title
        self._key = secrets.token_hex(8)
        self._outcome = ["The work goes on in Python. Any further questions appear here."]
        self.view = self._describe()

    def _actions(self) -> dict[str, Callable[..., Any]]:
        return {
            "answer": self._answer,
            "undo": self._interview.undo,
            "change": lambda number, same: self._interview.correct(*self._about(number), same),
            "remove": lambda number: self._interview.retract(*self._about(number)),
            "name": self._name,
            "finish": self._finish,
        }

    def _turn(self) -> str:
        # Asking first also takes in what another process has added to the log.
        question = self._interview.ask()
        return f"{self._key}:{hash((question and question.rows, *self._interview.answers()))}"

    def _answer(self, same: bool | None) -> None:
        question = self._interview.ask()
        if question is None or list(question.rows) != self.view["question"]["rows"]:
            raise ValueError("That question is no longer open.")
        self._interview.tell(question, same)

    def _about(self, number: int) -> tuple[Any, Any]:
        answers = self._interview.answers()
        if not 1 <= number <= len(answers):
            raise ValueError(f"There is no answer {number}.")
        return answers[number - 1][:2]

    def _name(self, member: int, name: str) -> None:
        if len(name := name.strip()) > _LONGEST_NAME:
            raise ValueError(f"A name has at most {_LONGEST_NAME} characters.")
        self._interview.name_group(self._interview.ids[member], name)

    def _finish(self) -> None:
        if self._deliver:
            fitted = self._interview.finish()
            self._outcome = [_result(fitted), *self._deliver(fitted)]
        self.finished = True

    def _describe(self) -> Json:
        if self.finished:
            return card("Finished", self._outcome, final=True)
        interview = self._interview
        turn, question = self._turn(), interview.ask()
        groups = {group.cluster: group for group in interview.groups()}
        is_spent = interview.budget is not None and interview.n_queries >= interview.budget
        peers = None
        if question:
            group = groups[interview.cluster_of(interview.ids[question.rows[1]])]
            others = [row for row in group.examples if row not in question.rows][:_PEERS]
            peers = {"group": _title(group), "members": list(map(self.catalogue.sketch, others))}
        return stamped(
            {
                "turn": turn,
                "title": self._title,
                "question": question and self.catalogue.pair(question.rows),
                "ending": "The budget is used up" if is_spent else "Nothing is left to ask",
                "peers": peers,
                "progress": {**asdict(interview.progress()), "n_series": len(self.catalogue)},
                "groups": [self._group(group) for group in groups.values()],
                "history": self._history(),
            }
        )

    def _group(self, group: Any) -> Json:
        sketches = map(self.catalogue.sketch, group.examples[:_GROUP_SKETCHES])
        return {
            "cluster": group.cluster,
            "name": group.name or "",
            "title": _title(group),
            "size": group.size,
            "n_confirmed": group.n_confirmed,
            "member": group.examples[0],  # a name is tied to a series: cluster numbers change
            "lines": [sketch["lanes"][0]["lines"][0] for sketch in sketches],
        }

    def _history(self) -> list[Json]:
        """The answers. A doubted one has `against`: the numbers of those that contradict it."""
        interview, answers = self._interview, self._interview.answers()
        numbers = {answer[:2]: number for number, answer in enumerate(answers, 1)}
        against = {
            doubt[:2]: sorted(numbers[link[:2]] for link in doubt.chain if link[:2] in numbers)
            for doubt in interview.doubts()
        }
        return [
            {
                "number": numbers[a, b],
                "rows": [interview.ids.get_loc(a), interview.ids.get_loc(b)],
                "ids": [str(a), str(b)],
                "same": same,
                "against": against.get((a, b)),
            }
            for a, b, same in answers
        ]


def _result(fitted: Any) -> str:
    """What a finished interview came to."""
    groups, answers = counted(fitted.n_clusters_, "group"), counted(fitted.n_queries_, "answer")
    return f"{len(fitted.labels_):,} series in {groups}, from {answers}."


def _title(group: Any) -> str:
    return group.name or f"Group {group.cluster}"
