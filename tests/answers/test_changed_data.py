"""A log and its CSV know their series again after the slips and changes of everyday work."""

import numpy as np
import pytest
from samples import default, waves

import datc
from datc import AnswerLog, Interview

X, y = waves(100)
X = 50 + 7 * X.astype(float) + np.random.default_rng(0).normal(0, 1e-3, X.shape)
X[5] = 0
IDS = np.array([f"meter {row}" for row in range(len(X))])
ANSWERS = [(IDS[row], IDS[row + 1], False) for row in range(0, 60, 2)]
ANSWERS += [(IDS[row], None, str(y[row])) for row in range(60, 70)]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("given")
    interview = Interview(default(), X, IDS, folder / "log.db")
    interview.import_answers(ANSWERS)
    interview.export_answers(folder / "answers.csv")
    return folder


@pytest.fixture(params=["log", "csv"])
def reopen(request, files, tmp_path):
    """The answers as they stand on other values."""
    (tmp_path / "log.db").write_bytes((files / "log.db").read_bytes())

    def answers(values, ids=IDS):
        if request.param == "log":
            return Interview(default(), values, ids, tmp_path / "log.db").answers()
        interview = Interview(default(), values, ids)
        interview.import_answers(files / "answers.csv")
        return interview.answers()

    return answers


def changed(rows, change):
    values = X.copy()
    values[rows] = change(values[rows])
    return values


def with_spike(values):
    values[:, 7] += 500
    return values


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "values",
    [
        X.round(6),
        X.round(1),
        X.astype(np.float32),
        changed(slice(0, None, 5), lambda part: part * 1.1 + 2),
        changed(slice(1, None, 5), with_spike),
        changed(slice(1, None, 5), lambda part: np.where(np.arange(32) != 9, part, np.nan)),
    ],
    ids=["six decimals", "one decimal", "float32", "calibrated", "spiked", "gaps"],
)
def test_slightly_changed_values_keep_every_answer(reopen, values):
    assert reopen(values) == ANSWERS


def test_rounded_series_are_found_in_another_order_without_their_ids(reopen):
    order = np.random.default_rng(0).permutation(len(X))
    found = reopen(X[order].astype(np.float32), None)
    named = [(IDS[order[a]], b if b is None else IDS[order[b]], same) for a, b, same in found]
    assert named == ANSWERS


def test_answers_that_cannot_be_placed_are_counted_aloud(reopen):
    values = changed([0, 2, 61], lambda part: np.random.default_rng(0).normal(size=part.shape))
    with pytest.warns(UserWarning, match="^3 answers in .* cannot be placed"):
        assert reopen(values) == [one for one in ANSWERS if one[0] not in IDS[[0, 2, 61]]]


@pytest.mark.parametrize("noise", [0.2, 0.01])
def test_an_unrelated_file_with_the_same_ids_and_a_flat_series_is_refused(reopen, noise):
    other = 50 + 7 * waves(100, noise=noise, seed=1)[0]
    other[5] = 0
    with pytest.raises(ValueError, match="is about other data"):
        reopen(other)


def test_another_series_of_the_same_shape_does_not_pass_for_a_correction(tmp_path):
    values = waves(120, kinds=1, noise=0.05)[0]
    Interview(default(), values[:100], log=tmp_path / "log.db").assign(range(10), "odd")
    values[:10] = values[100:110]
    with pytest.warns(UserWarning, match="10 answers in the log cannot be placed"):
        Interview(default(), values[:100], log=tmp_path / "log.db")


def test_a_series_that_was_left_out_gives_its_answers_to_no_other(tmp_path):
    values = waves(100, kinds=1, noise=0.05)[0]
    Interview(default(), values, log=tmp_path / "log.db").assign([3, 90], "odd")
    with pytest.warns(UserWarning, match="1 answer in the log cannot be placed"):
        shorter = Interview(default(), np.delete(values, 90, 0), log=tmp_path / "log.db")
    assert ([one.row for one in shorter.said().groups], shorter.n_unplaced) == ([3], 1)


def test_exact_copies_keep_their_own_answers(tmp_path):
    values = np.vstack([X[:10], X[:10]])
    Interview(default(), values, log=tmp_path / "log.db").import_answers([(1, 11, True)])
    assert Interview(default(), values, log=tmp_path / "log.db").answers() == [(1, 11, True)]


RECORDING = np.sin(np.cumsum(np.repeat([0.3, 1.2, 0.3, 1.2], 500)))[None]
RECORDING += np.random.default_rng(0).normal(0, 0.05, RECORDING.shape)


def cut(window, stride, log, recording=RECORDING):
    data = datc.cut_windows([recording], window=window, stride=stride, rate=10)
    return Interview(default("auto", budget=None, question="group"), data, log=log)


def middles(interview, group):
    windows, named = interview.data.windows, interview.group_named(group)
    rows = [one.row for one in interview.said().groups if one.group == named]
    return (windows.first + windows.stop)[rows] // 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("window", "stride"), [(50, 25), (50, 10), (32, 32), (80, 20)])
def test_an_answer_about_a_window_outlives_the_cutting(tmp_path, window, stride):
    first = cut(50, 25, tmp_path / "log.db")
    ids = first.ids
    first.import_answers([(ids[4], None, "slow"), (ids[8], ids[28], False)])
    first.assign_stretch(0, 60.0, 90.0, "fast")
    assert (middles(first, "fast").min(), middles(first, "fast").max()) == (600, 875)

    again = cut(window, stride, tmp_path / "log.db", RECORDING.astype(np.float32))
    assert again.n_queries == 2
    assert abs(middles(again, "slow") - 125) <= stride / 2
    all_middles = (again.data.windows.first + again.data.windows.stop) // 2
    assert middles(again, "fast").tolist() == [at for at in all_middles if 600 <= at < 900]
    assert again.history()[-1].kind == "stretch"

    again.retract(again.answers()[0].a)
    assert cut(50, 25, tmp_path / "log.db").answers() == [(ids[8], ids[28], False)]


def test_the_log_keeps_how_the_data_were_cut(tmp_path):
    interview = cut(50, 25, tmp_path / "log.db")
    interview.exclude(interview.ids[0])
    with pytest.raises(ValueError, match="other data"):
        cut(64, 64, tmp_path / "log.db", RECORDING[:, ::-1])
    assert AnswerLog(tmp_path / "log.db").reading() == interview.data.reading
    assert AnswerLog(tmp_path / "none.db").reading() == {}


def meters(month, noise):
    """Each has its own level and shape, in every month."""
    own = np.random.default_rng(0).normal(size=(60, 32)).cumsum(1) + 40
    return own + np.random.default_rng(month).normal(0, noise, own.shape)


@pytest.mark.parametrize("noise", [0.03, 0.3])
def test_next_months_readings_of_the_same_meters_take_over_no_answer(tmp_path, noise):
    Interview(default(), meters(1, noise), IDS[:60], tmp_path / "log.db").import_answers(
        ANSWERS[:30]
    )
    with pytest.raises(ValueError, match=r"is about other data.*start_from"):
        Interview(default(), meters(2, noise), IDS[:60], tmp_path / "log.db")


def test_answers_outlive_the_filling_of_gaps_in_every_series(tmp_path):
    gappy = np.where(np.arange(32) != 9, meters(1, 0.3), np.nan)
    Interview(default(), gappy, IDS[:60], tmp_path / "log.db").import_answers(ANSWERS[:30])
    assert Interview(default(), meters(1, 0.3), IDS[:60], tmp_path / "log.db").n_queries == 30
