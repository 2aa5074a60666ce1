"""What the terminal shows, and how each key changes that.

`Dialogue` takes the keys. Its `DeskReader` fetches what the desk has beyond its view, and its
`Pace` tells a press that is meant for the question on screen from one that is not.
"""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Literal

from datc.labelling.desk import Desk, Json
from datc.labelling.drawing.catalogue import Figures

_VERDICTS = {"s": True, "d": False, "u": None}
_MOVES = {"up": -1, "left": -1, "down": 1, "right": 1, "pageup": -10, "pagedown": 10}
_TOO_SOON = "Ignored a key that was held, or came too soon after the last."
GLANCE = 0.2  # seconds; nobody judges a series this quickly
REPEAT_DELAY = 0.7  # a held key starts to repeat within this time,
_REPEAT_GAP = 0.25  # and from then on comes at least this often

Mode = Literal["question", "history", "find", "new", "groups", "merge", "finish"]


class Dialogue:
    """Keys are characters, or "enter", "escape", "backspace", "tab" and those of `_MOVES`.

    `redraw` is called, from another thread, when there is more to show.
    """

    def __init__(self, desk: Desk, redraw: Callable[[], None] = lambda: None) -> None:
        self._desk = desk
        self.is_interview = "version" in desk.view  # and not one pair on its own
        self.reader, self.pace = DeskReader(desk, redraw), Pace()
        self.mode: Mode = "question"
        self.cursor: int | None = None  # in `listed`
        self.typed: str | None = None  # once typing has begun
        self.reviewed: Json | None = None  # the entry of the history that an answer would change
        self.merging: list[Json] = []  # the group that is kept, and the other
        self.problem = self.notice = self.warning = ""
        self.overlaid = False

    @property
    def view(self) -> Json:
        return self._desk.view

    @property
    def subject(self) -> Json:
        """What is being judged: `asking`, `question`, and any `candidates` or `peers`."""
        return self.reader.review(self.reviewed) if self.reviewed else self.view

    @property
    def listed(self) -> list[Json]:
        """What the arrows move through."""
        if self.mode == "groups":
            return self.reader.summary(wait=True).get("groups", [])
        if self.mode == "history":
            return self.reader.summary(wait=True).get("history", [])[::-1]
        candidates = self.subject.get("candidates", [])
        return _matching(candidates, self.typed or "") if self.mode == "find" else candidates

    @property
    def chosen(self) -> Json | None:
        return None if self.cursor is None or not self.listed else self.listed[self.cursor]

    def press(self, key: str) -> None:
        self.warning = ""
        if key == "escape":
            self._enter("question")
        elif self.mode in ("merge", "finish"):
            self._confirm(key)
        elif key in _MOVES and self.mode != "new":
            self._move(_MOVES[key])
        elif self.mode in ("question", "history"):
            self._command(key.lower())
        elif key == "enter":
            self._rename() if self.mode == "groups" else self._choose_typed()
        else:
            self._type(key)

    def paste(self, text: str) -> None:
        """Into a name. Anywhere else its letters would be answers."""
        if self.mode in ("find", "new", "groups"):
            for character in text:
                self._type(character)

    def _command(self, key: str) -> None:
        if key == "o":
            self.overlaid = not self.overlaid
        elif key == "c":
            self.reader.next_channels(one_by_one=self.subject.get("asking") == "group")
        elif key == "f":
            self._enter("finish")  # asked for twice, as F lies beside D
        elif key == "g" and self.is_interview:
            self._enter("groups")
            self._point_at(0)
        elif key == "h" and self.is_interview:
            self._enter("history")
            doubted = (at for at, entry in enumerate(self.listed) if entry["against"] is not None)
            self._point_at(next(doubted, 0))
        elif key == "z" and self.view.get("last") and not self.reviewed:
            self._record(key, "undo")
        elif key == "k" and self.is_interview and not self.reviewed:
            self._toggle_checks()
        elif key == "tab" and self.view.get("can_switch") and not self.reviewed:
            other = "pair" if self.view["asking"] == "group" else "group"
            self._record(key, "switch", asking=other)
        elif self.subject.get("question") and self.subject.get("asking"):
            self._judge(key)

    def _toggle_checks(self) -> None:
        is_checking = self.view["n_due_checks"] > 0
        self._record("k", "stop_checks" if is_checking else "begin_checks")
        if not (is_checking or self.view["n_due_checks"] or self.problem):
            self.notice = "No series is left to check."

    def _judge(self, key: str) -> None:
        subject = self.subject
        by_key = {group["key"]: group for group in subject.get("candidates", [])}
        if key == "x" and self.reviewed:
            self._record(key, "remove", number=self.reviewed["number"])
        elif subject["asking"] == "pair":
            if key in _VERDICTS:
                self._answer(key, same=_VERDICTS[key])
        elif key in by_key:
            self._answer(key, group=by_key[key]["ref"])
        elif key == "enter" and self.mode == "question" and self.chosen:
            self._answer(None, group=self.chosen["ref"])
        elif key == "u":
            self._answer(key)
        elif key == "j" and not self.reviewed:
            self._record(key, "exclude", rows=subject["question"]["rows"])
        elif key in ("n", "/"):
            self.mode, self.typed = ("new" if key == "n" else "find"), ""
            self.cursor, self.problem = None, ""

    def _move(self, steps: int) -> None:
        if self.listed:
            at = 0 if self.cursor is None else self.cursor + steps
            self._point_at(min(max(at, 0), len(self.listed) - 1))

    def _point_at(self, index: int) -> None:
        if not self.listed:
            self._enter("question")
            return
        self.cursor = index
        if self.mode == "groups":
            self.typed = None
        elif self.mode == "history":
            self.reviewed = self.chosen

    def _type(self, key: str) -> None:
        text = self.listed[self.cursor or 0]["name"] if self.typed is None else self.typed
        if key == "backspace":
            self.typed = text[:-1]
        elif len(key) == 1 and key.isprintable():
            self.typed = text + key
        if self.mode == "find":
            self.cursor = 0 if self.typed and self.listed else None

    def _choose_typed(self) -> None:
        if self.mode == "new":
            self._answer(None, name=self.typed)
        elif self.chosen:
            self._answer(None, group=self.chosen["ref"])
        elif self.typed:
            self.mode = "new"  # a slip of the finger should not open a group, so ask again

    def _rename(self) -> None:
        group, name = self.listed[self.cursor or 0], (self.typed or "").strip()
        namesakes = [one for one in self.listed if one["title"] == name and one is not group]
        if self.typed is None or name == group["name"]:
            self._enter("question")
        elif namesakes:
            self._enter("merge")
            self.merging = [namesakes[0], group]
        else:
            self._record(None, "name", group=group["ref"], name=name)

    def _confirm(self, key: str) -> None:
        mode = self.mode
        self._enter("question")
        if key == "enter" and mode == "finish":
            self._record(None, "finish")
        elif key == "y" and mode == "merge":  # not Enter, which may still be held
            self._record(None, "merge", kept=self.merging[0]["ref"], merged=self.merging[1]["ref"])

    def _answer(self, key: str | None, **said: Any) -> None:
        if self.reviewed:
            self._record(key, "change", number=self.reviewed["number"], **said)
        else:
            self._record(key, "answer", **said)

    def _record(self, key: str | None, action: str, **details: Any) -> None:
        """`key` is given where a single press records, and so could do it by accident."""
        if key and not self.pace.accepts(key, time.monotonic()):
            self.problem = self.problem or _TOO_SOON
            return
        before = self.view["turn"], self.view.get("version")
        reply = self._desk.handle({"action": action, "turn": before[0], **details})
        if "problem" not in reply or (self.view.get("turn"), self.view.get("version")) != before:
            self._enter("question")
        self.problem = reply.get("problem", "")
        self.notice = f"Undone: {reply['undone']}" if reply.get("undone") else ""

    def _enter(self, mode: Mode) -> None:
        self.mode, self.cursor, self.typed, self.reviewed = mode, None, None, None
        self.problem = self.notice = ""
        self.pace.changed()


