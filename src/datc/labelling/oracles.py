"""The page and the terminal as values for `oracle=`."""

import multiprocessing
import sys
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

from datc.answers.oracles import Series
from datc.labelling.desk import Desk
from datc.labelling.interview_desk import InterviewDesk
from datc.labelling.page.server import Page
from datc.labelling.pair_desk import PairDesk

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
    channels : sequence of str, optional
        The channels' names. By default those of the `SeriesData`, or a frame's columns.
    times : array or sequence of arrays, optional
        A number or a date for each step: one axis for all series, or one for each. By default
        those of the `SeriesData`.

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
    channels : sequence of str, optional
        The channels' names. By default those of the `SeriesData`, or a frame's columns.
    times : array or sequence of arrays, optional
        A number or a date for each step: one axis for all series, or one for each. By default
        those of the `SeriesData`.
    """

    def _serve(self, desk: Desk) -> None:
        from datc.labelling.terminal.console import serve_in_terminal

        serve_in_terminal(desk)
