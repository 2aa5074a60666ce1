"""Questions in a real browser: slips of the hand, other tabs, failures and odd data."""

import numpy as np
import pandas as pd
from labelling.support import IDS, KINDS, NAMES, interview, model, taught, wait_until, waves
from playwright.sync_api import expect

from datc import DeepActiveTimeSeriesClustering, Interview
from datc.labelling.page import Page


def said(asked):
    return [answer.same for answer in asked.answers()]


def test_a_group_question_takes_a_key_a_new_group_unsure_and_junk(serve, visit):
    person = visit(serve(asked := taught()))
    [first] = person.at_question(1)
    assert next(iter(person.keys())) == NAMES[KINDS[first]]
    assert person.keys() == {"slow": "1", "medium": "2", "fast": "3"}
    person.press("Enter")  # nothing is preselected
    person.press("Space")
    person.press("2")
    for number, keys in enumerate(["nodd\n", "n\n", "u"], 2):
        person.at_question(number)
        person.type(keys)
    [junk] = person.at_question(5)
    assert (person.keys()["odd"], person.keys()["Group E"]) == ("4", "5")
    person.press("j")
    person.sees(f"{junk} → junk")
    assert person.at_question(5) != [junk]
    assert (said(asked)[:2], said(asked)[3:]) == (["medium", "odd"], [None])
    assert asked.excluded() == [junk]


def test_the_first_screen_does_not_deny_the_clusters_beside_it(serve, visit):
    person = visit(serve(interview()))
    person.sees("Start your first group")
    person.settle()
    expect(person.part("link.datc-group").first).to_contain_text("Cluster 0")


def test_a_few_groups_fill_their_column(serve, visit):
    person = visit(serve(taught()))
    person.at_question(1)
    column, last = person.part("candidates").bounding_box(), person.part("candidate").last
    assert (
        last.bounding_box()["y"] + last.bounding_box()["height"]
        > column["y"] + column["height"] - 5
    )


def test_among_fifty_groups_typing_finds_one(serve, visit):
    X = np.random.default_rng(0).normal(size=(60, 16))
    asked = Interview(model(), X)
    for row in range(50):
        asked.assign([row], f"Vögel {row}")
    person = visit(serve(asked))
    person.at_question(1)
    person.type("/nothing like it\n")  # a slip in typing opens no group
    person.press("Escape")
    person.type("/vogel 4\n")
    person.at_question(2)
    person.type("/47\n")
    person.at_question(3)
    assert said(asked) == ["Vögel 4", "Vögel 47"]


def test_a_slip_of_the_hand_answers_once(serve, visit):
    person = visit(serve(asked := interview(question="pair")))
    mouse, keyboard = person.tab.mouse, person.tab.keyboard

    person.at_question(1)
    person.button("Different").click()
    person.at_question(2)
    mouse.down(click_count=2)  # the second half of a slow double click
    mouse.up(click_count=2)
    person.press("Space")  # as if to scroll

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
    assert said(asked) == [False, True, None, False]


def test_a_second_tab_follows_and_a_stale_one_is_refused(serve, visit):
    address = serve(asked := interview())
    first, second = visit(address), visit(address)
    first.answer([1])
    assert second.at_question(2) == first.at_question(2)

    second.tab.route("**/news*", lambda route: route.fulfill(json={"view": None, "work": None}))
    with second.tab.expect_response("**/news*"):
        pass  # so that no real poll is still under way
    first.press("u")
    current = first.at_question(3)
    second.press("1")
    second.sees("Nothing was recorded")
    assert second.at_question(3) == current
    assert said(asked)[1:] == [None]


def test_a_name_being_typed_never_answers_a_question_that_came_meanwhile(serve, visit):
    address = serve(asked := interview())
    first, second = visit(address), visit(address)
    first.at_question(1)
    first.type("nslo")
    second.at_question(1)
    second.press("u")
    first.at_question(2)
    first.type("w\n")
    first.sees("Nothing was recorded")
    assert said(asked) == [None]


def test_a_name_given_in_another_window_appears(tmp_path, serve, visit):
    other = taught(tmp_path / "log")
    person = visit(serve(interview(tmp_path / "log")))
    person.at_question(1)
    other.name_group(IDS[0], "calm")
    expect(person.part("nav")).to_contain_text("calm")


def test_a_failed_save_is_shown_and_the_question_stays(tmp_path, serve, visit):
    (folder := tmp_path / "folder").mkdir()
    person = visit(serve(asked := taught(folder / "log")))
    shown = person.at_question(1)
    person.settle()
    moved = folder.rename(tmp_path / "elsewhere")
    person.press("1")
    person.sees("Not saved.")
    assert person.at_question(1) == shown

    moved.rename(folder)
    person.press("2")
    person.at_question(2)
    expect(person.alert).to_be_hidden()
    assert said(asked) == ["medium"]


