"""How a file is read now, compared with how the release that fitted an older model read it."""

import warnings
from functools import partial
from typing import Any

from datc._support.wording import counted, listed, quoted
from datc.data.series import AS_IN_0_3, SeriesData


class Origin:
    """The call of `read_series` that gave some series."""

    def __init__(self, call: partial[SeriesData]) -> None:
        self._call, self._changes = call, dict[bool, str]()

    def change_since_0_3(self, cutting: dict[str, Any] | None) -> str:
        """Both readings in words, if they differ. `cutting` tells how they were cut afterwards."""
        if (is_cut := cutting is not None) not in self._changes:
            try:
                with warnings.catch_warnings(action="ignore"):
                    then, now = (self._read(like, cutting) for like in (AS_IN_0_3, {}))
            except (ValueError, OSError):  # no model was fitted on what cannot be read
                return ""
            # Channels are matched by name, and are taken back from labels and metadata.
            is_same = len({(tuple(one.ids), tuple(one.lengths)) for one in (then, now)}) == 1
            self._changes[is_cut] = "" if is_same else f"as {_words(then)}, not as {_words(now)}"
        return self._changes[is_cut]

    def _read(self, release: dict[str, str], cutting: dict[str, Any] | None) -> SeriesData:
        from datc.windows.cutting import cut_alike  # slow to import

        like = dict(self._call.keywords["like"] or {})
        like = {"channels": like.get("channels", ())} | like.get("options", like) | release
        data = self._call(like=like, quiet=True)
        return data if cutting is None else cut_alike(data, cutting)


def _words(data: SeriesData) -> str:
    ids, channels = listed([quoted(str(id_)) for id_ in data.ids], 2), len(data.channels)
    size = f"{counted(channels, 'channel')} and {counted(int(data.lengths.max()), 'step')}"
    return f"{len(data):,} series ({ids}) with {size}"
