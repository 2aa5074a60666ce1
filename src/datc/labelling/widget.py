"""The front end in a notebook."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

try:
    from anywidget import AnyWidget
except ImportError:  # said on use, so that `from datc import *` and help(datc) work without it
    AnyWidget = object  # type: ignore[assignment,misc]

from datc.labelling import assets
from datc.labelling.desk import Json
from datc.labelling.interview_desk import InterviewDesk

if TYPE_CHECKING:
    from datc.interview import Interview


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
        The model that Finish last gave.
    """

    _esm = assets.script("widget.js")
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
        super().__init__()
        self.interview = interview
        self._fitted: Any = None
        self._desk = InterviewDesk(interview, self._keep, channels=channels, times=times)
        self.on_msg(self._reply)

    @property
    def fitted(self) -> Any:
        if self._fitted is None:
            raise ValueError("Press Finish in the widget first, or call interview.finish().")
        return self._fitted

    def _keep(self, fitted: Any) -> list[str]:
        self._fitted = fitted
        return ["The model is this widget's .fitted, and the labels are in .fitted.labels_."]

    def _reply(self, widget: Any, message: Json, buffers: Any) -> None:
        if message["request"]["action"] == "refresh":
            self._desk.finished = False  # here, asking may go on after Finish
        self._desk.submit(message["request"]).add_done_callback(
            lambda reply: self.send({"id": message["id"], "reply": reply.result()})
        )
