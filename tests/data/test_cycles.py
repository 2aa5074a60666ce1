"""Recordings cut into the runs of a machine."""

import machines
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import datc
from datc import DeepActiveTimeSeriesClustering, cut_windows
from datc.windows.cutting import as_recordings, cut_alike
from datc.windows.cycles import has_cycles
from datc.windows.rhythm import propose_window


def runs_of(data):
    return np.column_stack([data.windows.first, data.windows.stop])


@pytest.mark.parametrize("seed", [20, 21])
@pytest.mark.parametrize("machine", machines.MACHINES)
def test_each_run_is_a_window_of_its_own_length(machine, seed):
    values, runs = machine(np.random.default_rng(seed))
    data = cut_windows([values], at="cycles")
    assert_allclose(runs_of(data), runs, atol=10)
    assert data.usable.all()
    assert_array_equal(data.X[1], np.atleast_2d(values)[:, slice(*runs_of(data)[1])])
    assert propose_window(as_recordings([values])) == {"at": "cycles"}


@pytest.mark.parametrize("scale", [1e-6, -1, 1e6])
def test_the_unit_does_not_matter(scale):
    values, _ = machines.washer(np.random.default_rng(0))
    found, expected = (cut_windows([one], at="cycles") for one in (values * scale, values))
    assert_array_equal(runs_of(found), runs_of(expected))


def test_a_new_recording_with_one_run_or_only_blips_is_judged_by_the_first():
    values, runs = machines.washer(np.random.default_rng(0))
    reading, (first, stop) = cut_windows([values], at="cycles", rate=0.1).reading, runs[3]
    assert_allclose(
        runs_of(cut_alike(values[first - 9 : stop + 60], reading)), [[9, stop - first + 9]], atol=3
    )
    idle = np.tile(np.repeat([0.0, 2000], [300, 8]), 5)
    with pytest.raises(ValueError, match="There are no cycles"):
        cut_alike(idle, reading)


def test_unlike_machines_keep_their_own_limits():
    rng = np.random.default_rng(0)
    (quick, a), (slow, b) = machines.fridge(rng), machines.washer(rng)
    data = cut_windows([quick, slow.repeat(10)], at="cycles")
    assert_allclose(runs_of(data), np.vstack([a, 10 * b]), atol=20)
    assert_array_equal(runs_of(cut_alike([quick], data.reading)), runs_of(data)[: len(a)])


def test_an_alternating_current_is_judged_by_its_swing():
    rng = np.random.default_rng(0)
    values, runs = machines.record(rng, lambda _: np.sin(np.arange(3000) / 16), (2000, 5000), 6)
    assert_allclose(runs_of(cut_windows([values], at="cycles")), runs, atol=70)


def test_the_limits_may_be_given():
    values = np.tile(np.repeat([0.0, 5, 0, 5], [200, 50, 60, 30]), 4)
    lengths = [cut_windows([values], each, at="cycles").lengths for each in ("0,70", (40, 0))]
    assert [set(each) for each in lengths] == [{140}, {50}]
    with pytest.raises(ValueError, match="Each cycle has its own length"):
        cut_windows([values], 100, at="cycles")


@pytest.mark.parametrize(
    "values", [np.ones(500), np.random.default_rng(0).normal(size=5000), [1, 2]]
)
def test_what_never_rests_or_never_works_has_no_cycles(values):
    with pytest.raises(ValueError, match="There are no cycles"):
        cut_windows([np.array(values, float)], at="cycles")


def test_waves_and_working_days_get_other_proposals():
    hours = pd.date_range("2024-01-01", periods=96 * 28, freq="15min")
    office = pd.Series(5.0 * ((hours.hour >= 8) & (hours.hour < 17)), hours)
    assert propose_window(as_recordings(office)) == {"window": "1D"}
    assert "window" in propose_window(as_recordings([np.sin(np.arange(5000) / 20)]))


def test_cycles_are_fitted_saved_and_predicted_with_a_stretch_for_each(tmp_path):
    def recording(seed):
        rng, kinds = np.random.default_rng(seed), iter([machines.compressor, machines.wash] * 15)
        values, runs = machines.record(rng, lambda rng: next(kinds)(rng), (300, 600), 30)
        return machines.with_noise(rng, values), runs

    values, runs = recording(0)
    values[runs[1, 0] + 60 :][:45] = np.nan
    data, names = cut_windows([values], at="cycles"), ["cool", "wash"] * 15
    model = DeepActiveTimeSeriesClustering(oracle="labels", question="group", budget=6)
    model.set_params(random_state=0).fit(data, names).save(tmp_path / "model.datc")
    later, later_runs = recording(1)
    found = datc.load(tmp_path / "model.datc").predict_segments([later])
    for table, expected in (model.segments_, runs), (found, later_runs):
        assert table["name"].tolist() == names
        assert_allclose(table[["start", "end"]], expected, atol=3)


@pytest.mark.filterwarnings("error")
def test_any_recording_gives_runs_in_order_or_says_that_it_has_none():
    rng = np.random.default_rng(0)
    for _ in range(300):
        shape = rng.integers(1, 3), rng.choice([3, 17, 40, 300])
        values = rng.choice([0.0, 0, 1, 7, -2], shape).repeat(rng.choice([1, 2, 9, 40]), axis=1)
        values += rng.choice([0, 0.01, 1]) * rng.normal(size=values.shape)
        values[rng.random(values.shape) < rng.choice([0, 0.1, 0.9])] = np.nan
        has_cycles(values)
        try:
            edges = runs_of(cut_windows([values], at="cycles")).ravel()
        except ValueError as error:
            assert "There are no cycles" in str(error)  # noqa: PT017
        else:
            assert (np.diff([-1, *edges, values.shape[1] + 1]) > 0).all()
