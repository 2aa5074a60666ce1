"""One project over several months: what a model hands on, and what a log then needs."""

import lzma
import shutil
from pathlib import Path

import numpy as np
import pytest
from old_models import FIXTURES, data
from samples import answer, default, waves

import datc
from datc import AnswerLog, Interview

NAMES = np.array(["slow", "mid", "fast", "fastest"])


def month(X, y=None, count=0, **options):
    interview = Interview(default("auto", question="group", budget=None), X, **options)
    answer(interview, y, count)
    return interview


def named(interview):
    names = {group.cluster: group.name for group in interview.groups()}
    return [names.get(label) for label in interview.labels().tolist()]


def rename(interview, old, new):
    interview.name_group(next(one for one in interview.groups() if one.name == old), new)


def reloaded(model, folder):
    model.save(folder / "model.datc")
    return datc.load(folder / "model.datc")


@pytest.fixture(scope="module")
def march():
    X, y = waves(60)
    return month(X, NAMES[y], 9).finish()


def test_a_log_needs_nothing_beside_it_and_takes_no_other_model(march, tmp_path):
    (X, y), log = waves(30, kinds=2, seed=1), tmp_path / "log.db"
    month(X, log=log, start_from=march)
    first = month(X, NAMES[y], 2, log=log)
    rename(first, "slow", "calm")
    rename(first, "mid", "slow")
    expected = np.array(["calm", "slow"])[y].tolist()
    other = month(X, y.astype(str), 4).finish()
    with pytest.warns(UserWarning, match="goes on from another model"):
        misled = month(X, log=log, start_from=other)
    for interview in first, misled, month(X, log=log), month(X, log=log, start_from=march):
        assert (named(interview), interview.n_queries) == (expected, 2)
    fitted = default("auto").fit(X, log=log)
    assert sorted(fitted.cluster_names_) == ["calm", "fast", "slow"]
    assert fitted.cluster_colours_ == march.cluster_colours_
    assert len(AnswerLog(log).answers()) == 2


def test_known_labels_keep_their_groups_when_names_are_swapped(tmp_path):
    X, y = waves(30)
    given = {"log": tmp_path / "log.db", "known_labels": dict(enumerate(NAMES[y[:6]]))}
    first = month(X, **given)
    rename(first, "slow", "calm")
    rename(first, "mid", "slow")
    assert named(month(X, **given)) == np.array(["calm", "slow", "fast"])[y].tolist()


def test_each_month_adds_its_answers_and_no_guesses_or_junk(march, tmp_path):
    model, told = march, {one.tobytes() for one in waves(60)[0][[a for a, *_ in march.answers_]]}
    for seed in 1, 2:
        X, y = waves(30, seed=seed)
        interview = month(X, NAMES[y], 3, start_from=reloaded(model, tmp_path))
        interview.tell_checks([(one, NAMES[y[one.a.id]]) for one in interview.checks(2)])
        junk, *kept = {a for a, *_ in interview.answers()}
        interview.exclude([junk])
        model, told = interview.finish(), told | {one.tobytes() for one in X[kept]}
    later = month(waves(9, seed=3)[0], log=tmp_path / "log.db", start_from=model)
    heritage = AnswerLog(tmp_path / "log.db").heritage()
    assert {one.tobytes() for one in heritage.series} == told
    assert {one.who for one in heritage.said if one.series} == {"program"}
    assert (later.progress().n_checks, later.history(), len(later.checks(20))) == (0, [], 9)


def test_a_file_that_holds_last_months_series_keeps_what_was_said_of_them(tmp_path):
    X, y = waves(60)
    first = month(X[:30], NAMES[y], 6)
    asked = {a for a, *_ in first.answers()}
    odd, junk = sorted(set(range(30)) - asked)[:2]
    first.assign([odd], NAMES[y[odd] - 1 if y[odd] else 1])
    first.exclude([junk])
    month(X, log=tmp_path / "log.db", start_from=first.finish())
    later = month(X, log=tmp_path / "log.db")
    assert named(later)[:30] == named(first)
    assert asked.isdisjoint(row for row, _ in answer(later, NAMES[y], 5))
    later.assign([odd, min(asked)], "fastest")
    assert {odd, min(asked)} <= set(later.members("fastest"))


