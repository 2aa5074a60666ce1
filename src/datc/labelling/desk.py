"""What lies between a front end and the answers: requests come in, and a view goes out."""

import itertools
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

Json = dict[str, Any]

STALE = (
    "Nothing was recorded: the answers changed elsewhere, perhaps in another tab. "
    "This is how they stand now."
)

_revisions = itertools.count(1)


def stamped(view: Json) -> Json:
    """The view with a number that tells a front end which of two is the newer."""
    return {**view, "revision": next(_revisions)}


def card(headline: str, lines: Sequence[str] = (), *, final: bool = False) -> Json:
    """A view that is only a message. After a final one, the program may end without notice."""
    return stamped({"card": {"headline": headline, "lines": list(lines), "final": final}})


class Desk(ABC):
    """Carries out a front end's requests, one at a time.

    A request names an `action`, and its other entries are that action's arguments. One that
    records something quotes the `turn` of the view it was made on. If the answers have moved on
    since, it is refused: that is how a repeated or stale request never reaches another pair.
    """

    view: Json

    def __init__(self, catalogue: Any) -> None:
        self.finished = False
        self.catalogue = catalogue

    def handle(self, request: Json) -> Json:
        """The reply has the current `view`, a `problem` if there was one, and any `pair`."""
        arguments = dict(request)
        action, turn = arguments.pop("action", None), arguments.pop("turn", None)
        reply: Json = {}
        failure = "That did not work."
        try:
            if action == "look":
                reply["pair"] = self.catalogue.pair(**arguments)
                return reply
            if action != "refresh":
                failure = "Not finished." if action == "finish" else "Not saved."
                if not self._carry_out(str(action), turn, arguments):
                    reply["problem"] = STALE
                failure = "The next question could not be found. No answer is lost."
            self.view = self._describe()
        except Exception as error:  # whatever it is, the person must hear of it and can go on
            if not isinstance(error, OSError | ValueError):
                logging.getLogger(__name__).exception("The request %r failed", action)
            reply["problem"] = f"{failure} {error}"
        return {**reply, "view": self.view}

    def _carry_out(self, action: str, turn: Any, arguments: Json) -> bool:
        actions = self._actions()
        if action not in actions:
            raise ValueError(f"There is no action {action!r}.")
        if turn != self._turn():
            return False
        actions[action](**arguments)
        return True

    @abstractmethod
    def _actions(self) -> dict[str, Callable[..., Any]]: ...

    @abstractmethod
    def _turn(self) -> str:
        """Names the open question together with the answers before it."""

    @abstractmethod
    def _describe(self) -> Json:
        """The view as things stand."""
