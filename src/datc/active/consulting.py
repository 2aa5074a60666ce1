"""Putting an interview's questions to an oracle, without ever losing its answers."""

import inspect
import secrets
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any, Self

from platformdirs import user_data_path

from datc.active.interview import BaseInterview
from datc.answers.events import LABELS
from datc.answers.oracles import Question, StopAsking, answer_from_labels
from datc.answers.record import Record
from datc.training.run import Tracker

_WORTH_A_FILE = 1.0  # seconds of an oracle's work; a simulation gives thousands in that time


class Rescue:
    """A log for a fit that was given none, opened once there is something to lose."""

    def __init__(self, record: Record) -> None:
        self._record, self._is_settled = record, record.log is not None
        self._note: str | None = None

    def open(self) -> None:
        if self._is_settled:
            return
        self._is_settled = True
        folder = user_data_path("datc", appauthor=False) / "answers"
        self._path = folder / f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}.db"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._record.keep_in(self._path)
        except OSError as error:
            print(f"The answers are not being saved: {error} Pass log=PATH.", file=sys.stderr)
            return
        self._note = f"The answers are kept in {self._path}. To go on from them, pass it as log=."
        print(self._note, file=sys.stderr, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        has_answers = self._record.who != LABELS and self._record.standing.history()
        if error and has_answers:
            self.open()
        if self._note and not has_answers:
            self._path.unlink(missing_ok=True)
        elif self._note and error:
            error.add_note(self._note)


def consult(
    interview: BaseInterview, oracle: Any, y: Any, rescue: Rescue, verbose: bool | str
) -> None:
    """Ask until the budget is spent, the questions run out or the oracle stops."""
    if hasattr(oracle, "conduct"):  # a person's front end, which also offers undo and names
        rescue.open()
        oracle.conduct(interview)
        return
    answer: Callable[[Question], Any]
    if callable(oracle):
        _check_arguments(oracle, interview.question)
        answer = _timed(oracle, rescue)
    else:
        labels = interview.data.y if y is None and interview.data else y
        answer = answer_from_labels(labels, len(interview.ids))
    # A bar would draw over the prompts of a person.
    track = Tracker(False if callable(oracle) else verbose)
    total = (interview.budget or len(interview.ids)) - interview.n_queries
    with suppress(StopAsking):
        for question in track(iter(interview.ask, None), "Asking", total):
            interview.tell(question, answer(question))


def _timed(oracle: Callable, rescue: Rescue) -> Callable[[Question], Any]:
    spent = 0.0

    def answer(question: Question) -> Any:
        nonlocal spent
        start = time.monotonic()
        said = oracle(question.a) if question.b is None else oracle(question.a, question.b)
        spent += time.monotonic() - start
        if spent >= _WORTH_A_FILE:
            rescue.open()
        return said

    return answer


def _check_arguments(oracle: Callable, question: str) -> None:
    given, other = ((None,), "pair") if question == "group" else ((None, None), "group")
    try:
        inspect.signature(oracle).bind(*given)
    except ValueError:  # no signature to go by
        return
    except TypeError:
        wanted = "one series, and returns its group" if other == "pair" else "two series"
        raise ValueError(
            f"For {question} questions an oracle takes {wanted}. If this one answers {other} "
            f'questions, set question="{other}".'
        ) from None
