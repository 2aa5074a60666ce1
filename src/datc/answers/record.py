"""The ordered answers about one data set, kept in step with a log."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from datc.answers.constraints import Answer
from datc.answers.log import RETRACTED, VERDICTS, AnswerLog, Entry
from datc.answers.sheet import WORDS, read_sheet, write_sheet
from datc.data.ids import id_at
from datc.data.output import spreadsheet_text
from datc.data.panel import Panel


class Record:
    """The answers that stand, by rows. A change reaches the log before it shows here."""

    def __init__(self, panel: Panel, ids: pd.Index, log: str | os.PathLike | None) -> None:
        self._panel, self._ids = panel, ids
        self._log = None if log is None else AnswerLog(log)
        self._n_read = 0
        self.by_pair: dict[tuple[int, int], Answer] = {}
        self.names: dict[int, str] = {}  # of groups, by the row of a member
        if self._log:
            self._log.attach(self._row_of_key)
            self.catch_up()
            for key, name in self._log.names():
                if key in self._row_of_key:
                    self.names[self._row_of_key[key]] = name

    def __len__(self) -> int:
        return len(self.by_pair)

    @property
    def answers(self) -> list[Answer]:
        return list(self.by_pair.values())

    def catch_up(self) -> None:
        """Read what this or another process has added to the log."""
        for entry in self._log.entries(self._n_read) if self._log else ():
            self._n_read += 1
            a, b = self._row_of_key.get(entry.a_key), self._row_of_key.get(entry.b_key)
            if a is not None and b is not None:
                answer = Answer(a, b, VERDICTS.get(entry.verdict), entry.certain)
                self._apply(answer, entry.verdict == RETRACTED)

    def put(self, *answers: Answer, retract: bool = False) -> None:
        """Add answers, replace those on the same pairs, or take them back."""
        if self._log:
            self._log.append([self._entry(answer, retract) for answer in answers])
            self.catch_up()
        else:
            for answer in answers:
                self._apply(answer, retract)

    def put_name(self, row: int, name: str) -> None:
        if self._log:
            self._log.put_name(self._keys[row], name)
        self.names.pop(row, None)
        self.names[row] = name

    def export(self, path: str | os.PathLike) -> None:
        if self._log:
            self._log.refuse_as_output(path)
        write_sheet(path, [self._entry(answer) for answer in self.answers])

    def read(self, path: str | os.PathLike) -> Iterator[Answer]:
        """A sheet's answers. A key outranks an id, which a spreadsheet may have altered."""
        row_of_id = {spreadsheet_text(name): row for row, name in enumerate(self._ids)}
        row_of_id |= {str(name): row for row, name in enumerate(self._ids)}

        def find(name: str, key: str, number: int) -> int:
            row = self._row_of_key.get(key) if key else row_of_id.get(name)
            if row is None:
                what = "the values that were judged as" if key else "the id"
                raise ValueError(f"{path}, line {number}: no series has {what} {name!r}.")
            return row

        for number, ids, keys, same, certain in read_sheet(path):
            a, b = (find(name, key, number) for name, key in zip(ids, keys, strict=True))
            yield Answer(a, b, same, certain)

    def merge(self, answers: Iterable[Answer]) -> int:
        """Add answers, all or none; returns how many were new or changed."""
        found: dict[tuple[int, int], Answer] = {}
        for answer in answers:
            a, b = id_at(self._ids, answer.a), id_at(self._ids, answer.b)
            if answer.a == answer.b:
                raise ValueError(f"{a!r} is compared with itself. Remove that answer.")
            if found.setdefault(answer.pair, answer).same != answer.same:
                raise ValueError(f"There are two answers about {a!r} and {b!r}. Keep one.")
        standing = {pair: answer[2:] for pair, answer in self.by_pair.items()}
        new = [answer for pair, answer in found.items() if standing.get(pair) != answer[2:]]
        self.put(*new)
        return len(new)

    def _apply(self, answer: Answer, retract: bool) -> None:
        if retract:
            self.by_pair.pop(answer.pair, None)
        else:
            self.by_pair[answer.pair] = answer

    def _entry(self, answer: Answer, retract: bool = False) -> Entry:
        a, b, same, certain = answer
        verdict = RETRACTED if retract else WORDS[same]
        names = str(self._ids[a]), str(self._ids[b])
        return Entry(self._keys[a], self._keys[b], *names, verdict, certain)

    @cached_property
    def _keys(self) -> list[str]:
        """A hash of each series' values, numbered so that exact copies stay distinct."""
        copies: Counter[str] = Counter()
        keys = []
        for row in range(len(self._panel)):
            digest = _digest(self._panel[row], self._panel.has_gaps[row])
            keys.append(f"h{digest}.{copies[digest]}")  # the letter keeps it text in a spreadsheet
            copies[digest] += 1
        return keys

    @cached_property
    def _row_of_key(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self._keys)}


def _digest(series: np.ndarray, has_gaps: bool) -> str:
    """The same for equal values, whatever their dtype, padding, sign of zero or kind of NaN."""
    values = np.add(series, 0.0, dtype="<f8", order="C")
    if has_gaps:
        missing = np.isnan(values)
        values = np.where(missing, np.inf, values)[:, : np.flatnonzero(~missing.all(0))[-1] + 1]
    return hashlib.sha256(len(values).to_bytes(4, "little") + values.tobytes()).hexdigest()[:24]
