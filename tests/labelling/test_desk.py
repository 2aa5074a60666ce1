"""What every front end relies on: no request is carried out twice, or on another state."""

import pytest
from labelling.support import interview

from datc.labelling.interview_desk import InterviewDesk


def send(desk, action, turn=None, **details):
    return desk.handle({"action": action, "turn": turn or desk.view["turn"], **details})


@pytest.mark.parametrize(
    ("action", "details"), [("answer", {"same": True}), ("undo", {}), ("remove", {"number": 1})]
)
def test_a_repeated_request_is_refused(action, details):
    desk = InterviewDesk(asked := interview())
    send(desk, "answer", same=False)
    send(desk, "answer", same=None)
    turn = desk.view["turn"]
    assert "problem" not in send(desk, action, turn, **details)
    answers = asked.answers()
    assert "Nothing was recorded" in send(desk, action, turn, **details)["problem"]
    assert asked.answers() == answers


def test_an_answer_in_another_front_end_makes_the_view_stale(tmp_path):
    first, second = (InterviewDesk(interview(tmp_path / "log")) for _ in range(2))
    send(first, "answer", same=True)
    assert "Nothing was recorded" in send(second, "answer", same=False)["problem"]
    assert [entry["same"] for entry in second.view["history"]] == [True]


@pytest.mark.parametrize(
    ("action", "details", "message"),
    [
        ("answer", {"same": "yes"}, "must be True"),
        ("change", {"number": 0, "same": True}, "no answer 0"),
        ("name", {"member": 0, "name": "x" * 81}, "at most 80"),
        ("dance", {}, "no action"),
    ],
)
def test_a_wrong_request_changes_nothing(action, details, message):
    desk = InterviewDesk(asked := interview())
    send(desk, "answer", same=False)
    assert message in send(desk, action, **details)["problem"]
    assert [answer.same for answer in asked.answers()] == [False]
