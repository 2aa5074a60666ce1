"""The front end in a notebook."""

from collections.abc import Sequence
from concurrent.futures import Future, wait
from typing import TYPE_CHECKING, Any

try:
    from anywidget import AnyWidget
    from traitlets import Dict
except ImportError:  # said on use, so that `from datc import *` and help(datc) work without it
    AnyWidget = object  # type: ignore[assignment,misc]

from datc.labelling import assets
from datc.labelling.desk import Json
from datc.labelling.interview_desk import InterviewDesk

if TYPE_CHECKING:
    from datc.interview import Interview

_WAIT_SECONDS = 0.05  # for slow work; any longer would hold up the next answer


class InterviewWidget(AnyWidget):
    """Answer an interview's questions in a notebook, in the same view as the page's.

    Showing it does not block: run other cells at any time.

    Parameters
    ----------
    interview : Interview
    channels : sequence of str, optional
        The channels' names. By default those of the `SeriesData`, or a frame's columns.
    times : array or sequence of arrays, optional
        A number or a date for each step: one axis for all series, or one for each. By default
        those of the `SeriesData`.

    Attributes
    ----------
    interview : Interview
    fitted : DeepActiveTimeSeriesClustering
        After Finish, the model. It takes in any answers given since.
    """

    _esm = assets.read("scripts/loader.js")
    _css = assets.styles()

    def __init__(
        self, interview: "Interview", *, channels: Sequence[str] | None = None, times: Any = None
    ) -> None:
        if AnyWidget is object:
            raise ImportError(
                "The notebook widget needs anywidget. Run `pip install 'datc[notebook]'`, restart "
                "the kernel and reload the notebook's tab."
            )
        if not hasattr(interview, "ask"):
            raise TypeError(
                f"InterviewWidget takes an Interview, not a {type(interview).__name__}. Write "
                "InterviewWidget(Interview(model, X))."
            )
        self.add_traits(_modules=Dict(default_value=assets.scripts()).tag(sync=True))
        super().__init__()
        self.interview = interview
        self._fitted: Any = None
        self._fitted_version: int | None = None
        self._desk = InterviewDesk(interview, self._keep, channels=channels, times=times)
        self._awaited: dict[Any, Future[Json]] = {}
        self.on_msg(self._reply)

    @property
    def fitted(self) -> Any:
        if self._fitted is None:
            raise ValueError("Press Finish in the widget first, or call interview.finish().")
        if self._fitted_version != self.interview.version:
            self._keep(self.interview.finish())
        return self._fitted

    def _keep(self, fitted: Any) -> list[str]:
        self._fitted, self._fitted_version = fitted, self.interview.version
        return ["The model is this widget's .fitted, and the labels are in .fitted.labels_."]

    def _reply(self, widget: Any, message: Json, buffers: Any) -> None:
        """Colab drops what other threads send, so slow work gets None and is asked for again."""
        key = message["id"]
        if request := message.get("request"):
            if request["action"] == "refresh":
                self._desk.finished = False  # here, asking may go on after Finish
            self._awaited[key] = self._desk.submit(request)
        is_done = wait([self._awaited[key]], _WAIT_SECONDS).done
        self.send({"id": key, "reply": self._awaited.pop(key).result() if is_done else None})
