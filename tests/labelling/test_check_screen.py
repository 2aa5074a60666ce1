"""Checks in the front ends: at the desk, and in a real browser."""

import numpy as np
import pytest
from labelling.support import IDS, KINDS, NAMES, interview, model, send, taught
from playwright.sync_api import expect
from samples import waves

from datc import Interview
from datc.labelling.interview_desk import InterviewDesk

X, y = waves(120)


def begun(n_answers=10, **params):
    asked = Interview(model(**params), X, who="person")
    while asked.n_queries < n_answers:
        question = asked.ask()
        a, b = question.rows
        asked.tell(question, NAMES[y[a]] if b is None else bool(y[a] == y[b]))
    return asked


def shown(desk):
    """The proposed group of each row."""
    parts = send(desk, "checks")["checks"]["parts"]
    return {one["row"]: part["group"] for part in parts for one in part["members"]}


def confirm(desk, marks=None):
    said = [{"row": row, "verdict": "right", **(marks or {}).get(row, {})} for row in shown(desk)]
    reply = send(desk, "check", said=said)
    assert "problem" not in reply
    return send(desk, "summarise")["summary"]


def test_only_checks_make_it_enough_and_they_cost_no_budget():
    desk = InterviewDesk(begun(budget=10))
    before = send(desk, "summarise")["summary"]
    assert (before["advice"]["headline"], before["how_checked"]) == ("Time to check", "not checked")
    assert not any(group["is_weak"] for group in before["groups"])
    assert all(group["title"] == NAMES[y[row]] for row, group in shown(desk).items())
    after = confirm(desk)
    assert (after["advice"]["is_enough"], after["n_checks"]) == (True, 30)
    assert (desk.view["n_questions"], desk.view["budget"]) == (10, 10)


def test_two_like_answers_promise_nothing():
    desk = InterviewDesk(interview())
    for _ in range(2):
        send(desk, "answer", name="slow")
    found = send(desk, "summarise")["summary"]
    assert found["advice"]["headline"] == "Not yet"
    assert found["accuracy"]["low"] < 1 / 3


def test_the_same_series_come_back_until_they_are_answered():
    desk = InterviewDesk(asked := begun())
    rows = shown(desk).keys()
    (restarted := begun(n_answers=0)).import_answers(asked.answers())
    assert shown(InterviewDesk(restarted)).keys() == rows
    for asking in "pair", "group":
        send(desk, "switch", asking=asking)
        assert shown(desk).keys() == rows
    send(desk, "assign", rows=[min(rows)], name=NAMES[y[min(rows)]])
    assert shown(desk).keys() == rows
    part = [{"row": row, "verdict": "right"} for row in rows][1:]
    assert "no longer open" in send(desk, "check", said=part)["problem"]
    assert confirm(desk)["n_checks"] == 30
    assert shown(desk).keys().isdisjoint(rows)


def test_a_screen_with_every_kind_of_correction_is_one_action():
    desk = InterviewDesk(asked := taught())
    before, proposed = asked.said(), shown(desk)
    a, b, c, d, e, f, *_ = rows = list(proposed)
    other = next(group for group in proposed.values() if group != proposed[a])
    marks = {a: {"verdict": "wrong", "group": other["ref"]}}
    for row, draft in (b, "one"), (c, "one"), (d, "two"):
        marks[row] = {"verdict": "wrong", "name": "", "draft": draft}
    found = confirm(desk, marks | {e: {"verdict": "unsure"}, f: {"verdict": "junk"}})
    said = {IDS.index(one.a): one.same for one in asked.answers()}
    assert (said[a], said[e], asked.excluded()) == (other["title"], None, [IDS[f]])
    assert said[b] == said[c] != said[d]
    assert all(said[row] == NAMES[KINDS[IDS[row]]] for row in rows[6:])
    assert "17 random series, of which 1 unsure" in found["how_checked"]
    assert desk.view["tally"] == (
        "Of 18 checks, you confirmed 12, corrected 4, were unsure of 1 and left out 1 as junk."
    )
    assert send(desk, "undo")["undone"] == "A screen of 18 checks"
    assert (asked.said(), shown(desk), desk.view["n_due_checks"]) == (before, proposed, 0)


def test_pairs_are_about_the_typical_series_that_is_shown():
    desk = InterviewDesk(asked := begun(question="pair"))
    parts = send(desk, "checks")["checks"]["parts"]
    typical = {
        one["row"]: int(part["typical"][0]["title"]) for part in parts for one in part["members"]
    }
    odd = min(typical)
    confirm(desk, {odd: {"verdict": "wrong"}})
    assert set(asked.answers()[10:]) == {(a, b, a != odd) for a, b in typical.items()}


@pytest.mark.parametrize(
    ("params", "ending"),
    [
        ({"budget": 10, "n_checks": 30}, "The budget is used up"),
        ({"target_accuracy": 0.9}, "The accuracy is high enough"),
    ],
)
def test_checks_that_are_asked_for_may_be_answered_singly_or_at_once(params, ending):
    desk = InterviewDesk(begun(**params))
    [first] = desk.view["question"]["rows"]
    assert desk.view["n_due_checks"] == 30
    send(desk, "answer", name=NAMES[y[first]])
    assert desk.view["n_due_checks"] == len(shown(desk)) == 29
    assert confirm(desk)["n_checks"] == 30
    assert (desk.view["question"], desk.view["ending"]) == (None, ending)


def test_a_screen_is_corrected_by_keyboard_and_outlives_a_reload_and_undo(serve, visit):
    person = visit(serve(asked := begun()))
    tiles, marks = person.part("checks .datc-pick"), person.part("checks .datc-mark")

    def at_screen():
        expect(person.part("checks")).to_have_attribute("aria-busy", "false")
        return [int(title) for title in tiles.evaluate_all("all => all.map(one => one.title)")]

    person.tab.set_viewport_size({"width": 900, "height": 520})
    expect(person.part("nudge")).to_contain_text("Time to check")
    person.press("k")
    rows = at_screen()
    for keys in "nodd\n", "/od\n", "u":
        person.press("ArrowRight")
        person.type(keys)
    tiles.nth(3).dblclick()
    expect(person.part("enlarged .datc-id")).to_have_text(str(rows[3]))
    person.type("j")
    person.press("Escape")
    person.tab.reload()
    assert at_screen() == rows
    expect(marks).to_have_text(["→odd", "→odd", "Unsure", "Junk"])

    person.sees("See the rest")
    tiles.last.scroll_into_view_if_needed()
    person.sees("Save, and confirm the other 26")
    assert asked.n_queries == 10
    person.tab.wait_for_timeout(400)
    person.press("y")
    person.sees("Of 30 checks, you confirmed 26, corrected 2")
    person.sees("checked on 29 random series")
    said = {one.a: one.same for one in asked.answers()}
    names = np.array(NAMES)[y[rows[4:]]]
    assert [said.get(row, "junk") for row in rows] == ["odd", "odd", None, "junk", *names]

    person.press("z")
    assert at_screen() == rows
    expect(marks).to_have_count(4)