def _matching(groups: list[Json], text: str) -> list[Json]:
    """Those whose title holds the text: that very title first, then those that start with it."""
    text = text.strip().casefold()
    found = [(group["title"].casefold(), group) for group in groups]
    found.sort(key=lambda one: (one[0] != text, not one[0].startswith(text)))
    return [group for title, group in found if text in title]


class DeskReader:
    """Keeps what it has read, as the screen is drawn anew after every key."""

    def __init__(self, desk: Desk, redraw: Callable[[], None]) -> None:
        self._desk, self._redraw = desk, redraw
        self._summary: Json = {}
        self._coming: Future[Json] | None = None
        self._summarised: str | None = None  # the version that was last asked for
        self._reviews: dict[tuple, Json] = {}
        self._channel, self._n_channels, self._n_shown = 0, 1, 1

    def summary(self, wait: bool = False) -> Json:
        """The groups, the accuracy and the history. Without `wait`, perhaps of before an answer."""
        version = self._desk.view.get("version")
        while True:
            if self._coming and (wait or self._coming.done()):
                self._summary, self._coming = self._coming.result().get("summary", {}), None
            if self._coming or version in (None, self._summarised):
                return self._summary
            self._coming, self._summarised = self._desk.submit({"action": "summarise"}), version
            self._coming.add_done_callback(lambda _: self._redraw())

    def review(self, entry: Json) -> Json:
        """An entry of the history as a view has its question. Only an answer has `asking`."""
        key = entry["number"], self._desk.view["version"]
        if key not in self._reviews:
            found = {"question": {"rows": entry["rows"]} if entry["rows"] else None}
            if entry["kind"] in ("pair", "group"):
                reply = self._desk.handle({"action": "review", "number": entry["number"]})
                found = reply.get("review", found)
            self._reviews = {key: found}
        return self._reviews[key]

    def figures(self, rows: list[int], most_channels: int) -> Figures:
        """With as many channels as fit, the current one among them."""
        first = self._channel - self._channel % most_channels
        found = self._desk.catalogue.figures(rows, first, most_channels, surroundings=False)
        self._n_channels, self._n_shown = found["n_channels"], most_channels
        return found

    def next_channels(self, one_by_one: bool) -> None:
        """The small plots show one channel, and the large one a screenful."""
        step = 1 if one_by_one else self._n_shown - self._channel % self._n_shown
        self._channel = self._channel + step if self._channel + step < self._n_channels else 0
        if "sketched" in self._desk.view:
            self._desk.handle({"action": "channels", "first": self._channel})


class Pace:
    """A terminal does not say that a key is held, so that is read from the times of presses."""

    def __init__(self) -> None:
        self._shown_at = math.inf
        self._key, self._accepted_at, self._heard_at = "", -math.inf, -math.inf

    def shown(self, now: float) -> None:
        """The screen is up to date."""
        self._shown_at = min(self._shown_at, now)

    def changed(self) -> None:
        """Another question is about to be drawn."""
        self._shown_at = math.inf

    def accepts(self, key: str, now: float) -> bool:
        is_held = key == self._key and (
            now - self._accepted_at < REPEAT_DELAY or now - self._heard_at < _REPEAT_GAP
        )
        self._key, self._heard_at = key, now
        if is_held or now - self._shown_at < GLANCE:
            return False
        self._accepted_at = now
        return True
