"""What lies between a front end and the answers: requests come in, and a view goes out."""

import itertools
import logging
import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

Json = dict[str, Any]
Job = Callable[[], Json]  # slow work that touches nothing which a request may change

STALE = (
    "Nothing was recorded: the answers changed elsewhere, perhaps in another tab. "
    "This is how they stand now."
)
_ANY_TURN = ("refresh", "name", "channels", "finish")  # the same whatever was answered meanwhile

_revisions = itertools.count(1)


def stamped(view: Json) -> Json:
    """The view with a number that tells a front end which of two is the newer."""
    return {**view, "revision": next(_revisions)}


def card(headline: str, lines: Sequence[str] = (), *, final: bool = False, **more: Any) -> Json:
    """A view that is only a message. After a final one, the program may end without notice."""
    return stamped({"card": {"headline": headline, "lines": list(lines), "final": final, **more}})


class Desk(ABC):
    """Carries out a front end's requests.

    A request names an `action`, and its other entries are that action's arguments. One that
    records something quotes the `turn` of the view it was made on. If the answers have moved on
    since, it is refused: that is how a repeated or stale request never reaches another series.
    Its reply has the current `view`. That of one which only reads has what was asked for. Either
    has a `problem` if there was one.
    """

    view: Json

    def __init__(self, catalogue: Any) -> None:
        self.finished = False
        self.catalogue = catalogue
        self._key = secrets.token_hex(8)  # in every turn, so that none holds at another desk
        # Labelling all series may take minutes, which other reading must not wait for.
        self._reading, self._labelling = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    def handle(self, request: Json) -> Json:
        return self.submit(request).result()

    def submit(self, request: Json) -> Future[Json]:
        """Use it from one thread. Slow reading goes on in another, so that no answer waits."""
        arguments = dict(request)
        action, turn = str(arguments.pop("action", None)), arguments.pop("turn", None)
        if read := self._reads().get(action):
            reply = _attempt(lambda: read(**arguments), "That did not work.")
            if callable(reply):
                worker = self._labelling if action == "label" else self._reading
                return worker.submit(_attempt, reply, "That did not work.")
        else:
            reply = self._record(action, turn, arguments)
        done: Future[Json] = Future()
        done.set_result(reply)
        return done

    def follow(self) -> None:
        """Bring the view up to date, if something was said elsewhere."""
        if _attempt(self._is_behind, "") is True:
            self.handle({"action": "refresh"})

    def _record(self, action: str, turn: Any, arguments: Json) -> Json:
        def carry_out() -> Json:
            actions = self._actions() | {"refresh": lambda: None}
            if action not in actions:
                raise ValueError(f"There is no action {action!r}.")
            if action not in _ANY_TURN and turn != self._turn():
                return {"problem": STALE}
            return actions[action](**arguments) or {}

        def describe() -> Json:
            self.view = self._describe()
            return {}

        is_finish = action == "finish"
        failure = "Not finished, but no answer is lost." if is_finish else "Not saved."
        reply = _attempt(carry_out, failure)
        shown = _attempt(describe, "The next question could not be found. No answer is lost.")
        return {**shown, **reply, "view": self.view}

    def _reads(self) -> dict[str, Callable[..., Json | Job]]:
        return {
            "look": lambda **details: {"figures": self.catalogue.figures(**details)},
            "listen": lambda **details: lambda: {"sounds": self.catalogue.sounds(**details)},
        }

    def _is_behind(self) -> bool:
        return False

    @abstractmethod
    def _actions(self) -> dict[str, Callable[..., Json | None]]: ...

    @abstractmethod
    def _turn(self) -> str:
        """Names the open question together with the answers before it."""

    @abstractmethod
    def _describe(self) -> Json:
        """The view as things stand."""


def _attempt(work: Callable[[], Any], failure: str) -> Any:
    try:
        return work()
    except Exception as error:  # whatever it is, the person must hear of it and can go on
        if not isinstance(error, OSError | ValueError):
            logging.getLogger(__name__).exception("A request failed")
        return {"problem": f"{failure} {error}"}
