"""Several people in the page."""

import re
import subprocess
from urllib.error import HTTPError
from urllib.request import urlopen

import pandas as pd
import pytest
from labelling.support import DATC, IDS, KINDS, NAMES, PATIENCE, model, send, waves, write_table

from datc import AnswerLog, Interview, read_series
from datc.labelling.interview_desk import InterviewDesk


def desks(log, names):
    return [InterviewDesk(Interview(model(), waves(), IDS, log, annotator=one)) for one in names]


@pytest.mark.parametrize("names", [("ann", "bo"), (None, None)])
def test_a_colleagues_answers_neither_refuse_mine_nor_move_what_i_see(tmp_path, names):
    mine, theirs = desks(tmp_path / "log.db", names)

    def answer(desk, turn=None):
        return send(desk, "answer", turn, name=NAMES[KINDS[IDS[desk.view["question"]["rows"][0]]]])

    for _ in range(3):
        seen = mine.view
        answer(theirs), answer(theirs)
        mine.follow()
        before, now = ([one["ref"] for one in view["candidates"]] for view in (seen, mine.view))
        assert (mine.view["question"], now[: len(before)]) == (seen["question"], before)
        assert "problem" not in answer(mine, seen["turn"])
    assert len(AnswerLog(tmp_path / "log.db").answers()) == 9


def test_a_screen_of_checks_outlasts_a_colleagues_answer(tmp_path):
    mine, theirs = desks(tmp_path / "log.db", ["ann", "bo"])
    for kind, name in enumerate(NAMES):
        send(mine, "assign", rows=[kind], name=name)
    shown = send(mine, "checks")["checks"]
    send(theirs, "answer", name="odd")
    assert send(mine, "checks")["checks"] == shown
    rows = [one["row"] for part in shown["parts"] for one in part["members"]]
    reply = send(mine, "check", said=[{"row": row, "verdict": "right"} for row in rows])
    assert ("problem" in reply, reply["view"]["n_queries"]) == (False, len(rows) + 1)


def test_anothers_answer_cannot_be_removed(tmp_path):
    mine, theirs = desks(tmp_path / "log.db", ["ann", "bo"])
    send(theirs, "answer", name="slow")
    assert "another annotator's" in send(mine, "remove", number=1)["problem"]


def test_two_people_get_an_address_each_settle_a_dispute_and_finish(tmp_path, visit):
    write_table(tmp_path / "waves.csv", waves(), IDS)
    data, copy = read_series(tmp_path / "waves.csv"), tmp_path / "copy.db"
    said = [(name, None, NAMES[KINDS[name]]) for name in IDS[:6]]
    Interview(model(), data, log=copy, annotator="ann").import_answers(said)
    third = Interview(model(), data, log=copy, annotator="<i>cy")
    third.import_answers([(IDS[0], None, "odd"), *said[1:]])
    options = ["--annotator", "ann", "--annotator", "bo", "--merge", "copy.db"]
    command = [*DATC, "label", "waves.csv", *options]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            lines = (process.stderr.readline() for _ in range(2))
            found = [
                re.fullmatch(r"For \w+ alone: (http://127.0.0.1:\d+)(\S+)\s", one) for one in lines
            ]
            ann, bo = (visit(one[1] + one[2]) for one in found)
            assert ann.at_question(13) != bo.at_question(13)
            with pytest.raises(HTTPError, match="403"):
                urlopen(found[0][1] + found[1][2])
            bo.answer([13])
            ann.at_question(14)

            bo.go("Disagreements")
            bo.sees("1 question to settle")
            bo.button("<i>cy: odd").click()
            bo.button("Reopen").click()
            bo.button("ann: slow").click()
            ann.go("Disagreements")
            ann.sees("Settled as")
            for person in ann, bo:
                person.button("Finish").click()
                person.sees("from 13 answers.")
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
    assert pd.read_csv(tmp_path / "labels.csv")["name"].tolist() == [
        NAMES[k] for k in KINDS.values()
    ]
    report = (tmp_path / "labels-report.html").read_text("utf-8")
    assert "They disagreed on 1 question, and settled 1." in report
    assert re.search(r"ann and &lt;i&gt;cy</td>.*>6</td>.*>83%</td>.*>0\.77</td>", report)
