"""The desk for a whole interview. Its view is the open question; all else is read on request."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from datc._support.wording import counted, quoted
from datc.data.panel import id_at
from datc.labelling.annotators import describe_annotators
from datc.labelling.check_screen import CheckScreen
from datc.labelling.desk import Desk, Job, Json, card, stamped
from datc.labelling.drawing.catalogue import Catalogue
from datc.labelling.listings import Listings
from datc.labelling.roster import Roster
from datc.labelling.summary import action_words, group_entries, summarise
from datc.labelling.timeline import Timeline

if TYPE_CHECKING:
    from datc.active.interview import BaseInterview
    from datc.active.reports import Action
    from datc.active.snapshot import Snapshot

_PEERS = 4
_CANDIDATES_IN_FULL, _MEMBERS = 6, 3
_LONGEST_NAME, _LONGEST_ID = 80, 20


class Change(NamedTuple):
    """The last action, or its undoing."""

    before: "Snapshot | None"
    after: "Snapshot"
    rows: list[int]  # that it was about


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
        super().__init__(
            Catalogue.of(interview.panel, interview.ids, channels, times, interview.earlier_series)
        )
        interview.who = "person"
        self._interview, self._deliver, self._title = interview, deliver, title
        self._roster = Roster(interview)
        self._listings = Listings(interview, self._roster, self.catalogue, self._moved)
        self._timeline = Timeline(interview, self._roster, self.catalogue)
        self._checks = CheckScreen(interview, self._roster, self.catalogue, self._target)
        self._seen, self._n_turns = interview.own_version, 0
        self._outcome: Json = {}
        self._latest = Change(None, interview.snapshot(), [])
        self.view = self._describe()

    def _actions(self) -> dict[str, Callable[..., Json | None]]:
        interview = self._interview
        return {
            "answer": self._answer,
            "check": self._checks.record,
            "begin_checks": interview.ask_checks,
            "stop_checks": lambda: interview.ask_checks(0),
            "change": self._change,
            "remove": self._remove,
            "settle": self._settle,
            "reopen": self._reopen,
            "assign": self._assign,
            "stretch": self._assign_stretch,
            "exclude_stretch": lambda recording, steps: interview.exclude_stretch(
                recording, *steps, steps=True
            ),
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
            "checks": self._checks.show,
            "label": self._roster.label_all,
            "list": self._listings.make,
            "members": self._listings.screen,
            "choices": self._listings.choices,
            "track": self._timeline.track,
            "describe": self._timeline.describe,
        }

    def _turn(self) -> str:
        if (version := self._interview.own_version) != self._seen:
            self._seen, self._n_turns = version, self._n_turns + 1
        question = self._interview.ask()
        return f"{self._key}:{self._n_turns}:{question and question.rows}"

    def _version(self) -> str:
        """Changes with anything that a summary or a screen of members shows."""
        channel, n_runs = self.catalogue.sketches.first_channel, self._roster.n_runs
        return f"{self._key}:{self._interview.version}:{channel}:{n_runs}"

    def _is_behind(self) -> bool:
        return not self.finished and self._version() != self.view.get("version")

    def _answer(self, **said: Any) -> None:
        question, shown = self._interview.ask(), self.view.get("question")
        if not (question and shown and _rows(question.rows) == shown["rows"]):
            raise ValueError("That question is no longer open.")
        self._interview.tell(question, self._meaning(len(shown["rows"]), **said))

    def _change(self, number: int, **said: Any) -> None:
        a, b, *_ = *(ids := self._answered(number).ids), None
        self._interview.correct(a, b, self._meaning(len(ids), **said))

    def _remove(self, number: int) -> None:
        if (action := self._answered(number)).annotator != self._interview.annotator:
            raise ValueError("That answer is another annotator's. Change it to overrule it.")
        self._interview.retract(*action.ids)

    def _settle(self, rows: Sequence[int], **said: Any) -> None:
        a, b, *_ = *(ids := self._ids(rows)), None
        self._interview.correct(a, b, self._meaning(len(ids), **said))

    def _reopen(self, rows: Sequence[int]) -> None:
        if frozenset(rows) not in self._interview.snapshot().standing.settled:
            raise ValueError("That question is open already.")
        self._interview.retract(*self._ids(rows))

    def _assign(self, group: str | None = None, name: str | None = None, **series: Any) -> None:
        self._interview.assign(self._ids(**series), self._target(group, name))

    def _assign_stretch(self, recording: int, steps: Sequence[int], **group: str) -> None:
        first, stop = steps
        self._interview.assign_stretch(recording, first, stop, self._target(**group), steps=True)

    def _merge(self, kept: str, merged: str) -> None:
        self._interview.merge(self._roster[kept], self._roster[merged])

    def _name(self, group: str, name: str) -> None:
        named, name = self._roster[group], _checked(name)
        if name and self._interview.group_named(name) not in (None, named.id):
            raise ValueError(
                f"Another group is called {quoted(name)}. Merge the two, or rename it."
            )
        self._turn()
        self._interview.name_group(named, name)
        self._seen = self._interview.own_version  # the turn stays: a click may be on its way

    def _undo(self) -> Json:
        words, last = self._last_words(), self._interview.last_action()
        self._interview.undo()
        self._note_change(last)
        if were_checks := last is not None and last.kind == "checks":
            self._interview.ask_checks(0)  # they come back as a screen, not one by one
        return {"undone": words, "were_checks": were_checks}

    def _finish(self) -> None:
        lines, groups = ["The work goes on in Python. Any further questions appear here."], []
        if self._deliver:
            fitted = self._interview.finish()  # type: ignore[attr-defined]
            groups = group_entries(self._roster.at_hand(self._interview.snapshot()), self.catalogue)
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

    def _ids(
        self, rows: Sequence[int] = (), listing: int | None = None, but: Sequence[int] = ()
    ) -> list[Any]:
        """Of the rows, and of all that are left in a listing `but` some."""
        chosen = self.catalogue.checked(rows) if rows or listing is None else []
        if listing is not None:
            chosen += np.setdiff1d(self._listings.rows_left(listing), [*but, *chosen]).tolist()
        return self._interview.ids[chosen].tolist()

    def _answered(self, number: int) -> "Action":
        for action in self._interview.history():
            if action.number == number and action.kind in ("pair", "group"):
                return action
        raise ValueError(f"There is no answer {number}.")

    def _last_words(self) -> str | None:
        last, standing = self._interview.last_action(), self._interview.snapshot().standing
        return action_words(last, standing, self.catalogue) if last else None

    def _note_change(self, action: "Action | None") -> None:
        now, before = self._interview.snapshot(), self._latest.after
        if now.standing is not before.standing:
            self._latest = Change(before, now, action.rows if action else [])

    def _moved(self) -> Callable[[], np.ndarray | None]:
        """The work of finding the other series that the last change moved."""
        (before, after, rows), at_hand = self._latest, self._roster.at_hand

        def work() -> np.ndarray | None:
            earlier = before and at_hand(before)  # first, as the learner keeps only its last fit
            moved = at_hand(after).moved_since(earlier) if earlier else None
            return None if moved is None else np.setdiff1d(moved, rows)

        return work

    def _summarise(self) -> Job:
        interview = self._interview
        version, snapshot, actions = self._version(), interview.snapshot(), interview.history()
        self._note_change(interview.last_action())
        before, find_moved = self._latest.before, self._moved()
        ending = None if self.view.get("question") else self._ending()

        def job() -> Json:
            moved, state = find_moved(), self._roster.at_hand(snapshot)
            is_whole = state.is_exact and before is not None and before.labelling.is_labelled
            tally = None if moved is None else {"count": len(moved), "is_exact": is_whole}
            summary = summarise(state, actions, self.catalogue, ending)
            summary["annotators"] = describe_annotators(snapshot, interview.ids, self.catalogue)
            return {"summary": {"version": version, "moved": tally, **summary}}

        return job

    def _describe(self) -> Json:
        if self.finished:
            return card("Finished", final=True, **self._outcome)
        interview = self._interview
        self._note_change(interview.last_action())
        turn, version, question = self._turn(), self._version(), interview.ask()
        last, n_due_checks = interview.last_action(), interview.n_due_checks
        return stamped(
            {
                **self._asking(_rows(question.rows) if question else [], self._order_shown(turn)),
                "turn": turn,
                "version": version,
                "title": self._title,
                "annotator": interview.annotator,
                "n_series": len(self.catalogue),
                "n_recordings": self._timeline.n_recordings,
                "columns": self.catalogue.facts.names,
                "sketched": self.catalogue.sketches.channel_choices(),
                "n_queries": interview.n_queries,
                "n_questions": interview.n_questions,
                "n_due_checks": n_due_checks,
                "budget": interview.question_budget,
                "can_switch": len(interview.questions) > 1 and not n_due_checks,
                "ending": None if question else self._ending(),
                "last": self._last_words(),
                "was_check": last is not None and last.is_check,
                "tally": self._checks.tally,
            }
        )

    def _ending(self) -> str:
        interview = self._interview
        if (budget := interview.question_budget) is not None and interview.n_questions >= budget:
            return "The budget is used up"
        is_shown = interview.snapshot().checking.is_enough
        return "The accuracy is high enough" if is_shown else "Nothing is left to ask"

    def _order_shown(self, turn: str) -> list[str]:
        """The groups beside a question stay where they are while colleagues answer."""
        view = getattr(self, "view", {})
        return [one["ref"] for one in view["candidates"]] if view.get("turn") == turn else []

    def _asking(self, rows: list[int], order: Sequence[str] = ()) -> Json:
        """The series of a question, if there is one, with the groups that help to judge them."""
        interview, catalogue = self._interview, self.catalogue
        shown: Json = {"question": None, "candidates": [], "peers": None}
        if not rows:
            return shown | {"asking": interview.question}
        found = interview.candidates(id_at(interview.ids, rows[-1]))
        shown["question"] = catalogue.figures(rows)
        if len(rows) == 2:
            if found and (
                others := [row for row in catalogue.examples(found[0]) if row not in rows]
            ):
                members = catalogue.members(others[:_PEERS], _LONGEST_ID)
                standing, group = interview.snapshot().standing, found[0].id
                title = standing.titles[group] if group else ""
                shown["peers"] = {"group": title, "members": members}
            return shown | {"asking": "pair"}
        listed, place = self._roster.candidates(found), {ref: at for at, ref in enumerate(order)}
        listed.sort(key=lambda one: place.get(one[0]["ref"], len(place)))
        for rank, (label, one) in enumerate(listed):
            is_brief, examples = rank >= _CANDIDATES_IN_FULL, catalogue.examples(one)
            lanes = catalogue.sketches.group(examples, rows[0], is_brief)
            members = [] if is_brief else catalogue.members(examples[:_MEMBERS], _LONGEST_ID)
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
