"""The terminal front end, in a real pseudo-terminal."""

import re
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from labelling.support import DATC, IDS, KINDS, Terminal, interview, model, waves, write_table

from datc import AnswerLog, Interview
from datc.labelling.interview_desk import InterviewDesk
from datc.labelling.terminal.dialogue import Dialogue, Pace
from datc.labelling.terminal.screen import draw_screen

EXAMPLE = Path(__file__).parents[2] / "examples" / "human_oracle.py"
RETITLE = "\x1b]2;x\x9c[red]"  # a terminal would obey the first part, and rich the second
DOWN, ENTER = "\x1b[B", "\r"


def test_a_sitting_that_was_begun_elsewhere(tmp_path):
    ids = [RETITLE + name for name in IDS]
    write_table(tmp_path / "waves.csv", waves().round(3), ids)
    log = AnswerLog(tmp_path / "waves.answers.db")
    Interview(model(), waves().round(3), ids, log).import_answers([(ids[0], ids[3], False)])

    with Terminal(
        [*DATC, "label", "waves.csv", "--terminal", "--question", "pair"], tmp_path
    ) as terminal:
        terminal.sees("Question 2.")
        terminal.sees(r"A  \x1b]2;x\x9c[red]wave-")
        assert len(re.findall("[⠁-⣿]", terminal.text)) > 100
        terminal.record("u" * 30, "Question 3.")  # as from a key that is held
        terminal.sees("Ignored a key")
        terminal.record("d", "Question 4.")
        terminal.record("z", "Question 3.")
        terminal.record("s", "Question 3.", in_history=DOWN)
        terminal.type("\x1b[200~sdsd\x1b[201~")  # pasted by accident

        log.path.unlink()
        terminal.record("d", "! The answer log")  # a warning, which is not printed over the screen
        assert terminal.text.startswith("datc  2 answers")

        terminal.record("\t", "Which group is this?")
        terminal.type("nnord" + ENTER)
        terminal.sees("Question 4.")
        terminal.record("z", "Undone: ")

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
        terminal.type("nwinter" + ENTER)
        terminal.sees("Question 2 of 20. Which group is this?")
        terminal.record("1", "> winter")
        terminal.type("f" + ENTER)
        assert terminal.exit_status() == 0
        terminal.sees("Answers used: 2")
        terminal.sees("winter: ")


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


class Typist:
    """Works the terminal's screens without a terminal, and never presses too soon."""

    def __init__(self, interview):
        self.interview, self.dialogue = interview, Dialogue(InterviewDesk(interview))

    @property
    def asked(self):
        return IDS[self.dialogue.view["question"]["rows"][0]]

    def press(self, *keys):
        for key in keys:
            self.dialogue.pace = Pace()
            self.dialogue.pace.shown(-np.inf)
            self.dialogue.press(key)
        return self.screen()

    def screen(self, width=100, height=30):
        self.dialogue.reader.summary(wait=True)
        rows = draw_screen(self.dialogue, width, height)
        assert len(rows) == height
        return "\n".join(row.plain for row in rows)


def test_groups_are_opened_by_name_and_chosen_by_their_keys():
    typist, names, keys = Typist(interview()), ["slow", "middling", "fast"], {}
    assert "accuracy" not in typist.screen()
    for _ in range(9):
        name = names[KINDS[typist.asked]]
        typist.press(*keys.get(name, ["n", *name, "enter"]))
        keys.setdefault(name, str(len(keys) + 1))
    assert all(f" {key}  {name}" in typist.screen() for name, key in keys.items())
    assert all(said == names[KINDS[a]] for a, _, said in typist.interview.answers())
    low, high = typist.interview.progress().accuracy_interval
    assert f"9 answers · accuracy {int(100 * low)}–{int(np.ceil(100 * high))}%" in typist.screen()


def test_nothing_is_preselected():
    typist = Typist(interview())
    assert "no group yet" in typist.screen()
    typist.press("n", "enter", "enter", " ", "/", "enter", "escape")
    assert len(typist.interview.history()) == 1
    assert "> " in typist.press("down")
    assert "Question 3." in typist.press("enter", "enter")


def test_undo_takes_back_actions_of_every_kind():
    typist = Typist(interview())
    asked, states = typist.interview, []
    for keys in (
        ["n", *"one", "enter"],
        ["n", "enter"],
        ["u"],
        ["j"],
        ["g", "down", *"two", "enter"],
        ["h", "down", "down", "1"],  # the unsure answer
        ["g", "down", *["backspace"] * 3, *"one", "enter", "y"],
        ["h", "pagedown", "x"],
    ):
        states.append((asked.answers(), list(asked.excluded()), asked.group_named("two")))
        typist.press(*keys)
    assert all(before != after for before, after in pairwise(states))
    for before in reversed(states):
        assert "Undone: " in typist.press("z")
        assert (asked.answers(), list(asked.excluded()), asked.group_named("two")) == before


def test_typing_finds_one_group_among_many():
    asked = interview()
    for row in range(20):
        asked.assign([IDS[row]], f"Kind {row}")
    typist = Typist(asked)
    series = typist.asked
    assert re.search(r">  2  Kind 1\b", typist.press("/", *"kind 1"))
    assert len(typist.dialogue.listed) == 11
    typist.press("7", "enter")
    assert series in list(asked.members("Kind 17"))
    assert "Name of the new group: kimd" in typist.press("/", *"kimd", "enter")
    assert asked.n_queries == 1


@pytest.mark.parametrize("question", ["pair", "group"])
def test_every_channel_can_be_reached_and_the_keys_stay_in_view(question):
    asked = Interview(model(question=question), waves(14), IDS)
    asked.import_answers([(IDS[0], IDS[3], True), (IDS[3], IDS[6], True), (IDS[0], IDS[6], False)])
    typist, seen = Typist(asked), set()
    for _ in range(14):
        seen |= set(re.findall(r"^channel \d+", typist.screen(80, 24), re.M))
        typist.dialogue.press("c")
    assert len(seen) == 14

    for key, expected in (("o", "F finish"), ("h", "(doubted, against"), ("g", "confirmed")):
        typist.press(key)
        for size in ((50, 16), (80, 24), (200, 60)):
            assert expected in typist.screen(*size)
    assert "at least" in draw_screen(typist.dialogue, 20, 5)[0].plain


def test_a_round_of_checks_comes_one_by_one_and_none_is_skipped():
    asked = interview(budget=15)
    asked.import_answers([(name, None, f"kind {KINDS[name]}") for name in IDS[:10]])
    typist = Typist(asked)
    assert "not checked · Time to check" in typist.screen()
    assert "Random check, 14 to go." in typist.press("k")
    first = typist.asked
    assert "Time to check: press K" in typist.press("k")
    assert "Question 11 of 15." in typist.screen()
    typist.press("k")
    assert typist.asked == first
    for _ in range(14):
        screen = typist.press(str(1 + KINDS[typist.asked]))
    assert "checked on 14 · Enough" in screen
    assert "Up to about 0 of the 24 series" in screen
