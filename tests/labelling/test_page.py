"""The page in a real browser: slips of the hand, other tabs, failures and odd data."""

import numpy as np
import pandas as pd
from labelling.support import IDS, interview, model, wait_until, waves
from playwright.sync_api import expect

from datc import AnswerLog, Interview
from datc.labelling.page.server import Page


def verdicts(log):
    return [entry.verdict for entry in AnswerLog(log).entries()]


def test_a_slip_of_the_hand_answers_once(tmp_path, serve, visit):
    person = visit(serve(interview(log := tmp_path / "log")))
    mouse, keyboard = person.tab.mouse, person.tab.keyboard

    person.at_question(1)
    person.button("Different").click()
    person.at_question(2)
    mouse.down(click_count=2)  # the second half of a slow double click
    mouse.up(click_count=2)

    keyboard.down("s")
    person.at_question(3)
    keyboard.down("s")  # a repeat, as the key is still down
    keyboard.up("s")

    person.button("Unsure").focus()
    keyboard.down("Enter")
    person.at_question(4)
    keyboard.down("Enter")
    keyboard.up("Enter")

    # One press while the answer is on its way, and one just as the next pair appears.
    person.tab.evaluate(
        """() => {
            const press = (key) => document.body.dispatchEvent(
                new KeyboardEvent("keydown", { key, bubbles: true }));
            new MutationObserver(() => setTimeout(press, 0, "s"))
                .observe(document.querySelector(".datc-heading"), { childList: true });
            press("d");
            press("s");
        }"""
    )
    person.at_question(5)
    assert verdicts(log) == ["different", "same", "unsure", "different"]


def test_a_second_tab_follows_and_a_stale_one_is_refused(tmp_path, serve, visit):
    address = serve(interview(log := tmp_path / "log"))
    first, second = visit(address), visit(address)
    first.answer([1])
    assert second.at_question(2) == first.at_question(2)

    second.tab.route("**/news*", lambda route: route.fulfill(json={"view": None, "work": None}))
    with second.tab.expect_response("**/news*"):
        pass  # so that no real poll is still under way
    first.press("u")
    current = first.at_question(3)
    second.press("s")
    second.sees("Nothing was recorded")
    assert second.at_question(3) == current
    assert verdicts(log)[1:] == ["unsure"]


def test_a_failed_save_is_shown_and_the_question_stays(tmp_path, serve, visit):
    person = visit(serve(interview(log := tmp_path / "log")))
    pair = person.at_question(1)
    moved = log.rename(tmp_path / "elsewhere")
    person.press("s")
    person.sees("Not saved. Cannot use the answer log")
    assert person.at_question(1) == pair

    moved.rename(log)
    person.press("d")
    person.at_question(2)
    expect(person.alert).to_be_hidden()
    assert verdicts(log) == ["different"]


def test_a_doubted_answer_is_marked_and_can_be_removed(serve, visit):
    asked = interview()
    a, b, c = IDS[0], IDS[3], IDS[6]
    asked.import_answers([(a, b, True), (b, c, True), (a, c, False)])
    person = visit(serve(asked))
    expect(person.tab.locator(".datc-entry", has_text="Doubted")).to_contain_text([f"3{a}≠{c}"])
    person.review(3)
    expect(person.tab.locator(".datc-review p button")).to_have_text(["1", "2"])
    person.button("Remove answer").click()
    person.sees("Question 3")
    assert asked.answers() == [(a, b, True), (b, c, True)]


def test_text_stays_text_and_fits_a_phone(serve, visit):
    markup = "<img src=x><b>" + "wide" * 15
    asked = Interview(model(), waves(), [markup + name for name in IDS])
    person = visit(serve(asked, channels=[markup], title=markup))
    person.tab.set_viewport_size({"width": 360, "height": 700})
    assert all(name.startswith(markup) for name in person.at_question(1))
    person.press("u")
    person.at_question(2)
    for index in range(len(asked.groups())):
        person.name_group(index, markup)  # its letters include the keys that answer
    expect(person.tab.locator(".datc-peers strong")).to_have_text(markup)
    expect(person.tab.locator(".datc-channel").first).to_have_text(markup)
    assert person.tab.locator("img, b").count() == 0
    assert person.tab.evaluate("document.documentElement.scrollWidth") == 360
    assert asked.n_queries == 1


def test_a_long_series_keeps_its_spike_and_gap_and_can_be_zoomed(serve, visit):
    X = np.random.default_rng(0).normal(0, 0.01, (3, 100_000))
    X[:, 77_777], X[:, 20_000:30_000] = 9, np.nan
    times = pd.date_range("2024-03-01", periods=100_000, freq="s")
    person = visit(serve(Interview(model(n_clusters=2), X), times=times))
    person.sees("2024-03-01 00:00:00 to 2024-03-02 03:46:39, 10,000 missing")
    figure = person.tab.locator(".datc-figure").first
    lanes, line, gap = (
        figure.locator(f".datc-{name}").bounding_box() for name in ("lanes", "line", "gap")
    )
    expect(figure.locator(".datc-y").last).to_have_text("8")
    assert line["height"] > 0.8 * lanes["height"]
    assert round((gap["x"] - lanes["x"]) / lanes["width"], 2) == 0.2

    person.tab.mouse.move(lanes["x"] + 0.4 * lanes["width"], lanes["y"] + 20)
    person.tab.mouse.down()
    person.tab.mouse.move(lanes["x"] + 0.5 * lanes["width"], lanes["y"] + 20)
    person.tab.mouse.up()
    expect(figure).to_contain_text("2024-03-01 11:0")
    person.button("Zoom out").click()
    expect(figure).to_contain_text("10,000 missing")


def test_many_channels_come_in_pages_and_a_budget_ends_the_questions(serve, visit):
    person = visit(serve(Interview(model(budget=1), waves(14), IDS)))
    person.sees("Question 1 of 1")
    person.tab.get_by_text("Channels 1–12 of 14").click()
    expect(person.tab.locator(".datc-a .datc-channel")).to_have_text(["channel 13", "channel 14"])
    person.answer([1])
    person.sees("The budget is used up")


def test_progress_is_shown_until_the_first_question(visit):
    with Page() as page:
        person = visit(page.address)
        page.report("Pretraining", 3, 12)
        person.sees("Pretraining")
        bar = person.tab.get_by_role("progressbar")
        wait_until(lambda: bar.evaluate("bar => bar.position") == 0.25)
