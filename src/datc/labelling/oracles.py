"""The page and the terminal as values for `oracle=`.

A `PersonOracle` puts a desk before a person: that of the interview, or a `PairDesk` for one pair.
"""

import multiprocessing
import sys
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

from datc.answers.oracles import Series, StopAsking, check_verdict
from datc.labelling.desk import Desk, Json, card, stamped
from datc.labelling.drawing.catalogue import Catalogue
from datc.labelling.interview_desk import InterviewDesk
from datc.labelling.page import Page

if TYPE_CHECKING:
    from datc.interview import Interview


class PersonOracle(ABC):
    """Puts a desk before a person."""

    def __init__(self, *, channels: Sequence[str] | None = None, times: Any = None) -> None:
        self.channels, self.times = channels, times
        self._attention = threading.Lock()  # fits that run in threads take turns

    def __call__(self, a: Series, b: Series) -> bool | None:
        """Ask about one pair. Raises `datc.StopAsking` if the person chooses to finish."""
        desk = PairDesk(a, b, self.channels)
        self._ask(desk)
        return desk.verdict()

    def conduct(self, interview: "Interview") -> None:
        """Ask an interview's questions, with undo, groups and history, until the person finishes.

        `fit` calls this. It returns at once if there is nothing to ask.
        """
        interview.who = "person"
        if interview.ask() is not None:
            self._ask(InterviewDesk(interview, channels=self.channels, times=self.times))

    def __deepcopy__(self, memo: dict) -> Self:
        return self  # there is one person, however many clones ask

    def __getstate__(self) -> dict[str, Any]:
        """Only the settings, so that a model fitted with a person can be pickled."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __setstate__(self, settings: dict[str, Any]) -> None:
        self.__init__(**settings)  # type: ignore[misc]

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"

    def _ask(self, desk: Desk) -> None:
        if multiprocessing.parent_process() is not None:
            raise RuntimeError(
                "A person cannot be asked from a worker process. Use n_jobs=1, or answer first "
                "and pass that log to fit with oracle=None."
            )
        with self._attention:
            self._serve(desk)

    @abstractmethod
    def _serve(self, desk: Desk) -> None: ...


class BrowserOracle(PersonOracle):
    """Answer in a local web page. Clones share the page.

    Parameters
    ----------
    port : int, default=0
        On 127.0.0.1; 0 takes any free one.
    open_browser : bool, default=True
        Either way the address is printed, on standard error.
    channels, times : optional
        The channels' names and the steps' times, as in `InterviewWidget`.

    Examples
    --------
    >>> from datc import DeepActiveTimeSeriesClustering
    >>> DeepActiveTimeSeriesClustering(oracle=BrowserOracle())
    DeepActiveTimeSeriesClustering(oracle=BrowserOracle())
    """

    def __init__(
        self,
        port: int = 0,
        *,
        open_browser: bool = True,
        channels: Sequence[str] | None = None,
        times: Any = None,
    ) -> None:
        super().__init__(channels=channels, times=times)
        self.port, self.open_browser = port, open_browser
        self._page: Page | None = None

    def close(self) -> None:
        """Take the page down. It is otherwise kept for the next fit while this oracle exists."""
        if self._page is not None:
            self._page = None
            self._close_page()

    def _serve(self, desk: Desk) -> None:
        if self._page is None:
            self._page = Page(self.port)
            self._close_page = weakref.finalize(self, self._page.close)
        if not self._page.is_watched:
            print(self._page.invitation, file=sys.stderr, flush=True)
            if self.open_browser:
                self._page.open_browser()
        self._page.serve(desk)


class TerminalOracle(PersonOracle):
    """Answer in the terminal, also over SSH.

    Parameters
    ----------
    channels, times : optional
        The channels' names and the steps' times, as in `InterviewWidget`.
    """

    def _serve(self, desk: Desk) -> None:
        from datc.labelling.terminal.console import serve_in_terminal

        serve_in_terminal(desk)


class PairDesk(Desk):
    """For one pair on its own, as an oracle is given it: no history and no groups."""

    def __init__(self, a: Series, b: Series, channels: Sequence[str] | None) -> None:
        ids = ["", ""]
        with suppress(ValueError):  # the series have none
            ids = [a.id, b.id]
        super().__init__(Catalogue([a.values, b.values], ids, channels))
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