def test_what_is_carried_is_bounded_and_no_group_is_lost(tmp_path, monkeypatch):
    monkeypatch.setattr("datc.active.inheritance._MOST_CARRIED", 12)
    X, y = waves(60)
    known = {row: NAMES[y[row]] for row in range(60) if y[row] or row == 0}
    month(X[:5] + 1, log=tmp_path / "log.db", start_from=month(X, known_labels=known).finish())
    heritage = AnswerLog(tmp_path / "log.db").heritage()
    assert sorted(len(one.series) for one in heritage.said if one.series) == [1, 5, 6]


def test_groups_from_pairs_go_on_and_can_be_merged(tmp_path):
    X, y = waves(60)
    old = default("auto", oracle="labels", budget=20).fit(X, y)
    X, y = waves(30, seed=1)
    later = Interview(default("auto"), X, log=tmp_path / "log.db", start_from=old)
    assert np.array_equal(later.labels(), old.predict(X))
    later.merge(0, 1)
    model = Interview(default("auto"), X, log=tmp_path / "log.db").finish()
    assert (model.n_clusters_, model.n_queries_, model.n_broken_constraints_) == (2, 0, 0)


@pytest.fixture
def old_log(tmp_path, monkeypatch):
    """0.3 went on from "slow" and "fast", renamed them, and opened "Down" and "down"."""
    monkeypatch.chdir(tmp_path)
    Path("model.datc").write_bytes(
        lzma.decompress((FIXTURES / "format-2/windows.datc.xz").read_bytes())
    )
    return shutil.copy(FIXTURES / "format-2/went-on.db", "log.db")


@pytest.mark.parametrize("is_given", [False, True])
def test_a_log_of_format_2_takes_in_the_model_that_it_went_on_from(old_log, is_given):
    X = data("windows", 1)
    month(X, log=old_log, start_from=datc.load("model.datc") if is_given else None)
    Path("model.datc").unlink()
    names = named(month(X, log=old_log))
    assert [names[row] for row in (2, 7, 11, 15, 19, 27)] == [
        *("calm", "Down", "slow", "down", "calm", "slow")
    ]


def test_a_log_of_format_2_takes_in_no_model_that_has_replaced_its_own(old_log, march):
    march.save("model.datc")
    with pytest.warns(UserWarning, match="has since been replaced"):
        assert month(data("windows", 1), log=old_log).n_queries == 3
    assert AnswerLog(old_log).heritage() is None


@pytest.mark.parametrize("how", ["questions", "assign"])
def test_a_kind_that_an_earlier_month_lumped_is_split(how):
    X, y = waves(120, kinds=4)
    old = month(X, NAMES[y.clip(max=2)], 40).finish()
    X, y = waves(80, kinds=4, seed=1)
    later = month(X, start_from=old)
    if how == "assign":
        later.assign(np.flatnonzero(y == 3)[:5], "fastest")
    else:
        later.import_answers([(row, None, NAMES[y[row]]) for row in (2, 3, 7)])
    assert (named(later), later.doubts()) == (NAMES[y].tolist(), [])
    X, y = waves(40, kinds=4, seed=2)
    assert named(month(X, start_from=later.finish())) == NAMES[y].tolist()


def test_a_series_that_was_confirmed_before_a_split_goes_with_its_part():
    X, y = waves(80, kinds=4)
    interview = month(X, NAMES[y.clip(max=2)], 12)
    interview.assign(interview.members("fast"), "fast")
    interview.assign(np.flatnonzero(y == 3)[:5], "fastest")
    assert named(interview) == NAMES[y].tolist()
    model = interview.finish()
    assert np.array_equal(model.predict(X), model.labels_)
    interview.assign([39], "fast")
    assert named(interview)[39] == "fast"


def test_a_later_month_asks_about_a_clear_group_although_others_are_in_doubt():
    def series(seed):
        """Two kinds that overlap, and two clear ones that the first month takes for one."""
        X, y = waves(160, kinds=4, seed=seed)
        rng = np.random.default_rng(seed)
        share = (0.4 + 0.2 * y + rng.normal(0, 0.15, 160))[:, None]
        slow, mid = (waves(480, noise=0.2, seed=seed)[0][kind::3] for kind in (0, 1))
        return np.where(y[:, None] < 2, (1 - share) * slow + share * mid, X), y

    X, y = series(0)
    old = month(X, NAMES[y.clip(max=2)], 30).finish()
    X, y = series(1)
    later = month(X, NAMES[y], 12, start_from=old)
    assert np.array(named(later))[y >= 2].tolist() == NAMES[y[y >= 2]].tolist()
