"""What the terminal shows, and how each key changes that."""

import time
from typing import Any, Literal

from datc.labelling.desk import Desk, Json
from datc.labelling.terminal.pace import Pace

_VERDICTS = {"s": True, "d": False, "u": None}
_MOVES = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10}
_TOO_SOON = "Ignored a key that was held, or came too soon after the last."

Mode = Literal["question", "history", "groups", "finish"]


class Dialogue:
    """Keys are characters, or "enter", "escape", "backspace" and those of `_MOVES`."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self.pace = Pace()
        self.mode: Mode = "question"
        self.cursor = 0  # in `listed`
        self.typed: str | None = None  # the name, once its editing has begun
        self.problem = ""
        self.overlaid = False
        self._channel_page = 0

    @property
    def view(self) -> Json:
        return self._desk.view

    @property
    def listed(self) -> list[Json]:
        """The groups, or else the answers with the newest first."""
        return self.view["groups"] if self.mode == "groups" else self.view["history"][::-1]

    @property
    def chosen(self) -> Json:
        return self.listed[self.cursor]

    def pair(self, most_channels: int) -> Any:
        """The pair to draw, if any, with as many channels as fit."""
        subject = self.chosen if self.mode == "history" else self.view["question"]
        if subject is None:
            return None
        first = self._desk.catalogue.pair(subject["rows"], 0, most_channels)
        size = len(first["a"]["lanes"])
        starts = range(0, first["n_channels"], size)
        start = starts[self._channel_page % len(starts)]
        return self._desk.catalogue.pair(subject["rows"], start, size) if start else first

    def press(self, key: str) -> None:
        if key == "escape":
            self._enter("question")
        elif key in _MOVES and self.mode in ("history", "groups"):
            self.cursor = min(max(self.cursor + _MOVES[key], 0), len(self.listed) - 1)
            self.typed = None
        elif self.mode == "groups":
            self._edit_name(key)
        elif self.mode == "finish":
            self._enter("question")
            if key == "enter":
                self._request("finish")
        else:
            self._judge(key.lower())

    def paste(self, text: str) -> None:
        """Into a name. Anywhere else its letters would be answers."""
        if self.mode == "groups":
            for character in text:
                self._edit_name(character)

    def _judge(self, key: str) -> None:
        reviewing = self.mode == "history"
        if key == "o":
            self.overlaid = not self.overlaid
        elif key == "c":
            self._channel_page += 1
        elif reviewing and key in _VERDICTS:
            self._record(key, "change", number=self.chosen["number"], same=_VERDICTS[key])
        elif reviewing and key == "x":
            self._record(key, "remove", number=self.chosen["number"])
        elif key in _VERDICTS and self.view["question"]:
            self._record(key, "answer", same=_VERDICTS[key])
        elif key == "z" and self.view.get("history") and not reviewing:
            self._record(key, "undo")
        elif key == "h" and self.view.get("history"):
            self._enter("history")
            doubted = (i for i, entry in enumerate(self.listed) if entry["against"] is not None)
            self.cursor = next(doubted, 0)
        elif key == "g" and "groups" in self.view:
            self._enter("groups")
        elif key == "f":
            self._enter("finish")  # asked for twice, as F lies beside D

    def _edit_name(self, key: str) -> None:
        name = self.chosen["name"] if self.typed is None else self.typed
        if key == "enter":
            if self.typed is None or self._request("name", member=self.chosen["member"], name=name):
                self._enter("question")
        elif key == "backspace":
            self.typed = name[:-1]
        elif len(key) == 1 and key.isprintable():
            self.typed = name + key

    def _record(self, key: str, action: str, **details: Any) -> None:
        if not self.pace.accepts(key, time.monotonic()):
            self.problem = self.problem or _TOO_SOON
        elif self._request(action, **details):
            self._enter("question")

    def _request(self, action: str, **details: Any) -> bool:
        turn = self.view["turn"]
        reply = self._desk.handle({"action": action, "turn": turn, **details})
        if self.view.get("turn") != turn:
            self._enter("question")
        self.problem = reply.get("problem", "")
        return not self.problem

    def _enter(self, mode: Mode) -> None:
        self.mode, self.cursor, self.typed, self.problem = mode, 0, None, ""
        self.pace.changed()
