"""Looking through, correcting, naming and merging groups, and the timeline, in a real browser."""

import threading

import numpy as np
from labelling.support import IDS, interview, model, taught, waves
from playwright.sync_api import expect
from samples import waves as many_waves

from datc import Interview, cut_windows


def test_members_are_confirmed_moved_split_off_and_excluded(serve, visit):
    person = visit(serve(asked := taught()))
    ids, marks = person.look_through("slow"), person.part("mark")
    person.tiles.nth(0).click()
    person.tiles.nth(2).click(modifiers=["Shift"])
    person.sees("3 selected")
    person.press("y")
    expect(marks).to_have_text(["✓ Confirmed"] * 5)
    for index, keys, mark in [(3, "3", "→3fast"), (4, "nodd\n", "→4odd"), (5, "j", "Junk")]:
        person.tiles.nth(index).click()
        person.type(keys)
        expect(marks.nth(index)).to_have_text(mark)
    person.settle()
    assert [(one.ids, one.name) for one in asked.history()[3:]] == [
        (ids[:3], "slow"),
        ([ids[3]], "fast"),
        ([ids[4]], "odd"),
        ([ids[5]], None),
    ]

    person.go("History")
    person.part("entry").get_by_text("3 series").click()
    expect(person.part("tile .datc-id")).to_have_text(ids[:3])

    assert person.look_through("Junk") == [ids[5]]
    person.press("Control+a")
    person.button("Bring back").click()
    person.sees("brought back")
    assert asked.excluded() == []


def test_a_large_group_comes_in_screens_and_can_be_selected_whole(serve, visit):
    X, y = many_waves(200, kinds=2)
    asked = Interview(model(), X)
    asked.assign([0, 2, 4], "even")
    asked.assign([1, 3, 5], "odd")
    person = visit(serve(asked))
    first = person.look_through("odd")
    person.tiles.first.click()
    person.press("1")
    person.sees("→ even")
    person.tiles.last.click()
    person.press("PageDown")
    person.sees("61–100 of 100")
    assert len(first) == 60
    expect(person.tiles).to_have_count(40)
    person.button("All 99").click()  # but the one that was just moved
    person.tiles.first.click()
    person.sees("98 selected")
    spared = int(first[0]), int(person.tiles.first.get_attribute("title"))
    person.press("j")
    person.sees("98 series → junk")
    assert asked.excluded() == [row for row in np.flatnonzero(y) if row not in spared]


def test_a_split_shows_where_the_others_went_and_how_many(serve, visit):
    X, y = many_waves(90)
    asked = Interview(model(), X)
    asked.import_answers([(row, None, "others" if y[row] else "slow") for row in range(9)])
    person = visit(serve(asked))
    ids = [int(name) for name in person.look_through("others")]
    for index in [at for at, row in enumerate(ids) if y[row] == 2][:3]:
        person.tiles.nth(index).click()
    person.type("nfast\n")
    person.sees("3 series → fast")
    expect(person.part("others")).to_contain_text("other series moved")
    moved = set(asked.members("fast")) - set(asked.history()[-1].ids)
    assert len(moved) > 10
    now_in = person.tiles.filter(has_text="Now in")
    expect(now_in).to_have_count(len(moved))
    now_in.first.dblclick()
    expect(person.part("where")).to_contain_text("fast")
    person.press("Escape")
    person.button(f"{len(moved)} other series moved").click()
    person.sees("Moved with it")
    expect(person.tiles).to_have_count(len(moved))
    assert {int(tile.get_attribute("title")) for tile in person.tiles.all()} == moved


def test_confirming_a_screen_after_an_undone_merge_leaves_the_other_group_alone(serve, visit):
    person = visit(serve(asked := taught()))
    person.look_through("slow")
    person.button("Merge with…").click()
    person.type("med\n")
    person.button("Merge as “slow”").click()
    expect(person.part("facts")).to_contain_text("16 series")
    person.press("z")
    person.sees("Took back")
    person.press("Control+a")
    person.sees("6 selected")
    person.press("y")
    person.sees("6 series → slow")
    expect(person.part("facts")).to_contain_text("8 series · 8 no longer here")
    assert set(asked.members("medium")) == set(IDS[1::3])


def test_a_rename_that_is_cancelled_or_refused_leaves_the_title(serve, visit):
    person = visit(serve(taught()))
    person.look_through("slow")
    name = person.part("name")
    name.fill("fast")
    person.press("Enter")
    person.sees("Merge two groups")
    person.press("Escape")
    expect(name).to_have_value("slow")

    person.tab.route("**/request", lambda route: route.abort())
    name.fill("calm")
    person.press("Enter")
    person.sees("Not saved")
    expect(name).to_have_value("slow")


def test_back_and_a_reload_return_to_the_screen(serve, visit):
    person = visit(serve(taught()))
    person.look_through("medium")
    person.go("History")
    person.tab.reload()
    person.sees("Click an answer to change it")
    person.tab.go_back()
    expect(person.part("name")).to_have_value("medium")
    person.tab.go_back()
    person.sees("Which group is this?")


