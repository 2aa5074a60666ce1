"""What the terminal reads from a desk, beyond its view."""

from collections.abc import Callable
from concurrent.futures import Future

from datc.labelling.desk import Desk, Json
from datc.labelling.drawing.catalogue import Figures


class Reader:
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
