"""Telling a press that is meant for the question on screen from one that is not."""

import math

GLANCE = 0.2  # seconds; nobody judges a series this quickly
REPEAT_DELAY = 0.7  # a held key starts to repeat within this time,
_REPEAT_GAP = 0.25  # and from then on comes at least this often


class Pace:
    """A terminal does not say that a key is held, so that is read from the times of presses."""

    def __init__(self) -> None:
        self._shown_at = math.inf
        self._key, self._accepted_at, self._heard_at = "", -math.inf, -math.inf

    def shown(self, now: float) -> None:
        """The screen is up to date."""
        self._shown_at = min(self._shown_at, now)

    def changed(self) -> None:
        """Another question is about to be drawn."""
        self._shown_at = math.inf

    def accepts(self, key: str, now: float) -> bool:
        is_held = key == self._key and (
            now - self._accepted_at < REPEAT_DELAY or now - self._heard_at < _REPEAT_GAP
        )
        self._key, self._heard_at = key, now
        if is_held or now - self._shown_at < GLANCE:
            return False
        self._accepted_at = now
        return True