def test_a_group_beyond_the_pool_opens_at_once_and_then_fills(serve, visit, monkeypatch):
    X, y = many_waves(600, kinds=2)
    asked = Interview(model().set_params(encoder__pool_size=100), X)
    for kind, name in enumerate(["even", "odd"]):
        asked.assign(np.flatnonzero(y == kind)[:4], name)
    person, release = visit(serve(asked)), threading.Event()
    snapshot = asked.snapshot()
    labels = snapshot.labels
    monkeypatch.setattr(
        snapshot, "labels", lambda refresh=True: (refresh and release.wait(), labels(refresh))[1]
    )
    try:
        assert all(y[int(name)] for name in person.look_through("odd"))
        person.sees("provisional until all are labelled")
        person.sees("Labelling all 600 series")
        expect(person.part("link.datc-group").last).to_contain_text("≈")
    finally:
        release.set()
    person.sees("1–60 of 300")
    expect(person.part("link.datc-group").last).to_have_text("2odd300")


def test_a_series_is_found_by_id_enlarged_and_moved(serve, visit):
    person = visit(serve(asked := taught()))
    person.at_question(1)
    person.part("search").fill("wave-10")
    person.press("Enter")
    expect(person.part("enlarged .datc-id")).to_have_text("wave-10")
    expect(person.part("where")).to_contain_text("medium")
    person.type("/fa\n")
    person.sees("wave-10 → fast")
    expect(person.part("dialog")).to_have_count(0)
    assert "wave-10" in asked.members("fast")


def test_a_merge_asks_which_name_stays_as_does_giving_a_name_twice(serve, visit):
    person = visit(serve(asked := taught()))
    person.look_through("slow")
    person.button("Merge with…").click()
    person.type("med\n")
    person.button("Merge as “medium”").click()
    expect(person.part("name")).to_have_value("medium")
    expect(person.tiles).to_have_count(16)

    person.part("name").fill("fast")
    person.press("Enter")
    person.button("Merge as “fast”").click()
    expect(person.tiles).to_have_count(24)
    for last in "Merged medium", "Merged slow":
        person.sees(f"Last: {last}")
        person.press("z")
        person.sees(f"Took back: {last}")
        person.tab.reload()
    assert {group.name for group in asked.groups()} == {"slow", "medium", "fast"}


def test_a_name_that_is_typed_but_not_entered_survives_a_reload(serve, visit):
    person = visit(serve(taught()))
    person.look_through("slow")
    person.part("name").fill("calm")
    person.tab.reload()
    expect(person.part("nav")).to_contain_text("calm")

    person.go("Question")
    person.at_question(1)
    person.type("nhalf a na")
    person.tab.reload()
    expect(person.part("picker input")).to_have_value("half a na")


def test_a_cluster_found_from_pairs_is_named_and_corrected(serve, visit):
    person = visit(serve(asked := interview(question="pair", n_clusters=3)))
    person.answer([1, 2])
    person.at_question(3)
    ids = person.look_through("Cluster 1")
    person.tiles.first.click()
    person.press("y")
    person.sees("✓ Confirmed")
    person.part("name").fill("mine")
    person.press("Enter")
    expect(person.part("link.datc-group[aria-current]")).to_contain_text("mine")
    assert set(asked.members("mine")) == set(ids)


def test_unfamiliar_series_have_a_list_of_their_own(serve, visit):
    X = many_waves(150)[0]
    X[77] = np.random.default_rng(0).normal(50, 30, X.shape[1])
    assert "77" in visit(serve(Interview(model(), X))).look_through("Unfamiliar")


def test_is_it_enough_shows_the_interval_once_there_are_answers(serve, visit):
    person = visit(serve(asked := Interview(model(), waves(), IDS)))
    person.go("Is it enough?")
    person.sees("No estimate yet")
    expect(person.part("meter")).to_have_count(0)
    person.go("Question")
    for number in range(1, 7):
        person.answer([number])
        person.at_question(number + 1)
        person.settle()
    person.go("Is it enough?")
    low = asked.progress().accuracy_interval[0]
    expect(person.part("figure-large")).to_contain_text(f"{int(100 * low)}–")
    expect(person.part("ends")).to_contain_text("6 answers")
    expect(person.part("strength")).to_have_count(3)


def test_dragging_over_a_stretch_gives_it_a_group_and_zoom_ends_at_one_window(serve, visit):
    steps = np.arange(4000)
    signal = np.sin(steps * np.where(steps < 2000, 0.2, 0.9))
    signal += np.random.default_rng(0).normal(0, 0.1, len(steps))
    data = cut_windows([signal[np.newaxis]], window=50, stride=25, rate=50)
    person = visit(serve(asked := Interview(model(), data)))
    expect(person.part("window")).to_have_count(1)
    person.go("Timeline")
    area = person.part("track .datc-lanes")
    for start, end, name in [(0.1, 0.3, "walk"), (0.6, 0.8, "run")]:
        person.drag(area, start, end)
        person.type(f"n{name}\n")
        expect(person.part("colour-key")).to_contain_text(name)
    middles = (data.windows.first + 25)[asked.history()[0].rows]
    assert abs(middles.min() - 400) <= 30 >= abs(middles.max() - 1200)
    assert asked.segments()["name"].tolist() == ["walk", "run"]
    left, right = (one.bounding_box() for one in person.part("ribbon .datc-stretch").all())
    assert abs(left["width"] / right["width"] - 1) < 0.05

    person.drag(area, 0.7, 0.71)
    person.press("+")
    expect(person.button("Zoom in")).to_be_disabled()
    expect(person.part("colour-key")).to_have_text("2run")
    area.click()
    expect(person.part("where")).to_have_text("You put it in2run")
