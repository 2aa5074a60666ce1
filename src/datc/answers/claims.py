"""The questions that interviews on one log have open, so that no two ask the same."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

from datc.answers.answer import Rows, as_question, series_of
from datc.answers.events import LABELS
from datc.answers.record import Record

_LAPSE = 1800  # seconds without a new question, after which a person is taken to have left
_TRIES = 8  # of drawing questions while others are taking the same
_AT_WORK: WeakValueDictionary[str, "Claims"] = WeakValueDictionary()  # in this process, by author


class Claims:
    """One interview's claims. They are only a courtesy: without them, no answer is lost.

    A claim ends with its interview or its process, so one that resumes asks what that would have.
    """

    def __init__(self, record: Record) -> None:
        self._record = record
        self._held: dict[str, list[Rows]] = {}  # by kind

    def take(
        self, kind: str, kept: list[Rows], draw: Callable[[list[Rows] | None], list[Rows]]
    ) -> list[Rows]:
        """Further questions from `draw`, which gets those of others, or None if there is nobody."""
        log = self._record.log
        if log is None or self._record.who == LABELS:
            return draw(None)
        _AT_WORK[self._record.author] = self
        for _ in range(_TRIES):
            others = None
            with suppress(OSError):
                others = self._of_others(log.claims())
            drawn = draw(others)
            self._held[kind] = kept + drawn
            if not drawn or self._note({*drawn} - {*(others or ())}):
                break
            self._record.catch_up()
        return drawn

    def release(self) -> None:
        if _AT_WORK.pop(self._record.author, None):
            self._held = {}
            self._note(set())

    def _note(self, new: set[Rows]) -> bool:
        """Write what is held, unless another has just taken one of the new questions."""
        record, is_free = self._record, True

        def revise(claims: dict[str, Any]) -> dict[str, Any]:
            nonlocal is_free
            claims = {author: one for author, one in claims.items() if _is_at_work(author, one)}
            if not (is_free := new.isdisjoint(self._of_others(claims) or ())):
                return claims
            claims.pop(record.author, None)
            return claims | ({record.author: self._claim()} if self._held else {})

        if record.log and record.log.exists():
            with suppress(OSError):
                record.log.claim(revise)
        return is_free

    def _claim(self) -> dict[str, Any]:
        record = self._record
        held = (series_of(rows) for own in self._held.values() for rows in own)
        return {
            "annotator": record.annotator,
            "process": os.getpid(),
            "time": time.time(),
            "questions": [
                ([str(record.ids[row]) for row in one], self._n_answers(one)) for one in held
            ],
        }

    def _of_others(self, claims: dict[str, Any]) -> list[Rows] | None:
        """Two windows under one name are one person, who needs no second question."""
        record = self._record
        others = [
            claim
            for author, claim in claims.items()
            if author != record.author and _is_at_work(author, claim)
            if not record.annotator or claim["annotator"] != record.annotator
        ]
        return [rows for claim in others for rows in self._unanswered(claim)] if others else None

    def _unanswered(self, claim: dict[str, Any]) -> Iterator[Rows]:
        for ids, n_answers in claim["questions"]:
            series: list[Any] = [self._record.places.row_of_id(one) for one in ids]
            if None not in series and self._n_answers(series) <= n_answers:
                yield as_question(series)

    def _n_answers(self, series: list[int]) -> int:
        return len(self._record.standing.answers_about(series))


def _is_at_work(author: str, claim: dict[str, Any]) -> bool:
    if time.time() - claim["time"] > _LAPSE:
        return False
    if claim["process"] == os.getpid():
        return author in _AT_WORK
    if os.name != "posix":  # where signal 0 is no mere question
        return True
    try:
        os.kill(claim["process"], 0)
    except ProcessLookupError:
        return False
    except PermissionError:  # another user's
        pass
    return True
