"""The desk for a whole interview. Its view is the open question; all else is read on request."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from datc._support.wording import counted, quoted
from datc.data.panel import id_at
from datc.labelling.desk import Desk, Job, Json, card, stamped
from datc.labelling.drawing.catalogue import Catalogue
from datc.labelling.listings import Listings
from datc.labelling.roster import Roster
from datc.labelling.summary import action_words, group_entries, summarise
from datc.labelling.timeline import Timeline

if TYPE_CHECKING:
    from datc.active.interview import BaseInterview
    from datc.active.reports import Action

_PEERS = 4
_CANDIDATES_IN_FULL, _MEMBERS = 6, 3
_LONGEST_NAME, _LONGEST_ID = 80, 20


class InterviewDesk(Desk):
    """On Finish, `deliver` gets the fitted model and returns lines that say where it went.

    Without it, fitting is left to the caller. A request gives a group as `group`, its reference,
    or as `name`, where "" opens a group without one.
    """

    def __init__(
        self,
        interview: "BaseInterview",
        deliver: Callable[[Any], list[str]] | None = None,
        *,
        channels: Sequence[str] | None = None,
        times: Any = None,
        title: str = "",
    ) -> None:
        super().__init__(Catalogue.of(interview.panel, interview.ids, channels, times))
        interview.who = "person"
        self._interview, self._deliver, self._title = interview, deliver, title
        self._roster = Roster(interview)
        self._listings = Listings(interview, self._roster, self.catalogue)
        self._timeline = Timeline(interview, self._roster, self.catalogue)
        self._seen, self._n_turns = interview.version, 0
        self._outcome: Json = {}
        self.view = self._describe()

    def _actions(self) -> dict[str, Callable[..., Json | None]]:
        interview = self._interview
        return {
            "answer": self._answer,
            "change": self._change,
            "remove": lambda number: interview.retract(*self._answered(number).ids),
            "assign": self._assign,
            "stretch": self._assign_stretch,
            "exclude": lambda **series: interview.exclude(self._ids(**series)),
            "include": lambda **series: interview.include(self._ids(**series)),
            "merge": self._merge,
            "name": self._name,
            "undo": self._undo,
            "switch": lambda asking: setattr(interview, "question", asking),
            "channels": self.catalogue.sketches.show_channels,
            "finish": self._finish,
        }

    def _reads(self) -> dict[str, Callable[..., Json | Job]]:
        return {
            **super()._reads(),
            "summarise": self._summarise,
            "review": lambda number: {"review": self._asking(self._answered(number).rows)},
            "label": self._roster.label_all,
            "list": self._listings.make,
            "members": self._listings.screen,
            "track": self._timeline.track,
            "describe": self._timeline.describe,
        }

    def _turn(self) -> str:
        if (version := self._interview.version) != self._seen:
            self._seen, self._n_turns = version, self._n_turns + 1
        question = self._interview.ask()
        return f"{self._key}:{self._n_turns}:{question and question.rows}"

    def _version(self) -> str:
        """Changes with anything that a summary or a screen of members shows."""
        channel, n_runs = self.catalogue.sketches.first_channel, self._roster.n_runs
        return f"{self._key}:{self._interview.version}:{channel}:{n_runs}"

    def _is_behind(self) -> bool:
        return not self.finished and self._version() != self.view.get("version")

    def _answer(self, **said: Any) -> Json:
        question, shown = self._interview.ask(), self.view.get("question")
        if not (question and shown and _rows(question.rows) == shown["rows"]):
            raise ValueError("That question is no longer open.")
        self._interview.tell(question, self._meaning(len(shown["rows"]), **said))
        return self._group_of_last()

    def _change(self, number: int, **said: Any) -> None:
        a, b, *_ = *(ids := self._answered(number).ids), None
        self._interview.correct(a, b, self._meaning(len(ids), **said))

    def _assign(self, rows: Sequence[int] = (), listing: int | None = None, **group: str) -> Json:
        self._interview.assign(self._ids(rows, listing), self._target(**group))
        return self._group_of_last()

    def _assign_stretch(self, recording: int, steps: Sequence[int], **group: str) -> None:
        first, stop = steps
        self._interview.assign_stretch(recording, first, stop, self._target(**group), steps=True)

    def _merge(self, kept: str, merged: str) -> Json:
        self._interview.merge(self._roster[kept], self._roster[merged])
        return self._group_of_last()

    def _name(self, group: str, name: str) -> Json:
        named, name = self._roster[group], _checked(name)
        if name and self._interview.group_named(name) not in (None, named.id):
            raise ValueError(
                f"Another group is called {quoted(name)}. Merge the two, or rename it."
            )
        self._turn()
        self._interview.name_group(named, name)
        self._seen = self._interview.version  # the turn stays: a click may be on its way
        return self._group_of_last()

    def _undo(self) -> Json:
        words = self._last_words()
        self._interview.undo()
        return {"undone": words}

    def _finish(self) -> None:
        lines, groups = ["The work goes on in Python. Any further questions appear here."], []
        if self._deliver:
            fitted = self._interview.finish()  # type: ignore[attr-defined]
            groups = group_entries(self._interview.groups(), self._roster, self.catalogue)
            lines = [_result(groups, fitted.n_queries_), *self._deliver(fitted)]
        self._outcome = {"lines": lines, "groups": groups}
        self.finished = True

    def _meaning(self, n_series: int, **said: Any) -> Any:
        if n_series == 1:
            return self._target(**said)
        if set(said) != {"same"}:
            raise ValueError("A pair is the same, different or unsure.")
        return said["same"]

    def _target(self, group: str | None = None, name: str | None = None) -> Any:
        if group is not None:
            return self._roster[group]
        return None if name is None else _checked(name) or self._interview.new_group()

    def _ids(self, rows: Sequence[int] = (), listing: int | None = None) -> list[Any]:
        if listing is not None:
            return self._interview.ids[self._listings.rows_left(listing)].tolist()
        return self._interview.ids[self.catalogue.checked(rows)].tolist()

    def _answered(self, number: int) -> "Action":
        for action in self._interview.history():
            if action.number == number and action.kind in ("pair", "group"):
                return action
        raise ValueError(f"There is no answer {number}.")

    def _group_of_last(self) -> Json:
        last = self._interview.last_action()
        return {"group": last and last.group}

    def _last_words(self) -> str | None:
        last = self._interview.last_action()
        return action_words(last, self._roster, self.catalogue) if last else None

    def _summarise(self) -> Job:
        interview = self._interview
        version, snapshot, actions = self._version(), interview.snapshot(), interview.history()
        work = partial(summarise, snapshot, actions, self._roster, self.catalogue)
        return lambda: {"summary": {"version": version, **work()}}

    def _describe(self) -> Json:
        if self.finished:
            return card("Finished", final=True, **self._outcome)
        interview = self._interview
        turn, version, question = self._turn(), self._version(), interview.ask()
        is_spent = interview.budget is not None and interview.n_queries >= interview.budget
        return stamped(
            {
                **self._asking(_rows(question.rows) if question else []),
                "turn": turn,
                "version": version,
                "title": self._title,
                "n_series": len(self.catalogue),
                "n_recordings": self._timeline.n_recordings,
                "sketched": self.catalogue.sketches.channel_choices(),
                "n_queries": interview.n_queries,
                "budget": interview.budget,
                "can_switch": len(interview.questions) > 1,
                "ending": "The budget is used up" if is_spent else "Nothing is left to ask",
                "last": self._last_words(),
            }
        )

    def _asking(self, rows: list[int]) -> Json:
        """The series of a question, if there is one, with the groups that help to judge them."""
        interview, catalogue = self._interview, self.catalogue
        shown: Json = {"question": None, "candidates": [], "peers": None}
        if not rows:
            return shown | {"asking": interview.question}
        found = interview.candidates(id_at(interview.ids, rows[-1]))
        labels = self._roster.enrol(found)
        shown["question"] = catalogue.figures(rows)
        if len(rows) == 2:
            if found and (others := [row for row in found[0].examples if row not in rows]):
                members = catalogue.members(others[:_PEERS], _LONGEST_ID)
                shown["peers"] = {"group": labels[0]["title"], "members": members}
            return shown | {"asking": "pair"}
        for rank, (one, label) in enumerate(zip(found, labels, strict=True)):
            is_brief = rank >= _CANDIDATES_IN_FULL
            lanes = catalogue.sketches.group(one.examples, rows[0], is_brief)
            members = [] if is_brief else catalogue.members(one.examples[:_MEMBERS], _LONGEST_ID)
            shown["candidates"].append({**label, "lanes": lanes, "members": members})
        return shown | {"asking": "group"}


def _rows(question: Sequence[int | None]) -> list[int]:
    return [row for row in question if row is not None]


def _checked(name: str) -> str:
    if len(name := name.strip()) > _LONGEST_NAME:
        raise ValueError(f"A name has at most {_LONGEST_NAME} characters.")
    return name


def _result(groups: list[Json], n_queries: int) -> str:
    n_series = sum(group["size"] for group in groups)
    found, answers = counted(len(groups), "group"), counted(n_queries, "answer")
    return f"{n_series:,} series in {found}, from {answers}."
