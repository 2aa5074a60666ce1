"""Showing how far a long fit has come."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")
Listener = Callable[[str, int, int], None]

_PATIENCE = 0.5  # seconds; a shorter phase would only flicker


@dataclass(frozen=True)
class Tracker:
    """Reports each phase of work to a listener, or else as a bar on standard error."""

    verbose: bool | str = False
    listener: Listener | None = None

    def __call__(self, items: Iterable[Item], phase: str, total: int) -> Iterator[Item]:
        on_terminal = sys.stderr is not None and sys.stderr.isatty()
        wanted = on_terminal if self.verbose == "auto" else self.verbose
        show_at = time.monotonic() + (_PATIENCE if self.verbose == "auto" else 0)
        listener = self.listener
        with ExitStack() as stack:
            for done, item in enumerate(items):
                if listener is None and wanted and time.monotonic() >= show_at:
                    listener = _open_bar(stack, phase, total, transient=on_terminal)
                if listener:
                    listener(phase, done, total)
                yield item
            if listener:
                listener(phase, total, total)


def _open_bar(stack: ExitStack, phase: str, total: int, transient: bool) -> Listener:
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=transient, redirect_stdout=False)
    task = stack.enter_context(bar).add_task(phase, total=total)
    return lambda phase, done, total: bar.update(task, completed=done)
