"""Taking over the terminal for as long as a desk is open."""

import io
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from prompt_toolkit import ANSI, Application
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import FormattedTextControl, Layout, Window
from prompt_toolkit.output import create_output
from rich.console import Console

from datc.labelling.desk import Desk
from datc.labelling.terminal.dialogue import Dialogue
from datc.labelling.terminal.screen import draw_screen

_KEY_NAMES = {"c-m": "enter", "c-j": "enter", "c-h": "backspace", "c-i": "tab"}
_ASCII = str.maketrans("│┤└·…↑↓→–", "|++-~^v>-") | dict.fromkeys(range(0x2801, 0x2900), "*")


def check_terminal() -> None:
    if not (sys.stdin and sys.stdin.isatty() and (sys.stdout.isatty() or sys.stderr.isatty())):
        raise OSError(
            "There is no terminal to ask in. Over SSH, use ssh -t. Or use the page: datc label "
            "without --terminal, or datc.BrowserOracle(). In a notebook, use datc.InterviewWidget."
        )


def serve_in_terminal(desk: Desk) -> None:
    """Return when the desk is finished. Ctrl-C raises `KeyboardInterrupt`."""
    check_terminal()
    dialogue = Dialogue(desk, redraw=lambda: application.invalidate())
    output = create_output(always_prefer_tty=True)
    is_unicode = "utf" in output.encoding().lower()

    def screen() -> ANSI:
        height, width = output.get_size()
        text = "" if desk.finished else _as_ansi(dialogue, width, height)
        return ANSI(text if is_unicode else text.translate(_ASCII))

    application: Application = Application(
        Layout(Window(FormattedTextControl(screen, show_cursor=False))),
        key_bindings=_bindings(dialogue, desk),
        full_screen=True,
        after_render=lambda _: dialogue.pace.shown(time.monotonic()),
        output=output,
    )
    application.ttimeoutlen = 0.1  # how long Escape waits to see if it starts an arrow key
    with _warnings_held(dialogue):
        application.run(set_exception_handler=False)


@contextmanager
def _warnings_held(dialogue: Dialogue) -> Iterator[None]:
    """Printed at once, they would garble the screen. So it shows them, and they follow it."""
    held = []

    def hold(*details: Any, **more: Any) -> None:
        held.append((details, more))
        dialogue.warning = str(details[0])

    try:
        with warnings.catch_warnings():
            warnings.showwarning = hold
            yield
    finally:
        for details, more in held:
            warnings.showwarning(*details, **more)


def _bindings(dialogue: Dialogue, desk: Desk) -> KeyBindings:
    bindings = KeyBindings()

    # Eager, or prompt_toolkit's own bindings would take Enter, Escape and the arrows.
    @bindings.add(Keys.Any, eager=True)
    def press(event: KeyPressEvent) -> None:
        key = event.key_sequence[0].key
        if event.app.is_done:
            return
        if key in (Keys.ControlC, Keys.SIGINT):
            event.app.exit(exception=KeyboardInterrupt)
        elif key == Keys.BracketedPaste:
            dialogue.paste(event.data)
        else:
            name = key.value if isinstance(key, Keys) else key
            dialogue.press(_KEY_NAMES.get(name, name))
            if desk.finished:
                event.app.exit()

    return bindings


def _as_ansi(dialogue: Dialogue, width: int, height: int) -> str:
    text = io.StringIO()
    console = Console(
        file=text, width=width, force_terminal=True, color_system="standard", legacy_windows=False
    )
    console.print(*draw_screen(dialogue, width, height), sep="\n", end="", no_wrap=True)
    return text.getvalue()