def test_a_changed_answer_is_marked_and_undo_takes_back_the_change(serve, visit):
    person = visit(serve(asked := taught()))
    first = person.at_question(1)
    person.press("u")
    person.answer([2])
    person.at_question(3)
    before = asked.answers()
    assert person.review(4) == first
    person.press("3")
    expect(person.part("entry").filter(has_text="Changed")).to_contain_text([f"4{first[0]}3fast"])
    person.press("z")
    person.sees(f"Took back: {first[0]} → fast")
    assert asked.answers() == before


def test_a_doubted_answer_is_marked_and_can_be_removed(serve, visit):
    asked = interview()
    a, b, c = IDS[0], IDS[3], IDS[6]
    asked.import_answers([(a, b, True), (b, c, True), (a, c, False)])
    person = visit(serve(asked))
    person.go("History")
    expect(person.part("entry").filter(has_text="Doubted")).to_contain_text([f"3{a}≠{c}"])
    person.review(3)
    expect(person.part("review p button")).to_have_text(["1", "2"])
    person.button("Remove answer").click()
    expect(person.part("entry")).to_have_count(2)
    assert asked.answers() == [(a, b, True), (b, c, True)]


def test_text_stays_text_and_every_screen_fits_a_phone(serve, visit):
    markup = "<img src=x><b>" + "wide" * 15
    asked = Interview(model(), waves(4), [markup + name for name in IDS])
    person = visit(serve(asked, channels=[markup] * 4, title=markup))
    person.tab.set_viewport_size({"width": 360, "height": 700})

    def check(place):
        person.settle()
        assert person.tab.locator("img, b").count() == 0
        assert person.tab.evaluate("document.documentElement.scrollWidth") == 360, place

    assert person.at_question(1)[0].startswith(markup)
    person.type(f"n{markup}\n")  # its letters include the keys that answer
    person.at_question(2)
    expect(person.part("channel").first).to_have_text(markup)
    check("group question")
    person.button("By pairs").click()
    person.sees("Are A and B")
    for place in "Question", "Check", "Is it enough?", "History", "Groups":
        person.go(place)
        check(place)
    person.part("group-card").first.click()
    expect(person.part("name")).to_have_value(markup)
    person.tiles.first.dblclick()
    expect(person.part("enlarged .datc-id")).to_contain_text(markup)
    check("members")
    assert said(asked) == [markup]


def test_a_long_series_keeps_its_spike_and_gap_and_can_be_zoomed(serve, visit):
    X = np.random.default_rng(0).normal(0, 0.01, (3, 1, 100_000))
    X[..., 77_777], X[..., 20_000:30_000] = 9, np.nan
    times = pd.date_range("2024-03-01", periods=100_000, freq="s")
    person = visit(serve(Interview(model(n_clusters=2), X), times=times))
    person.sees("Fri 2024-03-01 00:00:00 to Sat 2024-03-02 03:46:39, 10,000 missing")
    figure = person.part("figure")
    lanes, line, gap = (
        figure.locator(f".datc-{name}").bounding_box() for name in ("lanes", "line", "gap")
    )
    expect(figure.locator(".datc-y").last).to_have_text("8")
    assert line["height"] > 0.8 * lanes["height"]
    assert round((gap["x"] - lanes["x"]) / lanes["width"], 2) == 0.2

    person.drag(person.part("lanes"), 0.4, 0.5)
    expect(figure).to_contain_text("2024-03-01 11:0")
    person.button("Zoom out").click()
    expect(figure).to_contain_text("10,000 missing")


def test_many_channels_come_in_pages_and_a_budget_ends_the_questions(serve, visit):
    asked = Interview(model(budget=1), waves(14), IDS)
    asked.assign(IDS[:2], "any")
    person = visit(serve(asked))
    person.sees("Question 1 of 1")
    person.tab.get_by_text("Channels 1–12 of 14").click()
    expect(person.part("channel")).to_have_text(["channel 13", "channel 14"])
    person.part("channels").select_option("Small plots: channel 13, channel 14")
    expect(person.part("candidate .datc-sketch").first.locator("svg")).to_have_count(2)
    person.answer([1])
    person.sees("The budget is used up")


def test_a_published_strategy_asks_pairs_and_offers_no_switch(serve, visit):
    published = DeepActiveTimeSeriesClustering(3, strategy="random", budget=5, random_state=0)
    person = visit(serve(Interview(published, waves(), IDS)))
    assert len(person.at_question(1)) == 2
    expect(person.part("switch")).to_have_count(0)


def test_progress_is_shown_until_the_first_question_and_a_stop_is_said(visit):
    with Page() as page:
        person = visit(page.address)
        page.report("Pretraining", 3, 12)
        person.sees("Pretraining")
        bar = person.tab.get_by_role("progressbar")
        wait_until(lambda: bar.evaluate("bar => bar.position") == 0.25)
    person.sees("no longer running")
