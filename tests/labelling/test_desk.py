"""What every front end relies on, without a browser."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from labelling.support import IDS, NAMES, PATIENCE, interview, model, send, taught
from samples import waves as many_waves

from datc import Interview, cut_windows
from datc.labelling.interview_desk import InterviewDesk
from datc.labelling.summary import advise


def summary(desk):
    return send(desk, "summarise")["summary"]


def refs(desk):
    return {group["title"]: group["ref"] for group in summary(desk)["groups"]}


def listed(desk, **of):
    listing = send(desk, "list", **of)["listing"]
    return listing, send(desk, "members", listing=listing)["screen"]["members"]


@pytest.mark.parametrize(
    ("action", "details"),
    [
        ("answer", {"name": "slow"}),
        ("undo", {}),
        ("remove", {"number": 1}),
        ("assign", {"rows": [3], "name": ""}),
    ],
)
def test_a_repeated_request_is_refused(action, details):
    desk = InterviewDesk(asked := interview())
    send(desk, "answer", name="fast")
    send(desk, "answer")
    turn = desk.view["turn"]
    assert "problem" not in send(desk, action, turn, **details)
    history = asked.history()
    assert "Nothing was recorded" in send(desk, action, turn, **details)["problem"]
    assert asked.history() == history


@pytest.mark.parametrize(
    ("action", "details", "message"),
    [
        ("answer", {"group": "gone"}, "no longer there"),
        ("answer", {"name": "x" * 81}, "at most 80"),
        ("change", {"number": 0}, "no answer 0"),
        ("assign", {"rows": [-1], "name": "slow"}, "rows from 0 to 23"),
        ("exclude", {"listing": 99}, "out of date"),
        ("exclude", {"rows": list(range(24))}, "every series"),
        ("switch", {"asking": "triple"}, "must be"),
        ("channels", {"first": 5}, "no channel 5"),
        ("list", {"kind": "odd"}, "no list"),
        ("track", {"recording": 0, "steps": None}, "not cut from recordings"),
        ("dance", {}, "no action"),
    ],
)
def test_a_wrong_request_changes_nothing(action, details, message):
    desk = InterviewDesk(asked := interview())
    assert message in send(desk, action, **details)["problem"]
    assert not asked.history()


def test_an_answer_does_not_wait_for_the_summary(monkeypatch):
    desk, release = InterviewDesk(asked := taught()), threading.Event()
    snapshot = asked.snapshot()
    progress = snapshot.progress
    monkeypatch.setattr(snapshot, "progress", lambda: release.wait(PATIENCE) and progress())
    slow = desk.submit({"action": "summarise"})
    assert send(desk, "answer", name="slow")["view"]["n_queries"] == 1
    assert not slow.done()
    release.set()
    assert len(slow.result()["summary"]["history"]) == 3  # as it stood when it was asked for


def test_undo_takes_back_each_kind_of_action_and_not_the_newest_answer():
    desk = InterviewDesk(asked := taught())
    for name in NAMES:
        send(desk, "answer", name=name)
    slow, medium, _ = map(refs(desk).get, NAMES)
    before = asked.history(), asked.said()
    for action, details in {
        "change": {"number": 4, "name": "fast"},
        "remove": {"number": 4},
        "assign": {"rows": [20, 21], "name": ""},
        "exclude": {"rows": [20]},
        "merge": {"kept": slow, "merged": medium},
        "name": {"group": slow, "name": "calm"},
    }.items():
        assert "problem" not in send(desk, action, **details)
        assert (asked.history(), asked.said()) != before
        last = desk.view["last"]
        assert send(desk, "undo")["undone"] == last
        assert (asked.history(), asked.said()) == before


def test_a_group_keeps_its_key_through_a_merge_a_new_name_and_a_restart(tmp_path):
    desk = InterviewDesk(taught(tmp_path / "log"))
    slow, medium, fast = map(refs(desk).get, NAMES)
    send(desk, "merge", kept=medium, merged=slow)
    send(desk, "name", group=fast, name="quick")
    for one in desk, InterviewDesk(interview(tmp_path / "log")):
        keys = {group["title"]: group["key"] for group in one.view["candidates"] if group["key"]}
        assert keys == {"medium": "2", "quick": "3"}


def test_two_groups_cannot_be_given_one_name():
    desk = InterviewDesk(taught())
    assert "Merge the two" in send(desk, "name", group=refs(desk)["slow"], name="fast")["problem"]


def test_a_name_does_not_make_the_next_click_stale():
    desk = InterviewDesk(taught())
    turn = desk.view["turn"]
    send(desk, "name", group=refs(desk)["slow"], name="calm")
    assert "problem" not in send(desk, "answer", turn)


def test_windows_on_one_log_share_names_and_undo_only_their_own(tmp_path):
    results = []
    first = InterviewDesk(taught(tmp_path / "log"))
    second = InterviewDesk(interview(tmp_path / "log"), lambda fitted: results.append(fitted) or [])
    send(first, "answer")
    assert "problem" not in send(second, "answer")
    send(second, "exclude", rows=[23])
    first.follow()
    send(first, "undo")
    assert [entry["kind"] for entry in summary(first)["history"][3:]] == ["group", "exclude"]
    assert "Nothing was recorded" in send(second, "answer")["problem"]

    send(first, "name", group=refs(first)["slow"], name="calm")
    send(second, "finish")
    assert set(results[0].cluster_names_) == {"calm", "medium", "fast"}


def test_members_come_most_doubtful_first_and_keep_their_places():
    desk = InterviewDesk(taught())
    listing, before = listed(desk, group=refs(desk)["slow"])
    assert {member["title"] for member in before} == set(IDS[::3])
    assert [member["said"] for member in before] == [None] * 6 + ["placed"] * 2
    confidence = [member["confidence"] for member in before[:6]]
    assert confidence == sorted(confidence)

    send(desk, "assign", rows=[before[0]["row"]], name="new")
    send(desk, "exclude", rows=[before[1]["row"]])
    after = send(desk, "members", listing=listing)["screen"]["members"]
    assert [member["row"] for member in after] == [member["row"] for member in before]
    assert (after[0]["group"]["title"], after[1]["said"]) == ("new", "junk")


def test_the_very_id_is_found_first():
    asked = Interview(model(), many_waves(4)[0], ["xa1", "A1 (", "a1", "b"])
    titles = [member["title"] for member in listed(InterviewDesk(asked), find="a1")[1]]
    assert titles == ["a1", "xa1", "A1 ("]


def test_sizes_beyond_the_pool_are_marked_as_estimates_until_finish():
    X, y = many_waves(900)
    asked, results = Interview(model().set_params(encoder__pool_size=150), X), []
    for kind, name in enumerate(NAMES):
        asked.assign(np.flatnonzero(y == kind)[:3], name)
    desk = InterviewDesk(asked, lambda fitted: results.append(fitted) or [])
    assert all(group["size_is_estimate"] for group in summary(desk)["groups"])

    groups = send(desk, "finish")["view"]["card"]["groups"]
    assert not any(group["size_is_estimate"] for group in groups)
    assert {group["cluster"]: group["size"] for group in groups} == dict(
        enumerate(np.bincount(results[0].labels_))
    )


def test_there_is_no_estimate_without_answers():
    found = summary(InterviewDesk(interview()))
    assert (found["accuracy"], found["accuracy_course"]) == (None, [])
    assert found["advice"]["headline"] == "No estimate yet"


@pytest.mark.parametrize(
    ("low", "found", "weak", "headline", "text"),
    [
        (0.89, {}, [], "Not yet", "about 22 of the 200"),
        (0.95, {}, [], "Not yet", "about 10 of the 200"),
        (0.6, {"should_check": True}, [], "Time to check", "that 90% are right"),
        (0.95, {"is_enough": True}, ["rare"], "Nearly: 1 weak group", "Look through rare."),
        (0.9, {"is_enough": True}, [], "Enough for most uses", "about 20 of the 200"),
    ],
)
def test_advice_rests_on_the_checks_and_the_weak_groups(low, found, weak, headline, text):
    progress = replace(interview().progress(), accuracy_interval=(low, 1), **found)
    advice = advise(progress, 0.9, 200, weak, ending=None)
    assert (advice["headline"], advice["is_enough"]) == (headline, "Enough" in headline)
    assert text in advice["text"]


def test_a_spent_budget_is_not_told_to_go_on():
    desk = InterviewDesk(interview(budget=1))
    send(desk, "answer", name="slow")
    assert "The budget is used up" in summary(desk)["advice"]["text"]


def test_after_pairs_each_card_is_a_cluster_of_the_list():
    asked = interview()
    asked.import_answers([(IDS[row], IDS[row + 3], True) for row in range(6)])
    asked.import_answers([(IDS[a], IDS[b], False) for a, b in [(0, 1), (1, 2), (0, 2)]])
    desk = InterviewDesk(asked)
    cards, groups = (
        sorted((one["title"], one["colour"]) for one in shown)
        for shown in (desk.view["candidates"], summary(desk)["groups"])
    )
    assert cards == groups
    assert [title for title, _ in cards] == ["Cluster 0", "Cluster 1", "Cluster 2"]


def test_a_rare_beat_is_painted_wide_enough_and_found_by_its_time():
    events = np.arange(100, 60_000, 20)
    signal = np.random.default_rng(0).normal(0, 0.1, (1, 60_100))
    signal[0, events] += 1
    data = cut_windows([signal], window=(5, 25), at=[events], rate=20)
    asked = Interview(model().set_params(encoder__pool_size=100), data)
    asked.assign(data.ids[:20], "usual")
    asked.assign(data.ids[[1500]], "rare")
    desk = InterviewDesk(asked)
    *_, rare = send(desk, "track", recording=0, steps=None)["track"]["stretches"]
    assert rare["group"]["title"] == "rare"
    assert any(start < 501 < stop and stop - start >= 4 for start, stop in rare["ranges"])

    caption = send(desk, "look", rows=[1500])["figures"]["a"]["subtitle"]
    for text in "0:25:05", "25:05.1", "1505 s", caption:
        found = listed(desk, find=text)[1][0]
        assert (found["row"], found["event"]) == (1500, 172), text
    assert listed(desk, find="2024-03-01")[1] == listed(desk, find="1:x")[1] == []


def test_of_two_answers_about_one_series_the_history_doubts_the_wrong_one():
    asked = taught()
    asked.import_answers([(IDS[row], None, NAMES[row % 3]) for row in range(6, 15)])
    asked.import_answers([(IDS[15], None, "fast"), (IDS[15], None, "slow")])
    *_, slip, second = summary(InterviewDesk(asked))["history"]
    assert [(one["words"], one["against"]) for one in (slip, second)] == [
        ("fast", []),
        ("slow", None),
    ]
