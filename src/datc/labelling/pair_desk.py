"""The desk for one pair on its own, as an oracle is given it: no history and no groups."""

import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from datc.answers.oracles import Series, StopAsking, check_verdict
from datc.labelling.desk import Desk, Json, card, stamped
from datc.labelling.drawing.catalogue import Catalogue


class PairDesk(Desk):
    def __init__(self, a: Series, b: Series, channels: Sequence[str] | None) -> None:
        ids = ["", ""]
        with suppress(ValueError):  # the series have none
            ids = [a.id, b.id]
        super().__init__(Catalogue([a.values, b.values], ids, channels))
        self._key = secrets.token_hex(8)
        self._verdicts: list[bool | None] = []
        self.view = self._describe()

    def verdict(self) -> bool | None:
        """The answer; raises `StopAsking` if the person left without one."""
        if not self._verdicts:
            raise StopAsking
        return self._verdicts[0]

    def _actions(self) -> dict[str, Callable[..., Any]]:
        return {"answer": self._answer, "finish": self._finish}

    def _turn(self) -> str:
        return self._key

    def _answer(self, same: bool | None) -> None:
        self._verdicts.append(check_verdict(same))
        self.finished = True

    def _finish(self) -> None:
        self.finished = True

    def _describe(self) -> Json:
        if self._verdicts:
            return card("Answered", ["The next pair, if there is one, appears here."], final=True)
        if self.finished:
            return card("No more questions", ["The work goes on in Python."], final=True)
        question = self.catalogue.figures((0, 1))
        return stamped({"turn": self._key, "title": "", "asking": "pair", "question": question})
