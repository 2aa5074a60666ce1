"""The terminal front end, in a real pseudo-terminal."""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from labelling.support import DATC, IDS, Terminal, model, waves, write_table

from datc import AnswerLog, Interview
from datc.labelling.interview_desk import InterviewDesk
from datc.labelling.terminal.dialogue import Dialogue
from datc.labelling.terminal.pace import Pace
from datc.labelling.terminal.screen import draw_screen

EXAMPLE = Path(__file__).parents[2] / "examples" / "human_oracle.py"
RETITLE = "\x1b]2;x\x07[red]"  # a terminal would obey the first part, and rich the second
DOWN, ENTER = "\x1b[B", "\r"


def test_a_sitting_that_was_begun_elsewhere(tmp_path):
    ids = [RETITLE + name for name in IDS]
    write_table(tmp_path / "waves.csv", waves().round(3), ids)
    log = AnswerLog(tmp_path / "waves.answers.db")
    Interview(model(), waves().round(3), ids, log).import_answers([(ids[0], ids[3], False)])

    with Terminal([*DATC, "label", "waves.csv", "--terminal"], tmp_path) as terminal:
        terminal.sees("Question 2.")
        terminal.sees(r"A  \x1b]2;x\x07[red]wave-")
        assert len(re.findall("[⠁-⣿]", terminal.text)) > 100
        terminal.record("u" * 30, "Question 3.")  # as from a key that is held
        terminal.sees("Ignored a key")
        terminal.record("d", "Question 4.")
        terminal.record("z", "Question 3.")
        terminal.record("s", "Question 3.", in_history=DOWN)
        terminal.type("\x1b[200~sdsd\x1b[201~")  # pasted by accident

        moved = log.path.rename(tmp_path / "elsewhere")
        terminal.record("d", "Not saved. Cannot use the answer log")
        moved.rename(log.path)

        terminal.type("gsüdx\x7f" + ENTER)
        terminal.sees("süd: ")
        terminal.type("f")
        terminal.sees("Finish with these answers?")
        terminal.type(ENTER)
        assert terminal.exit_status() == 0
        assert RETITLE[:5] not in terminal.output

    assert [entry.verdict for entry in log.answers()] == ["same", "unsure"]
    labels = pd.read_csv(tmp_path / "labels.csv")
    assert set(labels["name"].dropna()) == {"süd"}
    assert labels["cluster"][0] == labels["cluster"][3]


def test_the_example_on_a_small_terminal_without_unicode(tmp_path):
    command = [sys.executable, str(EXAMPLE), "--terminal"]
    with Terminal(command, tmp_path, (24, 80), PYTHONIOENCODING="ascii") as terminal:
        terminal.sees("Question 1 of 20.")
        terminal.sees("12 h")
        assert "***" in terminal.text
        terminal.record("d", "Question 2 of 20.")
        terminal.type("f" + ENTER)
        assert terminal.exit_status() == 0
        terminal.sees("Answers used: 1")


@pytest.mark.parametrize(("delay", "gap"), [(0.25, 0.03), (0.5, 0.09), (0.66, 0.04)])
def test_a_held_key_counts_once(delay, gap):
    pace = Pace()
    pace.shown(0)
    presses = [1, *np.arange(1 + delay, 5, gap), 6]
    assert [time for time in presses if pace.accepts("s", time)] == [1, 6]


def test_a_key_counts_only_once_its_pair_could_be_seen():
    pace = Pace()
    assert not pace.accepts("s", 1)
    pace.shown(2)
    assert [pace.accepts("d", 2.1), pace.accepts("u", 2.3)] == [False, True]


def screen(dialogue, width, height):
    return [row.plain for row in draw_screen(dialogue, width, height)]


def test_every_channel_can_be_reached_and_the_keys_stay_in_view():
    asked = Interview(model(), waves(14), IDS)
    asked.import_answers([(IDS[0], IDS[3], True), (IDS[3], IDS[6], True), (IDS[0], IDS[6], False)])
    dialogue = Dialogue(InterviewDesk(asked, list))
    seen = set()
    for _ in range(3):
        seen |= set(re.findall(r"channel \d+", "\n".join(screen(dialogue, 80, 24))))
        dialogue.press("c")
    assert len(seen) == 14

    for key, expected in (("o", "Overlaid"), ("h", "(doubted, against 1, 2)"), ("g", "confirmed")):
        dialogue.press(key)
        for width, height in ((50, 16), (80, 24), (200, 60)):
            rows = screen(dialogue, width, height)
            assert len(rows) == height
            assert expected in "\n".join(rows)
    assert "at least" in screen(dialogue, 20, 5)[0]
